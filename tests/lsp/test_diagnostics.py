import os
import shutil
import time

import pytest
from lsprotocol import types

from agentdiet.rules import RULES
from agentdiet.rules.rule import LINK
from tests.helpers import Repo
from tests.lsp.editor import capabilities

pytestmark = pytest.mark.asyncio

PATH, SCRIPT = "stale-reference/path", "stale-reference/script"
WRONG_CASE = {"AGENTS.md": "Read `docs/Style.md` first.\n", "docs/style.md": "Be brief.\n"}
TWICE = "".join(
    f"- Step {n}: keep every module of the {word} layer small, typed and free of global state.\n"
    for n, word in enumerate(["storage", "network", "parsing", "billing", "search", "export"])
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-32"])
async def test_ranges_are_exact_in_the_negotiated_encoding(repo, start, encoding):
    text = "# 😀\r\n\r\nOne\u2028two\x0cthree\r\n\r\n😀 é\u2028 Read `docs/Style.md` first.\r\n"
    repo.commit(WRONG_CASE | {"AGENTS.md": text})
    editor = await start(encoding=encoding)
    assert editor.server.capabilities.position_encoding == encoding

    def marked():
        found = [d for d in editor.diagnostics("AGENTS.md") if d.code == PATH]
        return [(d.source, d.range.start.line, editor.words("AGENTS.md", d.range)) for d in found]

    await editor.settle()
    assert marked() == [("agentdiet", 4, "docs/Style.md")]  # before the file is even open
    editor.open("AGENTS.md")
    editor.type("AGENTS.md", text.replace("é", "é𝒳\r\n🎉"))
    await editor.settle()
    assert marked() == [("agentdiet", 5, "docs/Style.md")]
    editor.type("AGENTS.md", "\ufeff😀 Read `docs/Style.md` first.")
    await editor.settle()
    assert marked() == [("agentdiet", 0, "docs/Style.md")]


async def test_the_findings_are_those_of_check(repo, start):
    repo.commit({"src/old/gone.py": "x = 1\n" * 9, "src/kept.py": ""})
    repo.git("mv", "src/old/gone.py", "src/new.py")
    for number, rule in enumerate(RULES.values()):
        repo.write({f"part{number}/{path}": text for path, text in rule.example.files.items()})
    repo.commit({"AGENTS.md": "😀 See `src/old/gone.py`, and [this](docs/none.md).\n\n" + TWICE})
    editor = await start(encoding="utf-32")
    await editor.settle()
    levels = {"error": 1, "warning": 2, "info": 4}
    expected = [
        (
            editor.uri(f["path"]),
            f["rule"],
            levels[f["severity"]],
            f"{f['line'] - 1}:{f['column'] - 1}-{f['end_line'] - 1}:{f['end_column'] - 1}",
            f"{f['message']}\n{f['advice']}".strip(),
            [editor.uri(other["path"]) for other in f["related"]],
        )
        for f in repo.findings()
    ]
    published = [
        (
            uri,
            d.code,
            d.severity,
            repr(d.range),
            d.message,
            [other.location.uri for other in d.related_information or ()],
        )
        for uri, diagnostics in editor.client.diagnostics.items()
        for d in diagnostics
        if d.code  # the others only fade the rest of a duplicate
    ]
    assert sorted(published) == sorted(expected)
    assert len({row[1] for row in expected}) > 8
    assert any("src/new.py" in row[4] for row in expected)  # which only history can tell


async def test_an_unsaved_edit_changes_the_findings_of_other_files(repo, start):
    repo.commit({"CLAUDE.md": f"@docs/more.md\n\n{TWICE}", "docs/more.md": TWICE})
    editor = await start()
    await editor.settle()
    (name,) = [name for name in ("CLAUDE.md", "docs/more.md") if editor.codes(name)]
    (other,) = {"CLAUDE.md", "docs/more.md"} - {name}
    (found,) = [d for d in editor.diagnostics(name) if str(d.code).startswith("duplicate")]
    assert list(found.tags) == [types.DiagnosticTag.Unnecessary]
    assert editor.uri(other) in [related.location.uri for related in found.related_information]

    editor.open(other)
    editor.type(other, editor.text(other).replace(TWICE, "Be brief.\n"))
    await editor.until(lambda: not editor.diagnostics(name))
    editor.close(other)  # without saving
    await editor.until(lambda: editor.codes(name) == [found.code])


async def test_changes_on_disk_are_noticed_without_file_watching(repo, start):
    manifest = '{"scripts": {\n"lint": "eslint .",\n"test": "jest"\n}}\n'
    text = "The entry is `src/app/main.ts`. Run `npm run lint` first.\n"
    repo.commit({"AGENTS.md": text, "src/app/main.ts": "go()\n", "package.json": manifest})
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    assert editor.codes("AGENTS.md") == []

    async def shows(*codes):
        await editor.until(lambda: editor.codes("AGENTS.md") == list(codes))

    repo.git("switch", "-c", "other")
    (repo.root / "src/app/main.ts").rename(repo.root / "src/app/index.ts")
    await shows(PATH)
    await editor.until(lambda: "src/app/index.ts" in editor.diagnostics("AGENTS.md")[0].message)
    (repo.root / "package.json").write_text(manifest.replace('"lint": "eslint .",\n', ""))
    await shows(PATH, SCRIPT)
    repo.write({".agentdiet.toml": f'[rules]\n"{PATH}" = "off"\n'})
    await shows(SCRIPT)
    repo.write({".agentdiet.toml": None})
    await shows(PATH, SCRIPT)
    repo.write({".agentdietignore": "AGENTS.md\n"})
    await shows()
    repo.commit({".agentdietignore": ""})
    await shows(PATH, SCRIPT)
    repo.git("switch", "main")
    await shows()


async def test_an_editor_that_watches_files_is_asked_to_and_heard(repo, start):
    repo.commit({"CLAUDE.md": "@docs/plan.md\n"})
    (repo.root / "docs").mkdir()  # git does not list it, so the server does not look at it
    able = capabilities("utf-16")
    able.workspace.did_change_watched_files = types.DidChangeWatchedFilesClientCapabilities(
        dynamic_registration=True
    )
    editor = await start(able=able)
    await editor.settle()
    assert editor.registered == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]
    assert editor.diagnostics("CLAUDE.md")
    repo.write({"docs/plan.md": "Plan first.\n"})
    event = types.FileEvent(uri=editor.uri("docs/plan.md"), type=types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(
        types.DidChangeWatchedFilesParams(changes=[event])
    )
    await editor.until(lambda: not editor.diagnostics("CLAUDE.md"))


async def test_nothing_waits_for_history(repo, start, tmp_path, monkeypatch):
    repo.commit({"lib/old/db.py": "x = 1\n" * 9})
    repo.git("mv", "lib/old/db.py", "lib/store.py")
    repo.commit(WRONG_CASE | {"AGENTS.md": "Read `docs/Style.md`, then `lib/old/db.py`.\n"})
    gate, slow_git = tmp_path / "gate", tmp_path / "bin/git"
    slow_git.parent.mkdir()
    slow_git.write_text(
        '#!/bin/sh\ncase " $* " in *" rev-list "*)\n'
        f'until [ -e "{gate}" ]; do sleep 0.05; done;; esac\n'
        f'exec "{shutil.which("git")}" "$@"\n'
    )
    slow_git.chmod(0o755)
    monkeypatch.setenv("PATH", f"{slow_git.parent}{os.pathsep}{os.environ['PATH']}")
    editor = await start()
    try:
        editor.open("AGENTS.md")
        await editor.until(lambda: editor.codes("AGENTS.md"))
        assert await editor.actions("AGENTS.md", "docs/Style.md")
        assert (await editor.request("status")).awaitsHistory
        assert "lib/store.py" not in str(editor.diagnostics("AGENTS.md"))
    finally:
        gate.touch()
    await editor.until(lambda: "lib/store.py" in str(editor.diagnostics("AGENTS.md")))


async def test_the_baseline_applies_and_a_broken_config_is_a_diagnostic(repo, start):
    repo.commit(WRONG_CASE | {".agentdiet.toml": '[rules]\n"stale-reference" = "error"\n'})
    assert repo.run("baseline").returncode == 0
    editor = await start()
    editor.open("AGENTS.md")
    editor.open(".agentdiet.toml")
    await editor.settle()
    assert editor.codes("AGENTS.md") == []

    editor.type(".agentdiet.toml", '[rules]\n"stale-referenc" = "error"\n')
    editor.type("AGENTS.md", editor.text("AGENTS.md") + "\nAlso read `docs/STYLE.md`.\n")
    await editor.settle()
    (complaint,) = editor.diagnostics(".agentdiet.toml")
    assert (complaint.code, complaint.range.start.line) == ("config", 1)
    assert "did you mean stale-reference?" in complaint.message
    (found,) = editor.diagnostics("AGENTS.md")  # by the last config that could be read
    assert (found.severity, editor.words("AGENTS.md", found.range)) == (1, "docs/STYLE.md")

    editor.close(".agentdiet.toml")
    editor.open(".agentdiet-baseline.json", "{")
    await editor.settle()
    assert editor.codes(".agentdiet.toml") == []
    assert editor.codes(".agentdiet-baseline.json") == ["config"]


async def test_several_folders_with_awkward_names(repo, start, tmp_path):
    first = Repo(tmp_path / "my répo; #1 100%")
    first.commit(WRONG_CASE | {".claude/rules/日本 語.md": "---\nglobs: docs/**\n---\nBe brief.\n"})
    plain = tmp_path / "plain"
    Repo(plain).write(WRONG_CASE)
    shutil.rmtree(plain / ".git")
    (tmp_path / "link").symlink_to(plain)
    repo.commit(WRONG_CASE)
    editor = await start(first.root, folders=[first.root, tmp_path / "link"])
    await editor.settle()
    assert editor.codes("AGENTS.md") == editor.codes(tmp_path / "link/AGENTS.md") == [PATH]
    assert editor.codes(".claude/rules/日本 語.md") == ["misconfigured/scope"]

    event = types.WorkspaceFoldersChangeEvent(
        added=[editor.folder(repo.root)], removed=[editor.folder(first.root)]
    )
    editor.client.workspace_did_change_workspace_folders(
        types.DidChangeWorkspaceFoldersParams(event=event)
    )
    await editor.until(lambda: editor.codes(repo.root / "AGENTS.md") == [PATH])
    assert editor.codes("AGENTS.md") == []


async def test_single_files_with_no_folder(repo, start, tmp_path, home):
    repo.commit(WRONG_CASE)
    rule = "---\nglobs: src/**\n---\nBe brief.\n"
    loose = [tmp_path / "loose/.claude/rules/a.md", home / ".claude/rules/a.md"]
    for path in loose:
        path.parent.mkdir(parents=True)
        path.write_text(rule)
    editor = await start(folders=[])
    editor.open("docs/style.md")
    assert await editor.settle() is None  # nothing was read for a file that is not instructions
    for name in ("AGENTS.md", *loose):
        editor.open(name)
        await editor.settle(name)
    assert editor.codes("AGENTS.md") == [PATH]
    assert all("misconfigured/scope" in editor.codes(path) for path in loose)
    editor.close("AGENTS.md")
    editor.close("docs/style.md")
    await editor.until(lambda: not editor.codes("AGENTS.md"))


async def test_new_personal_and_linked_files(repo, start):
    text = WRONG_CASE["AGENTS.md"]
    repo.commit(WRONG_CASE | {"CLAUDE.md": f"{LINK}AGENTS.md", ".gitignore": "*.local.md\n"})
    editor = await start()
    untitled = f"untitled:{repo.root}/docs/GEMINI.md"
    for name in ("GEMINI.md", untitled, "CLAUDE.local.md", "untitled:Untitled-1"):
        editor.open(name, text.replace("Read", f"In {len(name)} minutes, read"))
    editor.open("CLAUDE.md")
    await editor.settle()
    assert editor.codes("GEMINI.md") == editor.codes(untitled) == [PATH]
    assert editor.codes("CLAUDE.local.md") == editor.codes("untitled:Untitled-1") == []
    assert (editor.codes("CLAUDE.md"), editor.codes("AGENTS.md")) == ([PATH], [])

    editor.close("GEMINI.md")
    editor.close("CLAUDE.md")
    await editor.settle()
    assert editor.codes("GEMINI.md") == []
    assert (editor.codes("CLAUDE.md"), editor.codes("AGENTS.md")) == ([], [PATH])


async def test_other_files_get_nothing_and_cost_no_analysis(repo, start):
    repo.commit({"AGENTS.md": "Be brief.\n", "notes/idea.md": "See `notes/Idea.md`.\n"})
    long_ago = time.time() - 60
    for folder in (repo.root, repo.root / "notes"):
        os.utime(folder, (long_ago, long_ago))
    editor = await start()
    await editor.settle()
    before = editor.analyses
    editor.open("notes/idea.md")
    editor.type("notes/idea.md", "# Idea\n\n@ and [a link](../AGENTS.md)\n")
    client, document = editor.client, editor.document("notes/idea.md")
    assert not await client.text_document_code_lens_async(types.CodeLensParams(document))
    assert not await client.text_document_document_link_async(types.DocumentLinkParams(document))
    at = editor.at("notes/idea.md", "@", 1)
    assert not await client.text_document_completion_async(types.CompletionParams(**at))
    await editor.settle()
    assert editor.analyses == before
    assert editor.uri("notes/idea.md") not in client.diagnostics
