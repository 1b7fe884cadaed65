"""`primaryLocationLineHash`, by which GitHub follows an alert from one upload to the next.

Any other value than GitHub's own makes its upload step warn. An edit just below a line changes
the line's hash, so baselines do not use it.
"""

import re
import struct
from collections import Counter
from collections.abc import Collection

_WINDOW = 100  # UTF-16 code units from the start of a line, without spaces and tabs
_END_OF_FILE = "\uffff"


def line_hashes(raw: bytes, wanted: Collection[int]) -> dict[int, str]:
    """The hash of each wanted line. A line past the end gets that of the last."""
    text = re.sub(r"\r\n?", "\n", raw.decode(errors="replace"))
    text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE
    seen: Counter[bytes] = Counter()
    hashes = {}
    start = 0
    for line in range(1, max(wanted, default=0) + 1):
        window = text[start : start + _WINDOW].encode("utf-16-le")[: 2 * _WINDOW]
        seen[window] += 1
        if line in wanted:
            hashes[line] = f"{_folded(window):x}:{seen[window]}"
        start = text.find("\n", start) + 1 or start
    return hashes


def _folded(window: bytes) -> int:
    value = 0
    for unit in struct.unpack(f"<{_WINDOW}H", window.ljust(2 * _WINDOW, b"\0")):
        value = (value * 37 + unit) % 2**64
    return value
