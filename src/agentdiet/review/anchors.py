"""Ties an answer to one occurrence of its words, and finds that occurrence again after edits."""

from collections import Counter
from typing import NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.project import Project
from agentdiet.review import words
from agentdiet.review.answers import Anchor, Answer

MAX_CONTEXT = 100  # characters on each side
_GAP = "…"


class Occurrence(NamedTuple):
    document: Document
    span: Span

    @property
    def lines(self) -> tuple[int, int]:
        return words.lines_of(*self)

    def overlaps(self, other: "Occurrence") -> bool:
        return self.document.path == other.document.path and words.overlap(self.span, other.span)


def tied(project: Project, answer: Answer, at: Occurrence) -> Answer:
    """The answer with the place and the anchor of this occurrence."""
    spans = words.find(at.document, answer.words)
    context = _context(at)
    alike = [other.document.path for other in in_context(project, answer, context)]
    also_in = tuple(path for path in dict.fromkeys(alike) if path != at.document.path)
    listed = _list_length(at) if answer.verdict == "incomplete" else 0
    rank = spans.index(at.span) + 1
    anchor = Anchor(context, rank, len(spans), alike.count(at.document.path), also_in, listed)
    line, end_line = at.lines
    return answer._replace(path=at.document.path, line=line, end_line=end_line, anchor=anchor)


def interchangeable(answers: list[Answer]) -> list[Answer]:
    """Where equal lines all have an answer, correcting one leaves the answers of the others."""
    keys = [(a.path, a.verdict, a.words, a.anchor.context) for a in answers]
    counts = Counter(keys)
    return [
        a._replace(anchor=a.anchor._replace(alike=1)) if counts[key] >= a.anchor.alike else a
        for a, key in zip(answers, keys, strict=True)
    ]


def follow(project: Project, answer: Answer) -> Occurrence | None:
    """Where the words stand now. None if they were changed or replaced, or their list grew."""
    path = project.snapshot.resolve(answer.path) or ""
    found = _in_file(project.store[path], answer) if path in project.readers else None
    if found is None:
        moved = in_context(project, answer, answer.anchor.context)
        had_it = (path, *answer.anchor.also_in)
        found = next((at for at in moved if at.document.path not in had_it), None)
    if found is None or is_replaced(answer, found):
        return None
    is_completed = answer.anchor.listed and _list_length(found) > answer.anchor.listed
    return None if is_completed else found


def in_context(project: Project, answer: Answer, context: str) -> list[Occurrence]:
    """The occurrences, in every instruction file, that have the same text around them."""
    longest = max(answer.words.split(), key=len)
    every = (
        Occurrence(document, span)
        for document in project.documents
        if longest in document.content
        for span in words.find(document, answer.words)
    )
    return [at for at in every if _context(at) == context]


def is_replaced(answer: Answer, at: Occurrence) -> bool:
    """A replacement may keep the words, and only add to them."""
    new = words.find(at.document, answer.replacement or "")
    return any(span.start <= at.span.start and at.span.end <= span.end for span in new)


def _in_file(document: Document, answer: Answer) -> Occurrence | None:
    anchor = answer.anchor
    every = [Occurrence(document, span) for span in words.find(document, answer.words)]
    same = [at for at in every if _context(at) == anchor.context]
    if len(every) == anchor.occurrences:
        ranked = every[anchor.rank - 1]
        if ranked in same or (not same and _is_its_edited_line(ranked, answer)):
            return ranked
    if len(same) < anchor.alike:  # of equal lines, the one that was meant may be the one that went
        return None
    return Occurrence(document, words.nearest(document, [at.span for at in same], answer.line))


def _is_its_edited_line(at: Occurrence, answer: Answer) -> bool:
    """Not if the old line is still there without the words, and they are new in this one."""
    if answer.verdict == "incomplete" and answer.anchor.context:
        return False  # the edit may have completed it
    (document, span), old = at, set(answer.anchor.context.replace(_GAP, " ").split())
    block = document.markdown.block_at(span.start)
    own = Span(block.start, block.end) if block and not block.is_code else span
    start, end = document.text.line_at(own.start).start, document.text.line_at(own.end - 1).end
    shared = len(old.intersection(document.content[start:end].split()))
    others = f"{document.content[:start]}\n{document.content[end:]}".split("\n")
    most = max(len(old.intersection(line.split())) for line in others)
    return most <= max(shared, len(old) / 2)


def _context(at: Occurrence) -> str:
    """The rest of the line, on both sides of the words."""
    text, (start, end) = at.document.text, at.span
    before = text.content[max(text.line_at(start).start, start - MAX_CONTEXT) : start]
    after = text.content[end : min(text.line_at(end).end, end + MAX_CONTEXT)]
    return " ".join(f"{before}{_GAP}{after}".split())


def _list_length(at: Occurrence) -> int:
    """The lines of the paragraph, list, table or sample that holds the words or follows them."""
    runs = (run for run in at.document.cached(_lists) if words.overlap(run, at.span))
    lines = (line for run in runs for line in at.document.content[slice(*run)].split("\n"))
    return sum(bool(line.strip()) for line in lines)


def _lists(document: Document) -> list[Span]:
    """Each paragraph or heading, with the items, rows and samples that follow it."""
    runs: list[Span] = []
    for block in document.markdown.blocks:
        goes_on = block.nested or block.is_code or block.kind in (BlockKind.ITEM, BlockKind.ROW)
        runs.append(Span(runs.pop().start if runs and goes_on else block.start, block.end))
    return runs
