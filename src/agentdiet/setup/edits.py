"""What the edits of settings files share. Each is read back, to be sure of what it changes."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from agentdiet.common.errors import BadFile, Unreadable
from agentdiet.common.text import Text
from agentdiet.documents.data import Malformed
from agentdiet.documents.document import Document

Splice = tuple[int, int, str]


def lines_at(content: str, offset: int, lines: str) -> Splice:
    is_line_start = content[offset - 1 : offset] in ("", "\n")
    return offset, offset, lines if is_line_start else f"\n{lines}"


def spliced(document: Document, splices: Iterable[Splice]) -> bytes:
    try:
        return document.text.edited(splices)
    except Unreadable as error:
        raise BadFile(document.path, 1, f"it {error}") from None


def read_back(
    document: Document, ways: Iterable[Splice], parse: Callable[[str], Any], wanted: Any, cause: str
) -> bytes:
    """The file with the first splice after which it reads as wanted. `cause` is for none."""
    for splice in ways if wanted else ():
        with contextlib.suppress(Malformed, Unreadable):
            edited = document.text.edited([splice])
            if parse(Text(edited).content) == wanted:
                return edited
    raise BadFile(document.path, 1, cause)


def refuse_if_malformed(document: Document, language: str, advice: str = "") -> None:
    if error := document.malformed:
        line = document.text.position(error.offset)[0]
        raise BadFile(document.path, line, f"not valid {language} ({error.cause}){advice}")


def nested(keys: tuple[str, ...], value: Any) -> Any:
    return {keys[0]: nested(keys[1:], value)} if keys else value


def values_under(settings: Any, *keys: str) -> Iterator[str]:
    """The text of each of these keys, however deep it lies."""
    if isinstance(settings, dict):
        yield from (settings[key] for key in keys if isinstance(settings.get(key), str))
        settings = list(settings.values())
    for inner in settings if isinstance(settings, list) else ():
        yield from values_under(inner, *keys)


def merged(settings: Any, keys: tuple[str, ...], value: Any) -> Any:
    """The settings with a new value, or a longer list. None if another value is in the way."""
    if not keys:
        return settings + value if isinstance(settings, list) and isinstance(value, list) else None
    if not isinstance(settings, dict):
        return None
    if settings.get(keys[0]) is None:
        return settings | nested(keys, value)
    inner = merged(settings[keys[0]], keys[1:], value)
    return None if inner is None else settings | {keys[0]: inner}
