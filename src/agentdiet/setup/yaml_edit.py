"""Adds a key to a YAML file, and keeps every other byte."""

import contextlib
import textwrap
from typing import Any

import yaml

from agentdiet.common.errors import BadFile, Unreadable
from agentdiet.common.text import Text
from agentdiet.documents.data import Malformed, parse_yaml
from agentdiet.documents.document import Document
from agentdiet.setup.nested import merged, nested

_NO_WRAPPING = 1 << 30
Splice = tuple[int, int, str]


def with_value(document: Document, keys: tuple[str, ...], value: Any) -> bytes:
    """The result is read back, to be sure that nothing else has changed."""
    refuse_if_malformed(document)
    wanted = merged(document.settings, keys, value)
    with contextlib.suppress(yaml.YAMLError, Malformed, Unreadable):
        if wanted and (splice := _splice(document.content, keys, value)):
            edited = document.text.edited([splice])
            if parse_yaml(Text(edited).content) == wanted:
                return edited
    cause = f"it cannot be edited safely; add {flow(nested(keys, value))} by hand"
    raise BadFile(document.path, 1, cause)


def refuse_if_malformed(document: Document) -> None:
    if error := document.malformed:
        line = document.text.position(error.offset)[0]
        raise BadFile(document.path, line, f"not valid YAML ({error.cause})")


def lines_at(content: str, offset: int, lines: str) -> Splice:
    is_line_start = content[offset - 1 : offset] in ("", "\n")
    return offset, offset, lines if is_line_start else f"\n{lines}"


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


def _splice(content: str, keys: tuple[str, ...], value: Any) -> Splice | None:
    node = root = yaml.compose(content, yaml.SafeLoader)
    parent = None
    while found := next((pair for pair in _pairs(node) if pair[0].value == keys[0]), None):
        (parent, node), keys = found, keys[1:]
        if not keys:
            return None
    if len(keys) > 1 and any(key.value == "<<" for key, _ in _pairs(node)):
        return None  # the new key could hide one that is merged in
    addition = nested(keys, value)
    if isinstance(node, yaml.MappingNode) and node.flow_style:
        start = content.index("{", node.start_mark.index) + 1
        return start, start, flow(addition)[1:-1] + ", " * bool(node.value)
    inner = (pair for _, child in _pairs(root) if _pairs(child) for pair in _block_pairs(child))
    step = next((key.start_mark.column for key, _ in inner), 2)
    lines = yaml.safe_dump(addition, indent=step, sort_keys=False, width=_NO_WRAPPING)
    if parent is None:
        return appended(content, lines)
    siblings = (key.start_mark.column for key, _ in _pairs(node))
    column = next(siblings, parent.start_mark.column + step)
    below = content.find("\n", parent.end_mark.index) + 1 or len(content)
    return lines_at(content, below, textwrap.indent(lines, " " * column))


def _pairs(node: Any) -> Any:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _block_pairs(node: Any) -> Any:
    return [] if node.flow_style else node.value
