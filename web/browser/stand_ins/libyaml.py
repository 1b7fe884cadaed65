"""PyYAML's Python parser, changed to accept what libyaml accepts."""

import re
from typing import Any

import yaml
from yaml.scanner import ScannerError

_BREAKS = "\r\n\x85\u2028\u2029"
_BLANKS = f"\0 \t{_BREAKS}"
_TAG = re.compile(r"!(?:<[^>\s]+>|(?:[-\w;/?:@&=+$.!~*'()]|%[0-9A-Fa-f]{2})*)", re.ASCII)


class LibyamlLoader(yaml.SafeLoader):
    def scan_to_next_token(self) -> None:
        super().scan_to_next_token()
        while self._at(0) == "\t" and (self.flow_level or not self.allow_simple_key):
            self._take(1)
            super().scan_to_next_token()

    def scan_plain(self) -> yaml.ScalarToken:
        start = end = self._mark()
        chunks: list[str] = []
        gap = ""
        while self._at(0) != "#" and (length := self._word_length()):
            self.allow_simple_key = False
            chunks += [gap, self._take(length)]
            end = self._mark()
            gap = self._gap()
            if not gap or (not self.flow_level and self.column <= self.indent):
                break
        return yaml.ScalarToken("".join(chunks), True, start, end)

    def _word_length(self) -> int:
        if self.check_document_start() or self.check_document_end():
            return 0
        length = 0
        while (character := self._at(length)) not in _BLANKS:
            if character == ":":
                if self.flow_level and self._at(length + 1) in ",?[]{}":
                    self._take(length)
                    raise self._error("a colon is out of place")
                if self._at(length + 1) in _BLANKS:
                    break
            elif self.flow_level and character in ",[]{}":
                break
            length += 1
        return length

    def _gap(self) -> str:
        """The white space after a word of a plain scalar, with its line breaks folded."""
        spaces, breaks = "", list[str]()
        while (character := self._at(0)) in _BLANKS[1:]:
            if character in _BREAKS:
                breaks.append(self.scan_line_break())
                self.allow_simple_key = True
            elif breaks and character == "\t" and self.column <= self.indent:
                raise self._error("a line is indented with a tab")
            else:
                spaces += self._take(1)
        if breaks[:1] == ["\n"]:
            return "".join(breaks[1:]) or " "
        return "".join(breaks) or spaces

    def scan_tag(self) -> yaml.TagToken:
        start, match = self._mark(), _TAG.match(self.buffer, self.pointer)
        tag = self._take(len(match[0]) if match else 1)
        if self._at(0) not in _BLANKS + "," * self.flow_level:
            raise self._error("a tag is malformed")
        return yaml.TagToken((None, tag), start, self._mark())

    def scan_block_scalar_indicators(self, start_mark: Any) -> tuple[bool | None, int | None]:
        keeps, indent = None, None
        while True:
            if keeps is None and self._at(0) in "+-":
                keeps = self._take(1) == "+"
            elif indent is None and self._at(0) in "123456789":
                indent = int(self._take(1))
            else:
                break
        while self._at(0) in " \t":
            self._take(1)
        return keeps, indent

    def scan_block_scalar_indentation(self) -> Any:
        found = super().scan_block_scalar_indentation()
        self._refuse_tab()
        return found

    def scan_block_scalar_breaks(self, indent: int) -> Any:
        found = super().scan_block_scalar_breaks(indent)
        if self.column < indent:
            self._refuse_tab()
        return found

    def _refuse_tab(self) -> None:
        if self._at(0) == "\t":
            raise self._error("a line is indented with a tab")

    def _at(self, ahead: int) -> str:
        return str(self.buffer[self.pointer + ahead])

    def _take(self, length: int) -> str:
        taken = str(self.buffer[self.pointer : self.pointer + length])
        self.forward(length)
        return taken

    def _mark(self) -> Any:
        return self.get_mark()

    def _error(self, problem: str) -> ScannerError:
        return ScannerError(None, None, problem, self._mark())
