"""Counting without the 370 ms that tiktoken's `Encoding` takes to build.

Text is split into pieces as o200k_base splits it. Most pieces are one token. The bytes of the
others are merged here, unless there are so many that building the encoding is quicker.
"""

import functools
from collections import Counter
from collections.abc import Callable

from agentdiet.common import caching
from agentdiet.tokens import pieces
from agentdiet.tokens.table import RankTable

MAX_MERGED_BYTES = 100_000  # in one section
MAX_PIECE_BYTES = 4000  # merging takes quadratic time
MAX_KEPT = 200_000
_NO_TOKEN = 1 << 30  # above every rank

_table = functools.cache(RankTable)
_counts: dict[str, int] = {}
# Counted texts, by length and hash. An edit leaves most sections of a file as they were.
_sections: dict[tuple[int, int], int] = {}


class _Ranks(dict[bytes, int]):
    """The look-ups in the table so far."""

    def __missing__(self, token: bytes) -> int:
        rank = _table().rank(token)
        self[token] = _NO_TOKEN if rank is None else rank
        return self[token]


_ranks = _Ranks()


def count(text: str) -> int:
    """The number of o200k_base tokens. Text such as `<|endoftext|>` is ordinary text."""
    if len(_counts) + len(_ranks) > MAX_KEPT:
        _counts.clear()
        _ranks.clear()
    if len(_sections) > MAX_KEPT:
        _sections.clear()
    total = 0
    for section in pieces.sections(text) if text else ():
        key = len(section), hash(section)
        if key not in _sections:
            _sections[key] = _in_section(section)
        total += _sections[key]
    return total


@caching.remembered
def _in_section(section: str) -> int:
    found = Counter[str]()
    for part in pieces.split(section):
        found.update(part)
    new = {piece: pieces.encoded(piece) for piece in found if piece not in _counts}
    sizes = [len(data) for data in new.values()]
    is_large = sum(sizes) > MAX_MERGED_BYTES or max(sizes, default=0) > MAX_PIECE_BYTES
    if is_large or _whole_encoder.cache_info().currsize:
        encode = _whole_encoder()
        _counts.update({piece: len(encode(data.decode())) for piece, data in new.items()})
    else:
        _counts.update({piece: _merged(data) for piece, data in new.items()})
    return sum([_counts[piece] * times for piece, times in found.items()])


def _merged(data: bytes) -> int:
    """Merge the pair of lowest rank, the leftmost first, until no pair is a token."""
    if _ranks[data] != _NO_TOKEN:
        return 1
    edges = list(range(len(data) + 1))
    pairs = [_ranks[data[at : at + 2]] for at in range(len(data) - 1)]
    while pairs and (lowest := min(pairs)) != _NO_TOKEN:
        at = pairs.index(lowest)
        del edges[at + 1], pairs[at]
        if at < len(pairs):
            pairs[at] = _ranks[data[edges[at] : edges[at + 2]]]
        if at:
            pairs[at - 1] = _ranks[data[edges[at - 1] : edges[at + 1]]]
    return len(edges) - 1


@functools.cache
def _whole_encoder() -> Callable[[str], list[int]]:
    import tiktoken

    encoding = tiktoken.Encoding(
        "piece", pat_str="(?s).+", mergeable_ranks=_table().ranks(), special_tokens={}
    )
    return encoding.encode_ordinary
