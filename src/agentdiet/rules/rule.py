"""What a rule is."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from agentdiet.findings import Finding, Severity
from agentdiet.project import Project

LINK = "-> "
Example = Mapping[str, str]  # a small repository; a text that starts with LINK makes a symlink


class Rule(NamedTuple):
    id: str
    severity: Severity  # the highest that it reports
    summary: str  # one sentence
    doc: str  # Markdown: what it catches, why that matters, what it leaves alone
    check: Callable[[Project], Iterable[Finding]] | None  # None if it judges the engine's own work
    fires: tuple[Example, ...] = ()  # run as tests, like `quiet`; the first of each is in the docs
    quiet: tuple[Example, ...] = ()
    fix: str = ""  # what its fix does, if it proposes one
    sized_in_bytes: bool = False  # then a slightly longer wording does not make a finding worse

    @property
    def family(self) -> str:
        return self.id.partition("/")[0]
