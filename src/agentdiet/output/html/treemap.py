"""An agent's always-on tokens as nested rectangles: files, and the sections in them."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents.model import Load
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.common.wording import counted, shortened
from agentdiet.documents.document import Document
from agentdiet.output.html.tags import Markup, breakable, table, tag
from agentdiet.project import Project

MAX_BOXES = 40  # at each level
MAX_BARS = 6  # at each level
_WIDTH, _HEIGHT = 16.0, 9.0  # the shape that it is laid out for; it stretches to fit
_HUES = 6


class Tile(NamedTuple):
    title: str
    tokens: int
    parts: Sequence["Tile"] = ()
    label: str = ""  # in the picture, if the title is a path that would not fit
    stands_for: int = 1  # more, if it is the sum of the smallest parts


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def parts_of(project: Project, agent: str) -> list[Tile]:
    by_file: dict[str, list[Load]] = {}
    entries = []
    for load in project.always(agent):
        if load.entry:
            entries.append(Tile(load.path, project.tokens(load), label=_entry_name(load.path)))
        else:
            by_file.setdefault(load.path, []).append(load)
    names = Counter(map(paths.name, by_file))
    files = [
        Tile(
            path,
            sum(map(project.tokens, loads)),
            _largest(_sections(project, loads), "section"),
            paths.name(path) if names[paths.name(path)] == 1 else "",
        )
        for path, loads in by_file.items()
    ]
    listing = sum(entry.tokens for entry in entries)
    files.append(Tile("Listings of skills and the like", listing, _largest(entries, "item")))
    return _largest(files, "file")


def render(parts: Sequence[Tile]) -> Iterator[Markup]:
    """The picture, bars that replace it on a phone, and a table with the same figures."""
    total = sum(part.tokens for part in parts)
    whole = Box(0, 0, _WIDTH, _HEIGHT)
    boxes = zip(parts, squarified([part.tokens for part in parts], whole), strict=True)
    files = (_file(part, box, whole, index % _HUES) for index, (part, box) in enumerate(boxes))
    yield tag("div.map", files, role="img", aria_label="Tokens by file and section")
    yield tag("div.bars", _bars(parts, total))
    rows = (
        [tag(style, breakable(part.title)), f"{part.tokens:,}", f"{part.tokens / total:.0%}"]
        for file in parts
        for style, part in (("strong", file), *(("span.inner", inner) for inner in file.parts))
    )
    grid = table("Tokens by file and section", ("File and section", ">Tokens", ">Share"), rows)
    yield tag("details", tag("summary", "As a table"), grid)


def _bars(parts: Sequence[Tile], total: int) -> Iterator[Markup]:
    def bar(kind: str, name: str, tokens: int) -> Markup:
        figure = tag("small", f"{tokens:,}")
        return tag(
            kind, tag("span", breakable(name)), figure, style=f"--share:{tokens / total:.1%}"
        )

    for index, file in enumerate(_largest(parts, "file", MAX_BARS)):
        inner = _largest(file.parts, "part", MAX_BARS) if len(file.parts) > 1 else ()
        sections = (bar("p", part.label or part.title, part.tokens) for part in inner)
        yield tag(f"div.hue{index % _HUES}", bar("p.head", file.title, file.tokens), sections)


def squarified(sizes: Sequence[int], box: Box) -> list[Box]:
    """Rectangles in proportion to the sizes, kept near to squares (Bruls, Huizing, van Wijk)."""
    scale = box.width * box.height / max(sum(sizes), 1)
    areas = [size * scale for size in sizes]
    boxes: list[Box] = []
    while areas:
        is_wide = box.width >= box.height
        side = box.height if is_wide else box.width
        count = 1
        while areas[count:] and _worst(areas[: count + 1], side) <= _worst(areas[:count], side):
            count += 1
        row, areas = areas[:count], areas[count:]
        depth = sum(row) / side
        lengths = [area / depth for area in row]
        for at, length in zip(itertools.accumulate(lengths, initial=0.0), lengths, strict=False):
            boxes.append(
                Box(box.left, box.top + at, depth, length)
                if is_wide
                else Box(box.left + at, box.top, length, depth)
            )
        box = (
            box._replace(left=box.left + depth, width=box.width - depth)
            if is_wide
            else box._replace(top=box.top + depth, height=box.height - depth)
        )
    return boxes


def _worst(row: list[float], side: float) -> float:
    """How far from square the worst rectangle is, if these lie along one side."""
    square = (sum(row) / side) ** 2
    return max(square / min(row), max(row) / square)


def _file(file: Tile, box: Box, whole: Box, hue: int) -> Markup:
    boxes = squarified([part.tokens for part in file.parts], box)
    sections = (
        tag(
            "div.tile",
            tag("span", part.label or part.title),
            tag("small", f"{part.tokens:,}"),
            style=_position(inner, box),
            title=f"{file.title}, {part.title}: {counted(part.tokens, 'token')}",
        )
        for part, inner in zip(file.parts, boxes, strict=True)
    )
    return tag(
        f"div.file.hue{hue}",
        tag("span.name", file.label or file.title, " ", tag("small", f"{file.tokens:,}")),
        tag("div.tiles", sections),
        style=_position(box, whole),
        title=f"{file.title}: {counted(file.tokens, 'token')}",
    )


def _position(box: Box, within: Box) -> str:
    left, top = (box.left - within.left) / within.width, (box.top - within.top) / within.height
    width, height = box.width / within.width, box.height / within.height
    return f"left:{abs(left):.2%};top:{abs(top):.2%};width:{width:.2%};height:{height:.2%}"


def _largest(parts: Sequence[Tile], noun: str, most: int = MAX_BOXES) -> list[Tile]:
    ranked = sorted((part for part in parts if part.tokens), key=lambda part: -part.tokens)
    if len(ranked) > most:
        rest = ranked[most - 1 :]
        count, total = sum(part.stands_for for part in rest), sum(part.tokens for part in rest)
        ranked[most - 1 :] = [Tile(counted(count, f"more {noun}"), total, stands_for=count)]
    return sorted(ranked, key=lambda part: (part.stands_for > 1, -part.tokens))


def _entry_name(path: str) -> str:
    return paths.name(paths.parent(path)) if paths.name(path) == "SKILL.md" else paths.stem(path)


def _sections(project: Project, loads: list[Load]) -> list[Tile]:
    document = project.store[loads[0].path]
    times = Counter(load.spans for load in loads)

    def tokens(section: Span, spans: Sequence[Span]) -> int:
        shared = (Span(max(start, section.start), min(end, section.end)) for start, end in spans)
        return project.tokens_in(document, [span for span in shared if span.start < span.end])

    return [
        Tile(title, sum(tokens(section, spans) * count for spans, count in times.items()))
        for title, section in document.cached(_divisions)
    ]


def _divisions(document: Document) -> list[tuple[str, Span]]:
    """The file cut at its headings, down to the first level that has several."""
    sections = document.markdown.sections
    levels = sorted(section.heading.level for section in sections)
    deepest = levels[min(2, len(levels) - 1)] if levels else 0
    top = (section for section in sections if section.heading.level <= deepest)
    cuts = [(shortened(section.title.replace("**", "")), section.start) for section in top]
    cuts.insert(0, ("Opening" if cuts else "All of it", 0))
    ends = [start for _, start in cuts[1:]] + [len(document.content)]
    return [(title, Span(start, end)) for (title, start), end in zip(cuts, ends, strict=True)]
