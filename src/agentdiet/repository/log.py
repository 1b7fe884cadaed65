"""One repository's committed history, along first parents. Its snapshots share one `Log`."""

import bisect
import contextlib
import itertools
import threading
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from agentdiet.common import limits
from agentdiet.repository.cache import Cache, code_stamp
from agentdiet.repository.git import FAILED, Git, GitError

# Plumbing, since `git log` obeys a user's settings and its options for merges are recent.
_DIFFS = ("diff-tree", "--stdin", "-r", "-z", "--format=%x01%H")
RENAME_OPTIONS = ("--name-status", "-l300")
# Text is often moved between these files, or from them to others.
USUAL_FILES = ("AGENTS.md", "CLAUDE.md", ".cursorrules", ".github/copilot-instructions.md")
# Instructions are often written from memory or from older docs, and so are stale from the start.
_SECONDS_BEFORE_WRITING = 365 * 24 * 3600
_FOLDER_MODES = (b"40000",)
_MODES = (*_FOLDER_MODES, b"100644", b"100755", b"100664", b"120000", b"160000")
MAX_RENAME_COMMITS = 200
MAX_OLD_VERSIONS_KEPT = 2000


class Timeline(NamedTuple):
    """A commit and its first parents, the oldest first."""

    commits: list[str]
    times: list[int]

    def turning_point(self, start: int, has_turned: Callable[[str], bool]) -> int:
        """The index, from `start` on, at which a test becomes true. It is true at the end.

        The search halves at the same commits however long the line grows, so answers are stable.
        """
        low, high = start, len(self.commits) - 1
        while low < high:
            # The highest bit in which the two ends differ parts them.
            bit = 1 << ((low ^ high).bit_length() - 1)
            middle = (high & -bit) - 1
            if has_turned(self.commits[middle]):
                high = middle
            else:
                low = middle + 1
        return low


class FileChange(NamedTuple):
    path: str
    old_id: str  # "" if there was no such regular file
    new_id: str


class Answers(dict[Any, Any]):
    """Answers that are kept between runs."""

    def __init__(self, cache: Cache, *key: str) -> None:
        super().__init__(cache.get(*key) or {})
        self.lock = threading.RLock()
        self._cache, self._key, self._saved = cache, key, dict(self)

    def save(self) -> None:
        if self != self._saved:
            self._saved = dict(self)
            self._cache.put(self._saved, *self._key)


