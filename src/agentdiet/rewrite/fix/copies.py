"""Takes copied text out of a file, and leaves a line that says where it is."""

from collections.abc import Iterator

from agentdiet.common import wording
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import generated, passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Section
from agentdiet.findings import Copy, Edit, Fix
from agentdiet.project import Project
from agentdiet.rewrite.text import anchors, splice
from agentdiet.rewrite.text.splice import Cut

_NAMED_SECTIONS = 3


def as_edits(project: Project, fix: Fix) -> Fix:
    edits: list[Edit] = []
    following: list[Edit] = []
    for path, copies in group_by(fix.removes, lambda copy: copy.path).items():
        document = project.store[path]
        cuts = [Cut(copy.start, copy.end) for copy in copies]
        if fix.import_line:
            cuts += _imported(project, document, copies, fix.import_line)
        edits += splice.edits(document, [*cuts, *_pointers(project, document, copies, fix)])
        for source in dict.fromkeys(copy.source for copy in copies):
            spans = [Span(copy.start, copy.end) for copy in copies if copy.source == source]
            following += anchors.following(project, document, spans, source)
    links = tuple(splice.outside(edits, following))
    return fix._replace(edits=(*fix.edits, *edits, *links), rewordings=links, removes=())


def _imported(project: Project, document: Document, copies: list[Copy], line: str) -> list[Cut]:
    """Titles go too if nothing else remains, and the imported file has them."""
    whole = passages.within(document, document.body.start, len(document.content))
    left = [p for p in whole if not any(c.start <= p.span.start < c.end for c in copies)]
    there = {p.text for p in passages.of(project.store[copies[0].source]) if p.is_heading}
    if all(passage.is_heading and passage.text in there for passage in left):
        return [Cut(document.body.start, len(document.content), line)]
    chapters = document.markdown.chapters
    return [_below_heading(document, chapters[bool(passages.sole_title(document))], line)]


def _pointers(project: Project, document: Document, copies: list[Copy], fix: Fix) -> Iterator[Cut]:
    """One under each heading that loses text. At the top of a file, an import says as much."""
    by_place: dict[tuple[Section, str], list[str]] = {}
    for copy in (copy for copy in copies if copy.source != document.path):
        outer, title = _around(document, copy)
        is_imported = any(load.via == document.path for load in project.readers[copy.source])
        if outer.heading.level > 1 or not (is_imported or fix.import_line):
            by_place.setdefault((outer, copy.source), []).append(title)
    for (outer, source), names in by_place.items():
        is_brief = len(names) <= _NAMED_SECTIONS and all(names)
        which = f""" ({wording.listed(f'"{name}"' for name in names)})""" * is_brief
        line = f"{passages.POINTER} `{source}`{which}."
        if line not in document.content[slice(*outer.body)]:
            yield _below_heading(document, outer, line)


def _around(document: Document, copy: Copy) -> tuple[Section, str]:
    """The innermost section that remains around a copy, and the copy's own title if it has one."""
    outer = [s for s in document.markdown.chapters if s.start <= copy.start][-1]
    while inner := next((s for s in outer.subsections if copy.start < s.end), None):
        if copy.start < inner.body.start:
            is_section = not document.content[copy.start : inner.start].strip()
            return outer, inner.title * (is_section and inner.start < copy.end <= inner.end)
        outer = inner
    return outer, ""


def _below_heading(document: Document, section: Section, paragraph: str) -> Cut:
    """Outside any tool's marks."""
    at = pieces.after_text(document, section.start, section.body.start)
    at = document.front.end if generated.is_managed(document, at, at) else at
    return Cut(at, at, paragraph)
