"""The formats for GitHub, as `check`, the report and the Action ask for them."""

from agentdiet.engine import fix
from agentdiet.engine.check import Result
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
    return pr_comment.render(account, Site(prefix, url), _mending(account.outcome.result))


def _mending(result: Result) -> pr_comment.Mending:
    plan = fix.plan(result.project, result.findings)
    touched = filter(None, map(result.project.library.get, plan.changes))
    # A hunk can hold a part of a key, or a binary patch all of it, where no mask would find it.
    is_private = any(document.text.credentials for document in touched)
    return pr_comment.Mending(
        len(plan.applied), plan.saved, "" if is_private else diff.render(plan)
    )
