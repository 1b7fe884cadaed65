"""Findings for a terminal: the source line with its range marked, related places and advice."""

from collections import Counter
from collections.abc import Iterator

from agentdiet.common.wording import counted
from agentdiet.engine.compare import Outcome
from agentdiet.engine.grouping import single
from agentdiet.findings import Finding, Place, Severity
from agentdiet.output.terminal import COLOURS, Paint, line_start, printable, width
from agentdiet.project import Project
from agentdiet.rules import RULES

MAX_RELATED = 5
_WIDTHS = 50, 90, 30  # characters shown before, in and after the marked range


def where(place: Place) -> str:
    return line_start(f"{place.path}:{place.line}:{place.column}")


def severity_counts(outcome: Outcome, prefix: str = "") -> dict[Severity, str]:
    """As in "2 warnings", the most severe first."""
    counts = sorted(Counter(found.severity for found in outcome.findings).items(), reverse=True)
    return {
        level: f"{n:,} {prefix}{level.label}" + "s" * (n > 1 and level > Severity.INFO)
        for level, n in counts
    }


def coverage(project: Project) -> str:
    """What the findings are about, so that having none does not read as "all of this is true"."""
    rules = (rule for rule in RULES if rule.startswith(("stale-reference/", "contradiction/")))
    if not project.documents or not all(map(project.config.runs, rules)):
        return ""
    return (
        "Names, paths, commands and versions were checked; "
        "`agentdiet review` checks the other statements."
    )


def excerpt(project: Project, place: Place, widths: tuple[int, int, int]) -> tuple[str, ...]:
    """A place's line in three parts: before, in and after its range. Empty for a blank line."""
    document = project.store.get(place.path)
    line = document.text.line(place.line) if document else ""
    if not line.strip():
        return ()
    left, middle, right = widths
    start = place.column - 1
    end = min(place.end_column - 1 if place.end_line == place.line else len(line), start + middle)
    before = "…" * (start > left) + line[max(0, start - left) : start]
    return before, line[start:end], line[end : end + right] + "…" * (len(line) > end + right)


def render(outcome: Outcome, shown: Severity, paint: Paint) -> str:
    """Findings from `shown` up are given in full, the most severe last, nearest to the prompt."""
    findings = sorted(
        (f for f in outcome.findings if f.severity >= shown), key=lambda f: f.severity
    )
    blocks = [finding(outcome.project, each, paint) for each in findings]
    is_clean = all(found.severity is Severity.INFO for found in outcome.findings)
    covered = coverage(outcome.project) if is_clean else ""
    closing = summary(outcome, shown, paint) + (covered and f"{paint(covered, 'dim')}\n")
    return "\n".join([*blocks, closing])


def finding(project: Project, found: Finding, paint: Paint) -> str:
    colour = COLOURS[found.severity]
    label = paint(f"{found.severity.label} [{found.rule}]", "bold", colour)
    lines = [f"{paint(where(found.place), 'bold')}: {label} {printable(found.message)}"]
    lines += _excerpt(project, found.place, paint, colour)
    for related in found.related[:MAX_RELATED]:
        lines.append(
            f"  {paint('see', 'dim')} {where(related.place)}: {printable(related.message)}"
        )
    if more := found.related[MAX_RELATED:]:
        lines.append(paint(f"  and {counted(len(more), 'more place')}", "dim"))
    lines.append(f"  {paint('fix', 'green')} {printable(found.advice)}")
    return "\n".join(lines) + "\n"


def summary(outcome: Outcome, shown: Severity, paint: Paint) -> str:
    new = "new " if outcome.before else ""
    counts = severity_counts(outcome, new)
    info = counts.pop(Severity.INFO, "")
    parts = [paint(text, "bold", COLOURS[level]) for level, text in counts.items()]
    parts = parts or [paint(f"No {new}errors or warnings", "bold", "green")]
    if info:
        parts.append(info if shown is Severity.INFO else f"{info} (--info shows)")
    files = counted(len(outcome.project.readers), "file")
    return " ".join([f"{', '.join(parts)} in {files}.", *_remarks(outcome)]) + "\n"


def _remarks(outcome: Outcome) -> Iterator[str]:
    if outcome.before:
        name = printable(outcome.before.name)
        yield f"{counted(len(outcome.known), 'finding')} already in {name}."
    if outcome.result.suppressed:
        yield f"{outcome.result.suppressed:,} suppressed."
    if left_out := outcome.project.left_out:
        yield f"{counted(len(left_out), 'file')} left out by .agentdietignore."
    if gaps := outcome.result.gaps:
        yield f"The check is incomplete: {counted(len(gaps), 'input')} could not be read."
    if crashes := outcome.result.crashes:
        yield f"The check is incomplete: {counted(len(crashes), 'rule')} crashed."
    if fixable := sum(bool(f.fix and not f.fix.command) for f in single(outcome.findings)):
        yield f"Up to {fixable:,} can be fixed with `agentdiet fix`."


def _excerpt(project: Project, place: Place, paint: Paint, colour: str) -> Iterator[str]:
    if not (parts := excerpt(project, place, _WIDTHS)):
        return
    before, marked, after = map(printable, parts)
    number = str(place.line)
    yield f"  {paint(f'{number} |', 'dim')} {before}{marked}{after}".rstrip()
    carets = paint("^" * max(1, width(marked)), colour)
    yield f"  {' ' * len(number)} {paint('|', 'dim')} {' ' * width(before)}{carets}"
