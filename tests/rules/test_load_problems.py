"""Problems of loading that do no harm, and sizes that must agree with the report's."""

import pytest

from tests.helpers import findings_in, project_of

RULES = "".join(f"- Store the times of route {n} in UTC, at all times.\n" for n in range(900))
CHAIN = {f"a{n}.md": f"@a{n + 1}.md\n" for n in range(1, 5)} | {"a5.md": "Be brief.\n"}


@pytest.mark.parametrize(("more", "count"), [("", 1), ("@a5.md\n", 0)])
def test_a_shorter_chain_brings_a_deep_import(more, count):
    files = CHAIN | {"CLAUDE.md": f"@a1.md\n{more}"}
    assert len(findings_in(files, "size-limit/import-depth")) == count


@pytest.mark.parametrize(
    ("before", "count"),
    [
        ("Be brief.", 1),
        ("Before any change, read docs/style.md.", 0),
        ("Read these files before you write code:", 0),
        ("Read the ticket first. Be brief.", 1),
    ],
)
def test_an_import_that_the_sentence_before_it_says_in_words(before, count):
    files = {"AGENTS.md": f"{before}\n\n@docs/style.md\n", "docs/style.md": "Use tabs.\n"}
    assert len(findings_in(files, "misconfigured/import-syntax")) == count


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "@docs/gone.md\n"},
        {"AGENTS.md": "@docs/a.md\n", "CLAUDE.md": "@AGENTS.md\n", "docs/a.md": "Hi.\n"},
    ],
)
def test_a_broken_import_that_is_all_of_a_file_is_a_warning(files):
    assert [found.severity.label for found in findings_in(files)] == ["warning"]


def test_a_template_for_new_projects_has_no_findings():
    files = {
        "CLAUDE.md": "Run `pnpm install`.\n",
        "pnpm-lock.yaml": "",
        "template/package.json": "{}",
        "template/AGENTS.md": "Run `npm install`. See [it](docs/gone.md).\n",
    }
    assert findings_in(files) == []


@pytest.mark.parametrize(("lines", "rule"), [(900, "large-file"), (201, "long-file")])
def test_a_file_is_large_or_long_but_not_both(lines, rule):
    text = RULES if lines == 900 else "".join(f"- Rule {n}.\n" for n in range(lines))
    found = findings_in({"CLAUDE.md": text}, "size-limit")
    assert [each.rule for each in found] == [f"size-limit/{rule}"]


def test_each_agent_gets_the_size_that_the_report_gives_it():
    files = {"AGENTS.md": RULES, "CLAUDE.md": "@AGENTS.md\n"}
    [found], project = findings_in(files, "size-limit/large-file"), project_of(files)
    whole, cut = (project.always_by_file(agent)["AGENTS.md"] for agent in ("claude-code", "codex"))
    assert cut < whole
    assert f"{whole:,} tokens to every turn of Claude Code, and {cut:,} for Codex" in found.message


@pytest.mark.parametrize(("name", "is_cause"), [("README.md", True), ("AGENTS.md", False)])
def test_an_import_is_named_as_the_cause_of_a_large_file(name, is_cause):
    [found] = findings_in({name: RULES, "CLAUDE.md": f"@{name}\n"}, "size-limit/large-file")
    assert found.message.endswith(", because CLAUDE.md imports it.") is is_cause


def test_the_lines_of_a_generated_file_are_not_said_of_its_source():
    sources = {f".ruler/{name}.md": f"- Rule {name}.\n" * 120 for name in "ab"}
    config = {".ruler/ruler.toml": 'default_agents = ["claude"]\n', ".gitignore": "CLAUDE.md\n"}
    [found] = findings_in(sources | config, "size-limit/long-file")
    assert found.message.startswith("The generated CLAUDE.md has 2")


@pytest.mark.parametrize(("lines", "severity"), [(20, "info"), (120, "warning")])
def test_a_large_copy_is_a_warning_although_each_agent_has_its_own_file(lines, severity):
    text = "".join(RULES.splitlines(keepends=True)[:lines])
    files = {"CLAUDE.md": text, ".github/copilot-instructions.md": f"Be brief.\n\n{text}"}
    [found] = findings_in(files, "duplicate/across-files")
    assert found.severity.label == severity


def test_copies_among_a_generators_ignored_outputs_are_not_reported():
    config = 'default_agents = ["claude", "copilot", "codex"]\n'
    files = {".ruler/a.md": RULES, ".ruler/ruler.toml": config}
    assert findings_in(files | {".gitignore": "CLAUDE.md\nAGENTS.md\n"}, "duplicate") == []
