"""What git history knows of paths that are not there. It is read once, if a rule asks."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from agentdiet.common import globs, paths
from agentdiet.common.caching import Memo
from agentdiet.mentions.resolver import is_pattern, literals
from agentdiet.project import Project
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import DeletedFile, DeletedFiles, when
from agentdiet.snapshot.view import Snapshot

_FILES_FOLLOWED = 3
_ROUNDS = 4
_TIMES_DELETED = 3


class DeletedPath(NamedTuple):
    """A file or folder that was tracked once."""

    path: str
    files: tuple[DeletedFile, ...]  # of the file, or of some files in the folder; newest first
    # A file that went again and again, or a folder whose files went a few at a time, like a queue.
    comes_and_goes: bool = False

    @property
    def commit(self) -> str:
        return self.files[0].commit

    @property
    def is_folder(self) -> bool:
        return self.path != self.files[0].path

    @property
    def held_code(self) -> bool:
        return any(identifiers.may_declare(file.path) for file in self.files)


class DeletedPaths(Memo):
    def __init__(self, snapshot: Snapshot, *documents: str) -> None:
        self.snapshot, self._documents = snapshot, documents

    @cached_property
    def _deleted_files(self) -> DeletedFiles:
        return self.snapshot.history.deleted_files(self._documents)

    def ending_in(self, tail: str) -> list[DeletedPath]:
        """The gone paths that end in `tail`, the last to go first."""
        return self.cached(DeletedPaths._find, tail)

    def at(self, path: str) -> DeletedPath | None:
        return next((gone for gone in self.ending_in(path) if gone.path == path), None)

    def _find(self, tail: str) -> list[DeletedPath]:
        if is_pattern(tail):
            return [gone] if (gone := self.matched(f"**/{tail}")) else []
        found: dict[str, list[DeletedFile]] = {}
        for file in self._deleted_files.containing(tail):
            if path := _part_named(file.path, tail):
                found.setdefault(path, []).append(file)
        return [
            _deleted_path(path, gone)
            for path, gone in found.items()
            if not self.snapshot.exists(path)
        ]

    def matched(self, pattern: str) -> DeletedPath | None:
        """The last file to go that a pattern, anchored at the root, matched."""
        matching = (
            file
            for plain in globs.expand_braces(pattern) or ()
            for file in self._deleted_files.containing(max(literals(plain), key=len))
            if globs.compiled(plain).fullmatch(file.path)
        )
        if not (last := next(matching, None)):
            return None
        gone = DeletedPath(last.path, (last,))
        is_any_of_a_kind = re.search(r"[^*]/\*(?:\.\w+)?$", pattern)
        return gone._replace(comes_and_goes=bool(is_any_of_a_kind and self._is_used_up(gone)))

    def _is_used_up(self, gone: DeletedPath) -> bool:
        """Its folder waits for more files of its kind, as one for release notes does."""
        if gone.held_code:
            return False
        if self.snapshot.exists(folder := paths.parent(gone.path)):
            return not self.new_path(gone)
        return any(each.comes_and_goes for each in self.ending_in(folder))

    def new_path(self, gone: DeletedPath | None) -> str | None:
        return self.new_paths([gone]).get(gone) if gone else None

    def new_paths(self, deleted: Iterable[DeletedPath]) -> dict[DeletedPath, str]:
        """Where each one is now, if git saw it renamed. A folder goes where its files went."""
        wanted = set(deleted)
        files = {file for gone in wanted for file in gone.files}
        successors = self.snapshot.history.successors(files) if files else {}
        found = {}
        for gone in wanted:
            places = {_moved(gone.path, r.path, successors.get(r, "")) for r in gone.files}
            if len(places) == 1 and (new := places.pop()) and self.snapshot.exists(new):
                found[gone] = new
        return found


def deleted_paths(project: Project) -> DeletedPaths:
    return project.cached(_for_documents)


def _for_documents(project: Project) -> DeletedPaths:
    return project.snapshot.cached(DeletedPaths, *(each.path for each in project.documents))


def fate(gone: DeletedPath, new: str | None) -> str:
    return f"{f'renamed to {new}' if new else 'deleted'} {when(gone.commit)}"


def _deleted_path(path: str, files: list[DeletedFile]) -> DeletedPath:
    last = [file for file in files if file.commit == files[0].commit]
    commits = len({file.commit for file in files})
    is_gradual = commits >= _ROUNDS and len(last) * _ROUNDS <= len(files)
    comes_and_goes = commits >= _TIMES_DELETED if path == files[0].path else is_gradual
    return DeletedPath(path, tuple(last[:_FILES_FOLLOWED]), comes_and_goes)


def _part_named(path: str, tail: str) -> str | None:
    """The file, or the folder above it, whose path ends in `tail`."""
    at = f"/{paths.composed(path)}/".find(f"/{paths.composed(tail)}/")
    if at < 0:
        return None
    return "/".join(path.split("/")[: paths.composed(path)[:at].count("/") + tail.count("/") + 1])


def _moved(old: str, old_file: str, new_file: str) -> str:
    inside = old_file[len(old) :]
    return new_file.removesuffix(inside) if new_file.endswith(inside) else ""
