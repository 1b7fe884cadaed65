"""Changed files as workspace edits. Each names the version of the buffer that it was made for."""

import difflib
import enum
import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from lsprotocol import types

from agentdiet.common.errors import UserError
from agentdiet.common.text import Span, Text
from agentdiet.documents.document import Document
from agentdiet.lsp.view import View

Change = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile

MAX_LINES_COMPARED = 3000  # difflib is quadratic; past this, one edit spans all that changed


class EditTransport(enum.Enum):
    """How an action's edit reaches the editor."""

    INLINE = enum.auto()
    RESOLVE = enum.auto()
    COMMAND = enum.auto()  # for editors that compare versions only in edits that the server pushes


class Abilities(NamedTuple):
    """What the editor can do with an action."""

    delivery: EditTransport = EditTransport.INLINE
    takes_versions: bool = False
    operations: frozenset[str] = frozenset()  # of "create", "rename" and "delete"
    saves_files: bool = False  # it saves, or shows, the other files that an edit changes


def workspace_edit(changes: list[Change], abilities: Abilities) -> types.WorkspaceEdit:
    for change in changes:
        if not (isinstance(change, types.TextDocumentEdit) or change.kind in abilities.operations):
            raise UserError(f"this editor cannot {change.kind} files; run `agentdiet fix`")
    if abilities.takes_versions or abilities.operations:
        return types.WorkspaceEdit(document_changes=changes)
    return types.WorkspaceEdit(
        changes={
            change.text_document.uri: [e for e in change.edits if isinstance(e, types.TextEdit)]
            for change in changes
            if isinstance(change, types.TextDocumentEdit)
        }
    )


def of_changes(
    view: View, changes: Mapping[str, bytes | None], renames: Mapping[str, str]
) -> list[Change]:
    """`changes` holds each file's new bytes, by its new name."""
    old_names = {new: old for old, new in renames.items()}
    found: list[Change] = []
    for path, data in changes.items():
        document = view.project.store.get(old_names.get(path, path))
        if data is None:
            if path not in renames:
                found.append(types.DeleteFile(uri=view.root.uri(path)))
        elif document is None:
            found += _creating(view.root.disk_uri(path), Text(data).unmasked)
        elif replacements := list(differences(document.text.unmasked, Text(data).unmasked)):
            found.append(replacing(view, document, replacements))
    # After the edits, which name their files as they are now.
    for old, new in renames.items():
        found.append(types.RenameFile(old_uri=view.root.uri(old), new_uri=view.root.disk_uri(new)))
    return found


def replacing(
    view: View, document: Document, replacements: Iterable[tuple[Span, str]]
) -> types.TextDocumentEdit:
    buffer = view.root.buffer_at(document.path)
    return types.TextDocumentEdit(
        text_document=types.OptionalVersionedTextDocumentIdentifier(
            uri=view.root.uri(document.path), version=buffer.version if buffer else None
        ),
        edits=[
            types.TextEdit(
                range=view.range_in(document, span),
                new_text=text.replace("\n", document.text.newline),
            )
            for span, text in replacements
        ],
    )


def differences(old: str, new: str) -> Iterator[tuple[Span, str]]:
    """Small replacements that turn one text into another, so that cursors and marks stay put."""
    before, after = _lines(old), _lines(new)
    if max(len(before), len(after)) > MAX_LINES_COMPARED:
        before, after = [old], [new]
    starts = [0, *itertools.accumulate(map(len, before))]
    matcher = difflib.SequenceMatcher(None, before, after)
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind != "equal":
            removed, added = "".join(before[first:last]), "".join(after[new_first:new_last])
            head = _shared(removed, added)
            tail = _shared(removed[head:][::-1], added[head:][::-1])
            yield Span(starts[first] + head, starts[last] - tail), added[head : len(added) - tail]


def _shared(one: str, other: str) -> int:
    return len(os.path.commonprefix([one, other]))  # noqa: RUF071 (these are texts, not paths)


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    return [*(f"{line}\n" for line in whole), rest]


def _creating(uri: str, text: str) -> list[Change]:
    # Over the one empty line, which Neovim would otherwise keep at the end.
    start, end = (types.Position(line=line, character=0) for line in (0, 1))
    return [
        types.CreateFile(uri=uri),
        types.TextDocumentEdit(
            text_document=types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=None),
            edits=[types.TextEdit(range=types.Range(start=start, end=end), new_text=text)],
        ),
    ]
