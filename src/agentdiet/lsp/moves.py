"""The moves that are offered on a heading."""

from agentdiet.agents.model import Role
from agentdiet.documents import pieces
from agentdiet.documents.document import Document
from agentdiet.findings import Action, Move
from agentdiet.project import Project
from agentdiet.rewrite.move import stubs
from agentdiet.rules import excerpts, homes, movable
from agentdiet.rules.excerpts import Excerpt


def at_line(project: Project, document: Document, line: int) -> dict[str, Move]:
    """By title: to a doc, to any folder or globs that the text is about, and into a skill."""
    here = (s for s in document.markdown.sections if document.text.position(s.start)[0] == line)
    if not pieces.is_markdown(document) or not (section := next(here, None)):
        return {}
    excerpt = excerpts.of(document, section)
    return _titled(project, excerpt) if _may_move(project, excerpt) else {}


def _may_move(project: Project, excerpt: Excerpt) -> bool:
    roles = {load.role for load in excerpt.loads(project)} - {Role.DOC, Role.SETTINGS}
    is_main_file = not excerpt.section and Role.INSTRUCTIONS in roles
    if not roles or is_main_file or not excerpt.blocks():
        return False
    return movable.may_change(project, excerpt)


def _titled(project: Project, excerpt: Excerpt) -> dict[str, Move]:
    what = "this section" if excerpt.section else "this file"
    doc = homes.default_doc(project, excerpt)
    keeps = ", and keep its prohibitions here" * bool(stubs.prohibitions(excerpt))
    found = {
        f"Move {what} to {doc}{keeps}": excerpt.move(Action.DOC, doc=doc, keeps_essentials=True)
    }
    if folder := movable.folder(project, excerpt):
        found[f"Move {what} to {folder}/"] = excerpt.move(Action.SCOPE, folder=folder)
    if globs := movable.own_globs(project, excerpt):
        found[f"Load {what} only for {', '.join(globs)}"] = excerpt.move(Action.SCOPE, globs=globs)
    skill = excerpt.move(Action.SKILL, keeps_essentials=True)
    return found | {f"Move {what} into a skill{keeps}": skill}
