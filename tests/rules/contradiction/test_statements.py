"""Statements against each other, and against the formatter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.findings import Severity
from tests.helpers import findings_in, leads_in, loud

PRETTIER = {".prettierrc": '{"singleQuote": true, "semi": false, "tabWidth": 2, "printWidth": 100}'}


def two_files(one, other, **more):
    files = {"CLAUDE.md": f"{one}\n", ".claude/rules/more.md": f"{other}\n", **more}
    return findings_in(files, select=("contradiction",))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs for indentation.", "Indent with 4 spaces."),
        ("Use tabs, not spaces.", "Use spaces, not tabs."),
        ("Use tabs.", "Never use tabs."),
        ("- 2-space indentation", "- Indentation: 4 spaces"),
        ("Use single quotes for strings.", "Prefer double quotes over single quotes."),
        ("Always use single quotes.", "Strings must use double quotes."),
        ("Always use semicolons.", "Do not use semicolons."),
        ("End every statement with a semicolon.", "Omit semicolons."),
        ("Semicolons are required.", "- No semicolons"),
        ("Max line length: 80", "Keep lines under 120 characters."),
        ("Lines must not exceed 100 characters.", "Wrap at 80 columns."),
        ("## TypeScript\n\nUse single quotes.", "In TypeScript, use double quotes."),
        ("Use pnpm.", "Use yarn for all installs."),
        ("Never use npm.", "Run `npm install` first."),
        ("Use Node 20.", "Use Node 22."),
        ("Requires Python 3.10+.", "Requires Python 3.12 or newer."),
    ],
)
def test_two_statements_disagree(one, other):
    [found] = two_files(one, other)
    assert (found.rule, found.severity) == ("contradiction/statements", Severity.WARNING)
    assert {found.place.path, found.related[0].place.path} == {"CLAUDE.md", ".claude/rules/more.md"}
    assert "claude-code" in found.agents


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use tabs for indentation.", "Never indent with spaces."),
        ("Use spaces, not tabs.", "Indent with 2 spaces."),
        ("Never use tabs.", "Indent with 2 spaces."),
        ("Indent with tabs.", "Exception: indent YAML with 2 spaces."),
        ("Indent with tabs.", "Use spaces for alignment."),
        ("Indent with 2 spaces.", "Makefiles are indented with tabs."),
        ("Indent with 2 spaces.", "Close the browser tabs."),
        ("Python: indent with 4 spaces.", "TypeScript: indent with 2 spaces."),
        ("Indent with 4 spaces in Python and 2 spaces in YAML.", "Indent with 4 spaces in Python."),
        ("## Backend\n\nIndent with 4 spaces.", "## Frontend\n\nIndent with 2 spaces."),
        ("In `api/`, use double quotes.", "In `web/`, use single quotes."),
        ("Use single quotes.", "Use double quotes for JSX attributes."),
        ("Use single quotes.", "Use triple double quotes for docstrings."),
        ("Use single quotes.", "- ❌ Double quotes"),
        ("Use semicolons.", "Never omit semicolons."),
        ("Use semicolons.", "No semicolons in SQL."),
        ("Max line length: 100", "Keep the subject line under 72 characters."),
        ("Max line length: 100", "## Commit messages\n\nWrap lines at 72 characters."),
        ("Max line length: 100", "Keep functions under 80 lines."),
        ("Use pnpm.", "Use uv."),
        ("Use pnpm.", "Run `npm install -g pnpm`."),
        ("Never use npm.", "Run `npm install -g pnpm`."),
        ("Never run `npm install` as root.", "Run `npm install` first."),
        ("Use Node 20.", "Requires Node 18+."),
        ("Use PHP 8.", "Use PHP 8.4."),
    ],
)
def test_these_do_not(one, other):
    assert two_files(one, other, **{"api/a.py": "", "web/a.ts": ""}) == []


def rule_for(glob, text):
    return f"---\nglobs: {glob}\nalwaysApply: false\n---\n{text}\n"


@pytest.mark.parametrize(
    ("glob", "count"), [("src/**/*.ts", 1), ("**/*.py", 0), ("tools/**/*.ts", 0)]
)
def test_scoped_rules_disagree_only_over_a_file_that_both_cover(glob, count):
    files = {
        ".cursor/rules/a.mdc": rule_for("src/**/*.{ts,tsx}", "Use single quotes."),
        ".cursor/rules/b.mdc": rule_for(glob, "Use double quotes."),
        **dict.fromkeys(("src/a.ts", "src/b.py", "tools/c.ts"), ""),
    }
    assert len(loud(findings_in(files, "contradiction"))) == count


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "Use single quotes.\n", "web/AGENTS.md": "Use double quotes.\n"},
        {"AGENTS.md": "## Engine\n\nUse single quotes.\n\n## Plugins\n\nUse double quotes.\n"},
        {"AGENTS.md": "- Lint: Go 1.24\n- Tests: Go 1.25\n", "go.mod": "go 1.24\n"},
    ],
)
def test_what_may_be_meant_is_a_lead(files):
    assert (findings_in(files, "contradiction"), len(leads_in(files))) == ([], 1)


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("The dev server listens on port 3000.", "The dev server listens on port 4000.", 1),
        ("Open pull requests against `main`.", "Open pull requests against `develop`.", 1),
        (
            "Keep the notes for the team in `CLAUDE.md`.",
            "Keep the notes for the team in `A.md`.",
            0,
        ),
        ("1. Run the tests before a commit.", "2. Run the tests before a commit.", 0),
        (
            "# A\n## Web\nThe server listens on port 1.",
            "# A\n## API\nThe server listens on port 2.",
            0,
        ),
    ],
)
def test_one_sentence_in_two_root_files_with_two_values(one, other, count):
    assert len(loud(findings_in({"AGENTS.md": one, "GEMINI.md": other}, "contradiction"))) == count
    assert findings_in({"a/AGENTS.md": one, "b/AGENTS.md": other}, "contradiction") == []


def test_the_repository_settles_which_end_is_wrong():
    [found] = two_files("Use Node 20.", "Use Node 22.", **{".nvmrc": "22\n"})
    assert (found.rule, found.place.path) == ("contradiction/version", "CLAUDE.md")
    assert [r.place.path for r in found.related] == [".nvmrc", ".claude/rules/more.md"]


@pytest.mark.parametrize(
    ("text", "files", "key"),
    [
        ("Use semicolons.", PRETTIER, "semi to false"),
        ("Indent with 4 spaces.", PRETTIER, "tabWidth to 2"),
        ("Line width: 80", PRETTIER, "printWidth to 100"),
        ("Indent with spaces.", {"biome.json": '{"indentStyle": "tab"}'}, "indentStyle to tab"),
        ("Use double quotes.", {"ruff.toml": 'quote-style = "single"\n'}, "quote-style to single"),
    ],
)
def test_the_formatter_overrules(text, files, key):
    [found] = loud(findings_in({"AGENTS.md": f"{text}\n", **files}, "contradiction"))
    assert found.rule == "contradiction/formatter"
    assert found.message.endswith(f"sets {key}.")


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Single quotes, no semicolons, 2-space indent, 100 characters a line.", PRETTIER),
        ("Indent with tabs.", {".prettierrc": '{"useTabs": true, "tabWidth": 2}'}),
        ("Indent with 4 spaces.", {".editorconfig": "[*.yml]\nindent_size = 2\n"}),
        ("Use double quotes.", {".prettierrc": "{}", "web/.prettierrc": PRETTIER[".prettierrc"]}),
        ("Line length: 88", PRETTIER | {"pyproject.toml": "[tool.black]\nline-length = 88\n"}),
    ],
)
def test_the_formatter_does_not(text, files):
    assert findings_in({"AGENTS.md": f"{text}\n", **files}, select=("contradiction",)) == []


PIECES = (
    "Use ", "never ", "Node ", "18", "3.9+", "Python ", "C# ", " v", "npm install", "`", "\n",
    "- ", "## ", "| ", "```\n", "tabs", "2 spaces", "indent ", "single quotes", "semicolons", "İ",
    "line length ", "80", "cd ..", "Jest", "(package.json)", "1.2.3 ", ": ", "package manager",
    "❌", "\n\n", '`"strict": true`', "---\n", "uv", "web/", "\u2028", "٣",
)  # fmt: skip


@given(
    st.lists(st.sampled_from(PIECES), max_size=40), st.lists(st.sampled_from(PIECES), max_size=9)
)
def test_any_text_gives_findings_with_two_ends(pieces, manifest):
    files = dict.fromkeys((".nvmrc", "package.json", "A.csproj"), "".join(manifest))
    files |= {"AGENTS.md": "".join(pieces), "yarn.lock": "", **PRETTIER}
    for found in findings_in(files, select=("contradiction",)):
        assert found.related
        assert found.place.line <= files["AGENTS.md"].count("\n") + 1


@pytest.mark.parametrize(
    ("one", "other", "count"),
    [
        ("tools/ship --all", "tools/release --all", 1),
        ("tools/ship --all", "tools/ship --quiet --all", 0),
        (".junie/skills/ship/", ".github/skills/ship/", 0),
    ],
)
def test_twin_sentences_that_differ_in_a_code_span(one, other, count):
    sentence = "Every release of the timetable goes out through `{}`.\n"
    files = {"AGENTS.md": sentence.format(one), "CLAUDE.md": sentence.format(other)}
    assert len(findings_in(files, "contradiction/statements")) == count


@pytest.mark.parametrize(("rest", "count"), [("no semicolons", 1), ("semicolons", 0)])
def test_a_denial_of_one_entry_in_a_list_is_none_of_the_next(rest, count):
    files = {"AGENTS.md": f"- TypeScript: no `any`, {rest}\n", ".prettierrc": '{"semi": true}'}
    assert len(findings_in(files | {"a.ts": ""}, "contradiction")) == count


@pytest.mark.parametrize(("gap", "count"), [("\n\n", 1), (" ", 0)])
def test_two_versions_in_one_paragraph_explain_each_other(gap, count):
    files = {"AGENTS.md": f"Use Node 20.{gap}The linter runs on Node 22.\n"}
    assert len(loud(findings_in(files, "contradiction"))) == count
