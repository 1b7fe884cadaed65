"""Untracked files, corrected references, saves made meanwhile, and patches in a subfolder."""

import subprocess
import sys

import pytest

from agentdiet.cli import fix as fix_command
from agentdiet.cli.main import main
from tools.check_fixes import agentdiet

RULES = (
    "- Store every time in UTC, and convert it only for display.\n"
    "- Add a regression test with each bug fix, before changing the code.\n"
    "- Never edit a database migration that has already been merged.\n"
)
ODD_NAMES = ["style guide.md", "style (new).md", "a)b.md", "c#.md", "100%.md", "größe.md"]


@pytest.mark.parametrize(
    ("tracked", "untracked"),
    [
        ({}, {"CLAUDE.local.md": RULES}),
        ({}, {"CLAUDE.md": RULES}),
        ({"docs/team.md": RULES}, {"CLAUDE.local.md": "@docs/team.md\n"}),
        ({"docs/team.md": RULES}, {"CLAUDE.md": "-> docs/team.md"}),
        ({"CLAUDE.md": "@mine.md\n"}, {"mine.md": RULES}),
    ],
)
def test_text_does_not_survive_through_an_untracked_file(repo, tracked, untracked):
    team = repo.root / ".claude/rules/team.md"
    repo.commit(
        {".claude/rules/team.md": f"{RULES}\n## Logs\n\n- Use the local logger.\n"} | tracked
    )
    repo.write(untracked)
    agentdiet("fix", repo.root, "--write", "--agents", "claude-code")
    assert RULES in team.read_text()
    repo.commit()
    agentdiet("fix", repo.root, "--write", "--agents", "claude-code")
    assert agentdiet("context", "claude-code", "--from", repo.root)[0].count("in UTC") == 1


def test_the_summary_names_the_untracked_file(repo):
    repo.commit(
        {".claude/rules/team.md": f"{RULES}\n## Style\n\n- Be brief.\n", "docs/team.md": RULES}
    )
    repo.write({"CLAUDE.local.md": "@docs/team.md\n"})
    _, summary = agentdiet("fix", repo.root, "--agents", "claude-code")
    assert "git does not track CLAUDE.local.md" in summary


@pytest.mark.parametrize("name", ODD_NAMES)
@pytest.mark.parametrize(
    ("agent", "path"), [("claude-code", "CLAUDE.md"), ("gemini-cli", "GEMINI.md")]
)
def test_a_corrected_import_loads_or_is_still_reported(repo, agent, path, name):
    repo.commit({path: "@docs/style.md\n", "docs/style.md": "Use tabs.\n"})
    repo.commit({"docs/style.md": None, f"docs/{name}": "Use tabs.\n"})
    agentdiet("fix", repo.root, "--write")
    is_loaded = "Use tabs" in agentdiet("context", agent, "--from", repo.root)[0]
    assert is_loaded == ((repo.root / path).read_text() != "@docs/style.md\n")
    assert is_loaded != any(f["rule"] == "stale-reference/import" for f in repo.findings())
    assert is_loaded or agent == "gemini-cli" or "#" in name


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_corrected_link_resolves(repo, name):
    repo.commit({"AGENTS.md": "See [the guide](docs/style.md).\n", "docs/style.md": "Use tabs.\n"})
    repo.commit({"docs/style.md": None, f"docs/{name}": "Use tabs.\n"})
    agentdiet("fix", repo.root, "--write")
    repo.commit()
    assert repo.findings() == []
    repo.commit({f"docs/{name}": None})
    assert [found["rule"] for found in repo.findings()] == ["stale-reference/link"]


@pytest.mark.parametrize(
    "saved",
    [
        {"CLAUDE.md": f"@AGENTS.md\n\n{RULES}- Saved meanwhile.\n"},
        {"AGENTS.md": "The rules are in CLAUDE.md now.\n"},
        {"AGENTS.md": None},
    ],
)
def test_nothing_is_written_if_a_file_that_the_plan_read_is_saved(repo, monkeypatch, capsys, saved):
    repo.commit({"AGENTS.md": RULES, "CLAUDE.md": f"@AGENTS.md\n\n{RULES}"})
    plan = fix_command.planner.plan_all

    def plan_then_save(*arguments):
        planned = plan(*arguments)
        repo.write(saved)
        return planned

    monkeypatch.setattr(fix_command.planner, "plan_all", plan_then_save)
    assert main(["fix", str(repo.root), "--write"]) == 2
    assert f"{next(iter(saved))} has changed since it was read" in capsys.readouterr().err
    assert RULES in (repo.root / "CLAUDE.md").read_text()


@pytest.mark.parametrize("namesake", [{}, {"api/CLAUDE.md": "Be brief.\n"}])
def test_a_patch_made_in_a_subfolder_fails_there_and_applies_at_the_root(repo, namesake):
    repo.commit({"AGENTS.md": RULES, "CLAUDE.md": f"@AGENTS.md\n\n{RULES}", "api/a.py": ""})
    repo.commit(namesake | {".cursor/rules/a.md": "---\nalwaysApply: true\n---\nBe brief.\n"})

    def run(*command, given=None):
        return subprocess.run(command, cwd=repo.root / "api", input=given, capture_output=True)

    done = run(sys.executable, "-m", "agentdiet", "fix")
    assert b"`git -C .. apply`" in done.stderr
    assert run("git", "apply", given=done.stdout).returncode == 1
    assert repo.git("status", "--porcelain") == ""
    assert run("git", "-C", "..", "apply", given=done.stdout).returncode == 0
    assert (repo.root / "CLAUDE.md").read_text() == "@AGENTS.md\n"
    assert (repo.root / ".cursor/rules/a.mdc").exists()
