"""The same words in another context are other instructions, so no fix may take them for a copy."""

import pytest

from agentdiet.findings import Edit, Finding, Fix, Place
from agentdiet.output.edits import fix_summary
from agentdiet.rewrite.fix import planner
from tests.helpers import findings_in, project_of

RULES = (
    "Run the whole test suite before you push a branch, and never skip a failing test.\n\n"
    "A database migration must be reversible, and needs a rollback script of its own.\n\n"
    "Write the subject of a commit in the imperative mood, and keep it short.\n"
)
BULLETS = "".join(f"- {line}\n" for line in RULES.split("\n") if line)
ALWAYS = "---\nalwaysApply: true\n---\n"
SCOPES = [
    "<{area}>\n\n{rules}\n</{area}>\n",
    "<{area}_rules>\n\n{rules}\n</{area}_rules>\n",
    '<rules applies-to="{area}">\n\n## Rules\n\n{rules}\n</rules>\n',
    "<details>\n<summary>{area}</summary>\n\n{rules}\n</details>\n",
    "**{area}**\n\nUse the linter.\n\n{rules}",
    "[{area}]\n\n{rules}",
    "<!-- {area} only -->\n\n{rules}",
    "> Scope: the {area}\n\n{rules}",
    "When you work on the {area}, follow these rules.\n\n{rules}",
    "The {area} is special.\n\n{rules}",
    "Im {area} gilt dies.\n\n{rules}",
    "{area} では次の規則に従う。\n\n{rules}",
    "The following sections are about the {area}.\n\n## Rules\n\n{rules}",
]


def scoped(form, area, rules):
    return form.format(area=area, rules=rules)


def removing(files, path, text, **overrides):
    """The plan for a made-up fix that deletes the last occurrence of a text."""
    start = files[path].rindex(text)
    proposal = Fix("", (Edit(path, start, start + len(text), ""),))
    finding = Finding(Place(path), "", "", "", fix=proposal, rule="duplicate/made-up")
    return planner.alone(project_of(files, **overrides), finding)


@pytest.mark.parametrize("rules", [RULES, BULLETS])
@pytest.mark.parametrize("form", SCOPES)
def test_two_scopes_in_one_file_each_keep_their_rules(form, rules):
    text = f"# Ferry\n\n{scoped(form, 'backend', rules)}\n{scoped(form, 'frontend', rules)}"
    assert planner.plan_all(project_of({"AGENTS.md": text})).changes == {}
    assert removing({"AGENTS.md": text}, "AGENTS.md", rules).changes == {}


@pytest.mark.parametrize("rules", [RULES, BULLETS])
@pytest.mark.parametrize("form", SCOPES)
def test_scoped_text_is_no_copy_of_text_that_always_applies(form, rules):
    files = {"AGENTS.md": scoped(form, "backend", rules), "api/AGENTS.md": f"# API\n\n{rules}"}
    assert planner.plan_all(project_of(files, agents=("codex",))).changes == {}
    assert removing(files, "api/AGENTS.md", rules, agents=("codex",)).changes == {}


@pytest.mark.parametrize("form", SCOPES)
def test_a_copy_in_the_same_scope_still_goes(form):
    text = scoped(form, "backend", RULES)
    plan = planner.plan_all(
        project_of({"AGENTS.md": text, "CLAUDE.md": text}, agents=("claude-code", "codex"))
    )
    assert plan.changes == {"CLAUDE.md": b"@AGENTS.md\n"}


@pytest.mark.parametrize(
    "lead_in",
    [
        "When you work on the backend of the booking service, follow all of these rules.",
        "Für das Backend des Buchungsdienstes gelten außerdem einige besondere Regeln.",
    ],
)
def test_a_shared_lead_in_stays_above_text_that_is_not_shared(lead_in):
    shared = f"{RULES}\n{lead_in}\n\n"
    files = {"AGENTS.md": f"{shared}Use Go.\n", "CLAUDE.md": f"@AGENTS.md\n\n{shared}Use tabs.\n"}
    assert planner.plan_all(project_of(files)).changes == {}


