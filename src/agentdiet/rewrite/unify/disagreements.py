"""Where two files give two versions of one passage. This only arranges the summary."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.documents.passages import Passage
from agentdiet.rewrite.text import similarity


class Disagreement(NamedTuple):
    """AGENTS.md gets both versions."""

    paths: tuple[str, str]  # the files that they came from
    lines: list[tuple[str, str]]  # only those that differ, side by side
    text: str  # the second version, without its markup


def versions(
    ours: Document, theirs: Document, neutral: frozenset[str]
) -> Iterator[tuple[Passage, Passage]]:
    shared = _texts(ours) & _texts(theirs)
    own, new = (_only_in(document, shared) for document in (ours, theirs))
    placed = ([(p.text, frozenset(p.context) - neutral) for p in side] for side in (new, own))
    for at, other in sorted(similarity.pairs(*placed).items()):
        yield own[other], new[at]
    steps = _steps(ours, shared, neutral)
    for place, step in _steps(theirs, shared, neutral).items():
        if steps.get(place, step).text != step.text:
            yield steps[place], step


def _texts(document: Document) -> set[str]:
    return {passage.text for passage in passages.of(document) if not passage.is_heading}


def _only_in(document: Document, shared: set[str]) -> list[Passage]:
    return [p for p in passages.of(document) if not p.is_heading and p.text not in shared]


def _steps(document: Document, texts: set[str], neutral: frozenset[str]) -> dict[object, Passage]:
    """Those with these texts, by their list and their number."""
    steps = ((p, p.step) for p in passages.of(document) if p.text in texts)
    return {(frozenset(p.context) - neutral, step.at): p for p, step in steps if step}


def side_by_side(first: str, second: str) -> list[tuple[str, str]]:
    one, other = (list(filter(str.strip, text.split("\n"))) for text in (first, second))
    only_first = [line for line in one if line not in other]
    return list(zip_longest(only_first, [line for line in other if line not in one], fillvalue=""))
