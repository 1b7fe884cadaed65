"""Where the home folder's paths lie, and the sizes of the agents' stores. No file is opened."""

import os
import stat
import time
from collections.abc import Callable, Collection, Iterator

from agentdiet.common import paths
from agentdiet.usage.home.layouts import HOMES, MOVED, SHARED_STORES
from agentdiet.usage.home.stores import Store, StoreEntry

_DAY = 24 * 60 * 60


def moved(path: str) -> str:
    """A path from `layouts`, starting with the variable that moves it if that is set."""
    for usual, other in MOVED.items():
        if paths.is_within(path, usual) and os.environ.get(other[1:].partition("/")[0]):
            return other + path[len(usual) :]
    return path


def location(path: str) -> str:
    """Where a path that starts with "~" or with a variable lies on this machine."""
    first, *rest = path.split("/")
    return os.path.join(os.path.expanduser(os.environ[first[1:]] if first != "~" else "~"), *rest)


def agents_here() -> list[str]:
    """The agents that have a store on this machine."""
    return [
        agent
        for agent, home in HOMES.items()
        if any(os.path.lexists(location(moved(path))) for path in home.stores)
    ]


def stores(
    agents: Collection[str] = (), progress: Callable[[int], None] = lambda files: None
) -> list[Store]:
    """The stores of these agents, or of all. `progress` gets the number of files in each folder."""
    wanted = {
        moved(path): agent
        for agent, home in HOMES.items()
        if not agents or agent in agents
        for path in home.stores
    }
    wanted |= dict.fromkeys(map(moved, SHARED_STORES), "")
    found = [
        Store(agent, path, sorted(_entries(path, progress), key=lambda e: (-e.bytes, e.name)))
        for path, agent in wanted.items()
        if paths.parent(path) not in wanted and os.path.lexists(location(path))
    ]
    return sorted((store for store in found if store.entries), key=lambda store: -store.bytes)


def _entries(store: str, progress: Callable[[int], None]) -> Iterator[StoreEntry]:
    where = location(store)
    try:
        names = None if os.path.islink(where) else os.listdir(where)
    except OSError:
        names = None
    if names is None:
        yield _measure(where, paths.name(store), progress)
    for name in names or ():
        yield _measure(os.path.join(where, name), name, progress)


def _measure(where: str, name: str, progress: Callable[[int], None]) -> StoreEntry:
    try:
        status = os.lstat(where)
    except OSError:
        return StoreEntry(name, False, False, 0, 0, 0, unreadable=1)
    if _is_link(status):
        return StoreEntry(name, False, True, 0, 0, 0)
    if not stat.S_ISDIR(status.st_mode):
        return StoreEntry(name, False, False, 1, status.st_size, _days_since(status.st_mtime))
    files = size = unreadable = 0
    newest = 0.0
    waiting = [where]
    while waiting:
        before = files
        for path, child in _children(waiting.pop()):
            if child is None:
                unreadable += 1
            elif _is_link(child):
                continue
            elif stat.S_ISDIR(child.st_mode):
                waiting.append(path)
            else:
                files, size, newest = files + 1, size + child.st_size, max(newest, child.st_mtime)
        progress(files - before)
    idle_days = _days_since(newest or status.st_mtime)
    return StoreEntry(name, True, False, files, size, idle_days, unreadable)


def _children(folder: str) -> Iterator[tuple[str, os.stat_result | None]]:
    """None stands for what cannot be looked at."""
    try:
        with os.scandir(folder) as listing:
            for entry in listing:
                try:
                    yield entry.path, entry.stat(follow_symlinks=False)
                except FileNotFoundError:  # a running agent has just removed it
                    continue
    except OSError:
        yield folder, None


def _is_link(status: os.stat_result) -> bool:
    is_junction = getattr(status, "st_reparse_tag", 0) == 0xA0000003  # on Windows
    return stat.S_ISLNK(status.st_mode) or is_junction


def _days_since(moment: float) -> int:
    return max(0, int(time.time() - moment) // _DAY)
