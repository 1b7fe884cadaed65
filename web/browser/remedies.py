"""The steps that add advice to a report."""

from typing import NamedTuple

from agentdiet.output.html import page, summary
from agentdiet.output.html.model import Caveats, Remedies
from agentdiet.output.report.report_data import ReportData, with_advice
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.text import anchors


class Draft(NamedTuple):
    report: ReportData
    caveats: Caveats
    remedies: Remedies

    @property
    def is_graded(self) -> bool:
        return summary.is_graded(self.report, self.caveats)


def with_slim_plan(draft: Draft) -> Draft:
    text = page.slim_plan(draft.report) if draft.is_graded else ""
    return draft._replace(remedies=draft.remedies._replace(slim_plan=text))


def with_fixes(draft: Draft) -> Draft:
    outcome = draft.report.outcome
    plan = planner.plan(outcome.project, outcome.result.findings)
    if draft.remedies.is_lone_file and plan.applied and not _stays_within_its_file(plan):
        return withheld(draft, "the other files of the repository")
    report, remedies = draft.report._replace(plan=plan), draft.remedies._replace(fixes=plan)
    return Draft(report, draft.caveats, remedies)


def with_savings(draft: Draft) -> Draft:
    if not draft.is_graded:
        return draft
    return draft._replace(report=page.with_savings(with_advice(draft.report)))


def withheld(draft: Draft, unseen: str) -> Draft:
    if not any(finding.fix for finding in draft.report.outcome.findings):
        return draft
    what = "No savings are worked out" if draft.remedies.fixed else "No patch is offered"
    note = (
        f"{what}, since the proof would rest on {unseen}, which this page cannot see. "
        "Run `agentdiet fix` and `agentdiet slim` in the repository."
    )
    return draft._replace(remedies=draft.remedies._replace(left_out=(note,)))


def _stays_within_its_file(plan: Plan) -> bool:
    """It keeps its name and every heading, so no link from another file can break."""
    [path] = plan.before.snapshot.tree.files
    before, after = (anchors.of(project.store.get(path)) for project in (plan.before, plan.after))
    return list(plan.changes) == [path] and bool(plan.changes[path]) and before <= after
