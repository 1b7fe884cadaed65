"""The comment on a pull request: what changed, what is new, then the whole report folded."""

from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common.wording import counted
from agentdiet.engine.compare import compare
from agentdiet.findings import Severity
from agentdiet.output import markup
from agentdiet.output.edits import diff_markdown, fix_summary
from agentdiet.output.findings import findings_markdown
from agentdiet.output.findings.findings_markdown import Site
from agentdiet.output.report import report_markdown
from agentdiet.output.report.report_data import ReportData

MARKER = "<!-- agentdiet -->"  # the first line, by which the Action finds its comment again
MAX_BYTES = 65_000  # GitHub takes 65,536 characters
MAX_NEW_FINDINGS = 25
MAX_DIFF_LINES = 400


class FixOffer(NamedTuple):
    """The proven fixes."""

    fixes: int = 0
    saving: int = 0
    diff: str = ""


def render(report: ReportData, site: Site, offer: FixOffer) -> str:
    """Lists are shortened until it fits, so that no table or fold is cut in two."""
    findings, diff_lines = max(MAX_NEW_FINDINGS, report.top), MAX_DIFF_LINES
    while True:
        comment = markup.page(_blocks(report, site, offer, findings, diff_lines))
        if len(comment.encode()) <= MAX_BYTES or not (findings or diff_lines):
            return comment
        if diff_lines:
            diff_lines //= 2
        else:
            findings //= 2
            report = report._replace(top=report.top // 2)


def _blocks(
    report: ReportData, site: Site, offer: FixOffer, most_findings: int, diff_lines: int
) -> Iterator[str]:
    outcome = report.outcome
    yield f"{MARKER}\n## agentdiet"
    yield report_markdown.headline(report)
    yield from report_markdown.changes(report, site)
    if report.comparison:
        yield from diff_markdown.section(report.comparison, site.prefix, most_findings // 2)
    yield from findings_markdown.section(
        outcome, Severity.WARNING, site, most_findings, report.offers
    )
    if offer.fixes:
        yield _fixes(offer, diff_lines)
    everything = compare(outcome.result, None)
    full = [
        *report_markdown.usage(report, site),
        *findings_markdown.section(everything, Severity.INFO, site, report.top, report.offers),
        *report_markdown.route(report),
    ]
    yield markup.folded("Full report", markup.page(full).rstrip())


def _fixes(offer: FixOffer, most_lines: int) -> str:
    lines = offer.diff.split("\n")[:-1]
    blocks = ["`agentdiet fix` prints the diff, and `agentdiet fix --write` applies it."]
    if shown := lines[:most_lines]:
        blocks.append(markup.fenced("\n".join(shown), "diff"))
    if more := lines[most_lines:]:
        blocks.append(f"And {counted(len(more), 'more line')}.")
    return markup.folded(fix_summary.headline(offer.fixes, offer.saving), "\n\n".join(blocks))
