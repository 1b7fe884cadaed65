"""A work tree that keeps up with the disk by itself, since not every editor watches files.

A folder's time changes when a file in it comes or goes, so looking at the folders and at the
files that were read shows nearly every change without asking git.
"""

import os
import threading
import time
from collections.abc import Callable, Iterable

from agentdiet.common import paths
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.documents.store import AGENT_FOLDERS
from agentdiet.repository import checkout, disk
from agentdiet.repository.cache import Cache
from agentdiet.repository.disk import Stamp
from agentdiet.repository.folders import walk
from agentdiet.rewrite import writer
from agentdiet.snapshot.view import Snapshot, Tree

_LOOK_SECONDS, _LIST_SECONDS, _SETTLE_SECONDS = 1.0, 15.0, 0.1
_IDLE_PER_WORK = 100  # in a large repository, poll less often, to use at most 1% of a core
_CLOCK_STEP_NS = 2 * 10**9  # of the coarsest file systems
_GIT_STATE = ("HEAD", "index", "logs/HEAD", "info/exclude", "shallow")


class WorkTree:
    def __init__(self, root: str, cache: Cache, on_change: Callable[[], None]) -> None:
        self.root = root
        self.version = 0
        self.snapshot = _empty()
        self.problem = ""
        self._cache, self._on_change = cache, on_change
        self._repository: checkout.Repository | None = None
        self._git_stamps: dict[bytes, Stamp] = {}
        self._stamps: dict[bytes, Stamp] = {}
        self._contents: dict[str, tuple[Stamp, bytes | str]] = {}  # a string says why not
        self._wake = threading.Event()
        self._looking = threading.Lock()
        self._must_list = self._is_closed = False
        self._list()
        threading.Thread(target=self._watch, daemon=True).start()

    def read(self, path: str) -> bytes:
        entry = self._contents.get(path)
        if entry is None:
            stamp = disk.stamp(disk.location(self.root, path))
            try:
                entry = stamp, self.snapshot.read(path)
            except Unreadable as error:
                entry = stamp, str(error)
            self._contents[path] = entry
        if isinstance(entry[1], str):
            raise Unreadable(entry[1])
        return entry[1]

    def with_personal(self, snapshot: Snapshot) -> Snapshot:
        if self._repository is None or _is_too_large(self.root):
            return snapshot
        return self._repository.with_personal(snapshot)

    def obstacle(self, path: str) -> str:
        return writer.obstacle(self._repository, self.snapshot, path) if self._repository else ""

    def refresh_soon(self, has_new_files: bool = False) -> None:
        """Look soon: the editor has seen something happen."""
        self._must_list |= has_new_files
        self._wake.set()

    def refresh(self, asks_git: bool = True) -> None:
        """Catch up with the disk now. Only git can say that a source file was edited."""
        with self._looking:
            stale = self._stale_files()
            has_changed = bool(stale) or self._has_git_moved(asks_git)
            if not (has_changed or self._must_list or _differ(self._stamps)):
                return
            self._must_list = False
            differs = self._list(keeps_history=not has_changed)
            for path in stale:
                del self._contents[path]
            if differs or has_changed:
                self.version += 1
                self._on_change()

    def _stale_files(self) -> list[str]:
        read = self._contents.copy().items()
        return [p for p, (stamp, _) in read if disk.stamp(disk.location(self.root, p)) != stamp]

    def _has_git_moved(self, asks_git: bool) -> bool:
        return _differ(self._git_stamps) or (asks_git and self.snapshot.history.is_outdated())

    def close(self) -> None:
        self._is_closed = True
        self._wake.set()

    def _watch(self) -> None:
        pause, listed = _LOOK_SECONDS, time.monotonic()
        while True:
            if is_woken := self._wake.wait(pause):
                time.sleep(_SETTLE_SECONDS)
            self._wake.clear()
            if self._is_closed:
                return
            # A file in a folder that was empty, or a change of git's own settings, shows only so.
            if time.monotonic() - listed > pause * _LIST_SECONDS / _LOOK_SECONDS:
                self._must_list, listed = True, time.monotonic()
            before, started = self.snapshot, time.thread_time()
            self.refresh(asks_git=is_woken or self._must_list)
            if self.snapshot is before:
                pause = max(_LOOK_SECONDS, (time.thread_time() - started) * _IDLE_PER_WORK)

    def _list(self, keeps_history: bool = False) -> bool:
        """Take the list of files anew, and say whether it differs."""
        started, old = time.time_ns(), self.snapshot.tree
        try:
            new, problem = self._snapshot(), ""
        except (UserError, OSError) as error:
            new, problem = _empty(), str(error)
        tree = new.tree
        parts = ("files", "links", "submodules", "untracked")
        differs = any(getattr(tree, part) != getattr(old, part) for part in parts)
        tree = tree if differs else old  # which keeps its indexes
        history = self.snapshot.history if keeps_history and not differs else new.history
        self.snapshot, self.problem = Snapshot(tree, new.read, history, new.gaps), problem
        ignore_files = (path for path in tree.files if path.endswith(".gitignore"))
        places = [disk.location(self.root, path) for path in (*tree.folders, *ignore_files)]
        self._stamps = {where: disk.stamp(where) for where in places}
        # What changed while the list was taken may be missing from it.
        stamps = filter(None, self._stamps.values())
        self._must_list |= any(abs(stamp[0] - started) < _CLOCK_STEP_NS for stamp in stamps)
        return differs

    def _snapshot(self) -> Snapshot:
        if self._repository is None or self._repository.git is None:
            self._repository = checkout.discover(self.root, self._cache)
            self._git_stamps = dict.fromkeys(_git_files(self._repository))
        self._git_stamps = {where: disk.stamp(where) for where in self._git_stamps}
        if _is_too_large(self.root):
            return _shallow_snapshot(self.root)
        return self._repository.work_tree()


