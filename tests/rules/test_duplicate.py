import textwrap

import pytest

from agentdiet import tokens
from agentdiet.engine.check import check
from agentdiet.engine.compare import as_before, compare
from agentdiet.findings import Severity
from agentdiet.rewrite.fix import planner
from tests.helpers import findings_in, loud, project_of

pytestmark = pytest.mark.usefixtures("short_copies_warn")

UTC = "- Store every time in UTC, and convert it only for display.\n"
TEST = "- Add a regression test with each bug fix, before changing the code.\n"
MERGED = "- Never edit a database migration that has already been merged.\n"
ASK = "- Ask a maintainer before you add a dependency to any of the packages.\n"
RULES = UTC + TEST + MERGED
OWN = "".join(f"Harbour {n} closes an hour before the last ferry leaves it.\n" for n in range(9))
ALWAYS = "---\nalwaysApply: true\n---\n"
RULE = ".cursor/rules/team.mdc"
POINTER = "Shared instructions are in `AGENTS.md`"


def found_in(files, **overrides):
    return findings_in(files, "duplicate", **overrides)


def trimmed(source, copy):
    """What remains of an always-on Cursor rule beside AGENTS.md."""
    plan = planner.plan_all(
        project_of({"AGENTS.md": source, RULE: ALWAYS + copy}, agents=("cursor",))
    )
    assert plan.skipped == []
    return plan.changes.get(RULE, (ALWAYS + copy).encode()).decode().removeprefix(ALWAYS).lstrip()


def test_paying_twice_is_one_warning_with_both_ends_and_the_tokens():
    (found,) = found_in({"AGENTS.md": f"Hi.\n\n{RULES}", RULE: f"{ALWAYS}{OWN}\n{RULES}"})
    assert (found.severity, found.agents) == (Severity.WARNING, ("cursor",))
    assert (found.place.path, found.place.line) == (RULE, 14)
    assert found.related[0].place[:2] == ("AGENTS.md", 3)
    assert found.saving == tokens.count(RULES)


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": RULES, "CLAUDE.md": RULES},
        {"AGENTS.md": RULES, "CLAUDE.md": RULES, ".cursor/mcp.json": "{}"},  # it sends twins once
        {"AGENTS.md": RULES, "api/AGENTS.md": RULES},
        {"AGENTS.md": RULES, RULE: f"---\nglobs: *.md\n---\n{RULES}"},
        {"AGENTS.md": f"{OWN}\n{UTC}", RULE: f"{ALWAYS}{TEST}{ASK}{MERGED}{UTC}"},
    ],
)
def test_otherwise_it_is_info(files):
    assert [found.severity for found in found_in(files)] == [Severity.INFO]


def test_text_that_an_agent_cuts_off_is_not_paid_for():
    padding = "".join(f"Line {n} of a long file.\n" for n in range(5000))
    assert loud(found_in({"AGENTS.md": f"{padding}\n{RULES}", RULE: ALWAYS + RULES})) == []


def test_drifted_copies_show_the_lines_that_differ():
    files = {"AGENTS.md": f"{RULES}- Use tabs.\n", "CLAUDE.md": f"{RULES}- Use spaces.\n"}
    (found,) = found_in(files)
    assert "differ in 1 line" in found.message
    assert [(other.place.path, other.message) for other in found.related[1:]] == [
        ("CLAUDE.md", "only here: - Use spaces."),
        ("AGENTS.md", "only here: - Use tabs."),
    ]


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        (RULES, RULES.replace("- ", "* ")),
        (RULES, RULES.replace("- ", "1. ")),
        (textwrap.fill(OWN, 70), textwrap.fill(OWN, 90)),
        (textwrap.fill(OWN, 70), OWN.replace("\n", " ")),
        (
            "所有时间都以协调世界时保存，只在显示的时候才进行转换。修复缺陷之前必须先添加回归测试，并确认它会失败。",
        )
        * 2,
    ],
)
def test_a_copy_is_found_in_another_dress(source, copy):
    assert len(loud(found_in({"AGENTS.md": source, RULE: f"{ALWAYS}Be brief.\n\n{copy}"}))) == 1