class Log:
    """Every method raises `GitError` if git cannot answer, and then nothing is cached."""

    def __init__(self, git: Git, cache: Cache) -> None:
        self.git, self.cache = git, cache
        self.lock = threading.RLock()
        self._answers: dict[str, Answers] = {}
        self._timelines: dict[str, Timeline] = {}
        self._versions: dict[str, bytes | None] = {}

    def will_read_versions(self, commit: str, files: Collection[str]) -> None:
        """A hook, by which the Action fetches what a partial clone lacks."""

    def will_read_objects(self, object_ids: Collection[str]) -> None:
        """The same, for single objects."""

    @contextlib.contextmanager
    def answers(self, topic: str) -> Iterator[Answers]:
        """One thread at a time has a topic. The answers that it adds are saved."""
        if topic not in self._answers:
            # A shallow clone can be deepened under the same commit, so it is never cached.
            stored = Cache() if self.git.is_shallow else self.cache
            stamp = code_stamp() if stored.folder else ""
            self._answers.setdefault(topic, Answers(stored, topic, self.git.root, stamp))
        known = self._answers[topic]
        with known.lock:
            try:
                yield known
            finally:
                known.save()

    @contextlib.contextmanager
    def answers_at(self, commit: str, topic: str) -> Iterator[Answers]:
        """Answers that hold only while this commit is the newest."""
        with self.answers(topic) as known:
            if known.get("commit") != commit:
                known.clear()
                known["commit"] = commit
            yield known

    def timeline(self, commit: str) -> Timeline:
        if commit in self._timelines:
            return self._timelines[commit]
        with self.answers("timeline") as known:
            if commit not in self._timelines:  # another thread may just have listed it
                line = self._extended(Timeline(*known["line"]), commit) if known else None
                self._timelines[commit] = line = line or self._listed(commit)[0]
                if len(self._timelines) == 1:
                    known["line"] = tuple(line)
        return self._timelines[commit]

    def _extended(self, known: Timeline, commit: str) -> Timeline | None:
        """Reuse the timeline of another commit, if this one grows from it."""
        newer, fork = Timeline([], []), commit
        if commit not in known.commits and self.git.commit(known.commits[-1]):
            newer, fork = self._listed(commit, f"^{known.commits[-1]}")
        if fork not in known.commits or len(known.commits + newer.commits) >= limits.COMMITS:
            return None
        end = known.commits.index(fork) + 1
        return Timeline(known.commits[:end] + newer.commits, known.times[:end] + newer.times)

    def _listed(self, *revisions: str) -> tuple[Timeline, str]:
        """Some commits, and the parent of the oldest."""
        options = ("--first-parent", "--parents", "--timestamp", f"--max-count={limits.COMMITS}")
        out = self.git.run("rev-list", *options, *revisions, "--")
        rows = [line.split() for line in reversed(out.splitlines())]
        line = Timeline([row[1] for row in rows], [int(row[0]) for row in rows])
        return line, "".join(rows[0][2:3]) if rows else ""

    def deletions(self, commit: str, documents: Collection[str]) -> list[tuple[str, str]]:
        """What was deleted since shortly before the first of these instruction files came.

        The form is that which `DeletedFiles` takes.
        """
        commits, times = line = self.timeline(commit)
        files = (*USUAL_FILES, *sorted(documents))
        with self.answers_at(commit, "first instructions") as known:
            if files not in known:
                known[files] = line.turning_point(0, partial(self._has_any, files[:200]))
            first: int = known[files]
        latest = list(itertools.accumulate(times[: first + 1], max))
        start = bisect.bisect_left(latest, latest[-1] - _SECONDS_BEFORE_WRITING)
        commits = commits[max(0, start - 1) :]
        with self.answers("deletions") as known:
            steps = zip(commits[1:], commits, strict=False)
            wanted = [step for step in steps if step[0] not in known]
            options = ("--diff-filter=D", "--no-renames", "--name-only")
            known.update(self._diffs(wanted[::-1], *options))  # git packs the newest first
            return [(each, known[each]) for each in commits[:0:-1] if known[each]]

    def _has_any(self, files: Collection[str], commit: str) -> bool:
        """Reads the folders' entries, since starting git for each commit would take longer."""

        @cache
        def entries(folder: str) -> bytes:
            if folder and not has(folder, _FOLDER_MODES):
                return b""
            data = self.git.read_object(f"{commit}:{folder}", limits.FILE_BYTES)[1]
            if data is None:
                raise LookupError
            return data

        def has(path: str, modes: Collection[bytes]) -> bool:
            folder, _, name = path.rpartition("/")
            entry, data = f" {name}\0".encode(errors="surrogateescape"), entries(folder)
            return entry in data and any(mode + entry in data for mode in modes)

        try:
            return any(has(path, _MODES) for path in files)
        except LookupError:  # a folder is very large or missing, and git says which
            return bool(self.git.run("ls-tree", "--full-tree", commit, "--", *files))

    def renames(self, commits: Collection[str], likeness: str) -> dict[str, dict[str, str]]:
        """For each commit, the new path of every file that it renamed."""
        wanted = sorted(commits)[:MAX_RENAME_COMMITS]
        with self.answers(f"renames {likeness}") as known:
            if missing := [commit for commit in wanted if commit not in known]:
                rows = self.git.run("rev-list", "--no-walk", "--parents", *missing, "--")
                steps = [(row.split()[0], row.split()[1]) for row in rows.splitlines()]
                self._will_compare(steps)
                diffs = self._diffs(steps, likeness, "--diff-filter=R", *RENAME_OPTIONS)
                known.update({commit: dict(gone_files(out)) for commit, out in diffs.items()})
            return {commit: known[commit] for commit in wanted}

    def _will_compare(self, steps: Sequence[tuple[str, str]]) -> None:
        if self.is_partial:
            raw = self._diffs(steps, "--diff-filter=AD", "--no-renames").values()
            changes = (change for out in raw for change in file_changes(out))
            self.will_read_objects({change.old_id or change.new_id for change in changes})

    def _diffs(self, steps: Sequence[tuple[str, str]], *options: str) -> dict[str, str]:
        """What each commit changed in the parent that is given with it."""
        given = "".join(f"{commit} {parent}\n" for commit, parent in steps)
        out = self.git.run(*_DIFFS, *options, given=given) if steps else ""
        entries = (entry.partition("\0") for entry in out.split("\x01")[1:])
        found = {commit: changes.removeprefix("\n") for commit, _, changes in entries}
        return {commit: found.get(commit, "") for commit, _ in steps}

    def changes(self, old: str, new: str) -> list[FileChange]:
        return file_changes(self.git.run("diff-tree", "-r", "-z", "--no-renames", old, new, "--"))

    def changes_between(self, commits: Sequence[str]) -> list[list[FileChange]]:
        """For some commits, newest first, what each changed since the next."""
        steps = list(itertools.pairwise(commits))
        diffs = self._diffs([step for step in steps if step[0] != step[1]], "--no-renames")
        return [file_changes(diffs[new]) if new != old else [] for new, old in steps]

    @cached_property
    def is_partial(self) -> bool:
        return bool(self.git.attempt("config", "--get-regexp", r"^remote\..*\.promisor$"))

    def file_at(self, commit: str, path: str) -> bytes | None:
        name = f"{commit}:{path}"
        if name not in self._versions:
            if len(self._versions) > MAX_OLD_VERSIONS_KEPT:
                self._versions.clear()
            self._versions[name] = self.content(name)
        return self._versions[name]

    def content(self, name: str) -> bytes | None:
        """An object's bytes. None if there is no such file, or it is too large to search."""
        if not name:
            return None
        return self._checked(name, *self.git.read_object(name, limits.SEARCHED_FILE_BYTES))

    def contents(self, ids: Sequence[str]) -> Iterator[bytes | None]:
        self.will_read_objects(ids)
        objects = self.git.read_objects(ids, limits.SEARCHED_FILE_BYTES)
        return (self._checked(name, *found) for name, found in zip(ids, objects, strict=True))

    def _checked(self, name: str, size: int | None, data: bytes | None) -> bytes | None:
        if size in (None, FAILED) and self.is_partial:
            commit, colon, path = name.partition(":")
            if not colon or self.git.run("ls-tree", "--full-tree", commit, "--", path):
                raise GitError("this partial clone lacks old versions of files")
        elif size == FAILED:
            raise GitError("git cat-file failed; `git fsck` shows whether something is damaged")
        return data


def file_changes(raw_diff: str) -> list[FileChange]:
    """From git's raw diff format, with -z and without renames."""
    fields, found = raw_diff.split("\0"), []
    for header, path in zip(fields[::2], fields[1::2], strict=False):
        old_mode, new_mode, old, new, _ = header.lstrip(":").split()
        found.append(FileChange(path, old * (old_mode[:2] == "10"), new * (new_mode[:2] == "10")))
    return found


def gone_files(name_status: str) -> Iterator[tuple[str, str]]:
    """Each deleted or renamed file, with its new path or ""."""
    fields = iter(name_status.split("\0"))
    for status in fields:
        if status.startswith(("D", "R")):
            yield next(fields), next(fields) if status[0] == "R" else ""
