from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import tokens, wording
from agentdiet.agents.model import Tier
from agentdiet.agents.registry import agent_titles
from agentdiet.documents import generated
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.passages import POINTER, SECTION_POINTER
from agentdiet.findings import Finding, Fix, Related, Severity
from agentdiet.project import Project
from agentdiet.rules import outline, sections, splice
from agentdiet.rules.duplicate import matching, pairs
from agentdiet.rules.duplicate.removal import CopyRemover, SourceText
from agentdiet.rules.outline import Part, Piece
from agentdiet.rules.rule import Example, Rule
from agentdiet.text import Span

WHAT = """
Finds a section, paragraph or bullet that appears twice in one file, usually after a merge or
because a tool appended it again. It is a warning when the file is sent to an agent in use on every
turn and 200 tokens or more are repeated, and `info` otherwise.

A short passage that recurs under different subjects, such as a note for each command of a
reference, is needed in each place and is left alone. So are steps of a numbered list, table rows,
lines of code examples, and skills, commands and subagents.
"""
WHY = """
The second copy costs tokens and adds nothing, and a later edit may change only one of the two.
"""
FIX = "Removes the later copy. If it has its own heading, that stays, with a pointer to the first."
_TESTING = (
    "## Testing\n\n"
    + "".join(
        f"- Add a regression test for route {n} before you change its timetable.\n"
        for n in range(14)
    )
    + "\n"
)
_ONCE = f"{_TESTING}## Style\n\nKeep functions short.\n\n"
EXAMPLE = Example({"AGENTS.md": _ONCE + _TESTING}, corrected={"AGENTS.md": _ONCE})
_LONG_PASSAGE_BYTES = 400  # a passage this long is a repeat under any heading
MAX_SHOWN = 10


class Repeat(NamedTuple):
    piece: Piece
    first: Piece
    is_plain: bool  # nothing about its place gives it a purpose


def check(project: Project) -> Iterator[Finding]:
    for document in project.documents:
        loads = [load for load in project.readers[document.path] if load.spans]
        sent = [load for load in loads if load.tier <= Tier.SCOPED]
        if not sent or not pairs.can_be_trimmed(document, loads):
            continue
        always = [
            load
            for load in sent
            if load.tier is Tier.ALWAYS and load.agent in project.counted_agents
        ]
        end = max(load.spans[-1].end for load in always or sent)
        repeats = [repeat for repeat in document.cached(_repeats) if repeat.piece.end <= end]
        if repeats:
            payers = tuple(dict.fromkeys(load.agent for load in always))
            runs = _runs(document, repeats)
            alone = (_finding(project, document, run, payers)._replace(fix=None) for run in runs)
            whole = _finding(project, document, repeats, payers)
            yield whole._replace(parts=tuple(alone)) if runs[1:] else whole


def _runs(document: Document, repeats: list[Repeat]) -> list[list[Repeat]]:
    """The repeats, with those together that follow one another."""
    runs: list[list[Repeat]] = []
    for repeat in repeats:
        if not runs or document.content[runs[-1][-1].piece.end : repeat.piece.start].strip():
            runs.append([])
        runs[-1].append(repeat)
    return runs


def _finding(
    project: Project, document: Document, repeats: list[Repeat], payers: tuple[str, ...]
) -> Finding:
    def place(piece: Piece, note: str) -> Related:
        return Related(document.place(Span(piece.start, piece.end)), note)

    count = tokens.count("".join(f"{repeat.piece.text}\n" for repeat in repeats))
    size = sum(_size(repeat.piece) for repeat in repeats if repeat.is_plain)
    plain = tokens.count("".join(f"{r.piece.text}\n" for r in repeats if r.is_plain))
    is_generated = generated.is_generated(project.store, document)
    cost = f", and {agent_titles(payers)} {'pay' if payers[1:] else 'pays'} for both on every turn"
    return Finding(
        place(repeats[0].piece, "").place,
        f"{wording.counted(count, 'token')} repeat earlier text in this file"
        f"{cost if payers else ''}.",
        "Change the tool that generates this file." if is_generated else "Remove the later copy.",
        "repeat",
        payers,
        Severity.WARNING if payers and plain >= matching.MIN_WARNING_TOKENS else Severity.INFO,
        (
            place(repeats[0].first, "the first copy"),
            *(
                place(r.piece, f"repeats line {document.text.position(r.first.start)[0]}")
                for r in repeats[1:MAX_SHOWN]
            ),
        ),
        saving=count if payers else 0,
        size=size,
        ranges=document.ranges(Span(r.piece.start, r.piece.end) for r in repeats),
        fix=None
        if is_generated or sections.is_for_people(document.path)
        else document.cached(_fix),
    )


