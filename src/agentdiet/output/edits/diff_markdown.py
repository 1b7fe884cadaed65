"""What each agent is told now against then, in Markdown."""

from collections.abc import Iterator

from agentdiet.common import paths
from agentdiet.common.wording import counted
from agentdiet.output import markup
from agentdiet.output.edits import diff_text
from agentdiet.rewrite.diff.model import ChangeKind, Comparison, Quotation, TextChange


def render(comparison: Comparison, is_full: bool = False) -> str:
    blocks = ["## What agents are told", _verdict(comparison)]
    if rows := diff_text.rows(comparison):
        columns = ("Agent", *(f">{title}" for title in diff_text.COLUMNS))
        blocks += [markup.table(columns, rows), diff_text.LEGEND]
    for title, found in diff_text.by_title(comparison).items():
        blocks += [f"### {title}", *(_change(comparison, change, "", is_full) for change in found)]
    return markup.page(blocks)


def section(comparison: Comparison, prefix: str, most: int) -> Iterator[str]:
    """For a comment: the losses are in view, and the other kinds are folded."""
    if not (comparison.changes or comparison.newly_ignored):
        return
    yield "### What agents are told"
    yield _verdict(comparison)
    for title, found in diff_text.by_title(comparison).items():
        blocks = [_change(comparison, change, prefix, False) for change in found[:most]]
        if more := found[most:]:
            blocks.append(f"And {len(more):,} more; `agentdiet diff` shows them all.")
        if found[0].kind is ChangeKind.LOST:
            yield from blocks
        else:
            yield markup.folded(f"{title}: {counted(len(found), 'place')}", "\n\n".join(blocks))


def _verdict(comparison: Comparison) -> str:
    said = diff_text.verdict(comparison, markup.code)
    return f"**{said}**" if comparison.losers else said


def _change(comparison: Comparison, change: TextChange, prefix: str, is_full: bool) -> str:
    def where(quote: Quotation) -> str:
        return markup.code(diff_text.place(quote._replace(path=paths.join(prefix, quote.path))))

    lines = "\n".join(diff_text.quoted(change, is_full))
    label = diff_text.label(comparison, change, where, markup.text)
    return f"{label}\n\n{markup.fenced(lines, 'diff')}"
