"""Carries out all the steps of a plan in memory, and proves the end state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents.model import ProblemKind
from agentdiet.agents.registry import AGENTS
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Span
from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.findings import Action, Deferral, Fix
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.move import moves
from agentdiet.rewrite.patch import Obstacle, Patch
from agentdiet.rewrite.plan import removing, steps
from agentdiet.rewrite.plan.steps import PlanStep, Problem
from agentdiet.rewrite.proof import harms
from agentdiet.rewrite.proof.delivery import State
from agentdiet.rewrite.proof.harms import Claims, Harm, Proof
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.proof.tracing import TraceKind
from agentdiet.rewrite.text import splice

_REMOVING = (Action.MERGE, Action.DROP)


class Dropped(NamedTuple):
    """A passage that these agents no longer get as it stood."""

    path: str
    line: int
    text: str  # as it is written
    agents: tuple[str, ...]
    is_regrouped: bool  # they get the same words under something else


class AppliedPlan(NamedTuple):
    plan: Plan
    steps: dict[int, tuple[PlanStep, Fix]]  # by number, each with what it does by itself
    dropped: list[Dropped]


def applied(
    project: Project, name: str, source: str, obstacle: Obstacle | None = None
) -> AppliedPlan:
    """Raises `UserError` with every problem of the plan, if it has any."""
    wanted, problems = steps.read(project, name, source)
    ready: dict[int, tuple[PlanStep, Fix]] = {}
    for step in wanted:
        try:
            ready[step.number] = step, _alone(project, step, obstacle)
        except UserError as error:
            problems.append(step.problem(str(error)))
    try:
        plan = _together(project, list(ready.values()))
    except (UserError, Unreadable) as error:
        raise PlanError(name, [*problems, Problem(0, "", str(error))]) from None
    found = list(_problems(plan, [step for step, _ in ready.values()]))
    # What no one step causes may only be the effect of leaving the wrong ones out.
    if problems := [*problems, *(p for p in found if p.step or not problems)]:
        raise PlanError(name, problems)
    return AppliedPlan(plan, ready, _dropped(plan.proofs[0]))


class PlanError(UserError):
    def __init__(self, name: str, problems: list[Problem]) -> None:
        super().__init__(f"{name} cannot be applied, and nothing was changed")
        self.problems = sorted(problems)


def _alone(project: Project, step: PlanStep, obstacle: Obstacle | None) -> Fix:
    if step.move.action in _REMOVING:
        fix = removing.fix(project, [step])
        token = (patch.touch(project, path) for path in fix.moves_to)
        checked = fix._replace(edits=(*fix.edits, *splice.outside(fix.edits, token)))
    else:
        checked = fix = moves.fix(project, [step.move])
    if step.target and step.move.action is Action.MERGE:
        moves.refuse_if_fixed(project, step.target)
    for objection in patch.objections(project, patch.completed(project, checked), obstacle):
        raise UserError(f'{objection}; choose another place, or "keep"')
    return fix


def _together(project: Project, ready: Sequence[tuple[PlanStep, Fix]]) -> Plan:
    """Merges come before moves, so that a section takes along what was merged into it."""
    every = [step for step, _ in ready]
    removals = [step for step in every if step.move.action in _REMOVING]
    others = [step for step in every if step.move.action not in _REMOVING]
    in_place = [step for step in others if moves.is_in_place(project, step.excerpt, step.move)]
    cutting = removing.fix(project, removals)
    first = [cutting, _outside(cutting, moves.fix(project, [step.move for step in in_place]))]
    state = _State(project)
    state.edit(first)
    for step in (step for step in removals if step.move.action is Action.MERGE):
        assert step.target
        target = removing.found_again(
            step.target, state.now.store[step.target.document.path], removals
        )
        state.write({target.document.path: removing.joined(project, step, *target)})
    state.write(removing.rewired(project, state.now, removals))
    later = []
    for step in (step for step in others if step not in in_place):
        excerpt = removing.found_again(step.excerpt, state.now.store[step.move.path], removals)
        later.append(step.move._replace(heading=excerpt.move(Action.KEEP).heading))
    state.edit([moves.fix(state.now, later)])
    proof = Proof(
        project, state.now, _claims(project, ready, first, state.patch), project.counted_agents
    )
    return Plan(project, state.now, [], [], *state.patch, (proof,))


def _outside(cutting: Fix, fix: Fix) -> Fix:
    edits, rewordings = (
        splice.outside(cutting.edits, each) for each in (fix.edits, fix.rewordings)
    )
    return fix._replace(edits=(*edits,), rewordings=(*rewordings,))


def _claims(
    project: Project, ready: Sequence[tuple[PlanStep, Fix]], first: list[Fix], whole: Patch
) -> Claims:
    claims = Claims(path for path in whole.changes if project.snapshot.exists(path))
    claims.joins_texts = True
    for fix in first:
        claims.add(project, fix._replace(defers=()), project.counted_agents)
    landing = tuple(h for _, fix in ready for deferral in fix.defers for h in deferral.headings)
    for step, fix in ready:
        if step.move.action is Action.DROP:
            claims.dropped += moves.deferrals(step.excerpt, ())
        elif step.move.action is Action.MERGE:
            headings = (*removing.interchangeable(step), *landing)
            claims.deferrals += moves.deferrals(step.excerpt, headings)
        claims.deferrals += fix.defers
    # A heading over nothing may go. What stood under it is proven by itself.
    for document in {s.excerpt.document for s, _ in ready if s.move.action in _REMOVING}:
        sections = document.markdown.sections
        claims.dropped += [Deferral(document.path, s.start, s.body.start) for s in sections]
    return claims


class _State:
    """The repository as the steps so far have left it."""

    def __init__(self, project: Project) -> None:
        self.before = self.now = project
        self.patch = Patch({}, {})

    def edit(self, fixes: list[Fix]) -> None:
        self._take(patch.of(self.now, (patch.completed(self.now, fix) for fix in fixes)))

    def write(self, texts: dict[str, str | None]) -> None:
        self._take(Patch(patch.encoded(self.now, texts), {}))

    def _take(self, later: Patch) -> None:
        self.patch = self.patch.then(later, self.before)
        self.now = patch.applied(self.before, self.patch)
        # An agent stays in use although the file that showed it is gone.
        self.now.in_use = self.before.in_use


def _problems(plan: Plan, every: list[PlanStep]) -> Iterator[Problem]:
    by_cause: dict[tuple[str, int] | None, list[Harm]] = {}
    for harm in plan.proofs[0].harms():
        by_cause.setdefault(harm.cause and harm.cause[:2], []).append(harm)
    by_place = {moves.deferrals(step.excerpt, ())[0][:2]: step for step in every}
    for cause, found in by_cause.items():
        said = harms.described(found)
        step = by_place.get(cause) if cause else None
        remedy = 'name a smaller part of it, choose another action, or "keep" it'
        yield step.problem(f"{said}; {remedy}") if step else Problem(0, "", said)
    for agent in plan.before.counted_agents:
        was, now = (
            {p.path: p.reason for p in state.loaders[agent].problems if p.kind is ProblemKind.CUT}
            for state in (plan.before, plan.after)
        )
        for path in now.keys() - was.keys():
            cut = f"{AGENTS[agent].title} would cut {path}: {now[path]}"
            yield Problem(0, "", f"{cut}; move more text out of that file, or merge less into it")


def _dropped(proof: Proof) -> list[Dropped]:
    """With the text that no agent was sent before, so that nothing is deleted unseen."""
    state = State(proof.before, proof.after, proof.claims.corrections)
    losers: dict[tuple[str, bool, Span], list[str]] = {}
    sent: set[tuple[str, Span]] = set()
    for tracer in proof.tracers() if proof.claims.dropped else ():
        for load in tracer.changed_loads():
            sent.update(delivery.place for delivery in tracer.old.deliveries(load))
            for kind, old, _ in tracer.traces(load):
                is_gone = kind in (TraceKind.MISSING, TraceKind.REGROUPED) and not load.entry
                if is_gone and harms.is_dropped(tracer, proof.claims, old):
                    key = load.path, kind is TraceKind.REGROUPED, old.passage.span
                    losers.setdefault(key, []).append(load.agent)
    for path, start, end, _ in proof.claims.dropped:
        had, now = state.document(path), proof.after.store.get(path)
        left = now.cached(_texts) if now else set()
        own = passages.within(had, state.offset(path, start), state.offset(path, end))
        losers |= {
            (path, False, p.span): []
            for p in own
            if (path, p.span) not in sent and p.text not in left
        }
    return [
        _quoted(state.document(path), span, agents, is_regrouped)
        for (path, is_regrouped, span), agents in sorted(losers.items())
    ]


def _texts(document: Document) -> set[str]:
    return {passage.text for passage in passages.of(document)}


def _quoted(document: Document, span: Span, agents: list[str], is_regrouped: bool) -> Dropped:
    start = document.text.line_at(span.start).start
    line, text = document.text.position(start)[0], document.content[start : span.end].rstrip()
    return Dropped(document.path, line, text, tuple(dict.fromkeys(agents)), is_regrouped)
