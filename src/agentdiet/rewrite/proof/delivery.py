"""The passages that one agent gets in one state of a repository."""

import bisect
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from agentdiet.agents import registry
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import paths, wording
from agentdiet.common.text import Span, Text
from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.documents.passages import Passage
from agentdiet.findings import Edit
from agentdiet.project import Project
from agentdiet.rules import titles

_RELATIVE = re.compile(
    r"(?<=\]\()[^)\s:]{1,500}(?=[)\s])|(?:(?<!\S)@|(?<![\w./-])(?=\.\./))[^\s)]{0,500}[\w/]"
)
_SUPPRESSION = re.compile(r"<!--\s*agentdiet\b[^>]*-->")
_MAX_COPIES = 50


class Context(NamedTuple):
    """The headings, tags, labels and lead-ins over a passage, outermost first."""

    required: tuple[str, ...] = ()
    optional: frozenset[str] = frozenset()  # neutral titles, and what stands over a pointer to it

    def missing_from(self, other: "Context") -> list[str]:
        return [t for t in self.required if t not in other.required and t not in other.optional]

    def matches(self, other: "Context") -> bool:
        return not (self.missing_from(other) or other.missing_from(self))

    @property
    def as_optional(self) -> "Context":
        return Context((), self.optional.union(self.required))

    def around(self, inner: "Context") -> "Context":
        return Context((*self.required, *inner.required), self.optional | inner.optional)


class Delivery(NamedTuple):
    """One passage as one load brings it, or a file's entry in a listing."""

    text: str  # with its links written from the root
    context: Context
    passage: Passage
    document: Document
    load: Load
    unsent: int = 0  # the characters at its end that the agent cuts off
    pointer: Load | None = None  # what brings the line that tells the agent to open its file

    @property
    def key(self) -> tuple[str, tuple[str, ...], tuple[str, ...] | None]:
        step = self.passage.step
        return self.text, self.context.required, step and step.neighbours

    @property
    def place(self) -> tuple[str, Span]:
        return self.load.path, self.passage.span

    def says(self, old: "Delivery") -> bool:
        """Whether the same words mean the same here as there."""
        return self.context.matches(old.context) and old.passage.keeps_order(self.passage)

    def difference(self, old: "Delivery") -> str:
        """A clause on what gives the same words another meaning here."""
        sides = (("now", self, old), ("no longer", old, self))
        clauses = [
            f'{when} under "{wording.shortened(missing[0], 50)}"'
            for when, one, other in sides
            if (missing := one.context.missing_from(other.context))
        ]
        if clauses:
            return ", and ".join(clauses)
        if old.passage.keeps_order(self.passage):
            return f'now only below "{wording.shortened(self.passage.after, 50)}"'
        if self.passage.step and old.passage.step:
            return "the steps are in another order"
        return f"{'now' if self.passage.step else 'no longer'} a numbered step"


class Index:
    def __init__(self, deliveries: Sequence[Delivery]) -> None:
        self._by_text: dict[str, list[Delivery]] = {}
        self._by_key: dict[object, list[Delivery]] = {}
        for delivery in deliveries:
            self._by_text.setdefault(delivery.text, []).append(delivery)
            self._by_key.setdefault(delivery.key, []).append(delivery)

    def copies(self, old: Delivery) -> list[Delivery]:
        """Those with its words. Of very many, those in the same context come first."""
        same = self._by_text.get(old.text, [])
        if len(same) <= _MAX_COPIES:
            return same
        return [*self._by_key.get(old.key, [])[:_MAX_COPIES], *same[:_MAX_COPIES]]


class State:
    """A repository before or after a change. Files are parsed only when a question needs them."""

    def __init__(
        self, project: Project, other: Project, corrections: Mapping[str, list[Edit]] | None = None
    ) -> None:
        self.project, self._other = project, other
        self.corrections = corrections or {}  # the text is read as if these were made
        self._placed: dict[tuple[str, int], tuple[str, Context]] = {}

    def document(self, path: str) -> Document:
        return self.project.store[path].cached(_corrected, *self.corrections.get(path, ()))

    def offset(self, path: str, offset: int) -> int:
        """Where a place in the file is in `document`."""
        above = (edit for edit in self.corrections.get(path, ()) if edit.start < offset)
        return offset + sum(len(e.text) - (min(e.end, offset) - e.start) for e in above)

    def is_changed(self, path: str) -> bool:
        one, other = (project.store.get(path) for project in (self.project, self._other))
        return (one and one.content) != (other and other.content)

    def neutral_titles(self, path: str) -> frozenset[str]:
        return self.project.cached(titles.neutral, self.document(path))

    def placed(self, path: str, passage: Passage) -> tuple[str, Context]:
        """Its text and its context, in the form in which two files are compared."""
        key = path, passage.span.start
        if key not in self._placed:
            neutral = self.neutral_titles(path)
            required = tuple(self._rooted(t, path) for t in passage.context if t not in neutral)
            text = passage.text if passage.is_code else self._rooted(passage.text, path)
            self._placed[key] = text, Context(required, neutral.intersection(passage.context))
        return self._placed[key]

    def _rooted(self, text: str, holder: str) -> str:
        def from_root(found: re.Match[str]) -> str:
            at, (written, mark, anchor) = "@" * (found[0][0] == "@"), found[0].partition("#")
            path = paths.join(paths.parent(holder), paths.unquoted(written.removeprefix(at)))
            choices = (path, paths.join(written)) if written else ()
            states = (self.project.snapshot, self._other.snapshot)
            path = next((p for p in choices if any(state.exists(p) for state in states)), written)
            # A link may have followed its heading to another file.
            is_heading = anchor and (not path or self.is_changed(path))
            return mark + anchor if is_heading else at + path.removeprefix(at) + mark + anchor

        may_have_paths = "](" in text or "../" in text or "@" in text
        return _RELATIVE.sub(from_root, text) if may_have_paths else text


