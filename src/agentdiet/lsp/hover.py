"""What a finding's rule is for, what an import adds, and what a glob matches."""

import re
from collections.abc import Iterator

from lsprotocol import types

from agentdiet.agents import headers
from agentdiet.agents.model import Load
from agentdiet.agents.registry import agent_titles
from agentdiet.common import globs, paths, wording
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.lsp.view import View
from agentdiet.output import explanation, markup
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.rewrite.fix import offers
from agentdiet.rules import RULES

MAX_LISTED = 8

Note = tuple[Span, str]  # Markdown about a span


def hover(view: View, document: Document, position: types.Position) -> types.Hover | None:
    project, offset = view.project, view.offset(document, position)
    notes = list(_rules(view, document, offset))
    if document.path in project.readers:
        notes[:0] = [
            n for find in (_import, _scopes, _glob) for n in find(project, document, offset)
        ]
    if not notes:
        return None
    text = "\n\n---\n\n".join(dict.fromkeys(note for _, note in notes))
    return types.Hover(
        contents=types.MarkupContent(kind=types.MarkupKind.Markdown, value=text),
        range=view.range_in(document, notes[0][0]),
    )


def _rules(view: View, document: Document, offset: int) -> Iterator[Note]:
    for finding in view.findings_at(document, Span(offset, offset)):
        if rule := RULES.get(finding.rule):
            parts = [f"**{rule.id}**: {rule.summary}", rule.doc.strip()]
            if offer := offers.of(view.project, finding):
                parts.append(markup.prose(offer.text))
            if rule.fix and finding.fix:
                parts.append(f"**Fix.** {rule.fix} {_plain(finding.fix.caveat)}".strip())
            _, line, column, end_line, end_column = finding.place
            first, last = (document.text.line_span(n).start - 1 for n in (line, end_line))
            yield Span(first + column, last + end_column), "\n\n".join(parts)


def _import(project: Project, document: Document, offset: int) -> Iterator[Note]:
    added: dict[str, str] = {}
    span = None
    for agent in project.checked_agents:
        loads = project.loads(agent)
        direct = [
            load
            for load in loads
            if load.via == document.path
            and load.via_span
            and load.via_span.start <= offset <= load.via_span.end
        ]
        if direct:
            span = direct[0].via_span
            added[agent] = _addition(project, direct, loads)
    if span:
        yield span, _additions_text(project, document, added)


def _additions_text(project: Project, document: Document, added: dict[str, str]) -> str:
    """`added` has what the import adds for each agent that follows it."""
    alike: dict[str, list[str]] = {}
    for agent in [agent for agent in added if agent in project.counted_agents] or added:
        alike.setdefault(added[agent], []).append(agent)
    readers = project.agents_of(document.path)
    if others := [agent for agent in readers if agent in project.in_use and agent not in added]:
        alike["adds nothing."] = others
    return "\n\n".join(f"**{agent_titles(agents)}**: {what}" for what, agents in alike.items())


def _addition(project: Project, direct: list[Load], loads: list[Load]) -> str:
    every, reached = list(direct), {load.path for load in direct}
    for load in loads[loads.index(direct[0]) + 1 :]:  # an importer comes before what it imports
        if load.via in reached:
            every.append(load)
            reached.add(load.path)
        elif load not in direct:
            break
    size = wording.counted(sum(map(project.tokens, every)), "token")
    files = wording.listed(_code(load.path) for load in every)
    return f"adds {size} from {files} ({_plain(explanation.when(direct[0]))})."


def _scopes(project: Project, document: Document, offset: int) -> Iterator[Note]:
    for key in headers.SCOPE_KEYS:
        field = document.front.fields.get(key)
        if field and field.value_start <= offset <= field.end:
            at = field.value_start
            for pattern in headers.patterns(document, key):
                if (start := document.content.find(pattern, at, field.end)) < 0:
                    continue
                at = start + len(pattern)
                if start <= offset <= at:
                    yield Span(start, at), "\n\n".join(_readings(project, document, pattern))


def _glob(project: Project, document: Document, offset: int) -> Iterator[Note]:
    if code := document.markdown.code_span_at(offset):
        written = document.content[code.start : code.end]
        if "*" in written and re.fullmatch(r"[^\s/.]*+[/.]\S+", written):
            pattern = paths.join("**", written.removeprefix("./"))
            if files := set(project.snapshot.glob(pattern)):
                yield Span(code.start, code.end), _matches(pattern, files)


def _readings(project: Project, document: Document, written: str) -> Iterator[str]:
    """Agents anchor one pattern differently, so each reading is shown with whose it is."""
    tail = paths.join(written.lstrip("!/"))
    loads = project.readers[document.path]
    readings: dict[str, list[str]] = {}
    for load in [load for load in loads if load.agent in project.counted_agents] or loads:
        fitting = (g for g in load.scope.globs if f"/{g}".endswith((f"/{tail}", f"/{tail}/**")))
        if anchored := min(fitting, key=len, default=""):
            readings.setdefault(anchored, []).append(load.agent)
    for pattern, agents in (readings or {tail: []}).items():
        files = project.snapshot.glob(pattern) if globs.is_glob(pattern) else [pattern]
        whose = f"**{agent_titles(list(dict.fromkeys(agents)))}**: " if agents else ""
        yield whose + _matches(pattern, set(filter(project.snapshot.is_file, files)))


def _matches(pattern: str, files: set[str]) -> str:
    lines = [f"- {_code(path)}" for path in sorted(files)[:MAX_LISTED]]
    if len(files) > len(lines):
        lines.append(f"- and {len(files) - len(lines):,} more")
    count = wording.counted(len(files), "file") if files else "no file"
    return "\n".join([f"{_code(pattern)} matches {count}.", "", *lines]).strip()


def _code(text: str) -> str:
    """A code span that the text cannot break out of."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence, gap = "`" * (longest + 1), " " * bool(longest)
    return f"{fence}{gap}{printable(text)}{gap}{fence}"


def _plain(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&~!:@.]", r"\\\g<0>", printable(text))
