import asyncio

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pytest_lsp import client_capabilities

from tests.lsp.editor import capabilities

pytestmark = pytest.mark.asyncio

PATH = "stale-reference/path"
TEXT = "# 😀\r\n\r\n😀\u2028 Read `docs/Style.md` first.\r\n\r\n- Then read `docs/Tests.md`.\r\n"
FILES = {"AGENTS.md": TEXT, "docs/style.md": "Be brief.\n", "docs/tests.md": "Test it.\n"}
IN_CONFIG = f"Suppress this {PATH} in .agentdiet.toml"
BY_COMMENT = f"Suppress this {PATH} with a comment"


async def fix_at(editor, name, words, **how):
    offered = await editor.actions(name, words, **how)
    (action,) = [action for action in offered.values() if action.is_preferred]
    return action


@pytest.mark.parametrize(
    ("encoding", "settings"),
    [
        ("utf-8", {}),
        ("utf-16", {"applyByCommand": True}),
        ("utf-16", {"able": client_capabilities("neovim@v0.6.1")}),
    ],
    ids=["resolved", "by command", "inline"],
)
async def test_a_quick_fix_changes_just_the_marked_words(repo, start, encoding, settings):
    repo.commit(FILES)
    if able := settings.get("able"):
        able.text_document.code_action.resolve_support = None
        able.workspace.workspace_edit.document_changes = True
    editor = await start(encoding=encoding, **settings)
    editor.open("AGENTS.md")
    await editor.settle()
    action = await fix_at(editor, "AGENTS.md", "Style")
    assert bool(action.edit) == bool(able)
    assert await editor.run(action)
    assert editor.text("AGENTS.md") == TEXT.replace("Style", "style")

    await editor.settle()
    action = await fix_at(editor, "AGENTS.md", "Tests", automatic=True)
    assert action.edit is None  # nothing is proven for a light bulb
    assert await editor.run(action)
    await editor.settle()
    assert editor.codes("AGENTS.md") == []


async def test_an_edit_for_an_older_buffer_is_never_applied(repo, start):
    repo.commit(FILES)
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    action = await fix_at(editor, "AGENTS.md", "Style")
    editor.type("AGENTS.md", f"New.\r\n\r\n{TEXT}")
    assert not await editor.run(action)
    assert "the text has changed" in editor.client.messages[-1].message

    # A keystroke that arrives while the fix is being proven.
    order = {"job": "fix-file", "uri": editor.uri("AGENTS.md")}
    params = types.ExecuteCommandParams(command="agentdiet.apply", arguments=[order])
    running = editor.client.workspace_execute_command(params)
    editor.type("AGENTS.md", TEXT)
    assert not await asyncio.wrap_future(running)

    # One that arrives later is for the editor to catch, by the version in the edit.
    action = await editor.client.code_action_resolve_async(
        await fix_at(editor, "AGENTS.md", "Style")
    )
    editor.type("AGENTS.md", f"\r\n{TEXT}")
    assert not editor.apply(action.edit)


async def test_fix_all_in_a_file_and_in_the_repository(repo, start):
    repo.commit(FILES | {"docs/AGENTS.md": "\ufeffSee `docs/STYLE.md` too.\n"})
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    (action,) = (await editor.actions("AGENTS.md", "#", only=["source.fixAll"])).values()
    assert await editor.run(action)
    assert editor.text("AGENTS.md") == TEXT.replace("Style", "style").replace("Tests", "tests")
    assert "STYLE" in editor.text("docs/AGENTS.md")
    assert await editor.actions("AGENTS.md", "#", only=["source.fixAll"]) == {}

    # The edit must fit the disk as it is now, not as the server last saw it.
    repo.write({"docs/AGENTS.md": "\ufeffNow 😀 see `docs/STYLE.md` too.\n"})
    order = {"job": "fix-repository", "uri": editor.uri("")}
    assert await editor.command(order)
    assert editor.text("docs/AGENTS.md") == "Now 😀 see `docs/style.md` too.\n"
    assert not await editor.command(order)
    assert "nothing to fix" in editor.client.messages[-1].message
    with pytest.raises(JsonRpcInvalidParams):
        await editor.command({"job": "sweep"})


async def test_a_fix_that_renames_a_file(repo, start):
    text = "---\ndescription: Style\nalwaysApply: true\n---\nKeep functions short.\n"
    repo.commit({".cursor/rules/style.md": text})
    editor = await start()
    editor.open(".cursor/rules/style.md")
    await editor.settle()
    assert await editor.run(await fix_at(editor, ".cursor/rules/style.md", "---"))
    assert (repo.root / ".cursor/rules/style.mdc").read_text() == text
    await editor.until(lambda: not editor.codes(".cursor/rules/style.md"))
    assert repo.findings() == []


