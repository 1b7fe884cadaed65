from collections.abc import Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths, wording
from agentdiet.common.text import Span
from agentdiet.documents import generated
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.project import Project
from agentdiet.rules.duplicate import generated_copies, matching, pairs, trimming
from agentdiet.rules.duplicate.matching import Line
from agentdiet.rules.duplicate.pairs import Pair
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds text that appears in several instruction files, even with different bullets, numbers, heading
levels or line wrapping. It is a warning when one agent is sent both copies on every turn, from
200 tokens up, or when a file both imports and copies another.

It is `info` for a smaller repeat, for a file or a block that a tool writes, for copies below 500
tokens that are kept for different agents (unless `AGENTS.md` alone would serve them), for a file
that is at least 60% contained in another, for text that a scoped file repeats from one that is
loaded with it, and for passages that two always-loaded files share. Where the copies differ, the
finding shows the lines that only one of them has. Copies among a generator's git-ignored outputs
are not reported.

There is one finding for each file that repeats others, and one for a whole group where the copies
are many or no fix applies. A symlink, an import and a pointer are not copies, nor are headings,
short lines and parts of code examples that two files happen to share. Nor are the few lines that a
pointer repeats from its on-demand file, or identical copies of a skill that a pointer names.
"""
WHY = """
An agent that loads both copies pays for the text twice. Copies for different agents drift apart.
"""
FIX = """
Removes the whole sections that every reader of the file gets from the other one, and leaves a
pointer. A `CLAUDE.md` or `GEMINI.md` that copies `AGENTS.md` gets an import instead.
"""
_RULES = (
    "- Store every time in UTC, and convert it only for display.\n"
    "- Add a regression test with each bug fix, before changing the code.\n"
    "- Never edit a database migration that has already been merged.\n"
)
EXAMPLE = Example(
    {"AGENTS.md": _RULES, "CLAUDE.md": f"@AGENTS.md\n\n{_RULES}"},
    corrected={"CLAUDE.md": "@AGENTS.md\n"},
)
MIN_FILES_TO_GROUP = 5  # so many files with the same repeated text are one finding
MIN_MIRRORED_TOKENS = 500
_SHOWN_DIFFERENCES = 4


def check(project: Project) -> Iterator[Finding]:
    paid: dict[tuple[str, ...], list[tuple[list[Pair], list[Line]]]] = {}
    drifting: dict[object, list[Pair]] = {}
    for found in pairs.by_copy(project):
        if lines := _paid_twice(found):
            paid.setdefault(tuple(line.key for line in lines), []).append((found, lines))
        elif fix := trimming.fix(project, found):
            pair = found[0] if trimming.can_import(found[0]) else _first_redundant(found)
            yield _drift(project, [pair])._replace(fix=fix)
        elif worth := [pair for pair in found if pair.overlap.is_copy or _is_long(pair)]:
            drifting.setdefault(_group_key(worth[0]), []).append(worth[0])
    for group in paid.values():
        findings = [_cost(project, *entry) for entry in group]
        yield from [_grouped(findings)] if len(findings) >= MIN_FILES_TO_GROUP else findings
    yield from (_drift(project, group) for group in drifting.values())
    yield from generated_copies.findings(project)


def _first_redundant(found: list[Pair]) -> Pair:
    return next((pair for pair in found if pair.is_redundant), found[0])


def _is_long(pair: Pair) -> bool:
    return not pair.payers and matching.weight(pair.overlap.lines) >= matching.MIN_PASSAGE_BYTES


def _group_key(pair: Pair) -> object:
    """Copies of one file belong together, and so do those from one folder of rules or skills."""
    source = pair.source.path.split("/")
    return tuple(source[:2]) if len(source) > 2 else pair.source.path


def _paid_twice(found: list[Pair]) -> list[Line]:
    """The copy's lines that are also sent from elsewhere, for the agent that pays most."""
    by_agent: dict[str, set[Line]] = {}
    for pair in found:
        for agent in pair.payers:
            by_agent.setdefault(agent, set()).update(_sent_twice(pair, agent))
    most = max(by_agent.values(), key=matching.weight, default=set())
    return sorted(most, key=lambda line: line.start)


def _sent_twice(pair: Pair, agent: str) -> list[Line]:
    copy, source = pair.copy, pair.source
    lines, end = pair.overlap.lines, source.sent_always(agent)
    if end < len(source.document.content.rstrip()):  # the agent cuts the source
        sent = [line for line in source.document.cached(matching.lines) if line.end <= end]
        keys = {key for line in sent for key in (line.key, line.whole)}
        lines = [line for line in lines if matching.is_among(line, keys)]
    end = copy.sent_always(agent)
    return [line for line in lines if line.end <= end]


def _is_mirror(pair: Pair) -> bool:
    """Teams keep a copy for each agent on purpose, unless AGENTS.md would serve them all."""
    of_copy, of_source = ({load.agent for load in file.used} for file in (pair.copy, pair.source))
    is_needless = pair.is_redundant and paths.name(pair.source.path) == "AGENTS.md"
    return of_copy != of_source and not is_needless


def _cost(project: Project, found: list[Pair], lines: list[Line]) -> Finding:
    paying = [pair for pair in found if pair.payers]
    first, document = paying[0], found[0].copy.document
    payers = tuple(dict.fromkeys(agent for pair in paying for agent in pair.payers))
    tokens, size = matching.tokens_of(document, lines), matching.weight(lines)
    sources = wording.listed((pair.source.path for pair in paying), 3)
    return Finding(
        _place(document, lines),
        f"{wording.counted(tokens, 'token')} here{_share(first)} also appear in {sources}, so "
        f"{agent_titles(payers)} {'pay' if payers[1:] else 'pays'} for them twice on every turn."
        + _differences(first),
        _advice(project, first),
        "copy",
        payers,
        Severity.WARNING if _is_warning(project, paying, lines) else Severity.INFO,
        (*(_original(pair) for pair in paying), *_differing_lines(first)),
        saving=tokens,
        size=size,
        fix=trimming.fix(project, found),
        ranges=_ranges(document, lines),
    )


