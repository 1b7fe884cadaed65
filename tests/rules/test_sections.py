"""scopable-section and oversized-section, and their moves."""

import pytest

from agentdiet import tokens
from agentdiet.rewrite.fix import planner
from tests.helpers import findings_in, project_of

TOP = "# Ferry\n\nStore every time in UTC.\n"
ABOUT = "".join(
    f"- `packages/map/src/{n}.ts` draws layer {n}, and must never make a network call of its own.\n"
    for n in range(10)
)
MAP = f"## Map package\n\n{ABOUT}\n### Colours\n\nEach needs a night value.\n"
GLOB = "packages/map/**"
CODE = {f"packages/{name}/src/{n}.ts": "" for name in ("map", "shop", "api") for n in range(10)}
CODE["README.md"] = "# Ferry\n"
STEPS = "".join(f"{n}. Check harbour {n}, and then report to the office.\n" for n in range(1, 60))
PROSE = "".join(f"Harbour {n} closes an hour before the last ferry leaves it.\n" for n in range(60))
RELEASING = f"## Releasing\n\nWe ship on the first Monday of a month.\n\n{STEPS}"
ALWAYS = "---\nalwaysApply: true\n---\n"


def moved(files, *agents):
    plan = planner.plan_all(project_of(files | CODE, agents=agents), moves=True)
    return {path: data.decode() for path, data in plan.changes.items()}, plan


def test_a_section_about_a_folder_is_named_once_with_its_saving():
    (found,) = findings_in({"CLAUDE.md": f"{TOP}\n{MAP}", **CODE}, "scopable-section")
    assert (found.place.line, found.saving) == (5, tokens.count(MAP))
    assert found.advice == "Load it only for work in packages/map/."


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": f"{TOP}\n## Layers\n\n{ABOUT}{ABOUT.replace('/map/', '/shop/')}", **CODE},
        {"CLAUDE.md": f"{TOP}\n{MAP}"},
        {"CLAUDE.md": f"{TOP}\n## Advice\n\n{PROSE}\n{ABOUT}", **CODE},
        {
            "CLAUDE.md": f"{TOP}\n## Code\n\n{ABOUT}".replace("packages/map/", ""),
            **{f"src/{n}.ts": "" for n in range(5)},
        },
        {".cursor/rules/map.mdc": f"---\nglobs: packages/**\n---\n{TOP}\n{MAP}", **CODE},
    ],
)
def test_sections_that_are_not_scopable(files):
    assert findings_in(files, "scopable-section") == []


@pytest.mark.parametrize(
    ("source", "agents", "homes"),
    [
        ("CLAUDE.md", ("claude-code",), {"packages/map/CLAUDE.md": MAP}),
        ("GEMINI.md", ("gemini-cli",), {"packages/map/GEMINI.md": MAP}),
        ("AGENTS.md", ("cursor", "amp"), {"packages/map/AGENTS.md": MAP}),
        (
            "CLAUDE.md",
            ("claude-code", "copilot"),
            {".claude/rules/map.md": f'---\npaths: ["packages/map/**"]\n---\n\n{MAP}'},
        ),
        (
            ".github/copilot-instructions.md",
            ("copilot",),
            {".github/instructions/map.instructions.md": f'---\napplyTo: "{GLOB}"\n---\n\n{MAP}'},
        ),
    ],
)
def test_it_moves_with_its_subsections_to_where_its_readers_look(source, agents, homes):
    changes, plan = moved({source: f"{TOP}\n{MAP}"}, *agents)
    pointer = f"Before you work in `packages/map/`, read `{next(iter(homes))}`."
    assert changes == {source: f"{TOP}\n## Map package\n\n{pointer}\n", **homes}
    assert plan.saved > 80


def test_a_cursor_rule_is_scoped_without_quotes():
    changes, _ = moved({".cursor/rules/all.mdc": f"{ALWAYS}{TOP}\n{MAP}"}, "cursor")
    assert changes[".cursor/rules/map.mdc"].startswith(
        "---\nglobs: packages/map/**\nalwaysApply: f"
    )


