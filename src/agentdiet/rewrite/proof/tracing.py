"""Follows each passage that an agent got to where it is now. Nothing here looks at similarity."""

import enum
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.agents import coverage
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import limits, paths
from agentdiet.documents import passages
from agentdiet.rewrite.proof.delivery import AgentText, Delivery, Index

_TEXT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt")
_TIERS = (Tier.ALWAYS, Tier.SCOPED, Tier.ON_DEMAND)


class TraceKind(enum.Enum):
    KEPT = enum.auto()  # in its file, for the same work
    COVERED = enum.auto()  # from elsewhere, whenever it came before
    DEFERRED = enum.auto()  # less often, for other work, or behind a pointer
    REGROUPED = enum.auto()  # the same words under something else, or in another order
    MISSING = enum.auto()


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
        """The old loads that are gone, or that bring other text."""

        def is_same(load: Load) -> bool:
            return (
                load in self.new.by_path.get(load.path, ())
                and not self.old.state.is_changed(load.path)
                and self.old.around(load) == self.new.around(load)
            )

        return [load for load in self.old.loads if not is_same(load)]

    def traces(self, load: Load) -> Iterator[Trace]:
        """Of each passage that a load brought, but for those that are where they were."""
        for old in self.old.deliveries(load):
            if not self._is_covered_otherwise(old):
                trace = self.trace(old)
                if trace.kind is not TraceKind.KEPT:
                    yield trace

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
        was, now = old.load, copy.load
        is_own = now.path == self._path_now(old)
        ways = {now.via, (copy.pointer or now).path, *([] if is_own else [now.path, now.name])}
        if copy.unsent > old.unsent or any(w in self.personal for w in ways - {was.path, was.via}):
            return None
        if copy.pointer and not self._is_with(copy.pointer, old):
            return None
        if is_own and _is_alike(now, was) and not (copy.pointer and was.tier < Tier.ON_DEMAND):
            kind = TraceKind.KEPT
        elif coverage.covers(now, was):
            kind = TraceKind.COVERED
        elif self._is_within_reach(old, copy):
            kind = TraceKind.DEFERRED
        else:
            return TraceKind.MISSING
        is_same = copy.says(old) and not (is_own and self._is_another(old, copy))
        return kind if is_same else TraceKind.REGROUPED

    def _is_another(self, old: Delivery, copy: Delivery) -> bool:
        """Whether its section had the text twice, and what is left is below another paragraph."""
        above = copy.passage.after
        if above in ("", old.passage.after):
            return False
        twins = self.old.index(old.load.path).copies(old)
        return any(twin.passage.after == above and twin.says(old) for twin in twins)

    def _is_with(self, pointer: Load, old: Delivery) -> bool:
        return pointer.path == self._path_now(old) or coverage.covers(pointer, old.load)

    def _is_within_reach(self, old: Delivery, copy: Delivery) -> bool:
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
        """The text of the files that a line tells the agent to open, as it applies at that line."""
        found: list[Delivery] = []
        state = self.new.state
        for holder in self.new.loads:
            if holder.spans and (holder.tier is Tier.ALWAYS or state.is_changed(holder.path)):
                for line, path in self._pointers(holder):
                    found += self._opened(line, path)
        return Index(found)

    def _pointers(self, holder: Load) -> Iterator[tuple[Delivery, str]]:
        """A file's name in a line is no pointer if neither the line nor the file has changed."""
        document = self.new.project.store[holder.path]
        lines = {line.passage.span: line for line in self.new.deliveries(holder)}
        for target in mentions.targets(self.new.project, document):
            path = self.new.project.snapshot.resolve(target.path) or ""
            line = lines.get(passages.at(document, target.span.start).span)
            is_import = document.content[target.span.start - 1 : target.span.start] == "@"
            is_text = paths.suffix(path) in _TEXT_SUFFIXES or path in self.old.by_path
            if line is None or line.unsent or is_import or not is_text:
                continue
            is_ours = (
                line.text.startswith(passages.POINTER) or holder.path in self.old.state.corrections
            )
            is_new = is_ours or not self._was_there(line)
            if self.new.project.store.get(path) and (is_new or self.new.state.is_changed(path)):
                yield line, path

    def _opened(
        self, line: Delivery, path: str, opened: tuple[str, ...] = ()
    ) -> Iterator[Delivery]:
        outer = line.context.as_optional
        loads = [x for x in self.new.by_path.get(path, ()) if x.spans and not self.new.why_idle(x)]
        # Naming an agent's own file in place of importing it is the slip that cuts the agent off.
        is_main = any(x.role is Role.INSTRUCTIONS for x in self.old.project.readers.get(path, ()))
        if not loads and not (is_main and path in self.old.by_path and "/" not in path):
            why = f"the agent gets it only if it follows the pointer in {line.load.path}"
            spans = (self.new.project.store[path].whole,)
            loads = [Load(self.new.agent, path, path, Role.IMPORT, Tier.ON_DEMAND, why, spans)]
        for copy in (copy for load in loads for copy in self.new.deliveries(load)):
            # Text that is newly sent unasked is read without the pointer.
            if copy.load.tier is Tier.ON_DEMAND or self._was_there(copy):
                copy = copy._replace(context=outer.around(copy.context), pointer=line.load)
                yield copy
                yield from self._imported(copy, (*opened, path))

    def _imported(self, line: Delivery, opened: tuple[str, ...]) -> Iterator[Delivery]:
        """In a file that the agent opens, what used to be an import is one more pointer."""
        names = (word[1:].rstrip(".,;:)") for word in line.text.split() if word[0] == "@")
        for path in filter(None, map(self.new.project.snapshot.resolve, names)):
            is_new = path not in opened and len(opened) < limits.IMPORT_HOPS
            if is_new and path in self.old.by_path and self.new.project.store.get(path):
                yield from self._opened(line._replace(load=line.pointer or line.load), path, opened)


def _rank(kind: TraceKind, old: Delivery, copy: Delivery | None) -> tuple[int, bool, bool, int]:
    assert copy
    is_introduced = copy.passage.after not in ("", old.passage.after)
    is_elsewhere = kind is not TraceKind.KEPT and is_introduced
    return kind.value, is_elsewhere, bool(copy.pointer), copy.load.tier


def _is_alike(new: Load, old: Load) -> bool:
    """Whether two loads are sent for the same work."""
    return new.tier is old.tier and new.scope._replace(key="") == old.scope._replace(key="")
