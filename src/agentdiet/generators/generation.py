"""The repository as it is after its generators have run."""

import importlib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.groups import group_by
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.generators import MODULES
from agentdiet.generators.output import Generator, Output, TargetStatus
from agentdiet.snapshot.view import Snapshot

MAX_LINES_BY_HAND = 20  # an output with more, and with more than it shares, is kept by hand
MIN_LIKENESS = 0.6


class Generated(NamedTuple):
    generator: Generator
    output: Output

    @property
    def is_kept_by_hand(self) -> bool:
        drift = self.output.drift
        return len(drift.extra) > max(MAX_LINES_BY_HAND, drift.shared)


class CommittedStore(DocumentStore):
    """Agents load the outputs that are there as they are. Only absent ones are predicted."""


class Generation:
    def __init__(self, store: DocumentStore) -> None:
        self._real = store
        self.files: dict[str, Generated] = {}  # by output path
        for generator in _in_use(store.snapshot):
            for output in _chosen(store, list(generator.outputs(store))):
                self.files.setdefault(output.path, Generated(generator, output))
        # What agents load from these counts as loaded from their sources.
        self.outputs = {
            path: file.output
            for path, file in self.files.items()
            if file.output.sources and not file.is_kept_by_hand
            if not (file.output.existing and isinstance(store, CommittedStore))
        }
        self.sources = {
            source: self.files[path].generator
            for path, output in self.outputs.items()
            for source in output.sources
            if source not in self.outputs
        }

    @cached_property
    def agents(self) -> set[str]:
        """The agents that the config of a generator at work names."""
        working = dict.fromkeys(self.sources.values())
        return {agent for generator in working for agent in generator.agents(self._real)}

    def writer_of(self, path: str) -> Generator | None:
        """The generator that replaces this whole file, or may empty the folder of a new one."""
        for name, output in self.outputs.items():
            is_beside = output.group and paths.is_within(path, output.group)
            is_new = path not in self._real.snapshot.tree.files
            if (name == path and not output.keeps(0)) or (is_beside and is_new):
                return self.files[name].generator
        return None

    @cached_property
    def store(self) -> DocumentStore:
        return _GeneratedStore(self._real, self.outputs) if self.outputs else self._real


def of(store: DocumentStore) -> Generation:
    return store.cached(Generation)


def _in_use(snapshot: Snapshot) -> Iterator[Generator]:
    for name, markers in MODULES.items():
        if any(map(snapshot.exists, markers)):
            yield importlib.import_module(f"agentdiet.generators.{name}").GENERATOR


def _chosen(store: DocumentStore, candidates: list[Output]) -> list[Output]:
    """The outputs that are there, and those that a run of the generator is sure to add."""
    best = _closest_at_each_path(store, candidates)
    present = [output for output in best if output.existing and _is_recognised(output)]
    absent = [output for output in best if _could_be_added(store.snapshot, output)]
    groups = {output.group for output in present} - {""}
    expected = [o for o in absent if store.snapshot.is_ignored(o.path) or o.group in groups]
    return [*present, *expected] or absent


def _could_be_added(snapshot: Snapshot, output: Output) -> bool:
    is_wanted = not output.existing and output.target is not TargetStatus.REMOVED
    return is_wanted and snapshot.tree.files.isdisjoint(paths.lineage(output.path))


def _closest_at_each_path(store: DocumentStore, candidates: list[Output]) -> list[Output]:
    snapshot = store.snapshot
    sources = {source for output in candidates for source in output.sources}
    return [
        min(alike, key=_distance)
        for path, alike in group_by(candidates, lambda output: output.path).items()
        if snapshot.resolve(path) == path and not snapshot.is_folder(path)
        if path not in sources and path not in store.unreadable
    ]


def _distance(output: Output) -> tuple[bool, int]:
    return output.target is TargetStatus.REMOVED, output.drift.size


def _is_recognised(output: Output) -> bool:
    """Not every generator marks its files, and one with the right name may be written by hand."""
    drift = output.drift
    if output.target is TargetStatus.CONFIGURED and (output.group or drift.shared):
        return True
    # One edit of a short source, such as a renamed folder, can change each of its lines.
    is_edited = len(drift.extra) <= MAX_LINES_BY_HAND and output.likeness >= MIN_LIKENESS
    return drift.shared > len(drift.extra) or is_edited


class _GeneratedStore(DocumentStore):
    def __init__(self, real: DocumentStore, outputs: dict[str, Output]) -> None:
        added = frozenset(path for path, output in outputs.items() if not output.existing)
        wider = real.snapshot.cached(_with_files, added) if added else real.snapshot
        super().__init__(wider)
        self._real, self._outputs, self.unreadable = real, outputs, real.unreadable

    def get(self, path: str) -> Document | None:
        real = self.snapshot.resolve(path)
        if real is None or real not in self._outputs:
            return self._real.get(path)
        if real not in self.documents:
            raw = self._outputs[real].text.encode(errors="replace")
            self.documents[real] = Document(real, Text(raw))
        return self.documents[real]


def _with_files(snapshot: Snapshot, added: frozenset[str]) -> Snapshot:
    return snapshot.overlay(dict.fromkeys(added, b""))
