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

MAX_MERGED_CHARACTERS = 50_000  # in the different pieces of one section
MAX_PIECE_CHARACTERS = 1500  # merging takes quadratic time
MAX_KEPT = 100_000
_NO_TOKEN = 1 << 30  # above every rank

_table = functools.cache(RankTable)
# Counted texts, by length and hash. An edit leaves most sections of a file as they were.
_sections: dict[tuple[int, int], int] = {}


def count(text: str) -> int:
    """The number of o200k_base tokens. Text such as `<|endoftext|>` is ordinary text."""
    if len(_sections) > MAX_KEPT:
        _sections.clear()
    total = 0
    for section in pieces.sections(text):
        key = len(section), hash(section)
        if key not in _sections:
            _sections[key] = _in_section(section)
        total += _sections[key]
    return total


@caching.remembered
def _in_section(section: str) -> int:
    # An escape in JSON or YAML may give half a surrogate pair, which tiktoken replaces so.
    whole = section.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    found = Counter(pieces.split(whole))
    sizes = list(map(len, found))
    is_large = sum(sizes) > MAX_MERGED_CHARACTERS or max(sizes, default=0) > MAX_PIECE_CHARACTERS
    in_piece = _whole_encoder() if is_large or _whole_encoder.cache_info().currsize else _merged
    return sum([in_piece(piece) * times for piece, times in found.items()])


@functools.lru_cache(maxsize=MAX_KEPT)
def _merged(piece: str) -> int:
    """Merge the pair of lowest rank, the leftmost first, until no pair is a token."""
    data = piece.encode()
    if _rank(data) != _NO_TOKEN:
        return 1
    edges = list(range(len(data) + 1))
    pairs = [_rank(data[at : at + 2]) for at in range(len(data) - 1)]
    while pairs and (lowest := min(pairs)) != _NO_TOKEN:
        at = pairs.index(lowest)
        del edges[at + 1], pairs[at]
        if at < len(pairs):
            pairs[at] = _rank(data[edges[at] : edges[at + 2]])
        if at:
            pairs[at - 1] = _rank(data[edges[at - 1] : edges[at + 1]])
    return len(edges) - 1


@functools.lru_cache(maxsize=MAX_KEPT)
def _rank(token: bytes) -> int:
    rank = _table().rank(token)
    return _NO_TOKEN if rank is None else rank


@functools.cache
def _whole_encoder() -> Callable[[str], int]:
    import tiktoken

    encoding = tiktoken.Encoding(
        "piece", pat_str="(?s).+", mergeable_ranks=_table().ranks(), special_tokens={}
    )
    return functools.lru_cache(maxsize=MAX_KEPT)(lambda text: len(encoding.encode_ordinary(text)))
