"""The formats for GitHub, as `check`, the report and the Action ask for them."""

from agentdiet.engine import fix
from agentdiet.engine.compare import Outcome
from agentdiet.findings import Severity
from agentdiet.report import annotations, bill_markdown, diff, findings_markdown, pr_comment
from agentdiet.report.account import Account
from agentdiet.report.findings_markdown import Site


def of_check(name: str, outcome: Outcome, shown: Severity, prefix: str = "") -> str:
    findings = [found for found in outcome.findings if found.severity >= shown]
    if name == "sarif":
        from agentdiet.report import sarif
        from agentdiet.sources import origin

        fixes = fix.each_alone(outcome.project, filter(sarif.can_hold_fix, findings))
        return sarif.render(outcome.result, findings, fixes, prefix, origin.home_page())
    if name == "github":
        return annotations.render(findings, prefix)
    return findings_markdown.render(outcome, shown, Site(prefix))


def of_report(name: str, account: Account, prefix: str = "", url: str = "") -> str:
    if name == "github":
        return of_check(name, account.outcome, Severity.WARNING, prefix)
    if name == "markdown":
        return bill_markdown.render(account, Site(prefix, url))
    plan = fix.plan(account.outcome.project, account.outcome.result.findings)
    mending = pr_comment.Mending(len(plan.applied), plan.saved, diff.render(plan))
    return pr_comment.render(account, Site(prefix, url), mending)
