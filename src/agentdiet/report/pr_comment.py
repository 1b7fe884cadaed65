"""The comment on a pull request: what changed, what is new, then the whole report folded."""

from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.findings import Severity
from agentdiet.report import bill_markdown, findings_markdown, markup
from agentdiet.report.account import Account
from agentdiet.report.findings_markdown import Site
from agentdiet.wording import counted

MARKER = "<!-- agentdiet -->"  # the first line, by which the Action finds its comment again
MOST_BYTES = 65_000  # GitHub takes 65,536 characters
_MOST_NEW_FINDINGS = 25
_MOST_DIFF_LINES = 400


class Mending(NamedTuple):
    """The proven fixes."""

    fixes: int = 0
    saving: int = 0
    diff: str = ""


def render(account: Account, site: Site, mending: Mending) -> str:
    """Lists are shortened until it fits, so that no table or fold is cut in two."""
    findings, diff_lines = max(_MOST_NEW_FINDINGS, account.top), _MOST_DIFF_LINES
    while True:
        comment = markup.page(_blocks(account, site, mending, findings, diff_lines))
        if len(comment.encode()) <= MOST_BYTES or not (findings or diff_lines):
            return comment
        if diff_lines:
            diff_lines //= 2
        else:
            findings //= 2
            account = account._replace(top=account.top // 2)


def _blocks(
    account: Account, site: Site, mending: Mending, most_findings: int, diff_lines: int
) -> Iterator[str]:
    outcome = account.outcome
    yield f"{MARKER}\n## agentdiet"
    yield bill_markdown.headline(account)
    yield from bill_markdown.changes(account, site)
    yield from findings_markdown.section(outcome, Severity.WARNING, site, most_findings)
    if mending.fixes:
        yield _fixes(mending, diff_lines)
    everything = outcome._replace(findings=outcome.result.findings, known=[], before=None)
    report = [
        *bill_markdown.bill(account, site),
        *findings_markdown.section(everything, Severity.INFO, site, account.top),
    ]
    yield markup.folded("Full report", markup.page(report).rstrip())


def _fixes(mending: Mending, most_lines: int) -> str:
    is_one = mending.fixes == 1
    summary = "1 safe fix" if is_one else f"{mending.fixes:,} safe fixes"
    if mending.saving > 0:
        summary += f" {'saves' if is_one else 'save'} {counted(mending.saving, 'token')} a turn"
    lines = mending.diff.split("\n")[:-1]
    blocks = ["`agentdiet fix` prints the diff, and `agentdiet fix --write` applies it."]
    if shown := lines[:most_lines]:
        blocks.append(markup.fenced("\n".join(shown), "diff"))
    if more := lines[most_lines:]:
        blocks.append(f"And {counted(len(more), 'more line')}.")
    return markup.folded(summary, "\n\n".join(blocks))
