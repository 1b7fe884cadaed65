"""The text that a move takes: a section with its subsections, or a whole file."""

import re
import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from agentdiet.agents.model import Load
from agentdiet.common import paths, wording
from agentdiet.common.errors import UserError
from agentdiet.common.text import Span
from agentdiet.documents import generated, passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, Section
from agentdiet.findings import Action, Move, Place
from agentdiet.project import Project
from agentdiet.rules import sections

BELOW = " > "  # between a heading and one below it


class Excerpt(NamedTuple):
    document: Document
    section: Section | None = None  # None for the whole file

    @property
    def heading(self) -> Block | None:
        return self.section.heading if self.section else self.document.cached(passages.sole_title)

    @property
    def span(self) -> Span:
        """To its last words, without a closing thematic break or the file's closing import."""
        return self.document.cached(_span, self.section)

    @property
    def text(self) -> str:
        return self.document.content[slice(*self.span)]

    @property
    def title(self) -> str:
        if heading := self.heading:
            return sections.plain_title(self.document.markdown.title(heading))
        return self.file_name.replace("_", " ").replace("-", " ")

    @property
    def file_name(self) -> str:
        return paths.name(self.document.path).lstrip(".").partition(".")[0]

    @property
    def outer_titles(self) -> list[str]:
        """The headings above it, nearest first, without the file's title."""
        document = self.document
        above = self.section.heading.headings() if self.section else ()
        outer = (h for h in above if h is not document.cached(passages.sole_title))
        return [sections.plain_title(document.markdown.title(heading)) for heading in outer]

    @property
    def place(self) -> Place:
        return self.document.place(self.span if self.section else None)

    @property
    def label(self) -> str:
        return f'"{wording.shortened(self.title, 60)}"' if self.section else self.document.path

    @property
    def name(self) -> str:
        """For a new doc, skill or rule."""
        text = self.title if self.section or not self.file_name.islower() else self.file_name
        plain = re.sub(r"\s+\([^()]*\)$", "", text)
        return (
            sections.slug(plain) or f"topic-{zlib.crc32(text.encode(errors='replace')) % 10_000:04}"
        )

    @property
    def address(self) -> str:
        """As `agentdiet move` takes it."""
        return self.move(Action.KEEP).address

    def move(self, action: Action, **how: Any) -> Move:
        return Move(self.document.path, self._shortest_heading(), action, **how)

    def _shortest_heading(self) -> str:
        if not self.section:
            return ""
        unquoted = self.title.replace("'", "")  # which is easier to read in a shell command
        for chain in (unquoted, self.title, BELOW.join([*self.outer_titles[:1], self.title])):
            is_plain = chain and chain.isprintable() and chain[0] != "#"
            if is_plain and _matching(self.document, chain) == [self]:
                return chain
        return f"L{self.place.line}"

    def tokens(self, project: Project) -> int:
        return project.tokens_in(self.document, [self.span])

    def blocks(self) -> list[Block]:
        """All but its own heading."""
        found = self.document.markdown.blocks_in(*self.span)
        return [block for block in found if block is not self.heading]

    def parts(self) -> list["Excerpt"]:
        """The sections directly below it."""
        chapters = self.document.markdown.chapters
        if self.section:
            inner = self.section.subsections
        else:
            inner = chapters[0].subsections + (
                chapters[1].subsections if self.heading else chapters[1:]
            )
        return [Excerpt(self.document, section) for section in inner]

    def holds(self, offset: int) -> bool:
        start, end = self.span
        return start <= offset < end

    def loads(self, project: Project) -> list[Load]:
        """How the agents in use are sent it."""
        loads = project.readers.get(self.document.path, ())
        return [load for load in loads if load.spans and load.agent in project.counted_agents]

    def agents(self, project: Project) -> tuple[str, ...]:
        return tuple(dict.fromkeys(load.agent for load in self.loads(project)))


def at(project: Project, path: str, heading: str) -> Excerpt:
    document = project.store.get(path)
    if document is None:
        cause = project.store.unreadable.get(path, "is not a file of the repository")
        raise UserError(f"{path} {cause}")
    return find(document, heading)


def split(address: str, is_file: Callable[[str], bool]) -> tuple[str, str]:
    """A path and a heading. A file's name may hold a # too."""
    ends = [len(address), *(at for at, character in enumerate(address) if character == "#")]
    end = next((at for at in ends if is_file(address[:at])), ends[:2][-1])
    return address[:end], address[end + 1 :].lstrip("# ")


def find(document: Document, heading: str) -> Excerpt:
    """By a heading's text, its anchor, `Outer > Inner` or `L12`. For "", the whole file."""
    found = _matching(document, heading) if heading else [Excerpt(document)]
    if not found:
        titles = [sections.plain_title(section.title) for section in document.markdown.sections]
        guess = wording.nearest(heading, titles)
        hint = f'; did you mean "{guess}"?' if guess else ""
        raise UserError(f'{document.path} has no heading "{wording.shortened(heading)}"{hint}')
    if found[1:]:
        choices = wording.listed(f"`{excerpt.address}`" for excerpt in found)
        raise UserError(f"{len(found)} headings have that name; the choices are {choices}")
    return of(document, found[0].section)


def of(document: Document, section: Section | None) -> Excerpt:
    """The section under a file's only title is the file."""
    is_file = section and section.heading is document.cached(passages.sole_title)
    return Excerpt(document, None if is_file else section)


def _span(document: Document, section: Section | None) -> Span:
    if not section:
        return pieces.trimmed(document, document.body)
    # A tool's opening mark belongs to what follows it.
    marks = document.cached(generated.managed_parts)
    end = next((a for a, b in marks if section.start < a < section.end < b), section.end)
    return pieces.trimmed(document, Span(section.start, end))


def _matching(document: Document, wanted: str) -> list[Excerpt]:
    by_name = document.cached(_by_name)
    names = (("title", wanted), ("chain", wanted), ("line", wanted), ("anchor", letters(wanted)))
    return next((by_name[name] for name in names if name in by_name and name[1]), [])


def _by_name(document: Document) -> dict[tuple[str, str], list[Excerpt]]:
    found: dict[tuple[str, str], list[Excerpt]] = {}
    for section in document.markdown.sections:
        excerpt = Excerpt(document, section)
        names = {
            "title": excerpt.title,
            "chain": BELOW.join([*excerpt.outer_titles[:1], excerpt.title]),
            "line": f"L{document.text.position(section.start)[0]}",
            "anchor": letters(section.title),
        }
        for name in names.items():
            found.setdefault(name, []).append(excerpt)
    return found


def letters(text: str) -> str:
    """What a heading and its anchor have in common."""
    return "".join(filter(str.isalnum, paths.unquoted(text).lower()))
