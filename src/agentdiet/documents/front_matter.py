"""The header between `---` lines, read so that each agent can be as strict as it really is."""

import enum
import json
import re
from functools import cached_property
from typing import Any, NamedTuple

from agentdiet.common import limits
from agentdiet.common.text import Span
from agentdiet.documents.data import Malformed, parse_yaml

_OPENING = re.compile(r"(\s*+(?:<!--.*?-->\s*+){0,3}+)---[ \t]*+\n", re.DOTALL)
_CLOSING = re.compile(r"^---[ \t]*+(?:\n|\Z)", re.MULTILINE)
_KEY = r"""(?m)^["']?([\w.-]{1,80}+)["']?[ \t]*+:[ \t]*+"""
# Lines that YAML reads as written, so that most headers never need the YAML library.
_WORDY = r"[^\W\d_](?:[^\n:#]++|:(?=\S))*+"
_QUOTED = r""""[^"\\\n]*+" *+|'[^'\n]*+' *+"""
_PLAIN = rf"(?:\w[\w-]{{0,79}}+:(?: ++(?:{_WORDY}|{_QUOTED})?)?\n|\n)*+"
_AGENT_KEYS = "name|description|paths|globs|applyTo|alwaysApply|trigger|inclusion"
_UNOPENED = rf"(?:{_AGENT_KEYS}):.*+\n(?:(?:[\w-]++:|[ \t]|- ).*+\n){{0,20}}+---[ \t]*+\n"
_AFTER_TEXT = rf"(\s*+.++\n\s*+)---[ \t]*+\n(?:{_AGENT_KEYS}):"
_WORDS = {"true": True, "false": False, "null": None, "": None}


class YamlError(enum.IntEnum):
    """How far a header is from valid YAML. Each agent tolerates up to some level."""

    NONE = 0
    COLON = 1  # valid once values that hold ": " are quoted
    QUOTING = 2  # valid once other one-line values are quoted too
    INVALID = 3


class Opening(enum.Enum):
    ABSENT = enum.auto()
    FIRST_LINE = enum.auto()
    AFTER_BLANK = enum.auto()
    AFTER_COMMENT = enum.auto()
    # Plainly meant as a header, but with no values for anyone.
    UNCLOSED = enum.auto()
    UNOPENED = enum.auto()
    AFTER_TEXT = enum.auto()  # below a title, or in a code fence around the whole file


class Field(NamedTuple):
    """A top-level key as it is written, with its continuation lines."""

    key: str
    written: str
    start: int
    value_start: int
    end: int

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def value_span(self) -> Span:
        return Span(self.value_start, self.end)


class FrontMatter:
    def __init__(self, content: str) -> None:
        self.opening = Opening.ABSENT
        self.start = self.end = self._inner_start = 0  # the span holds both `---` lines
        self.inner = ""
        opened = _OPENING.match(content)
        if not opened or opened[1][-1:] not in ("", "\n"):
            self._note_attempt(content[:4000])
            return
        closed = _CLOSING.search(
            content, opened.end(), opened.end() + limits.FRONT_MATTER_CHARACTERS
        )
        inner = content[opened.end() : closed.start() if closed else opened.end() + 2000]
        if inner.strip() and not re.search(_KEY, inner):
            return  # a horizontal rule
        self.start = opened.end(1)
        if not closed:
            self.opening = Opening.UNCLOSED
            return
        self.inner, self._inner_start, self.end = inner, opened.end(), closed.end()
        self.opening = Opening.FIRST_LINE
        if opened[1]:
            self.opening = Opening.AFTER_COMMENT if opened[1].strip() else Opening.AFTER_BLANK

    def _note_attempt(self, top: str) -> None:
        if "\n---" not in top:
            return
        if re.match(_UNOPENED, top):
            self.opening = Opening.UNOPENED
        elif below := re.match(_AFTER_TEXT, top):
            self.opening, self.start = Opening.AFTER_TEXT, below.end(1)

    @cached_property
    def fields(self) -> dict[str, Field]:
        found = list(re.finditer(_KEY, self.inner))
        fields, shift = {}, self._inner_start
        for match, following in zip(found, [*found[1:], None], strict=False):
            written = self.inner[match.end() : following.start() if following else None]
            written = written.partition("\n#")[0].rstrip()
            value_start = shift + match.end()
            fields[match[1]] = Field(
                match[1], written, shift + match.start(), value_start, value_start + len(written)
            )
        return fields

    @property
    def values(self) -> dict[str, Any]:
        """Each key's value. In a damaged header, a value that YAML rejects is its written text."""
        return self._parsed[0]

    @property
    def yaml_error(self) -> YamlError:
        return self._parsed[1]

    @property
    def yaml_fault(self) -> Malformed | None:
        """The YAML parser's error for an invalid header, at an offset in the file."""
        return self._parsed[2]

    def text(self, key: str) -> str:
        value = self.values.get(key)
        return value.strip() if isinstance(value, str) else ""

    def span_of(self, key: str) -> Span | None:
        return self.fields[key].span if key in self.fields else None

    @cached_property
    def broken_fields(self) -> list[Field]:
        return [field for field in self.fields.values() if _alone(field) is _BROKEN]

    @cached_property
    def _parsed(self) -> tuple[dict[str, Any], YamlError, Malformed | None]:
        if self.inner.replace("\n", "").isprintable() and re.fullmatch(_PLAIN, self.inner):
            return {key: _plain(f.written) for key, f in self.fields.items()}, YamlError.NONE, None
        try:
            whole = parse_yaml(self.inner)
            if isinstance(whole, dict):
                return whole, YamlError.NONE, None
            fault = Malformed("it is not a list of `key: value` lines", self._inner_start)
        except Malformed as error:
            fault = Malformed(error.cause, self._inner_start + error.offset)
        broken = self.broken_fields
        as_written = {field.key: field.written for field in broken}
        values = {k: as_written.get(k) or _alone(f) for k, f in self.fields.items()}
        if not broken or any("\n" in field.written for field in broken):
            return values, YamlError.INVALID, fault
        only_colons = all(field.written[0].isalnum() for field in broken)
        return values, YamlError.COLON if only_colons else YamlError.QUOTING, fault


_BROKEN = object()


def _alone(field: Field) -> Any:
    try:
        return parse_yaml(f"key: {field.written}\n")["key"]
    except Malformed:
        return _BROKEN


def _plain(written: str) -> Any:
    return written[1:-1] if written.startswith(('"', "'")) else _WORDS.get(written.lower(), written)


def quoted(value: str) -> str:
    """A YAML scalar that every parser reads as exactly this text."""
    written = json.dumps(value, ensure_ascii=False)
    return re.sub(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", written)
