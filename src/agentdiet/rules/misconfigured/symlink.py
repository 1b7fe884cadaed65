from collections.abc import Iterator

from agentdiet.agents.model import Trouble
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import snags
from agentdiet.rules.rule import Rule

DOC = """
A dangling or looping link gives an agent nothing. A link that was committed from a checkout
without symlink support is a text file, and the agent gets just the name of the target.
"""
FIRES = (
    {"CLAUDE.md": "AGENTS.md", "AGENTS.md": "Use tabs.\n"},
    {"CLAUDE.md": "-> docs/AGENTS.md"},
)
QUIET = ({"CLAUDE.md": "-> AGENTS.md", "AGENTS.md": "Use tabs.\n"},)


def check(project: Project) -> Iterator[Finding]:
    return snags.findings(project, Trouble.LINK)


RULE = Rule(
    "misconfigured/symlink",
    Severity.ERROR,
    "A symlink to instructions is broken, or was checked out as text.",
    DOC,
    check,
    FIRES,
    QUIET,
)
