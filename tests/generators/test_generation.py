"""Laravel Boost, whose files are written here by the format in its source, and shared cases."""

import pytest

from agentdiet.engine.check import check
from agentdiet.rewrite.fix import planner
from agentdiet.rules.rule import LINK
from tests.generators.samples import RULES
from tests.helpers import findings_in, project_of

SOURCE = ".ai/guidelines/team.md"
TEAM = f"# Team\n{RULES}\nRead `docs/Style.md` first.\n"
OWN = "=== foundation rules ===\n\nFollow [the conventions](docs/gone.md) of the application.\n"
BOOST = {"boost.json": '{"agents": ["claude_code", "codex"]}', SOURCE: TEAM, "docs/style.md": ""}
RULER = {".ruler/ruler.toml": 'default_agents = ["claude"]\n', ".ruler/AGENTS.md": RULES}
MARK = "\n\n<!-- Source: .ruler/AGENTS.md -->\n\n"


def block(team):
    inside = f"=== .ai/team rules ===\n\n{team}\n{OWN}"
    return f"Be brief.\n\n<laravel-boost-guidelines>\n{inside}\n</laravel-boost-guidelines>\n"


def places(files, rule):
    return [found.place[:2] for found in findings_in(files, rule)]


def test_boost_faults_are_reported_once_and_fixed_in_the_source():
    files = BOOST | dict.fromkeys(("CLAUDE.md", "AGENTS.md"), block(TEAM))
    assert places(files, "stale-reference") == [(SOURCE, 6), ("AGENTS.md", 15)]
    assert places(files, "misconfigured") == []
    assert places(files, "duplicate") == []
    assert planner.plan_all(project_of(files)).changes.keys() == {SOURCE}
    plain = project_of({"CLAUDE.md": block(TEAM)}).total("claude-code")
    assert abs(project_of(files).total("claude-code") - plain) <= 3


def test_a_fault_in_a_source_points_to_its_generated_copy():
    first, *_ = findings_in(BOOST | {"CLAUDE.md": block(TEAM)}, "stale-reference")
    assert (first.place.path, [each.place.path for each in first.related]) == (
        SOURCE,
        ["CLAUDE.md"],
    )


def test_boost_output_that_is_behind_or_left_over():
    files = BOOST | dict.fromkeys(("CLAUDE.md", "GEMINI.md"), block(f"# Team\n{RULES}"))
    assert places(files, "misconfigured/outdated-output") == [(SOURCE, 6)]
    assert places(files, "misconfigured/leftover-output") == [("GEMINI.md", 1)]


def test_a_fault_that_the_source_no_longer_has_is_not_reported_in_the_output():
    files = BOOST | dict.fromkeys(("CLAUDE.md", "AGENTS.md"), block(TEAM))
    files[SOURCE] = TEAM.replace("Style", "style")
    assert places(files, "stale-reference") == [("AGENTS.md", 15)]
    assert places(files, "misconfigured/outdated-output") == [(SOURCE, 6)]


def test_the_obsolete_setting_that_ruler_will_write_for_gemini_is_reported():
    files = RULER | {".ruler/ruler.toml": 'default_agents = ["gemini-cli"]\n'}
    (found,) = findings_in(files, "misconfigured")
    assert "`contextFileName` is an obsolete key" in found.message
    assert found.advice.startswith("The setting is in .gemini/settings.json.")


def test_a_boost_template_is_taken_as_it_was_rendered():
    template = {SOURCE: None, ".ai/guidelines/team.blade.php": "Use PHP {{ PHP_VERSION }}.\n"}
    files = BOOST | template | {"CLAUDE.md": block("Use PHP 8.4.\n")}
    assert places({path: text for path, text in files.items() if text}, "misconfigured") == []


def test_what_boost_adds_to_an_ignored_file_is_said_to_be_missing():
    result = check(project_of(BOOST | {".gitignore": "CLAUDE.md\n"}))
    assert result.project.always_by_file("claude-code").keys() == {SOURCE}
    assert [(gap.path, gap.affects_totals) for gap in result.gaps] == [("CLAUDE.md", True)]


