"""One state of a repository: a work tree, the index, a commit, or an overlay on any of them."""

import bisect
import enum
import hashlib
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Concatenate, NamedTuple, TypeVar

from agentdiet.common import globs, limits, paths
from agentdiet.common.caching import Memo, result_of
from agentdiet.common.errors import Unreadable
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.common.text import Text
from agentdiet.snapshot.history import History

T = TypeVar("T")


class Presence(enum.Enum):
    YES = enum.auto()
    NO = enum.auto()
    UNKNOWN = enum.auto()  # git-ignored, in a submodule or outside the repository


class Gap(NamedTuple):
    """Something that a check needed and could not read."""

    path: str  # "" if it is no one file
    reason: str
    affects_totals: bool = False

    @property
    def message(self) -> str:
        return f"{self.path} was not read: {self.reason}" if self.path else self.reason


class Tree:
    """The paths of a snapshot, indexed on demand. Overlays that keep the paths share one."""

    def __init__(
        self,
        files: Iterable[str],
        links: Mapping[str, str],
        submodules: Collection[str] = (),
        untracked: Collection[str] = (),
    ) -> None:
        self._given = list(files)  # git's order is nearly ours, which makes sorting quick
        self.files = frozenset(self._given)  # symlinks included
        self.links = links
        self.submodules = frozenset(submodules)
        self.untracked = frozenset(untracked)  # the files that another clone may lack

    @cached_property
    def ordered(self) -> list[str]:
        return sorted(self._given if len(self._given) == len(self.files) else self.files)

    @cached_property
    def text(self) -> str:
        """All paths, for a quick search."""
        return "\n".join([*self.ordered, *self.submodules])

    @cached_property
    def digest(self) -> bytes:
        parts = "\0".join([*self.ordered, ascii([sorted(self.submodules), *self.links.items()])])
        return hashlib.sha256(parts.encode(errors="surrogatepass")).digest()

    @cached_property
    def folders(self) -> set[str]:
        folders = {""}
        for folder in {path.rpartition("/")[0] for path in self.files} | self.submodules:
            while folder not in folders:
                folders.add(folder)
                folder = folder.rpartition("/")[0]
        return folders

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in [*self.ordered, *sorted(self.folders)[1:]]:
            name = path.rpartition("/")[2]
            key = name.lower() if name.isascii() else paths.folded(name)
            index.setdefault(key, []).append(path)
        return index

    @cached_property
    def suffixes(self) -> set[str]:
        return {name[name.rfind(".") :] for name in self.by_name}

    def is_in_submodule(self, path: str) -> bool:
        return bool(self.submodules) and not self.submodules.isdisjoint(paths.lineage(path))

    def starting(self, start: str) -> list[str]:
        first = bisect.bisect_left(self.ordered, start)
        last = bisect.bisect_right(self.ordered, start, first, key=lambda path: path[: len(start)])
        return self.ordered[first:last]

    def below(self, folder: str) -> list[str]:
        if not folder:
            return self.ordered
        # "0" is the character after "/".
        first, last = (bisect.bisect_left(self.ordered, folder + end) for end in "/0")
        return self.ordered[first:last]


