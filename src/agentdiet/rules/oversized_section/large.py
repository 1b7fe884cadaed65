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
    chosen: list[Large] = []
    topics: list[AlwaysLoadedSection] = []
    taken: AlwaysLoadedSection | None = None  # with all of its subsections
    for found in sections.always_loaded(project, least):
        if taken and taken.holds(found):
            continue
        if found.is_whole_file and not found.is_rule:
            continue
        excerpt = excerpts.of(found.document, found.section)
        if movable.is_standing(excerpt):
            taken = found
        elif movable.is_procedure(excerpt):
            taken = found
            if (tokens := found.tokens(project)) >= least:
                chosen.append(Large(found, tokens, True))
        elif not found.is_title:
            topics.append(found)
    inner: AlwaysLoadedSection | None = None
    procedures = [one.found for one in chosen]
    for found in reversed(topics):
        if (inner and found.holds(inner)) or any(map(found.holds, procedures)):
            continue
        if (tokens := found.tokens(project)) >= least:
            inner = found
            chosen.append(Large(found, tokens, False))
    return sorted(chosen, key=lambda one: (one.found.document.path, one.found.section.start))
