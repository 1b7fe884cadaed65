"""What git history knows of paths that are not there. It is asked once, about all of them."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from agentdiet import globs, paths
from agentdiet.references.resolver import is_pattern, longest_literal
from agentdiet.snapshot import Removal, Snapshot

_FILES_FOLLOWED = 3


class Trace(NamedTuple):
    """A file or folder that was tracked once."""

    path: str
    removals: tuple[Removal, ...]  # of the file, or of some files in the folder; newest first

    @property
    def commit(self) -> str:
        return self.removals[0].commit


class Past:
    def __init__(self, snapshot: Snapshot, wanted: Collection[str]) -> None:
        """`wanted` are the paths, tails of paths and patterns that will be asked about."""
        self.snapshot = snapshot
        self._by_name: dict[str, list[Removal]] = {}
        self._traces: dict[str, list[Trace]] = {}
        names = {_key(path) for path in wanted}
        removals = snapshot.history.removals(None if "" in names else names) if names else []
        for removal in removals:
            for name in names.intersection(["", *paths.composed(removal.path).split("/")]):
                self._by_name.setdefault(name, []).append(removal)

    def traces(self, tail: str) -> list[Trace]:
        """The gone paths that end in `tail`, the last to go first."""
        if tail not in self._traces:
            self._traces[tail] = self._find(tail)
        return self._traces[tail]

    def _find(self, tail: str) -> list[Trace]:
        if is_pattern(tail):
            return [trace] if (trace := self.matched(f"**/{tail}")) else []
        found: dict[str, list[Removal]] = {}
        for removal in self._by_name.get(_key(tail), ()):
            if path := _part_named(removal.path, tail):
                found.setdefault(path, []).append(removal)
        return [
            Trace(path, tuple(r for r in gone if r.commit == gone[0].commit)[:_FILES_FOLLOWED])
            for path, gone in found.items()
            if not self.snapshot.exists(path)
        ]

    def matched(self, pattern: str) -> Trace | None:
        """The last file to go that a pattern, anchored at the root, matched."""
        removals = self._by_name.get(_key(pattern), ())
        plain = [(longest_literal(each), each) for each in globs.expand_braces(pattern) or ()]
        matching = (
            removal
            for removal in removals
            for literal, each in plain
            if literal in removal.path and globs.compiled(each).fullmatch(removal.path)
        )
        last = next(matching, None)
        return Trace(last.path, (last,)) if last else None

    def new_paths(self, traces: Iterable[Trace]) -> dict[Trace, str]:
        """Where each one is now, if git saw it renamed. A folder goes where its files went."""
        wanted = set(traces)
        removals = {removal for trace in wanted for removal in trace.removals}
        successors = self.snapshot.history.successors(removals) if removals else {}
        found = {}
        for trace in wanted:
            places = {
                _moved(trace.path, r.path, successors.get(r.path, "")) for r in trace.removals
            }
            if len(places) == 1 and (new := places.pop()) and self.snapshot.exists(new):
                found[trace] = new
        return found


def fate(trace: Trace, new: str | None) -> str:
    when = f"in {trace.commit[:7]}" if trace.commit else "by this change"
    return f"renamed to {new} {when}" if new else f"deleted {when}"


def _key(path: str) -> str:
    """The last part of a path that is no pattern, or "" if all are."""
    parts = reversed(paths.composed(path).split("/"))
    return next((part for part in parts if not is_pattern(part) and "?" not in part), "")


def _part_named(path: str, tail: str) -> str | None:
    """The file, or the folder above it, whose path ends in `tail`."""
    at = f"/{paths.composed(path)}/".find(f"/{paths.composed(tail)}/")
    if at < 0:
        return None
    return "/".join(path.split("/")[: paths.composed(path)[:at].count("/") + tail.count("/") + 1])


def _moved(old: str, old_file: str, new_file: str) -> str:
    inside = old_file[len(old) :]
    return new_file.removesuffix(inside) if new_file.endswith(inside) else ""