def _differ(stamps: dict[bytes, Stamp]) -> bool:
    return any(disk.stamp(where) != stamp for where, stamp in stamps.items())


def _empty() -> Snapshot:
    def read(path: str) -> bytes:
        raise Unreadable("does not exist")

    return Snapshot(Tree((), {}), read)


def _git_files(found: checkout.Repository) -> list[bytes]:
    options = [word for name in _GIT_STATE for word in ("--git-path", name)]
    listed = found.git.attempt("rev-parse", *options) if found.git else None
    return [disk.location(found.root, path) for path in (listed or "").split("\n") if path]


def _is_too_large(folder: str) -> bool:
    """The home folder, or the top of a disk."""
    return folder in (os.path.realpath(os.path.expanduser("~")), os.path.dirname(folder))


def _shallow_snapshot(root: str) -> Snapshot:
    """A folder too large to walk: its own files, and what agents keep for themselves in it."""
    files, opaque = _entries(root, "")
    for folder in AGENT_FOLDERS.intersection(opaque):
        own, inner = _entries(root, folder)
        files += own
        opaque.remove(folder)
        for path in inner:
            if paths.name(path) in ("agents", "commands", "rules", "skills", "steering"):
                files += walk(root, path).files
            else:
                opaque.append(path)
    links = {path: to for path in files if (to := disk.link_target(root, path))}
    return Snapshot(Tree(files, links, opaque), lambda path: disk.read(disk.location(root, path)))


def _entries(root: str, folder: str) -> tuple[list[str], list[str]]:
    """The files and the folders right inside a folder."""

    def named(entries: Iterable[os.DirEntry[bytes]]) -> list[str]:
        return [paths.join(folder, e.name.decode(errors="surrogateescape")) for e in entries]

    with os.scandir(disk.location(root, folder)) as listing:
        entries = list(listing)
    folders = {entry for entry in entries if entry.is_dir(follow_symlinks=False)}
    return named(entry for entry in entries if entry not in folders), named(folders)