class Snapshot(Memo):
    """What is `cached` here outlasts an edit, so it may rest only on paths and history."""

    def __init__(
        self,
        tree: Tree,
        read: Callable[[str], bytes],
        history: History | None = None,
        gaps: Sequence[Gap] = (),
    ) -> None:
        self.tree = tree
        self.read = read  # takes a real path; raises Unreadable
        self.history = history or History()
        self.gaps = gaps
        self.unreadable_ignore_files: dict[str, str] = {}
        self._ignore_rules: dict[str, IgnoreRules] = {}

    def remembered(self, compute: Callable[Concatenate["Snapshot", ...], T], *given: Hashable) -> T:
        """Like `cached`, and kept between runs: for plain values that rest only on the paths."""
        found: T = self.cached(_remembered, compute, *given)
        return found

    def reread(self, read: Callable[[str], bytes], changed: Iterable[str]) -> "Snapshot":
        """The same paths and history, with other text in the `changed` files."""
        other = Snapshot(self.tree, read, self.history, self.gaps)
        linked = {self.resolve(link) for link in self.tree.links if link.endswith("ignore")}
        if not any(path.endswith("ignore") or path in linked for path in changed):
            other._ignore_rules, other._cached = self._ignore_rules, self._cached
            other.unreadable_ignore_files = self.unreadable_ignore_files
        return other

    def frozen(self) -> "Snapshot":
        """This snapshot, with each file staying as it was when it was first read."""
        return self.reread(cache(self.read), ())

    def resolve(self, path: str) -> str | None:
        """Follow symlinks. None if they loop or leave the repository; the result may not exist."""
        if self.tree.links:
            return self.cached(Snapshot._through_links, path)
        return None if paths.is_outside(path) else path

    def _through_links(self, path: str) -> str | None:
        links = self.tree.links
        for _ in range(limits.LINK_HOPS):
            if paths.is_outside(path):
                return None
            if path in self.tree.files and path not in links:
                return path
            link = next((step for step in paths.lineage(path) if step in links), None)
            if link is None:
                return path
            if links[link].startswith("/"):
                return None
            path = paths.join(paths.parent(link), links[link], path[len(link) + 1 :])
        return None

    def is_file(self, path: str) -> bool:
        return self.resolve(path) in self.tree.files

    def is_folder(self, path: str) -> bool:
        return self.resolve(path) in self.tree.folders

    def exists(self, path: str) -> bool:
        real = self.resolve(path)
        return real in self.tree.files or real in self.tree.folders

    def presence(self, path: str) -> Presence:
        if self.exists(path):
            return Presence.YES
        real = self.resolve(path)
        if real is None or self.tree.is_in_submodule(real):
            return Presence.UNKNOWN
        return Presence.UNKNOWN if self.is_ignored(real) else Presence.NO

    def named(self, name: str) -> list[str]:
        """Files, links and folders with this last part, in any letter case."""
        return self.tree.by_name.get(paths.folded(name), [])

    def walk(self, folder: str) -> list[str]:
        """The files below a folder by the names seen through it. Broken links are included."""
        return list(self.cached(Snapshot._walked, folder))

    def _walked(self, folder: str) -> list[str]:
        return sorted(self._walk(folder, set()))

    def _walk(self, folder: str, entered: set[str]) -> Iterator[str]:
        real = self.resolve(folder)
        if real is None or real in entered:
            return
        entered.add(real)
        for path in self.tree.below(real):
            seen = path if real == folder else paths.join(folder, path[len(real) :].lstrip("/"))
            if path in self.tree.links and self.is_folder(path):
                yield from self._walk(seen, entered)
            else:
                yield seen

    def glob(self, pattern: str, ignore_case: bool = False) -> Iterator[str]:
        """The files that a pattern, anchored at the root, matches."""
        for plain in globs.expand_braces(pattern) or ():
            folder = "" if ignore_case else globs.fixed_folder(plain)
            linked = self.resolve(folder) != folder
            start = "" if ignore_case else globs.fixed_start(plain)
            candidates = self.walk(folder) if linked else self.tree.starting(start)
            yield from filter(globs.compiled(plain, ignore_case).fullmatch, candidates)

    def is_ignored(self, path: str) -> bool:
        """Whether the repository's own .gitignore files cover a path, as a file or a folder.

        A user's global ignore file is left out, so that everyone gets the same findings.
        """
        return self.cached(Snapshot._is_ignored, path)

    def _is_ignored(self, path: str) -> bool:
        for folder in reversed(paths.lineage(paths.parent(path))):
            verdict = self.ignore_rules(paths.join(folder, ".gitignore")).verdict(
                path[len(folder) :].lstrip("/")
            )
            if verdict is not None:
                return verdict
        return False

    def ignore_rules(self, path: str) -> IgnoreRules:
        if path not in self._ignore_rules:
            real = self.resolve(path)
            try:
                text = Text(self.read(real)).content if real and real in self.tree.files else ""
            except Unreadable as error:
                text, self.unreadable_ignore_files[path] = "", str(error)
            self._ignore_rules[path] = IgnoreRules(text.split("\n"))
        return self._ignore_rules[path]

    def all_tracked(self) -> "Snapshot":
        """This snapshot as it would be after `git add --all`."""
        tree = Tree(self.tree.files, self.tree.links, self.tree.submodules)
        return Snapshot(tree, self.read, self.history, self.gaps)

    def overlay(
        self, changes: Mapping[str, bytes | None], renames: Iterable[tuple[str, str]] = ()
    ) -> "Snapshot":
        """This snapshot with files written (by real path) or, for None, removed."""
        tree = self.tree
        gone = {path for path, data in changes.items() if data is None}
        if gone or not tree.files.issuperset(changes):
            links = {path: to for path, to in tree.links.items() if path not in changes}
            untracked = tree.untracked.union(new for old, new in renames if old in tree.untracked)
            tree = Tree(tree.files.union(changes) - gone, links, tree.submodules, untracked - gone)

        read_unchanged = self.read  # holding `self` would keep all that it has cached

        def read(path: str) -> bytes:
            data = changes.get(path)
            return read_unchanged(path) if data is None else data

        if tree is self.tree:
            return self.reread(read, changes)
        return Snapshot(tree, read, self.history, self.gaps)


def _remembered(snapshot: Snapshot, compute: Callable[..., T], *given: Hashable) -> T:
    return result_of(compute, (snapshot.tree.digest, given), lambda: compute(snapshot, *given))
