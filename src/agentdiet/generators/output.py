"""A file that a generator writes, as the pieces that it is made of."""

import enum
import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain, starmap
from typing import Any, NamedTuple

from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore


class TextPiece(NamedTuple):
    """Text of an output. With a path it is copied from that file; without, the tool made it."""

    text: str
    path: str = ""
    start: int = 0


class TargetStatus(enum.Enum):
    """What the generator's config says about the agent that an output is for."""

    CONFIGURED = enum.auto()
    UNSTATED = enum.auto()  # the agents are chosen on the command line
    REMOVED = enum.auto()


class Drift(NamedTuple):
    """How an output differs from what the generator would write now."""

    missing: list[TextPiece]  # lines of the sources
    extra: list[Span]  # lines of the output
    shared: int
    size: int = 0  # the lines whose words differ, which baselines store; 1 if only signs do


class Output:
    def __init__(
        self,
        path: str,
        pieces: Iterable[TextPiece],
        target: TargetStatus,
        existing: Document | None,
        *,
        source: str = "",
        group: str = "",
        omits: str = "",
    ) -> None:
        self.path = path
        self.pieces = [piece for piece in pieces if piece.text]
        self.target = target
        self.existing = existing  # None if it is git-ignored, or not written yet
        copied = (piece.path for piece in self.pieces if piece.path not in ("", path))
        self.sources = list(dict.fromkeys([source] if source else copied))
        self.group = group  # the folder of the outputs that are written and committed with it
        self.omits = omits  # what the generator adds that cannot be known from the repository

    @cached_property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @cached_property
    def drift(self) -> Drift:
        """Words, numbers and signs count, but nothing that a formatter would change."""
        if not self.existing:
            return Drift([], [], self.text.count("\n") + 1)
        pieces = list(map(tuple, self.pieces))
        compare = partial(_drift, self.existing.content, pieces)
        missing, extra, *counts = self.existing.latest((_drift, *self.sources), pieces, compare)
        return Drift(list(starmap(TextPiece, missing)), list(starmap(Span, extra)), *counts)

    @property
    def likeness(self) -> float:
        """From 0 to 1, how far the existing file has the words that would be written now."""
        had = self.existing.content if self.existing else self.text
        old, new = (set(re.findall(r"\w+", text)) for text in (had, self.text))
        return 2 * len(old & new) / (len(old) + len(new) or 1)

    def keeps(self, offset: int) -> bool:
        """Whether this place in the existing file holds text that no source replaces."""
        own = (piece for piece in self.pieces if piece.path == self.path)
        return any(piece.start <= offset < piece.start + len(piece.text) for piece in own)


class Generator(NamedTuple):
    title: str
    command: str  # writes the outputs again
    config: str
    # Every file that it may have written. Where several have one path, the closest is taken.
    outputs: Callable[[DocumentStore], Iterable[Output]]
    agents: Callable[[DocumentStore], Iterable[str]]  # agentdiet's ids of those its config names
    skills: str = ""  # the folder of sources from which it writes skills
    scoped_rule: tuple[str, str] | None = None  # a source's path with {name}, header with {glob}


def copy_of(document: Document, start: int = 0, end: int | None = None) -> TextPiece:
    return TextPiece(document.content[start:end], document.path, start)


def trimmed(document: Document, start: int = 0) -> TextPiece:
    """The text from an offset on, without the blank space around it."""
    text = document.content[start:].lstrip()
    return TextPiece(text.rstrip(), document.path, len(document.content) - len(text))


_LINE_MARKS = (
    r"(?m)^[ \t|:=~*_-]++$|^(?:[ \t]*+(?:>|(?:[-*+]|\d{1,9}+[.)]|#{1,6}+)(?= )))++|^[ \t]*+~~~++"
)
_WORD = r"""[^\W_]+|\.(?=\w)|[^\w\s*`\\'"“”‘’;,.|()]"""
_MAX_SEARCHED = 200_000  # characters; in a longer file, wrapped lines count as changed
_MIN_WRAPPED_WORDS = 4
_Line = tuple[str, TextPiece]  # after its words and signs


@caching.remembered
def _drift(had: str, plain_pieces: list[Any]) -> tuple[Any, ...]:
    """A `Drift`, in the plain values that can be remembered."""
    pieces = list(starmap(TextPiece, plain_pieces))
    text = "".join(piece.text for piece in pieces)
    if had.split() == text.split() or _words(had) == _words(text):
        return [], [], had.count("\n") + 1
    old = list(_lines(TextPiece(had)))
    new = list(chain.from_iterable(map(_lines, pieces)))
    copied = [line for line in new if line[1].path]
    missing, extra = _lacked(had, old, copied), _lacked(text, new, old)
    reworded = _lacked(had, old, copied, _unsigned) + _lacked(text, new, old, _unsigned)
    spans = [(line.start, line.start + len(line.text)) for line in extra]
    size = len(reworded) or int(bool(missing or extra))
    return list(map(tuple, missing)), spans, len(old) - len(extra), size


@caching.recent
def _words(text: str) -> str:
    return " ".join(re.findall(_WORD, re.sub(_LINE_MARKS, "", text)))


def _lines(piece: TextPiece) -> Iterable[_Line]:
    for line in re.finditer(r"[^\n]+", piece.text):
        if key := _words(line[0]):
            yield key, TextPiece(line[0], piece.path, piece.start + line.start())


def _unsigned(words: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", words))


def _lacked(
    text: str, own: list[_Line], others: list[_Line], form: Callable[[str], str] = str
) -> list[TextPiece]:
    """Those of the other lines that a text does not have, even wrapped differently."""
    keys = {"", *(form(key) for key, _ in own)}
    words = f" {form(_words(text))} " if len(text) < _MAX_SEARCHED else ""
    return [
        line
        for written, line in others
        if (key := form(written)) not in keys
        and not (key.count(" ") >= _MIN_WRAPPED_WORDS and f" {key} " in words)
    ]
