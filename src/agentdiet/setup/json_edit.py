"""Edits a JSON file, which may have comments, and keeps every other byte."""

import contextlib
import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from agentdiet.common.errors import BadFile, Unreadable
from agentdiet.common.text import Text
from agentdiet.documents.data import Malformed, parse_json
from agentdiet.documents.document import Document
from agentdiet.setup.nested import merged, nested

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|[\[\]{}]|[\w.+-]+)', re.DOTALL)
# What belongs to the value before it: a trailing comma, and a comment on the same line.
_TRAILER = re.compile(r"(\s*,)?(?:[ \t]*(?://[^\n]*|/\*[^\n]*?\*/))*")


class JsonNode(NamedTuple):
    start: int
    end: int
    children: list["JsonNode"]  # of an object, its keys and values in turn


def with_value(document: Document, keys: tuple[str, ...], value: Any) -> bytes:
    """A list is added to the list that is there. The result is read back, to be sure."""
    try:
        before = parse_json(document.content)
    except Malformed as error:
        line = document.text.position(error.offset)[0]
        raise BadFile(document.path, line, f"not valid JSON ({error.cause})") from None
    if (wanted := merged(before, keys, value)) is not None:
        with contextlib.suppress(Malformed, Unreadable):
            edited = document.text.edited([_splice(document.content, keys, value)])
            if parse_json(Text(edited).content) == wanted:
                return edited
    addition = json.dumps(nested(keys, value))
    raise BadFile(document.path, 1, f"it cannot be edited safely; add {addition} by hand")


def with_strings_replaced(document: Document, new: Mapping[str, str]) -> bytes:
    """For a file that parses. `new` has the replacement for each string that is to change."""
    strings = (token for token in _TOKEN.finditer(document.content) if token[0].startswith('"'))
    edits = [
        (token.start(), token.end(), json.dumps(new[old], ensure_ascii=False))
        for token in strings
        if (old := json.loads(token[0], strict=False)) in new
    ]
    try:
        return document.text.edited(edits)
    except Unreadable as error:
        raise BadFile(document.path, 1, f"it {error}") from None


def _splice(content: str, keys: tuple[str, ...], value: Any) -> tuple[int, int, str]:
    node = root = _nodes(token for token in _TOKEN.finditer(content) if token[1])[0][0]
    while keys:
        names = (json.loads(content[key.start : key.end]) for key in node.children[::2])
        members = dict(zip(names, node.children[1::2], strict=True))
        if keys[0] not in members:
            break
        node, keys = members[keys[0]], keys[1:]
    addition = nested(keys, value)
    step = (root.children and _indent(content, root.children[0].start)) or "  "
    lines = textwrap.dedent(json.dumps(addition, indent=step)[2:-2])
    if not node.children:
        outer = _indent(content, node.start)
        ending = "" if "\n" in content[node.start : node.end] else f"\n{outer}"
        return node.start + 1, node.start + 1, f"\n{textwrap.indent(lines, outer + step)}{ending}"
    first, end = node.children[0].start, node.children[-1].end
    if "\n" not in content[node.start : first]:
        return end, end, f", {json.dumps(addition)[1:-1]}"
    trailer = _TRAILER.match(content, end)
    assert trailer is not None
    lines = textwrap.indent(lines, _indent(content, first))
    if trailer[1]:
        return trailer.end(), trailer.end(), f"\n{lines},"
    return end, trailer.end(), f",{trailer[0]}\n{lines}"


def _nodes(tokens: Iterator[re.Match[str]]) -> tuple[list[JsonNode], int]:
    """The values up to the closing bracket, and where that ends."""
    nodes: list[JsonNode] = []
    for token in tokens:
        if token[0] in ("}", "]"):
            return nodes, token.end()
        children, end = _nodes(tokens) if token[0] in ("{", "[") else ([], token.end())
        nodes.append(JsonNode(token.start(), end, children))
    return nodes, 0


def _indent(content: str, offset: int) -> str:
    line = content[content.rfind("\n", 0, offset) + 1 : offset]
    return line[: len(line) - len(line.lstrip())]
