"""What a plan does and what it leaves, in words."""

from collections.abc import Iterator

from agentdiet.common.wording import counted
from agentdiet.findings import Finding
from agentdiet.output.edits import plan_summary
from agentdiet.output.terminal import line_start, printable
from agentdiet.rewrite.fix.planner import Unlocked
from agentdiet.rewrite.proof.result import Plan


def fixes(count: int, kind: str = "") -> str:
    return " ".join(filter(None, [f"{count:,}", kind, "fix" if count == 1 else "fixes"]))


def headline(count: int, saved: int) -> str:
    """As in "3 safe fixes save 1,200 tokens a turn"."""
    if saved <= 0:
        return f"{fixes(count, 'safe')} {'is' if count == 1 else 'are'} ready"
    verb = "saves" if count == 1 else "save"
    return f"{fixes(count, 'safe')} {verb} {counted(saved, 'token')} a turn"


def render(plan: Plan, is_written: bool, held: list[Finding], unlocked: Unlocked | None) -> str:
    """`held` are the moves that were not asked for."""
    done, next_steps = _applied(plan, is_written), _next_steps(plan, held, unlocked)
    return plan_summary.render(
        plan, is_written, done, _skipped(plan, is_written), next_steps=next_steps
    )


def _applied(plan: Plan, is_written: bool) -> Iterator[str]:
    if not plan.applied:
        yield "There is no safe fix to apply."
        return
    files = counted(len(plan.changes) - len(plan.renames), "file")
    yield f"{'Applied' if is_written else 'Would apply'} {fixes(len(plan.applied))} to {files}:"
    for finding in plan.applied:
        yield _line(finding)
        if finding.family == "review":
            yield from _judgement(finding)
        if finding.fix and finding.fix.caveat:
            yield f"    {finding.fix.caveat}"
        if agents := plan.newcomers(finding):
            yield f"    {plan_summary.newcomers(agents)}"


def _judgement(finding: Finding) -> Iterator[str]:
    """Nothing proves a reader right, so whoever approves must see the reason and the evidence."""
    yield f"    {printable(finding.message)}"
    for place, note in finding.related:
        yield f"    see {printable(place.path)}:{place.line}: {printable(note)}"


def _skipped(plan: Plan, is_written: bool) -> Iterator[str]:
    """At their places in the files as the user will find them."""
    if plan.skipped:
        yield f"Skipped {fixes(len(plan.skipped))}:"
    for finding, reason, _, first_place in sorted(plan.skipped, key=lambda s: s.finding.place):
        yield _line(
            finding if is_written or not first_place else finding._replace(place=first_place)
        )
        yield f"    {line_start(reason)}."


def _next_steps(plan: Plan, held: list[Finding], unlocked: Unlocked | None) -> Iterator[str]:
    if unlocked:
        agents, more = unlocked
        saving = f", saving {counted(more.saved, 'token')} a turn" if more.saved else ""
        yield (
            f"If no other agent is used here, `--agents {','.join(agents)}` (or `agents` in the "
            f"config) unlocks {fixes(len(more.applied), 'more')}{saving}."
        )
    if held:
        yield (
            f"`--move` also tries to move {counted(len(held), 'section')} into folders or "
            "skills. `agentdiet slim` shows what moves would save."
        )


def _line(finding: Finding) -> str:
    assert finding.fix
    where = f"{line_start(finding.place.path)}:{finding.place.line}"
    return f"  {where}: {printable(finding.fix.title)} [{finding.rule}]"
