"""What to do next: the patch, the worst findings, and the route to a better grade."""

import base64
from collections.abc import Collection, Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Fix, Severity
from agentdiet.output import route_text
from agentdiet.output.html import findings
from agentdiet.output.html.tags import Content, Markup, path, prose, scrolling, section, tag
from agentdiet.output.report_data import ReportData
from agentdiet.rewrite import git_patch
from agentdiet.rewrite.planner import Plan
from agentdiet.rewrite.route import Route, RouteStep
from agentdiet.wording import counted

MAX_NAMED_FINDINGS = 3
MAX_NAMED_CHANGES = 4
MAX_DIFF_LINES = 2_000
_DIFF_STYLES = {"+": "added", "-": "removed", "@": "note", "d": "head"}


def render(report: ReportData, plan: Plan, fixed: Collection[str]) -> Markup:
    left = [
        found
        for found in by_weight(report.outcome.findings)
        if found.severity > Severity.INFO and found.fingerprint not in fixed
    ]
    steps = list(filter(None, (_patch(plan), _by_hand(left, bool(plan.applied)))))
    return section(
        "What to do next",
        "",
        None if steps else tag("p", _why_nothing(report)),
        tag("ol.steps", steps, _route(report.route) if report.route else None),
        id="next",
    )


def _why_nothing(report: ReportData) -> str:
    result = report.outcome.result
    if result.gaps or result.crashes:
        return "The check is incomplete. What could be checked has no errors or warnings."
    if not report.usage.files:
        return "No instruction files were found. Most agents read an AGENTS.md at the root."
    return f"There are no {'new ' * bool(report.outcome.before)}errors or warnings to fix."


def _step(title: str, *content: Content, id: str | None = None) -> Markup:
    return tag("li", tag("h3", title), content, id=id)


def _patch(plan: Plan) -> Markup | None:
    if not plan.applied:
        return None
    saved = f" and saves up to {counted(plan.saved, 'token')} a turn" * bool(plan.saved)
    diff = git_patch.render(plan)
    data = base64.b64encode(diff.encode(errors="surrogateescape")).decode()
    href = f"data:text/x-diff;base64,{data}"
    items = list(dict.fromkeys(_change(f.place.path, f.fix) for f in plan.applied if f.fix))
    if more := items[MAX_NAMED_CHANGES:]:
        items[MAX_NAMED_CHANGES:] = [tag("li", f"And {len(more):,} more.")]
    return _step(
        f"Apply the patch: it fixes {counted(len(plan.applied), 'finding')}{saved}",
        tag("p.note", "It is proven to lose no instruction for any agent."),
        tag(
            "p.action",
            tag("a.button", "Download fix.patch", href=href, download="fix.patch"),
            tag("span", prose("Run `git apply fix.patch`, or `agentdiet fix --write`.")),
        ),
        tag("ul.changes", items),
        tag("details", tag("summary", "Show the diff"), _preview(diff)),
        id="fixes",
    )


def _change(file: str, fix: Fix) -> Markup:
    return tag("li", path(file), ": ", prose(f"{fix.title}. {fix.caveat}"))


def _preview(diff: str) -> Markup:
    lines = [line.removesuffix("\r") for line in diff.removesuffix("\n").split("\n")]
    shown = [tag(f"span.{_DIFF_STYLES.get(x[:1], '')}", x) for x in lines[:MAX_DIFF_LINES]]
    if more := lines[MAX_DIFF_LINES:]:
        shown.append(tag("span.note", f"and {counted(len(more), 'more line')}"))
    return scrolling("The diff", tag("pre.diff", shown))


def _by_hand(left: list[Finding], has_patch: bool) -> Markup | None:
    if not left:
        return None
    title = f"Fix {counted(len(left), 'more ' * has_patch + 'problem')} by hand"
    more = left[MAX_NAMED_FINDINGS:]
    rest = tag("p", tag("a", f"And {len(more):,} more", href="#findings")) if more else None
    return _step(title, tag("ul.worst", _named(left[:MAX_NAMED_FINDINGS])), rest)


def _named(worst: list[Finding]) -> Iterator[Markup]:
    for found in worst:
        where = path(f"{found.place.path}:{found.place.line}")
        link = tag("a", where, href=f"#{findings.anchor(found, 'finding')}")
        label = found.severity.label
        yield tag(
            f"li.{label}", tag("span.level", label), " ", link, tag("p", prose(found.message))
        )


def _route(route: Route) -> Markup:
    title = f"{'Reach' if route.is_reached else 'Work towards'} {route_text.goal(route)}"
    how = "Each command prints its diff, and applies it if you add `--write`."
    return _step(
        title,
        tag("p", prose(route_text.verdict(route))),
        (tag("ol.route", map(_route_step, route.steps)), tag("p.note", prose(how)))
        if route.steps
        else None,
        id="route",
    )


def _route_step(step: RouteStep) -> Markup:
    alike: dict[int, list[str]] = {}
    for change in step.effects:
        alike.setdefault(change.growth, []).append(change.name)
    effects = "; ".join(f"{n:+,} tokens for {agent_titles(alike[n])}" for n in sorted(alike))
    return tag(
        "li",
        tag("pre.source.command", step.command),
        tag("p.note", tag("strong", f"{effects}."), " ", prose(step.reason)),
    )
