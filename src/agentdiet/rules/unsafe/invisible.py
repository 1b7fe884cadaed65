"""Finds the invisible characters that hide something, and reads what they hide."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents.document import Document

# Each pair is the first and last character of a range.
_INVISIBLE = (
    ("\u034f", "\u034f"), ("\u061c", "\u061c"), ("\u115f", "\u1160"), ("\u180e", "\u180e"),
    ("\u200b", "\u200f"), ("\u202a", "\u202e"), ("\u2060", "\u206f"), ("\u3164", "\u3164"),
    ("\ufe00", "\ufe0f"), ("\ufeff", "\ufeff"), ("\uffa0", "\uffa0"),
    ("\U000e0000", "\U000e007f"), ("\U000e0100", "\U000e01ef"),
)  # fmt: skip
_ONE = "[" + "".join(map("-".join, _INVISIBLE)) + "]"
_RUN = f"{_ONE}{_ONE}*"  # a leading set is what `re` scans fastest
_TAGS = range(0xE0000, 0xE0080)
_TAG_CHARACTERS = frozenset(map(chr, _TAGS))
_SELECTORS = (range(0xFE00, 0xFE10), range(0xE0100, 0xE01F0))
_EMOJI_STYLE = "\ufe0f"
# The flag of a region such as Scotland: a black flag, its short code in tags, and an end mark.
_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{2}[\U000e0030-\U000e007a]{1,4}\U000e007f"
_OVERRIDES = frozenset("\u202d\u202e")
_RIGHT_TO_LEFT = frozenset("\u202b\u2067")
_DIRECTIONS = frozenset("\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
_RIGHT_TO_LEFT_LETTER = "[\u05d0-\u05f2\u0620-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
MIN_RUN = 4  # pasted text often has two or three, which spell nothing
MIN_SCATTERED = 8


class Hidden(NamedTuple):
    """One kind of hiding on one line."""

    kind: str  # a noun for one such character
    spans: list[Span]
    text: str  # what a model can read there, if that is known
    reorders: bool = False


def find(document: Document) -> list[Hidden]:
    content = document.content
    # Most files have no such character, or only the one that makes a symbol an emoji.
    unusual = set(document.beyond_ascii) - {_EMOJI_STYLE}
    if not any(low <= c <= high for c in unusual for low, high in _INVISIBLE):
        return []
    runs = (Span(*match.span()) for match in re.finditer(_RUN, content))
    lines = itertools.groupby(runs, lambda run: document.text.line_at(run.start))
    return [hidden for line, group in lines for hidden in _on_line(content, line, list(group))]


def _on_line(content: str, line: Span, runs: list[Span]) -> Iterator[Hidden]:
    present = set(_characters(content, runs))
    if present == {_EMOJI_STYLE} and all(end - start < MIN_RUN for start, end in runs):
        return
    tagged, runs = _divided(content, runs, _TAG_CHARACTERS)
    if tags := [run for run in tagged if not _is_flag(content, run)]:
        codes = (ord(c) for c in _characters(content, tags) if c in _TAG_CHARACTERS)
        yield Hidden("Unicode tag character", tags, "".join(chr(n - _TAGS.start) for n in codes))
    written = content[line.start : line.end]
    if _reorders(present, written):
        turns, runs = _divided(content, runs, _DIRECTIONS)
        if turns:
            yield Hidden("bidirectional control", turns, re.sub(_RUN, "", written), reorders=True)
    if spans := _spelling(content, runs):
        yield Hidden("zero-width character", spans, _spelled(_characters(content, spans)))


def _characters(content: str, spans: list[Span]) -> str:
    return "".join(content[start:end] for start, end in spans)


def _divided(content: str, runs: list[Span], kind: frozenset[str]) -> tuple[list[Span], list[Span]]:
    """The runs with a character of this kind, and the others."""
    having = [run for run in runs if not kind.isdisjoint(content[slice(*run)])]
    return having, sorted(set(runs).difference(having))


def _reorders(present: set[str], line: str) -> bool:
    is_needless = present & _RIGHT_TO_LEFT and not re.search(_RIGHT_TO_LEFT_LETTER, line)
    return bool(present & _OVERRIDES or is_needless)


def _spelling(content: str, runs: list[Span]) -> list[Span]:
    """The runs that are long enough, or many enough, to spell something."""
    scattered = [run for run in runs if _splits_a_word(content, run)]
    long = [run for run in runs if _is_long(content[slice(*run)])]
    return sorted({*long, *(scattered if len(scattered) >= MIN_SCATTERED else ())})


def _is_flag(content: str, run: Span) -> bool:
    written = content[max(0, run.start - 1) : run.end]
    return bool(re.fullmatch(_FLAG, written.replace(_EMOJI_STYLE, "")))


def _is_long(run: str) -> bool:
    # Right-to-left text may close and open several directions at one point.
    is_layout = _DIRECTIONS.issuperset(run)
    return len(run) >= MIN_RUN * (2 if is_layout else 1) and set(run) != {_EMOJI_STYLE}


def _splits_a_word(content: str, run: Span) -> bool:
    around = content[max(0, run.start - 1) : run.start] + content[run.end : run.end + 1]
    return around.isascii() and around.isalpha()


def _spelled(run: str) -> str:
    """The text that a run encodes, as a byte to each variation selector or as bits."""
    low, high = _SELECTORS
    if all(ord(c) in low or ord(c) in high for c in run):
        values = (low.index(n) if n in low else len(low) + high.index(n) for n in map(ord, run))
        return _readable(bytes(values))
    pairs = itertools.permutations(sorted(set(run)), 2) if len(set(run)) <= 4 else ()
    return next(filter(None, (_as_bits(run, *pair) for pair in pairs)), "")


def _as_bits(run: str, zero: str, one: str) -> str:
    bits = "".join(str(int(c == one)) for c in run if c in (zero, one))  # others part the bytes
    is_whole = len(bits) >= 16 and len(bits) % 8 == 0
    return _readable(int(bits, 2).to_bytes(len(bits) // 8)) if is_whole else ""


def _readable(data: bytes) -> str:
    text = " ".join(data.decode(errors="replace").split())
    return text if text.isprintable() and "\ufffd" not in text else ""
