"""Edits that take whole lines out of Markdown, and leave its blank lines in order."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agentdiet.documents.document import Document
from agentdiet.findings import Edit


class Cut(NamedTuple):
    """Whole lines, or none, and the paragraph that takes their place."""

    start: int
    end: int
    paragraph: str = ""


def edits(document: Document, cuts: Iterable[Cut]) -> tuple[Edit, ...]:
    merged: list[Cut] = []
    for cut in sorted(cuts, key=lambda cut: cut[:2]):
        if merged and not document.content[merged[-1].end : cut.start].strip():
            last = merged.pop()
            both = "\n\n".join(filter(None, (last.paragraph, cut.paragraph)))
            cut = Cut(last.start, max(last.end, cut.end), both)
        merged.append(cut)
    return tuple(_edit(document, cut) for cut in merged)


def applied(document: Document, cuts: Iterable[Cut]) -> str:
    return edited(document, edits(document, cuts))


def edited(document: Document, changes: Iterable[Edit]) -> str:
    """The edits must be in order."""
    text, done = "", 0
    for _, start, end, new in changes:
        text, done = text + document.content[done:start] + new, end
    return text + document.content[done:]


def outside(cuts: Sequence[Edit], others: Iterable[Edit]) -> list[Edit]:
    """An edit inside text that leaves is not needed."""
    return [
        edit
        for edit in others
        if not any(cut.path == edit.path and cut.start <= edit.start < cut.end for cut in cuts)
    ]


def _edit(document: Document, cut: Cut) -> Edit:
    content = document.content
    above = cut.start
    while above and not content[document.text.line_at(above - 1).start : above].strip():
        above = document.text.line_at(above - 1).start
    below = cut.end
    while below < len(content):
        following = content.find("\n", below) + 1 or len(content)
        if content[below:following].strip():
            break
        below = following
    if cut.paragraph:
        opening = "" if not above else "\n" if content[above - 1] == "\n" else "\n\n"
        closing = "\n\n" if below < len(content) else "\n"
        return Edit(document.path, above, below, opening + cut.paragraph + closing)
    if below == len(content):
        return Edit(document.path, above, below, "")
    has_gap = above < cut.start or not above
    return Edit(document.path, cut.start, below if has_gap else cut.end, "")
