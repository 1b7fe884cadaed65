"""Carries out all the steps of a plan in memory, and proves the end state."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents.registry import AGENTS
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import passages
from agentdiet.documents.document import Document
from agentdiet.findings import Action, Deferral, Fix, Move
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.move import moves
from agentdiet.rewrite.patch import Obstacle, Patch
from agentdiet.rewrite.plan import removing, steps
from agentdiet.rewrite.plan.steps import PlanStep, Problem
from agentdiet.rewrite.proof import harms
from agentdiet.rewrite.proof.delivery import State, cuts
from agentdiet.rewrite.proof.harms import Claims, Proof
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.proof.tracing import TraceKind
from agentdiet.rewrite.text import splice
from agentdiet.rules.excerpts import Excerpt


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
    if step.removes:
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
    removals = [step for step, _ in ready if step.removes]
    others = (step for step, _ in ready if not step.removes)
    is_in_place = group_by(others, lambda step: moves.is_in_place(project, step.excerpt, step.move))
    cutting = removing.fix(project, removals)
    in_place = moves.fix(project, [step.move for step in is_in_place.get(True, ())])
    first = [cutting, _outside(cutting, in_place)]
    state = _State(project, removals)
    state.edit(first)
    for step in removals:
        if step.target and step.move.action is Action.MERGE:
            there, section = state.found_again(step.target)
            state.write({there.path: removing.joined(project, step, there, section)})
    state.write(removing.rewired(project, state.now, removals))
    later = [state.readdressed(step) for step in is_in_place.get(False, ())]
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
    for document in {s.excerpt.document for s, _ in ready if s.removes}:
        sections = document.markdown.sections
        claims.dropped += [Deferral(document.path, s.start, s.body.start) for s in sections]
    return claims


class _State:
    """The repository as the steps so far have left it."""

    def __init__(self, project: Project, removals: Sequence[PlanStep]) -> None:
        self.before = self.now = project
        self.removals = removals
        self.patch = Patch({}, {})

    def found_again(self, excerpt: Excerpt) -> Excerpt:
        return removing.found_again(excerpt, self.now.store[excerpt.document.path], self.removals)

    def readdressed(self, step: PlanStep) -> Move:
        return step.move._replace(heading=self.found_again(step.excerpt).move(Action.KEEP).heading)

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
    by_cause = group_by(plan.proofs[0].harms(), lambda harm: harm.cause and harm.cause[:2])
    by_place = {moves.deferrals(step.excerpt, ())[0][:2]: step for step in every}
    for cause, found in by_cause.items():
        said = harms.described(found)
        step = by_place.get(cause) if cause else None
        remedy = 'name a smaller part of it, choose another action, or "keep" it'
        yield step.problem(f"{said}; {remedy}") if step else Problem(0, "", said)
    for agent in plan.before.counted_agents:
        was, now = cuts(plan.before.loaders[agent]), cuts(plan.after.loaders[agent])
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
            for kind, old, _ in () if load.entry else tracer.traces(load):
                if kind.is_loss and harms.is_dropped(tracer, proof.claims, old):
                    key = load.path, kind is TraceKind.REGROUPED, old.passage.span
                    losers.setdefault(key, []).append(load.agent)
    losers |= {(path, False, span): [] for path, span in set(_deleted(proof, state)) - sent}
    return [
        _quoted(state.document(path), span, agents, is_regrouped)
        for (path, is_regrouped, span), agents in sorted(losers.items())
    ]


def _deleted(proof: Proof, state: State) -> Iterator[tuple[str, Span]]:
    """The dropped passages whose words their file has no more."""
    for path, start, end, _ in proof.claims.dropped:
        now = proof.after.store.get(path)
        left = now.cached(passages.by_text) if now else {}
        own = passages.within(
            state.document(path), state.offset(path, start), state.offset(path, end)
        )
        yield from ((path, passage.span) for passage in own if passage.text not in left)


def _quoted(document: Document, span: Span, agents: list[str], is_regrouped: bool) -> Dropped:
    start = document.text.line_at(span.start).start
    line, text = document.text.position(start)[0], document.content[start : span.end].rstrip()
    return Dropped(document.path, line, text, tuple(dict.fromkeys(agents)), is_regrouped)
