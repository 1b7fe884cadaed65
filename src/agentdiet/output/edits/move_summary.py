"""What `move` and the script of `slim` do, in words."""

from agentdiet.common.wording import counted, listed
from agentdiet.findings import Move
from agentdiet.output.edits import plan_summary, route_text
from agentdiet.output.terminal import line_start, printable
from agentdiet.rewrite.fix import trial
from agentdiet.rewrite.move import stubs
from agentdiet.rewrite.plan.route import Route
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rules.excerpts import Excerpt


def of_move(plan: Plan, excerpt: Excerpt, move: Move, is_written: bool) -> str:
    (finding,) = plan.applied
    fix = trial.fix_of(finding)
    done = [printable(f"{'Done' if is_written else 'Planned'}: {fix.title}. {fix.caveat}".strip())]
    if agents := plan.newcomers(finding):
        done.append(plan_summary.newcomers(agents))
    notes = []
    if fix.moves_to and not move.keeps_essentials and (orders := stubs.prohibitions(excerpt)):
        lines = (str(excerpt.document.text.position(order.span.start)[0]) for order in orders)
        notes.append(
            f"A prohibition moves too, from line {listed(lines)}. "
            "`--keep-essentials` keeps such lines loaded."
        )
    if not (move.when or move.description or move.folder or move.globs):
        notes.append("Only its heading tells an agent when to open it; `--when` can say more.")
    return plan_summary.render(plan, is_written, done, notes)


def of_route(route: Route, is_written: bool) -> str:
    refused = [f"Left out {counted(len(route.refused), 'step')}:"] if route.refused else []
    for command, reason in route.refused:
        refused += [f"  {printable(command)}", f"    {line_start(reason)}."]
    verdict, others = [route_text.verdict(route)], plan_summary.losers(route.losers)
    return plan_summary.render(route.plan, is_written, verdict, refused, others)
