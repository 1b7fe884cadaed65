"""Counting through tiktoken, without the 370 ms that its full `Encoding` takes to build.

Text is split into pieces as o200k_base splits it. Most pieces are one token. For the others,
tiktoken is given only the tokens that merging can reach inside them, which changes no result.
"""

import functools
from collections import Counter
from collections.abc import Callable, Iterable

from agentdiet.tokens.table import Table

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
# o200k_base's own definition of a piece.
PIECE = "|".join(
    [
        f"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}",
        f"{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}",
        r"\p{N}{1,3}",
        r" ?[^\s\p{L}\p{N}]+[\r\n/]*",
        r"\s*[\r\n]+",
        r"\s+(?!\S)",
        r"\s+",
    ]
)
_MOST_STEPS = 300_000  # about where searching for tokens costs more than loading all
_MOST_PIECES_KEPT = 200_000

_table = functools.cache(Table)
_known: dict[str, int] = {}


@functools.lru_cache(maxsize=2048)
def count(text: str) -> int:
    """The number of o200k_base tokens. Text such as `<|endoftext|>` is ordinary text."""
    if not text:
        return 0
    if len(_known) > _MOST_PIECES_KEPT:
        _known.clear()
    pieces = Counter(_splitter()(text))
    _learn([piece for piece in pieces if piece not in _known])
    return sum(_known[piece] * times for piece, times in pieces.items())


@functools.cache
def _splitter() -> Callable[[str], list[str]]:
    import regex

    return regex.compile(PIECE).findall


def _learn(pieces: list[str]) -> None:
    rank = _table().rank
    compound: dict[str, bytes] = {}
    for piece in pieces:
        data = piece.encode(errors="replace")
        if rank(data) is None:
            compound[piece] = data
        else:
            _known[piece] = 1
    if not compound:
        return
    ranks = _reachable(compound.values())
    encode = _whole_encoder() if ranks is None else _encoder(ranks)
    _known.update((piece, len(encode(data.decode()))) for piece, data in compound.items())


def _reachable(pieces: Iterable[bytes]) -> dict[bytes, int] | None:
    """Each token in the pieces that is a byte or two such tokens side by side; None if too slow."""
    rank = _table().rank
    ranks: dict[bytes, int] = {}
    steps = 0
    for piece in pieces:
        starts_by_end: list[list[int]] = [[]]
        for end in range(1, len(piece) + 1):
            starts, waiting, tried = [], {end - 1}, set()
            while waiting:
                start = waiting.pop()
                tried.add(start)
                token = piece[start:end]
                found = ranks[token] if token in ranks else rank(token)
                if found is not None:
                    ranks[token] = found
                    starts.append(start)
                    waiting.update(s for s in starts_by_end[start] if s not in tried)
            starts_by_end.append(starts)
            steps += len(tried)
            if steps > _MOST_STEPS:
                return None
    return ranks


@functools.cache
def _whole_encoder() -> Callable[[str], list[int]]:
    return _encoder(_table().ranks())


def _encoder(ranks: dict[bytes, int]) -> Callable[[str], list[int]]:
    import tiktoken

    encoding = tiktoken.Encoding(
        "piece", pat_str="(?s).+", mergeable_ranks=ranks, special_tokens={}
    )
    return encoding.encode_ordinary
