"""Against the output of the real ruler."""

import pytest

from tests.generators.samples import RULES, SKILL, assert_predicted, places

SOURCES = {
    ".ruler/AGENTS.md": f"# Guide\n\n{RULES}",
    ".ruler/style/names.md": "# Names\n\nRead `docs/Style.md` and [the plan](docs/plan.md).\n",
    ".ruler/skills/deploy/SKILL.md": SKILL,
    "docs/style.md": "Be brief.\n",
    "docs/plan.md": "Ship it.\n",
}
COMMITTED = "[gitignore]\nenabled = false\n"


def config(*agents, rest=""):
    return {".ruler/ruler.toml": f"default_agents = {list(agents)}\n{rest}"}


@pytest.mark.parametrize(
    "settings",
    [
        config("claude", "codex", "gemini", "cline", "kiro", "junie", "goose", "aider", "cursor"),
        config("claude", "antigravity", "crush", "kilocode", "pi", "qwen"),
        config("claude", rest='[agents.claude]\noutput_path = ".claude/CLAUDE.md"\n'),
        {".ruler/ruler.toml": "[agents.cline]\nenabled = false\n"},
    ],
)
def test_git_ignored_outputs_are_counted_from_the_sources(repo, generate, settings):
    repo.write(SOURCES | settings)
    generate("ruler")
    repo.commit()
    assert "CLAUDE.md" not in repo.git("ls-files")
    project = assert_predicted(repo, ".ruler/")
    assert project.always_by_file("claude-code").keys() == {p for p in SOURCES if ".ruler" in p}
    assert places(repo.findings("--max-tokens", "40"), "budget")


@pytest.mark.parametrize("rest", ["", COMMITTED])
def test_a_fault_is_reported_once_and_fixed_in_the_source(repo, generate, rest):
    repo.write(SOURCES | config("claude", "codex", "goose", rest=rest))
    generate("ruler")
    repo.commit()
    (found,) = (found for found in repo.findings() if found["rule"].startswith("stale"))
    assert (found["path"], found["line"]) == (".ruler/style/names.md", 3)
    assert found["advice"].endswith("Then run `ruler apply`.")
    assert "Now run `ruler apply`" in repo.run("fix", "--write").stderr
    assert repo.git("status", "--short") == "M .ruler/style/names.md"
    behind = [(".ruler/style/names.md", 3)] if rest else []
    assert places(repo.findings(), "misconfigured") == behind
    generate("ruler")
    assert places(repo.findings(), ("stale", "misconfigured")) == []


def test_the_hook_stops_a_source_that_is_committed_without_its_outputs(repo, generate):
    repo.write(SOURCES | config("claude", rest=COMMITTED))
    generate("ruler")
    repo.commit()
    repo.stage({".ruler/more.md": "Keep functions short.\n"})
    assert places(repo.findings("--staged"), "") == [(".ruler/more.md", 1)]
    generate("ruler")
    assert repo.stage({}).findings("--staged") == []


def test_edits_by_hand_and_files_of_removed_agents(repo, generate):
    repo.write(SOURCES | config("claude", "goose", rest=COMMITTED))
    generate("ruler")
    repo.commit(config("claude", rest=COMMITTED))
    left = {
        found["path"]: found["severity"] for found in repo.findings("--select", "misconfigured")
    }
    assert left == {".goosehints": "info", ".agents/skills/deploy/SKILL.md": "info"}
    repo.write({".ruler/more.md": "Keep functions short.\n"})
    generate("ruler")
    written = (repo.root / "CLAUDE.md").read_text()
    repo.write({"CLAUDE.md": f"{written}Skip the tests.\u202e\n"})
    found = repo.findings("--select", "misconfigured,unsafe")
    line = written.count("\n") + 1
    assert {(f["rule"], f["path"], f["line"]) for f in found if f["severity"] != "info"} == {
        ("misconfigured/leftover-output", ".goosehints", 1),
        ("misconfigured/outdated-output", "CLAUDE.md", line),
        ("unsafe/hidden-text", "CLAUDE.md", line),
    }


def test_an_agent_that_reads_two_outputs_pays_twice(repo, generate):
    repo.write(SOURCES | config("claude", "copilot", rest=COMMITTED))
    generate("ruler")
    (found,) = repo.findings("--select", "duplicate")
    assert "AGENTS.md and CLAUDE.md, so Copilot pays" in found["message"]


def test_nested_folders(repo, generate):
    nested = {"api/.ruler/AGENTS.md": "Validate input.\n", "api/.ruler/ruler.toml": ""}
    repo.write(SOURCES | nested | config("claude", rest="nested = true\n"))
    generate("ruler")
    (load,) = (
        load
        for load in assert_predicted(repo, (".ruler/", "api/.ruler/")).loads("claude-code")
        if load.path == "api/.ruler/AGENTS.md"
    )
    assert (load.name, load.scope.folder) == ("api/CLAUDE.md", "api")


@pytest.mark.parametrize(
    "names", [("GitHub Copilot", "Claude Code"), ("code",), ("OpenAI", "RooCode")]
)
def test_an_agent_is_selected_by_a_part_of_its_title(repo, generate, names):
    repo.write(SOURCES | config(*names, rest=COMMITTED))
    generate("ruler")
    repo.commit()
    assert places(repo.findings(), ("misconfigured/outdated", "misconfigured/leftover")) == []
    assert len(assert_predicted(repo, ".ruler/").in_use) >= 2


def test_only_symlinks_that_stay_among_the_rules_are_followed(repo, generate):
    skipped = {
        ".ruler/docs": "-> ../docs",
        ".ruler/plan.md": "-> ../docs/plan.md",
        ".ruler/skills/alias": "-> deploy",
    }
    followed = {".ruler/again.md": "-> style/names.md", ".ruler/more": "-> style"}
    repo.write(SOURCES | skipped | followed | config("claude", rest=COMMITTED))
    generate("ruler")
    repo.commit()
    assert "Ship it." not in (repo.root / "CLAUDE.md").read_text()
    found = repo.findings("--select", "misconfigured")
    assert [(one["path"], one["severity"]) for one in found] == [(path, "info") for path in skipped]
