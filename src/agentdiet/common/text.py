"""Decoding and positions. Nothing else splits lines or converts columns.

Offsets count code points in `Text.content`, which has no byte order mark and ends its lines
with LF. Lines and columns count from 1.
"""

import bisect
import codecs
import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from agentdiet.common import credentials, limits
from agentdiet.common.errors import Unreadable

UTF_8 = "UTF-8"
WINDOWS_1252 = "Windows-1252"
_MARKS = {codecs.BOM_UTF8: UTF_8, codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}
_LINE_END = re.compile(r"\r\n?|\n")


class Span(NamedTuple):
    start: int
    end: int


class ConvertedToCrlf(bytes):
    """The bytes of a file that has CRLF on this disk and LF in git."""


class Text:
    """One file's bytes, as text. `content` has credentials masked; `unmasked` is never shown."""

    def __init__(self, raw: bytes) -> None:
        self.raw = raw
        # Size limits apply to what git stores, so that every clone gets the same findings.
        self.stored = raw.replace(b"\r\n", b"\n") if isinstance(raw, ConvertedToCrlf) else raw
        self.mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
        self.encoding, self._saved = _decode(raw[len(self.mark) :], _MARKS.get(self.mark))
        self.unmasked = _LINE_END.sub("\n", self._saved) if "\r" in self._saved else self._saved
        self.credentials = credentials.find(self.unmasked)
        # No NUL, so that any part of the text is safe as a path or an argument.
        self.content = credentials.mask(self.unmasked, self.credentials).replace("\0", "\ufffd")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.content))]

    @cached_property
    def _saved_line_starts(self) -> list[int]:
        return [0, *(match.end() for match in _LINE_END.finditer(self._saved))]

    @cached_property
    def line_count(self) -> int:
        return self.content.count("\n") + (self.content[-1:] not in ("", "\n"))

    @cached_property
    def newline(self) -> str:
        first = _LINE_END.search(self._saved)
        return first[0] if first else "\n"

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect.bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_span(self, line: int) -> Span:
        """A line without its line end. Past the last line, the empty span at the end."""
        starts, size = self._line_starts, len(self.content)
        if line > len(starts):
            return Span(size, size)
        return Span(starts[line - 1], starts[line] - 1 if line < len(starts) else size)

    def line_at(self, offset: int) -> Span:
        return self.line_span(bisect.bisect_right(self._line_starts, offset))

    def line(self, line: int) -> str:
        start, end = self.line_span(line)
        return self.content[start:end]

    def offset_after_bytes(self, count: int) -> int:
        """Where the text ends for a reader that stops after `count` bytes of the file."""
        kept = self.stored[len(self.mark) : max(count, 0)].decode(self.encoding, "ignore")
        return len(kept) - kept.count("\r\n")

    def edited(self, edits: Iterable[tuple[int, int, str]]) -> bytes:
        """The file's bytes with spans replaced. Every other byte stays as it was saved."""
        if self._encoded(self._saved) != self.raw:
            raise Unreadable("holds bytes that are not valid in its encoding")
        parts, done = [], 0
        for start, end, new in sorted(edits):
            parts += [
                self._saved[done : self._saved_offset(start)],
                new.replace("\n", self.newline),
            ]
            done = self._saved_offset(end)
        return type(self.raw)(self._encoded("".join([*parts, self._saved[done:]])))

    def _saved_offset(self, offset: int) -> int:
        line, column = self.position(offset)
        return self._saved_line_starts[line - 1] + column - 1

    def _encoded(self, text: str) -> bytes:
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            raise Unreadable(f"cannot be written back as {self.encoding}") from error


def _decode(data: bytes, marked: str | None) -> tuple[str, str]:
    if marked:
        return marked, data.decode(marked, "replace")
    if b"\0" in data:
        even, odd = data[:2000:2], data[1:2000:2]
        for encoding, high, low in (("UTF-16LE", odd, even), ("UTF-16BE", even, odd)):
            if high.count(0) * 2 > len(high) and low.count(0) * 20 < len(low):
                return encoding, data.decode(encoding, "replace")
        if b"\0\0" in data or re.search(rb"[\x01-\x08\x0e-\x1a]", data):
            raise Unreadable(limits.BINARY)
    try:
        return UTF_8, data.decode()
    except UnicodeDecodeError:
        mostly = data.decode(errors="replace")
        broken = mostly.count("\ufffd")
        valid = len(mostly) - len(mostly.encode("ascii", "ignore")) - broken
        if valid > broken:
            return UTF_8, mostly
        return WINDOWS_1252, data.decode(WINDOWS_1252, "replace")


def units(text: str, encoding: str) -> int:
    """The length of `text` in the code units of "utf-8", "utf-16" or "utf-32"."""
    if encoding == "utf-32" or text.isascii():
        return len(text)
    if encoding == "utf-8":
        return len(text.encode(errors="surrogatepass"))
    return len(text.encode("utf-16-le", "surrogatepass")) // 2
