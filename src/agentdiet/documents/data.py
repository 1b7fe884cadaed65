"""JSON with comments, TOML, YAML and XML, as plain values or one kind of error."""

import json
import re
from typing import Any, TypeVar

from agentdiet.common import caching, limits

T = TypeVar("T")
_JSON_EXTRAS = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\n]*+|/\*.*?(?:\*/|\Z)', re.DOTALL)
_TRAILING_COMMA = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|,(?=\s*+[}\]])')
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
    return parse_json(_TRAILING_COMMA.sub(_blank, _JSON_EXTRAS.sub(_blank, text)), strict=True)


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


@caching.remembered
def parse_yaml(text: str) -> Any:
    """Scalars stay text, apart from true, false and null. Tags construct nothing."""
    import yaml

    top: list[Any] = []
    opened: list[tuple[list[Any], Any, int]] = []  # the outer items, the start event, nodes before
    anchors: dict[str, tuple[Any, int]] = {}
    nodes = 0
    try:
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            at = event.start_mark.index if event.start_mark else 0
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((top, event, nodes))
                top = []
                if len(opened) > limits.NESTING:
                    raise Malformed(_TOO_DEEP, at)
                continue
            before = nodes
            if isinstance(event, yaml.CollectionEndEvent):
                items = top
                top, event, before = opened.pop()
                value: Any = items
                if isinstance(event, yaml.MappingStartEvent):
                    value = {
                        str(key): item for key, item in zip(items[::2], items[1::2], strict=True)
                    }
            elif isinstance(event, yaml.ScalarEvent):
                plain = not event.style
                value = _YAML_WORDS.get(event.value.lower(), event.value) if plain else event.value
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise Malformed("a value that starts with * must be quoted", at)
                value, size = anchors[event.anchor]
                nodes += size
            else:
                continue
            nodes += 1
            if nodes > limits.YAML_NODES:
                raise Malformed(_TOO_MANY, at)
            if event.anchor and not isinstance(event, yaml.AliasEvent):
                anchors[event.anchor] = (value, nodes - before)
            top.append(value)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        raise Malformed(error.problem or "not YAML", mark.index if mark else 0) from None
    except (yaml.YAMLError, ValueError):
        raise Malformed("it holds a character that YAML forbids") from None
    return top[0] if top else None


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


def strings(value: Any) -> list[str]:
    """A string as a list of one, or the strings in a list."""
    values = value if isinstance(value, list) else [value]
    return [item for item in values if isinstance(item, str) and item]
