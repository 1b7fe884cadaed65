"""Finds the large sections, for the two rules of this family."""

from typing import NamedTuple

from agentdiet.project import Project
from agentdiet.rules import excerpts, movable, sections
from agentdiet.rules.sections import AlwaysLoadedSection

POINTER_TOKENS = 25


class Large(NamedTuple):
    found: AlwaysLoadedSection
    tokens: int
    is_procedure: bool


def find(project: Project) -> list[Large]:
    """Procedures whole, and otherwise the innermost sections that reach the threshold."""
    least = project.config.section_tokens
    procedures, topics = _candidates(project)
    chosen = [
        Large(one, size, True) for one in procedures if (size := one.tokens(project)) >= least
    ]
    large_procedures = [one.found for one in chosen]
    for found in reversed(topics):
        inner = [*large_procedures, *(one.found for one in chosen[-1:])]
        if not any(map(found.holds, inner)) and (size := found.tokens(project)) >= least:
            chosen.append(Large(found, size, False))
    return sorted(chosen, key=lambda one: (one.found.document.path, one.found.section.start))


def _candidates(project: Project) -> tuple[list[AlwaysLoadedSection], list[AlwaysLoadedSection]]:
    """The procedures and the topics that may be large, without what every task needs."""
    procedures, topics = [], []
    taken: AlwaysLoadedSection | None = None  # with all of its subsections
    for found in sections.always_loaded(project, project.config.section_tokens):
        if taken and taken.holds(found):
            continue
        excerpt = excerpts.of(found.document, found.section)
        if movable.is_standing(excerpt):
            taken = found
        elif movable.is_procedure(excerpt):
            procedures.append(taken := found)
        elif not found.is_title:
            topics.append(found)
    return procedures, topics