@pytest.mark.parametrize(("more", "size"), [("", 1), ("Use tabs.\n\nBe brief.\n", 2)])
def test_the_size_that_a_baseline_stores_counts_lines_with_other_words(more, size):
    files = RULER | {"CLAUDE.md": MARK + RULES.replace("- ", "- ❌ ") + more}
    assert [found.size for found in check(project_of(files)).findings] == [size]


def test_a_formatter_does_not_make_an_output_outdated():
    wrapped = RULES.replace("- ", "* ").replace(", ", ",\n  ")
    assert places(RULER | {"CLAUDE.md": MARK + wrapped}, "misconfigured") == []


@pytest.mark.parametrize("text", ["Written by hand.\n", f"{LINK}docs/notes.md"])
def test_a_file_that_the_generator_did_not_write_is_read_as_it_is(text):
    project = project_of(RULER | {"CLAUDE.md": text, "docs/notes.md": "Notes.\n"})
    assert ".ruler/AGENTS.md" not in project.always_by_file("claude-code")


def test_an_output_that_has_outgrown_its_source_is_counted_and_reported():
    more = "".join(f"Rule number {n} was added by hand.\n" for n in range(30))
    files = RULER | {"CLAUDE.md": MARK + RULES + more}
    assert project_of(files).always_by_file("claude-code").keys() == {"CLAUDE.md"}
    assert places(files, "misconfigured/outdated-output") == [("CLAUDE.md", 8)]


def test_an_output_in_agentdietignore_stays_out_of_the_totals():
    files = RULER | {"CLAUDE.md": MARK + RULES, ".agentdietignore": "CLAUDE.md\n"}
    assert project_of(files).total("claude-code") == 0


def test_an_import_in_a_source_is_relative_to_the_output():
    files = RULER | {".ruler/AGENTS.md": "@docs/a.md\n\n@docs/B.md\n", "docs/a.md": "A.\n"}
    files |= {"docs/b.md": "B.\n"}
    assert "docs/a.md" in project_of(files).always_by_file("claude-code")
    assert places(files, "stale-reference") == [(".ruler/AGENTS.md", 3)]
    changes = planner.plan_all(project_of(files)).changes
    assert changes == {".ruler/AGENTS.md": b"@docs/a.md\n\n@docs/b.md\n"}


@pytest.mark.parametrize(
    ("files", "source"),
    [
        (RULER, ".ruler/AGENTS.md"),
        (BOOST | {"CLAUDE.md": block(TEAM)}, SOURCE),
        ({"rulesync.jsonc": '{"targets": ["codexcli"]}'}, ".rulesync/rules/a.md"),
    ],
)
def test_a_link_in_a_source_may_be_relative_to_the_output(files, source):
    files = files | {
        source: "[A](docs/a.md), [B](./docs/B.md).\n",
        "docs/a.md": "",
        "docs/b.md": "",
    }
    assert [place for place in places(files, "stale-reference") if source in place] == [(source, 1)]
    changes = planner.plan_all(project_of(files)).changes
    assert changes == {source: b"[A](docs/a.md), [B](./docs/b.md).\n"}


@pytest.mark.parametrize(
    "files",
    [
        RULER | {".ruler/ruler.toml": "default_agents = ["},
        {"rulesync.jsonc": "{", ".rulesync/rules/a.md": "---\nroot: true\n---\nBe brief.\n"},
    ],
)
def test_a_broken_config_is_named(files):
    (gap,) = check(project_of(files)).gaps
    assert gap.path in files
    assert "cannot be parsed" in gap.reason


@pytest.mark.parametrize(
    ("line", "is_compared"),
    [
        ("Print `{{ $value }}` inside @if.\n", True),
        ("@boostsnippet('A')\n@endboostsnippet\n", False),
    ],
)
def test_boost_renders_no_blade_in_a_markdown_file(line, is_compared):
    files = BOOST | {SOURCE: f"{RULES}{line}", "CLAUDE.md": block(RULES)}
    assert places(files, "misconfigured/outdated-output") == [(SOURCE, 4)] * is_compared
