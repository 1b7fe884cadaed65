"""The formats for GitHub and GitLab, as `check`, the report and the Action ask for them."""

from agentdiet.engine.compare import Outcome
from agentdiet.findings import Severity
from agentdiet.output.edits import git_patch
from agentdiet.output.findings import annotations, findings_markdown, gitlab
from agentdiet.output.findings.findings_markdown import Site
from agentdiet.output.report import pr_comment, report_markdown
from agentdiet.output.report.report_data import ReportData, safe_fixes, with_advice
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.fix import planner


def of_check(name: str, outcome: Outcome, shown: Severity, prefix: str = "") -> str:
    findings = [found for found in outcome.findings if found.severity >= shown]
    if name == "sarif":
        from agentdiet.output.findings import sarif
        from agentdiet.repository import origin

        fixes = planner.each_alone(outcome.project, filter(sarif.can_hold_fix, findings))
        return sarif.render(outcome.result, findings, fixes, prefix, origin.home_page())
    if name == "gitlab":
        return gitlab.render(findings, prefix)
    if name == "github":
        return annotations.render(findings, prefix)
    return findings_markdown.render(outcome, shown, Site(prefix))


def of_report(name: str, report: ReportData, prefix: str = "", url: str = "") -> str:
    if name == "github":
        return of_check(name, report.outcome, Severity.WARNING, prefix)
    report = with_advice(report)
    if name == "markdown":
        return report_markdown.render(report, Site(prefix, url))
    report = report._replace(comparison=report.comparison or comparing.of_outcome(report.outcome))
    plan = safe_fixes(report.outcome)
    offer = pr_comment.FixOffer(len(plan.applied), plan.saved, git_patch.render(plan))
    return pr_comment.render(report, Site(prefix, url), offer)
