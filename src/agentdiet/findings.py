"""What a rule reports, and the fix that it may propose, as plain data."""

import enum
from typing import NamedTuple


class Severity(enum.IntEnum):
    INFO = 1
    WARNING = 2
    ERROR = 3

    @property
    def label(self) -> str:
        return self.name.lower()


SEVERITIES = {severity.label: severity for severity in Severity}


class Place(NamedTuple):
    """A range in a real file, in code points from 1. The end column is exclusive."""

    path: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1


class Related(NamedTuple):
    place: Place
    message: str


class Edit(NamedTuple):
    """Replace a span of `Text.content`. The path is the file's before any rename."""

    path: str
    start: int
    end: int
    text: str


class Fix(NamedTuple):
    """A proposal. It is proven in rewrite/ before anyone sees or applies it."""

    title: str
    edits: tuple[Edit, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()
    new_files: tuple[tuple[str, str], ...] = ()
    corrects: bool = False  # the edited lines were wrong, so no agent needs them back
    rescopes: bool = False  # as `corrects`, and the file now loads where its author meant it to
    moves_to: str = ""  # the file where the removed text now loads later; a matter of judgement
    copies: tuple[str, ...] = ()  # more files that get that text, for agents that look elsewhere
    relinks: tuple[Edit, ...] = ()  # those of the edits that only point a link at the moved text
    command: str = ""  # the `agentdiet move` line that makes this fix alone
    trims: bool = False  # it only removes a copy, so no agent may pay more for it
    imports: tuple[str, ...] = ()  # files that the finding's agents must load afterwards
    links: tuple[tuple[str, str], ...] = ()  # a file, and a path that it must newly lead to
    caveat: str = ""  # a sentence that whoever applies it should read

    @property
    def paths(self) -> set[str]:
        """Every path that it writes, creates or removes."""
        renamed = (path for pair in self.renames for path in pair)
        return {*(edit.path for edit in self.edits), *renamed, *dict(self.new_files)}


class Finding(NamedTuple):
    place: Place
    message: str
    advice: str
    subject: str  # the text concerned: with the rule, it identifies the problem wherever it moves
    agents: tuple[str, ...] = ()
    severity: Severity = Severity.WARNING
    related: tuple[Related, ...] = ()
    saving: int = 0
    size: int = 0  # how bad a measurable problem is, so that growth counts as worse
    fix: Fix | None = None
    needs_history: bool = False  # a shallow clone would say less, or nothing
    groups: tuple[str, ...] = ()  # in one file, findings that share a key are shown as one
    members: tuple["Finding", ...] = ()  # those that this one is shown for, itself included
    # If a rule reports several places as one, each alone. Each is suppressed and compared alone.
    parts: tuple["Finding", ...] = ()
    ranges: tuple[Place, ...] = ()  # all of the text concerned, if that is more than `place`
    suggestion: Fix | None = None  # the advice as an edit: editors offer it, and `fix` never does
    row: str = ""  # of the table in `rules/verdicts.py`, if that decided it
    rule: str = ""  # filled in by the engine, like the fingerprint
    fingerprint: str = ""

    @property
    def family(self) -> str:
        return self.rule.partition("/")[0]


def selects(selector: str, rule: str) -> bool:
    """Whether a rule id or a family names this rule."""
    return selector in (rule, rule.partition("/")[0])
