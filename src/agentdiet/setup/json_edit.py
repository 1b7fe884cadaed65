"""Edits a JSON file, which may have comments, and keeps every other byte."""

import json
import re
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from agentdiet.documents.data import parse_json
from agentdiet.documents.document import Document
from agentdiet.setup.edits import Splice, merged, nested, read_back, refuse_if_malformed, spliced

_TOKEN = re.compile(r'//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|[\[\]{}]|[\w.+-]+)', re.DOTALL)
# What belongs to the value before it: a trailing comma, and a comment on the same line.
_TRAILER = re.compile(r"(\s*,)?(?:[ \t]*(?://[^\n]*|/\*[^\n]*?\*/))*")


class JsonNode(NamedTuple):
    start: int
    end: int
    children: list["JsonNode"]  # of an object, its keys and values in turn


def with_value(document: Document, keys: tuple[str, ...], value: Any) -> bytes:
    """A list is added to the list that is there."""
    refuse_if_malformed(document, "JSON")
    wanted = None if document.is_empty else merged(parse_json(document.content), keys, value)
    cause = f"it cannot be edited safely; add {json.dumps(nested(keys, value))} by hand"
    ways = [_splice(document.content, keys, value)] if wanted else []
    return read_back(document, ways, parse_json, wanted, cause)


def with_strings_replaced(document: Document, new: Mapping[str, str]) -> bytes:
    """For a file that parses. `new` has the replacement for each string that is to change."""
    strings = (token for token in _TOKEN.finditer(document.content) if token[0].startswith('"'))
    edits = [
        (token.start(), token.end(), json.dumps(new[old], ensure_ascii=False))
        for token in strings
        if (old := json.loads(token[0], strict=False)) in new
    ]
    return spliced(document, edits)


def _splice(content: str, keys: tuple[str, ...], value: Any) -> Splice:
    root = _nodes(token for token in _TOKEN.finditer(content) if token[1])[0][0]
    node, keys = _deepest(content, root, keys)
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


def _deepest(
    content: str, node: JsonNode, keys: tuple[str, ...]
) -> tuple[JsonNode, tuple[str, ...]]:
    """The last value on the way that exists, and the keys that are left."""
    names = (json.loads(content[key.start : key.end]) for key in node.children[::2])
    members = dict(zip(names, node.children[1::2], strict=True)) if keys else {}
    if keys and keys[0] in members:
        return _deepest(content, members[keys[0]], keys[1:])
    return node, keys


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
