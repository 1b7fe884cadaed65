"""What a rule is."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import verdicts

LINK = "-> "  # in an example, a text that starts with this makes a symlink


class Example(NamedTuple):
    """A small repository that gives the finding. It is shown on the rule's page, and tested."""

    files: Mapping[str, str]
    corrected: Mapping[str, str | None]  # the files that the correction changes; None deletes one
    earlier: Mapping[str, str | None] = {}  # the files that differed in the commit before
    flags: tuple[str, ...] = ()  # for `agentdiet check`, if the rule needs a comparison


class Rule(NamedTuple):
    id: str
    severity: Severity  # the highest that it reports
    summary: str  # one sentence
    what: str  # Markdown: what it reports and what it leaves alone
    why: str  # Markdown: why that matters
    example: Example
    check: Callable[[Project], Iterable[Finding]] | None  # None if the engine calls it itself
    fix: str = ""  # what its fix does, if it proposes one
    sized_in_bytes: bool = False  # then a slightly longer wording does not make a finding worse
    observe: verdicts.Observe | None = None  # for a rule that the table in `verdicts` decides

    @property
    def doc(self) -> str:
        from textwrap import dedent

        return f"{dedent(self.what).strip()}\n\n{dedent(self.why).strip()}"

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]


def by_table(
    rule: str,
    summary: str,
    what: str,
    why: str,
    example: Example,
    observe: verdicts.Observe,
    fix: str = "",
) -> Rule:
    def check(project: Project) -> Iterable[Finding]:
        return verdicts.findings(observe(project))

    return Rule(rule, Severity.WARNING, summary, what, why, example, check, fix, observe=observe)
