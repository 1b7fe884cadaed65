"""The formats for GitHub, as `check`, the report and the Action ask for them."""

from agentdiet.engine.compare import Outcome
from agentdiet.findings import Severity
from agentdiet.report import annotations, bill_markdown, findings_markdown, pr_comment
from agentdiet.report.account import Account
from agentdiet.report.findings_markdown import Site


def of_check(name: str, outcome: Outcome, shown: Severity, prefix: str = "") -> str:
    findings = [found for found in outcome.findings if found.severity >= shown]
    if name == "sarif":
        from agentdiet.report import sarif

        return sarif.render(outcome.result, findings, (), prefix)
    if name == "github":
        return annotations.render(findings, prefix)
    return findings_markdown.render(outcome, shown, Site(prefix))


def of_report(name: str, account: Account, prefix: str = "", url: str = "") -> str:
    site = Site(prefix, url)
    if name == "github":
        return of_check(name, account.outcome, Severity.WARNING, site.prefix)
    if name == "markdown":
        return bill_markdown.render(account, site)
    return pr_comment.render(account, site, pr_comment.Mending())
