"""Sentences that the root's instruction files give twice, with two values."""

import itertools
import re
from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from agentdiet.agents.model import Role
from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents import sentences
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.findings import Finding, Place, Related
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.history import Claim

_VALUE = r"`[^`\n]{1,80}`|(?<![A-Za-z0-9.])[0-9]+(?:[.,][0-9]+)*"
# Files for different agents rightly name different agents, and their files.
_OF_AN_AGENT = r"(?i)\.mdc?\b|`\.\w+/|claude|codex|gemini|cursor|copilot|agents|windsurf|cline"
MIN_LETTERS, MAX_LENGTH, MAX_FILES = 16, 400, 12
MAX_RIVALS = 3  # one file with more values than this lists them


class _Value(NamedTuple):
    text: str
    sentence: str
    document: Document
    block: Block
    start: int  # in the block

    @property
    def span(self) -> Span:
        return Span(self.block.start + self.start, self.block.start + self.start + len(self.text))

    @property
    def place(self) -> Place:
        return self.document.place(self.span)

    @property
    def context(self) -> set[str]:
        """What stands over and before its sentence, and may limit it."""
        source = self.document.markdown.source
        over = map(source, [*self.block.headings(), *self.block.leads()])
        return {*over, source(self.block).partition(self.sentence)[0].strip("-*+ \n")} - {""}


def observe(project: Project, settled: Collection[tuple[str, int]]) -> Iterator[Observation]:
    """`settled` has the lines on which the repository shows a version to be wrong."""
    roots = [
        document
        for document in applicability.standing_documents(project)
        if any(load.role is Role.INSTRUCTIONS for load in applicability.loads(project, document))
        and not applicability.home(project, document)
    ][:MAX_FILES]
    for a, b in itertools.chain(_across_files(roots), *map(_within_file, roots)):
        if _disagree(a.text, b.text) and a.place[:2] not in settled and b.place[:2] not in settled:
            yield Observation(b.document, b.span, _signals(project, a, b), partial(_finding, a, b))


def _signals(project: Project, a: _Value, b: _Value) -> Signals:
    """One file may list several names in the same words, or give each its own context."""
    if a.document is b.document and a.context - b.context and b.context - a.context:
        return Signals(differs=True)
    if a.document is not b.document or (a.text[0] + b.text[0]).isdigit():
        return Signals(refuted=True, differs=True)
    was_merged = were_in_two_files(project, a.document, a.sentence, b.sentence)
    return Signals(was_true=was_merged, differs=True)


def _finding(a: _Value, b: _Value) -> Finding:
    where = "on line " if a.document is b.document else f"in {a.place.path}:"
    return Finding(
        b.place,
        f"This says {b.text}, but the same sentence {where}{a.place.line} says {a.text}.",
        "Correct or remove the one that is out of date, or say what each is for.",
        " against ".join(sorted((a.text, b.text))),
        related=(Related(a.place, f"this says {a.text}"),),
    )


def _across_files(documents: list[Document]) -> Iterator[tuple[_Value, _Value]]:
    for one, other in itertools.combinations(documents, 2):
        ours, theirs = one.cached(_patterns), other.cached(_patterns)
        for pattern in sorted(ours.keys() & theirs.keys()):
            if len(ours[pattern]) == len(theirs[pattern]) == 1:
                yield ours[pattern][0], theirs[pattern][0]


def _within_file(document: Document) -> Iterator[tuple[_Value, _Value]]:
    for first, *others in document.cached(_patterns).values():
        if len(others) < MAX_RIVALS:
            yield from ((first, other) for other in others if other.block is not first.block)


def _disagree(one: str, other: str) -> bool:
    is_nested = _is_within(one, other) or _is_within(other, one)
    return not is_nested and not re.search(_OF_AN_AGENT, one + other)


def were_in_two_files(project: Project, document: Document, one: str, other: str) -> bool:
    """Whether a merge brought two sentences of a file together, and nobody wrote them so."""
    both = f"{one}\n{other}"
    claims = [
        Claim(document.path, sentence, path, _has_just_one, both)
        for path in root_files.OWNERS
        if path != document.path
        and not ((now := project.store.get(path)) and _has_just_one(now, both))
        for sentence in (one, other)
    ]
    return bool(project.snapshot.history.losses(claims))


def _has_just_one(document: Document, sentences: str) -> bool:
    return sum(sentence in document.content for sentence in sentences.split("\n")) == 1


def _is_within(value: str, other: str) -> bool:
    """As a command is within the same command with one more flag."""
    return all(word in other for word in value.strip("`").split())


def _patterns(document: Document) -> dict[str, list[_Value]]:
    """Each sentence with one value left out, under its heading, and its different values."""
    found: dict[str, dict[str, _Value]] = {}
    content, markdown = document.content, document.markdown
    for block in markdown.blocks:
        if (
            block.is_code
            or block.level
            or not re.compile(_VALUE).search(content, block.start, block.end)
        ):
            continue
        title = markdown.title(block.heading) if block.heading and block.heading.level > 1 else ""
        for pattern, value, sentence, start in _with_gaps(markdown.source(block)):
            values = found.setdefault(f"{title}\n{pattern}", {})
            values.setdefault(value, _Value(value, sentence, document, block, start))
    return {pattern: list(values.values()) for pattern, values in found.items()}


@caching.recent
@caching.remembered
def _with_gaps(source: str) -> list[tuple[str, str, str, int]]:
    """For each value of a block: its sentence without it, itself, its sentence, and its start."""
    found = []
    text = re.sub(r"^\s*\d+[.)]", lambda marker: " " * len(marker[0]), source)
    for start, end in sentences.spans(text):
        said = text[start:end].lstrip("-*+>_ ")
        at, said = end - len(said), said.rstrip(".。")
        if len(said) > MAX_LENGTH or sum(map(str.isalpha, re.sub(_VALUE, "", said))) < MIN_LETTERS:
            continue
        for value in re.finditer(_VALUE, said):
            pattern = f"{said[: value.start()]}\0{said[value.end() :]}"
            pattern = " ".join(pattern.split())
            found.append((pattern, value[0], said.rstrip(), at + value.start()))
    return found
