"""The files that a moved text goes to, and what each of them then holds."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents import pointed_docs
from agentdiet.agents.agent import ScopedRule
from agentdiet.agents.model import Role, Tier
from agentdiet.agents.registry import AGENTS, agent_titles
from agentdiet.common import globs, paths
from agentdiet.common.errors import UserError
from agentdiet.documents import passages
from agentdiet.documents.document import Document, parsed
from agentdiet.documents.front_matter import quoted
from agentdiet.findings import Action, Move
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.rewrite.move import rescoping, stubs
from agentdiet.rewrite.text import merging
from agentdiet.rewrite.text.splice import Cut
from agentdiet.rules import homes, movable, sections, titles
from agentdiet.rules.excerpts import Excerpt
from agentdiet.rules.homes import Home

_A_DOC = re.compile(r"[^*?{},]+\.(?:md|mdc|markdown)", re.IGNORECASE)


class Arrival(NamedTuple):
    home: Home
    text: str  # with the headings that stood over it
    has_outer_headings: bool


def is_a_doc(to: str) -> bool:
    return bool(_A_DOC.fullmatch(to))


def directed(project: Project, move: Move, to: str) -> Move:
    """`to` is a Markdown file, a folder or globs, from the root. Else it raises `UserError`."""
    snapshot = project.snapshot
    if set(to) & set('"`\\\n') or any(paths.is_outside(paths.join(p)) for p in to.split(",")):
        raise UserError(f"{to} must be written from the repository's root, without quotes or `\\`")
    if not to or (is_a_doc(to) and not snapshot.is_folder(paths.join(to))):
        return move._replace(action=Action.DOC, doc=paths.join(to))
    if snapshot.is_folder(paths.join(to)):
        if not (folder := snapshot.resolve(paths.join(to))):
            raise UserError(f"{to} must be a folder below the root")
        return move._replace(action=Action.SCOPE, folder=folder)
    patterns = tuple(glob.removeprefix("./") for glob in globs.split_commas(to))
    if not any(any(snapshot.glob(movable.anchored(glob))) for glob in patterns):
        raise UserError(f"{to} is no folder or Markdown file, and matches no file that git sees")
    return move._replace(action=Action.SCOPE, globs=patterns)


def of(project: Project, excerpt: Excerpt, move: Move) -> list[Home]:
    """The first is the one that the pointer names."""
    if move.action is Action.DOC:
        return [_doc(project, excerpt, move.doc or homes.default_doc(project, excerpt))]
    name = move.name or excerpt.name
    header = f"name: {name}\ndescription: {quoted(stubs.description(excerpt, move))}"
    if own := _among_sources(project, excerpt, move, name, header):
        return [own]
    chosen = []
    if move.action is Action.SCOPE:
        rule_name = move.name or sections.slug(paths.name(move.folder)) or name
        chosen = homes.scoped(project, excerpt, move.folder, patterns(move), rule_name)
    elif rule := rescoping.form_on_request(excerpt.loads(project)):
        return [_rule_beside(project, excerpt, move, rule)]
    return [
        *chosen,
        *(Home(path, header=header) for path in _skills(project, excerpt, chosen, name)),
    ]


def _rule_beside(project: Project, excerpt: Excerpt, move: Move, rule: ScopedRule) -> Home:
    """What stays of a rule is still always on, so the rest goes into one beside it."""
    name = move.name or (excerpt.name if excerpt.section else f"{excerpt.name}-details")
    folder, file = paths.parent(excerpt.loads(project)[0].name), rule.path.format(name=name)
    header = rescoping.header_on_request(rule, name, stubs.description(excerpt, move))
    return Home(paths.join(folder, paths.name(file)), header=header)


def _skills(project: Project, excerpt: Excerpt, chosen: list[Home], name: str) -> list[str]:
    """An agent that cannot scope text by its files can still open it as a skill."""
    rest = [a for a in excerpt.agents(project) if not any(a in home.readers for home in chosen)]
    if unable := [agent for agent in rest if not AGENTS[agent].skill_folders]:
        raise UserError(
            f"{agent_titles(unable)} would not find it there; move it to a plain doc, which serves "
            "every agent, or name the agents in use with `--agents`"
        )
    return homes.skill_files(project, excerpt, rest, name)


def patterns(move: Move) -> list[str]:
    """Without braces, whose commas some agents would split at."""
    if move.folder:
        return [] if set(move.folder) & set('*?[]{},"\\!') else [f"{move.folder}/**"]
    plain = (each for glob in move.globs for each in globs.expand_braces(glob) or [glob])
    return list(map(movable.anchored, plain))


def _doc(project: Project, excerpt: Excerpt, path: str) -> Home:
    """A plain doc, or a rule that exists."""
    real = project.snapshot.resolve(path) or path
    if real == excerpt.document.path:
        raise UserError(f"it is in {path} already; choose another file")
    loads = [x for x in project.readers.get(real, ()) if x.spans and x.role is not Role.DOC]
    if payers := [x.agent for x in loads if x.tier is Tier.ALWAYS and x.agent in project.in_use]:
        raise UserError(
            f"{path} is sent to {agent_titles(payers[:1])} on every turn too; choose another file, "
            'or join the two with a step whose action is "merge"'
        )
    return Home(real, frozenset(load.agent for load in loads), is_doc=not loads)


def _among_sources(
    project: Project, excerpt: Excerpt, move: Move, name: str, header: str
) -> Home | None:
    """Text of a generator's source stays among its sources, from which every agent is served."""
    generator = generation.of(project.store).sources.get(excerpt.document.path)
    if generator and generator.scoped_rule and move.action is Action.SCOPE and patterns(move):
        path, form = generator.scoped_rule
        header = form.format(glob='", "'.join(patterns(move)))
        return Home(path.format(name=name), frozenset(excerpt.agents(project)), header=header)
    if generator and generator.skills and move.action is Action.SKILL:
        return Home(f"{generator.skills}/{name}/SKILL.md", header=header)
    return None


