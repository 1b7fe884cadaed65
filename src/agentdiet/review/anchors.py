"""Ties an answer to one occurrence of its words, and finds that occurrence again after edits."""

import hashlib
from collections import Counter
from typing import NamedTuple

from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.project import Project
from agentdiet.review import words
from agentdiet.review.answers import Anchor, Answer
from agentdiet.text import Span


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
    context = _context(at, answer.verdict)
    alike = [other.document.path for other in in_context(project, answer, context)]
    also_in = tuple(path for path in dict.fromkeys(alike) if path != at.document.path)
    rank = spans.index(at.span) + 1
    anchor = Anchor(context, rank, len(spans), alike.count(at.document.path), also_in)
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
    """Where the words stand now. None if they were changed, or the replacement was made."""
    path = project.snapshot.resolve(answer.path) or ""
    found = _in_file(project.store[path], answer) if path in project.readers else None
    if found is None:
        moved = in_context(project, answer, answer.anchor.context)
        had_it = (path, *answer.anchor.also_in)
        found = next((at for at in moved if at.document.path not in had_it), None)
    return None if found is None or is_replaced(answer, found) else found


def in_context(project: Project, answer: Answer, context: str) -> list[Occurrence]:
    """The occurrences, in every instruction file, that have the same text around them."""
    longest = max(answer.words.split(), key=len)
    every = (
        Occurrence(document, span)
        for document in project.documents
        if longest in document.content
        for span in words.find(document, answer.words)
    )
    return [at for at in every if _context(at, answer.verdict) == context]


def is_replaced(answer: Answer, at: Occurrence) -> bool:
    """A replacement may keep the words, and only add to them."""
    new = words.find(at.document, answer.replacement or "")
    return any(span.start <= at.span.start and at.span.end <= span.end for span in new)


def _in_file(document: Document, answer: Answer) -> Occurrence | None:
    anchor, spans = answer.anchor, words.find(document, answer.words)
    same = [s for s in spans if _context(Occurrence(document, s), answer.verdict) == anchor.context]
    if len(spans) == anchor.occurrences:
        ranked = spans[anchor.rank - 1]
        # What was missing can be added anywhere in a list, so any edit of it ends that finding.
        may_be_edited = answer.verdict != "incomplete" or not anchor.context
        if ranked in same or (may_be_edited and not same):
            return Occurrence(document, ranked)
    if len(same) < anchor.alike:  # of equal lines, the one that was meant may be the one that went
        return None
    return Occurrence(document, words.nearest(document, same, answer.line))


def _context(at: Occurrence, verdict: str) -> str:
    text = at.document.text
    start, end = text.line_at(at.span.start).start, text.line_at(at.span.end - 1).end
    if verdict == "incomplete":
        start, end = _with_list(at.document, Span(start, end))
    around = (text.content[start : at.span.start], text.content[at.span.start : end])
    squeezed = "\0".join(" ".join(part.split()) for part in around)
    return hashlib.sha256(squeezed.encode(errors="surrogatepass")).hexdigest()[:12]


def _with_list(document: Document, lines: Span) -> Span:
    """The whole paragraph, list, table or sample that the lines are in, or that they introduce."""
    touched = [lines, *(run for run in document.cached(_lists) if words.overlap(run, lines))]
    return Span(min(run.start for run in touched), max(run.end for run in touched))


def _lists(document: Document) -> list[Span]:
    """Each paragraph or heading, with the items, rows and samples that follow it."""
    runs: list[Span] = []
    for block in document.markdown.blocks:
        goes_on = block.nested or block.is_code or block.kind in (BlockKind.ITEM, BlockKind.ROW)
        runs.append(Span(runs.pop().start if runs and goes_on else block.start, block.end))
    return runs
