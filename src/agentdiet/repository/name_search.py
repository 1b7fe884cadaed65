"""Finds identifiers in the source, today and in the past, without a parser for any language.

Searching every file is slow, so the cache keeps one file that holds each name. From one commit to
the next, only the files that changed are searched again.
"""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from agentdiet.common import limits
from agentdiet.repository import disk
from agentdiet.repository.git import Git
from agentdiet.repository.listing import Listing
from agentdiet.repository.log import FileChange, Log, Timeline
from agentdiet.repository.uncommitted import Uncommitted, UncommittedOnDisk
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Loss

MAX_MOVES_FOLLOWED = 6
MAX_COMMITS_SEARCHED = 16
MAX_VERSIONS_FOR_ONE_GIT = 500
# A name that more files declare is a framework's convention, as a fixture of tests soon is.
MAX_DECLARING_FILES, MAX_DECLARING_TESTS = 8, 2

File = tuple[str, bytes | None]


class SourceCode:
    """The source files of a commit, with what has changed since."""

    def __init__(self, log: Log, commit: str, uncommitted: Uncommitted | None = None) -> None:
        self._log, self._commit, self._uncommitted = log, commit, uncommitted

    @cached_property
    def _changes(self) -> list[FileChange]:
        return _searched(self._uncommitted.changes(self._commit)) if self._uncommitted else []

    def _changed_content(self, change: FileChange) -> bytes | None:
        return self._uncommitted.content(change.path) if self._uncommitted else None

    def present(self, names: set[str]) -> set[str]:
        return names.difference(*self.lacking(names))

    def lacking(self, names: set[str]) -> tuple[set[str], set[str]]:
        """The names that the uncommitted changes remove, and those that were absent before."""
        holders, changed = self._holders(names), {change.path for change in self._changes}
        unsure = {name for name in names if not holders[name] or holders[name] in changed}
        files = ((change.path, self._changed_content(change)) for change in self._changes)
        unsure -= _first_holders(unsure, files).keys()
        absent = {name for name in unsure if not holders[name]}
        lost = {name for name in unsure - absent if not self._is_too_large_now(holders[name])}
        return lost - _first_holders(lost, self._committed(changed)).keys(), absent

    def _is_too_large_now(self, path: str) -> bool:
        """Such a file is not searched, and may still hold its names."""
        kept = (change for change in self._changes if change.path == path and change.new_id)
        return any(self._changed_content(change) is None for change in kept)

    def removals(self, lost: set[str]) -> dict[str, Loss]:
        """Of the names that the uncommitted changes remove, those that the commit declared."""
        log, changes = self._log, self._changes
        return {
            name: Loss("", first.path, _new_name(log, name, first, changes, self._changed_content))
            for name, (first, *_) in next(_declaring(log, lost, [changes])).items()
        }

    def _holders(self, names: set[str]) -> dict[str, str]:
        """For each name, one file that holds it at the commit, or "" if none does."""
        with self._log.answers("holders") as known:
            holders: dict[str, str] = known.get("holders", {})
            if holders and known["commit"] != self._commit:
                holders = _carried_over(self._log, known["commit"], self._commit, holders)
            if new := names - holders.keys():
                holders = holders | dict.fromkeys(new, "") | _first_holders(new, self._committed())
            known.update(commit=self._commit, holders=holders)
        return holders

    def _committed(self, skipped: Collection[str] = ()) -> Iterator[File]:
        """The commit's files. They are read from the disk where it has them, for speed."""
        log, on_disk = self._log, UncommittedOnDisk(self._log)
        listed = log.git.start("ls-tree", "-r", "-z", "--full-tree", self._commit)
        is_bare = not self._uncommitted and log.git.is_bare
        differing = None if is_bare else on_disk.changes(self._commit)
        listing = Listing(listed.output())
        stale = set(listing.paths) if differing is None else {each.path for each in differing}
        others = {*listing.with_mode("120000"), *listing.with_mode("160000"), *skipped}
        from_git = {}
        for path in filter(identifiers.is_searched, listing.paths):
            if path not in others:
                data = None if path in stale else on_disk.content(path)
                if data is None and (path in stale or not _is_too_large(log, path)):
                    from_git[path] = listing.object_id(path) or ""
                yield path, data
        yield from _stored(log, from_git)


def known_holders(log: Log, names: Iterable[str]) -> dict[str, str]:
    """For each name, a file that held it when it was last searched for, or ""."""
    with log.answers("holders") as known:
        return {name: known.get("holders", {}).get(name, "") for name in names}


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
    wanted = {(at, name) for (_, name), each in starts.items() for at in each}
    declared, losses = _declared(log, timeline.commits, wanted), {}
    for (written, name), each in starts.items():
        at = next((at for at in each if declared[at, name]), None)
        if at is not None and (loss := _loss(log, timeline, at, name, declared[at, name])):
            is_older = written is None or timeline.commits.index(loss.commit) <= written
            losses[written, name] = loss._replace(is_older=is_older)
    return losses


