"""Refusals, suggested edits, the rest of a duplicate, and the editor's settings."""

import pytest
from lsprotocol import types

from tests.generators.samples import RULES

pytestmark = pytest.mark.asyncio

SHARED = f"## Data\n\n{RULES}"
COPIES = {"AGENTS.md": SHARED, ".cursorrules": f"{SHARED}\n## Style\n\nUse tabs.\n"}


async def opened(start, name, **options):
    editor = await start(**options)
    editor.open(name)
    await editor.settle()
    return editor


async def test_a_suggested_edit_is_offered_and_left_out_of_fix_all(repo, start):
    repo.commit({"AGENTS.md": RULES, "CLAUDE.md": "# Notes\n\n" + "Be brief.\n" * 40})
    editor = await opened(start, "CLAUDE.md")
    assert not await editor.command({"job": "fix-repository", "uri": editor.uri("")})
    title, action = next(iter((await editor.actions("CLAUDE.md", "Notes")).items()))
    assert title == "Add the line `@AGENTS.md`"
    assert await editor.run(action)
    assert editor.text("CLAUDE.md").endswith("\n\n@AGENTS.md\n")


async def test_unlocking_a_fix_keeps_the_rest_of_the_config(repo, start):
    repo.commit(COPIES | {"pyproject.toml": "[tool.agentdiet]  # ours\nversion = 1\n"})
    editor = await opened(start, ".cursorrules")
    why, unlock, *_ = (await editor.actions(".cursorrules", "migration")).values()
    assert why.title == "Cannot fix: Zed would lose text (show why)"
    assert await editor.run(unlock)
    assert "migration" not in editor.text(".cursorrules")
    setting = '[tool.agentdiet]  # ours\nversion = 1\nagents = ["codex", "cursor"]\n'
    assert (repo.root / "pyproject.toml").read_text() == setting


async def test_settings_choose_the_config_and_the_agents(repo, start):
    repo.commit(COPIES | {"ci.toml": "[budget]\nmax-tokens = 10\n"})
    options = {"config": "ci.toml", "agents": ["zed"], "showInfo": True}
    editor = await opened(start, ".cursorrules", **options)
    found = {d.code: d for d in editor.diagnostics(".cursorrules")}
    assert "Zed" in found["budget/max-tokens"].message
    editor.open("ci.toml")
    editor.type("ci.toml", "[budget]\nmax-tokens = 1000\n")
    await editor.settle()
    assert "budget/max-tokens" not in editor.codes(".cursorrules")


async def test_wrong_settings_are_named(repo, start):
    repo.commit(COPIES)
    editor = await opened(start, "AGENTS.md", config="../x.toml", agents=["cursr"])
    await editor.until(lambda: len(editor.client.messages) == 2)
    agent, config = editor.client.messages
    assert {agent.type, config.type} == {types.MessageType.Error}
    assert "cursr" in agent.message
    assert "../x.toml" in config.message
    editor.client.messages.clear()


async def test_a_generator_source_is_checked_as_it_is_typed(repo, start):
    repo.commit({".ruler/a.md": "Be brief.\n", ".gitignore": "CLAUDE.md\n", "docs/style.md": ""})
    editor = await opened(start, ".ruler/a.md")
    before = (await editor.settle()).tokens
    editor.type(".ruler/a.md", "Be brief. Read `docs/Style.md` first.\n")
    assert (await editor.settle()).tokens > before
    assert editor.codes(".ruler/a.md") == ["stale-reference/path"]
