"""The sentences and words of prose. Code is a matter of lines, and is not split here."""

import re

from agentdiet.common.text import Span

_STEM_LETTERS = 6
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
# In scripts that put no spaces between words, each character counts as one.
_WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+(?:'[a-z]+)?"
_SPACED_WORD = r"[^\W_]+(?:'[a-z]+)?"  # the same for most texts, and far quicker to compile
_ENDING = re.compile(r"(?<=\w{3})(?:'s|ies|ied|ing|ed|es|(?<![su])s|[ey])$")
# What may hold a full stop without ending a sentence comes first, so that it is stepped over.
_PIECE = r"""(?xsm)
    (?<!`)(?P<ticks>`{1,3})(?!`).{1,400}?(?<!`)(?P=ticks)(?!`)
    | (?<![\w./-])(?i:(?:[^\W\d_]\.[ ]?[^\W\d_]|vs|cf|incl|approx|resp|ex|bzw|ggf|напр)\.)(?!\w)
    | (?:\betc\.|\.\.\.)(?=[*_)"]{0,3}\s+[^A-Z\s])
    | ^[ \t>#*]{0,12}\d{1,9}\.(?=\s)
    | (?P<stop>[.!?][*_)\]"'”’]{0,4}(?=\s)|[。！？।][*_）」』”]{0,4}|\n[ \t]*\n)
    | (?P<pause>;(?=\s)|；)
"""


def spans(text: str, *, at_semicolons: bool = False) -> list[Span]:
    """Each sentence with its closing mark. Together they hold all of the text but white space."""
    kinds = ("stop", "pause") if at_semicolons else ("stop",)
    ends = [piece.end() for piece in re.finditer(_PIECE, text) if piece.lastgroup in kinds]
    found = []
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if sentence := text[start:end].lstrip():
            found.append(Span(end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
    return found


def split(text: str, *, at_semicolons: bool = False) -> list[str]:
    return [text[start:end] for start, end in spans(text, at_semicolons=at_semicolons)]


def around(before: str, after: str) -> tuple[str, str]:
    """Of the texts on both sides of a place, the parts in its sentence or between semicolons."""
    found = spans(f"{before}\0{after}", at_semicolons=True)
    start, end = next(span for span in found if span.end > len(before))
    return before[start:], after[: end - len(before) - 1]


def words(text: str) -> list[str]:
    """In lower case and in order, without markup or punctuation."""
    lower = text.lower().replace("’", "'")
    is_spaced = lower.isascii() or not any("\u3040" <= c <= "\u9fff" for c in set(lower))
    return re.findall(_SPACED_WORD if is_spaced else _WORD, lower)


def stem(word: str) -> str:
    """What the forms of a lower-case word share: "tests", "tested" and "testing" give "test"."""
    return _ENDING.sub("", word)[:_STEM_LETTERS]


def stems(text: str) -> frozenset[str]:
    return frozenset(map(stem, words(text)))
