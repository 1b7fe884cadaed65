"""Adds to a snapshot the files in its submodules that agents import, link to or search for.

The rest of a submodule stays unknown: it is another project, and can be very large.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet.agents import registry
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.snapshot.view import Gap, Snapshot, Tree

NOT_CHECKED_OUT = "it is a submodule that is not checked out; run `git submodule update --init`"


class SubmoduleSource(NamedTuple):
    """One state of one repository, without its submodules' files."""

    snapshot: Snapshot
    # A submodule's matching state, if it can be read, and what is wrong with it, if anything.
    open: Callable[[str], tuple["SubmoduleSource | None", str]]


class _Watched(Snapshot):
    """Notes the paths asked for that lie in a submodule, and the searched folders that hold one."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.tree, snapshot.read)
        self.asked: set[str] = set()

    def resolve(self, path: str) -> str | None:
        real = super().resolve(path)
        if real and self.tree.is_in_submodule(real):
            self.asked.add(real)
        return real

    def _walk(self, folder: str, entered: set[str]) -> Iterator[str]:
        real = self.resolve(folder)
        if real and any(paths.is_within(inner, real) for inner in self.tree.submodules):
            self.asked.add(real)
        return super()._walk(folder, entered)


class _Widening:
    def __init__(self, source: SubmoduleSource) -> None:
        self.source = source
        self.opened: dict[str, SubmoduleSource | None] = {}
        self.origins: dict[str, tuple[Snapshot, str]] = {}  # where each added file is read from
        self.gaps: list[Gap] = []

    def add(self, wanted: str, source: SubmoduleSource, top: str = "") -> None:
        """Take what is at or below a path from the submodules of `source`, which lies at `top`."""
        for name in sorted(source.snapshot.tree.submodules):
            folder = paths.join(top, name)
            if not (paths.is_within(wanted, folder) or paths.is_within(folder, wanted)):
                continue
            if folder not in self.opened:
                self.opened[folder], problem = source.open(name)
                self.gaps += [Gap(folder, problem, affects_totals=True)] if problem else []
            if inner := self.opened[folder]:
                rest, tree = wanted[len(folder) + 1 :], inner.snapshot.tree
                link = next((step for step in paths.lineage(rest) if step in tree.files), None)
                for path in [link] if link else tree.below(rest):
                    self.origins[f"{folder}/{path}"] = (inner.snapshot, path)
                self.add(wanted, inner, folder)

    def snapshot(self) -> Snapshot:
        outer, origins = self.source.snapshot, self.origins
        links = {new: s.tree.links[old] for new, (s, old) in origins.items() if old in s.tree.links}

        def read(path: str) -> bytes:
            snapshot, inside = origins.get(path, (outer, path))
            return snapshot.read(inside)

        tree = outer.tree
        wider = Tree(
            [*tree.ordered, *origins],
            {**tree.links, **links},
            tree.submodules,
            tree.untracked.union(origins),
        )
        return Snapshot(wider, read, outer.history, [*outer.gaps, *self.gaps])


def asked_for(snapshot: Snapshot, agents: Iterable[str], known: dict[str, Document]) -> set[str]:
    """The paths in submodules that these agents look for. What they parse is added to `known`."""
    watched = _Watched(snapshot)
    store = DocumentStore(watched, known)
    for agent in agents:
        registry.load(agent, store)
    known |= store.documents
    return watched.asked


def with_needed_files(source: SubmoduleSource) -> Snapshot:
    snapshot = source.snapshot
    widening, taken, known = _Widening(source), set[str](), dict[str, Document]()
    # What is added may import more, so load again until nothing new is asked for.
    while snapshot.tree.submodules and (new := asked_for(snapshot, registry.AGENTS, known) - taken):
        for path in sorted(new):
            widening.add(path, source)
        snapshot, taken = widening.snapshot(), taken | new
    return snapshot
