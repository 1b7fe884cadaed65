"""The paths in an instruction file as links, and how they follow a renamed file."""

from collections.abc import Mapping

from lsprotocol import types

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Place
from agentdiet.lsp import edits
from agentdiet.lsp.view import TOP, View
from agentdiet.mentions import Target
from agentdiet.mentions.resolver import ending_in
from agentdiet.project import Project


def links(view: View, document: Document) -> list[types.DocumentLink]:
    return [
        types.DocumentLink(
            range=view.range_in(document, target.span), target=view.root.disk_uri(target.path)
        )
        for target in _files_named(view.project, document)
    ]


def definition(view: View, document: Document, position: types.Position) -> types.Location | None:
    offset = view.offset(document, position)
    for target in _files_named(view.project, document):
        at_sign = document.content[target.span.start - 1 : target.span.start] == "@"
        if target.span.start - at_sign <= offset <= target.span.end:
            real = view.project.snapshot.resolve(target.path) or target.path
            if place := _heading_meant(view.project, document, target):
                return view.location(place)
            return types.Location(uri=view.root.uri(real), range=TOP)
    return None


def _files_named(project: Project, document: Document) -> list[Target]:
    """Editors cannot open a folder as a document."""
    targets = mentions.targets(project, document) if document in project.documents else []
    return [target for target in targets if project.snapshot.is_file(target.path)]


def _heading_meant(project: Project, document: Document, target: Target) -> Place | None:
    """Where the "#anchor" of a Markdown link leads."""
    around = (o for o in document.markdown.links if o.target_span.start == target.span.start)
    anchor = next((link.target.partition("#")[2] for link in around), "")
    other = project.store.get(target.path) if anchor and target.path.endswith(".md") else None
    for section in other.markdown.sections if other else ():
        if other and _letters(section.title) == _letters(anchor):
            return other.place(other.text.line_at(section.start))
    return None


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def follow_renames(view: View, renames: Mapping[str, str]) -> dict[str, types.TextDocumentEdit]:
    """Edits to make before files or folders are renamed, by each file's name afterwards."""

    def moved(path: str) -> str:
        old = next((step for step in reversed(paths.lineage(path)) if step in renames), None)
        return path if old is None else renames[old] + path[len(old) :]

    changes = {}
    for document in view.project.documents:
        folder = paths.parent(moved(document.path))
        replacements = [
            (target.span, text)
            for target in mentions.targets(view.project, document)
            if moved(target.path) != target.path or folder != paths.parent(document.path)
            if (text := _rewritten(view.project, document, target, moved(target.path), folder))
            and text != target.written
        ]
        if replacements:
            changes[moved(document.path)] = edits.replacing(view, document, replacements)
    return changes


def _rewritten(project: Project, document: Document, target: Target, new: str, folder: str) -> str:
    """How to write a target that will be at `new`, in a file that will be in `folder`."""
    written, here = target.written.replace("%20", " "), paths.parent(document.path)
    is_link = any(link.target_span.start == target.span.start for link in document.markdown.links)
    is_import = document.content[target.span.start - 1 : target.span.start] == "@"
    # A link or an import starts at its own file. A path in prose may as well start at the root.
    is_relative = is_link or is_import or written.startswith("../")
    from_here = not written.startswith("/") and paths.join(here, written) == target.path
    if from_here and (is_relative or (here and paths.is_within(new, folder))):
        path = paths.relative(new, folder)
        opening = "./" if written.startswith("./") and not path.startswith("../") else ""
        text = opening + path + "/" * written.endswith("/")
    elif new == target.path:
        return ""
    else:
        tail = paths.join(written.strip("/"))
        if not from_here and tail != target.path:  # only the end of a path is written
            is_unsure = len(list(ending_in(project.snapshot, tail))) > 1
            if is_unsure or new.endswith(f"/{tail}"):
                return ""
        text = mentions.rewritten(target, new, folder)
    is_bracketed = document.content[target.span.start - 1 : target.span.start] == "<"
    return text.replace(" ", "%20") if is_link and not is_bracketed else text
