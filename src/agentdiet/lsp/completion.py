"""Completion of imports, front matter and rule ids."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from lsprotocol import types

from agentdiet import config
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.engine.suppress import MARK
from agentdiet.findings import SEVERITIES
from agentdiet.lsp import header_keys
from agentdiet.lsp.view import View
from agentdiet.project import Project
from agentdiet.rules import RULES, SELECTORS
from agentdiet.snapshot.view import Snapshot

_LOOK_BACK = 500  # characters before the cursor that are looked at
MAX_PATHS = 500
_Kind = types.CompletionItemKind


class Completion(NamedTuple):
    typed: str  # what it replaces, just before the cursor
    label: str
    kind: types.CompletionItemKind
    detail: str = ""
    text: str = ""  # what is inserted, if not the label


def complete(view: View, document: Document, position: types.Position) -> types.CompletionList:
    project, offset = view.project, view.offset(document, position)
    line = document.text.line_at(offset)
    before = document.content[max(line.start, offset - _LOOK_BACK) : offset]
    if document.path in (config.FILE, config.PYPROJECT):
        choices = list(_in_config(document, line, before))
    elif _is_in_header(document, line):
        choices = list(_in_header(project, document, before))
    elif document in project.documents:
        choices = [*_in_comment(before), *_imports(project, document, before)]
    else:
        choices = []
    items = [
        types.CompletionItem(
            label=choice.label,
            kind=choice.kind,
            detail=choice.detail or None,
            filter_text=choice.text or choice.label,
            text_edit=types.TextEdit(
                range=view.range_in(document, Span(offset - len(choice.typed), offset)),
                new_text=choice.text or choice.label,
            ),
        )
        for choice in choices[:MAX_PATHS]
    ]
    return types.CompletionList(is_incomplete=len(items) < len(choices), items=items)


def _imports(project: Project, document: Document, before: str) -> Iterator[Completion]:
    match = re.search(r"(?<![^\s(])@([^\s@]*)$", before)
    if match is None:
        return
    written, slash, typed = match[1].rpartition("/")
    folder = project.snapshot.resolve(paths.join(paths.parent(document.path), written))
    if folder is None or (slash and (not written or written.startswith(("/", "~")))):
        return
    for name in _entries(project.snapshot, folder, typed):
        path = paths.join(folder, name)
        # An import ends at white space, so such a name cannot be written as one.
        if path != document.path and name.isprintable() and " " not in name:
            is_folder = project.snapshot.is_folder(path)
            yield Completion(
                typed, name + "/" * is_folder, _Kind.Folder if is_folder else _Kind.File
            )


def _entries(snapshot: Snapshot, folder: str, typed: str) -> Collection[str]:
    """The names right inside a folder. Of too many, only those that fit what is typed."""
    skipped = len(folder) + 1 if folder else 0
    names = dict.fromkeys(path[skipped:].partition("/")[0] for path in snapshot.tree.below(folder))
    return names if len(names) <= MAX_PATHS else [n for n in names if typed.lower() in n.lower()]


def _is_in_header(document: Document, line: Span) -> bool:
    """Judged by the lines alone, since a header that is being typed does not parse."""
    content = document.content
    if not content.startswith("---\n") or line.start == 0:
        return False
    return content.find("\n---", 3, line.start + 3) < 0


def _in_header(project: Project, document: Document, before: str) -> Iterator[Completion]:
    names = {document.path, *(load.name for load in project.readers.get(document.path, ()))}
    value = re.fullmatch(r"([\w-]+):( *)([\w-]*)", before)
    for reader, key in header_keys.keys_for(names):
        detail = f"{reader}: {key.meaning}"
        if re.fullmatch(r"[\w-]*", before) and key.name not in document.front.fields:
            yield Completion(before, key.name, _Kind.Property, detail, f"{key.name}: ")
        elif value and value[1] == key.name and value[2]:
            values = key.values
            if key.name == "name" and paths.name(document.path) == "SKILL.md":
                values = (paths.name(paths.parent(document.path)),)
            yield from (Completion(value[3], text, _Kind.EnumMember, detail) for text in values)


def _in_comment(before: str) -> Iterator[Completion]:
    if match := re.search(rf"<!--\s*{MARK}(?:-start|-file)?[: ](?:[\w/,-]* )*?([\w/-]*)$", before):
        if " -- " not in match[0]:
            yield from _rules(match[1])
    elif match := re.search(r"<!-- (a[\w-]*)$", before):
        for ending in ("", "-start", "-end", "-file"):
            if (MARK + ending).startswith(match[1]):
                yield Completion(match[1], MARK + ending, _Kind.Keyword)


def _in_config(document: Document, line: Span, before: str) -> Iterable[Completion]:
    table, typed = _table_at(document, line), re.split(r"[^\w/-]", before)[-1]
    key, is_value, _ = before.partition("=")
    is_quoted = before.count('"') % 2 == 1
    if table == "rules" and not is_value:
        return (c if is_quoted else c._replace(text=f'"{c.label}"') for c in _rules(typed))
    return _values(table, key.strip(), typed) if is_value and is_quoted else ()


def _table_at(document: Document, line: Span) -> str | None:
    """As .agentdiet.toml would name it. None in another tool's part of pyproject.toml."""
    table = ["", *re.findall(r"(?m)^\[+([\w.-]+)\]", document.content[: line.start])][-1]
    if document.path != config.PYPROJECT:
        return table
    ours = re.fullmatch(r"tool\.agentdiet(?:\.(.*))?", table)
    return ours and (ours[1] or "")


def _values(table: str | None, key: str, typed: str) -> Iterator[Completion]:
    if table == "rules":
        yield from (Completion(typed, level, _Kind.EnumMember) for level in [*SEVERITIES, "off"])
    elif table == "per-path-ignores" or (table, key) == ("suppress", "rule"):
        yield from _rules(typed)
    elif (table, key) == ("", "agents"):
        yield from (Completion(typed, a.id, _Kind.EnumMember, a.title) for a in AGENTS.values())


def _rules(typed: str) -> Iterator[Completion]:
    for name in sorted(SELECTORS):
        detail = RULES[name].summary if name in RULES else "Every rule of this family."
        yield Completion(typed, name, _Kind.EnumMember, detail)
