"""What to do next: first the worst findings and the largest savings, then the remedies."""

import base64
from collections.abc import Mapping, Sequence

from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths
from agentdiet.common.wording import counted
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Fix, Severity
from agentdiet.output.edits import git_patch, route_text
from agentdiet.output.html import findings
from agentdiet.output.html.model import Caveats, Remedies
from agentdiet.output.html.tags import Markup, path, prose, scrolling, section, step, tag
from agentdiet.output.report.report_data import ReportData
from agentdiet.review import standing, stored
from agentdiet.rewrite.plan.route import MIN_SAVING, Route, RouteStep
from agentdiet.rewrite.proof.result import Plan

MAX_NAMED = 3
MAX_NAMED_CHANGES = 4
MAX_DIFF_LINES = 2_000
_DIFF_STYLES = {"+": "added", "-": "removed", "@": "note", "d": "head"}
_WHAT_REVIEW_ADDS = (
    "`agentdiet review` has your own coding agent check each statement against the code, and so "
    "finds false ones that no rule can."
)


def render(report: ReportData, remedies: Remedies, caveats: Caveats) -> Markup:
    problems = [f for f in by_weight(report.outcome.findings) if f.severity > Severity.INFO]
    savings, fixes = largest_savings(report), remedies.fixes
    largest = step("The largest savings", _named(savings, report.offers), id="savings")
    worst = [found for found in problems if found not in savings]
    steps = (
        _worst(worst, len(problems)) if worst else None,
        largest if savings else None,
        _patch(fixes, remedies.is_lone_file) if fixes and fixes.applied else None,
        _slimming(report.route, remedies.slim_plan),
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
        offer and tag("details", tag("summary", "What a command can do"), tag("p", prose(offer))),
    )


def _patch(plan: Plan, is_lone_file: bool) -> Markup:
    saved = f" and saves up to {counted(plan.saved, 'token')} a turn" * bool(plan.saved)
    diff = git_patch.render(plan)
    items = list(dict.fromkeys(_change(f.place.path, f.fix) for f in plan.applied if f.fix))
    if more := items[MAX_NAMED_CHANGES:]:
        items[MAX_NAMED_CHANGES:] = [tag("li", f"And {len(more):,} more.")]
    if is_lone_file:
        [(file, data)] = plan.changes.items()
        action = _download(paths.name(file), data or b"", "Put it in the place of yours.")
    elif diff.startswith(git_patch.STARRED):
        action = tag("p", prose("Run `agentdiet fix --write`. A patch would show a password."))
    else:
        how = "In the repository's root, run `git apply fix.patch`, or `agentdiet fix --write`."
        action = _download("fix.patch", diff.encode(errors="surrogateescape"), how)
    title = "Take the corrected file" if is_lone_file else "Apply the patch"
    return step(
        f"{title}: it fixes {counted(len(plan.applied), 'finding')}{saved}",
        tag("p.note", "It is proven to lose no instruction for any agent in use."),
        action,
        tag("ul.changes", items),
        tag("details", tag("summary", "Show the diff"), _preview(diff)),
        id="fixes",
    )


def _slimming(route: Route | None, slim_plan: str) -> Markup | None:
    how = (
        "It has a step for each text that is sent on every turn. You or your agent say which to "
        "keep, move or drop, and `agentdiet slim --apply plan.toml` shows the result."
    )
    plan = _download("plan.toml", slim_plan.encode(errors="replace"), how) if slim_plan else None
    if not route:
        return plan and step("Choose what to send less often", plan, id="route")
    note = "Each command prints its diff, and applies it if you add `--write`."
    steps = tag("ol.route", map(_route_step, route.steps)), tag("p.note", prose(note))
    return step(
        f"{'Reach' if route.is_reached else 'Work towards'} {route_text.goal(route)}",
        tag("p", prose(route_text.verdict(route))),
        steps if route.steps else None,
        plan,
        id="route",
    )


def _download(name: str, data: bytes, how: str) -> Markup:
    href = f"data:application/octet-stream;base64,{base64.b64encode(data).decode()}"
    button = tag("a.button", f"Download {name}", href=href, download=name)
    return tag("p.action", button, tag("span", prose(how)))


def _change(file: str, fix: Fix) -> Markup:
    return tag("li", path(file), ": ", prose(f"{fix.title}. {fix.caveat}"))


def _preview(diff: str) -> Markup:
    lines = [line.removesuffix("\r") for line in diff.removesuffix("\n").split("\n")]
    shown = [tag(f"span.{_DIFF_STYLES.get(x[:1], '')}", x) for x in lines[:MAX_DIFF_LINES]]
    if more := lines[MAX_DIFF_LINES:]:
        shown.append(tag("span.note", f"and {counted(len(more), 'more line')}"))
    return scrolling("The diff", tag("pre.diff", shown))


def _route_step(taken: RouteStep) -> Markup:
    alike: dict[int, list[str]] = {}
    for change in taken.effects:
        alike.setdefault(change.growth, []).append(change.name)
    effects = "; ".join(f"{n:+,} tokens for {agent_titles(alike[n])}" for n in sorted(alike))
    return tag(
        "li",
        tag("pre.source.command", taken.command),
        tag("p.note", tag("strong", f"{effects}."), " ", prose(taken.reason)),
    )
