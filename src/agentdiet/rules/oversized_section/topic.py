from collections.abc import Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.common.groups import group_by
from agentdiet.findings import Finding, Related, Severity
from agentdiet.project import Project
from agentdiet.rules.oversized_section import large
from agentdiet.rules.oversized_section.large import Large
from agentdiet.rules.rule import Example, Rule
from agentdiet.rules.scopable_section import folder

WHAT = """
Finds an always-loaded section of at least 600 tokens (`--section-tokens`, or `section-tokens` under
`[thresholds]`), and names the innermost one that is so large. More than five are grouped by file,
into five findings at most. It leaves alone a section whose heading announces rules or calls it
critical, and procedures and sections about one folder, which have rules of their own.
"""
WHY = """
A long section on one topic, such as an API reference, is seldom needed on every turn. In a skill,
or in a file that one line points to, it costs almost nothing until it is needed.
"""
_CODES = "".join(f"| {400 + n} | The booking was refused for reason {n}. |\n" for n in range(6))
_TABLE = f"| Code | Meaning |\n|---|---|\n{_CODES}"
_LOW = {".agentdiet.toml": "[thresholds]\nsection-tokens = 60\n"}
EXAMPLE = Example(
    {"AGENTS.md": f"# Ferry\n\nStore every time in UTC.\n\n## Error codes\n\n{_TABLE}", **_LOW},
    corrected={"AGENTS.md": "Error codes are in `docs/errors.md`.\n", "docs/errors.md": _TABLE},
)
MAX_FINDINGS = 5


def check(project: Project) -> Iterator[Finding]:
    found = (one for one in project.cached(large.find) if not one.is_procedure)
    topics = sorted(
        (t for t in found if not _is_about_a_folder(project, t)), key=lambda t: -t.tokens
    )
    if len(topics) <= MAX_FINDINGS:
        groups = [[one] for one in topics]
    else:
        by_file = group_by(topics, lambda one: one.found.document.path)
        groups = sorted(by_file.values(), key=lambda group: -sum(one.tokens for one in group))
        groups[MAX_FINDINGS - 1 :] = [
            [one for group in groups[MAX_FINDINGS - 1 :] for one in group]
        ]
    yield from map(_finding, filter(None, groups))


def _is_about_a_folder(project: Project, one: Large) -> bool:
    return any(found.holds(one.found) for found, _ in project.cached(folder.scopable))


def _finding(group: list[Large]) -> Finding:
    first, others = group[0].found, group[1:]
    agents = tuple(dict.fromkeys(agent for one in group for agent in one.found.agents))
    paid = {a: sum(one.tokens for one in group if a in one.found.agents) for a in agents}
    total = max(paid.values())
    payers = [agent for agent in agents if paid[agent] == total]
    which = f'"{wording.shortened(first.title, 60)}"'
    which += f" and {wording.counted(len(others), 'more large section')} add" if others else " adds"
    return Finding(
        first.place,
        f"{which} {wording.counted(total, 'token')} to every turn of {agent_titles(payers)}.",
        "If only some tasks need it, move it to a doc. `agentdiet slim --plan` shows how.",
        first.title,
        agents,
        Severity.INFO,
        tuple(Related(one.found.place, wording.counted(one.tokens, "token")) for one in others),
        saving=max(total - large.POINTER_TOKENS * len(group), 0),
        size=total,
        parts=tuple(_finding([one]) for one in group) if others else (),
    )


RULE = Rule(
    "oversized-section/topic",
    Severity.INFO,
    "A long section on one topic is loaded on every turn.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
