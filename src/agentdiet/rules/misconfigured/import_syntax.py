from collections.abc import Iterator

from agentdiet.agents.model import Trouble
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import snags
from agentdiet.rules.rule import Rule

DOC = """
Codex and some other agents have no imports: `@docs/style.md` reaches them as those few
characters. Claude Code takes punctuation after an import into the path. A line that another agent
in use does expand is `info`.
"""
FIRES = ({"CLAUDE.md": "Follow @docs/style.md, always.\n", "docs/style.md": "Use tabs.\n"},)
QUIET = ({"CLAUDE.md": "Follow @docs/style.md at all times.\n", "docs/style.md": "Use tabs.\n"},)


def check(project: Project) -> Iterator[Finding]:
    return snags.findings(project, Trouble.IMPORT)


RULE = Rule(
    "misconfigured/import-syntax",
    Severity.ERROR,
    "An import of a real file does not take effect.",
    DOC,
    check,
    FIRES,
    QUIET,
    "Puts a space between the path and the punctuation.",
)
