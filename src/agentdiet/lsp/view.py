"""One analysis in the protocol's terms: URIs, and positions in the negotiated encoding."""

import codecs
from typing import NamedTuple

from lsprotocol import types

from agentdiet.common import text as texts
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Place
from agentdiet.lsp.root import Analysis, Root
from agentdiet.project import Project

TOP = types.Range(types.Position(0, 0), types.Position(0, 0))


class View(NamedTuple):
    root: Root
    analysis: Analysis
    encoding: str

    @property
    def project(self) -> Project:
        return self.analysis.project

    def position(self, path: str, line: int, column: int) -> types.Position:
        document = self.project.store.get(path)
        if document is None:
            return types.Position(line=line - 1, character=column - 1)
        start, end = document.text.line_span(line)
        before = document.text.unmasked[start : min(start + column - 1, end)]
        character = texts.units(self._bom(path, line) + before, self.encoding)
        return types.Position(line=line - 1, character=character)

    def range_of(self, place: Place) -> types.Range:
        return types.Range(
            start=self.position(place.path, place.line, place.column),
            end=self.position(place.path, place.end_line, place.end_column),
        )

    def range_in(self, document: Document, span: Span) -> types.Range:
        start, end = map(document.text.position, span)
        return self.range_of(Place(document.path, *start, *end))

    def location(self, place: Place) -> types.Location:
        return types.Location(uri=self.root.uri(place.path), range=self.range_of(place))

    def offset(self, document: Document, position: types.Position) -> int:
        """A position past the end of its line, or inside a character, is moved to the next fit."""
        start, end = document.text.line_span(position.line + 1)
        lead = self._bom(document.path, position.line + 1)
        left = position.character - texts.units(lead, self.encoding)
        while left > 0 and start < end:
            step = min(max(1, left // 4), end - start)  # no character has more than four units
            left -= texts.units(document.text.unmasked[start : start + step], self.encoding)
            start += step
        return start

    def findings_at(self, document: Document, span: Span, anywhere: bool = False) -> list[Finding]:
        """The findings whose place touches a span or, with `anywhere`, any of whose text does."""
        first, last = map(document.text.position, span)
        return [
            finding
            for finding in self.analysis.findings
            if finding.place.path == document.path
            and any(
                (place.line, place.column) <= last and (place.end_line, place.end_column) >= first
                for place in (finding.place, *(finding.ranges if anywhere else ()))
            )
        ]

    def _bom(self, path: str, line: int) -> str:
        """The byte order mark, for an editor that leaves it in the buffer and so counts it."""
        buffer = self.root.buffer_at(path) if line == 1 else None
        return "\ufeff" if buffer and buffer.data.startswith(codecs.BOM_UTF8) else ""
