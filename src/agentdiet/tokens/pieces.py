"""o200k_base's split of a text into pieces. No token spans two of them.

The vendor's pattern names Unicode categories, which `re` lacks and which take `regex` longer to
import than a whole check counts. So each character outside ASCII is replaced by one that stands for
its category, and the pieces of that text are cut from the original.
"""

import itertools
import re
import unicodedata
from collections.abc import Iterator

MIN_SECTION_CHARACTERS = 200
CHUNK = 1 << 16
_CASELESS, _MARK = "ª", "´"  # both count as upper case and as lower case
_STAND_INS = {"Lu": "A", "Lt": "A", "Ll": "a", "Lm": _CASELESS, "Lo": _CASELESS}
_STAND_INS |= {"Mn": _MARK, "Mc": _MARK, "Me": _MARK, "Nd": "0", "Nl": "0", "No": "0"}
_WORDY, _UPPER, _LOWER = f"A-Za-z{_CASELESS}0-9", f"A-Z{_CASELESS}{_MARK}", f"a-z{_CASELESS}{_MARK}"
_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_PIECE = (
    rf"(?a)[^\r\n{_WORDY}]?[{_UPPER}]*[{_LOWER}]+{_CONTRACTION}"
    rf"|[^\r\n{_WORDY}]?[{_UPPER}]+[{_LOWER}]*{_CONTRACTION}"
    rf"|[0-9]{{1,3}}| ?[^\s{_WORDY}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class _StandIns(dict[int, str]):
    """A table for `str.translate`."""

    def __missing__(self, code: int) -> str:
        other = "\t" if chr(code).isspace() else "!"
        self[code] = _STAND_INS.get(unicodedata.category(chr(code)), other)
        return self[code]


# The long s makes a contraction, as an s does.
_stand_ins = _StandIns({code: chr(code) for code in range(128)} | {ord("ſ"): "s"})


def sections(text: str) -> Iterator[str]:
    """The text, cut before lines that open with "#". A piece always ends there."""
    start = 0
    while end := text.find("\n#", start + MIN_SECTION_CHARACTERS) + 1:
        yield text[start:end]
        start = end
    yield text[start:]


def split(text: str) -> Iterator[str]:
    """The pieces, found some thousands at a time, so that a large text takes little memory."""
    start = 0
    while start < len(text):
        # A piece always ends where a digit or a space follows a letter.
        edge = re.compile("[A-Za-z](?=[ 0-9])").search(text, start + CHUNK)
        end = edge.end() if edge else len(text)
        yield from _split(text[start:end])
        start = end


def _split(text: str) -> list[str]:
    if text.isascii():
        return re.findall(_PIECE, text)
    sizes = map(len, re.findall(_PIECE, text.translate(_stand_ins)))
    edges = itertools.accumulate(sizes, initial=0)
    return [text[start:end] for start, end in itertools.pairwise(edges)]
