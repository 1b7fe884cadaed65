"""Keeps the links, imports and footnotes of a text leading to the same place when it moves."""

import re
from collections.abc import Iterator, Mapping

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents import markup, passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Link
from agentdiet.documents.passages import Passage
from agentdiet.project import Project
from agentdiet.rewrite.text import anchors, splice
from agentdiet.rewrite.text.splice import Cut
from agentdiet.rules.excerpts import letters

_ABSOLUTE = re.compile(r"[A-Za-z][\w+.-]*:|[/~]|www\.")


def text_at(
    project: Project, document: Document, span: Span, home: str, moved: Mapping[str, str]
) -> str:
    """A part of a file as it must read in another. `moved` has the new file of each anchor."""
    changes = dict(_in_links(project, document, home, moved))
    changes |= _in_paths(project, document, span, paths.parent(home))
    outside = (d for d in definitions_for(document, span) if not span.start <= d.start < span.end)
    body, *notes = (_edited(document, part, changes).strip("\n") for part in (span, *outside))
    return body + "\n" + "\n" * bool(notes) + "".join(f"{note}\n" for note in notes)


def from_root(project: Project, document: Document) -> str:
    """All of a text, as it must read in a file at the root."""
    moved = dict.fromkeys(anchors.of(document), "")
    return _edited(document, document.whole, dict(_in_links(project, document, "", moved)))


def definitions_for(document: Document, *spans: Span) -> list[Span]:
    """The definitions of the links and footnotes that these parts of a file refer to."""
    found = document.cached(markup.definition_lines)
    used = set[str]().union(*(markup.labels_in(document.content[a:b]) for a, b in spans if found))
    return [Span(*each.span()) for each in found if markup.label_of(each) in used]


def passwords_for(document: Document, passage: Passage) -> set[str]:
    """Those in it, over it and behind its links, to compare. With stars, they look alike."""
    if not document.text.credentials:
        return set()
    spans = [passage.span, *(passages.at(document, start).span for start in passage.needs)]
    spans += definitions_for(document, *spans)
    return {
        document.text.unmasked[each.start : each.end]
        for each in document.text.credentials
        if any(span.start <= each.start < span.end for span in spans)
    }


def spare_definitions(document: Document, cuts: list[Cut]) -> list[Cut]:
    """Those outside the cuts to which only the text in the cuts refers."""
    leaving = definitions_for(document, *(Span(cut.start, cut.end) for cut in cuts))
    rest = markup.labels_in(splice.applied(document, cuts)) if leaving else set()
    return [
        Cut(found.start(), pieces.after_text(document, *found.span()))
        for found in document.cached(markup.definition_lines)
        if found.span() in leaving and markup.label_of(found) not in rest
        if not any(cut.start <= found.start() < cut.end for cut in cuts)
    ]


def relabelled(document: Document, other: Document) -> str:
    """Its text, with new labels for the links and footnotes that the other defines differently."""
    own, taken = (each.cached(markup.definitions) for each in (document, other))
    content, markdown = document.content, document.markdown

    def renamed(found: re.Match[str]) -> str:
        label, block = found[1], markdown.block_at(found.start())
        key = label.casefold()
        is_code = markdown.code_span_at(found.start()) or (block and block.is_code)
        if is_code or key not in own or taken.get(key, own[key]) == own[key]:
            return found[0]
        new = next(f"{label}-{n}" for n in range(2, 999) if f"{key}-{n}" not in own | taken)
        is_text = content[found.start() - 1] != "]" and content[found.end() :][:1] != ":"
        return found[0] * (is_text and key[0] != "^") + f"[{new}]"

    return re.sub(r"\[([^\[\]\n]{1,200})\](?!\(|\[(?!\^))", renamed, content) if own else content


def _edited(document: Document, span: Span, changes: Mapping[Span, str]) -> str:
    text, done = "", span.start
    for (start, end), new in sorted(changes.items()):
        if done <= start and end <= span.end:
            text, done = text + document.content[done:start] + new, end
    return text + document.content[done : span.end]


def _in_links(
    project: Project, document: Document, home: str, moved: Mapping[str, str]
) -> Iterator[tuple[Span, str]]:
    for link in document.markdown.links:
        written, mark, anchor = link.target.partition("#")
        target = _file(project, document, link)
        if not target:
            continue
        if target == document.path:
            target = moved.get(letters(anchor), target)
        # Only Cursor's own files understand its "mdc:" links, which start at the root.
        is_cursors = written.startswith("mdc:")
        if is_cursors and home.endswith(".mdc"):
            continue
        is_elsewhere = is_cursors or paths.parent(home) != paths.parent(document.path)
        if target == home and anchor:
            yield link.target_span, mark + anchor
        elif target and (not written or is_elsewhere):
            path = mentions.as_link_target(paths.relative(target, paths.parent(home)))
            yield link.target_span, path + "/" * written.endswith("/") + mark + anchor


def _file(project: Project, document: Document, link: Link) -> str:
    """What a link leads to. Many are written from the root, wherever their file is."""
    written = paths.unquoted(link.target.partition("#")[0])
    bases = [""] if written.startswith("mdc:") else [paths.parent(document.path), ""]
    written = written.removeprefix("mdc:")
    if not written or _ABSOLUTE.match(written):
        return "" if written else document.path
    choices = (paths.join(base, written) for base in bases)
    known = (path for path in choices if not paths.is_outside(path))
    there = (p for p in known if project.snapshot.exists(p) or project.snapshot.is_ignored(p))
    return next(there, "")


def _in_paths(project: Project, document: Document, span: Span, folder: str) -> dict[Span, str]:
    """Imports, and paths in prose that climb out of the file's folder."""
    found, markdown = dict[Span, str](), document.markdown
    for (start, end), written, path in mentions.targets(project, document):
        is_relative = document.content[start - 1 : start] == "@" or written.startswith("../")
        if not (is_relative and span.start <= start < span.end):
            continue
        is_link = any(link.span.start <= start < link.span.end for link in markdown.links)
        is_code = (block := markdown.block_at(start)) and block.is_code
        if paths.join(paths.parent(document.path), written) == path and not (is_link or is_code):
            found[Span(start, end)] = paths.relative(path, folder) + "/" * written.endswith("/")
    return found
