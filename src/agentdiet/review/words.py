"""Finds literal words in a text, however its lines are wrapped."""

import re
import string
from collections.abc import Iterator
from itertools import islice

from agentdiet.common.text import Span
from agentdiet.documents.document import Document

MAX_OCCURRENCES = 2_000
_WORD = frozenset(string.ascii_letters + string.digits + "_")


def find(document: Document, words: str) -> list[Span]:
    """Each occurrence that starts and ends with a whole word."""
    return document.cached(_find, words)


def _find(document: Document, words: str) -> list[Span]:
    return list(islice(occurrences(document.content, words), MAX_OCCURRENCES))


def occurrences(text: str, words: str) -> Iterator[Span]:
    pattern, start = re.compile(r"\s++".join(map(re.escape, words.split()))), 0
    while words.strip() and (found := pattern.search(text, start)):
        start = found.start() + 1  # occurrences may overlap
        if not (_splits_word(text, found.start()) or _splits_word(text, found.end())):
            yield Span(*found.span())


def _splits_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and text[at - 1] in _WORD and text[at] in _WORD


def lines_of(document: Document, span: Span) -> tuple[int, int]:
    """The first and the last."""
    return document.text.position(span.start)[0], document.text.position(span.end - 1)[0]


def nearest(document: Document, spans: list[Span], line: int) -> Span:
    return min(spans, key=lambda span: abs(document.text.position(span.start)[0] - line))


def overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
