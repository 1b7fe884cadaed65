"""The signals on a mention, and the one table that turns them into a verdict.

A new case changes how a signal is measured, or a row. It never adds an exit to a rule.
"""

import enum
import functools
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project


class Signals(NamedTuple):
    """What is known of one mention. `TABLE` says what each means."""

    holds: bool = False
    unseen: bool = False
    borrowed: bool = False
    acknowledged: bool = False
    transient: bool = False
    was_true: bool = False
    broken: bool = False
    qualified: bool = False
    once_here: bool = False
    near_miss: bool = False
    refuted: bool = False
    among_real: bool = False
    absent: bool = False
    differs: bool = False
    uncertain: bool = False


class Verdict(enum.IntEnum):
    NOTHING = 0
    LEAD = 1  # for `agentdiet review` only
    INFO = 2  # and a lead
    WARNING = 3


class Row(NamedTuple):
    signal: str
    verdict: Verdict
    meaning: str
    is_guess: bool = False  # it does not apply to a mention that is `uncertain`

    @property
    def name(self) -> str:
        return self.signal.replace("_", "-")


TABLE = (
    Row("holds", Verdict.NOTHING, "The repository has it, or agrees with it"),
    Row("unseen", Verdict.NOTHING,
        "It is ignored by git, made from a template, in a submodule or outside the repository"),
    Row("borrowed", Verdict.NOTHING,
        "The text is for another project: a template, a sample, an archive or an installed skill"),
    Row("acknowledged", Verdict.NOTHING,
        "The line names its successor too, or was written after it went and says so"),
    Row("transient", Verdict.LEAD,
        "It comes and goes, like release notes, or the source names it and so may make it"),
    Row("was_true", Verdict.WARNING,
        "History shows that it was true while the text said so, and it is false now"),
    Row("broken", Verdict.WARNING,
        "A link, an import, a glob or a hook cannot work, or the letter case is wrong"),
    Row("qualified", Verdict.NOTHING,
        "The words beside it deny it, or call it an example, optional, gone or still to be made"),
    Row("once_here", Verdict.WARNING,
        "The repository had it once, but no longer when the text was written", is_guess=True),
    Row("near_miss", Verdict.WARNING,
        "A real name differs only in separators, suffix, folder or a slip", is_guess=True),
    Row("refuted", Verdict.WARNING,
        "A file that was read in full, such as a manifest, says otherwise", is_guess=True),
    Row("among_real", Verdict.WARNING,
        "It is missing, and its neighbours in the list or the file are real", is_guess=True),
    Row("absent", Verdict.INFO, "It is missing, and looks like this repository's"),
    Row("differs", Verdict.LEAD, "It differs from a manifest or from another statement"),
)  # fmt: skip
OTHERWISE = Row("otherwise", Verdict.NOTHING, "Nothing shows that it is about this repository")
UNCERTAIN = "It may be about another project, folder or time, or is said only in passing"


class Observation(NamedTuple):
    """One mention that a rule has weighed. Most are fine, so the finding is made on demand."""

    document: Document
    span: Span | None
    signals: Signals
    finding: Callable[[], Finding] | None = None
    meant: str = ""  # what it leads to, if it holds


Observe = Callable[[Project], Iterable[Observation]]


@functools.cache
def decide(signals: Signals) -> Row:
    rows = (row for row in TABLE if getattr(signals, row.signal))
    return next((row for row in rows if not (row.is_guess and signals.uncertain)), OTHERWISE)


def is_warning(signals: Signals) -> bool:
    return decide(signals).verdict is Verdict.WARNING


def findings(observations: Iterable[Observation], *wanted: Verdict) -> Iterator[Finding]:
    """The findings with these verdicts; by default, those that `check` shows."""
    for _, _, signals, describe, _ in observations:
        row = decide(signals) if describe else OTHERWISE
        if describe and row.verdict in (wanted or (Verdict.INFO, Verdict.WARNING)):
            unproven = decide(signals._replace(was_true=False, once_here=False))
            found = describe()._replace(row=row.name, needs_history=unproven.verdict < row.verdict)
            is_sure = row.verdict is Verdict.WARNING
            yield found if is_sure else found._replace(severity=Severity.INFO, fix=None)


def leads(observations: Iterable[Observation]) -> Iterator[Finding]:
    return findings(observations, Verdict.LEAD, Verdict.INFO)
