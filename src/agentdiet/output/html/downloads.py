"""The steps that come with a file: the patch, and the route with the plan of `slim`."""

import base64

from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths
from agentdiet.common.wording import counted
from agentdiet.findings import Fix
from agentdiet.output.edits import git_patch, route_text
from agentdiet.output.html.tags import Markup, path, prose, scrolling, step, tag
from agentdiet.rewrite.plan.route import Route, RouteStep
from agentdiet.rewrite.proof.result import Plan

MAX_NAMED_CHANGES = 4
MAX_DIFF_LINES = 2_000
_DIFF_STYLES = {"+": "added", "-": "removed", "@": "note", "d": "head"}


def patch(plan: Plan, is_lone_file: bool) -> Markup:
    saved = f" and saves up to {counted(plan.saved, 'token')} a turn" * bool(plan.saved)
    diff = git_patch.render(plan)
    items = list(dict.fromkeys(_change(f.place.path, f.fix) for f in plan.applied if f.fix))
    if more := items[MAX_NAMED_CHANGES:]:
        items[MAX_NAMED_CHANGES:] = [tag("li", f"And {len(more):,} more.")]
    if is_lone_file:
        [(file, data)] = plan.changes.items()
        action = _download(paths.name(file), data or b"", "Put it in the place of yours.")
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


def slimming(route: Route | None, slim_plan: str) -> Markup | None:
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