async def test_a_fix_that_creates_a_file(repo, start):
    steps = "".join(
        f"{n}. Run release step {n} with care, and write its outcome into row {n * 7} of the log.\n"
        for n in range(1, 50)
    )
    repo.commit({"CLAUDE.md": f"# Guide\n\nBe brief.\n\n## Releasing\n\n{steps}"})
    editor = await start()
    editor.open("CLAUDE.md")
    before = await editor.settle()
    offered = await editor.actions("CLAUDE.md", "Releasing")
    (move,) = [action for title, action in offered.items() if "docs/agents" in title]
    assert await editor.run(move)
    assert steps in (repo.root / "docs/agents/releasing.md").read_text()
    assert "release step 9" not in editor.text("CLAUDE.md")
    assert (await editor.settle()).tokens < before.tokens / 4


async def test_what_cannot_be_proven_or_done_comes_first_with_the_reason(repo, start):
    rule = "---\nalwaysApply: true\n---\nKeep functions short.\n"
    generated = "<!-- This file is generated. Do not edit. -->\n\nRead `docs/Style.md` first.\n"
    repo.commit(
        FILES | {"AGENTS.md": generated, "gemini.md": "Be brief.\n", ".cursor/rules/b.md": rule}
    )
    repo.write({".git/info/exclude": "b.mdc\n", ".cursor/rules/b.mdc": "Mine.\n"})
    able = capabilities("utf-16")
    able.workspace.workspace_edit.resource_operations = [types.ResourceOperationKind.Create]
    editor = await start(able=able)
    for name, words, reason in [
        ("AGENTS.md", "Style", "generated"),
        ("gemini.md", "Be", "cannot rename files"),
        (".cursor/rules/b.md", "---", "b.mdc already exists"),
    ]:
        editor.open(name)
        await editor.settle()
        first = next(iter((await editor.actions(name, words)).values()))
        assert first.title.startswith("Cannot fix: ")
        assert not await editor.run(first)
        assert reason in editor.client.messages[-1].message
        assert not await editor.run(await fix_at(editor, name, words, automatic=True))
        assert reason in editor.client.messages[-1].message


async def test_suppressing_in_a_new_config_and_by_comment(repo, start):
    header = "---\nglobs: docs/**\n---\n```sh\ncat docs/STYLE.md\n```\n"
    repo.commit(FILES | {".claude/rules/a.md": header})
    editor = await start()
    editor.open("AGENTS.md")
    editor.open(".claude/rules/a.md")
    await editor.settle()
    for words in ("globs", "STYLE"):
        titles = list(await editor.actions(".claude/rules/a.md", words))
        assert any("in .agentdiet.toml" in title for title in titles)
        assert not any("comment" in title for title in titles)

    assert await editor.run((await editor.actions("AGENTS.md", "Style"))[IN_CONFIG])
    entry = f'[[suppress]]\nrule = "{PATH}"\npath = "AGENTS.md"\ntext = "docs/Style.md"\n'
    assert editor.text(".agentdiet.toml") == entry
    await editor.until(lambda: editor.codes("AGENTS.md") == [PATH])

    assert await editor.run((await editor.actions("AGENTS.md", "Tests"))[BY_COMMENT])
    assert editor.text("AGENTS.md").endswith(f"Tests.md`. <!-- agentdiet-ignore {PATH} -->\r\n")
    await editor.until(lambda: editor.codes("AGENTS.md") == [])


async def test_suppressing_in_pyproject_and_above_a_paragraph(repo, start):
    settings = '[tool.agentdiet]\nagents = ["codex"]\n\n[tool.other]\nkey = 1'
    repo.commit(FILES | {"pyproject.toml": settings})
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    assert await editor.run((await editor.actions("AGENTS.md", "Style"))[BY_COMMENT])
    assert f"\r\n\r\n<!-- agentdiet-ignore {PATH} -->\r\n😀" in editor.text("AGENTS.md")
    offered = await editor.actions("AGENTS.md", "Tests")
    assert await editor.run(offered[f"Suppress this {PATH} in pyproject.toml"])
    assert editor.text("pyproject.toml").startswith(f"{settings}\n\n[[tool.agentdiet.suppress]]\n")
    await editor.until(lambda: editor.codes("AGENTS.md") == [])


async def test_a_heading_offers_to_move_its_section_into_a_skill(repo, start):
    repo.commit({"CLAUDE.md": "# Ferry\n\nBe brief.\n\n## Tides\n\nThey turn twice a day.\n"})
    editor = await start()
    editor.open("CLAUDE.md")
    await editor.settle()
    assert await editor.actions("CLAUDE.md", "They turn") == {}
    offered = await editor.actions("CLAUDE.md", "Tides", only=["refactor"])
    assert next(iter(offered)) == "Move this section to docs/agents/tides.md"
    assert await editor.run(offered["Move this section into a skill"])
    assert "read the `tides` skill" in editor.text("CLAUDE.md")
    assert "They turn twice a day." in editor.text(".claude/skills/tides/SKILL.md")
