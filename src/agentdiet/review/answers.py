"""An answer as plain data, and its form in JSON. docs/review.md is the contract."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from agentdiet.common import credentials, wording

VERDICTS = ("false", "conflicts", "incomplete", "repeats")
MAX_ANSWERS = 1_000
MAX_EVIDENCE = 10
MAX_CHARACTERS = 2_000
MAX_REASON_CHARACTERS = 500
# The key that marks each kind of evidence, with the keys that it needs and those that it may have.
_KINDS = {
    "quote": (("file",), ("line",)),
    "absent": (("in",), ()),
    "exists": ((), ()),
    "missing": ((), ()),
    "count": (("of",), ("matching",)),
    "lines": (("file",), ()),
}
_NEEDED = ("path", "line", "verdict", "words", "reason", "evidence")
_CONTROLS = "[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]"


class Rejected(Exception):
    """Why an answer does not hold, in words from which its reader can repair it."""


class Undecided(Rejected):
    """The evidence cannot be checked here, so it is not known to have stopped holding."""


class Evidence(NamedTuple):
    kind: str
    target: str  # a file or a glob
    text: str = ""  # what is quoted, absent or counted
    number: int = 0  # the count, or the line of a quote

    def to_json(self) -> dict[str, Any]:
        target, text, number = self[1:]
        forms: dict[str, dict[str, Any]] = {
            "quote": {"file": target, "quote": text, "line": number or None},
            "absent": {"absent": text, "in": target},
            "count": {"count": number, "of": target, "matching": text or None},
            "lines": {"lines": number, "file": target},
        }
        form = forms.get(self.kind, {self.kind: target})
        return {key: value for key, value in form.items() if value is not None}


class Anchor(NamedTuple):
    """What tells an answer's words from the same words elsewhere, after lines have moved."""

    context: str = ""  # the rest of their line
    rank: int = 1  # which occurrence in the file they are
    occurrences: int = 1
    alike: int = 1  # the occurrences with that context, unless each has an answer
    also_in: tuple[str, ...] = ()  # the other instruction files that had the same context
    listed: int = 0  # for `incomplete`, the lines of the list


class Answer(NamedTuple):
    path: str
    line: int
    end_line: int
    verdict: str
    words: str
    reason: str
    replacement: str | None
    evidence: tuple[Evidence, ...]
    anchor: Anchor = Anchor()

    def to_json(self) -> dict[str, Any]:
        found = self._asdict() | {
            "end_line": self.end_line if self.end_line > self.line else None,
            "evidence": [each.to_json() for each in self.evidence],
            "anchor": {key: value for key, value in self.anchor._asdict().items() if value},
        }
        return {key: value for key, value in found.items() if value is not None}


def literal(text: str, most: int = 200) -> str:
    """A JSON string that holds no "@", after which agents attach a file, and no tag."""
    shown = json.dumps(text[:most] + "…" * (len(text) > most), ensure_ascii=False)
    return "".join(c if c.isprintable() and c not in "@<" else _escaped(c) for c in shown)


def _escaped(character: str) -> str:
    return f"\\u{ord(character):04x}" if character.isascii() else json.dumps(character)[1:-1]


def parse(value: Any) -> Answer:
    fields = _fields(value, "an answer", _NEEDED, ("end_line", "replacement"))
    if fields["verdict"] not in VERDICTS:
        raise Rejected(f"`verdict` must be one of these strings: {', '.join(VERDICTS)}")
    line = _number(fields, "line", least=1)
    return Answer(
        _path(fields, "path"),
        line,
        _number(fields, "end_line", least=line) or line,
        fields["verdict"],
        _text(fields, "words"),
        " ".join(_text(fields, "reason", MAX_REASON_CHARACTERS).split()),
        _replacement(fields),
        _all_evidence(fields["evidence"]),
    )


def _replacement(fields: dict[str, Any]) -> str | None:
    if "replacement" not in fields:
        return None
    if isinstance(fields["replacement"], str) and not fields["replacement"].strip():
        return ""
    return _public(fields, "replacement")


def _all_evidence(value: Any) -> tuple[Evidence, ...]:
    items = [value] if isinstance(value, dict) else value
    if not isinstance(items, list) or not 0 < len(items) <= MAX_EVIDENCE:
        raise Rejected(f"`evidence` must be a list of 1 to {MAX_EVIDENCE} objects")
    return tuple(dict.fromkeys(map(_evidence, items)))


def _evidence(value: Any) -> Evidence:
    kind = next((key for key in _KINDS if isinstance(value, dict) and key in value), None)
    if kind is None:
        raise Rejected(f"each piece of evidence is an object with one of {', '.join(_KINDS)}")
    needed, optional = _KINDS[kind]
    fields = _fields(value, f"`{kind}` evidence", (kind, *needed), optional)
    target = _path(fields, needed[0] if needed else kind)
    if kind == "quote":
        return Evidence(kind, target, _text(fields, kind).strip(), _number(fields, "line", least=1))
    if kind == "absent":
        return Evidence(kind, target, _public(fields, kind).strip())
    if kind in ("count", "lines"):
        text = _public(fields, "matching") if "matching" in fields else ""
        return Evidence(kind, target, text, _number(fields, kind, least=0))
    return Evidence(kind, target)


def _fields(
    value: Any, what: str, needed: Collection[str], optional: Collection[str]
) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise Rejected(f"{what} must be a JSON object")
    fields = {key: each for key, each in value.items() if each is not None}
    known = [*needed, *optional]
    if stray := [key for key in fields if key not in known]:
        key = literal(credentials.mask(stray[0]), 40)
        raise Rejected(f"{what} has no key {key}; its keys are {', '.join(known)}")
    if lacking := [f"`{key}`" for key in needed if key not in fields]:
        raise Rejected(f"{what} needs {wording.listed(lacking, len(lacking))}")
    return fields


def _number(fields: dict[str, Any], key: str, least: int) -> int:
    """0 if it is not given."""
    if key in fields and (type(fields[key]) is not int or not least <= fields[key] < 10**9):
        raise Rejected(f"`{key}` must be a whole number, {least} or more")
    return int(fields.get(key, 0))


def _text(fields: dict[str, Any], key: str, most: int = MAX_CHARACTERS) -> str:
    text = fields[key]
    if not isinstance(text, str) or not text.strip():
        raise Rejected(f"`{key}` must be a string that is not empty")
    if len(text) > most:
        raise Rejected(f"`{key}` is longer than the limit of {most:,} characters")
    text = text.replace("\r\n", "\n")
    if re.search(_CONTROLS, text):
        raise Rejected(f"`{key}` holds a control character; write each backslash as two")
    return credentials.mask(text)


def _public(fields: dict[str, Any], key: str) -> str:
    """A text that would mean something else with a credential in it masked."""
    text = _text(fields, key)
    if credentials.find(fields[key]):
        raise Rejected(f"`{key}` holds a credential")
    return text


def _path(fields: dict[str, Any], key: str) -> str:
    path = _public(fields, key).removeprefix("./")
    if re.match(r"/|[A-Za-z]:[/\\]", path) or ".." in path.split("/"):
        raise Rejected(f"`{key}` must be given from the root of the repository, and stay inside it")
    return path.rstrip("/") or "."
