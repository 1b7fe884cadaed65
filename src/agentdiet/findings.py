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


class Copy(NamedTuple):
    """Whole lines of a file, whose text its readers get from `source` too."""

    path: str
    start: int
    end: int
    source: str


class Action(enum.Enum):
    """What becomes of a section or a file that is sent on every turn."""

    KEEP = "keep"
    DOC = "doc"
    LINK = "link"
    SCOPE = "scope"
    SKILL = "skill"
    MERGE = "merge"
    DROP = "drop"


class Move(NamedTuple):
    """A request to load a text only when it is needed. rewrite/ turns it into edits."""

    path: str
    heading: str  # as `agentdiet move` takes it; "" for the whole file
    action: Action
    doc: str = ""  # by default, one that is named after the heading
    folder: str = ""
    globs: tuple[str, ...] = ()
    when: str = ""  # opens the pointer
    description: str = ""
    name: str = ""
    stays: tuple[str, ...] = ()  # lines that remain under the pointer
    keeps_essentials: bool = False  # so do its prohibitions

    @property
    def address(self) -> str:
        return f"{self.path}#{self.heading}" if self.heading else self.path

    @property
    def destination(self) -> str:
        """As `--to` takes it."""
        if self.action is Action.SCOPE:
            return f"{self.folder}/" if self.folder else ",".join(self.globs)
        return self.doc if self.action is Action.DOC else self.action.value

    @property
    def command(self) -> str:
        """From the root of the repository, without --write."""
        import shlex

        address, to = (f"./{w}" if w[:1] == "-" else w for w in (self.address, self.destination))
        given = {"to": to, "when": self.when, "name": self.name, "description": self.description}
        words = [word for flag, value in given.items() if value for word in (f"--{flag}", value)]
        words += ["--keep-essentials"] * self.keeps_essentials
        return shlex.join(["agentdiet", "move", address, *words])


class Deferral(NamedTuple):
    """Text that agents may get less often from now on."""

    path: str
    start: int
    end: int
    headings: tuple[str, ...] = ()  # the user has said that these make no difference to it


class Fix(NamedTuple):
    """A proposal. It is proven in rewrite/ before anyone sees or applies it."""

    title: str
    edits: tuple[Edit, ...] = ()
    renames: tuple[tuple[str, str], ...] = ()
    new_files: tuple[tuple[str, str], ...] = ()
    removes: tuple[Copy, ...] = ()  # rewrite/ turns these into edits
    import_line: str = ""  # what takes their place, if not a pointer
    corrects: bool = False  # the edited lines were wrong, so no agent needs them back
    rescopes: bool = False  # as `corrects`, and the file now loads where its author meant it to
    move: Move | None = None  # a matter of judgement; rewrite/ fills in the next three from it
    defers: tuple[Deferral, ...] = ()
    moves_to: tuple[str, ...] = ()  # the files that get the text
    rewordings: tuple[Edit, ...] = ()  # those of the edits whose new words stand for the old
    command: str = ""  # the `agentdiet move` line that makes this fix alone
    trims: bool = False  # it only removes a copy, so no agent may pay more for it
    imports: tuple[str, ...] = ()  # files that the finding's agents must load afterwards
    links: tuple[tuple[str, str], ...] = ()  # a file, and a path that it must newly lead to
    caveat: str = ""  # a sentence that whoever applies it should read

    @property
    def paths(self) -> set[str]:
        """Every path that it writes, creates or removes."""
        renamed = (path for pair in self.renames for path in pair)
        edited = [edit.path for edit in self.edits] + [copy.path for copy in self.removes]
        return {*edited, *renamed, *dict(self.new_files)}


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
