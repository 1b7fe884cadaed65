"""Records what one agent loads from one starting folder, and what goes wrong on the way."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from agentdiet.agents import file_problems
from agentdiet.agents.model import (
    Cause,
    Load,
    LoadProblem,
    McpServer,
    ProblemKind,
    Role,
    Scope,
    Tier,
)
from agentdiet.common import globs, limits, paths
from agentdiet.common.caching import Memo
from agentdiet.common.text import Span
from agentdiet.documents.data import Malformed, parse_json
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Fix, Severity
from agentdiet.snapshot.view import Snapshot

Documents = Iterator[tuple[str, Document]]  # each after the name under which it was found
EVERYWHERE = Scope()
_NOTES_FOR_PEOPLE = ("readme", "index", "license", "changelog", "contributing", "notice", "_", ".")


class Loader(Memo):
    def __init__(self, agent: str, store: DocumentStore, start: str = "") -> None:
        self.agent = agent
        self.store = store
        self.snapshot = store.snapshot
        self.start = start
        self.chain = paths.lineage(start)  # from the root down to the starting folder
        self.home = ""  # where the home folder lies, when the user's own files are loaded
        self.loads: list[Load] = []
        self.problems: list[LoadProblem] = []
        self.servers: list[McpServer] = []
        self.passed_over: dict[str, str] = {}  # real path -> why
        self.sought: list[str] = []  # globs from the repository that may match git-ignored files
        self.imported = self.imported_bytes = 0
        self._globs: set[str] = set()
        self._tiers: dict[str, Tier] = {}  # the lowest in which each file's text is sent

    def open(self, name: str) -> Document | None:
        """Read a file that the agent looks for, and report any problem with it."""
        document, problems = self.store.cached(_opened, name)
        self.problems += problems
        return document

    def files(self, folder: str, *suffixes: str, deep: bool = True) -> list[str]:
        """The names below a folder that the agent searches."""
        names, problems = self.store.cached(_walked, folder)
        self.problems += problems
        return [
            name
            for name in names
            if (deep or paths.parent(name) == folder) and (not suffixes or name.endswith(suffixes))
        ]

    def glob(self, pattern: str, source: str) -> list[str]:
        """The files that a pattern in the file `source` matches, within our limit."""
        if not globs.is_glob(pattern):
            self.sought.append(pattern)
            return [pattern] if self.snapshot.is_file(pattern) else []
        self._globs.add(pattern)
        if len(self._globs) <= limits.GLOBS and globs.expand_braces(pattern) is not None:
            self.sought.append(pattern)
            return self.snapshot.cached(_globbed, pattern)
        effect = "Totals and checks leave out some of the patterns that are followed"
        reason = (
            f"they pass agentdiet's limit of {limits.GLOBS} patterns, "
            f"or of {limits.GLOB_ALTERNATIVES:,} alternatives in one"
        )
        path, advice = self.store[source].path, "Use fewer or simpler patterns."
        self.report(LoadProblem(ProblemKind.LIMIT, path, effect, reason, advice))
        return []

    def each(
        self, folders: Iterable[str], names: Collection[str]
    ) -> Iterator[tuple[str, str, Document]]:
        """Every one of these files that each folder has, with the folder and its name there."""
        for folder in folders:
            for name in (paths.join(folder, name) for name in names):
                if document := self.open(name):
                    yield folder, name, document

    def documents(self, folder: str, *suffixes: str, deep: bool = True) -> Documents:
        for name in self.files(folder, *suffixes, deep=deep):
            if document := self.open(name):
                yield name, document

    def strays(self, folder: str, *suffixes: str) -> Documents:
        """Files in a searched folder that the agent does not take, except notes for people."""
        for name in self.files(folder, *suffixes):
            document = None if is_note(name) else self.store.get(name)
            if document and not document.is_empty:
                yield name, document

    def levels(self, *names: str) -> list[str]:
        """The folders down to the start, then those below it that hold one of the names."""
        held = {folder for name in names for folder in self.store.holders(name)}
        below = (f for f in held if f != self.start and paths.is_within(f, self.start))
        return [*self.chain, *sorted(below)]

    def first(
        self, folder: str, names: Iterable[str], meant: str = ""
    ) -> tuple[str, Document] | None:
        """The first of several names that exists, even if empty. It hides the others.

        `meant` names one that is plainly meant to be read whatever else there is.
        """
        chosen = None
        for name in (paths.join(folder, name) for name in names):
            if chosen is None:
                document = self.open(name)
                chosen = (name, document) if document else None
            elif hidden := self.store.get(name):
                self.hide(hidden, by=chosen[1], report=name == meant)
        return chosen

    def hide(self, hidden: Document, by: Document, report: bool = False) -> None:
        """One file is read in place of another. `report` says that both were meant to be read."""
        if hidden.is_empty or hidden.content.strip() == by.content.strip():
            return
        self.pass_over(hidden.path, f"{by.path} is read instead")
        is_personal = by.path in self.snapshot.tree.untracked
        self.problems += file_problems.in_hidden(hidden, by, report, is_personal)

    def tier_in(self, folder: str) -> Tier:
        return Tier.ALWAYS if folder in self.chain else Tier.SCOPED

    def tier_of(self, scope: Scope) -> Tier:
        return Tier.SCOPED if scope.globs or scope.mode else self.tier_in(scope.folder)

    def send(
        self,
        name: str,
        why: str = "",
        *,
        scope: Scope = EVERYWHERE,
        spans: Iterable[Span] | None = None,
        tier: Tier | None = None,
        role: Role = Role.INSTRUCTIONS,
    ) -> Load:
        """Record that a file's text is sent: whole, and in the tier that its scope implies."""
        document = self.store[name]
        tier = tier or self.tier_of(scope)
        kept = tuple(s for s in ([document.whole] if spans is None else spans) if s.end > s.start)
        why = why or ("read by its name" if role is Role.INSTRUCTIONS else f"a {role.value}")
        return self.add(Load(self.agent, document.path, name, role, tier, why, kept, scope=scope))

    def send_each(self, folders: Iterable[str], *names: str) -> list[Load]:
        """Send every one of these files that each folder has."""
        return [self.send(name, scope=Scope(at)) for at, name, _ in self.each(folders, names)]

    def send_once(self, name: str, why: str = "", role: Role = Role.INSTRUCTIONS) -> None:
        """Send a file if it is there, and is not sent already."""
        if (document := self.open(name)) and not self.has_sent(document):
            self.send(name, why, role=role)

    def send_if_started(self, folder: str, name: str, spans: list[Span] | None = None) -> Load:
        """For an agent that does not pick up nested files as it works."""
        is_below = folder not in self.chain
        why = "only when it is started in that folder" if is_below else ""
        return self.send(name, why, scope=Scope(folder, needs_start=is_below), spans=spans)

    def send_rule(
        self, name: str, why: str = "", scope: Scope = EVERYWHERE, tier: Tier | None = None
    ) -> Load:
        """Send a rule without its front matter."""
        spans = [self.store[name].body]
        return self.send(name, why, scope=scope, spans=spans, tier=tier, role=Role.RULE)

    def announce(self, name: str, entry: str, role: Role, folder: str = "", why: str = "") -> None:
        """Record a file's entry in a listing that the model chooses from."""
        path, why = self.store[name].path, why or "its entry in a listing"
        tier = self.tier_in(folder)
        self.add(Load(self.agent, path, name, role, tier, why, entry=entry, scope=Scope(folder)))

    def offer(self, folder: str, *suffixes: str) -> None:
        """Files that are sent only when the user names them."""
        for name, _ in self.documents(folder, *suffixes):
            self.send(name, "when the user runs it", tier=Tier.ON_DEMAND, role=Role.COMMAND)

    def add(self, load: Load) -> Load:
        self.loads.append(load)
        if not load.entry:
            self._tiers[load.path] = min(load.tier, self._tiers.get(load.path, Tier.UNREAD))
        return load

    def has_sent(self, document: Document, tier: Tier = Tier.ALWAYS) -> bool:
        """Whether the file's text is already sent, in this tier or one that loads more often."""
        return self._tiers.get(document.path, Tier.UNREAD) <= tier

    def pass_over(self, path: str, why: str) -> None:
        self.passed_over.setdefault(path, why)

    def report(self, problem: LoadProblem) -> None:
        self.problems.append(problem)

    def note(
        self,
        kind: ProblemKind,
        document: Document,
        effect: str,
        cause: Cause,
        severity: Severity = Severity.WARNING,
    ) -> None:
        """Report the effect that a mistake in a file has on this agent."""
        settled = cause._replace(kind=cause.kind or kind, subject=cause.subject or cause.reason)
        details = settled._asdict()
        self.report(LoadProblem(path=document.path, effect=effect, severity=severity, **details))

    def drop(
        self,
        kind: ProblemKind,
        document: Document,
        effect: str,
        cause: Cause,
        severity: Severity = Severity.WARNING,
    ) -> None:
        """As `note`, for a mistake that costs the whole file."""
        self.pass_over(document.path, cause.reason)
        self.note(kind, document, effect, cause, severity)

    def editor_settings(self) -> dict[str, Any]:
        """VS Code's settings are mostly about other things, so their errors are not reported."""
        document = self.store.get(".vscode/settings.json")
        return document.settings if document else {}

    def ignore(
        self, name: str, reason: str, advice: str, fix: Fix | None = None, sure: bool = True
    ) -> None:
        """A file that was plainly meant for this agent is not taken."""
        document, effect = self.store[name], "This file is ignored"
        if name != document.path:
            effect, fix = f"The symlink {name} to this file is ignored", None
        cause = Cause(reason, advice, fix=fix, doubtful=not sure, recurs=True)
        severity = Severity.ERROR if sure else Severity.WARNING
        self.drop(ProblemKind.IGNORED, document, effect, cause, severity)

    def ignore_mdc(self, folder: str, reason: str, then: str = "", sure: bool = False) -> None:
        """Rules in Cursor's format, in a folder where this agent takes `.md` files."""
        for name, _ in self.strays(folder, ".mdc"):
            if not self.snapshot.exists(name[:-1]):
                self.ignore(name, reason, f"Rename it to {paths.name(name[:-1])}{then}.", sure=sure)

    def settings(self, name: str, strict: bool = False) -> dict[str, Any]:
        """A settings file's values; none if the agent cannot parse it. `strict` bans comments."""
        document = self.open(name)
        if document is None:
            return {}
        if not self.has_sent(document, Tier.CONFIG):
            self.send(name, "read as settings", spans=(), tier=Tier.CONFIG, role=Role.SETTINGS)
        error = document.malformed or (document.cached(_strict_error) if strict else None)
        if error is None:
            return document.settings
        reason = error.cause
        if not document.malformed:
            reason = "comments and trailing commas are not allowed"
        advice = "Correct the syntax. Until then, the whole file is ignored."
        span = Span(error.offset, document.text.line_at(error.offset).end)
        cause = Cause(reason, advice, span, subject="syntax")
        effect = "This file cannot be parsed"
        self.note(ProblemKind.SETTINGS, document, effect, cause, Severity.ERROR)
        return {}


def is_note(name: str) -> bool:
    """Whether a file in an agent's folder is, by its name, there for people."""
    return paths.name(name).lower().startswith(_NOTES_FOR_PEOPLE)


def distinct(documents: Iterable[tuple[str, Document]], seen: set[str]) -> Documents:
    """Without the files that have come under another name. Their paths are added to `seen`."""
    for name, document in documents:
        if document.path not in seen:
            seen.add(document.path)
            yield name, document


def _opened(store: DocumentStore, name: str) -> tuple[Document | None, list[LoadProblem]]:
    document = store.get(name)
    return document, list(file_problems.in_file(store, name, document))


def _walked(store: DocumentStore, folder: str) -> tuple[list[str], list[LoadProblem]]:
    return store.snapshot.walk(folder), list(file_problems.in_folder(store, folder))


def _globbed(snapshot: Snapshot, pattern: str) -> list[str]:
    return sorted(set(snapshot.glob(pattern)))


def _strict_error(document: Document) -> Malformed | None:
    try:
        parse_json("{}" if document.is_empty else document.content, strict=True)
    except Malformed as error:
        return error
    return None
