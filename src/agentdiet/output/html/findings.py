"""Findings by family, with their source lines and a filter that needs no script."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from agentdiet.common.wording import counted
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Place, Severity
from agentdiet.output.findings.findings_text import excerpt
from agentdiet.output.html.tags import Content, Markup, path, prose, tag
from agentdiet.project import Project

MAX_FINDINGS = 300
MAX_RELATED = 20
MAX_RELATED_EXCERPTS = 2
MAX_OPEN_LINES = 6
MAX_LINES = 400
_WIDTHS = 100, 1000, 100  # characters shown before, in and after the marked range
_FAMILY_TITLES = {
    "budget": "Budgets",
    "contradiction": "Contradictions",
    "duplicate": "Duplicates",
    "misconfigured": "Misconfigured files",
    "non-english": "Text in other languages",
    "oversized-section": "Large sections",
    "review": "A reader's judgements",
    "scopable-section": "Sections that could be scoped",
    "size-limit": "Size limits",
    "stale-reference": "Stale references",
    "unsafe": "Unsafe content",
}


def listing(
    project: Project,
    findings: Sequence[Finding],
    name: str,
    fixed: Collection[str],
    offers: Mapping[str, str],
) -> Markup | None:
    """`name` tells this list from others on the page. `fixed` and `offers` go by fingerprint."""
    ranked = by_weight(findings)
    shown, more = ranked[:MAX_FINDINGS], ranked[MAX_FINDINGS:]
    families: dict[str, list[Finding]] = {}
    for found in shown:
        families.setdefault(found.family, []).append(found)
    groups = (
        tag(
            "details.family",
            tag("summary", _FAMILY_TITLES.get(family, family)),
            (_card(project, found, name, found.fingerprint in fixed, offers) for found in members),
            open=True,
        )
        for family, members in families.items()
    )
    rest = tag("p.note", f"And {len(more):,} more; agentdiet check --info shows them all.")
    filters = _filters(shown, name, fixed)
    return tag("div.findings", filters, groups, rest if more else None) if shown else None


def anchor(found: Finding, name: str) -> str:
    return f"{name}-{found.fingerprint.replace(':', '-')}"


def _filters(findings: Sequence[Finding], name: str, fixed: Collection[str]) -> Markup | None:
    """The first is chosen at the start, so info is hidden if there are errors or warnings."""
    levels = [found.severity for found in findings]
    errors, info = levels.count(Severity.ERROR), levels.count(Severity.INFO)
    counts = [
        ("problem", "Errors and warnings", len(levels) - info),
        ("error", "Errors", errors),
        ("info", "Info", info),
        ("fixed", "In the patch", sum(found.fingerprint in fixed for found in findings)),
    ]
    choices = [choice for choice in counts if 0 < choice[2] < len(levels)]
    if not choices:
        return None
    choices.insert(len(choices) * (0 < info < len(levels)), ("all", "All", len(levels)))
    labels = (
        tag(
            "label",
            tag("input", type="radio", name=name, value=value, checked=not index),
            f"{title} ",
            tag("small", f"{count:,}"),
        )
        for index, (value, title, count) in enumerate(choices)
    )
    return tag("div.filters", labels, role="radiogroup", aria_label="Show")


def _card(
    project: Project, found: Finding, name: str, is_fixed: bool, offers: Mapping[str, str]
) -> Markup:
    label = found.severity.label
    heading = (
        tag("span.level", label),
        path(f"{found.place.path}:{found.place.line}"),
        tag("span.note", found.rule),
        tag("a.chip.scoped", "In the patch", href="#fixes") if is_fixed else None,
    )
    return tag(
        f"article.{label}" + ".problem" * (found.severity > Severity.INFO) + ".fixed" * is_fixed,
        tag("h3", heading),
        tag("p", prose(found.message)),
        _excerpt(project, found.ranges or (found.place,)),
        _related(project, found),
        tag("p.advice", prose(f"{found.advice} {offers.get(found.fingerprint, '')}".rstrip())),
        id=anchor(found, name),
    )


def _related(project: Project, found: Finding) -> Iterator[Content]:
    places = [
        (
            tag("p.note", path(f"{place.path}:{place.line}"), " ", prose(message)),
            None if place in (found.place, Place(place.path)) else _excerpt(project, (place,)),
        )
        for place, message in found.related[:MAX_RELATED]
    ]
    yield places[:MAX_RELATED_EXCERPTS]
    if folded := found.related[MAX_RELATED_EXCERPTS:]:
        more = found.related[MAX_RELATED:]
        rest = tag("p.note", f"And {counted(len(more), 'more place')}.") if more else None
        title = tag("summary", counted(len(folded), "more place"))
        yield tag("details", title, places[MAX_RELATED_EXCERPTS:], rest)


def _excerpt(project: Project, places: Sequence[Place]) -> Iterator[Markup]:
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
