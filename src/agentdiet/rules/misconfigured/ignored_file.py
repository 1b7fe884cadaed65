from collections.abc import Iterator

from agentdiet.agents import AGENTS, lookalikes
from agentdiet.agents.model import Trouble
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import snags
from agentdiet.rules.rule import Rule

DOC = """
A file with the wrong name, suffix, letter case or folder is passed over without a word: a `.md`
file in `.cursor/rules`, `agents.md` on Linux, `.codex/AGENTS.md`. Notes for people, such as a
README, are left alone, and a file that other instructions send the reader to is `info` at most.
"""
FIRES = (
    {".cursor/rules/style.md": "---\nalwaysApply: true\n---\nUse tabs.\n"},
    {"AGENTS.md": "Use tabs.\n", ".codex/AGENTS.md": "Run the tests.\n"},
)
QUIET = (
    {".cursor/rules/README.md": "Our rules live here.\n"},
    {"AGENTS.md": "Read CONVENTIONS.md first.\n", "CONVENTIONS.md": "Use tabs.\n"},
)


def check(project: Project) -> Iterator[Finding]:
    reported = set()
    for finding in snags.findings(project, Trouble.IGNORED):
        reported.add(finding.place.path)
        yield finding
    for path, lookalike in lookalikes.find(project.library):
        document = project.library[path]
        if path in project.readers or path in reported or document.is_empty:
            continue
        if snags.is_mentioned(project, path):
            continue
        agent = lookalike.meant_for
        who = f"{AGENTS[agent].title} does not read" if agent else "No agent reads"
        yield Finding(
            document.place(),
            f"{who} a file with this name and place.",
            f"If it is meant for agents, move its text to {lookalike.instead}.",
            "unread name",
            (agent,) if agent else (),
            Severity.WARNING if agent in project.in_use else Severity.INFO,
        )


RULE = Rule(
    "misconfigured/ignored-file",
    Severity.ERROR,
    "A file that was meant for an agent is not read by it.",
    DOC,
    check,
    FIRES,
    QUIET,
    "Renames the file, adding the front matter that Cursor needs, when the intended scope is plain.",
)
