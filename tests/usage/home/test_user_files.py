"""`--include-user`."""

import json
import re

import pytest

from agentdiet import tokens
from agentdiet.usage.home.layouts import HOMES
from agentdiet.usage.home.user_files import UserFiles
from agentdiet.usage.home.user_usage import usage_of_user
from tests.helpers import project_of

TEXT = "ServerReply in short sentences.\n"
SHARED = (
    "Run the whole test suite before every commit, and never push a branch while any test is "
    "failing, since the release job publishes whatever reaches the main branch.\n"
)
SKILL = "---\nname: deploy\ndescription: Deploys the site.\n---\nSteps.\n"


@pytest.fixture
def write(home):
    def write(files):
        for name, text in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_text(text)

    return write


def usage(agent, files=None):
    return usage_of_user(project_of(files or {}), UserFiles(), "/src/my.app", [agent])


@pytest.mark.parametrize(
    ("agent", "name"),
    [
        ("claude-code", ".claude/CLAUDE.md"),
        ("claude-code", ".claude/rules/deep/style.md"),
        ("claude-code", ".claude/projects/-src-my-app/memory/MEMORY.md"),
        ("codex", ".codex/AGENTS.md"),
        ("gemini-cli", ".gemini/GEMINI.md"),
        ("copilot", ".claude/CLAUDE.md"),
        ("copilot-cli", ".copilot/copilot-instructions.md"),
        ("windsurf", ".config/devin/AGENTS.md"),
        ("cline", "Documents/Cline/Rules/style.md"),
        ("roo-code", ".roo/rules/style.txt"),
        ("kiro", ".kiro/steering/style.md"),
        ("zed", ".config/zed/AGENTS.md"),
        ("opencode", ".claude/CLAUDE.md"),
        ("amp", ".config/AGENTS.md"),
        ("continue", ".continue/rules/style.md"),
        ("junie", ".junie/AGENTS.md"),
        ("goose", ".config/goose/.goosehints"),
    ],
)
def test_each_agent_reads_its_own_place(write, agent, name):
    write({name: TEXT})
    assert usage(agent).files[agent] == {f"~/{name}": tokens.count(TEXT)}


@pytest.mark.parametrize(
    ("agent", "place"),
    [(a, p) for a, home in HOMES.items() for p in home.reads if p.endswith("/skills")],
)
def test_each_skill_folder_is_listed(write, agent, place):
    write({f"{place[2:]}/deploy/SKILL.md": SKILL})
    assert usage(agent).entries == {f"{place}/deploy/SKILL.md"}


def test_a_skill_that_the_repository_also_has_is_listed_once(write):
    write({".claude/skills/deploy/SKILL.md": SKILL, ".agents/skills/deploy/SKILL.md": SKILL})
    files = {".claude/skills/deploy/SKILL.md": SKILL, ".agents/skills/deploy/SKILL.md": SKILL}
    assert usage("claude-code", files).files["claude-code"] == {}
    assert sum(usage("codex", files).files["codex"].values()) > 0


def test_which_of_several_files_is_read(write):
    names = (".config/amp/AGENTS.md", ".config/AGENTS.md", ".config/opencode/AGENTS.md")
    write(dict.fromkeys((*names, ".claude/CLAUDE.md"), TEXT))
    write({".codex/AGENTS.override.md": "\n", ".codex/AGENTS.md": TEXT * 2000})
    assert len(usage("amp").files["amp"]) == 2
    assert list(usage("opencode").files["opencode"]) == ["~/.config/opencode/AGENTS.md"]
    assert usage("codex").files["codex"] == {"~/.codex/AGENTS.md": tokens.count(TEXT * 2000)}


def test_scopes_limits_imports_and_links(write, home):
    write(
        {
            "dotfiles/claude.md": f"@near.md\n@~/notes/far.md\n@{home}/whole.md\n`@~/code.md`\n",
            ".claude/rules/python.md": '---\npaths: ["**/*.py"]\n---\nUse types.\n',
            ".claude/projects/-src-my-app/memory/MEMORY.md": TEXT * 300,
            **dict.fromkeys((".claude/near.md", "notes/far.md", "whole.md", "code.md"), TEXT),
        }
    )
    (home / ".claude/CLAUDE.md").symlink_to(home / "dotfiles/claude.md")
    (home / ".claude/rules/loop").symlink_to(home / ".claude/rules")
    files = usage("claude-code").files["claude-code"]
    assert files.pop("~/.claude/projects/-src-my-app/memory/MEMORY.md") == tokens.count(TEXT * 200)
    assert set(files) == {
        "~/.claude/CLAUDE.md",
        "~/.claude/near.md",
        "~/notes/far.md",
        "~/whole.md",
    }


def test_the_repository_cannot_import_from_the_home_folder(write):
    write({"private.md": TEXT})
    found = usage("claude-code", {"CLAUDE.md": "@~/private.md\n"})
    assert list(found.project.readers) == ["CLAUDE.md"]


def test_a_variable_moves_a_folder(write, home, monkeypatch):
    write({".claude/CLAUDE.md": "old\n", "work/CLAUDE.md": "@more.md\n", "work/more.md": TEXT})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    names = ["$CLAUDE_CONFIG_DIR/CLAUDE.md", "$CLAUDE_CONFIG_DIR/more.md"]
    assert list(usage("claude-code").files["claude-code"]) == names


def test_servers_and_broken_files(write, home):
    local = {"/src/my.app": {"mcpServers": {"near": {"command": "a"}}}, "/other": {}}
    write(
        {".claude.json": json.dumps({"mcpServers": {"far": {"command": "b"}}, "projects": local})}
    )
    write({".claude/settings.json": "{", ".claude/CLAUDE.md": "\0\0\0\0"})
    found = usage("claude-code")
    assert [one.server.name for one in (*found.servers, *found.fallback_servers)] == ["near", "far"]
    assert [problem.partition(":")[0] for problem in found.problems] == [
        "~/.claude/CLAUDE.md is a binary file",
        "~/.claude/settings.json cannot be parsed",
    ]


def test_it_reports_overlaps_and_changes_nothing_else(repo, write):
    repo.commit({"CLAUDE.md": f"- {SHARED}- Indent with tabs.\n"})
    write({".claude/CLAUDE.md": f"- {SHARED}- Indent with 4 spaces.\n{TEXT * 900}"})
    done = repo.run("--include-user", "--json", "--max-tokens", "100")
    report = json.loads(done.stdout)
    user = report.pop("user")
    assert (done.returncode, report) == (
        0,
        json.loads(repo.run("--json", "--max-tokens", "100").stdout),
    )
    crossing = {
        found["rule"].partition("/")[0]
        for found in user["findings"]
        if len({found["path"], *(other["path"] for other in found["related"])}) == 2
    }
    assert crossing == {"duplicate", "contradiction"}
    assert not any(found["fixable"] for found in user["findings"])
    own, mine = report["headline"]["tokens"], user["agents"][0]["always"]
    text = repo.run("--include-user").stdout
    assert re.search(rf"claude-code +{own} .* {mine:,} +{own + mine:,} ", text)
    assert "Findings in your home folder" in text
    for form in ("badge", "markdown", "github"):
        assert (
            repo.run("--include-user", "--format", form).stdout == repo.run("--format", form).stdout
        )


def test_the_users_own_agent_is_shown_though_the_team_uses_another(repo, write):
    repo.write({"AGENTS.md": "Be brief.\n"})
    write({".claude/CLAUDE.md": TEXT})
    assert "claude-code" in repo.run("--include-user").stdout
    assert "~/.claude" not in repo.run("--include-user", "--agents", "codex").stdout
