from collections.abc import Iterable, Iterator

from agentdiet import wording
from agentdiet.config import Suppression
from agentdiet.findings import Finding, Severity
from agentdiet.rules.rule import Rule

DOC = """
A suppression that matches nothing has outlived its finding, or is misspelt. Left in place, it
would hide the next real finding there. One that could match only with git history is not
reported in a shallow clone.
"""
FIRES = ({"AGENTS.md": "<!-- agentdiet-ignore: size-limit -->\nUse tabs.\n"},)
QUIET = (
    {"AGENTS.md": "Use tabs.\n", "CLAUDE.md": "<!-- agentdiet-ignore-file -->\nSee AGENTS.md.\n"},
)


def findings(unused: Iterable[Suppression]) -> Iterator[Finding]:
    for suppression in unused:
        rules = wording.listed(suppression.rules) or "any rule"
        yield Finding(
            suppression.place,
            f"This suppression of {rules} matches no finding.",
            "Remove it, or correct its rule, path or text.",
            " ".join([*suppression.rules, suppression.text]),
            severity=Severity.INFO,
        )


RULE = Rule(
    "misconfigured/unused-suppression",
    Severity.INFO,
    "A suppression matches no finding.",
    DOC,
    None,
    FIRES,
    QUIET,
)
