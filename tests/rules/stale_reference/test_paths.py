"""Paths, links and imports, without history."""

import pytest

from tests.helpers import findings_in, loud

REPOSITORY = {
    ".gitignore": "dist/\n.env\nnotes/mine.md\n",
    "package.json": "{}",
    "gradlew": "",
    "src/main.ts": "",
    "src/api/routes.ts": "",
    "src/Stored Procedures/get.sql": "",
    "docs/guide.md": "# Guide\n\n## Set-up (Linux)\n\n<a id='old'></a>\n",
    "docs/café.md": "",
    "apps/web/app/v3/services/trigger.ts": "",
    "apps/web/app/[id]/page.tsx": "",
    "engine/src/run.ts": "",
    "notes/README.md": "",
}
KNOWN = "Start at `src/main.ts`, `docs/guide.md` and `src/api/routes.ts`.\n\n"


def stale(text, path="AGENTS.md", **more):
    return findings_in(REPOSITORY | {path: KNOWN + text + "\n"} | more, "stale-reference")


@pytest.mark.parametrize(
    "text",
    [
        "Tasks start in `services/trigger.ts`.",
        "Run `./gradlew` from `/src/`.",
        "```sh\ncd engine\nnode ./src/run.ts\n```",
        "```\nshop/\n├── src/\n│   ├── api/\n│   └── main.ts\n└── docs/\n```",
        "The bundle is `dist/extension.js`; tools are in `vendor/bin/pint`.",
        "Pass `path/to/file.py` or `src/api/SomeTest.ts` or `src/<name>/index.ts`.",
        "Create `src/api/orders.ts` for that.",
        "Create these files:\n\n- `src/api/orders.ts`\n- `src/api/carts.ts`",
        "Name routes after their noun, e.g. `src/api/orders.ts`.",
        "## Example\n\nEdit `src/api/orders.ts`.",
        "See `docs/conventions.md` in that repo.",
        "If `docs/local.md` exists, read it.",
        "We deleted `src/api/legacy.ts`.",
        "There is no `src/api/index.ts`.",
        "Mind build/test behaviour and/or `async/await`.",
        "Import `@tm/core` and `github.com/acme/kit/log`.",
        "The API is at `/api/v1/` and `/docs`; branch from `origin/main`.",
        "Use `[dbo].[Details](@UserId)`.",
        "Read `notes/mine.md` and `.env`.",
        "Queries are in `src/Stored Procedures/`.",
        "See `src/api/routes.ts:12`, `src/api/routes.ts#L3` and `src/api/routes`.",
        "Pages: `apps/web/app/[id]/page.tsx`, `src/**/*.ts`, `src/{api,main.ts}`.",
        "See `../other-checkout/src/lib.rs` and `~/notes/todo.md`.",
        "See `docs/cafe\u0301.md` and [it](docs/caf%C3%A9.md).",
        "[a](docs/guide.md#set-up-linux), [b](docs/guide.md#old), [c](https://example.com/a.md)",
        "[`lib/routes.ts`](src/api/routes.ts)",
        "<!-- `src/api/orders.ts` -->",
        "The tool reads `.claude/settings.local.json`.",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert stale(text) == []


@pytest.mark.parametrize(
    ("text", "rule", "marked"),
    [
        ("Orders are handled in `src/api/orders.ts`.", "path", "src/api/orders.ts"),
        ("Orders are handled in src/api/orders.ts.", "path", "src/api/orders.ts"),
        ("Routes: `src/routes.ts:12`", "path", "src/routes.ts"),
        ("Read [the guide](./docs/guides.md).", "link", "./docs/guides.md"),
        ("Read [the guide](mdc:docs/gone.md).", "link", "docs/gone.md"),
        ("Read [the guide][g].\n\n[g]: docs/gone.md", "link", "docs/gone.md"),
        ("Read [this](docs/guide.md#windows).", "anchor", "#windows"),
    ],
)
def test_faults_are_marked_exactly(text, rule, marked):
    [found] = loud(stale(text))
    line = (KNOWN + text).split("\n")[found.place.line - 1]
    assert found.rule == f"stale-reference/{rule}"
    assert line[found.place.column - 1 : found.place.end_column - 1] == marked


def test_paths_start_at_a_nested_file_or_at_a_rules_folder():
    assert stale("See `app/v3/`.", "apps/web/AGENTS.md") == []
    header = "---\nalwaysApply: true\n---\n"
    files = REPOSITORY | {"engine/.cursor/rules/a.mdc": header + "See [run](mdc:src/run.ts).\n"}
    assert findings_in(files, "stale-reference") == []


def test_a_diagram_of_real_folders_reports_only_the_top_of_what_is_missing():
    tree = (
        "src/\n  main.ts\n  api/\n    routes.ts\n  jobs/\n    mail.ts\ndocs/\n  guide.md\nengine/"
    )
    [found] = stale(f"```\n{tree}\n```")
    assert "`src/jobs/`" in found.message


def test_a_skill_for_any_project_is_not_held_to_this_one():
    skill = "---\nname: a\ndescription: Does a.\n---\nSessions are in `src/api/session.ts`.\n"
    files = REPOSITORY | {".claude/skills/a/SKILL.md": skill}
    assert findings_in(files, "stale-reference") == []


def test_wrong_letter_case_is_mended_in_the_writers_manner():
    [found] = stale("Read `./Docs/Guide.md`.")
    assert found.fix.edits[0].text == "./docs/guide.md"


@pytest.mark.parametrize(
    ("more", "count"),
    [
        ("", 1),
        ("Read `./history.md` first.", 2),
        ("The site has its own page, at site/history.mdx.", 1),
        ("Each task has its `tasks/<name>/history.md`.", 0),
        ("A release keeps it at `releases/{version}/history.md`.", 0),
    ],
)
def test_a_name_that_the_text_puts_in_a_folder_is_no_misspelt_root_file(more, count):
    found = stale(f"Explain it in `history.md`.\n\n{more}", **{"HISTORY.md": ""})
    assert len(loud(found)) == count


def test_a_missing_import_is_reported_once_as_an_error():
    [found] = stale("@docs/style.md", "CLAUDE.md")
    assert (found.rule, found.severity.label) == ("stale-reference/import", "error")


def test_an_import_written_from_the_root_says_where_imports_start():
    [found] = stale("@docs/guide.md", ".claude/CLAUDE.md")
    assert "@../docs/guide.md" in found.advice


@pytest.mark.parametrize(
    ("globs", "severity"),
    [
        ("src/**/*.ts", None),
        ("*.ts, lib/**", None),
        ("dist/**", None),
        ("**/*.go", "info"),
        ("lib/**/*.ts", "warning"),
        ("**/*.", "warning"),
    ],
)
def test_globs(globs, severity):
    rule = {".cursor/rules/a.mdc": f"---\nglobs: {globs}\nalwaysApply: false\n---\nBe brief.\n"}
    found = findings_in(REPOSITORY | rule, "stale-reference/glob")
    assert [f.severity.label for f in found] == [severity] * bool(severity)


def test_a_links_text_follows_its_target_if_it_is_the_name():
    [found] = stale("Read [`Guide.md`](docs/Guide.md).")
    assert [edit.text for edit in found.fix.edits] == ["guide.md", "docs/guide.md"]


def test_a_right_name_is_not_changed_to_suit_a_misnamed_instruction_file():
    files = {"Agents.md": "Be brief.\n", ".clinerules": "Follow [this](AGENTS.md).\n"}
    assert findings_in(files, "stale-reference") == []


@pytest.mark.parametrize(
    "text", ["Run `src/deploy.sh` in `contracts/`.", "**`src/0001_add_feature.sql`**:"]
)
def test_paths_of_another_checkout_or_of_a_worked_example(text):
    assert stale(text) == []


def test_a_failed_import_of_a_file_that_arrives_anyway_is_advice():
    rule = {".claude/rules/edit.md": "Be brief.\n"}
    [found] = stale("See @.claude/rules/edit.md", ".claude/rules/style.md", **rule)
    assert found.severity.label == "info"
