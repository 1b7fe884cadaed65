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
from agentdiet.rules.excerpts import letters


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
        at_sign = _sign_before(document, target) == "@"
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
    anchor = (_link_at(document, target) or "").partition("#")[2]
    other = project.store.get(target.path) if anchor and target.path.endswith(".md") else None
    for section in other.markdown.sections if other else ():
        if other and letters(section.title) == letters(anchor):
            return other.place(other.text.line_at(section.start))
    return None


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
    is_link, sign = _link_at(document, target) is not None, _sign_before(document, target)
    # A link or an import starts at its own file. A path in prose may as well start at the root.
    is_relative = is_link or sign == "@" or written.startswith("../")
    from_here = not written.startswith("/") and paths.join(here, written) == target.path
    if from_here and (is_relative or (here and paths.is_within(new, folder))):
        text = _spelt_like(written, paths.relative(new, folder))
    elif new == target.path or (not from_here and _is_loose(project, written, target.path, new)):
        return ""
    else:
        text = mentions.rewritten(target, new, folder)
    return text.replace(" ", "%20") if is_link and sign != "<" else text


def _spelt_like(written: str, path: str) -> str:
    opening = "./" if written.startswith("./") and not path.startswith("../") else ""
    return opening + path + "/" * written.endswith("/")


def _is_loose(project: Project, written: str, old: str, new: str) -> bool:
    """Whether only the end of the path is written, and that fits the new path or several files."""
    tail = paths.join(written.strip("/"))
    if tail == old:
        return False
    return new.endswith(f"/{tail}") or len(list(ending_in(project.snapshot, tail))) > 1


def _link_at(document: Document, target: Target) -> str | None:
    links = document.markdown.links
    return next((o.target for o in links if o.target_span.start == target.span.start), None)


def _sign_before(document: Document, target: Target) -> str:
    return document.content[target.span.start - 1 : target.span.start]
