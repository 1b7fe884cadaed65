"""Completion of imports, front matter and rule ids."""

import re
from collections.abc import Iterator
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

_REACH = 500  # characters before the cursor that are looked at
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
    before = document.content[max(line.start, offset - _REACH) : offset]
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
    if slash and (not written or written.startswith(("/", "~"))):
        return
    snapshot = project.snapshot
    folder = snapshot.resolve(paths.join(paths.parent(document.path), written))
    inside = snapshot.tree.below(folder) if folder is not None else []
    skipped = len(folder) + 1 if folder else 0
    names = dict.fromkeys("".join(path[skipped:].partition("/")[:2]) for path in inside)
    fitting = [name for name in names if typed.lower() in name.lower()]
    for name in fitting if len(names) > MAX_PATHS else names:
        path = paths.join(folder or "", name)
        # An import ends at white space, so such a name cannot be written as one.
        if path != document.path and name.isprintable() and " " not in name:
            is_folder = snapshot.is_folder(path)
            label = name.removesuffix("/") + "/" * is_folder
            yield Completion(typed, label, _Kind.Folder if is_folder else _Kind.File)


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


def _in_config(document: Document, line: Span, before: str) -> Iterator[Completion]:
    tables = re.findall(r"^\[+([\w.-]+)\]", document.content[: line.start], re.MULTILINE)
    table = tables[-1] if tables else ""
    if document.path == config.PYPROJECT:
        if not f"{table}.".startswith("tool.agentdiet."):
            return
        table = table.removeprefix("tool.agentdiet").removeprefix(".")
    match = re.search(r"(?<![\w/-])[\w/-]*$", before)
    typed = match[0] if match else ""
    key, is_value, _ = before.partition("=")
    is_quoted = before.count('"') % 2 == 1
    if table == "rules" and not is_value:
        for choice in _rules(typed):
            yield choice if is_quoted else choice._replace(text=f'"{choice.label}"')
    elif not (is_value and is_quoted):
        return
    elif table == "rules":
        yield from (Completion(typed, level, _Kind.EnumMember) for level in [*SEVERITIES, "off"])
    elif table == "per-path-ignores" or (table, key.strip()) == ("suppress", "rule"):
        yield from _rules(typed)
    elif (table, key.strip()) == ("", "agents"):
        yield from (Completion(typed, a.id, _Kind.EnumMember, a.title) for a in AGENTS.values())


def _rules(typed: str) -> Iterator[Completion]:
    for name in sorted(SELECTORS):
        detail = RULES[name].summary if name in RULES else "Every rule of this family."
        yield Completion(typed, name, _Kind.EnumMember, detail)
