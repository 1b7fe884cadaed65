"""The records of what an agent loads from a repository, and of what it fails to load."""

import enum
from typing import Any, NamedTuple

from agentdiet.common.text import Span
from agentdiet.findings import Fix, Severity


class Tier(enum.IntEnum):
    """When text is sent. A lower value is sent more often."""

    ALWAYS = 1
    SCOPED = 2
    ON_DEMAND = 3
    CONFIG = 4
    UNREAD = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", "-")


class Role(enum.Enum):
    INSTRUCTIONS = "instructions"
    RULE = "rule"
    IMPORT = "import"
    DOC = "doc"  # a plain file that a pointer names
    SKILL = "skill"
    COMMAND = "command"
    SUBAGENT = "subagent"
    SETTINGS = "settings"


class Scope(NamedTuple):
    """Which work a load applies to."""

    folder: str = ""
    globs: tuple[str, ...] = ()  # anchored at the repository root
    key: str = ""  # the front matter key that gave the globs
    mode: str = ""  # an agent mode that must be on
    needs_start: bool = False  # sent only if the agent starts in the folder


class Load(NamedTuple):
    """One agent gets these spans of a file, or an entry for it in a listing."""

    agent: str
    path: str  # the real file
    name: str  # as the agent found it, perhaps through a symlink
    role: Role
    tier: Tier
    why: str
    spans: tuple[Span, ...] = ()
    entry: str = ""
    scope: Scope = Scope()
    via: str = ""  # the real file that imports it
    via_span: Span | None = None
    added: str = ""  # what a generator writes before the spans, such as a header


class ProblemKind(enum.Enum):
    """Kinds of load problem. Each is reported by one rule."""

    IGNORED = enum.auto()
    HIDDEN = enum.auto()
    HEADER = enum.auto()
    SCOPE = enum.auto()
    SKILL = enum.auto()
    IMPORT = enum.auto()
    MISSING = enum.auto()
    LINK = enum.auto()
    UNREADABLE = enum.auto()
    SETTINGS = enum.auto()
    CUT = enum.auto()
    DESCRIPTION_CUT = enum.auto()
    LISTING_FULL = enum.auto()
    TOO_DEEP = enum.auto()
    LONG = enum.auto()
    LIMIT = enum.auto()  # one of agentdiet's own


class LoadProblem(NamedTuple):
    """An agent passed over, cut or misread something. It reads "{effect} by {agents}: {reason}"."""

    kind: ProblemKind
    path: str
    effect: str
    reason: str
    advice: str
    severity: Severity = Severity.WARNING
    span: Span | None = None
    others: tuple[tuple[str, str], ...] = ()  # further files involved, each with its part in it
    subject: str = ""  # part of the fingerprint; "{effect}: {reason}" by default
    size: int = 0
    fix: Fix | None = None
    doubtful: bool = False  # only `info` if other instructions refer to this file
    may_be_for_others: bool = False  # no problem if any agent in use gets the file
    recurs: bool = False  # those with the same subject make one finding, across files
    generated: str = ""  # the output that has the problem, if `path` is its source
    suggestion: Fix | None = None


class Cause(NamedTuple):
    """What is wrong with a file and how to fix it, whatever the effect on each agent is."""

    reason: str
    advice: str
    span: Span | None = None
    fix: Fix | None = None
    kind: ProblemKind | None = None  # overrides the kind that the agent reports it under
    recurs: bool = False
    subject: str = ""  # the reason by default; it is part of the fingerprint, so it must not change
    suggestion: Fix | None = None
    others: tuple[tuple[str, str], ...] = ()
    size: int = 0
    doubtful: bool = False
    may_be_for_others: bool = False


class McpServer(NamedTuple):
    """An MCP server as a project's config declares it."""

    agent: str
    path: str
    name: str
    transport: str  # "stdio", "http", "sse" or "unknown"
    enabled: bool
    settings: dict[str, Any]
