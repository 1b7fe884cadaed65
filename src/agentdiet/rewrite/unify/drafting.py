"""The merged AGENTS.md, and what is left of each agent's own file."""

import bisect
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple

from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document, parsed
from agentdiet.documents.passages import Passage
from agentdiet.documents.pieces import Piece
from agentdiet.project import Project
from agentdiet.rewrite.text import links, merging
from agentdiet.rewrite.unify import disagreements, own_text
from agentdiet.rewrite.unify.disagreements import Disagreement
from agentdiet.rules import titles
from agentdiet.rules.duplicate.root_files import SHARED, RootFile


class Remainder(NamedTuple):
    """What becomes of one file's text, counted in passages."""

    root: RootFile
    text: str  # what stays, without the front matter
    merged: int
    repeated: int  # AGENTS.md had them already
    reasons: dict[str, int]  # why the others stay
    dropped_titles: tuple[str, ...] = ()
    retitled: int = 0  # of those merged, the ones that AGENTS.md had under another title

    @property
    def has_changed(self) -> bool:
        return bool(self.merged or self.repeated)


class Draft(NamedTuple):
    text: str
    remainders: list[Remainder]
    disagreements: list[Disagreement]


def draft(
    project: Project,
    roots: list[RootFile],
    kept: Mapping[str, Collection[str]],
    appended: Collection[str],
    shares_all: bool,
) -> Draft:
    """`kept` has the headings that stay, and `appended` the files that are not interleaved."""
    drafter = _Drafter(project)
    remainders = []
    # A title of its own goes late, or the others' text would come under it.
    for root in sorted(roots, key=lambda t: t.name in appended or drafter.is_limited(t.document)):
        staying = own_text.staying(project, root, kept.get(root.name, ()), shares_all)
        remainders.append(drafter.add(root, staying, root.name in appended))
    return Draft(drafter.text, remainders, drafter.disagreements)


class _Drafter:
    def __init__(self, project: Project) -> None:
        shared = project.store.get(SHARED)
        self.project, self.text = project, shared.content if shared else ""
        self.disagreements: list[Disagreement] = []
        self.origins: dict[str, str] = {}  # the file that each merged text came from

    def is_limited(self, document: Document) -> bool:
        title = document.cached(passages.title_of)
        return bool(title) and not self.project.cached(titles.neutral, document)

    def add(self, root: RootFile, staying: dict[int, str], appends: bool) -> Remainder:
        """`staying` has the reason for each piece that stays, by where it starts."""
        document, shared = root.document, parsed(self.text, SHARED)
        neutral = self.project.cached(titles.neutral, document)
        free = neutral | titles.neutral(self.project, shared)
        left, leaving = _divided(document, staying)
        going = self._as_shared(document, leaving, shared)
        texts = [p for p in passages.of(going) if not p.is_heading and p.text not in neutral]
        new = _missing(shared, texts, free)
        retitled = len(new) - len(_missing(shared, new, free | _title(shared) | _title(going)))
        self._note_disagreements(root, shared, going, free)
        self.origins.update((passage.text, root.name) for passage in new)
        if not self.text.strip():
            self.text = _retitled(self.project, going, neutral)
        elif leaving:
            self.text = (merging.appended if appends else merging.merged)(self.text, going, free)
        rest = pieces.joined(document, left)
        remaining = {p.text for text in (self.text, rest) for p in passages.of(parsed(text))}
        dropped, reasons = tuple(sorted(neutral - remaining)), _reasons(left, staying)
        return Remainder(root, rest, len(new), len(texts) - len(new), reasons, dropped, retitled)

    def _as_shared(self, document: Document, leaving: list[Piece], shared: Document) -> Document:
        """The text that goes, with links that work from AGENTS.md, and without a bare title."""
        neutral = self.project.cached(titles.neutral, document)
        wanted = pieces.with_context(document, leaving)
        wanted = [p for p in wanted if p.passages[0].is_heading or p.texts[0] not in neutral]
        going = parsed(pieces.joined(document, wanted), document.path)
        return parsed(links.relabelled(parsed(links.from_root(self.project, going)), shared))

    def _note_disagreements(
        self, root: RootFile, shared: Document, going: Document, free: frozenset[str]
    ) -> None:
        for other, own in disagreements.versions(shared, going, free):
            written = passages.as_written(shared, other), passages.as_written(going, own)
            if lines := disagreements.side_by_side(*written):
                paths = self.origins.get(other.text, SHARED), root.name
                self.disagreements.append(Disagreement(paths, lines, own.text))


def _divided(document: Document, staying: Collection[int]) -> tuple[list[Piece], list[Piece]]:
    """The pieces that stay, with those over them, and the others."""
    every = document.cached(pieces.of)
    left = pieces.with_context(document, (p for p in every if p.span.start in staying))
    remains = {piece.span for piece in left}
    return left, [p for p in every if p.span not in remains and _says_something(p, every)]


def _reasons(left: list[Piece], staying: dict[int, str]) -> dict[str, int]:
    return Counter(
        staying[piece.span.start]
        for piece in left
        for passage in piece.passages
        if piece.span.start in staying
        if not (passage.is_heading or passages.is_pointer(passage.text))
    )


def _says_something(piece: Piece, every: list[Piece]) -> bool:
    """A heading goes with the text below it, or else by itself."""
    first = piece.passages[0]
    if not first.is_heading:
        return True
    at = bisect.bisect_right(every, piece.span.start, key=lambda each: each.span.start)
    return not any(first.span.start in below.passages[0].needs for below in every[at : at + 1])


def _retitled(project: Project, going: Document, neutral: frozenset[str]) -> str:
    """A title that names the old file or its agent would be wrong in AGENTS.md."""
    title = going.cached(passages.title_of)
    text = passages.at(going, title.start).text if title else ""
    if title and text in neutral and not titles.is_neutral(project, text, "", names_agents=False):
        return f"{going.content[: title.start]}# {SHARED}\n{going.content[title.end :]}"
    return going.content


def _title(document: Document) -> set[str]:
    title = document.cached(passages.title_of)
    return {passages.at(document, title.start).text} if title else set()


def _missing(shared: Document, among: list[Passage], neutral: frozenset[str]) -> list[Passage]:
    def key(passage: Passage) -> object:
        return passage.text, frozenset(passage.context) - neutral, passage.step and passage.step.at

    known = set(map(key, passages.of(shared)))
    return [passage for passage in among if key(passage) not in known]
