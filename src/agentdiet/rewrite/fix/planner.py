"""Proves the fixes that findings propose, in memory. Nothing here is on the path of `check`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from agentdiet.common import limits
from agentdiet.common.errors import UserError
from agentdiet.findings import Finding, Fix, Move, Place
from agentdiet.project import Project
from agentdiet.rewrite.fix import trial
from agentdiet.rewrite.fix.trial import Round, fix_of, identity
from agentdiet.rewrite.patch import Obstacle, Patch
from agentdiet.rewrite.proof.result import Plan

MAX_ROUNDS = 200  # every fix must lessen its finding, so only a bug could need more


class Unlocked(NamedTuple):
    agents: tuple[str, ...]
    plan: Plan


def plan(
    project: Project,
    findings: Iterable[Finding],
    moves: bool = False,
    obstacle: Obstacle | None = None,
    wanted: Callable[[Finding], bool] | None = None,
) -> Plan:
    """Every fix that can be proven, each on top of those accepted before it.

    Given all of the project's findings, it also fixes those that a fix uncovers. Given only some,
    it fixes no others, unless they are `wanted`.
    """
    ready = _in_order(findings, moves)
    if not ready:
        return Plan.empty(project)
    wanted = wanted or _like(ready, _in_order(trial.proposals(project, moves), moves))
    state, whole = project, Patch({}, {})
    applied: list[Finding] = []
    rounds: list[Round] = []
    refused: set[object] = set()
    for _ in range(MAX_ROUNDS):
        step = state.cached(_round, obstacle, *(f for f in ready if identity(f) not in refused))
        if refused and not step.accepted:
            # A fix that was skipped in an earlier state may hold in this one, so try it again.
            step = state.cached(_round, obstacle, *ready)
        if not step.accepted:
            break
        refused.update(identity(skipped.finding) for skipped in step.skipped)
        applied += (f._replace(place=_first_place(rounds, f)) for f in step.accepted)
        rounds.append(step)
        state, whole = step.after, whole.then(step.patch, project)
        ready = _in_order(filter(wanted, trial.proposals(state, moves)), moves)
    skipped = [
        each._replace(first_place=_first_place(rounds, each.finding)) for each in step.skipped
    ]
    proofs = tuple(each.proof(each.after, each.accepted) for each in rounds)
    return Plan(project, state, applied, skipped, *whole, proofs)


def _first_place(rounds: list[Round], finding: Finding) -> Place:
    """Where a finding in the partly fixed text is in the files as they were read."""
    place = finding.place
    for step in reversed(rounds):
        place = step.place_before(place)
    return place


def _round(project: Project, obstacle: Obstacle | None, *findings: Finding) -> Round:
    """Kept with the project, since the report asks about the same fixes in several ways."""
    step = Round(project, obstacle)
    step.take(findings)
    return step


def plan_all(
    project: Project,
    moves: bool = False,
    obstacle: Obstacle | None = None,
    wanted: Callable[[Finding], bool] = lambda _: True,
) -> Plan:
    """The plan for a project that has not been checked yet."""
    return plan(project, filter(wanted, trial.proposals(project, moves)), moves, obstacle, wanted)


def move(
    project: Project, wanted: Move, obstacle: Obstacle | None = None, checks_findings: bool = True
) -> Plan:
    """One move, proven for the agents in use. Raises `UserError` with the reason, a clause."""
    fix, agents = Fix("", move=wanted, command=wanted.command), project.counted_agents
    finding = Finding(Place(wanted.path), "", "", wanted.address, agents, fix=fix, rule="move")
    done = _only(Round(project, obstacle, agents, checks_findings), finding)
    if done.skipped:
        raise UserError(done.skipped[0].reason)
    return done


def alone(
    project: Project, finding: Finding, obstacle: Obstacle | None = None, agents: Sequence[str] = ()
) -> Plan:
    """One finding's fix and no other, even a move: it is in `applied` or in `skipped`."""
    return _only(Round(project, obstacle, agents), finding)


def _only(step: Round, finding: Finding) -> Plan:
    step.take([finding] if finding.fix else [])
    proof = step.proof(step.after, step.accepted)
    return Plan(step.project, step.after, step.accepted, step.skipped, *step.patch, (proof,))


def each_alone(
    project: Project, findings: Iterable[Finding], moves: bool = False
) -> dict[str, Fix]:
    """By fingerprint, the fixes that may each be applied, alone, to the project as it is."""
    waiting = _in_order(findings, moves)[: limits.FIXES_ALONE]
    proven: dict[str, Fix] = {}
    while waiting:
        step = Round(project)
        step.take(waiting)
        proven |= {f.fingerprint: fix_of(f) for f in step.harmless_alone()}
        done = {f.fingerprint for f in (*step.accepted, *(s.finding for s in step.skipped))}
        waiting = [finding for finding in waiting if finding.fingerprint not in done]
    return proven


def unlocked(done: Plan, moves: bool = False, obstacle: Obstacle | None = None) -> Unlocked | None:
    """The agents to limit the proof to so that skipped fixes would hold, and their plan."""
    project = done.after
    blocked = [skipped for skipped in done.skipped if skipped.agents]
    if not blocked or project.config.agents:
        return None
    harmed = {agent for skipped in blocked for agent in skipped.agents}
    choices = [tuple(agent for agent in project.in_use if agent not in harmed)]
    if any(set(project.in_use).isdisjoint(skipped.agents) for skipped in blocked):
        choices.insert(0, project.in_use)
    named = {identity(skipped.finding) for skipped in blocked}
    for agents in dict.fromkeys(filter(None, choices)):
        narrow = Project(project.store, project.config._replace(agents=agents))
        narrow.loaders = project.loaders  # they do not depend on who is in use
        more = plan_all(narrow, moves, obstacle, lambda finding: identity(finding) in named)
        if more.applied:
            return Unlocked(agents, more)
    return None


def _like(given: list[Finding], every: list[Finding]) -> Callable[[Finding], bool]:
    named = set(map(identity, given))
    has_all = named.issuperset(map(identity, every))
    return lambda finding: has_all or identity(finding) in named


def _in_order(findings: Iterable[Finding], moves: bool) -> list[Finding]:
    chosen = (f for f in findings if f.fix and (moves or not f.fix.command))
    return sorted(chosen, key=lambda f: (trial.stage_of(f), -f.severity, f.place))