def _is_warning(project: Project, paying: list[Pair], lines: list[Line]) -> bool:
    first, document = paying[0], paying[0].copy.document
    # A file that imports what it copies was meant to lose the copy, however short that is.
    if first.overlap.is_copy and any(load.via == document.path for load in first.source.used):
        return True
    # A tool would write its own block, or its own file, again.
    own = [line for line in lines if not generated.is_managed(document, line.start, line.end)]
    least = MIN_MIRRORED_TOKENS if all(map(_is_mirror, paying)) else matching.MIN_WARNING_TOKENS
    return matching.tokens_of(document, own) >= least and not trimming.is_generated(project, first)


def _grouped(findings: list[Finding]) -> Finding:
    first, fixes = findings[0], [found.fix for found in findings if found.fix]
    others = (Related(found.place, "another copy") for found in findings[1:])
    removes = tuple(copy for fix in fixes for copy in fix.removes)
    return first._replace(
        message=f"{first.message} {len(findings) - 1:,} more files repeat the same text.",
        agents=tuple(dict.fromkeys(agent for found in findings for agent in found.agents)),
        related=(first.related[0], *others),
        saving=sum(found.saving for found in findings),
        size=sum(found.size for found in findings),
        parts=tuple(findings),
        fix=fixes[0]._replace(removes=removes) if fixes else None,
    )


def _drift(project: Project, group: list[Pair]) -> Finding:
    """The message describes a pair that already differs, if there is one."""
    pair = next((pair for pair in group if _differences(pair)), group[0])
    document, lines = pair.copy.document, pair.overlap.lines
    others = [other for other in group if other is not pair]
    tokens = wording.counted(matching.tokens_of(document, lines), "token")
    if pair.is_redundant:
        effect = "which is loaded whenever this file is"
    else:
        effect = "and an edit to one does not reach the other"
    more = f" The same applies to {wording.counted(len(others), 'more file')}." if others else ""
    return Finding(
        _place(document, lines),
        f"{tokens} here{_share(pair)} also appear in {pair.source.path}, {effect}."
        + _differences(pair)
        + more,
        _advice(project, pair),
        "copy",
        severity=Severity.INFO,
        related=(
            _original(pair),
            *_differing_lines(pair),
            *(
                Related(_place(p.copy.document, p.overlap.lines), f"repeats {p.source.path}")
                for p in others
            ),
        ),
        size=sum(matching.weight(pair.overlap.lines) for pair in group),
        parts=tuple(_drift(project, [pair]) for pair in group) if others else (),
        ranges=_ranges(document, lines),
    )


def _share(pair: Pair) -> str:
    share = pair.overlap.of_copy
    if share < pairs.CONTAINED:
        return ""
    return f" ({'all' if share == 1 else f'{int(share * 100)}%'} of this file)"


def _differences(pair: Pair) -> str:
    overlap = pair.overlap
    if min(overlap.of_copy, overlap.of_source) < pairs.CONTAINED / 2 or not overlap.is_copy:
        return ""
    count = max(len(overlap.only_in_copy), len(overlap.only_in_source))
    if count and not overlap.only_in_copy:
        return f" {pair.source.path} has {wording.counted(count, 'more line')}."
    return f" The copies differ in {wording.counted(count, 'line')}." if count else ""


def _differing_lines(pair: Pair) -> Iterator[Related]:
    overlap = pair.overlap
    sides = ((pair.copy, overlap.only_in_copy), (pair.source, overlap.only_in_source))
    for index in range(_SHOWN_DIFFERENCES if _differences(pair) else 0):
        for file, lines in sides:
            if index < len(lines):
                span = Span(lines[index].start, lines[index].end)
                text = wording.shortened(file.document.content[span.start : span.end], 120)
                yield Related(file.document.place(span), f"only here: {text}")


def _advice(project: Project, pair: Pair) -> str:
    source = pair.source.path
    if trimming.is_generated(project, pair):
        return "One of the two is generated. Set up its tool to write the text to one file only."
    if trimming.can_import(pair):
        return f"Replace the copied text with the line `{trimming.import_line(pair)}`."
    if pair.is_redundant:
        return f"Remove it here: every agent in use that reads this file has {source} too."
    if pair.overlap.of_copy == pair.overlap.of_source == 1 and not pair.payers:
        return "Keep one, and make the other a symlink to it."
    return "Keep the text in one file, and import it, link to it or point to it from the other."


def _place(document: Document, lines: list[Line]) -> Place:
    line = _first_text_line(lines)
    return document.place(Span(line.start, line.end))


def _ranges(document: Document, lines: list[Line]) -> tuple[Place, ...]:
    return document.ranges(Span(line.start, line.end) for line in lines)


def _first_text_line(lines: list[Line]) -> Line:
    return next((line for line in lines if line.block.kind is not BlockKind.HEADING), lines[0])


def _original(pair: Pair) -> Related:
    document, wanted = pair.source.document, _first_text_line(pair.overlap.lines)
    keys = {wanted.key, wanted.whole}
    same = [line for line in document.cached(matching.lines) if matching.is_among(line, keys)]
    return Related(_place(document, same) if same else document.place(), "the same text")


RULE = Rule(
    "duplicate/across-files",
    Severity.WARNING,
    "The same text appears in several instruction files.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    FIX,
    sized_in_bytes=True,
)
