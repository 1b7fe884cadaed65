"""The sections that every turn pays for."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import caching, paths
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Section
from agentdiet.findings import Place
from agentdiet.project import Project

_FOR_PEOPLE = ("readme", "contributing", "changelog", "security", "code_of_conduct")
MAX_SLUG_CHARACTERS = 48
_LETTERS = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


class AlwaysLoadedSection(NamedTuple):
    """A section that agents in use are sent whole on every turn."""

    document: Document
    section: Section
    title: str
    loads: list[Load]

    @property
    def agents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(load.agent for load in self.loads))

    @property
    def place(self) -> Place:
        return self.document.place(Span(self.section.start, self.section.end))

    @property
    def is_title(self) -> bool:
        return self.section.heading is self.document.cached(passages.title_of)

    @property
    def can_move(self) -> bool:
        """All of a file can only if it is a rule."""
        is_whole_file = self.is_title and self.section.end == len(self.document.content)
        return not is_whole_file or all(load.role is Role.RULE for load in self.loads)

    def holds(self, other: "AlwaysLoadedSection") -> bool:
        start, end = self.section.start, self.section.end
        return self.document is other.document and start <= other.section.start < end

    def tokens(self, project: Project) -> int:
        start, end = self.section.start, self.section.end
        spans = (s for s in self.loads[0].spans if s.start < end and start < s.end)
        inside = (Span(max(start, span.start), min(end, span.end)) for span in spans)
        return project.tokens_in(self.document, inside)


def always_loaded(project: Project, least: int) -> Iterator[AlwaysLoadedSection]:
    """Those that can move and may reach `least` tokens, file by file, the outer first."""
    for document, loads in project.cached(always_sent):
        for section in document.cached(_large_sections, least):
            whole = [load for load in loads if load.spans[-1].end >= section.end]
            found = AlwaysLoadedSection(document, section, plain_title(section.title), whole)
            if whole and found.can_move:
                yield found


@caching.recent
def plain_title(title: str) -> str:
    """Without emphasis, emoji and numbering."""
    plain = re.sub(r"[*`]|\s\{#.*", "", title[:200]).replace('"', "'")
    return re.sub(r"^[^\w.'(]*(?:\d[\d.]*[.)]?\s+)?", "", plain).strip(" :") or plain


def always_sent(project: Project) -> list[tuple[Document, list[Load]]]:
    loads = (x for agent in project.counted_agents for x in project.always(agent) if x.spans)
    by_path = group_by(loads, lambda load: load.path)
    documents = (d for d in project.documents if d.path in by_path and pieces.is_markdown(d))
    return [(document, by_path[document.path]) for document in documents]


def _large_sections(document: Document, least: int) -> list[Section]:
    content = document.content
    every = document.markdown.sections if _most_tokens(content) >= least else []
    return [each for each in every if _most_tokens(content[each.start : each.end]) >= least]


def _most_tokens(text: str) -> int:
    """A ceiling for real text, which spares counting most sections."""
    data = text.encode(errors="replace")
    others = data.translate(None, _LETTERS)
    marks = others.replace(b" ", b"")
    return (len(data) - len(others)) // 3 + (len(marks) + len(marks.decode())) // 2


def is_for_people(path: str) -> bool:
    """A file that an agent only borrows, and that must stay complete for its other readers."""
    return paths.stem(path).lower() in _FOR_PEOPLE


def is_main(project: Project, document: Document) -> bool:
    """Whether some agent looks for a file by its name, and sends it on every turn."""
    loads = project.readers.get(document.path, ())
    return any(load.role is Role.INSTRUCTIONS and load.tier is Tier.ALWAYS for load in loads)


def is_run_alone(document: Document, loads: list[Load]) -> bool:
    """A skill, command or subagent, even an imported one. It must be complete by itself."""
    if any(load.role in (Role.SKILL, Role.COMMAND, Role.SUBAGENT) for load in loads):
        return True
    if not any(load.role is Role.IMPORT for load in loads):
        return False
    is_named = {"name", "description"} <= document.front.fields.keys()
    return is_named or not {"SKILL.md", "skills", "commands"}.isdisjoint(document.path.split("/"))


def can_be_trimmed(document: Document, loads: list[Load]) -> bool:
    return pieces.is_markdown(document) and not is_run_alone(document, loads)


def slug(text: str) -> str:
    """A name for a file or a skill; "" if the text has no Latin letters."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    name = "-".join(re.findall(r"[a-z0-9]+", plain))
    return (
        name if len(name) <= MAX_SLUG_CHARACTERS else name[:MAX_SLUG_CHARACTERS].rpartition("-")[0]
    )
