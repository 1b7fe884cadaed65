"""Writes a suppression for one finding, and checks that it does just that."""

from agentdiet.common.errors import UserError
from agentdiet.documents.markdown import BlockKind
from agentdiet.engine.check import check, open_project
from agentdiet.engine.compare import as_before, compare
from agentdiet.engine.suppress import MARK
from agentdiet.findings import Finding
from agentdiet.lsp.view import View
from agentdiet.output.findings import suppression
from agentdiet.project import Project
from agentdiet.rules import RULES
from agentdiet.rules.budget import max_increase
from agentdiet.rules.misconfigured import unused_suppression

# These are found after suppressions are applied.
_NEVER = (max_increase.RULE.id, unused_suppression.RULE.id)


def is_possible(finding: Finding) -> bool:
    return finding.rule in RULES and finding.rule not in _NEVER


def in_config(project: Project, finding: Finding) -> dict[str, bytes]:
    path = suppression.config_path(project)
    entry = suppression.entry(project, finding)
    document = project.store.get(path)
    if document is None:
        return {path: entry.encode(errors="replace")}
    content = document.content
    gap = "" if document.is_empty or content.endswith("\n\n") else "\n"
    gap += "" if document.is_empty or content.endswith("\n") else "\n"
    return {document.path: document.text.edited([(len(content), len(content), gap + entry)])}


def by_comment(project: Project, finding: Finding) -> dict[str, bytes]:
    """Nothing where a comment would do harm: in front matter, code, a table or a settings file."""
    document = project.store.get(finding.place.path)
    if document is None or document not in project.documents:
        return {}
    line = document.text.line_span(finding.place.line)
    block = document.markdown.block_at(min(line.start + finding.place.column, line.end) - 1)
    if block is None or block.kind not in (BlockKind.PARAGRAPH, BlockKind.ITEM, BlockKind.HEADING):
        return {}
    comment = f"<!-- {MARK} {finding.rule} -->"
    opens_block = block.start == line.start and not (block.nested or block.kind is BlockKind.ITEM)
    if opens_block:  # on a line of its own, where Claude Code does not send it
        edit = (line.start, line.start, f"{comment}\n")
    elif block.kind is BlockKind.HEADING or document.content.endswith(("\\", "  "), *line):
        return {}  # it would change an anchor, or undo a line break
    else:
        edit = (line.end, line.end, f" {comment}")
    return {document.path: document.text.edited([edit])}


def verify(view: View, finding: Finding, changes: dict[str, bytes]) -> None:
    project, settings, before = view.project, view.root.settings, view.analysis.outcome.result
    changed = project.snapshot.overlay(changes)
    after = check(open_project(changed, settings.options(changed), project.store.documents))
    found = compare(after, as_before("the suppression", before)).findings
    new = [other for other in found if other.rule != max_increase.RULE.id]
    if new:
        raise UserError(f"{new[0].rule} would then report: {new[0].message.removesuffix('.')}")
    if after.suppressed <= before.suppressed:
        raise UserError(f"it would not match this {finding.rule} finding")