def with_headings(project: Project, excerpt: Excerpt, home: Home, text: str) -> Arrival:
    """The headings that say what it is about go with it. A doc's pointer is under the title."""
    document = excerpt.document
    neutral = project.cached(titles.neutral, document)
    title = document.cached(passages.sole_title) if home.is_doc else None
    above = [
        f"{'#' * heading.level} {document.markdown.title(heading)}\n\n"
        for heading in (excerpt.section.heading.headings() if excerpt.section else ())
        if heading is not title and passages.at(document, heading.start).text not in neutral
    ]
    return Arrival(home, "".join(reversed(above)) + text, bool(above))


def new_file(arrivals: Sequence[Arrival]) -> str:
    home = arrivals[0].home
    if not home.is_doc:
        return f"---\n{home.header}\n---\n\n" * bool(home.header) + _together(arrivals, 0)
    text = parsed(_together(arrivals, 2))
    first, *others = (s for s in text.markdown.chapters if text.content[s.start : s.end].strip())
    is_one_section = not others and first.body.start == first.body.end and first.subsections
    if is_one_section and not (first.subsections[1:] or arrivals[0].has_outer_headings):
        return f"{pointed_docs.MARK}\n\n{merging.at_level(text, text.whole, 1)}"
    return f"{pointed_docs.MARK}\n\n# {pointed_docs.title(home.path)}\n\n{text.content}"


def additions(project: Project, there: Document, arrivals: Sequence[Arrival]) -> Iterator[Cut]:
    """What a file that exists gains at its end."""
    home, size = arrivals[0].home, len(there.content)
    known = {(passage.text, *passage.context[-1:]) for passage in passages.of(there)}
    new = [arrival for arrival in arrivals if not known >= _statements(parsed(arrival.text))]
    if not new:
        return
    if not (home.readers or home.is_doc):
        raise UserError(f"{home.path} already exists; choose another name")
    last = there.markdown.chapters[-1]
    is_limited = last.title and not home.is_doc and not project.cached(titles.neutral, there)
    text = _together(new, 1 if is_limited else 2)
    is_marked = not home.is_doc or pointed_docs.MARK in there.content
    yield Cut(size, size, f"{pointed_docs.MARK}\n\n" * (not is_marked) + text.rstrip("\n"))


def _statements(document: Document) -> set[tuple[str, ...]]:
    return {(p.text, *p.context[-1:]) for p in passages.of(document) if not p.is_heading}


def _together(arrivals: Sequence[Arrival], level: int) -> str:
    """Two versions of one section become one. With no level, each keeps its own."""
    text = ""
    for arrival in arrivals:
        own = parsed(arrival.text)
        if level:
            own = parsed(merging.at_level(own, own.whole, level))
        text = merging.merged(text, own) if text else own.content
    return text
