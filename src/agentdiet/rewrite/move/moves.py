"""Moves as one fix: each text in its new files, and a pointer where it was."""

from collections.abc import Sequence

from agentdiet.agents import pointed_docs
from agentdiet.common import paths, wording
from agentdiet.common.errors import UserError
from agentdiet.common.groups import runs
from agentdiet.common.text import Span
from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document
from agentdiet.findings import Action, Deferral, Edit, Fix, Move
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.rewrite.move import destinations, imports, rescoping, stubs
from agentdiet.rewrite.move.destinations import Arrival
from agentdiet.rewrite.text import anchors, links, splice
from agentdiet.rewrite.text.splice import Cut
from agentdiet.rules import excerpts, sections
from agentdiet.rules.excerpts import Excerpt
from agentdiet.rules.homes import Home

_Leaving = tuple[Excerpt, Move, list[Home]]


def fix(project: Project, moves: Sequence[Move]) -> Fix:
    """The moves must not overlap. Raises `UserError`, with a clause, if one cannot be made."""
    mover = _Mover(project)
    found = [(excerpts.at(project, move.path, move.heading), move) for move in moves]
    for excerpt, move in sorted(found, key=lambda each: (each[1].path, each[0].span)):
        mover.add(excerpt, move)
    return mover.fix()


def deferrals(excerpt: Excerpt, headings: tuple[str, ...]) -> list[Deferral]:
    """Its text, and then the definitions of its links and footnotes."""
    document = excerpt.document
    span = excerpt.span if excerpt.section else document.whole
    spans = (span, *links.definitions_for(document, span))
    return [Deferral(document.path, *each, headings) for each in spans]


def is_in_place(project: Project, excerpt: Excerpt, move: Move) -> bool:
    """Whether the text stays in its file, and only the way in which that loads changes."""
    return _is_linked(project, excerpt, move) or bool(_header_edits(project, excerpt, move))


def refuse_if_fixed(project: Project, excerpt: Excerpt) -> None:
    """Raises `UserError` if no text may be taken out of this place."""
    path = excerpt.document.path
    remedy = '; turn its import into a pointer with "link"' * any(
        load.via for load in excerpt.loads(project)
    )
    if not pieces.is_markdown(excerpt.document):
        raise UserError(f"{path} is not Markdown{remedy}")
    if sections.is_for_people(path):
        raise UserError(f"{path} is also written for people, so it must stay whole{remedy}")
    if sections.is_run_alone(excerpt.document, excerpt.loads(project)):
        raise UserError(f"{path} is also run by itself, so it must stay whole{remedy}")


def _is_linked(project: Project, excerpt: Excerpt, move: Move) -> bool:
    path = excerpt.document.path
    is_at_home = move.doc == path or (move.folder and move.folder == paths.parent(path))
    return move.action is Action.LINK or bool(is_at_home and imports.is_imported(project, excerpt))


def _header_edits(project: Project, excerpt: Excerpt, move: Move) -> tuple[Edit, ...]:
    """A whole rule is rescoped where it is, if its agents allow."""
    document, loads = excerpt.document, excerpt.loads(project)
    if excerpt.section or move.stays or (move.keeps_essentials and stubs.prohibitions(excerpt)):
        return ()
    patterns = destinations.patterns(move)
    if generator := generation.of(project.store).sources.get(document.path):
        is_scoped = patterns and generator.scoped_rule and not document.front.values.get("root")
        return rescoping.in_source(document, patterns) if is_scoped else ()
    if patterns:
        return rescoping.to_globs(document, loads, patterns)
    if move.action is Action.SKILL and (rule := rescoping.form_on_request(loads)):
        name, description = move.name or excerpt.name, stubs.description(excerpt, move)
        return rescoping.to_request(document, rule, name, description)
    return ()


