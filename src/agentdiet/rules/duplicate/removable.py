"""The text of a file that can go because its readers have the same, with the same meaning.

Only whole sections go. Without reading, nobody can tell which rule has an exception further down,
or whether the rest of a list would look complete.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, groupby
from typing import NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents import generated, passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Section
from agentdiet.documents.passages import Passage
from agentdiet.documents.pieces import Piece
from agentdiet.findings import Copy
from agentdiet.project import Project
from agentdiet.rules import titles

_MAX_COPIES = 50


class SourceText(NamedTuple):
    document: Document
    end: int  # how much of it is sure to be sent


class CopyFinder(NamedTuple):
    project: Project
    document: Document
    sources: Sequence[SourceText]
    is_local: Callable[[str], bool] = lambda _: False  # whether a text means something else here

    def copies(self) -> Iterator[Copy]:
        """A title stays, and the text directly below it may go without its sections."""
        for chapter in self.document.markdown.chapters:
            if whole := self._copy(Span(chapter.body.start, chapter.end)):
                yield whole
            else:
                yield from filter(None, [self._copy(chapter.body)])
                yield from self._among(chapter.subsections)

    def _among(self, sections: list[Section]) -> Iterator[Copy]:
        for section in sections:
            if copy := self._copy(Span(section.start, section.end)):
                yield copy
            else:
                yield from self._among(section.subsections)

    def _copy(self, span: Span) -> Copy | None:
        document = self.document
        end = self._before_closing(span.end)
        every = passages.within(document, span.start, end)
        own = list(dropwhile(lambda passage: passages.is_pointer(passage.text), every))
        start = own[0].span.start if own else end
        text = document.content[start:end]
        if not own or "agentdiet-ignore" in text or generated.is_managed(document, start, end):
            return None
        source = next((s for s in self.sources if self._has_all(s, own)), None)
        if source is None or self.is_local(text) or self._is_needed(own):
            return None
        return Copy(document.path, document.text.line_at(start).start, end, source.document.path)

    def _before_closing(self, end: int) -> int:
        closing = self.document.cached(passages.closing_import)
        return min(end, closing.start) if closing else end

    def _has_all(self, source: SourceText, own: list[Passage]) -> bool:
        neutral = partial(self.project.cached, titles.neutral)
        free = neutral(self.document) | neutral(source.document)
        is_here = source.document is self.document
        end = own[0].span.start if is_here else source.end
        # The line that takes the text's place stands under this file's title.
        title = None if is_here else self.document.cached(passages.sole_title)
        spare = {passages.at(self.document, title.start).text} if title else set()

        def says(other: Passage, passage: Passage) -> bool:
            """Any paragraph above the other text may limit it, in words that we cannot judge."""
            over = set(passage.context) - free
            return (
                other.span.end <= end
                and over - spare <= set(other.context) - free <= over
                and other.after in ("", passage.after)
                and passage.keeps_order(other)
            )

        by_text = source.document.cached(passages.by_text)
        return all(
            any(says(other, p) for other in by_text.get(p.text, ())[:_MAX_COPIES]) for p in own
        )

    def _is_needed(self, own: list[Passage]) -> bool:
        """Whether it stands over later text, or closes a tag that was opened above it."""
        start, end = own[0].span.start, own[-1].span.end
        later = passages.within(
            self.document, end, self._before_closing(len(self.document.content))
        )[:1]
        if any(start <= at < end for passage in later for at in passage.needs):
            return True
        opened = {text for text in own[0].context if text.startswith("<")}
        return bool(opened) and any("</" in passage.text for passage in own)


def in_own_section(document: Document) -> list[Copy]:
    """What a section says again in the same place: bullets among bullets, or all of its end."""
    copies = []
    for section in [document.markdown.chapters[0], *document.markdown.sections]:
        firsts: dict[object, Piece] = {}
        found = pieces.within(document, section.body)
        pairs, done = [(piece, firsts.setdefault(_key(piece), piece)) for piece in found], 0
        for is_repeat, group in groupby(pairs, lambda pair: pair[0] is not pair[1]):
            run = list(group)
            done += len(run)
            if is_repeat and _is_spare(
                document, run, found[done - len(run) - 1], found[done : done + 1]
            ):
                copies += [Copy(document.path, *piece.span, document.path) for piece, _ in run]
    return copies


def _key(piece: Piece) -> object:
    return tuple((passage.text, passage.context) for passage in piece.passages)


def _is_spare(
    document: Document, run: Sequence[tuple[Piece, Piece]], previous: Piece, following: list[Piece]
) -> bool:
    """`run` has each repeated piece with the first of its kind."""
    own = [piece for piece, _ in run]
    above, above_first = (piece.passages[0].after for piece in run[0])
    is_alike = above == above_first or (not above_first and (above,) in (p.texts for p in own))
    is_among_bullets = all(piece.is_bullet for piece in (*own, *following))
    is_loose = not following or is_among_bullets or previous is run[-1][1]
    is_managed = generated.is_managed(document, own[0].span.start, own[-1].span.end)
    return is_alike and is_loose and not is_managed
