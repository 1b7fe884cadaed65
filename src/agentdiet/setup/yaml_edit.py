"""Adds a key to a YAML file, and keeps every other byte."""

import textwrap
from collections.abc import Iterator
from typing import Any

import yaml

from agentdiet.documents.data import parse_yaml
from agentdiet.documents.document import Document
from agentdiet.setup.edits import Splice, lines_at, merged, nested, read_back, refuse_if_malformed

_NO_WRAPPING = 1 << 30


def with_value(document: Document, keys: tuple[str, ...], value: Any) -> bytes:
    refuse_if_malformed(document, "YAML")
    wanted = merged(document.settings, keys, value)
    cause = f"it cannot be edited safely; add {flow(nested(keys, value))} by hand"
    return read_back(document, _splices(document.content, keys, value), parse_yaml, wanted, cause)


def tree(content: str) -> Any:
    """The nodes with their places. None if there is no single document."""
    try:
        return yaml.compose(content, yaml.SafeLoader)
    except yaml.YAMLError:
        return None


def fields(node: Any) -> dict[str, tuple[Any, Any]]:
    """The key and the value of each entry of a mapping, by the key's text."""
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {key.value: (key, value) for key, value in pairs if isinstance(key, yaml.ScalarNode)}


def appended(content: str, lines: str) -> Splice:
    """At the end, after a blank line."""
    gap = "\n" if content.strip() and not content.endswith("\n\n") else ""
    return lines_at(content, len(content), gap + lines)


def flow(value: Any) -> str:
    """On one line, and quoted where YAML would read it as something else."""
    if isinstance(value, str):
        return yaml.safe_dump([value], width=_NO_WRAPPING).removeprefix("- ").rstrip()
    text = yaml.safe_dump([value], default_flow_style=True, sort_keys=False, width=_NO_WRAPPING)
    return text.rstrip()[1:-1]


def _splices(content: str, keys: tuple[str, ...], value: Any) -> Iterator[Splice]:
    node = root = tree(content)
    parent = None
    while keys and keys[0] in fields(node):
        (parent, node), keys = fields(node)[keys[0]], keys[1:]
    if not keys or (len(keys) > 1 and "<<" in fields(node)):
        return  # it would replace a value, or could hide one that is merged in
    addition, step = nested(keys, value), _indentation(root)
    lines = yaml.safe_dump(addition, indent=step, sort_keys=False, width=_NO_WRAPPING)
    if isinstance(node, yaml.MappingNode) and node.flow_style:
        start = content.index("{", node.start_mark.index) + 1
        yield start, start, flow(addition)[1:-1] + ", " * bool(node.value)
    elif parent is None:
        yield appended(content, lines)
    else:
        column = next(_columns(node), parent.start_mark.column + step)
        below = content.find("\n", parent.end_mark.index) + 1 or len(content)
        yield lines_at(content, below, textwrap.indent(lines, " " * column))


def _indentation(root: Any) -> int:
    blocks = (child for _, child in fields(root).values() if fields(child) and not child.flow_style)
    return next((column for block in blocks for column in _columns(block)), 2)


def _columns(node: Any) -> Iterator[int]:
    return (key.start_mark.column for key, _ in fields(node).values())