def _declared(
    log: Log, commits: list[str], asked: set[tuple[int, str]]
) -> dict[tuple[int, str], str]:
    """A file that declared each absent name at the commit with the given index, or ""."""
    with log.answers("declared") as known:
        new: dict[int, set[str]] = {}
        for at, name in asked:
            if name not in known.get(commits[at], ()):
                new.setdefault(at, set()).add(name)
        # A name that is absent now can only have been in files that have changed since.
        starts = sorted(new, reverse=True)
        steps = log.changes_between([commits[at] for at in (-1, *starts)])
        found = _declaring(log, set().union(*new.values()), steps)
        for at, declaring in zip(starts, found, strict=True):
            first = {name: declaring[name][0].path if name in declaring else "" for name in new[at]}
            known[commits[at]] = known.get(commits[at], {}) | first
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
        moved = next(_declaring(log, {name}, [reverse])).get(name)
        if not moved:
            break
        path = moved[0].path
    code = [c.new_id for c in changes if c.new_id and identifiers.may_declare(c.path)]
    if None in log.contents(code):
        return None  # it may be in a file that is too large to search
    origin = next((change for change in changes if change.path == path), FileChange(path, "", ""))
    new_name = _new_name(log, name, origin, changes, lambda change: log.content(change.new_id))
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
    return identifiers.new_name(name, log.content(origin.old_id), successors)


def _carried_over(log: Log, old: str, new: str, holders: dict[str, str]) -> dict[str, str]:
    """What is still known at another commit."""
    if not log.git.commit(old):
        return {}
    changes = _searched(log.changes(old, new))
    changed = {change.path for change in changes}
    unsure = {name for name, holder in holders.items() if not holder or holder in changed}
    found = _first_holders(unsure, _stored(log, {c.path: c.new_id for c in changes if c.new_id}))
    return {name: holder for name, holder in holders.items() if holder not in changed} | found


def _is_too_large(log: Log, path: str) -> bool:
    try:
        return os.path.getsize(disk.location(log.git.root, path)) > limits.SEARCHED_FILE_BYTES
    except OSError:
        return False


def _stored(log: Log, ids: dict[str, str]) -> Iterator[File]:
    yield from zip(ids, log.contents(list(ids.values())), strict=True)


def _first_holders(names: set[str], files: Iterable[File]) -> dict[str, str]:
    finder, found = identifiers.Finder(names), dict[str, str]()
    for path, data in files if names else ():
        if data and (taken := finder.take(data)):
            found |= dict.fromkeys(taken, path)
            if len(found) == len(names):
                break
    return found


def _declaring(
    log: Log, names: set[str], steps: list[list[FileChange]]
) -> Iterator[dict[str, list[FileChange]]]:
    """Undoes each diff in turn, and then gives the files changed so far that declare each name."""
    steps = [_searched([c for c in step if identifiers.may_declare(c.path)]) for step in steps]
    files = {change.old_id: change.path for step in steps for change in step if change.old_id}
    declared = _declarations(log, names, files) if names else {}
    undone: dict[str, FileChange] = {}
    for step in steps:
        undone |= {c.path: c for c in step if c.old_id in declared or c.path in undone}
        yield _by_name(sorted(undone.values()), declared)


def _by_name(
    changes: list[FileChange], declared: dict[str, set[str]]
) -> dict[str, list[FileChange]]:
    found: dict[str, list[FileChange]] = {}
    for change in changes:
        for name in declared.get(change.old_id, ()):
            found.setdefault(name, []).append(change)
    return {
        name: each for name, each in found.items() if name.isupper() or not _is_convention(each)
    }


def _declarations(log: Log, names: set[str], files: dict[str, str]) -> dict[str, set[str]]:
    """By object id, the names that old versions of files declare."""

    def search(reader: Log, ids: list[str]) -> dict[str, set[str]]:
        finder, versions = identifiers.Finder(names), zip(ids, reader.contents(ids), strict=True)
        found = ((each, finder.declared_in(files[each], data or b"")) for each, data in versions)
        return {each: declared for each, declared in found if declared}

    ids = sorted(files, key=files.__getitem__)  # git unpacks the versions of one file together
    if len(ids) <= MAX_VERSIONS_FOR_ONE_GIT or log.is_partial:
        return search(log, ids)
    from concurrent.futures import ThreadPoolExecutor

    # Unpacking takes most of the time, so a second git does half of it.
    second, half = Log(Git(log.git.root), log.cache), len(ids) // 2
    with ThreadPoolExecutor() as pool:
        first = pool.submit(search, second, ids[:half])
        return search(log, ids[half:]) | first.result()


def _is_convention(declaring: list[FileChange]) -> bool:
    tests = sum("test" in change.path.lower() for change in declaring)
    return len(declaring) > MAX_DECLARING_FILES or tests > MAX_DECLARING_TESTS


def _searched(changes: list[FileChange]) -> list[FileChange]:
    return [change for change in changes if identifiers.is_searched(change.path)]
