"""The steps of a new plan: one for each always-loaded section, rule and import."""

from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.agents.model import Tier
from agentdiet.documents import passages, pieces
from agentdiet.project import Project
from agentdiet.rewrite.move import stubs
from agentdiet.rewrite.plan import referrers
from agentdiet.rewrite.plan.neighbours import Neighbour, Neighbourhood
from agentdiet.rules import movable, sections
from agentdiet.rules.excerpts import Excerpt
from agentdiet.rules.movable import Proposal

MAX_TOKENS = 1200  # a larger section gets a step for each of its own sections
MIN_TOKENS_WITH_PARTS = 500


class DraftStep(NamedTuple):
    excerpt: Excerpt
    tokens: int
    agents: tuple[str, ...]  # those in use that are sent it on every turn
    importers: tuple[str, ...]  # if it is a whole file that is imported
    parts: list[tuple[str, int]]  # the title and the tokens of each section directly below it
    proposal: Proposal | None
    stays: list[str]  # the lines that the proposal keeps loaded
    closest: list[Neighbour]
    referrers: tuple[str, ...]
    fixed: str  # why its text cannot be taken out of its file; "" if it can


def steps(project: Project, reads_scripts: bool = True) -> list[DraftStep]:
    """Imports first, and fixed text last. Without `reads_scripts`, few other files are read."""
    near = Neighbourhood(project)
    found = [_step(project, excerpt, near, reads_scripts) for excerpt in _excerpts(project)]
    return sorted(found, key=lambda step: (not step.importers, bool(step.fixed)))


def _step(
    project: Project, excerpt: Excerpt, near: Neighbourhood, reads_scripts: bool
) -> DraftStep:
    loads = [load for load in excerpt.loads(project) if load.tier is Tier.ALWAYS]
    tokens, (proposal, stays) = excerpt.tokens(project), _proposed(project, excerpt)
    parts = excerpt.parts() if tokens > MIN_TOKENS_WITH_PARTS else []
    return DraftStep(
        excerpt,
        tokens,
        tuple(dict.fromkeys(load.agent for load in loads)),
        () if excerpt.section else tuple(dict.fromkeys(load.via for load in loads if load.via)),
        [(part.title, part.tokens(project)) for part in parts],
        proposal,
        stays,
        near.closest(excerpt),
        tuple(dict.fromkeys(referrers.of_heading(project, excerpt))) if reads_scripts else (),
        _why_fixed(project, excerpt),
    )


def _proposed(project: Project, excerpt: Excerpt) -> tuple[Proposal | None, list[str]]:
    """With the lines that would stay. There is none if too much would."""
    proposal = movable.of(project, excerpt)
    orders = stubs.prohibitions(excerpt) if proposal and proposal.move.keeps_essentials else []
    stays = [order.text for order in orders]
    return (None, []) if 3 * sum(map(len, stays)) > len(excerpt.text) else (proposal, stays)


def _excerpts(project: Project) -> Iterator[Excerpt]:
    loads = (x for agent in project.counted_agents for x in project.always(agent) if x.spans)
    wholes = [Excerpt(project.store[path]) for path in dict.fromkeys(x.path for x in loads)]
    for whole in sorted(wholes, key=lambda excerpt: -excerpt.tokens(project)):
        is_main = sections.is_main(project, whole.document) and pieces.is_markdown(whole.document)
        if is_main and whole.parts() and not sections.is_for_people(whole.document.path):
            yield from _parts(project, whole)
        elif not all(
            passages.is_pointer(p.text) or p.is_heading for p in passages.of(whole.document)
        ):
            yield whole


def _parts(project: Project, excerpt: Excerpt) -> Iterator[Excerpt]:
    for part in excerpt.parts():
        inner = part.parts()
        is_large = part.tokens(project) > MAX_TOKENS and not movable.of(project, part)
        is_mostly_parts = inner and 2 * (part.span.end - inner[0].span.start) > len(part.text)
        if is_large and is_mostly_parts:
            yield from _parts(project, part)
        elif part.blocks():
            yield part


def _why_fixed(project: Project, excerpt: Excerpt) -> str:
    if movable.is_written_by_tool(project, excerpt):
        return "a tool writes it"
    if not movable.has_other_readers(project, excerpt):
        return "" if pieces.is_markdown(excerpt.document) else "it is not Markdown"
    said = "it has other readers"
    links = {load.name for load in excerpt.loads(project)} & project.snapshot.tree.links.keys()
    return (
        f"{said}. To send less, replace the symlink {min(links)} with a file by hand"
        if links
        else said
    )
