"""What each agent is told now against then, in words and for a terminal."""

from collections.abc import Callable, Iterator

from agentdiet.agents.model import Tier
from agentdiet.agents.registry import agent_titles
from agentdiet.common.groups import group_by
from agentdiet.common.wording import counted, listed, shortened
from agentdiet.output.terminal import Paint, no_command, printable
from agentdiet.rewrite.diff.model import ChangeKind, Comparison, Quotation, TextChange

COLUMNS = ("Before", "Now", *(kind.value.capitalize() for kind in ChangeKind))
REGROUPED = "Under another heading, or in another order"
LEGEND = "Before and Now are tokens on every turn. The other columns count passages."
MAX_LINES = {ChangeKind.LOST: 12, ChangeKind.MOVED: 1, ChangeKind.REWORDED: 8, ChangeKind.ADDED: 3}
MAX_CHARACTERS = 200  # of a line that is only quoted; a rewording may differ at its very end
MAX_CLOSEST = 4
WORDS_OF_CONTEXT = 6
_COLOURS = {"-": "red", "+": "green", " ": "dim"}


def render(comparison: Comparison, paint: Paint, is_full: bool = False) -> str:
    parts = [*changes(comparison, paint, is_full), totals(comparison), verdict(comparison)]
    return "\n".join(filter(None, parts)).lstrip("\n") + "\n"


def by_title(comparison: Comparison) -> dict[str, list[TextChange]]:
    kinds = list(ChangeKind)
    ordered = sorted(comparison.changes, key=lambda c: (kinds.index(c.kind), c.is_regrouped))
    return group_by(ordered, lambda c: REGROUPED if c.is_regrouped else c.kind.value.capitalize())


def changes(comparison: Comparison, paint: Paint, is_full: bool = False) -> Iterator[str]:
    """A title for each kind, and the lines of each change as one text. Losses come first."""
    for title, found in by_title(comparison).items():
        yield "\n" + paint(title, "bold")
        for change in found:
            lines = (
                paint(line, _COLOURS[line[0]]) for line in map(printable, quoted(change, is_full))
            )
            head = printable(label(comparison, change, place, str))
            yield "\n    ".join([no_command(f"  {head}"), *map(no_command, lines)])


def totals(comparison: Comparison) -> str:
    found = rows(comparison)
    if not found or not comparison.changes:
        return ""
    width = min(max(len(row[0]) for row in found), 40)
    lines = [""]
    for name, *cells in [("", *COLUMNS), *found]:
        # Many agents in one row get a line of their own, so that the figures stay in columns.
        start = name.ljust(width) if len(name) <= width else f"{name}\n{' ' * width}"
        lines.append(start + "".join(cell.rjust(10) for cell in cells))
    return "\n".join([*lines, LEGEND, ""])


def rows(comparison: Comparison) -> list[tuple[str, ...]]:
    """The agents, and the cells under COLUMNS. Agents with the same figures share a row."""
    alike: dict[tuple[int, ...], list[str]] = {}
    for row in sorted(comparison.totals, key=lambda row: -row.after):
        counts = (comparison.passages(kind, row.name) for kind in ChangeKind)
        alike.setdefault((row.before, row.after, *counts), []).append(row.name)
    return [
        (", ".join(agents), *(f"{figure:,}" for figure in figures))
        for figures, agents in alike.items()
        if any(figures)
    ]


def verdict(comparison: Comparison, text: Callable[[str], str] = printable) -> str:
    since = f"since {text(comparison.name)}"
    if comparison.losers:
        said = f"{agent_titles(comparison.losers)} lost text {since}."
    elif reworded := comparison.agents_with(ChangeKind.REWORDED):
        said = f"No sentence is gone {since}, but the wording changed for {agent_titles(reworded)}."
    elif comparison.changes:
        said = f"No agent lost text {since}."
    else:
        said = f"No agent is told anything else {since}."
    if comparison.newly_ignored:
        names = listed(map(text, comparison.newly_ignored), 10)
        said += f" The change adds {names} to .agentdietignore, so later ones will not be seen."
    if comparison.unread:
        names = listed(dict.fromkeys(text(gap.path or "git's data") for gap in comparison.unread))
        said += f" This leaves out what could not be read: {names}. `agentdiet check` says why."
    return said