class AgentText:
    """What one agent, started in one folder, gets in one state."""

    def __init__(self, state: State, agent: str, start: str = "") -> None:
        self.state, self.project, self.agent = state, state.project, agent
        every = loads(self.project, agent, start)
        self.loads = [x for x in every if (x.spans or x.entry) and x.role is not Role.SETTINGS]
        self.by_path: dict[str, list[Load]] = {}
        for load in self.loads:
            self.by_path.setdefault(load.path, []).append(load)
        self._deliveries: dict[Load, list[Delivery]] = {}
        self._indexes: dict[str | Tier, Index] = {}

    def deliveries(self, load: Load) -> list[Delivery]:
        if load not in self._deliveries:
            self._deliveries[load] = list(self._read(load))
        return self._deliveries[load]

    def index(self, which: str | Tier) -> Index:
        """Of one file, or of one tier."""
        if which not in self._indexes:
            in_tier = (load for load in self.loads if load.tier is which)
            chosen = self.by_path.get(which, []) if isinstance(which, str) else in_tier
            self._indexes[which] = Index([d for load in chosen for d in self.deliveries(load)])
        return self._indexes[which]

    def why_idle(self, load: Load) -> str:
        """A clause on why the agent never gets a load by itself; "" if it does."""
        globs = load.scope.globs
        if globs and not any(any(self.project.snapshot.glob(glob)) for glob in globs):
            return "whose globs match no file"
        if load.scope.needs_start:
            return "which is read only from that folder"
        if load.role is Role.SUBAGENT:
            return "which only a subagent is sent"
        is_unlisted = load.tier is Tier.ON_DEMAND and load.path not in self._offered
        return "which only a person can invoke" if is_unlisted else ""

    def around(self, load: Load) -> Context:
        """What stands over the imports that bring a file."""
        if not load.via_span:
            return Context()
        importer, start = self.state.document(load.via), load.via_span.start
        line = passages.at(importer, self.state.offset(load.via, start))
        context = self.state.placed(load.via, line)[1]
        is_closing = line.block is importer.cached(passages.closing_import)
        inner = [
            text
            for text in context.required
            if titles.is_neutral(self.project, text, load.via, names_agents=False)
            or (is_closing and not text.startswith("<"))
        ]
        required = tuple(text for text in context.required if text not in inner)
        own, outer = Context(required, context.optional.union(inner)), self.importer(load)
        return self.around(outer).around(own) if outer else own

    def importer(self, load: Load) -> Load | None:
        place = self._order.get(load, 0)
        return next((x for x in self.by_path.get(load.via, ()) if self._order[x] < place), None)

    @cached_property
    def _order(self) -> dict[Load, int]:
        return {load: number for number, load in enumerate(self.loads)}

    @cached_property
    def _offered(self) -> set[str]:
        return {load.path for load in self.loads if load.entry or load.role is Role.DOC}

    def _read(self, load: Load) -> Iterator[Delivery]:
        document = self.state.document(load.path)
        if load.entry:
            entry = Passage(" ".join(load.entry.split()), Span(0, 0))
            yield Delivery(entry.text, Context(), entry, document, load)
            return
        outer, neutral = self.around(load), self.state.neutral_titles(load.path)
        spans = [Span(*(self.state.offset(load.path, at) for at in span)) for span in load.spans]
        for passage in passages.of(document):
            start, end = passage.span
            last = bisect.bisect_left(spans, end, key=lambda span: span.start) - 1
            if last < 0 or spans[last].end <= start or not _says_something(passage, neutral):
                continue
            text, context = self.state.placed(load.path, passage)
            unsent = len(document.content[spans[-1].end : end].rstrip())
            context = outer.around(context) if load.via_span else context
            yield Delivery(text, context, passage, document, load, unsent)


def loads(project: Project, agent: str, start: str = "") -> list[Load]:
    """What an agent loads when it is started in a folder, ignored files included."""
    return project.cached(_loads_from, agent, start) if start else project.loaders[agent].loads


def _loads_from(project: Project, agent: str, start: str) -> list[Load]:
    return registry.load(agent, project.store, start).loads


def _says_something(passage: Passage, neutral: frozenset[str]) -> bool:
    is_neutral = passage.text in neutral and (passage.is_heading or not passage.context)
    return bool(passage.text) and not is_neutral and not _SUPPRESSION.fullmatch(passage.text)


def _corrected(document: Document, *edits: Edit) -> Document:
    if not edits:
        return document
    return Document(document.path, Text(document.text.edited(edit[1:] for edit in edits)))