def test_many_copies_make_one_finding():
    many = {f".cursor/rules/{n}.mdc": f"{ALWAYS}Rule {n}.\n\n{RULES}" for n in range(300)}
    (found,) = found_in(many)
    assert found.saving == 299 * tokens.count(RULES)
    skill = "---\nname: s{0}\ndescription: S\n---\n" + RULES.replace("\n", " {0}\n")
    mirrored = {
        f".{home}/skills/s{n}/SKILL.md": skill.format(n)
        for home in ("agents", "claude")
        for n in range(30)
    }
    assert len(found_in(mirrored)) == 1


BASE = {"AGENTS.md": f"{RULES}{ASK}", RULE: f"{ALWAYS}{OWN}\n{RULES}"}


@pytest.mark.parametrize(
    ("change", "is_new"),
    [
        ({RULE: f"{ALWAYS}{RULES}\nBe brief.\n\n{OWN}"}, False),
        ({RULE: None, ".cursor/rules/crew.mdc": BASE[RULE]}, False),
        ({RULE: f"{ALWAYS}{OWN}\n{TEST}{MERGED}"}, False),
        ({RULE: ALWAYS + RULES}, False),
        ({RULE: BASE[RULE] + ASK}, True),
        ({".cursor/rules/more.mdc": ALWAYS + RULES}, True),
    ],
)
def test_only_a_new_or_larger_copy_is_new(change, is_new):
    before = as_before("HEAD", check(project_of(BASE)))
    files = {path: text for path, text in (BASE | change).items() if text}
    assert bool(loud(compare(check(project_of(files)), before).findings)) == is_new


def test_a_section_goes_with_its_heading_and_the_pointer_names_it():
    shared = f"## Tides\n\n{RULES}\n"
    remains = trimmed(f"# Rules\n\n{shared}", f"# B\n\n{shared}## Harbours\n\n{OWN}")
    assert remains == f'# B\n\n{POINTER} ("Tides").\n\n## Harbours\n\n{OWN}'


def test_a_link_to_a_heading_follows_it():
    shared = f"## Tides\n\n{RULES}"
    remains = trimmed(f"Hi.\n\n{shared}", f"See [tides](#tides).\n\n{shared}")
    assert remains.endswith("See [tides](../../AGENTS.md#tides).\n")


def test_thematic_breaks_do_not_pile_up():
    shared = f"## Tides\n\n{RULES}\n---\n\n"
    remains = trimmed(f"{shared}## End\n\nBye.\n", f"Hi.\n\n---\n\n{shared}## Harbours\n\n{OWN}")
    assert remains.count("---") == 1


@pytest.mark.parametrize(
    ("source", "copy"),
    [
        pytest.param(f"In tests:\n{RULES}", f"In scripts:\n{RULES}{ASK}", id="another lead"),
        pytest.param(f"## Backend\n{RULES}", f"## Frontend\n{RULES}{ASK}", id="another subject"),
        pytest.param(RULES.replace("- ", "1. "), (RULES + ASK).replace("- ", "1. "), id="steps"),
        pytest.param(f"## Steps\n{RULES}", f"## Steps\n{RULES}{ASK}", id="steps as bullets"),
        pytest.param(f"```\n{OWN}```\n", f"Run:\n\n```\n{OWN}```\n", id="code under a lead"),
        pytest.param(OWN, f"{OWN}\nThis is why we sail early.\n", id="referred to"),
        pytest.param(f"{UTC}{TEST}", f"{UTC}  - Not in logs.\n{TEST}  - Or a demo.\n", id="nested"),
        pytest.param(f"<!-- generated by sync -->\n{RULES}", RULES, id="generated source"),
    ],
)
def test_text_that_is_not_self_contained_stays(source, copy):
    assert trimmed(source, copy) == copy


def test_a_nested_file_keeps_what_means_something_else_there():
    local = "\n## Modules\n\n- Put every new module of this package in `src/`, beside its tests.\n"
    files = {"AGENTS.md": RULES + local, "api/AGENTS.md": RULES + local, "api/src/a.py": ""}
    plan = planner.plan_all(project_of(files, agents=("codex",)))
    assert plan.changes == {"api/AGENTS.md": f"{POINTER}.\n{local}".encode()}