class _Mover:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.title = ""
        self.linked: set[str] = set()  # imported files, which are never edited
        self.leaving: list[_Leaving] = []
        self.rewordings: list[Edit] = []
        self.deferrals: list[Deferral] = []
        self.bridges: dict[str, str] = {}  # each file that must import another beside it
        self.cuts: dict[Document, list[Cut]] = {}
        self.new_files: dict[str, str] = {}

    def add(self, excerpt: Excerpt, move: Move) -> None:
        project, path = self.project, excerpt.document.path
        if not excerpt.loads(project):
            raise UserError(f"no agent in use is sent the text of {path}")
        headings: tuple[str, ...] = ()
        if _is_linked(project, excerpt, move):
            self.rewordings += imports.to_pointers(project, excerpt, move)
            self.linked.add(path)
            beside = imports.importers(project, excerpt) if move.folder else []
            self.bridges |= dict.fromkeys(beside, path)
            self.title = f"Point to {path} in place of importing it"
        elif edits := _header_edits(project, excerpt, move):
            self.rewordings += edits
            scope = wording.listed(destinations.patterns(move))
            self.title = f"Load {path} only {f'for {scope}' if scope else 'on request'}"
        else:
            headings = self._add_leaving(excerpt, move)
        self.deferrals += deferrals(excerpt, headings)

    def _add_leaving(self, excerpt: Excerpt, move: Move) -> tuple[str, ...]:
        """Returns the titles that it lands under because the user has chosen its file."""
        refuse_if_fixed(self.project, excerpt)
        if not excerpt.blocks():
            raise UserError(f"{excerpt.label} has no text to move")
        homes = destinations.of(self.project, excerpt, move)
        self.leaving.append((excerpt, move, homes))
        self.bridges |= {path: home.path for home in homes for path in home.bridges}
        self.title = f"Move {excerpt.label} to {homes[0].path}"
        if not homes[0].is_doc:
            return ()
        there = self.project.store.get(homes[0].path)
        chapters = there.markdown.chapters[1:] if there else []
        known = (passages.at(there, chapter.start).text for chapter in chapters if there)
        return pointed_docs.title(homes[0].path), *known

    def fix(self) -> Fix:
        following = [edit for document in self._sources() for edit in self._take_from(document)]
        self._deliver()
        for path, imported in self.bridges.items():
            self._bridge(path, imported)
        cuts = [edit for d, each in self.cuts.items() for edit in splice.edits(d, each)]
        rewordings = splice.outside(cuts, (e for e in self.rewordings if e.path not in self.linked))
        homes = [[home.path for home in homes] for *_, homes in self.leaving]
        copies = tuple(path for each in homes for path in each[1:])
        return Fix(
            self.title,
            (*cuts, *rewordings, *splice.outside(cuts, following)),
            new_files=tuple(self.new_files.items()),
            rewordings=tuple(rewordings),
            defers=tuple(self.deferrals),
            moves_to=tuple(dict.fromkeys(path for each in homes for path in each)),
            caveat=f"Agents look in different places, so a copy goes to {wording.listed(copies)}."
            * bool(copies),
        )

    def _sources(self) -> list[Document]:
        return list(dict.fromkeys(excerpt.document for excerpt, *_ in self.leaving))

    def _take_from(self, document: Document) -> list[Edit]:
        """Returns the edits of the links that follow its headings."""
        cuts, following = self.cuts.setdefault(document, []), list[Edit]()
        own = [entry for entry in self.leaving if entry[0].document is document]
        for group in runs(own, _shares_pointer):
            homes = group[0][2]
            cuts.append(_stub([excerpt for excerpt, *_ in group], *group[0][1:]))
            start, end, stub = cuts[-1]
            gone = (s for s in document.markdown.sections if start <= s.start < end)
            spans = [Span(s.start, s.body.start) for s in gone if f"# {s.title}\n" not in stub]
            following += anchors.following(self.project, document, spans, homes[0].path)
        cuts += links.spare_definitions(document, cuts)
        return following

    def _deliver(self) -> None:
        arrivals: dict[str, list[Arrival]] = {}
        moved: dict[Document, dict[str, str]] = {}
        for excerpt, _, homes in self.leaving:
            leaving = dict.fromkeys(anchors.of(excerpt.document, excerpt.span), homes[0].path)
            moved.setdefault(excerpt.document, {}).update(leaving)
        for excerpt, _, homes in self.leaving:
            document, span = excerpt.document, excerpt.span
            for home in homes:
                places = moved[document] | dict.fromkeys(anchors.of(document, span), home.path)
                text = links.text_at(self.project, document, span, home.path, places)
                arrival = destinations.with_headings(self.project, excerpt, home, text)
                arrivals.setdefault(home.path, []).append(arrival)
        for path, found in arrivals.items():
            if there := self.project.store.get(path):
                added = destinations.additions(self.project, there, found)
                self.cuts.setdefault(there, []).extend(added)
            else:
                self.new_files[path] = destinations.new_file(found)

    def _bridge(self, path: str, imported: str) -> None:
        line, there = f"@{paths.name(imported)}", self.project.store.get(path)
        if there is None:
            self.new_files[path] = f"{line}\n"
        elif line not in there.content.replace("@./", "@").split() and there.path != imported:
            size = len(there.content)
            self.cuts.setdefault(there, []).append(Cut(size, size, line))


def _shares_pointer(first: _Leaving, second: _Leaving) -> bool:
    """Sections in a row do, if they go to one place for one occasion."""
    (one, move, homes), (other, next_move, next_homes) = first, second
    if not (move.when and one.section and other.section and one.outer_titles == other.outer_titles):
        return False
    is_next = not one.document.content[one.span.end : other.span.start].strip("-*_ \n")
    is_alike = (move.when, homes) == (next_move.when, next_homes)
    return is_next and is_alike and not stubs.remaining(other, next_move)


def _stub(group: list[Excerpt], move: Move, homes: list[Home]) -> Cut:
    """A heading stays over the pointer. One that several sections share has all their titles."""
    first, start = group[0], group[0].span.start
    document, heading = first.document, first.heading
    text = stubs.pointer(first, move, homes[0].path)
    if remaining := stubs.remaining(first, move):
        is_ours = homes[0].path not in move.when  # the user's own sentence may not be in English
        text += " Some of its lines are repeated here." * is_ours + f"\n\n{remaining}"
    if heading and group[1:] and not remaining:  # a line that stays needs its own heading alone
        titles = " / ".join(excerpt.title for excerpt in group)
        text = f"{'#' * heading.level} {titles}\n\n{text}"
    elif heading and not document.content[start : heading.start].strip():
        start = pieces.after_text(document, heading.start, heading.end)
    return Cut(start, group[-1].span.end, text)
