"""Finds identifiers in the source, today and in the past, without a parser for any language.

Searching every file is slow, so the cache keeps one file that holds each name. From one commit to
the next, only the files that changed are searched again.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import NamedTuple

from agentdiet.common import limits
from agentdiet.repository import disk
from agentdiet.repository.listing import Listing
from agentdiet.repository.log import FileChange, Log, Timeline
from agentdiet.repository.uncommitted import Uncommitted, UncommittedOnDisk
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Loss

MAX_MOVES_FOLLOWED = 6
MAX_COMMITS_SEARCHED = 16
# A name that more files declare is a framework's convention, as a fixture of tests soon is.
MAX_DECLARING_FILES, MAX_DECLARING_TESTS = 8, 2

File = tuple[str, bytes | None]


class Missing(NamedTuple):
    removed: dict[str, Loss]  # declared at the commit, and removed by the uncommitted change
    absent: set[str]  # not there at the commit either


def search(log: Log, commit: str, uncommitted: Uncommitted | None, names: set[str]) -> Missing:
    """Those of the names that no source file holds."""
    changes = _searched(uncommitted.changes(commit)) if uncommitted else []
    lost, absent = _lacking(log, commit, uncommitted, changes, names)
    if not uncommitted or not lost:
        return Missing({}, absent)
    removed = {}
    for name, declaring in _declaring(log, lost, [changes])[0].items():
        new_name = _new_name(
            log, name, declaring[0], changes, lambda c: uncommitted.content(c.path)
        )
        removed[name] = Loss("", declaring[0].path, new_name)
    return Missing(removed, absent)


def present(log: Log, commit: str, uncommitted: Uncommitted | None, names: set[str]) -> set[str]:
    changes = _searched(uncommitted.changes(commit)) if uncommitted else []
    return names.difference(*_lacking(log, commit, uncommitted, changes, names))


def known_holders(log: Log, names: Iterable[str]) -> dict[str, str]:
    """For each name, a file that held it when it was last searched for, or ""."""
    with log.answers("holders") as known:
        return {name: known.get("holders", {}).get(name, "") for name in names}


def _lacking(
    log: Log,
    commit: str,
    uncommitted: Uncommitted | None,
    changes: list[FileChange],
    names: set[str],
) -> tuple[set[str], set[str]]:
    """The names that the uncommitted changes remove, and those that were absent before."""
    changed = {change.path for change in changes}
    stale = changed if isinstance(uncommitted, UncommittedOnDisk) else None
    holders = _holders(log, commit, names, stale)
    unsure = {name for name in names if not holders[name] or holders[name] in changed}
    if uncommitted and unsure:
        unsure -= _first_holders(unsure, ((p, uncommitted.content(p)) for p in changed)).keys()
        # A file that has grown too large to search may still hold its names.
        kept = {change.path for change in changes if change.new_id} & {holders[n] for n in unsure}
        unknown = {path for path in kept if uncommitted.content(path) is None}
        unsure = {name for name in unsure if holders[name] not in unknown}
    absent = {name for name in unsure if not holders[name]}
    lost = unsure - absent
    return lost - _first_holders(lost, _files_at(log, commit, stale, changed)).keys(), absent


def trace(
    log: Log, timeline: Timeline, asked: Collection[tuple[int | None, str]]
) -> dict[tuple[int | None, str], Loss]:
    """When each absent name went. It comes with the index of the commit that wrote it, if any.

    Reading every old version of every file takes many seconds, so only some commits are searched:
    the one that wrote the name, and others at even distances that stay put as history grows.
    """
    count = len(timeline.commits)
    spaced = range(0, count - 1, 1 << (count // MAX_COMMITS_SEARCHED).bit_length())
    starts = {(at, name): [*([] if at is None else [at]), *spaced[::-1]] for at, name in asked}
    declared = _declared(
        log, timeline, {(at, key[1]) for key, each in starts.items() for at in each}
    )
    losses = {}
    for (written, name), each in starts.items():
        at = next((at for at in each if declared[at, name]), None)
        if at is not None and (loss := _loss(log, timeline, at, name, declared[at, name])):
            is_older = written is None or timeline.commits.index(loss.commit) <= written
            losses[written, name] = loss._replace(is_older=is_older)
    return losses


def _declared(
    log: Log, timeline: Timeline, asked: set[tuple[int, str]]
) -> dict[tuple[int, str], str]:
    """A file that declared each absent name at the commit with the given index, or ""."""
    commits = timeline.commits
    with log.answers("declared") as known:
        new = [(at, name) for at, name in asked if name not in known.get(commits[at], ())]
        starts = sorted({at for at, _ in new})
        # A name that is absent now can only have been in files that have changed since.
        since = log.changes_since([commits[at] for at in starts], commits[-1]) if starts else []
        diffs = list(map(_searched, since))
        found = dict(zip(starts, _declaring(log, {name for _, name in new}, diffs), strict=True))
        added = {commits[at]: dict(known.get(commits[at], {})) for at in starts}
        for at, name in new:
            added[commits[at]][name] = next((c.path for c in found[at].get(name, ())), "")
        known.update(added)
        return {(at, name): known[commits[at]][name] for at, name in asked}


def _loss(log: Log, timeline: Timeline, at: int, name: str, path: str) -> Loss | None:
    """Follows a name from file to file, up to the commit that removed it."""
    commits, word = timeline.commits, name.encode()

    def lacks_name(commit: str) -> bool:
        return not identifiers.has_word(log.file_at(commit, path) or b"", word)

    for _ in range(MAX_MOVES_FOLLOWED):
        log.will_read_versions(commits[-1], [path])
        at = timeline.turning_point(at, lacks_name)
        changes = _searched(log.changes(commits[at - 1], commits[at]))
        reverse = [FileChange(change.path, change.new_id, change.old_id) for change in changes]
        moved = _declaring(log, {name}, [reverse])[0].get(name)
        if not moved:
            break
        path = moved[0].path
    code = [c.new_id for c in changes if c.new_id and identifiers.may_declare(c.path)]
    if None in log.contents(code):
        return None  # it may be in a file that is too large to search
    origin = next((change for change in changes if change.path == path), FileChange(path, "", ""))
    new_name = _new_name(log, name, origin, changes, lambda c: _content(log, c.new_id))
    return Loss(commits[at], path, new_name)


def _new_name(
    log: Log,
    name: str,
    origin: FileChange,
    changes: list[FileChange],
    read: Callable[[FileChange], bytes | None],
) -> str:
    """Looks in the same file or, if that went too, in the files that were added."""
    added = [change for change in changes if not change.old_id][:200]
    successors = [read(origin)] if origin.new_id else list(map(read, added))
    return identifiers.new_name(name, _content(log, origin.old_id), successors)


def _holders(log: Log, commit: str, names: set[str], stale: set[str] | None) -> dict[str, str]:
    """For each name, one file that holds it at a commit, or "" if none does."""
    with log.answers("holders") as known:
        holders: dict[str, str] = dict(known.get("holders", {}))
        if holders and known["commit"] != commit:
            holders = _carried_over(log, known["commit"], commit, holders)
        if new := names - holders.keys():
            holders |= dict.fromkeys(new, "") | _first_holders(new, _files_at(log, commit, stale))
        known.update(commit=commit, holders=holders)
    return holders


def _carried_over(log: Log, old: str, new: str, holders: dict[str, str]) -> dict[str, str]:
    """What is still known at another commit."""
    if not log.git.commit(old):
        return {}
    changes = _searched(log.changes(old, new))
    changed = {change.path for change in changes}
    unsure = {name for name, holder in holders.items() if not holder or holder in changed}
    found = _first_holders(unsure, _stored(log, {c.path: c.new_id for c in changes if c.new_id}))
    return {name: holder for name, holder in holders.items() if holder not in changed} | found


def _files_at(
    log: Log, commit: str, stale: set[str] | None, skipped: Collection[str] = ()
) -> Iterator[File]:
    """The source files of a commit. They are read from the disk where it has them, for speed.

    `stale` has those that differ on disk, if that is known.
    """
    on_disk = UncommittedOnDisk(log)
    listing = Listing(log.git.run("ls-tree", "-r", "-z", "--full-tree", commit))
    if stale is None:
        stale = set(listing.paths if log.git.is_bare else (c.path for c in on_disk.changes(commit)))
    others = {*listing.with_mode("120000"), *listing.with_mode("160000"), *skipped}
    from_git = {}
    for path in listing.paths:
        if path not in others and identifiers.is_searched(path):
            data = None if path in stale else on_disk.content(path)
            if data is None and (path in stale or not _is_too_large(log, path)):
                from_git[path] = listing.object_id(path) or ""
            yield path, data
    yield from _stored(log, from_git)


def _is_too_large(log: Log, path: str) -> bool:
    try:
        return os.path.getsize(disk.location(log.git.root, path)) > limits.SEARCHED_FILE_BYTES
    except OSError:
        return False


def _stored(log: Log, ids: dict[str, str]) -> Iterator[File]:
    yield from zip(ids, log.contents(list(ids.values())), strict=True)


def _first_holders(names: set[str], files: Iterable[File]) -> dict[str, str]:
    finder, found = None, dict[str, str]()
    for path, data in files if names else ():
        finder = finder or identifiers.Finder(names)
        if data and (taken := finder.take(data)):
            found |= dict.fromkeys(taken, path)
            if len(found) == len(names):
                break
    return found


def _declaring(
    log: Log, names: set[str], diffs: list[list[FileChange]]
) -> list[dict[str, list[FileChange]]]:
    """For each diff, the files whose old version declares each name."""
    blobs = {c.old_id: c.path for diff in diffs for c in diff if identifiers.may_declare(c.path)}
    blobs.pop("", None)
    ids = sorted(blobs if names else (), key=blobs.__getitem__)
    finder = identifiers.Finder(names)
    declared = {
        object_id: finder.declared_in(blobs[object_id], data or b"")
        for object_id, data in zip(ids, log.contents(ids), strict=True)
    }
    found = []
    for diff in diffs:
        by_name: dict[str, list[FileChange]] = {}
        for change in diff:
            for name in declared.get(change.old_id, ()):
                by_name.setdefault(name, []).append(change)
        found.append({n: c for n, c in by_name.items() if n.isupper() or not _is_convention(c)})
    return found


def _is_convention(declaring: list[FileChange]) -> bool:
    tests = sum("test" in change.path.lower() for change in declaring)
    return len(declaring) > MAX_DECLARING_FILES or tests > MAX_DECLARING_TESTS


def _content(log: Log, object_id: str) -> bytes | None:
    return log.content(object_id) if object_id else None


def _searched(changes: list[FileChange]) -> list[FileChange]:
    return [change for change in changes if identifiers.is_searched(change.path)]