@pytest.mark.parametrize(
    "path", [".claude/skills/a/SKILL.md", ".claude/commands/a.md", ".claude/agents/a.md"]
)
def test_skills_commands_and_subagents_stay_whole(path):
    files = {"CLAUDE.md": RULES, path: f"---\nname: a\ndescription: A\n---\n{RULES}"}
    assert [found.fix for found in found_in(files)] == [None]


@pytest.mark.parametrize(
    ("copy", "remains"),
    [
        (f"# Ferry\n\n{RULES}", "@AGENTS.md\n"),
        (f"# CLAUDE.md\n\n{RULES}", "# CLAUDE.md\n\n@AGENTS.md\n"),
        (f"# Ferry\n\n{RULES}\n## Claude\n\nHi.\n", "# Ferry\n\n@AGENTS.md\n\n## Claude\n\nHi.\n"),
    ],
)
def test_a_copy_of_agents_md_becomes_an_import(copy, remains):
    files = {"AGENTS.md": f"# Ferry\n\n{RULES}", "CLAUDE.md": copy, "README.md": "# Ferry\n"}
    plan = planner.plan_all(project_of(files, agents=("claude-code", "codex")))
    assert plan.changes == {"CLAUDE.md": remains.encode()}
    assert plan.applied[0].fix.caveat.startswith("Started in a subfolder, Claude Code")


def test_no_import_where_an_agent_would_then_pay_twice():
    plan = planner.plan_all(project_of({"AGENTS.md": RULES, "CLAUDE.md": RULES}))
    assert [s.reason for s in plan.skipped] == [
        "Copilot CLI would then be sent the same text twice"
    ]


def test_no_import_of_a_file_that_says_much_more():
    files = {"AGENTS.md": f"{RULES}\n{OWN}", "CLAUDE.md": RULES}
    assert [found.fix for found in found_in(files)] == [None]


def test_a_section_that_was_appended_again_goes():
    text = f"# A\n\n## Tides\n\n{RULES}\n## Harbours\n\n{OWN}"
    files = {"AGENTS.md": f"{text}\n## Tides\n\n{RULES}"}
    (found,) = loud(found_in(files))
    assert (found.rule, found.related[0].place.line) == ("duplicate/within-file", 5)
    assert planner.plan_all(project_of(files)).changes == {"AGENTS.md": text.encode()}


def test_a_bullet_under_two_subjects_is_advice_without_a_fix():
    (found,) = found_in({"AGENTS.md": f"# A\n## Backend\n{UTC}{ASK}## Frontend\n{UTC}{TEST}"})
    assert (found.severity, found.fix) == (Severity.INFO, None)


def test_a_rule_that_is_not_markdown_is_never_cut_up():
    assert found_in({".roo/rules/a.xml": f"<a>\n\n{RULES}\n{RULES}\n</a>\n"}) == []


def test_a_repeated_line_of_a_plain_list_is_reported_but_its_paragraph_is_not_cut_up():
    line = f"{UTC[2:-1]} {TEST[2:]}"
    (found,) = found_in({".cursorrules": f"{line}Use tabs.\n{line}"})
    assert (found.severity, found.place.line, found.fix) == (Severity.WARNING, 3, None)


def test_a_closing_import_does_not_keep_a_heading_alive():
    shared = f"# A\n\n## Tides\n\n{RULES}"
    plan = planner.plan_all(
        project_of({"AGENTS.md": shared, "CLAUDE.md": f"{shared}\n@AGENTS.md\n"})
    )
    assert plan.changes == {"CLAUDE.md": b"# A\n\n@AGENTS.md\n"}


def test_an_import_of_what_the_agent_has_is_removed():
    files = {"GEMINI.md": "@a.md\n@b.md\n", "a.md": f"@c.md\n{OWN}", "b.md": "Hi.\n\n@a.md\n"}
    plan = planner.plan_all(project_of(files | {"c.md": RULES}))
    assert plan.changes == {"b.md": b"Hi.\n"}
    assert plan.saved > tokens.count(OWN + RULES)
