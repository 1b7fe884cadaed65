from collections.abc import Iterator

from agentdiet.agents import unread_names
from agentdiet.agents.model import ProblemKind
from agentdiet.agents.registry import AGENTS
from agentdiet.findings import Finding, Place, Severity
from agentdiet.generators import RULER
from agentdiet.project import Project
from agentdiet.rules import load_problems
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds a file with the wrong name, suffix, letter case or folder: a `.md` file in `.cursor/rules`,
`agents.md` on Linux, `.codex/AGENTS.md`. Notes for people, such as a README, are left alone, and so
is a file that the agent gets under another name. Where the intent is unclear, a file that other
instructions refer to is `info` at most. So is a symlink in `.ruler` that ruler skips.
"""
WHY = "The agent skips the file without a warning, so its instructions never take effect."
_STYLE = "---\nalwaysApply: true\n---\nUse tabs.\n"
EXAMPLE = Example(
    {".cursor/rules/style.md": _STYLE},
    corrected={".cursor/rules/style.md": None, ".cursor/rules/style.mdc": _STYLE},
)


def check(project: Project) -> Iterator[Finding]:
    yield from load_problems.findings(project, ProblemKind.IGNORED)
    alike: dict[unread_names.Lookalike, list[Finding]] = {}
    for path, lookalike in unread_names.find(project.store):
        if _is_lost(project, path, lookalike.meant_for):
            alike.setdefault(lookalike, []).append(_lookalike(project, path, lookalike))
    yield from map(load_problems.merged, alike.values())
    if project.snapshot.exists(RULER):
        yield from _skipped_by_ruler(project)


def _skipped_by_ruler(project: Project) -> Iterator[Finding]:
    from agentdiet.generators import ruler

    for link in ruler.skipped_links(project.snapshot):
        if not project.is_ignored(link):
            yield Finding(
                Place(link),
                "ruler does not follow this symlink, so its text is not written for the agents.",
                f"If it is meant for agents, put the real file in {RULER}.",
                "a symlink that ruler skips",
                severity=Severity.INFO,
            )


def _is_lost(project: Project, path: str, agent: str) -> bool:
    if project.store[path].is_empty or project.is_ignored(path):
        return False
    readers = project.agents_of(path)
    if (
        "antigravity" in project.counted_agents
        and path in project.loaders["antigravity"].passed_over
    ):
        return False  # it says why
    arrives = agent in readers or not set(readers).isdisjoint(project.counted_agents)
    return not arrives and not load_problems.is_mentioned(project, path)


def _lookalike(project: Project, path: str, lookalike: unread_names.Lookalike) -> Finding:
    agent = lookalike.meant_for
    who = f"{AGENTS[agent].title} does not read" if agent else "No agent reads"
    is_used = agent in project.in_use or (lookalike.shows_use and not project.config.agents)
    return Finding(
        project.store[path].place(),
        lookalike.read_by or f"{who} a file with this name in this folder.",
        f"If it is meant for agents, move it to {lookalike.instead}.",
        f"belongs in {lookalike.instead}",
        (agent,) if agent else (),
        Severity.WARNING if is_used else Severity.INFO,
    )


RULE = Rule(
    "misconfigured/ignored-file",
    Severity.ERROR,
    "A file that was meant for an agent is not read by it.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    "Renames the file, with the front matter that its agent needs, when the scope is clear.",
)