def _fix(document: Document) -> Fix | None:
    repeated = [repeat.piece for repeat in document.cached(_repeats) if repeat.is_plain]
    starts = {piece.start for piece in repeated}
    removal = CopyRemover(
        document,
        [SourceText(document, len(document.content))],
        keeps=lambda piece: piece.start not in starts and _size(piece) < matching.MIN_PASSAGE_BYTES,
    )
    edits = splice.edits(document, removal.cuts)
    return Fix("Remove the repeated text", edits, trims=True) if repeated and edits else None


def _repeats(document: Document) -> list[Repeat]:
    if not _has_a_repeated_block(document):
        return []
    firsts: dict[str, tuple[Piece, Part, str]] = {}
    found: list[Repeat] = []
    for part in document.cached(outline.parts):
        for piece, lead in _pieces(document, part):
            if found and piece.start < found[-1].piece.end:
                continue
            key = matching.key_of(piece.text)
            first, home, its_lead = firsts.setdefault(key, (piece, part, lead))
            if first.end > piece.start or not _says_something(piece):
                continue
            is_related = home.topics <= part.topics or part.topics <= home.topics
            is_plain = (is_related and lead == its_lead) or _size(piece) >= _LONG_PASSAGE_BYTES
            found.append(Repeat(piece, first, is_plain))
    # What recurs under several subjects is the pattern of a reference, not an oversight.
    counts = Counter(repeat.first for repeat in found if not repeat.is_plain)
    once = (r for r in found if r.is_plain or (counts[r.first] == 1 and _is_prose(r.piece)))
    return [
        r._replace(is_plain=r.is_plain or _size(r.piece) >= matching.MIN_PASSAGE_BYTES)
        for r in once
    ]


def _pieces(document: Document, part: Part) -> Iterator[tuple[Piece, str]]:
    """The larger before those within it, each with the words that introduce it."""
    if part.body:
        yield part.body, ""
    for group in part.groups:
        yield group.whole, ""
        yield from ((item, outline.governing(group)) for item in group.items)
        if group.whole.first.kind is BlockKind.PARAGRAPH and not group.lead:
            yield from ((line, "") for line in _statements(document, group.whole))


def _statements(document: Document, paragraph: Piece) -> Iterator[Piece]:
    """The lines of a paragraph that has a sentence on each, as a plain list of rules does."""
    lines = document.content[paragraph.start : paragraph.end].split("\n")
    at = paragraph.start
    if len(lines) > 2 and all(line.rstrip()[-1:] in ".!。" for line in lines):
        for line in filter(None, lines):
            yield Piece(at, min(at + len(line) + 1, paragraph.end), line.rstrip(), paragraph.first)
            at += len(line) + 1


def _has_a_repeated_block(document: Document) -> bool:
    """A quick test that lets most files skip the full comparison."""
    texts = []
    for block in document.markdown.blocks:
        source = document.content[block.start : block.end]
        if block.kind is BlockKind.PARAGRAPH:
            texts += source.split("\n")
        elif block.kind is not BlockKind.HEADING:
            texts.append(source.strip("-*+ \n"))
    counts = Counter(texts)
    repeated = [text for text, count in counts.items() if count > 1]
    return any(map(matching.is_long, repeated)) or sum(map(len, repeated)) >= 80


def _says_something(piece: Piece) -> bool:
    if piece.text.startswith((POINTER, SECTION_POINTER, "<!--", "@")):
        return False
    return _is_prose(piece) or _size(piece) >= matching.MIN_PASSAGE_BYTES


def _is_prose(piece: Piece) -> bool:
    is_text = piece.first.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
    return is_text and "```" not in piece.text and matching.is_long(matching.key_of(piece.text))


def _size(piece: Piece) -> int:
    return len(piece.text.encode(errors="replace"))


RULE = Rule(
    "duplicate/within-file",
    Severity.WARNING,
    "A file says the same thing twice.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    FIX,
    sized_in_bytes=True,
)
