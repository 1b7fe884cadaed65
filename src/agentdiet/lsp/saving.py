"""Shares an action's changes out between the editor and the disk. The protocol has no "save"."""

import os
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lsprotocol import types

from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.lsp import edits, remedies
from agentdiet.lsp.edits import Abilities
from agentdiet.lsp.remedies import ActionRequest, Proven
from agentdiet.lsp.root import Buffer, Root
from agentdiet.lsp.view import View
from agentdiet.repository import disk
from agentdiet.rewrite import writer


class Unsaved(UserError):
    """An action must wait until the user has saved another file."""

    def __init__(self, root: Root, path: str) -> None:
        super().__init__(f"save {path} first, then try again")
        self.uri = root.uri(path)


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


class ActionResult(NamedTuple):
    """A proven action, ready to be carried out."""

    edit: types.WorkspaceEdit | None
    writes: Writes
    unsaved: dict[str, str]  # the URI of each other buffer that the user will have to save
    destinations: frozenset[str]  # the files that text moves to
    summary: str

    @property
    def whole_edit(self) -> types.WorkspaceEdit | None:
        """The edit, unless the server has more to do than hand it over."""
        return None if self.writes.changes or self.unsaved else self.edit


def prepare(view: View, request: ActionRequest, abilities: Abilities) -> ActionResult:
    """Raises `UserError`, with a clause that says why, if the action cannot be carried out."""
    buffer = view.root.buffers.get(request.uri)
    if request.version is not None and (buffer is None or buffer.version != request.version):
        raise UserError("the text has changed since this was offered")
    current = buffer.path if buffer else ""
    changes, renames, summary, destinations = proven = remedies.proven(view, request, current)
    _refuse_if_unwritable(view.root, changes, destinations - {current})
    _refuse_if_unsaved(view, current, proven)
    writes = _of_closed_files(view, {} if abilities.saves_files else changes, renames)
    written = {*writes.changes, *map(renames.get, writes.changes)}
    steps = edits.of_changes(view, {p: changes[p] for p in changes if p not in written}, renames)
    unsaved = {} if abilities.saves_files else _left_unsaved(view.root, current, steps, renames)
    edit = edits.workspace_edit(steps, abilities) if steps else None
    return ActionResult(edit, writes, unsaved, destinations, summary)


def _left_unsaved(
    root: Root, current: str, steps: list[edits.Change], renames: Mapping[str, str]
) -> dict[str, str]:
    edited = {s.text_document.uri for s in steps if isinstance(s, types.TextDocumentEdit)}
    others = (b.path for b in root.buffers.values() if b.uri in edited and b.path != current)
    return {name: root.uri(name) for name in (renames.get(path, path) for path in others)}


def _refuse_if_unwritable(root: Root, changed: Iterable[str], destinations: frozenset[str]) -> None:
    for path in changed:
        if cause := root.obstacle(path):
            raise UserError(f"{path} {cause}")
    for path in sorted(destinations):
        where = disk.location(root.folder, path)
        is_writable = os.access(where, os.W_OK) and os.stat(where).st_mode & 0o222
        if os.path.exists(where) and not is_writable:
            raise UserError(f"{path} is read-only")


def _refuse_if_unsaved(view: View, current: str, proven: Proven) -> None:
    """The changes must not lose text, or save the user's own, if only `current` is saved."""
    removed = _removed_lines(view, proven.changes)
    # Neovim saves a buffer that it renames, and drops one that it deletes.
    at_stake = proven.destinations.union(p for p, data in proven.changes.items() if data is None)
    for buffer in view.root.buffers.values():
        # A copy may be deleted in favour of one that is not saved yet.
        copies = removed and removed & _lines(buffer.data)
        if buffer.path != current and (buffer.path in at_stake or copies):
            saved = _saved(view.root, buffer)
            # Editors add a last line ending.
            differs = Text(buffer.data).unmasked.rstrip("\n") != Text(saved).unmasked.rstrip("\n")
            if differs and (buffer.path in at_stake or copies - _lines(saved)):
                raise Unsaved(view.root, buffer.path)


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


def _of_closed_files(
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
