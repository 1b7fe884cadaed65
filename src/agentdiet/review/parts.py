"""What there is to read: the lines that agents load, the most often sent first, in parts."""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentdiet import tokens
from agentdiet.agents.model import Tier
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.project import Project
from agentdiet.review import words

PART_TOKENS = 12_000
PART_FILES = 30


class Reading(NamedTuple):
    """Lines of one file."""

    document: Document
    tier: Tier
    lines: tuple[int, ...]  # those that are not blank
    tokens: int
    copies: tuple[str, ...] = ()  # files with the same text, which need no reading of their own


Part = list[Reading]


def of(
    project: Project, within: Sequence[str] = (), only: Mapping[str, set[int]] | None = None
) -> list[Part]:
    """`only` gives the lines that count in each file, such as those that changed."""
    readings = sorted(_readings(project, _wanted(project, within), only), key=lambda r: r.tier)
    if _fits(readings):
        return [readings] if readings else []
    parts: list[Part] = []
    for piece in (piece for reading in readings for piece in _pieces(reading)):
        # Skills would fill up any part, and make the first review many times as costly.
        is_on_demand = piece.tier is Tier.ON_DEMAND
        is_alike = parts and (parts[-1][-1].tier is Tier.ON_DEMAND) == is_on_demand
        if is_alike and _fits([*parts[-1], piece]):
            parts[-1].append(piece)
        else:
            parts.append([piece])
    return parts


def changed_lines(project: Project, before: Project) -> dict[str, set[int]]:
    """The lines of each instruction file that were added or edited."""
    old = {each.path: each.content.split("\n") for each in before.documents}
    gone = [lines for path, lines in old.items() if path not in project.readers]
    changed = {}
    for document in project.documents:
        lines = document.content.split("\n")
        earlier = old.get(document.path) or max(  # a new file may be one that was renamed
            gone, key=lambda each: len(set(each).intersection(lines)), default=[]
        )
        steps = (
            difflib.SequenceMatcher(None, earlier, lines).get_opcodes() if earlier != lines else ()
        )
        edits = (range(first + 1, last + 1) for tag, _, _, first, last in steps if tag != "equal")
        changed[document.path] = set[int]().union(*edits)
    return changed


def _wanted(project: Project, within: Sequence[str]) -> Iterator[Document]:
    """A generated file stands for its sources. A submodule's text is about another project."""
    real = {*within, *filter(None, map(project.snapshot.resolve, within))} or {""}
    for document in project.documents:
        path = document.path
        names = {path, *(load.name for load in project.readers[path])}
        is_named = any(not real.isdisjoint(paths.lineage(name)) for name in names)
        if is_named and not project.snapshot.tree.is_in_submodule(path):
            yield document


def _readings(
    project: Project, wanted: Iterable[Document], only: Mapping[str, set[int]] | None
) -> Iterable[Reading]:
    found: dict[object, Reading] = {}
    for document in wanted:
        path = document.path
        tier, loaded = _loaded(project, document)
        lines = sorted(loaded if only is None else loaded & only[path])
        reading = _reading(document, tier, [n for n in lines if document.text.line(n).strip()])
        first = found.get(key := (document.content, tier, reading.lines))
        found[key] = first._replace(copies=(*first.copies, path)) if first else reading
    return [reading for reading in found.values() if reading.lines]


def _loaded(project: Project, document: Document) -> tuple[Tier, set[int]]:
    """How often a file's text is sent, and the lines that some agent gets."""
    every = project.readers[document.path]
    loads = [load for load in every if load.spans]
    tier = min((load.tier for load in loads), default=Tier.ON_DEMAND)
    spans = {span for load in loads for span in load.spans if span.start < span.end}
    if any(load.entry for load in every):  # a listing has the description from the header
        spans.add(document.whole._replace(end=max(1, document.body.start)))
    ends = (words.lines_of(document, span) for span in spans)
    return tier, set[int]().union(*(range(first, last + 1) for first, last in ends))


def _reading(document: Document, tier: Tier, lines: list[int]) -> Reading:
    text = "\n".join(map(document.text.line, lines))
    return Reading(document, tier, tuple(lines), tokens.count(text))


def _fits(readings: list[Reading]) -> bool:
    return len(readings) <= PART_FILES and sum(each.tokens for each in readings) <= PART_TOKENS


def _pieces(reading: Reading) -> Iterator[Reading]:
    """A file that is too large for one part is halved, at a heading if one is near the middle."""
    document, lines = reading.document, list(reading.lines)
    if reading.tokens <= PART_TOKENS or len(lines) == 1:
        yield reading
        return
    headings, middle = document.cached(_heading_lines), len(lines) // 2
    near = (i for i in range(middle - middle // 4, middle + middle // 4) if lines[i] in headings)
    cut = min(near, key=lambda index: abs(index - middle), default=middle)
    for half in (lines[:cut], lines[cut:]):
        yield from _pieces(_reading(document, reading.tier, half)._replace(copies=reading.copies))


def _heading_lines(document: Document) -> set[int]:
    headings = (block for block in document.markdown.blocks if block.kind is BlockKind.HEADING)
    return {document.text.position(block.start)[0] for block in headings}
