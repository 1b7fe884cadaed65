"""Gets what an action changes in other files onto the disk. The protocol has no "save"."""

import os
from collections.abc import Mapping
from typing import NamedTuple

from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.lsp.root import Buffer, Root
from agentdiet.lsp.view import View
from agentdiet.repository import disk
from agentdiet.rewrite import writer


class Unsaved(UserError):
    """An action must wait until the user has saved another file."""

    def __init__(self, root: Root, path: str) -> None:
        super().__init__(f"save {path} first, then try again")
        self.uri = root.uri(path)


def check(
    view: View, current: str, changes: Mapping[str, bytes | None], destinations: frozenset[str]
) -> None:
    """Refuses changes that would lose text, or save the user's own, if only `current` is saved."""
    root = view.root
    for path in sorted(destinations - {current}):
        where = disk.location(root.folder, path)
        is_writable = os.access(where, os.W_OK) and os.stat(where).st_mode & 0o222
        if os.path.exists(where) and not is_writable:
            raise UserError(f"{path} is read-only")
    removed = _removed_lines(view, changes)
    for buffer in root.buffers.values():
        path = buffer.path
        # Neovim saves a buffer that it renames, and drops one that it deletes.
        is_gone = path in changes and changes[path] is None
        # A copy may be deleted in favour of one that is not saved yet.
        copies = removed & _lines(buffer.data) if removed else removed
        if path != current and (path in destinations or is_gone or copies):
            shown, saved = Text(buffer.data).unmasked, _saved(root, buffer)
            # Editors add a last line ending.
            differs = shown.rstrip("\n") != Text(saved).unmasked.rstrip("\n")
            if differs and (path in destinations or is_gone or copies - _lines(saved)):
                raise Unsaved(root, path)


def _saved(root: Root, buffer: Buffer) -> bytes:
    try:
        return root.disk.read(buffer.path)
    except Unreadable:
        return b""


def _lines(data: bytes) -> set[str]:
    return set(filter(None, map(str.strip, Text(data).unmasked.split("\n"))))


def _removed_lines(view: View, changes: Mapping[str, bytes | None]) -> set[str]:
    documents = filter(None, map(view.project.store.get, changes))
    before = {line for document in documents for line in _lines(document.text.raw)}
    return before.difference(*(_lines(data) for data in changes.values() if data))


class Writes(NamedTuple):
    """The changes to files that are not open, which the server makes itself."""

    view: View
    changes: Mapping[str, bytes]

    def make(self) -> None:
        if self.changes:
            writer.write(self.view.root.folder, self.view.project.snapshot, self.changes, {})
            self.view.root.disk.refresh_soon(has_new_files=True)

    def undo(self) -> None:
        if self.changes:
            project = self.view.project
            documents = {path: project.store.get(path) for path in self.changes}
            before = {path: old.text.raw if old else None for path, old in documents.items()}
            writer.write(self.view.root.folder, project.snapshot.overlay(self.changes), before, {})
            self.view.root.disk.refresh_soon(has_new_files=True)


def of_closed_files(
    view: View, changes: Mapping[str, bytes | None], renames: Mapping[str, str]
) -> Writes:
    """By their present names, since the editor renames files afterwards."""
    old_names = {new: old for old, new in renames.items()}
    closed = {}
    for path, data in changes.items():
        name = old_names.get(path, path)
        if data is not None and view.root.buffer_at(name) is None:
            document = view.project.store.get(name)
            if document is None or document.text.raw != data:
                closed[name] = data
    return Writes(view, closed)
