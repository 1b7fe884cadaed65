"""How the index, or the work tree, differs from the newest commit."""

from collections.abc import Callable, Collection

from agentdiet.common import limits
from agentdiet.common.errors import Unreadable
from agentdiet.repository import disk
from agentdiet.repository.git import GitError
from agentdiet.repository.log import RENAME_OPTIONS, FileChange, Log, file_changes
from agentdiet.snapshot import identifiers


def gone_command(commit: str, likeness: str = "-M") -> tuple[str, ...]:
    """Lists the files that the index has deleted or renamed."""
    options = ("--cached", "--diff-filter=DR", "-z", *RENAME_OPTIONS, likeness)
    return ("diff-index", *options, commit, "--")


class Uncommitted:
    """The changes in the index."""

    _source: tuple[str, ...] = ("--cached",)

    def __init__(self, log: Log) -> None:
        self.log = log

    def changes(self, commit: str) -> list[FileChange]:
        """It may also list files that are only touched."""
        return file_changes(self.log.git.run(*self.command(commit)))

    def command(self, commit: str) -> tuple[str, ...]:
        return ("diff-index", *self._source, "-z", "--no-renames", commit, "--")

    def content(self, path: str) -> bytes | None:
        return self.log.git.read_object(f":0:{path}", limits.SEARCHED_FILE_BYTES)[1]

    def is_outdated(self) -> bool:
        """Whether the source differs from when `changes` was first asked."""
        return False

    def gone_unstaged(self) -> dict[str, str]:
        """The files that are in the index but not on disk, each with its new path or ""."""
        return {}


class UncommittedOnDisk(Uncommitted):
    """The changes in the work tree."""

    _source = ()

    def __init__(
        self, log: Log, untracked: Collection[str] = (), gone: Callable[[], dict[str, str]] = dict
    ) -> None:
        super().__init__(log)
        self._untracked, self._gone = untracked, gone
        self._seen: tuple[str, dict[str, disk.Stamp]] | None = None

    def changes(self, commit: str) -> list[FileChange]:
        found = [*super().changes(commit), *(FileChange(path, "", "") for path in self._untracked)]
        self._seen = self._seen or (commit, self._stamps(found))
        return found

    def is_outdated(self) -> bool:
        if self._seen is None:
            return False
        commit, stamps = self._seen
        try:
            return self._stamps(self.changes(commit)) != stamps
        except GitError:
            return False

    def _stamps(self, changes: list[FileChange]) -> dict[str, disk.Stamp]:
        sources = (change.path for change in changes if identifiers.is_searched(change.path))
        return {path: disk.stamp(disk.location(self.log.git.root, path)) for path in sources}

    def content(self, path: str) -> bytes | None:
        try:
            return disk.read(disk.location(self.log.git.root, path), limits.SEARCHED_FILE_BYTES)
        except Unreadable:
            return None

    def gone_unstaged(self) -> dict[str, str]:
        return self._gone()
