"""Nested settings: what a file holds, and what it must hold after an edit."""

from collections.abc import Iterator
from typing import Any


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