def test_a_heading_stays_above_text_that_is_not_shared():
    files = {
        "AGENTS.md": "## Backend\n\nUse Go.\n",
        "CLAUDE.md": "@AGENTS.md\n\n## Backend\n\nUse tabs.\n",
    }
    assert removing(files, "CLAUDE.md", "## Backend\n", agents=("claude-code",)).changes == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("- Backend\n  - Use tabs.\n", "- Frontend\n  - Use tabs.\n"),
        ("- Backend:\n- Use tabs.\n", "- Frontend:\n- Use tabs.\n"),
        ("| Do |\n|--|\n| Use tabs. |\n", "| Do not |\n|--|\n| Use tabs. |\n"),
        ("## Testing\n\nUse tabs.\n", "## Security\n\nUse tabs.\n"),
        ("## Python 2\n\nUse tabs.\n", "## Python 3\n\nUse tabs.\n"),
        ("# Backend\n\nUse tabs.\n", "# Frontend\n\nUse tabs.\n"),
    ],
)
def test_outer_items_table_heads_headings_and_titles_give_meaning(one, other):
    line, path = other.split("\n")[-2], ".cursor/rules/b.mdc"
    files = {".cursor/rules/a.mdc": ALWAYS + one, path: ALWAYS + other}
    assert removing(files, path, line).skipped[0].reason.startswith("Cursor ")
    same = files | {".cursor/rules/a.mdc": ALWAYS + other}
    assert list(removing(same, path, line).changes) == [path]


def test_an_import_inside_a_tag_brings_no_copy():
    files = {"GEMINI.md": f"<old>\n\n@a.md\n\n</old>\n\n## Rules\n\n{RULES}", "a.md": RULES}
    assert removing(files, "GEMINI.md", RULES).changes == {}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("```yaml\na:\n  b: 1\nc: 2\n```\n", "```yaml\na:\n  b: 1\n  c: 2\n```\n"),
        ("```make\nall:\n\tgo build\n```\n", "```make\nall:\n    go build\n```\n"),
        ("    if a:\n        b()\n    c()\n", "    if a:\n        b()\n        c()\n"),
        ("- Run:\n  ```py\n  if a:\n    b()\n  ```\n", "- Run:\n  ```py\n  if a:\n  b()\n  ```\n"),
        ("<pre>\na:\n  b: 1\n</pre>\n", "<pre>\na:\nb: 1\n</pre>\n"),
    ],
)
def test_code_that_is_indented_differently_is_no_copy(one, other):
    files = {"AGENTS.md": f"{RULES * 3}\n{one}", "CLAUDE.md": f"{RULES * 3}\n{other}"}
    assert other in planner.plan_all(project_of(files)).after.store["CLAUDE.md"].content
    importing = files | {"CLAUDE.md": f"@AGENTS.md\n\n{files['CLAUDE.md']}"}
    assert removing(importing, "CLAUDE.md", other).changes == {}


def test_the_finding_shows_a_difference_in_indentation():
    code = "```yaml\ndeploy:\n  region: eu\n{}dry_run: true\n```\n"
    files = {"AGENTS.md": RULES + code.format(""), "CLAUDE.md": RULES + code.format("  ")}
    (found,) = findings_in(files, "duplicate")
    assert "differ in 1 line" in found.message


def test_a_section_moves_with_the_headings_that_limit_it():
    about = "".join(
        f"- `packages/map/{n}.ts` must draw one layer of the harbour map, and no more than one.\n"
        for n in range(9)
    )
    files = {f"packages/{name}/{n}.ts": "" for name in ("map", "shop") for n in range(9)}
    files["CLAUDE.md"] = (
        f"# Ferry\n\n## Deprecated\n\nSee `packages/shop/0.ts`.\n\n### Map package\n\n{about}"
    )
    plan = planner.plan_all(project_of(files, agents=("claude-code",)), moves=True)
    assert plan.changes["packages/map/CLAUDE.md"].startswith(b"# Ferry\n\n## Deprecated\n\n### Map")

    files["CLAUDE.md"] = f"<old>\n\n## Map package\n\n{about}\n## Style\n\nBe brief.\n\n</old>\n"
    plan = planner.plan_all(project_of(files, agents=("claude-code",)), moves=True)
    assert (plan.changes, len(plan.skipped)) == ({}, 1)


