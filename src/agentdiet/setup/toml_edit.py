"""Sets values in a TOML file, and keeps its other values, its comments and its layout."""

import codecs
import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import tomli
import tomlkit
from tomlkit.exceptions import TOMLKitError

from agentdiet.common.errors import BadFile
from agentdiet.documents.document import Document
from agentdiet.setup.edits import nested, refuse_if_malformed

Values = Mapping[tuple[str, ...], Any]  # by the keys that lead to each


def with_values(document: Document, values: Values) -> bytes:
    def change(table: Any) -> None:
        for keys, value in values.items():
            _put(table, keys, value)

    settings = " and ".join(f"{'.'.join(keys)} = {value}" for keys, value in values.items())
    return _edited(document, change, f"set {settings}")


def with_item(document: Document, key: str, item: dict[str, Any]) -> bytes:
    """With one more table in an array at the top level."""

    def change(table: Any) -> None:
        if key in table:
            table[key].append(item)
        else:
            table[key] = [item]

    return _edited(document, change, f"add {item} to {key}")


def _edited(document: Document, change: Callable[[Any], None], by_hand: str) -> bytes:
    """The result is read back, to be sure that nothing else has changed."""
    refuse_if_malformed(document, "TOML", "; correct or delete it")
    raw = document.text.raw
    mark = codecs.BOM_UTF8 if raw.startswith(codecs.BOM_UTF8) else b""
    with contextlib.suppress(ValueError, TypeError, AttributeError, TOMLKitError):
        text = raw.removeprefix(mark).decode()
        editable, wanted = tomlkit.parse(text), tomli.loads(text)
        change(editable)
        change(wanted)
        edited = editable.as_string()
        if 0 < text.count("\r\n") == text.count("\n"):
            edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
        if tomli.loads(edited) == wanted:
            return mark + edited.encode()
    raise BadFile(document.path, 1, f"it cannot be edited safely; {by_hand} by hand")


def _put(table: Any, keys: tuple[str, ...], value: Any) -> None:
    first, rest = keys[0], keys[1:]
    if rest and first in table:
        _put(table[first], rest, value)
    elif first not in table or table[first] != value:
        table[first] = nested(rest, value)
