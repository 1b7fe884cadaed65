"""Follows each passage that an agent got to where it is now. Nothing here looks at similarity."""

import bisect
import enum
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.agents import coverage, pointed_docs
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import limits, paths
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.documents.passages import Passage
from agentdiet.project import Project
from agentdiet.rewrite.proof.delivery import AgentText, Delivery, Index
from agentdiet.rewrite.text import links

_TEXT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_TIERS = (Tier.ALWAYS, Tier.SCOPED, Tier.ON_DEMAND)


class TraceKind(enum.Enum):
    KEPT = enum.auto()  # in its file, for the same work
    COVERED = enum.auto()  # from elsewhere, whenever it came before
    DEFERRED = enum.auto()  # less often, for other work, or behind a pointer
    REGROUPED = enum.auto()  # the same words under something else, or in another order
    MISSING = enum.auto()

    @property
    def is_loss(self) -> bool:
        return self in (TraceKind.REGROUPED, TraceKind.MISSING)


class Trace(NamedTuple):
    kind: TraceKind
    old: Delivery
    new: Delivery | None = None  # if it is missing, any copy that the agent does not get by itself


class Tracer:
    def __init__(
        self,
        old: AgentText,
        new: AgentText,
        renames: Mapping[str, str] | None = None,
        personal: Collection[str] = (),
    ) -> None:
        """`personal` files are not in other clones, so no text survives by going there."""
        self.old, self.new = old, new
        self.renames, self.personal = renames or {}, personal

    def changed_loads(self) -> list[Load]:
        """The old loads that are gone, or that bring other text than the corrections make."""
        return [load for load in self.old.loads if not self._is_same(load)]

    def _is_same(self, load: Load) -> bool:
        old, new, now = self.old, self.new, self.old.state.shifted(load)
        return (
            now in new.by_path.get(load.path, ())
            and old.state.document(load.path).content == new.state.document(load.path).content
            and old.around(load) == new.around(now)
        )

    def traces(
        self, load: Load, may_defer: Callable[[Delivery], object] = lambda _: False
    ) -> Iterator[Trace]:
        """Of each passage that a load brought, but for those that are where they were.

        One that the edit may defer, and has deferred, is left out too, whoever else has a copy.
        """
        for old in self._affected(load):
            if not (self._is_covered_otherwise(old) or (may_defer(old) and self._is_deferred(old))):
                trace = self.trace(old)
                if trace.kind is not TraceKind.KEPT:
                    yield trace

    def _affected(self, load: Load) -> Iterable[Delivery]:
        """Most passages of an edited file are sent just as they were, and need no tracing."""
        old, new, path = self.old, self.new, load.path
        alike = (x for x in new.by_path.get(path, ()) if x._replace(spans=load.spans) == load)
        now = next(alike, None)
        if load.entry or not now or old.around(load) != new.around(now):
            return old.deliveries(load)
        if old.state.neutral_titles(path) != new.state.neutral_titles(path):
            return old.deliveries(load)
        same = new.state.document(path).cached(_wholly_in, now.spans)
        placed = old.state.document(path).cached(_with_surroundings)
        return filter(
            None, (old.delivery(load, passage) for passage, key in placed if key not in same)
        )

    def _is_deferred(self, old: Delivery) -> bool:
        """Whether it is where a move puts it: in its file, or behind a pointer in a changed one."""

        def is_in(index: Index) -> bool:
            return any(self._kind(old, copy) is TraceKind.DEFERRED for copy in index.copies(old))

        return is_in(self.new.index(self._path_now(old))) or is_in(self._pointed_to_by_changed)

    def _is_covered_otherwise(self, old: Delivery) -> bool:
        """An import counts by what it brings, and a listed file may now be sent unasked."""
        if old.load.entry:
            now = self.new.by_path.get(self._path_now(old), ())
            return any(x.tier < Tier.ON_DEMAND and not self.new.why_idle(x) for x in now)
        if not passages.is_import(old.text):
            return False
        named = (self.old.project.snapshot.resolve(word[1:]) for word in old.text.split())
        return all(path in self.old.by_path or path in self.new.by_path for path in named)

    def _path_now(self, old: Delivery) -> str:
        return self.renames.get(old.load.path, old.load.path)

    def trace(self, old: Delivery) -> Trace:
        best = Trace(TraceKind.MISSING, old)
        for index in self._indexes(old):
            for copy in index.copies(old):
                kind = self._kind(old, copy)
                if kind and (best.new is None or _rank(kind, old, copy) < _rank(*best)):
                    best = Trace(kind, old, copy)
            if best.kind in (TraceKind.KEPT, TraceKind.COVERED) and not _rank(*best)[1]:
                break
        return best

    def _indexes(self, old: Delivery) -> Iterator[Index]:
        """The likeliest first, so that most files are never parsed."""
        yield self.new.index(self._path_now(old))
        yield from (self.new.index(tier) for tier in _TIERS if tier <= old.load.tier)
        yield self._pointed_to
        yield from (self.new.index(tier) for tier in _TIERS if tier > old.load.tier)

    def _kind(self, old: Delivery, copy: Delivery) -> TraceKind | None:
        """None if the copy does not count at all."""
        was, now = old.load, copy.load
        is_own = now.path == self._path_now(old)
        if not (self._counts(old, copy, is_own) and (is_own or _has_same_passwords(old, copy))):
            return None
        if is_own and _is_alike(now, was) and not (copy.pointer and was.tier < Tier.ON_DEMAND):
            kind = TraceKind.KEPT
        elif coverage.covers(now, was):
            kind = TraceKind.COVERED
        elif self._is_available(old, copy):
            kind = TraceKind.DEFERRED
        else:
            return TraceKind.MISSING
        is_same = copy.says(old) and not (is_own and self._is_another(old, copy))
        return kind if is_same else TraceKind.REGROUPED

    def _counts(self, old: Delivery, copy: Delivery, is_own: bool) -> bool:
        """Not if more of it is cut off, other clones lack it, or its pointer is for other work."""
        was, now, pointer = old.load, copy.load, copy.pointer
        ways = {now.via, (pointer or now).path, *([] if is_own else [now.path, now.name])}
        if copy.unsent > old.unsent or not (ways - {was.path, was.via}).isdisjoint(self.personal):
            return False
        return not pointer or pointer.path == self._path_now(old) or coverage.covers(pointer, was)

    def _is_another(self, old: Delivery, copy: Delivery) -> bool:
        """Whether its section had the text twice, and what is left is below another paragraph."""
        above = copy.passage.after
        if above in ("", old.passage.after):
            return False
        repeats = self.old.index(old.load.path).copies(old)
        return any(each.passage.after == above and each.says(old) for each in repeats)

    def _is_available(self, old: Delivery, copy: Delivery) -> bool:
        """A copy that was there already has its own job, unless it does a part of this one's."""
        if copy.pointer:
            return True
        if self.new.why_idle(copy.load) not in ("", self.old.why_idle(old.load)):
            return False
        is_old = copy.load.path != old.load.path and self._was_there(copy)
        return not is_old or coverage.covers(old.load, copy.load)

    def _was_there(self, copy: Delivery) -> bool:
        return any(map(copy.says, self.old.index(copy.load.path).copies(copy)))

    @cached_property
    def _pointed_to(self) -> Index:
        is_changed = self.new.state.is_changed
        return self._behind(
            x for x in self.new.loads if x.tier is Tier.ALWAYS or is_changed(x.path)
        )

    @cached_property
    def _pointed_to_by_changed(self) -> Index:
        return self._behind(x for x in self.new.loads if self.new.state.is_changed(x.path))

    def _behind(self, holders: Iterable[Load]) -> Index:
        """The text of the files that a line tells the agent to open, as it applies at that line."""
        pointers = (
            pointer for holder in holders if holder.spans for pointer in self._pointers(holder)
        )
        found = (copy for line, path in pointers for copy in self._opened(line, path))
        by_text = group_by(found, lambda delivery: delivery.text)
        return Index(lambda text: by_text.get(text, []))

    def _pointers(self, holder: Load) -> Iterator[tuple[Delivery, str]]:
        document = self.new.project.store[holder.path]
        for start, path in self.new.project.cached(_named_files, document):
            if paths.suffix(path) in _TEXT_SUFFIXES or path in self.old.by_path:
                line = self.new.delivery(holder, passages.at(document, start))
                if line and not line.unsent and self._is_pointer(line, path):
                    yield line, path

    def _is_pointer(self, line: Delivery, path: str) -> bool:
        """A file's name in a line is no pointer if neither the line nor the file has changed."""
        is_ours = (
            line.text.startswith(passages.POINTER) or line.load.path in self.old.state.corrections
        )
        is_new = is_ours or not self._was_there(line) or self.new.state.is_changed(path)
        return is_new and self.new.project.store.get(path) is not None

    def _opened(
        self, line: Delivery, path: str, opened: tuple[str, ...] = ()
    ) -> Iterator[Delivery]:
        outer = line.context.loosened(line.context.required)
        is_marked = pointed_docs.MARK in self.new.project.store[path].content
        own_title = {pointed_docs.title(path)} if is_marked else set()
        for copy in (
            copy for load in self._on_opening(line, path) for copy in self.new.deliveries(load)
        ):
            # Text that is newly sent unasked is read without the pointer.
            if copy.load.tier is Tier.ON_DEMAND or self._was_there(copy):
                title = own_title.intersection(copy.passage.context[:1])
                context = outer.around(copy.context.loosened(title))
                copy = copy._replace(context=context, pointer=line.load)
                yield copy
                yield from self._imported(copy, (*opened, path))

    def _on_opening(self, line: Delivery, path: str) -> list[Load]:
        loads = [x for x in self.new.by_path.get(path, ()) if x.spans and not self.new.why_idle(x)]
        # Naming an agent's own file in place of importing it is the slip that cuts the agent off.
        is_main = any(x.role is Role.INSTRUCTIONS for x in self.old.project.readers.get(path, ()))
        if loads or (is_main and path in self.old.by_path and "/" not in path):
            return loads
        why = f"the agent gets it only if it follows the pointer in {line.load.path}"
        spans = (self.new.project.store[path].whole,)
        return [Load(self.new.agent, path, path, Role.IMPORT, Tier.ON_DEMAND, why, spans)]

    def _imported(self, line: Delivery, opened: tuple[str, ...]) -> Iterator[Delivery]:
        """In a file that the agent opens, what used to be an import is one more pointer."""
        names = (word[1:].rstrip(".,;:)") for word in line.text.split() if word[0] == "@")
        for path in filter(None, map(self.new.project.snapshot.resolve, names)):
            is_new = path not in opened and len(opened) < limits.IMPORT_HOPS
            if is_new and path in self.old.by_path and self.new.project.store.get(path):
                yield from self._opened(line._replace(load=line.pointer or line.load), path, opened)


