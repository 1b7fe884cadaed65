"""Which file repeats which. The work grows with the text, not with the number of pairs."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from agentdiet.agents import coverage
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.documents.document import Document
from agentdiet.project import Project
from agentdiet.rules import sections
from agentdiet.rules.duplicate import matching
from agentdiet.rules.duplicate.matching import Line

CONTAINED = 0.6
MAX_POINTER_CHARACTERS = 600
MAX_HOLDERS = 6  # of one line, and the most sources of one file
MIN_SHARED = 15  # characters, which may be a sentence in Chinese
_SHARED_BY_MAIN_FILES = 80
_SHARED_BY_ANY_FILES = 2000
MIN_COPY_SIZE = 80
_REMINDER = 0.3  # the share of an on-demand file that the file which points to it may repeat


class File(NamedTuple):
    document: Document
    loads: list[Load]  # of its text, by any agent
    used: list[Load]  # by the agents in use
    tier: Tier

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def is_main(self) -> bool:
        return self.tier is Tier.ALWAYS

    def sent_always(self, agent: str) -> int:
        """How far an agent reads it on every turn."""
        loads = (load for load in self.used if load.agent == agent and load.tier is Tier.ALWAYS)
        return max((load.spans[-1].end for load in loads), default=0)


class Overlap(NamedTuple):
    """What two texts share, whoever reads them."""

    lines: list[Line]  # of the copy
    of_copy: float  # the share of each file that appears in the other
    of_source: float
    only_in_copy: list[Line]
    only_in_source: list[Line]

    @property
    def is_copy(self) -> bool:
        is_contained = max(self.of_copy, self.of_source) >= CONTAINED
        return is_contained and matching.weight(self.lines) >= MIN_COPY_SIZE


class Pair(NamedTuple):
    copy: File
    source: File
    overlap: Overlap
    payers: tuple[str, ...]  # the agents in use that are sent both on every turn
    is_redundant: bool  # whoever is in use and reads the copy has the source too


def by_copy(project: Project) -> Iterator[list[Pair]]:
    """For each file that repeats others, its pairs, the largest overlap first."""
    untracked = project.snapshot.tree.untracked
    files = _without_mirrors(list(_files(project)))
    files.sort(key=lambda file: (file.path in untracked, _rank(file)))
    holders: dict[str, tuple[int, ...]] = {}
    for index, copy in enumerate(files):
        keys = _keys(copy)
        shared: dict[int, list[str]] = {}
        repeated = holders.keys() & keys
        for key in repeated:
            for holder in holders[key]:
                shared.setdefault(holder, []).append(key)
            if len(holders[key]) < MAX_HOLDERS:
                holders[key] += (index,)
        holders.update(dict.fromkeys(keys - repeated, (index,)))
        likely = sorted((-len("".join(common)), holder) for holder, common in shared.items())
        others = [i for _, i in likely[: MAX_HOLDERS * 4] if not _is_output_of(copy, files[i])]
        found = (_pair(copy, files[i], shared[i]) for i in others)
        if pairs := list(islice(filter(None, found), MAX_HOLDERS)):
            yield pairs


def _is_output_of(one: File, other: File) -> bool:
    """Whether a generator copies either file into the other."""
    sides = ((one, other), (other, one))
    return any(load.name == b.path != load.path for a, b in sides for load in a.loads)


def is_covered(load: Load, source: File) -> bool:
    return any(other.agent == load.agent and coverage.covers(other, load) for other in source.loads)


def _files(project: Project) -> Iterator[File]:
    for document in (each for each in project.documents if not _is_pointer(each)):
        if loads := [load for load in project.readers[document.path] if load.spans]:
            used = [load for load in loads if load.agent in project.counted_agents]
            yield File(document, loads, used, min(load.tier for load in used or loads))


def _is_pointer(document: Document) -> bool:
    """A short file that mostly sends the reader to another. Several agents may each need one."""
    if len(document.content) > MAX_POINTER_CHARACTERS:
        return False
    markdown = document.markdown
    texts = [markdown.source(block) for block in markdown.blocks if not block.level]
    pointing = [text for text in texts if text[0] != "@" and re.search(r"\w\.mdc?\b", text)]
    return len(pointing) * 2 >= max(1, len(texts))


def _rank(file: File) -> tuple[object, ...]:
    """Of two copies, the one to keep comes first. No edit of their text changes the order."""
    is_imported = any(load.via for load in file.used)
    readers = (len({load.agent for load in loads}) for loads in (file.used, file.loads))
    depth = min(len(load.scope.folder) + 1000 * bool(load.scope.globs) for load in file.loads)
    order = (*(-count for count in readers), file.path.count("/"), file.path)
    return not file.used, file.tier, depth, not is_imported, *order


def _keys(file: File) -> set[str]:
    is_central = file.is_main or any(load.role is Role.INSTRUCTIONS for load in file.loads)
    return file.document.cached(_all_keys if is_central else matching.rough_keys)


def _all_keys(document: Document) -> set[str]:
    return document.cached(matching.rough_keys) | matching.wrapped_keys(document)


def _rough_size(document: Document) -> int:
    return sum(map(len, document.cached(matching.rough_keys)))


def _pair(copy: File, source: File, shared: list[str]) -> Pair | None:
    if sum(map(len, shared)) < MIN_SHARED:
        return None
    are_main = copy.is_main and source.is_main
    agents = dict.fromkeys(load.agent for load in copy.used if are_main)
    payers = tuple(a for a in agents if copy.sent_always(a) and source.sent_always(a))
    is_redundant = is_editable(copy) and all(is_covered(load, source) for load in copy.used)
    least = _SHARED_BY_MAIN_FILES if are_main else _SHARED_BY_ANY_FILES
    found = _worthwhile_overlap(copy, source, shared, 0 if payers or is_redundant else least)
    return found and Pair(copy, source, found, payers, is_redundant)


def _worthwhile_overlap(copy: File, source: File, shared: list[str], least: int) -> Overlap | None:
    """A copy, or `least` bytes in common. The keys that they share rule out most pairs at once."""
    roughly_shared = sum(map(len, shared))
    smaller = min(file.document.cached(_rough_size) for file in (copy, source))
    may_be_copy = roughly_shared >= smaller * CONTAINED * 0.8
    if not may_be_copy and (
        roughly_shared < least / 2 or not matching.may_be_significant(copy.document, shared)
    ):
        return None
    # An edit of a third file does not change it.
    compare = partial(_overlap, copy.document, source.document)
    found = copy.document.latest((_overlap, source.path), source.document.content, compare)
    if found.of_copy <= _REMINDER and _is_opened_from(copy, source):
        return None
    is_enough = found.is_copy or (found.lines and matching.weight(found.lines) >= least)
    return found if is_enough else None


def _without_mirrors(files: list[File]) -> list[File]:
    """Agents look for skills in different folders, so one that a pointer names may have copies.

    They are reported once they differ.
    """
    main = "".join(file.document.content for file in files if file.is_main)
    skills = [file for file in files if file.path.endswith("/SKILL.md")]
    named = {file.document.content: file.path for file in skills if f"`{file.path}`" in main}
    mirrors = {f.path for f in skills if named.get(f.document.content, f.path) != f.path}
    return [file for file in files if file.path not in mirrors]


def _is_opened_from(copy: File, source: File) -> bool:
    """A pointer may repeat the few lines of its text that must hold when that is not open."""
    name = "/".join(copy.path.split("/")[-2:])
    return copy.tier is Tier.ON_DEMAND and f"{name}`" in source.document.content


def is_editable(file: File) -> bool:
    return bool(file.used) and sections.can_be_trimmed(file.document, file.loads)


def _overlap(copy: Document, source: Document) -> Overlap:
    mine, theirs = copy.cached(matching.lines), source.cached(matching.lines)
    my_keys, their_keys = copy.cached(matching.keys), source.cached(matching.keys)
    only_mine = [line for line in mine if not matching.is_among(line, their_keys)]
    only_theirs = [line for line in theirs if not matching.is_among(line, my_keys)]
    of_copy = 1 - matching.weight(only_mine) / max(matching.weight(mine), 1)
    of_source = 1 - matching.weight(only_theirs) / max(matching.weight(theirs), 1)
    runs = list(matching.runs(mine, lambda line: matching.is_among(line, their_keys)))
    if max(of_copy, of_source) < CONTAINED or sum(map(matching.weight, runs)) < MIN_COPY_SIZE:
        runs = [run for run in runs if matching.is_significant(run, their_keys)]
    lines = [line for run in runs for line in run]
    return Overlap(lines, of_copy, of_source, only_mine, only_theirs)
