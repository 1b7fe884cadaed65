"""Links to headings, from any Markdown file of the repository."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.common.errors import Unreadable
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Link
from agentdiet.findings import Edit
from agentdiet.project import Project
from agentdiet.rules.excerpts import letters
from agentdiet.snapshot.view import Snapshot


class HeadingLink(NamedTuple):
    holder: Document
    link: Link
    path: str  # the real file that it leads to
    anchor: str  # as written

    @property
    def description(self) -> str:
        line = self.holder.text.position(self.link.span.start)[0]
        return f"the heading {self.path}#{self.anchor}, which {self.holder.path}:{line} links to"


def of(document: Document | None, span: Span | None = None) -> set[str]:
    """The anchors of the headings in a file, or in a part of it."""
    sections = document.markdown.sections if document else []
    return {letters(s.title) for s in sections if not span or span.start <= s.start < span.end}


def broken(before: Project, after: Project, changed: Iterable[str]) -> Iterator[HeadingLink]:
    """The links to a heading that one of these files had, and has no more."""
    changed = sorted(changed)
    for path in changed:
        if gone := of(before.store.get(path)) - of(after.store.get(path)):
            holders = dict.fromkeys([*before.cached(_holders), *changed])
            yield from (x for x in _links(after, holders, path) if letters(x.anchor) in gone)


def following(project: Project, document: Document, cuts: list[Span], home: str) -> Iterator[Edit]:
    """Points the links to headings that leave a file at their new one."""
    leaving = set[str]().union(*(of(document, cut) for cut in cuts))
    sections = document.markdown.sections
    leaving -= {letters(s.title) for s in sections if not any(a <= s.start < b for a, b in cuts)}
    for holder, link, _, anchor in project.cached(links_to, document.path) if leaving else ():
        is_leaving = holder is document and any(a <= link.target_span.start < b for a, b in cuts)
        if letters(anchor) in leaving and not is_leaving:
            file = paths.relative(home, paths.parent(holder.path)) * (holder.path != home)
            yield Edit(holder.path, *link.target_span, f"{mentions.as_link_target(file)}#{anchor}")


def links_to(project: Project, path: str) -> list[HeadingLink]:
    return list(_links(project, dict.fromkeys([*project.cached(_holders), path]), path))


def _links(project: Project, holders: Iterable[str], path: str) -> Iterator[HeadingLink]:
    for holder in filter(None, map(project.store.get, holders)):
        for link in holder.markdown.links:
            written, _, anchor = link.target.partition("#")
            bases = (paths.parent(holder.path), "") if written and anchor else ()
            files = [paths.join(base, paths.unquoted(written).lstrip("/")) for base in bases]
            there = next(filter(project.snapshot.exists, files), files[0] if files else holder.path)
            if anchor and project.snapshot.resolve(there) == path:
                yield HeadingLink(holder, link, path, anchor)


def _holders(project: Project) -> list[str]:
    """The Markdown files that may link to a heading of another."""
    found = contents(project.snapshot, lambda path: path.endswith((".md", ".mdc", ".mdx")))
    return [path for path, data in found if b".md#" in data or b".mdc#" in data]


def contents(snapshot: Snapshot, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    """Of those of the wanted files that are no symlinks and can be read."""
    for path in filter(wanted, snapshot.tree.ordered):
        if path not in snapshot.tree.links:
            with contextlib.suppress(Unreadable):
                yield path, snapshot.read(path)
