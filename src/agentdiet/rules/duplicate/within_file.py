from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from agentdiet import tokens
from agentdiet.agents.model import Load, Tier
from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.common.text import Span
from agentdiet.documents import generated, passages, pieces
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.passages import Passage
from agentdiet.findings import Finding, Fix, Related, Severity
from agentdiet.project import Project
from agentdiet.rules import sections
from agentdiet.rules.duplicate import matching
from agentdiet.rules.rule import Example, Rule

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
FIX = "Removes the later copy, if it stands under the same headings as the first."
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
    span: Span
    first: int  # where the earlier text starts
    is_plain: bool  # nothing about its place gives it a purpose


def check(project: Project) -> Iterator[Finding]:
    for document in project.documents:
        loads = [load for load in project.readers[document.path] if load.spans]
        sent = [load for load in loads if load.tier <= Tier.SCOPED]
        if sent and sections.can_be_trimmed(document, loads) and document.cached(_repeats):
            yield from _findings(project, document, sent)


def _findings(project: Project, document: Document, sent: list[Load]) -> Iterator[Finding]:
    always = [x for x in sent if x.tier is Tier.ALWAYS and x.agent in project.counted_agents]
    end = max(load.spans[-1].end for load in always or sent)
    if repeats := [repeat for repeat in document.cached(_repeats) if repeat.span.end <= end]:
        finding = partial(
            _finding, project, document, tuple(dict.fromkeys(x.agent for x in always))
        )
        parts = tuple(finding([repeat]) for repeat in repeats if repeats[1:])
        yield finding(repeats)._replace(fix=_fix(project, document), parts=parts)


def _finding(
    project: Project, document: Document, payers: tuple[str, ...], repeats: list[Repeat]
) -> Finding:
    def related(span: Span, note: str) -> Related:
        return Related(document.place(span), note)

    first, content = repeats[0].first, document.content
    count = tokens.count("".join(content[slice(*repeat.span)] for repeat in repeats))
    plain = "".join(content[slice(*repeat.span)] for repeat in repeats if repeat.is_plain)
    is_large = tokens.count(plain) >= matching.MIN_WARNING_TOKENS
    is_generated = generated.is_generated(project.store, document)
    cost = f", and {agent_titles(payers)} {'pay' if payers[1:] else 'pays'} for both on every turn"
    return Finding(
        document.place(repeats[0].span),
        f"{wording.counted(count, 'token')} repeat earlier text in this file"
        f"{cost if payers else ''}.",
        "Change the tool that generates this file." if is_generated else "Remove the later copy.",
        "repeat",
        payers,
        Severity.WARNING if payers and is_large else Severity.INFO,
        (
            related(Span(first, len(content)), "the first copy"),
            *(
                related(r.span, f"repeats line {document.text.position(r.first)[0]}")
                for r in repeats[1:MAX_SHOWN]
            ),
        ),
        saving=count if payers else 0,
        size=matching.size(plain),
        ranges=document.ranges(repeat.span for repeat in repeats),
    )


def _fix(project: Project, document: Document) -> Fix | None:
    from agentdiet.rules.duplicate import removable  # few files repeat themselves

    if generated.is_generated(project.store, document) or sections.is_for_people(document.path):
        return None
    whole = list(
        removable.CopyFinder(project, document, [removable.SourceText(document, 0)]).copies()
    )
    parts = document.cached(removable.in_own_section)
    rest = [part for part in parts if not any(c.start <= part.start < c.end for c in whole)]
    spans = [repeat.span for repeat in document.cached(_repeats)]
    reported = [c for c in whole + rest if any(a < c.end and c.start < b for a, b in spans)]
    return Fix("Remove the repeated text", removes=(*reported,), trims=True) if reported else None


def _repeats(document: Document) -> list[Repeat]:
    return [Repeat(Span(*span), *rest) for span, *rest in document.remembered(_find_repeats)]


def _find_repeats(document: Document) -> list[Any]:
    """As plain values, which are kept between runs."""
    runs = _runs(document) if _has_a_repeated_block(document) else ()
    found = list(filter(None, (_repeat(document, run) for run in runs)))
    # What recurs under several subjects is the pattern of a reference, not an oversight.
    counts = Counter(repeat.first for repeat in found if not repeat.is_plain)
    return [
        ((start, end), first, is_plain or end - start >= matching.MIN_PASSAGE_BYTES)
        for (start, end), first, is_plain in found
        if is_plain or counts[first] == 1
    ]


def _repeat(document: Document, run: list[tuple[Span, Passage, Passage]]) -> Repeat | None:
    """None if the run is too slight to count."""
    (start, _), own, first = run[0]
    span = Span(start, run[-1][0].end)
    size = matching.size(document.content[slice(*span)])
    is_prose = any(_is_statement(passage) for _, passage, _ in run)
    mine, theirs = set(own.context), set(first.context)
    is_plain = mine <= theirs or theirs <= mine or size >= _LONG_PASSAGE_BYTES
    counts = is_prose or (is_plain and size >= matching.MIN_PASSAGE_BYTES)
    return Repeat(span, first.span.start, is_plain) if counts else None


def _runs(document: Document) -> Iterator[list[tuple[Span, Passage, Passage]]]:
    """Neighbours that each repeat an earlier text, with their first passage and that text's."""
    firsts: dict[tuple[str, ...], Passage] = {}
    run: list[tuple[Span, Passage, Passage]] = []
    for span, found in _parts(document):
        first = firsts.setdefault(tuple(passage.text for passage in found), found[0])
        is_aside = first.is_heading or matching.is_aside(passages.as_written(document, first))
        if first is not found[0] and not is_aside:
            run.append((span, found[0], first))
        elif run:
            yield run
            run = []
    yield from [run] * bool(run)


def _parts(document: Document) -> Iterator[tuple[Span, list[Passage]]]:
    """Its pieces, with each table as one, and each line of a plain list of rules as one."""
    for is_table, group in groupby(document.cached(pieces.of), lambda p: p.kind is BlockKind.ROW):
        found = list(group)
        if is_table:
            whole = Span(found[0].span.start, found[-1].span.end)
            yield whole, [passage for row in found for passage in row.passages]
        else:
            yield from (part for piece in found for part in _statements(document, piece))


def _statements(document: Document, piece: pieces.Piece) -> Iterator[tuple[Span, list[Passage]]]:
    lines = document.content[slice(*piece.span)].removesuffix("\n").split("\n")
    is_listed = len(lines) > 2 and all(line.rstrip().endswith((".", "!", "。")) for line in lines)
    if not (is_listed and piece.kind is BlockKind.PARAGRAPH):
        yield piece
        return
    at = piece.span.start
    for line in lines:
        span = Span(at, at := min(at + len(line) + 1, piece.span.end))
        yield span, [piece.passages[0]._replace(text=line.strip(), span=span)]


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


def _is_statement(passage: Passage) -> bool:
    is_text = passage.block and passage.block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
    return bool(is_text) and matching.is_long(passage.text)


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
