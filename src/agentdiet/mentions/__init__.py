"""The paths that instruction files name, and where they lead."""

import re
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.mentions.path_mentions import Form
from agentdiet.mentions.resolver import Resolver, is_pattern, resolvers
from agentdiet.project import Project


class Target(NamedTuple):
    span: Span
    written: str
    path: str


def targets(project: Project, document: Document) -> list[Target]:
    """Every path, link and import in a file that leads to a file or folder."""
    resolver = project.cached(resolvers).get(document.path) or Resolver(project, document)
    return resolver.cached(_targets, *project.cached(_imports).get(document.path, ()))


def _targets(resolver: Resolver, *imports: tuple[Span, str]) -> list[Target]:
    found = {
        mention.span: Target(mention.span, mention.written, path)
        for mention, path in resolver.found.items()
        if path and mention.written and not is_pattern(mention.path)
        if mention.form not in (Form.WORD, Form.ALIAS)
    }
    for span, name in imports:
        written = resolver.document.content[span.start : span.end]
        if not is_pattern(written):
            found[span] = Target(span, written, name)
    return sorted(found.values())


def _imports(project: Project) -> dict[str, list[tuple[Span, str]]]:
    """By importing file, where each import's path stands and what it brings in."""
    found: dict[str, list[tuple[Span, str]]] = {}
    for loader in project.checked_loaders:
        for load in loader.loads:
            if load.via_span:
                span = Span(load.via_span.start + 1, load.via_span.end)
                found.setdefault(load.via, []).append((span, load.name))
    return found


def rewritten(target: Target, new: str, folder: str | None = None) -> str:
    """How to write a target's new path in the old one's manner.

    A path that climbs with ".." is written from `folder`, the folder of the file that holds it.
    """
    written = target.written.replace("%20", " ")
    tail = paths.join(written.strip("/"))
    opening = next((start for start in ("./", "/") if written.startswith(start)), "")
    if not paths.suffix(tail) and not target.path.endswith(tail):
        new = new.removesuffix(paths.suffix(target.path))
    base = "/".join(target.path.split("/")[: -len(tail.split("/"))])
    if tail.startswith("../") and folder is not None:
        path, opening = paths.relative(new, folder), ""
    elif tail.startswith("../"):
        path, opening = _from_same_start(tail, target.path, new), ""
    elif paths.is_within(new, base):
        path = paths.relative(new, base)
    elif opening == "./" or base == folder:
        path, opening = paths.relative(new, base), ""
    else:
        path = new
    if " " not in target.written and "%20" in target.written:
        path = path.replace(" ", "%20")
    return opening + path + "/" * written.endswith("/")


def as_link_target(path: str) -> str:
    """With the characters escaped that would end a Markdown link or start its anchor."""
    return re.sub(r"%(?![0-9A-Fa-f]{2})|[ ()<>#?\"]", lambda found: f"%{ord(found[0]):02X}", path)


def _from_same_start(tail: str, old: str, new: str) -> str:
    climbs = tail.count("../")
    top = "/".join(old.split("/")[: climbs - len(tail.split("/"))])
    return "../" * climbs + paths.relative(new, top)
