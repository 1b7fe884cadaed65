"""Source lines, with the ranges that a finding is about marked."""

from collections.abc import Iterator, Sequence

from agentdiet.common.wording import counted
from agentdiet.findings import Place
from agentdiet.output.findings.findings_text import excerpt
from agentdiet.output.html.tags import Markup, tag
from agentdiet.project import Project

MAX_OPEN_LINES = 6
MAX_LINES = 400
_WIDTHS = 100, 1000, 100  # characters shown before, in and after the marked range


def marked(project: Project, places: Sequence[Place]) -> Iterator[Markup]:
    """A long excerpt shows its first lines, and folds the others away."""
    parts = [part for place in places for part in _by_line(place)]
    lines = list(filter(None, (_line(project, part) for part in parts[:MAX_LINES])))
    if more := parts[MAX_LINES:]:
        lines.append(tag("span.note", f"And {counted(len(more), 'more line')}."))
    cut = MAX_OPEN_LINES if len(lines) > MAX_OPEN_LINES + 2 else len(lines)
    if lines:
        yield tag("pre.source", lines[:cut])
    if folded := lines[cut:]:
        yield tag("details", tag("summary", "The rest of it"), tag("pre.source", folded))


def _by_line(place: Place) -> Iterator[Place]:
    last = place.end_line - (place.end_column == 1 and place.end_line > place.line)
    for line in range(place.line, max(last, place.line) + 1):
        yield place._replace(line=line, column=place.column if line == place.line else 1)


def _line(project: Project, place: Place) -> Markup | None:
    if not (parts := excerpt(project, place, _WIDTHS)):
        return None
    source = tag("code", parts[0], tag("mark", parts[1]), parts[2])
    return tag("span.line", tag("span.note", str(place.line)), source)