def test_claude_code_gets_a_bridge_to_a_nested_agents_md():
    files = {"AGENTS.md": f"{TOP}\n{MAP}", "CLAUDE.md": "@AGENTS.md\n"}
    changes, _ = moved(files, "claude-code", "amp")
    assert changes["packages/map/AGENTS.md"] == MAP
    assert changes["packages/map/CLAUDE.md"] == "@AGENTS.md\n"


def test_it_is_appended_to_a_file_that_is_there():
    changes, _ = moved(
        {"CLAUDE.md": f"{TOP}\n{MAP}", "packages/map/CLAUDE.md": "Hi."}, "claude-code"
    )
    assert changes["packages/map/CLAUDE.md"] == f"Hi.\n\n{MAP}"


def test_codex_is_told_where_the_text_is_since_it_does_not_look_there():
    changes, _ = moved({"AGENTS.md": f"{TOP}\n{MAP}"}, "codex")
    assert changes["packages/map/AGENTS.md"] == MAP
    assert changes["AGENTS.md"].endswith("read `packages/map/AGENTS.md`.\n")


def test_those_who_newly_see_the_text_are_named():
    _, plan = moved({".cursorrules": f"{TOP}\n{MAP}"}, "cursor")
    assert "amp" in plan.newcomers(plan.applied[0])
    assert "cursor" not in plan.newcomers(plan.applied[0])


def test_a_procedure_goes_to_one_doc_under_a_pointer():
    text = f"{TOP}\n{RELEASING}\nNever ship at night.\n\n## Style\n\nBe brief.\n"
    changes, _ = moved({"AGENTS.md": text, "CLAUDE.md": "@AGENTS.md\n"})
    doc = "docs/agents/releasing.md"
    assert changes.keys() == {"AGENTS.md", doc}
    assert changes["AGENTS.md"] == (
        f'{TOP}\n## Releasing\n\nWhen a task involves "Releasing", read `{doc}`. '
        "Some of its lines are repeated here.\n\nNever ship at night.\n\n## Style\n\nBe brief.\n"
    )
    assert RELEASING[1:] in changes[doc]


@pytest.mark.parametrize(
    ("section", "rules"),
    [
        (f"## Local setup\n\n{PROSE}\n```\nmake\n```\n", ["procedure"]),
        (f"## Harbour rounds\n\n{STEPS}", ["procedure"]),
        (f"## 发布流程\n\n{STEPS}", ["procedure"]),
        (f"## Harbour rules\n\n{STEPS}", []),
        (f"## Reference\n\n### Harbours\n\n{PROSE}", ["topic"]),
        (f"## Coding conventions\n\n{PROSE}", []),
        (f"## Mandatory\n\n### Setup\n\n{STEPS}", []),
        (f"## Releasing\n\n<!--\n{STEPS}-->\n", []),
    ],
)
def test_kinds_of_large_section(section, rules):
    found = findings_in({"CLAUDE.md": f"{TOP}\n{section}"}, "oversized-section")
    assert [finding.rule.partition("/")[2] for finding in found] == rules


def test_the_threshold_is_exact():
    section = f"## Harbours\n\n{PROSE}"
    files, size = {"AGENTS.md": f"{TOP}\n{section}"}, tokens.count(section)
    assert len(findings_in(files, "oversized-section", section_tokens=size)) == 1
    assert findings_in(files, "oversized-section", section_tokens=size + 1) == []


def test_many_large_sections_do_not_flood():
    text = "".join(f"## Harbour {n}\n\n{PROSE}\n" for n in range(3))
    files = {f".claude/rules/{n}.md": f"{TOP}\n{text}" for n in range(9)}
    found = findings_in(files, "oversized-section")
    assert len(found) == 5
    assert sum(1 + len(finding.related) for finding in found) == 27
