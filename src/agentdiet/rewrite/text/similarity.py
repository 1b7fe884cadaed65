"""Pairs texts that resemble each other. It only arranges what is shown, and proves nothing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from agentdiet.documents import sentences

MIN_IN_A_SECTION = 0.5
MIN_ELSEWHERE = 0.7  # a match under another heading is more often chance
_MAX_TEXTS_WITH_A_WORD = 200  # a word in more texts than this does not help to find one
_MAX_COMPARED = 20


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """Of two sets of stems. Short words, which any text has, count for less."""
    total = sum(map(len, one)) + sum(map(len, other))
    return 2 * sum(map(len, one & other)) / total if total else 1


class WordIndex:
    """Finds the texts that are most like another, without comparing them all."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._words = [sentences.stems(text) for text in texts]
        self._holders: dict[str, list[int]] = {}
        for index, found in enumerate(self._words):
            for word in found or [""]:
                self._holders.setdefault(word, []).append(index)

    def near(self, text: str) -> Iterator[tuple[float, int]]:
        """How much each of a few texts is like it, with that text's place in the list."""
        wanted, counts = sentences.stems(text), Counter[int]()
        for word in sorted(wanted) or [""]:
            counts.update(self._holders.get(word, [])[:_MAX_TEXTS_WITH_A_WORD])
        for index, _ in counts.most_common(_MAX_COMPARED):
            yield likeness(wanted, self._words[index]), index


def pairs(old: Sequence[tuple[str, object]], new: Sequence[tuple[str, object]]) -> dict[int, int]:
    """For texts with their sections, which new one is a version of which old one.

    None is used twice, so that a deleted line cannot hide behind its neighbour's new wording.
    """
    index, scored = WordIndex(text for text, _ in new), []
    for at, (text, section) in enumerate(old):
        for score, other in index.near(text):
            is_near = new[other][1] == section
            if score >= (MIN_IN_A_SECTION if is_near else MIN_ELSEWHERE):
                scored.append((-score - is_near / 4, abs(at - other), at, other))
    found: dict[int, int] = {}
    taken: set[int] = set()
    for *_, at, other in sorted(scored):
        if at not in found and other not in taken:
            found[at] = other
            taken.add(other)
    return found
