"""The text of a section as the pieces that an edit may take or leave, each in whole lines."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents import generated, markup, passages
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.passages import Passage


class Piece(NamedTuple):
    """A paragraph, a bullet with all that is nested in it, a table row or a code block.

    A numbered list is one piece. So is a quote, and all between two tags or a tool's marks.
    """

    span: Span
    passages: list[Passage]

    @property
    def kind(self) -> BlockKind | None:
        block = self.passages[0].block
        return block.kind if block else None

    @property
    def is_bullet(self) -> bool:
        return self.kind is BlockKind.ITEM and not self.passages[0].step

    @property
    def texts(self) -> tuple[str, ...]:
        return tuple(passage.text for passage in self.passages)


def is_markdown(document: Document) -> bool:
    """Some agents take any file as a rule. In XML or YAML, what looks like a section is not one."""
    is_plain = paths.suffix(document.path).lower() in ("", ".md", ".mdc", ".markdown", ".txt")
    return is_plain or document.path.endswith(".blade.php")  # a guideline of Laravel Boost


def within(document: Document, span: Span) -> list[Piece]:
    start, end = trimmed(document, span)
    runs: list[list[Passage]] = []
    reached = 0
    for passage in passages.within(document, start, end):
        if runs and (passage.span.start < reached or _is_tied(document, runs[-1], passage)):
            runs[-1].append(passage)
        else:
            runs.append([passage])
        outer_end = passage.block.outer_end if passage.block else passage.span.end
        reached = max(reached, after_text(document, passage.span.start, outer_end))
    starts = [document.text.line_at(run[0].span.start).start for run in runs]
    return [
        Piece(Span(first, after_text(document, first, last)), run)
        for run, first, last in zip(runs, starts, [*starts[1:], end], strict=False)
    ]


def of(document: Document) -> list[Piece]:
    """All of them, with each heading as a piece of its own."""
    markdown = document.markdown
    found = within(document, markdown.chapters[0].body)
    for section in markdown.sections:
        start = document.text.line_at(section.start).start
        heading = Span(start, after_text(document, start, section.body.start))
        found.append(Piece(heading, [passages.at(document, section.start)]))
        found += within(document, section.body)
    closing = document.cached(passages.closing_import)
    if closing and not any(piece.span.end > closing.start for piece in found[-1:]):
        span = Span(closing.start, len(document.content))
        found.append(Piece(span, [passages.at(document, closing.start)]))
    return found


def with_context(document: Document, chosen: Iterable[Piece]) -> list[Piece]:
    """These pieces, those that stand over them, and the definitions of their links."""
    wanted = [passage for piece in chosen for passage in piece.passages]
    starts = {at for passage in wanted for at in (passage.span.start, *passage.needs)}
    if definitions := document.cached(markup.definition_lines):
        labels = markup.labels_in("\n".join(document.content[slice(*p.span)] for p in wanted))
        starts.update(found.start() for found in definitions if markup.label_of(found) in labels)
    every = document.cached(of)
    found = [piece for piece in every if any(p.span.start in starts for p in piece.passages)]
    is_complete = sum(len(piece.passages) for piece in found) <= len(wanted)
    return found if is_complete else with_context(document, found)


def joined(document: Document, chosen: Collection[Piece]) -> str:
    """Their text, spaced as it was wherever two of them were neighbours."""
    text, last = "", None
    for piece in chosen:
        if last:
            gap = document.content[last.span.end : piece.span.start]
            text += gap_between(last, piece) if gap.strip("-*_ \n") else gap
        text += document.content[slice(*piece.span)].removesuffix("\n") + "\n"
        last = piece
    return text


def gap_between(first: Piece, second: Piece) -> str:
    is_table = first.kind is second.kind is BlockKind.ROW
    return "" if is_table or (first.is_bullet and second.is_bullet) else "\n"


def trimmed(document: Document, span: Span) -> Span:
    """To its last words, without a closing thematic break or the file's closing import."""
    start, end = span
    closing = document.cached(passages.closing_import)
    if closing and start < closing.start < end:
        end = closing.start
    text = document.content[start:end].rstrip()
    above, parted, last = text.rpartition("\n\n")
    is_break = not last.strip("-*_ \n") and (parted or len(last) > 2)
    return Span(start, after_text(document, start, start + len(above if is_break else text)))


def after_text(document: Document, start: int, end: int) -> int:
    """The start of the line after the last text in a span."""
    content = document.content
    length = len(content[start:end].rstrip())
    return (content.find("\n", start + length) + 1 or len(content)) if length else start


def _is_tied(document: Document, run: list[Passage], passage: Passage) -> bool:
    first, last = run[0], run[-1]
    if first.step and passage.step:
        return passage.step.texts is first.step.texts
    if first.step and last.step and passage.is_code:
        return True
    return _is_in_one_quote(document, last, passage) or _is_enclosed(document, first, passage)


def _is_in_one_quote(document: Document, last: Passage, passage: Passage) -> bool:
    are_nested = all(each.block and each.block.nested for each in (last, passage))
    return are_nested and "\n\n" not in document.content[last.span.end - 1 : passage.span.start]


def _is_enclosed(document: Document, first: Passage, passage: Passage) -> bool:
    """By a tool's marks, or by a tag that was opened in this piece."""
    if any(a < passage.span.start < b for a, b in document.cached(generated.managed_parts)):
        return True
    over = zip(passage.context, passage.needs, strict=True)
    return any(text[:1] == "<" and at >= first.span.start for text, at in over)