def _with_surroundings(document: Document) -> list[tuple[Passage, object]]:
    """Each passage with all that its meaning rests on."""
    return [
        (p, (p.text, p.is_code, p.is_heading, p.context, p.after, p.step and p.step.neighbours))
        for p in passages.of(document)
    ]


def _wholly_in(document: Document, spans: tuple[Span, ...]) -> set[object]:
    starts, found = [span.start for span in spans], set()
    for passage, key in document.cached(_with_surroundings):
        at = bisect.bisect_right(starts, passage.span.start) - 1
        if at >= 0 and passage.span.end <= spans[at].end:
            found.add(key)
    return found


def _named_files(project: Project, document: Document) -> list[tuple[int, str]]:
    """Where it names a file without importing it, and the real file."""
    return [
        (start, project.snapshot.resolve(path) or "")
        for (start, _), _, path in mentions.targets(project, document)
        if document.content[start - 1 : start] != "@"
    ]


def _rank(kind: TraceKind, old: Delivery, copy: Delivery | None) -> tuple[int, bool, bool, int]:
    assert copy
    is_introduced = copy.passage.after not in ("", old.passage.after)
    is_elsewhere = kind is not TraceKind.KEPT and is_introduced
    return kind.value, is_elsewhere, bool(copy.pointer), copy.load.tier


def _has_same_passwords(old: Delivery, copy: Delivery) -> bool:
    had = links.passwords_for(old.document, old.passage)
    return not had or had <= links.passwords_for(copy.document, copy.passage)


def _is_alike(new: Load, old: Load) -> bool:
    """Whether two loads are sent for the same work."""
    return new.tier is old.tier and new.scope._replace(key="") == old.scope._replace(key="")
