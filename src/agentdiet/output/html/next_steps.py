"""What to do next: first the worst findings and the largest savings, then the remedies."""

from collections.abc import Mapping, Sequence

from agentdiet.common.wording import counted
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Severity
from agentdiet.output.html import downloads, findings
from agentdiet.output.html.model import Caveats, Remedies
from agentdiet.output.html.tags import Markup, path, prose, section, step, tag
from agentdiet.output.report.report_data import ReportData
from agentdiet.review import standing, stored
from agentdiet.rewrite.plan.route import MIN_SAVING

MAX_NAMED = 3
_WHAT_REVIEW_ADDS = (
    "`agentdiet review` has your own coding agent check each statement against the code, and so "
    "finds false ones that no rule can."
)


def render(report: ReportData, remedies: Remedies, caveats: Caveats) -> Markup:
    problems = [f for f in by_weight(report.outcome.findings) if f.severity > Severity.INFO]
    savings, fixes = largest_savings(report), remedies.fixes
    worst = [found for found in problems if found not in savings]
    steps = (
        _worst(worst, len(problems)) if worst else None,
        step("The largest savings", _named(savings, report.offers), id="savings")
        if savings
        else None,
        downloads.patch(fixes, remedies.is_lone_file) if fixes and fixes.applied else None,
        downloads.slimming(report.route, remedies.slim_plan),
        _review(report),
    )
    return section(
        "What to do next",
        "",
        None if problems else tag("p", _why_no_problems(report, caveats)),
        tag("ol.steps", steps),
        (tag("p.note.caveat", prose(sentence)) for sentence in remedies.left_out),
        id="next",
    )


def largest_savings(report: ReportData) -> list[Finding]:
    """Whatever their severity: a large saving is often `info`, since it takes a choice."""
    agents = set(report.outcome.project.counted_agents)
    found = (f for f in report.outcome.findings if agents.intersection(f.agents))
    large = (finding for finding in found if finding.saving >= MIN_SAVING)
    return sorted(large, key=lambda finding: -finding.saving)[:MAX_NAMED]


def _why_no_problems(report: ReportData, caveats: Caveats) -> str:
    result = report.outcome.result
    if result.crashes or not caveats.is_whole(result):
        return "The check is incomplete, so there may be faults that it could not find."
    if not any(row.tokens for row in report.usage.files):
        return "No instruction files were found. Most agents read an AGENTS.md at the root."
    return f"There are no {'new ' * bool(report.outcome.before)}errors or warnings to fix."


def _worst(worst: list[Finding], count: int) -> Markup:
    rest = tag("p.all", tag("a", f"See all {count:,}", href="#findings")) if count > 1 else None
    return step("The worst findings", _named(worst[:MAX_NAMED], {}), rest, id="worst")


def _review(report: ReportData) -> Markup | None:
    project = report.outcome.project
    if stored.FILE not in project.snapshot.tree.files:
        title = "Have the statements reviewed"
        return step(title, tag("p", prose(_WHAT_REVIEW_ADDS))) if project.documents else None
    if not project.config.runs("review/false"):
        return None
    review = standing.of(project)
    found = [f for f in by_weight(report.outcome.findings) if f.family == "review"]
    counts = (len(review.standing), review.ended, len(review.undecided))
    states = ("Still standing", "Corrected or outdated", "Not checked")
    tally = " ".join(f"{state}: {n:,}." for state, n in zip(states, counts, strict=True) if n)
    summary = f"`{stored.FILE}` has {counted(sum(counts), 'answer')}. {tally}"
    is_damaged = any(gap.path == stored.FILE for gap in review.gaps)
    return step(
        "The stored review",
        tag("p", prose(f"`{stored.FILE}` could not be read." if is_damaged else summary)),
        _named(found[:MAX_NAMED], {}),
        tag("p.note", prose(_WHAT_REVIEW_ADDS)),
        id="review",
    )


def _named(named: Sequence[Finding], offers: Mapping[str, str]) -> Markup:
    return tag("ul.named", (_item(found, offers.get(found.fingerprint)) for found in named))


def _item(found: Finding, offer: str | None) -> Markup:
    where = path(f"{found.place.path}:{found.place.line}")
    return tag(
        f"li.{found.severity.label}",
        tag("span.level", found.severity.label),
        tag("a", where, href=f"#{findings.anchor(found, 'finding')}"),
        tag("p", prose(found.message)),
        tag("details", tag("summary", "What a command can do"), tag("p", prose(offer)))
        if offer
        else None,
    )
