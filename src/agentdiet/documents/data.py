"""JSON with comments, TOML, YAML and XML, as plain values or one kind of error."""

import json
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any, TypeVar

from agentdiet.common import caching, limits

T = TypeVar("T")
_JSON_EXTRAS = r'(?s)"(?:[^"\\\n]++|\\.)*+"?|//[^\n]*+|/\*.*?(?:\*/|\Z)'
_TRAILING_COMMA = r'"(?:[^"\\\n]++|\\.)*+"?|,(?=\s*+[}\]])'
_YAML_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_TOO_DEEP = f"it is nested deeper than agentdiet's limit of {limits.NESTING} levels"
_TOO_MANY = f"it expands to more than agentdiet's limit of {limits.YAML_NODES:,} values"


class Malformed(Exception):
    def __init__(self, cause: str, offset: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.offset = cause, offset


def parse_json(text: str, strict: bool = False) -> Any:
    """Unless `strict`, comments and trailing commas are allowed."""
    try:
        return _shallow(json.loads(text))
    except RecursionError:
        raise Malformed(_TOO_DEEP) from None
    except json.JSONDecodeError as error:
        if strict:
            raise Malformed(error.msg.removesuffix(" at").lower(), error.pos) from None
    except ValueError:
        raise Malformed("a number is too long") from None
    uncommented = re.sub(_JSON_EXTRAS, _blank, text)
    return parse_json(re.sub(_TRAILING_COMMA, _blank, uncommented), strict=True)


def _shallow(value: T) -> T:
    level: list[Any] = [value]
    for _ in range(limits.NESTING + 1):
        inner = [v.values() if isinstance(v, dict) else v for v in level if type(v) in (dict, list)]
        if not inner:
            return value
        level = [item for items in inner for item in items]
    raise Malformed(_TOO_DEEP)


def _blank(match: re.Match[str]) -> str:
    return match[0] if match[0][0] == '"' else " " * len(match[0])


@caching.remembered
def parse_toml(text: str) -> dict[str, Any]:
    import tomli

    try:
        return _shallow(tomli.loads(text))
    except tomli.TOMLDecodeError as error:
        raise Malformed(error.msg[:1].lower() + error.msg[1:], error.pos) from None
    except RecursionError:
        raise Malformed(_TOO_DEEP) from None
    except ValueError:
        raise Malformed("a number is too long") from None


def parse_yaml(text: str) -> Any:
    """Scalars stay text, apart from true, false and null. Tags construct nothing."""
    value, error = _yaml_or_error(text)
    if error:
        raise Malformed(*error)
    return value


@caching.remembered
def _yaml_or_error(text: str) -> tuple[Any, tuple[str, int] | None]:
    """An error is remembered too, or one broken header would have each run import the library."""
    import yaml

    try:
        return _composed(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))), None
    except Malformed as error:
        return None, (error.cause, error.offset)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        return None, (error.problem or "not YAML", mark.index if mark else 0)
    except (yaml.YAMLError, ValueError):
        return None, ("it holds a character that YAML forbids", 0)


def _composed(events: Iterator[Any]) -> Any:
    """The first document's value. PyYAML's own composer has no limits."""
    import yaml

    anchors: dict[str, tuple[Any, int]] = {}  # each value with the number of its nodes
    nodes = 0

    def value_of(event: Any, depth: int) -> Any:
        nonlocal nodes
        at, before, is_alias = event.start_mark.index, nodes, isinstance(event, yaml.AliasEvent)
        if is_alias:
            if event.anchor not in anchors:
                raise Malformed("a value that starts with * must be quoted", at)
            value, size = anchors[event.anchor]
            nodes += size
        elif isinstance(event, yaml.ScalarEvent):
            value = _YAML_WORDS.get(event.value.lower(), event.value)
            value = event.value if event.style else value
        else:
            value = collection(event, depth + 1)
        nodes += 1
        if nodes > limits.YAML_NODES:
            raise Malformed(_TOO_MANY, at)
        if event.anchor and not is_alias:
            anchors[event.anchor] = (value, nodes - before)
        return value

    def collection(start: Any, depth: int) -> Any:
        if depth > limits.NESTING:
            raise Malformed(_TOO_DEEP, start.start_mark.index)
        inside = takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)
        items = [value_of(event, depth) for event in inside]
        if isinstance(start, yaml.SequenceStartEvent):
            return items
        return dict(zip(map(str, items[::2]), items[1::2], strict=True))

    values = [value_of(event, 0) for event in events if isinstance(event, yaml.NodeEvent)]
    return values[0] if values else None


def parse_xml(text: str) -> dict[str, Any]:
    """An element is a table of its attributes, its text under "", and a list for each child tag."""
    from xml.parsers import expat

    parser = expat.ParserCreate()
    opened: list[dict[str, Any]] = [{}]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(opened) > limits.NESTING:
            raise Malformed(_TOO_DEEP)
        element = {f"@{name}": value for name, value in attributes.items()} | {"": ""}
        opened[-1].setdefault(tag, []).append(element)
        opened.append(element)

    def add(characters: str) -> None:
        opened[-1][""] += characters.strip()

    def refuse(*_: object) -> None:
        raise Malformed("it declares an entity, which agentdiet does not expand")

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, lambda _: opened.pop()
    parser.CharacterDataHandler, parser.EntityDeclHandler = add, refuse
    encoded = text.encode(errors="replace")
    try:
        parser.Parse(encoded.decode(), True)
    except expat.ExpatError as error:
        offset = len(encoded[: max(0, parser.ErrorByteIndex)].decode(errors="ignore"))
        raise Malformed(expat.ErrorString(error.code), offset) from None
    return opened[0]


def dig(value: Any, *keys: str) -> Any:
    """The value below nested keys, or None where a level is missing or no table."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def table(value: Any, *keys: str) -> dict[str, Any]:
    found = dig(value, *keys)
    return found if isinstance(found, dict) else {}


def tables(value: Any) -> list[dict[str, Any]]:
    """Each item of a list as a table."""
    return list(map(table, value)) if isinstance(value, list) else []


def strings(value: Any) -> list[str]:
    """A string as a list of one, or the strings in a list."""
    values = value if isinstance(value, list) else [value]
    return [item for item in values if isinstance(item, str) and item]
