from collections.abc import Iterable, Iterator

from agentdiet.common import wording
from agentdiet.config import Suppression
from agentdiet.findings import Finding, Severity
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds a suppression that is misspelt, or whose finding has been fixed. One that could match only
with git history is not reported in a shallow clone.
"""
WHY = "Left in place, it would hide the next real finding there."
EXAMPLE = Example(
    {"AGENTS.md": "<!-- agentdiet-ignore: size-limit -->\nUse tabs.\n"},
    corrected={"AGENTS.md": "Use tabs.\n"},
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
    WHAT,
    WHY,
    EXAMPLE,
    None,
)
