"""What a file and its sections cost, shown above them."""

from collections.abc import Iterator

from lsprotocol import types

from agentdiet.agents.model import Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common import wording
from agentdiet.common.text import Span
from agentdiet.config import Config
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Section
from agentdiet.documents.store import DocumentStore
from agentdiet.engine import token_usage
from agentdiet.lsp.root import Buffer
from agentdiet.lsp.view import TOP, View
from agentdiet.output import explanation
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.repository import memory
from agentdiet.rules import movable
from agentdiet.rules.excerpts import Excerpt

# Commands of the plugins, which take the file's URI. The second also takes a line, from 0.
EXPLAIN_FILE, MOVE_SECTION = "agentdiet.explainFile", "agentdiet.moveSection"


def lenses(view: View, document: Document) -> list[types.CodeLens]:
    project, uri = view.project, view.root.uri(document.path)
    is_clickable = view.root.settings.has_lens_commands
    explain = (EXPLAIN_FILE, uri) if is_clickable else ()
    top = view.range_in(document, Span(0, 0))
    found = [_lens(top, title, *explain) for title in _file_titles(project, document)]
    if found and document in project.documents:
        whole = project.tokens_in(document, [document.whole])
        is_sent = any(
            load.spans and load.tier <= Tier.SCOPED for load in project.readers[document.path]
        )
        may_move = is_clickable and is_sent and movable.may_change(project, Excerpt(document))
        for section in _top_level(document):
            tokens = project.tokens_in(document, [Span(section.start, section.end)])
            share = f"{tokens / whole:.0%}" if tokens * 100 >= whole else "under 1%"
            where = view.range_in(document, Span(section.start, section.start))
            command = (MOVE_SECTION, uri, where.start.line) if may_move else explain
            found.append(_lens(where, f"{wording.counted(tokens, 'token')} · {share}", *command))
    return found


def _lens(where: types.Range, title: str, command: str = "", *arguments: object) -> types.CodeLens:
    run = types.Command(title=printable(title), command=command, arguments=list(arguments) or None)
    return types.CodeLens(range=where, command=run)


def of_personal(view: View, buffer: Buffer) -> list[types.CodeLens]:
    """A git-ignored file has no part in the analysis, so it is counted on its own."""
    if buffer.path in view.project.snapshot.tree.files:
        return []
    config = Config(agents=view.project.counted_agents)
    alone = Project(DocumentStore(memory.snapshot({buffer.path: buffer.data})), config)
    document = alone.store.get(buffer.path)
    titles = _file_titles(alone, document) if document else ()
    return [_lens(TOP, f"{title} · personal, so not checked") for title in titles]


def _file_titles(project: Project, document: Document) -> Iterator[str]:
    path = document.path
    for row in token_usage.file_usages(project, path):
        readers = wording.listed(AGENTS[agent].title for agent in row.agents)
        if row.agents[0] not in project.counted_agents:
            readers += " (not in use here)"
        loads = project.readers[path]
        load = next(o for o in loads if o.tier is row.tier and o.agent in row.agents)
        size = wording.counted(row.tokens, "token") + (" in the listing" if row.is_entry else "")
        parts = [size, explanation.when(load), readers]
        yield " · ".join(parts[1:] if row.tier is Tier.CONFIG else parts)
    if path not in project.readers and path in project.unread:
        size = wording.counted(project.tokens_in(document, [document.whole]), "token")
        yield f"{size} · unread · reaches no agent"


def _top_level(document: Document) -> list[Section]:
    """The outermost sections, or those below the title if there is only one."""
    sections = document.markdown.sections
    outermost = [section for section in sections if section.heading.heading is None]
    if len(outermost) != 1:
        return outermost
    return [section for section in sections if section.heading.heading is outermost[0].heading]
