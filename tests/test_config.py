import pytest

from agentdiet.common.errors import BadFile
from agentdiet.engine import token_usage
from tests.helpers import findings_in, loud, project_of

BROKEN = {"AGENTS.md": "Read [a](docs/a.md).\nRead [b](docs/b.md) and [c](docs/c.md).\n"}
UNUSED = "misconfigured/unused-suppression"


def subjects(config, files=BROKEN):
    return [found.subject for found in loud(findings_in(files | {".agentdiet.toml": config}))]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ('agents = ["codex"]\nlanguage = "de"', 2, "did you mean languages?"),
        ('agents = [\n"claude"]', 2, "did you mean claude-code?"),
        ("[budget]\nmax_tokens = 1", 2, "did you mean max-tokens?"),
        ('[budget]\nmax-tokens = "5k"', 2, "whole number"),
        ("[budget]\nmax-tokens = true", 2, "whole number"),
        ("[budget.agents]\ncursr = 5", 2, "did you mean cursor?"),
        ('[rules]\n"stale-refrence" = "off"', 2, "did you mean stale-reference?"),
        ('[rules]\nbudget = "warn"', 2, "did you mean warning?"),
        ('[[suppress]]\nrule = "budget"\n[[suppress]]\npath = "a"', 3, "needs a rule"),
        ('\nlanguages = ["Germna"]', 2, "did you mean German?"),
        ("budget = 5", 1, "must be a table"),
        ("version = 2\nnovel = 1", 1, "upgrade agentdiet"),
        ("\nagents = [", 2, "invalid"),
    ],
)
def test_a_wrong_config_names_its_line_and_cause(text, line, cause):
    with pytest.raises(BadFile) as raised:
        project_of({".agentdiet.toml": text})
    assert (raised.value.path, raised.value.line) == (".agentdiet.toml", line)
    assert cause in raised.value.cause


def test_pyproject_is_read_unless_there_is_a_file_of_our_own():
    files = {"pyproject.toml": '[tool.agentdiet]\nagents = ["zed"]\n'}
    assert project_of(files).in_use == ("zed",)
    assert project_of(files | {".agentdiet.toml": 'agents = ["amp"]'}).in_use == ("amp",)
    assert project_of({"pyproject.toml": "not toml ["}).config.path == ""


def test_a_config_saved_on_windows():
    assert project_of({".agentdiet.toml": b'\xef\xbb\xbfagents = ["zed"]\r\n'}).in_use == ("zed",)


def test_a_rules_setting_wins_over_its_familys():
    assert subjects('[rules]\nstale-reference = "off"') == []
    config = '[rules]\nstale-reference = "off"\n"stale-reference/link" = "error"'
    found = findings_in(BROKEN | {".agentdiet.toml": config})
    assert {f.severity.label for f in found} == {"error"}


def test_what_concerns_only_agents_not_in_use_is_advice():
    files = {".cursor/rules/a.mdc": "---\nalwaysApply: true\n---\nRead [a](docs/a.md).\n"}
    assert loud(findings_in(files))
    assert loud(findings_in(files, agents=("codex",))) == []


def test_per_path_ignores():
    files = BROKEN | {"sub/AGENTS.md": "Read [d](docs/d.md).\n"}
    assert subjects('[per-path-ignores]\n"/AGENTS.md" = ["stale-reference"]', files) == [
        "docs/d.md"
    ]


def test_a_budget_for_one_agent():
    files = {"AGENTS.md": "Be brief. " * 9, "CLAUDE.md": "@AGENTS.md\n"}
    assert subjects("[budget]\nmax-tokens = 5\n[budget.agents]\ncodex = 500", files) == [
        "claude-code"
    ]


def test_a_suppression_takes_one_finding_and_not_its_neighbour():
    config = '[[suppress]]\nrule = "stale-reference"\npath = "AGENTS.md"\ntext = "docs/b.md"'
    assert subjects(config) == ["docs/a.md", "docs/c.md"]


def test_a_suppression_that_matches_nothing_is_shown_where_it_stands():
    config = '\n[[suppress]]\nrule = "size-limit"\n'
    [found] = findings_in(BROKEN | {".agentdiet.toml": config}, UNUSED)
    assert found.place[:2] == (".agentdiet.toml", 2)
    assert findings_in(BROKEN | {".agentdiet.toml": config}, UNUSED, ignore=("size-limit",)) == []


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("[a](a.md) <!-- agentdiet-ignore -->\n[b](b.md)", ["b.md"]),
        ("<!-- agentdiet-ignore: stale-reference -- soon -->\n\n[a](a.md)\n[b](b.md)", ["b.md"]),
        ("<!-- agentdiet-ignore: budget -->\n[a](a.md)", ["a.md"]),
        (
            "<!-- agentdiet-ignore-start -->\n[a](a.md)\n<!-- agentdiet-ignore-end -->\n[b](b.md)",
            ["b.md"],
        ),
        ("[a](a.md)\n\n<!-- agentdiet-ignore-file: stale-reference/link -->", []),
        ("`<!-- agentdiet-ignore-file -->`\n[a](a.md)", ["a.md"]),
    ],
)
def test_comments(text, left):
    assert subjects("", {"AGENTS.md": text + "\n"}) == left


def test_an_ignored_file_is_left_out_but_still_hides_another():
    files = {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "See [a](a.md).\n"}
    files[".agentdietignore"] = "CLAUDE.md\r\n"
    project = project_of(files)
    assert findings_in(files) == []
    assert project.left_out == ["CLAUDE.md"]
    assert token_usage.totals(project).agents["claude-code"] == 0
    assert token_usage.totals(project).agents["codex"] > 0


@pytest.mark.parametrize(
    "text",
    [
        "[tool]\nagentdiet.budget.max-increase = 7\n",
        "[tool]\nagentdiet = { budget = { max-increase = 7 } }\n",
        "tool = { agentdiet.budget.max-increase = 7 }\n",
        "[ tool . agentdiet . budget ]\nmax-increase = 7\n",
        "[\"tool\".'agentdiet']\nbudget.max-increase = 7\n",
        '[tool."\\u0061gentdiet".budget]\nmax-increase = 7\n',
    ],
)
def test_pyproject_is_read_however_the_table_is_spelt(text):
    config = project_of({"pyproject.toml": text}).config
    assert (config.path, config.max_increase) == ("pyproject.toml", 7)
    with pytest.raises(BadFile, match="pyproject"):
        project_of({"pyproject.toml": text.replace("increase", "incraese")})


@pytest.mark.parametrize("text", ["# no [tool.agentdiet] yet\n", 'dependencies = ["agentdiet",\n'])
def test_a_pyproject_that_only_names_us_is_no_config(text):
    assert project_of({"pyproject.toml": text}).config.path == ""


def test_a_malformed_pyproject_with_our_settings_is_an_error():
    with pytest.raises(BadFile):
        project_of({"pyproject.toml": "[tool]\nagentdiet.agents = [\n"})


def test_unify_does_not_shadow_dotted_settings_with_a_file_of_our_own(repo):
    settings = "[tool]\nagentdiet.budget.max-tokens = 900\n"
    repo.commit({"pyproject.toml": settings, "AGENTS.md": "Be brief.\n", ".cursorrules": "Test.\n"})
    assert repo.run("unify", "--write").returncode == 0
    assert not (repo.root / ".cursorrules").exists()
    assert not (repo.root / ".agentdiet.toml").exists()
    assert "agents" in (repo.root / "pyproject.toml").read_text()
