"""Headings, tables and notes for a terminal.

A library for this would take longer to import than the report takes to work out.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from agentdiet.output.table import TextTable
from agentdiet.output.terminal import Paint, no_command, printable, width

Styled = list[tuple[str, str]]  # runs of text, each with its styles, such as "bold red"
LINE_BREAK: Styled = [("\n", "")]
_MAX_SHARE_OF_A_WORD = 0.4  # of the terminal; a longer word is folded before others wrap


class Grid(NamedTuple):
    """A paragraph is a grid of one cell."""

    titles: Sequence[str]  # one that starts with ">" is over numbers
    rows: Sequence[Sequence[Styled]]
    gap: int = 2  # before each column


def plain(text: str, style: str = "") -> Styled:
    """Text from the repository, which is never read as markup."""
    return [(printable(text), style)]


def paragraph(text: Styled, indent: int = 0) -> Grid:
    return Grid([""], [[text]], indent)


def heading(title: str, remark: str = "") -> Grid:
    return paragraph(plain(title, "bold") + plain(f"  {remark}", "dim"))


def note(text: str) -> Grid:
    return paragraph(plain(text, "dim"), indent=2)


def section(shown: TextTable) -> Iterator[Grid]:
    yield heading(shown.title, shown.subtitle)
    yield Grid(shown.columns, [list(map(plain, row)) for row in shown.rows])
    yield from map(note, shown.notes)


def render(tables: Iterable[TextTable], columns: int, colour: bool) -> str:
    return draw(map(section, tables), columns, colour)


def draw(sections: Iterable[Iterable[Grid]], columns: int, colour: bool) -> str:
    """A blank line separates the sections that are not empty."""
    paint = Paint(colour)
    texts = (
        "".join(line for grid in grids if grid.rows for line in _lines(grid, columns, paint))
        for grids in sections
    )
    return "\n".join(filter(None, texts))


def _lines(grid: Grid, columns: int, paint: Paint) -> Iterator[str]:
    head = [plain(title.lstrip(">"), "dim") for title in grid.titles]
    rows = [head, *grid.rows] if any(grid.titles) else grid.rows
    sizes = _sizes(grid, rows, columns)
    for row in rows:
        for parts in zip_longest(*map(_wrapped, row, sizes), fillvalue=[]):
            line = ""
            for part, size, title in zip(parts, sizes, grid.titles, strict=False):
                text = "".join(paint(run, *style.split()) if style else run for run, style in part)
                fill = " " * (size - width(_text(part)))
                line += " " * grid.gap + (fill + text if title.startswith(">") else text + fill)
            yield no_command(line.rstrip()) + "\n"


def _sizes(grid: Grid, rows: Sequence[Sequence[Styled]], columns: int) -> list[int]:
    """The widest columns give way: first down to their longest word, and then further."""
    texts = ["\n".join(map(_text, cells)) for cells in zip_longest(*rows, fillvalue=[])]
    sizes = [min(max(1, *map(width, text.split("\n"))), columns) for text in texts]
    longest = (max(map(width, text.split()), default=1) for text in texts)
    words = [min(size, int(columns * _MAX_SHARE_OF_A_WORD)) for size in longest]
    wrapping = [at for at, title in enumerate(grid.titles[: len(sizes)]) if title[:1] != ">"]
    for _ in range(sum(sizes) + grid.gap * len(sizes) - columns):
        if able := [at for at in wrapping if sizes[at] > 1]:
            sizes[max(able, key=lambda at: (sizes[at] > words[at], sizes[at], at))] -= 1
    return sizes


def _wrapped(cell: Styled, size: int) -> Iterator[Styled]:
    text, start, end = _text(cell), 0, 0
    for word in re.finditer(r"\n|[^ \n]+", text):
        if word[0] == "\n":
            yield _between(cell, start, end)
            start = word.end()
        elif width(text[start : word.end()]) > size:
            if end > start:
                yield _between(cell, start, end)
            start = word.start()
            while (cut := start + _fitting(text[start : word.end()], size)) < word.end():
                yield _between(cell, start, cut)
                start = cut
        end = word.end()
    yield _between(cell, start, end)


def _fitting(word: str, size: int) -> int:
    """How many of its characters fit on a line; never none."""
    counts = range(1, len(word))
    return next((count for count in counts if width(word[: count + 1]) > size), len(word))


def _between(cell: Styled, start: int, end: int) -> Styled:
    runs = []
    for text, style in cell:
        runs.append((text[max(start, 0) : max(end, 0)], style))
        start, end = start - len(text), end - len(text)
    return runs


def _text(cell: Styled) -> str:
    return "".join(text for text, _ in cell)