def fixed(source, copy):
    """What remains of a Cursor rule that is always on beside AGENTS.md."""
    path = ".cursor/rules/a.mdc"
    project = project_of({"AGENTS.md": source, path: ALWAYS + copy}, agents=("cursor",))
    return planner.plan_all(project).after.store[path].content.removeprefix(ALWAYS)


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        (f"## Git\n\n{RULES}", f"## Git\n\n{RULES}\nA hotfix is exempt.\n"),
        (f"## Git\n\n{RULES}", f"## Git\n\n{RULES}\n### Exceptions\n\nHotfixes.\n"),
        (f"## Never\n\n{BULLETS}", f"## Never\n\n{BULLETS}- Guess.\n"),
        (f"## 👍 Patterns\n\n{RULES}", f"## 👎 Patterns\n\n{RULES}"),
        (f"## 3.x\n\n{RULES}", f"## 4.x\n\n{RULES}"),
        (f"## Coding conventions\n\n{RULES}", f"## Tips\n\n{RULES}"),
        (f"# Legacy rules\n\n{RULES}", f"# Rules\n\n{RULES}"),
        (RULES, f"## What to avoid\n\n{RULES}"),
        (
            "".join(f"1. {x}\n" for x in RULES.split("\n")[::2]),
            "".join(f"1. {x}\n" for x in RULES.split("\n")[-2::-2]),
        ),
    ],
    ids=range(9),
)
def test_only_a_whole_section_goes_and_only_under_the_same_headings(source, copy):
    assert fixed(source, copy) == copy


def test_a_heading_that_loses_some_of_its_sections_says_so():
    shared = f"## Forbidden\n\n### In git\n\n{RULES}\n"
    assert fixed(shared, f"{shared}### In tests\n\nSleep.\n") == (
        '## Forbidden\n\nShared instructions are in `AGENTS.md` ("In git").\n\n'
        "### In tests\n\nSleep.\n"
    )


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("tools/review/SKILL.md", ""),
        ("plugin/commands/review.md", ""),
        ("team/reviewer.md", "---\nname: reviewer\ndescription: Reviews.\n---\n"),
    ],
)
def test_an_imported_skill_command_or_subagent_stays_whole(path, header):
    shared = f"## Output\n\n{RULES}"
    files = {"CLAUDE.md": f"@a.md\n@{path}\n", path: f"{header}Review.\n\n{shared}"}
    plan = planner.plan_all(project_of(files | {"a.md": shared}, agents=("claude-code",)))
    assert path not in plan.changes


def test_links_follow_a_section_that_goes():
    shared = f"## Git\n\n{RULES}"
    files = {"AGENTS.md": shared, "CLAUDE.md": f"@AGENTS.md\n\n{shared}"}
    files["docs/a.md"] = "See [git](../CLAUDE.md#git).\n"
    plan = planner.plan_all(project_of(files, agents=("claude-code",)))
    assert plan.changes["docs/a.md"] == b"See [git](../AGENTS.md#git).\n"
    assert (
        "docs/a.md:1 links to"
        in removing(files, "CLAUDE.md", shared, agents=("claude-code",)).skipped[0].reason
    )


def test_an_agent_that_the_config_leaves_out_is_named():
    files = {"AGENTS.md": RULES, ".cursorrules": RULES, ".agentdiet.toml": 'agents = ["cursor"]'}
    plan = planner.plan_all(project_of(files))
    assert "would lose text: Zed" in fix_summary.render(plan, False, [], None)
