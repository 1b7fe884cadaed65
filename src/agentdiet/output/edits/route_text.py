"""A route in words, and as a shell script."""

from collections.abc import Sequence

from agentdiet.common.groups import group_by
from agentdiet.common.wording import counted
from agentdiet.engine.token_usage import GRADES, grade
from agentdiet.output.terminal import printable
from agentdiet.rewrite.plan.route import Route, RouteStep


def goal(route: Route) -> str:
    """As in "grade B" or "3,000 tokens"."""
    is_grade = any(route.target == most for most, _ in GRADES)
    return f"grade {grade(route.target)}" if is_grade else counted(route.target, "token")


def title(route: Route) -> str:
    return f"{'Route to' if route.is_reached else 'Towards'} {goal(route)}"


def effect(step: RouteStep) -> str:
    """As in "codex, cursor -1,200; copilot -900"."""
    alike = sorted(group_by(step.effects, lambda change: change.growth).items())
    return "; ".join(f"{', '.join(c.name for c in same)} {growth:+,}" for growth, same in alike)


def verdict(route: Route) -> str:
    """Where the steps lead, and whether that is the target."""
    if route.start <= route.target:
        return f"At {counted(route.start, 'token')} a turn, this already meets {goal(route)}."
    them = f"These {len(route.steps)} steps take" if route.steps[1:] else "This step takes"
    way = f"{them} the headline from {route.start:,} to {route.end:,} (grade {grade(route.end)}). "
    if route.is_reached:
        return f"{way}To choose more, run `agentdiet slim --edit`, or `--plan` for your agent."
    more = "" if route.is_complete else "`agentdiet slim` looks for more such steps. "
    rest = (
        f"For {goal(route)}, {counted(route.end - route.target, 'more token')} must go, and that "
        "takes a reader's choice: run `agentdiet slim --edit`, or tell your agent to run "
        "`agentdiet slim --plan` and do what it says."
    )
    return way * bool(route.steps) + more + rest


def script(route: Route, flags: Sequence[str] = ()) -> str:
    if not route.steps:
        return ""
    lines = [
        f"# The route to {goal(route)}. Run it from the root of the repository.",
        "# Delete any step that you disagree with. Figures are tokens on every turn.",
        "set -e",
    ]
    for number, step in enumerate(route.steps, 1):
        own = [flag for flag in flags if f" {flag.split()[0]} " not in step.command]
        lines += ["", f"# {number}. {printable(step.reason)}", f"#    {effect(step)}"]
        lines.append(" ".join([step.command, *own, "--write"]))
    return "\n".join(lines) + "\n"
