"""Which text of an agent's own file is meant for that agent, and so stays there."""

import re
from collections.abc import Collection

from agentdiet.documents import generated, passages, pieces, sentences
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.pieces import Piece
from agentdiet.project import Project
from agentdiet.rewrite.text import links
from agentdiet.rules import titles
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.duplicate.root_files import SHARED, RootFile

_MAX_CHARACTERS_OF_A_POINTER = 400
_OPENING_CHARACTERS = 120


def staying(
    project: Project, root: RootFile, kept: Collection[str], shares_all: bool
) -> dict[int, str]:
    """By where it starts, each piece that must not go to AGENTS.md, with the reason.

    `kept` are heading titles. With `shares_all`, naming the agent is no reason.
    """
    document, agent = root.document, "" if shares_all else root.agent
    neutral, imports = project.cached(titles.neutral, document), _imports(project, document.path)
    found: dict[int, str] = {}
    over: dict[int, str] = {}  # by where it starts, each passage that keeps those below it too
    for piece in (piece for piece in document.cached(pieces.of) if piece.texts[0] not in neutral):
        first = piece.passages[0]
        why = next((over[at] for at in first.needs if at in over), "")
        if fixed := _why_fixed(root, piece):
            why = fixed
        elif any(piece.span.start <= at < piece.span.end for at in imports):
            found[piece.span.start] = "it has an import, which not every agent follows"
        elif first.is_heading and first.block:
            why = why or _by_its_heading(document.markdown.title(first.block), agent, kept)
        else:
            why = why or _by_its_words(project, piece, document.content[slice(*piece.span)], agent)
        if why:
            found[piece.span.start] = over[first.span.start] = why
    return found


def _why_fixed(root: RootFile, piece: Piece) -> str:
    if root.imports_shared:
        return f"the file already imports {SHARED}"
    if any(links.passwords_for(root.document, passage) for passage in piece.passages):
        return "it may hold a password, which is never copied"
    return "a tool writes it" if generated.is_managed(root.document, *piece.span) else ""


def _imports(project: Project, path: str) -> set[int]:
    loads = (load for loader in project.loaders.values() for load in loader.loads)
    return {load.via_span.start for load in loads if load.via == path and load.via_span}


def _by_its_heading(title: str, agent: str, kept: Collection[str]) -> str:
    if title.casefold() in kept:
        return "named by --keep"
    return "its heading names the agent" * (root_files.agents_named(title) == {agent})


def _by_its_words(project: Project, piece: Piece, source: str, agent: str) -> str:
    """By how it opens. A name further on is more often a subject than the reader."""
    first = piece.passages[0]
    if passages.is_pointer(first.text):
        return "it points to another instruction file"
    # Taking out one item, step or row would leave the rest of a list that looks complete.
    is_led = bool(first.block and first.block.lead)
    if is_led or first.step or first.is_code or piece.kind in (BlockKind.ROW, None):
        return ""
    opening = next(iter(sentences.split(source)), "")
    if root_files.agents_named(opening[:_OPENING_CHARACTERS]) == {agent}:
        return "it names the agent"
    files = project.cached(_root_file_names)
    is_pointer = files.search(source if len(source) <= _MAX_CHARACTERS_OF_A_POINTER else opening)
    return "it points to another instruction file" if is_pointer else ""


def _root_file_names(project: Project) -> re.Pattern[str]:
    """In AGENTS.md, "read AGENTS.md first" would point to itself."""
    names = {SHARED, root_files.shared_path(project)}
    names.update(root.name for root in root_files.find(project))
    choices = "|".join(map(re.escape, sorted(names)))
    return re.compile(rf"(?:(?<![\w/.-])|(?<=\./))(?:{choices})(?![\w/])")
