"""Actions on other files, for an editor that has no plugin of ours to save them."""

import pytest
from lsprotocol import types

from tests.generators.samples import RULES
from tests.lsp.editor import capabilities
from tests.lsp.spread import SPREAD

pytestmark = pytest.mark.asyncio


async def opened(repo, start, files=SPREAD, resolves=True, **options):
    repo.commit(files)
    able = capabilities("utf-16")
    able.window.show_document = types.ShowDocumentClientCapabilities(support=True)
    if not resolves:
        able.text_document.code_action.resolve_support = None
    editor = await start(able=able, **options)
    editor.open("AGENTS.md")
    return editor


async def choose(editor, words, title):
    await editor.settle()
    offered = await editor.actions("AGENTS.md", words)
    (action,) = [action for name, action in offered.items() if title in name]
    return await editor.run(action)


def said(editor):
    return editor.client.messages[-1].message


@pytest.mark.parametrize("resolves", [True, False])
async def test_the_server_writes_the_files_that_are_not_open(repo, start, resolves):
    editor = await opened(repo, start, resolves=resolves)
    for folder in ("api", "web"):
        assert await choose(editor, f"Working in {folder}", 'Move "')
        assert f"{folder} counter 24" in (repo.root / folder / "AGENTS.md").read_text()
        assert f"{folder} counter" not in editor.text("AGENTS.md")
        assert f"Wrote {folder}/AGENTS.md." in said(editor)
    assert await choose(editor, "Style.md", "in .agentdiet.toml")
    assert "Wrote .agentdiet.toml." in said(editor)
    assert (repo.root / "AGENTS.md").read_text() == SPREAD["AGENTS.md"]


async def test_they_are_put_back_if_the_editor_refuses_the_rest(repo, start):
    editor = await opened(repo, start)
    editor.takes_edits = False
    for folder in ("api", "web"):
        assert not await choose(editor, f"Working in {folder}", 'Move "')
        assert "did not take the edit" in said(editor)
    assert not (repo.root / "api/AGENTS.md").exists()
    assert (repo.root / "web/AGENTS.md").read_text() == SPREAD["web/AGENTS.md"]


async def test_an_open_file_is_edited_in_its_buffer_and_shown(repo, start):
    editor = await opened(
        repo, start, SPREAD | {"web/AGENTS.md": "\ufeff# Web\r\n\r\nBe neat.\r\n"}
    )
    editor.open("web/AGENTS.md", "# Web\n\nBe neat.\n")
    assert await choose(editor, "Working in web", 'Move "')
    assert "web counter 24" in editor.text("web/AGENTS.md")
    assert "Save web/AGENTS.md too." in said(editor)
    (shown,) = editor.client.shown_documents
    assert (shown.uri, shown.take_focus) == (editor.uri("web/AGENTS.md"), True)


@pytest.mark.parametrize("saves", [True, False])
async def test_a_move_waits_for_unsaved_changes_or_a_writable_file(repo, start, saves):
    editor = await opened(repo, start, savesFiles=saves)
    editor.open("jobs/AGENTS.md", "My draft.\n")
    editor.open("api/AGENTS.md", "My new file.\n")
    assert not await choose(editor, "Working in jobs", 'Move "')
    assert "save jobs/AGENTS.md first" in said(editor)
    assert editor.client.shown_documents[-1].uri == editor.uri("jobs/AGENTS.md")
    offered = await editor.actions("AGENTS.md", "Working in api")
    assert not [action for title, action in offered.items() if 'Move "' in title and action.command]
    (repo.root / "web/AGENTS.md").chmod(0o444)
    offered = await editor.actions("AGENTS.md", "Working in web")
    assert not [title for title in offered if 'Move "' in title]
    assert "Cannot fix: web/AGENTS.md is read-only (show why)" in offered
    assert editor.text("AGENTS.md") == SPREAD["AGENTS.md"]


async def test_a_file_with_unsaved_changes_is_not_renamed(repo, start):
    editor = await opened(repo, start)
    rule = ".cursor/rules/tabs.md"
    editor.open(rule, f"{SPREAD[rule]}\nMy draft.\n")
    assert not await editor.command({"job": "fix-repository", "uri": editor.uri("AGENTS.md")})
    assert f"save {rule} first" in said(editor)
    assert (repo.root / "docs/AGENTS.md").read_text() == SPREAD["docs/AGENTS.md"]


async def test_a_line_is_not_deleted_in_favour_of_an_unsaved_copy(repo, start):
    rule = "Always run the whole test suite and the type checker before you push a branch anywhere."
    part = f"## Checks\n\n{rule}\n\n{RULES}"
    files = {"AGENTS.md": "", "web/AGENTS.md": f"## Pages\n\nUse semantic markup.\n\n{part}"}
    editor = await opened(repo, start, files | {".agentdiet.toml": 'agents = ["codex"]\n'})
    editor.type("AGENTS.md", part)
    editor.open("web/AGENTS.md")
    order = {"job": "fix-repository", "uri": editor.uri("web/AGENTS.md")}
    assert not await editor.command(order)
    assert "save AGENTS.md first" in said(editor)
    repo.write({"AGENTS.md": editor.text("AGENTS.md")})
    assert await editor.command(order)
    assert rule not in editor.text("web/AGENTS.md")
