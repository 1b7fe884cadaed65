"""Proves the fixes that findings propose, in memory. Nothing here is on the path of `check`."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from agentdiet.agents.registry import AGENTS
from agentdiet.common import limits
from agentdiet.common.errors import UserError
from agentdiet.engine import parts
from agentdiet.engine.check import Result, variant
from agentdiet.engine.compare import Change, as_before, compare
from agentdiet.findings import Finding, Fix, Move, Place, Severity
from agentdiet.project import Project
from agentdiet.rewrite import trial
from agentdiet.rewrite.patch import Obstacle, Patch
from agentdiet.rewrite.proof.harms import Proof
from agentdiet.rewrite.trial import Round, Skipped, fix_of, identity
from agentdiet.rules.misconfigured import generated_output

MAX_ROUNDS = 200  # every fix must lessen its finding, so only a bug could need more


class Plan(NamedTuple):
    """The final result of fixing: planning again on `after` changes nothing."""

    before: Project
    after: Project
    applied: list[Finding]  # one that waited for an earlier fix has its place in the changed text
    skipped: list[Skipped]
    changes: dict[str, bytes | None]  # by real path; None for the old name of a renamed file
    renames: dict[str, str]  # old name -> new name, whose bytes are in `changes`
    proofs: tuple[Proof, ...] = ()  # one for each round of edits

    def losers(self) -> list[str]:
        """The supported agents that it was not proven for, and that would lose text."""
        found = {agent for proof in self.proofs for agent in proof.losers()}
        return [agent for agent in AGENTS if agent in found]

    def new_warnings(self) -> list[Finding]:
        """Such as a contradiction between two lines that no agent used to get together."""
        old, new = (project.cached(trial.guarded) for project in (self.before, self.after))
        found = compare(new, as_before("the edit", old)).findings
        # A warning about a line that has moved to another file is the same warning.
        known = {_on_line(self.before, part) for part in parts.of(old.findings)}
        return [
            f
            for f in found
            if f.severity > Severity.INFO
            and f.rule not in generated_output.IDS
            and _on_line(self.after, f) not in known
        ]

    def totals(self) -> list[Change]:
        """The always-on tokens of each agent in use."""
        return [
            Change(a, self.before.total(a), self.after.total(a)) for a in self.before.counted_agents
        ]

    @property
    def saved(self) -> int:
        """The tokens saved per turn by the agent that saves most."""
        return max(0, *(-change.growth for change in self.totals())) if self.changes else 0

    def then(self, later: "Plan") -> "Plan":
        """This plan and one that starts where it ends, as one."""
        first, second = (Patch(each.changes, each.renames) for each in (self, later))
        applied = [*self.applied, *later.applied]
        return Plan(self.before, later.after, applied, [], *first.then(second, self.before))

    def moves_left(self) -> list[Finding]:
        """The moves that are still proposed afterwards. They are not proven."""
        return [f for f in trial.proposals(self.after, with_moves=True) if fix_of(f).command]

    def newcomers(self, finding: Finding) -> list[str]:
        """The agents that get a moved text now, and did not read it where it was."""
        loads = (x for home in fix_of(finding).moves_to for x in self.after.readers.get(home, ()))
        now = {load.agent for load in loads}
        had = self.before.agents_of(finding.place.path)
        return [agent for agent in AGENTS if agent in now and agent not in had]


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
        return nothing(project)
    wanted = wanted or _like(ready, _in_order(trial.proposals(project, moves), moves))
    state, whole = project, Patch({}, {})
    applied: list[Finding] = []
    proofs: list[Proof] = []
    refused: set[object] = set()
    for _ in range(MAX_ROUNDS):
        step = Round(state, obstacle)
        step.take([finding for finding in ready if identity(finding) not in refused])
        if refused and not step.accepted:
            # A fix that was skipped in an earlier state may hold in this one, so try it again.
            step = Round(state, obstacle)
            step.take(ready)
        if not step.accepted:
            break
        refused.update(identity(skipped.finding) for skipped in step.skipped)
        applied += step.accepted
        proofs.append(step.proof(step.after, step.accepted))
        state, whole = step.after, whole.then(step.patch, project)
        ready = _in_order(filter(wanted, trial.proposals(state, moves)), moves)
    return Plan(project, state, applied, step.skipped, *whole, tuple(proofs))


def plan_all(
    project: Project,
    moves: bool = False,
    obstacle: Obstacle | None = None,
    wanted: Callable[[Finding], bool] = lambda _: True,
) -> Plan:
    """The plan for a project that has not been checked yet."""
    return plan(project, filter(wanted, trial.proposals(project, moves)), moves, obstacle, wanted)


def nothing(project: Project) -> Plan:
    return Plan(project, project, [], [], {}, {})


def move(project: Project, wanted: Move, obstacle: Obstacle | None = None) -> Plan:
    """One move, proven for the agents in use. Raises `UserError` with the reason, a clause."""
    fix = Fix("", move=wanted, command=wanted.command)
    finding = Finding(Place(wanted.path), "", "", wanted.address, project.counted_agents, fix=fix)
    done = alone(project, finding._replace(rule="move"), obstacle, project.counted_agents)
    if done.skipped:
        raise UserError(done.skipped[0].reason)
    return done


def new_finding(done: Plan) -> str:
    """A clause on what `check` would report more of, even as `info`; "" if nothing."""
    before, after = (project.cached(_once_added) for project in (done.before, done.after))
    more = Counter(f.rule for f in after.findings) - Counter(f.rule for f in before.findings)
    found = [finding for finding in after.findings if finding.rule in more]
    return trial.worsening(before, after._replace(findings=found), Severity.INFO)


def _once_added(project: Project) -> Result:
    """What `check` reports after `git add`, so that a second run judges a step as the first did."""
    if project.snapshot.tree.untracked.isdisjoint(project.readers):
        return project.cached(trial.watched)
    return trial.watched(variant(project, project.snapshot.all_tracked()))


def alone(
    project: Project, finding: Finding, obstacle: Obstacle | None = None, agents: Sequence[str] = ()
) -> Plan:
    """One finding's fix and no other, even a move: it is in `applied` or in `skipped`."""
    step = Round(project, obstacle, agents)
    step.take([finding] if finding.fix else [])
    proof = step.proof(step.after, step.accepted)
    return Plan(project, step.after, step.accepted, step.skipped, *step.patch, (proof,))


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


def _on_line(project: Project, finding: Finding) -> tuple[str, str]:
    document = project.store.get(finding.place.path)
    lines = document.content.split("\n") if document else []
    return finding.rule, "".join(lines[finding.place.line - 1 : finding.place.line]).strip()


def _like(given: list[Finding], every: list[Finding]) -> Callable[[Finding], bool]:
    named = set(map(identity, given))
    has_all = named.issuperset(map(identity, every))
    return lambda finding: has_all or identity(finding) in named


def _in_order(findings: Iterable[Finding], moves: bool) -> list[Finding]:
    chosen = (f for f in findings if f.fix and (moves or not f.fix.command))
    return sorted(chosen, key=lambda f: (trial.stage_of(f), -f.severity, f.place))
