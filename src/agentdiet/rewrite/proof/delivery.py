"""The passages that one agent gets in one state of a repository."""

import bisect
import re
from collections.abc import Callable, Collection, Hashable, Mapping
from functools import cache, cached_property
from typing import NamedTuple

from agentdiet.agents import registry
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, ProblemKind, Role, Tier
from agentdiet.common import paths, wording
from agentdiet.common.caching import Memo
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span, Text
from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.documents.passages import Passage
from agentdiet.findings import Edit
from agentdiet.project import Project
from agentdiet.rules import titles
from agentdiet.snapshot.view import Snapshot

_RELATIVE = re.compile(
    r"(?<=\]\()(?:mdc:)?[^)\s:]{1,500}(?=[)\s])"
    r"|(?:(?<!\S)@|(?<![\w./-])(?=\.\./))[^\s)]{0,500}[\w/]"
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

    def loosened(self, texts: Collection[str]) -> "Context":
        """With these texts optional."""
        required = tuple(text for text in self.required if text not in texts)
        return Context(required, self.optional.union(texts))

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
    """Finds the deliveries that have a passage's words."""

    def __init__(self, with_text: Callable[[str], list[Delivery]]) -> None:
        self._with_text = cache(with_text)
        self._by_key: dict[str, dict[object, list[Delivery]]] = {}

    def copies(self, old: Delivery) -> list[Delivery]:
        """Of very many, those in the same context come first."""
        same = self._with_text(old.text)
        if len(same) <= _MAX_COPIES:
            return same
        if old.text not in self._by_key:
            self._by_key[old.text] = group_by(same, lambda delivery: delivery.key)
        return [*self._by_key[old.text].get(old.key, [])[:_MAX_COPIES], *same[:_MAX_COPIES]]


class State(Memo):
    """A repository before or after a change. Files are parsed only when a question needs them."""

    def __init__(
        self, project: Project, other: Project, corrections: Mapping[str, list[Edit]] | None = None
    ) -> None:
        self.project, self._other = project, other
        self.corrections = corrections or {}  # the text is read as if these were made

    def document(self, path: str) -> Document:
        return self.project.store[path].cached(_corrected, *self.corrections.get(path, ()))

    def offset(self, path: str, offset: int) -> int:
        """Where a place in the file is in `document`."""
        above = (edit for edit in self.corrections.get(path, ()) if edit.start < offset)
        return offset + sum(len(e.text) - (min(e.end, offset) - e.start) for e in above)

    def shifted(self, load: Load) -> Load:
        """With its spans in `document`."""
        spans = (Span(*(self.offset(load.path, at) for at in span)) for span in load.spans)
        return load._replace(spans=tuple(spans))

    def is_changed(self, path: str) -> bool:
        one, other = (project.store.get(path) for project in (self.project, self._other))
        return (one and one.content) != (other and other.content)

    def neutral_titles(self, path: str) -> frozenset[str]:
        return self.project.cached(titles.neutral, self.document(path))

    def passages_of(self, path: str, entry: str) -> list[Passage]:
        """Those of a file, or else its entry in a listing."""
        if entry:
            return [Passage(" ".join(entry.split()), Span(0, 0))]
        return passages.of(self.document(path))

    def by_text(self, *sources: tuple[str, str]) -> dict[str, list[tuple[int, Passage]]]:
        """The passages of these paths and entries, each with the number of its source."""
        found: dict[str, list[tuple[int, Passage]]] = {}
        for number, (path, entry) in enumerate(sources):
            for passage in self.passages_of(path, entry):
                text = passage.text if entry else self._text(path, passage)
                found.setdefault(text, []).append((number, passage))
        return found

    def placed(self, path: str, passage: Passage) -> tuple[str, Context]:
        """Its text and its context, in the form in which two files are compared."""
        return self._text(path, passage), self.cached(State._context, path, passage.context)

    def _text(self, path: str, passage: Passage) -> str:
        return passage.text if passage.is_code else self._rooted(passage.text, path)

    def _context(self, path: str, over: tuple[str, ...]) -> Context:
        neutral = self.neutral_titles(path)
        required = tuple(self._rooted(text, path) for text in over if text not in neutral)
        return Context(required, neutral.intersection(over))

    def _rooted(self, text: str, holder: str) -> str:
        may_have_paths = "](" in text or "../" in text or "@" in text
        if not may_have_paths:
            return text
        return _RELATIVE.sub(lambda found: self.cached(State._from_root, found[0], holder), text)

    def _from_root(self, target: str, holder: str) -> str:
        at, (written, mark, anchor) = "@" * (target[0] == "@"), target.partition("#")
        beside = paths.join(paths.parent(holder), paths.unquoted(written.removeprefix(at)))
        choices = [beside, paths.join(written.removeprefix("mdc:"))] if written else []
        if written.removeprefix(at).startswith("/"):  # such as the alias "@/", the same in any file
            choices.remove(beside)
        states = (self.project.snapshot, self._other.snapshot)
        path = next((p for p in choices if any(state.exists(p) for state in states)), written)
        # A link may have followed its heading to another file.
        is_heading = anchor and (not path or self.is_changed(path))
        return mark + anchor if is_heading else at + path.removeprefix(at) + mark + anchor


class AgentText(Memo):
    """What one agent, started in one folder, gets in one state."""

    def __init__(self, state: State, agent: str, start: str = "") -> None:
        self.state, self.project, self.agent = state, state.project, agent
        loader = (
            self.project.cached(_started_in, agent, start) if start else self.project.loaders[agent]
        )
        self.cuts = cuts(loader)
        self.loads = [
            x for x in loader.loads if (x.spans or x.entry) and x.role is not Role.SETTINGS
        ]
        self.by_path = group_by(self.loads, lambda load: load.path)

    @property
    def outline(self) -> Hashable:
        """All that a proof rests on. Most agents get the same as some other."""
        loads = (load._replace(agent="", why="", added="") for load in self.loads)
        return *loads, *self.cuts.items()

    def deliveries(self, load: Load) -> list[Delivery]:
        return self.cached(AgentText._deliveries, load)

    def _deliveries(self, load: Load) -> list[Delivery]:
        deliver = self.cached(AgentText._deliverer, load)
        return list(filter(None, map(deliver, self.state.passages_of(load.path, load.entry))))

    def delivery(self, load: Load, passage: Passage) -> Delivery | None:
        """None if the load leaves the passage out, or if that says nothing."""
        return self.cached(AgentText._deliverer, load)(passage)

    def index(self, which: str | Tier) -> Index:
        """Of one file, or of one tier."""
        return self.cached(AgentText._index, which)

    def _index(self, which: str | Tier) -> Index:
        in_tier = (load for load in self.loads if load.tier is which)
        chosen = self.by_path.get(which, []) if isinstance(which, str) else list(in_tier)
        by_text = self.state.cached(State.by_text, *((load.path, load.entry) for load in chosen))

        def with_text(text: str) -> list[Delivery]:
            found = (self.delivery(chosen[n], passage) for n, passage in by_text.get(text, ()))
            return list(filter(None, found))

        return Index(with_text)

    def why_idle(self, load: Load) -> str:
        """A clause on why the agent never gets a load by itself; "" if it does."""
        globs = load.scope.globs
        if globs and not self.project.snapshot.cached(_matches_a_file, globs):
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
        own, outer = context.loosened(inner), self.importer(load)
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

    def _deliverer(self, load: Load) -> Callable[[Passage], Delivery | None]:
        state, document = self.state, self.state.document(load.path)
        if load.entry:
            return lambda entry: Delivery(entry.text, Context(), entry, document, load)
        outer, neutral = self.around(load), state.neutral_titles(load.path)
        starts, ends = zip(*state.shifted(load).spans, strict=True)

        def deliver(passage: Passage) -> Delivery | None:
            start, end = passage.span
            last = bisect.bisect_left(starts, end) - 1
            if last < 0 or ends[last] <= start or not _says_something(passage, neutral):
                return None
            text, context = state.placed(load.path, passage)
            unsent = len(document.content[ends[-1] : end].rstrip())
            context = outer.around(context) if load.via_span else context
            return Delivery(text, context, passage, document, load, unsent)

        return deliver


def cuts(loader: Loader) -> dict[str, str]:
    """By path, why the agent cuts a file off."""
    return {p.path: p.reason for p in loader.problems if p.kind is ProblemKind.CUT}


def _started_in(project: Project, agent: str, folder: str) -> Loader:
    return registry.load(agent, project.store, folder)


def _matches_a_file(snapshot: Snapshot, globs: tuple[str, ...]) -> bool:
    return any(any(snapshot.glob(glob)) for glob in globs)


def _says_something(passage: Passage, neutral: frozenset[str]) -> bool:
    is_neutral = passage.text in neutral and (passage.is_heading or not passage.context)
    return bool(passage.text) and not is_neutral and not _SUPPRESSION.fullmatch(passage.text)


def _corrected(document: Document, *edits: Edit) -> Document:
    if not edits:
        return document
    return Document(document.path, Text(document.text.edited(edit[1:] for edit in edits)))
