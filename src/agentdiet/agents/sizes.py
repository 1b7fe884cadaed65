"""Files that an agent cuts short, or that its vendor advises against."""

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind
from agentdiet.common.text import Span
from agentdiet.common.wording import counted
from agentdiet.documents.document import Document
from agentdiet.findings import Severity


def cut(
    loader: Loader,
    document: Document,
    room: int,
    reason: str,
    severity: Severity = Severity.ERROR,
    recurs: bool = False,
) -> Span:
    """The part of a file that fits in `room` bytes. Any loss is noted where the cut falls."""
    text = document.text
    lost = len(text.stored) - max(room, 0)
    if lost <= 0:
        return document.whole
    end = text.offset_after_bytes(room)
    if document.content[end:].strip():
        lines = counted(text.line_count - text.position(end)[0] + 1, "line")
        what = "Everything from here on" if end else "This whole file"
        culprit = "the file" if end else "the files that are read before it"
        advice = f"Shorten {culprit}, or move parts of it to docs with `agentdiet slim --edit`."
        span, subject = (
            Span(end, text.line_at(end).end),
            f"{'nested ' * recurs}cut by {loader.agent}",
        )
        cause = Cause(reason, advice, span, subject=subject, size=lost, recurs=recurs)
        effect = f"{what} ({counted(lost, 'byte')}, {lines}) is dropped"
        loader.note(ProblemKind.CUT, document, effect, cause, severity)
    return Span(0, end)


def advise(loader: Loader, document: Document, lines: int, what: str) -> None:
    count = document.text.line_count
    if count > lines:
        reason, span = f"{what} should have at most {lines}", document.text.line_span(lines + 1)
        advice = "Keep what every task needs, and move the rest to files that load on demand."
        cause = Cause(reason, advice, span, subject=f"long for {what}", size=count, recurs=True)
        effect = f"This file has {count:,} lines, more than is recommended"
        loader.note(ProblemKind.LONG, document, effect, cause, Severity.INFO)
