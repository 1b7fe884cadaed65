"""Diagrams of folders, drawn with box characters or by indenting."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common.text import Span

_ENTRY = re.compile(
    r"^((?:[ \t│┃├└┣┗─━|]|[`+\\]--|--)*+)(?:📁 |📄 |📂 )?([^\s#]++)(.*)", re.MULTILINE
)
_DRAWN = re.compile(r"[├└┣┗][─━]|[|`+]-- ")
_FOLDER_LINE = re.compile(r"^[ \t]*+[\w.-][\w./-]*/[ \t]*+(?:#.*)?\n[ \t]++[\w.]", re.MULTILINE)
_DEEPEST = 30


class TreeEntry(NamedTuple):
    parents: tuple[str, ...]
    name: str
    span: Span


def is_tree(content: str, span: Span) -> bool:
    return bool(_DRAWN.search(content, *span) or _FOLDER_LINE.search(content, *span))


def entries(content: str, span: Span) -> Iterator[TreeEntry]:
    opened: list[tuple[int, str]] = []
    for match in _ENTRY.finditer(content, *span):
        depth, name = len(match[1]), match[2]
        if name.startswith("```"):
            continue
        while opened and opened[-1][0] >= depth:
            opened.pop()
        if re.match(r" \w[\w .-]{0,40}/(?:\s|$)", match[3]) and not name.endswith("/"):
            name += match[3].partition("/")[0] + "/"  # a folder with a space in its name
        if len(opened) < _DEEPEST:
            parents = tuple(parent for _, parent in opened)
            yield TreeEntry(parents, name, Span(match.start(2), match.start(2) + len(name)))
            opened.append((depth, name.strip("/")))
