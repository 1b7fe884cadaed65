"""Turns the imports of a file into pointers. The file itself is never touched."""

from collections.abc import Iterator

from agentdiet.agents.model import Role
from agentdiet.common import paths
from agentdiet.common.errors import UserError
from agentdiet.common.text import Span
from agentdiet.documents import pieces
from agentdiet.documents.document import Document
from agentdiet.findings import Edit, Move
from agentdiet.project import Project
from agentdiet.rewrite.move import stubs
from agentdiet.rewrite.text import splice
from agentdiet.rewrite.text.splice import Cut
from agentdiet.rules.excerpts import Excerpt


def is_imported(project: Project, excerpt: Excerpt) -> bool:
    return not excerpt.section and any(load.via_span for load in excerpt.loads(project))


def to_pointers(project: Project, excerpt: Excerpt, move: Move) -> Iterator[Edit]:
    """An import on a line of its own becomes a sentence. One in a sentence becomes a path."""
    if not is_imported(project, excerpt):
        what = "only a whole file can be linked" if excerpt.section else "nothing imports it"
        raise UserError(f"{what}; move it to a doc instead")
    path, when = excerpt.document.path, stubs.when_to_read(excerpt, move)
    inline = f"`{path}`" + f" (read it {when[0].lower()}{when[1:]})" * bool(move.when)
    for importer, span, is_alone in _imports(project, path):
        yield Edit(importer.path, *span, stubs.pointer(excerpt, move, path) if is_alone else inline)


def removed(project: Project, excerpt: Excerpt) -> Iterator[Edit]:
    """An import on a line of its own goes with that line."""
    for importer, span, is_alone in _imports(project, excerpt.document.path):
        line = importer.text.line_at(span.start)
        if is_alone:
            yield from splice.edits(importer, [Cut(line.start, pieces.after_text(importer, *line))])
        else:
            yield Edit(importer.path, *span, f"`{excerpt.document.path}`")


def _imports(project: Project, path: str) -> Iterator[tuple[Document, Span, bool]]:
    """Each with whether it is all that its line says."""
    for via, span in dict.fromkeys((x.via, x.via_span) for x in project.readers[path]):
        if span:
            content, line = project.store[via].content, project.store[via].text.line_at(span.start)
            around = content[line.start : span.start] + content[span.end : line.end]
            yield project.store[via], span, not around.strip("-*+ ")


def importers(project: Project, excerpt: Excerpt) -> list[str]:
    """The files in its folder that can import it, named like its readers' files at the root."""
    own = paths.parent(excerpt.document.path)
    names = (
        next((x.name for x in project.always(agent) if x.role is Role.INSTRUCTIONS), "AGENTS.md")
        for agent in excerpt.agents(project)
    )
    return list(dict.fromkeys(f"{own}/{paths.name(name)}" for name in names))
