"""Writes a suppression for one finding, and checks that it does just that."""

import json

from agentdiet import config
from agentdiet.documents.markdown import Kind
from agentdiet.engine.check import check, open_project
from agentdiet.engine.compare import as_before, compare
from agentdiet.engine.suppress import MARK
from agentdiet.errors import Refusal
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rules import RULES
from agentdiet.rules.budget import max_increase
from agentdiet.rules.misconfigured import unused_suppression

_LONGEST_TEXT = 80
# These are found after suppressions are applied.
_NEVER = (max_increase.RULE.id, unused_suppression.RULE.id)


def is_possible(finding: Finding) -> bool:
    return finding.rule in RULES and finding.rule not in _NEVER


def config_path(project: Project) -> str:
    return project.config.path or config.FILE


def in_config(project: Project, finding: Finding) -> dict[str, bytes]:
    path = config_path(project)
    table = "tool.agentdiet.suppress" if path == config.PYPROJECT else "suppress"
    values = {"rule": finding.rule, "path": finding.place.path, "text": _text(project, finding)}
    lines = [f"{key} = {_quoted(value)}\n" for key, value in values.items() if value]
    entry = "".join([f"[[{table}]]\n", *lines])
    document = project.library.get(path)
    if document is None:
        return {path: entry.encode(errors="replace")}
    content = document.content
    gap = "" if document.is_empty or content.endswith("\n\n") else "\n"
    gap += "" if document.is_empty or content.endswith("\n") else "\n"
    return {document.path: document.text.edited([(len(content), len(content), gap + entry)])}


def by_comment(project: Project, finding: Finding) -> dict[str, bytes]:
    """Nothing where a comment would do harm: in front matter, code, a table or a settings file."""
    document = project.library.get(finding.place.path)
    if document is None or document not in project.documents:
        return {}
    line = document.text.line_span(finding.place.line)
    block = document.markdown.block_at(min(line.start + finding.place.column, line.end) - 1)
    if block is None or block.kind not in (Kind.PARAGRAPH, Kind.ITEM, Kind.HEADING):
        return {}
    comment = f"<!-- {MARK} {finding.rule} -->"
    opens_block = block.start == line.start and not block.nested and block.kind is not Kind.ITEM
    if opens_block:  # on a line of its own, where Claude Code does not send it
        edit = (line.start, line.start, f"{comment}\n")
    elif block.kind is Kind.HEADING or document.content.endswith(("\\", "  "), *line):
        return {}  # it would change an anchor, or undo a line break
    else:
        edit = (line.end, line.end, f" {comment}")
    return {document.path: document.text.edited([edit])}


def verify(project: Project, finding: Finding, changes: dict[str, bytes]) -> None:
    before = check(project)
    after = check(open_project(project.snapshot.overlay(changes), known=project.library.documents))
    found = compare(after, as_before("the suppression", before)).findings
    new = [other for other in found if other.rule != max_increase.RULE.id]
    if new:
        raise Refusal(f"{new[0].rule} would then report: {new[0].message.removesuffix('.')}")
    if after.suppressed <= before.suppressed:
        raise Refusal(f"it would not match this {finding.rule} finding")


def _text(project: Project, finding: Finding) -> str:
    """Words by which the finding is known again, and which a reader of the config understands."""
    place, document = finding.place, project.library.get(finding.place.path)
    line = document.text.line(place.line) if document else ""
    marked = line[place.column - 1 : place.end_column - 1].strip()
    # A finding about a whole file marks its first line, which says nothing about it.
    is_about_file = (place.line, place.column) == (1, 1) and marked == line.strip()
    return (finding.subject if is_about_file or not marked else marked)[:_LONGEST_TEXT]


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