def place(quote: Quotation) -> str:
    end = f"-{quote.end_line}" * (quote.end_line > quote.line)
    return f"{quote.path}:{quote.line}{end}"


def label(
    comparison: Comparison,
    change: TextChange,
    where: Callable[[Quotation], str],
    text: Callable[[str], str],
) -> str:
    """Where the text was and is, for whom, and why. `text` escapes the repository's words."""
    first, new = change.quote, change.after if change.before else None
    said = where(first) + text(f' "{shortened(first.heading, 60)}"') * bool(first.heading)
    if new and change.kind is ChangeKind.MOVED:
        was, now = _when(first), _when(new)
        said += f" to {where(new)}" + text(f" ({now})" if was == now else f" ({now}; was {was})")
    elif new and change.is_regrouped:
        said += f", now at {where(new)}"
    else:
        said += f", now in {where(new)}" if new and new.path != first.path else ""
        said += text(f" ({_when(first)})") * (first.tier is not Tier.ALWAYS)
    if len(change.agents) < len(comparison.totals):
        said += f", for {agent_titles(change.agents)}"
    return said + text(f": {change.note}") * bool(change.note)


def quoted(change: TextChange, is_full: bool) -> list[str]:
    """The text as lines of a patch. Lines that a rewording leaves alone are left out."""
    old, new = (_lines(side) if side else [] for side in (change.before, change.after))
    if change.kind is ChangeKind.MOVED or change.is_regrouped or old == new:
        return _shown("  ", old, MAX_LINES[ChangeKind.MOVED] + change.is_regrouped, is_full)
    closest = [f"Closest, at {place(each)}: {_lines(each)[0]}" for each in change.closest]
    old, new = _differing(old, new, is_full)
    most = MAX_LINES[change.kind]
    characters = MAX_CHARACTERS * (5 if change.kind is ChangeKind.REWORDED else 1)
    return [
        *_shown("- ", old, most, is_full, characters),
        *_shown("+ ", new, most, is_full, characters),
        *_shown("  ", closest, MAX_CLOSEST, is_full),
    ]


def _differing(old: list[str], new: list[str], is_full: bool) -> tuple[list[str], list[str]]:
    if set(old) != set(new):
        both = set(old) & set(new)
        old, new = ([line for line in side if line not in both] for side in (old, new))
    if is_full or len(old) != len(new):
        return old, new
    pairs = list(map(_around_difference, old, new))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def _lines(quote: Quotation) -> list[str]:
    """Without bullets, which would read as the signs of a patch."""
    texts = (text[2:] if text[:2] in ("- ", "* ", "+ ") else text for text in quote.texts)
    return [line for text in texts for line in text.split("\n") if line.strip()]


def _around_difference(*lines: str) -> list[str]:
    """Two long lines with less of the start and the end that they share."""
    words = [line.split(" ") for line in lines]
    start = _shared(*words)
    end = _shared(*(each[start:][::-1] for each in words))
    start, end = (n - WORDS_OF_CONTEXT if n > 2 * WORDS_OF_CONTEXT else 0 for n in (start, end))
    kept = (" ".join(each[start : len(each) - end]) for each in words)
    return ["… " * bool(start) + text + " …" * bool(end) for text in kept]


def _shared(one: list[str], other: list[str]) -> int:
    """How many words two lists start with alike."""
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _shown(
    sign: str, lines: list[str], most: int, is_full: bool, characters: int = MAX_CHARACTERS
) -> list[str]:
    if is_full:
        return [sign + line for line in lines]
    most += len(lines) == most + 1  # the count would take as much room
    shown = [sign + (t if len(t) <= characters else shortened(t, characters)) for t in lines[:most]]
    return shown + [f"  And {counted(len(lines) - most, 'more line')}."] * (len(lines) > most)


def _when(quote: Quotation) -> str:
    scope = quote.scope
    if quote.tier is not Tier.SCOPED:
        return quote.tier.label
    return f"scoped to {listed(scope.globs, 3) or scope.folder or f'the mode {scope.mode}'}"
