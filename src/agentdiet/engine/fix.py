"""Proves the fixes that findings propose, in memory. Nothing here is on the path of `check`."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from agentdiet import wording
from agentdiet.agents import AGENTS
from agentdiet.engine import patch, proof
from agentdiet.engine.check import Result, check, variant
from agentdiet.engine.compare import Change, as_before, compare
from agentdiet.engine.patch import Obstacle, Patch
from agentdiet.findings import Finding, Fix, Severity
from agentdiet.project import Project
from agentdiet.rules import RULES, snags

_MOST_ROUNDS = 50  # every fix must lessen its finding, so only a bug could need more


class Skipped(NamedTuple):
    finding: Finding
    reason: str  # a clause without a full stop
    agents: tuple[str, ...] = ()  # those that it would harm, if that is the reason


class Plan(NamedTuple):
    """The final result of fixing: planning again on `after` changes nothing."""

    before: Project
    after: Project
    applied: list[Finding]  # one that an earlier fix uncovered has its place in the changed text
    skipped: list[Skipped]
    held: list[Finding]  # moves, which were not asked for and are not proven
    changes: dict[str, bytes | None]  # by real path; None for the old name of a renamed file
    renames: dict[str, str]  # old name -> new name, whose bytes are in `changes`

    def totals(self) -> list[Change]:
        """The always-on tokens of each agent in use."""
        return [Change(a, self.before.total(a), self.after.total(a)) for a in self.before.billed]

    @property
    def saved(self) -> int:
        """The tokens a turn that the agent which gains most is spared."""
        return max(0, *(-change.growth for change in self.totals())) if self.changes else 0

    def newcomers(self, finding: Finding) -> list[str]:
        """The agents that get a moved text now, and did not read it where it was."""
        fix = _fix(finding)
        homes = [fix.moves_to, *(path for path, _ in fix.new_files)] if fix.moves_to else []
        now = {agent for home in homes for agent in self.after.agents_of(home)}
        had = self.before.agents_of(finding.place.path)
        return [agent for agent in AGENTS if agent in now and agent not in had]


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
    given = [finding for finding in findings if finding.fix]
    ready, held = _sorted_out(given, moves)
    if not ready:
        return Plan(project, project, [], [], held, {}, {})
    state = project.derived(_checked)
    named = {_identity(finding) for finding in given}
    has_all = all(_identity(finding) in named for finding in _fixable(project, state))
    wanted = wanted or (lambda finding: has_all or _identity(finding) in named)
    whole = Patch({}, {})
    applied: list[Finding] = []
    refused: set[object] = set()
    for _ in range(_MOST_ROUNDS):
        step = _Round(state, obstacle)
        step.take([finding for finding in ready if _identity(finding) not in refused])
        if not step.accepted:
            # What was refused in an earlier state may hold in this one.
            for finding in [finding for finding in ready if _identity(finding) in refused]:
                step.take([finding])
        if not step.accepted:
            break
        refused.update(_identity(skipped.finding) for skipped in step.skipped)
        applied += step.accepted
        whole, state = whole.then(step.patch, project), step.result
        ready, held = _sorted_out(filter(wanted, _fixable(project, state)), moves)
    after = Project(state.project.library, project.config) if applied else project
    return Plan(project, after, applied, step.skipped, held, *whole)


def alone(project: Project, finding: Finding) -> Plan:
    """One finding's fix and no other, be it a move: it is in `applied` or in `skipped`."""
    step = _Round(project.derived(_checked))
    step.take([finding] if finding.fix else [])
    after = Project(step.result.project.library, project.config) if step.accepted else project
    return Plan(project, after, step.accepted, step.skipped, [], *step.patch)


def each_alone(
    project: Project, findings: Iterable[Finding], moves: bool = False
) -> dict[str, Fix]:
    """By fingerprint, the fixes that may each be applied, alone, to the project as it is."""
    waiting, _ = _sorted_out(findings, moves)
    proven = {}
    while waiting:
        together = _Round(project.derived(_checked))
        together.take(waiting)
        for finding in together.accepted:
            # Among others, a fix may have leant on one of them.
            if len(together.accepted) == 1 or not together.harms([finding])[2]:
                proven[finding.fingerprint] = _fix(finding)
        settled = [*together.accepted, *(skipped.finding for skipped in together.skipped)]
        done = {finding.fingerprint for finding in settled}
        waiting = [finding for finding in waiting if finding.fingerprint not in done]
    return proven


def unlocked(
    done: Plan, moves: bool = False, obstacle: Obstacle | None = None
) -> tuple[tuple[str, ...], Plan] | None:
    """The agents to limit the proof to so that skipped fixes would hold, and their plan."""
    project = done.after
    blocked = [skipped for skipped in done.skipped if skipped.agents]
    harmed = {agent for skipped in blocked for agent in skipped.agents}
    choices = [tuple(agent for agent in project.in_use if agent not in harmed)]
    if any(set(project.in_use).isdisjoint(skipped.agents) for skipped in blocked):
        choices.insert(0, project.in_use)
    files = {skipped.finding.place.path for skipped in blocked}

    def wanted(finding: Finding) -> bool:
        return finding.place.path in files

    for agents in (
        dict.fromkeys(filter(None, choices)) if blocked and not project.config.agents else ()
    ):
        narrow = Project(project.library, project.config._replace(agents=agents))
        found = filter(wanted, _fixable(narrow, narrow.derived(_checked)))
        if (more := plan(narrow, found, moves, obstacle, wanted)).applied:
            return agents, more
    return None


def findings_of(project: Project) -> Result:
    """As `check`, and a plan for this project will not have to check it again."""
    result = project.derived(_checked)
    chosen = [finding for finding in result.findings if project.config.runs(finding.rule)]
    return result._replace(project=project, findings=chosen)


def covered(project: Project) -> tuple[str, ...]:
    """The agents that the proof is about, those in use first."""
    return (
        project.in_use if project.config.agents else (*dict.fromkeys((*project.in_use, *AGENTS)),)
    )


class _Round:
    """Fixes of one state that are applied together, so that their offsets all hold."""

    def __init__(self, base: Result, obstacle: Obstacle | None = None) -> None:
        self.base, self.project, self.obstacle = base, base.project, obstacle
        self.accepted: list[Finding] = []
        self.skipped: list[Skipped] = []
        self.patch = Patch({}, {})
        self.result = base

    def take(self, findings: Sequence[Finding]) -> None:
        """Accept or skip each, or leave it for the next round if it clashes with one accepted."""
        waiting = []
        for finding in findings:
            fix = patch.completed(self.project, _fix(finding))
            if objection := next(patch.objections(self.project, fix, self.obstacle), ""):
                self.skipped.append(Skipped(finding, objection))
            else:
                waiting.append(finding._replace(fix=fix))
        while waiting := [f for f in waiting if not _clashes(f, self.accepted)]:
            batch: list[Finding] = []
            later: list[Finding] = []
            for finding in waiting:
                fits = not _clashes(finding, batch) and _kind(finding) == _kind(waiting[0])
                (batch if fits else later).append(finding)
            if self.accepted and _kind(batch[0]) != _kind(self.accepted[0]):
                return
            self._settle(batch)
            waiting = later

    def _settle(self, batch: list[Finding]) -> None:
        """Checking is the costly part, so a batch is tried whole and halved only if it fails."""
        refusal = self._try([*self.accepted, *batch])
        if refusal and len(batch) == 1:
            self.skipped.append(refusal)
        elif refusal:
            self._settle(batch[: len(batch) // 2])
            self._settle(batch[len(batch) // 2 :])

    def _try(self, findings: list[Finding]) -> Skipped | None:
        changes, after, harms = self.harms(findings)
        if harms:
            alike = [harm.agent for harm in harms if harm.what == harms[0].what]
            reason = f"{snags.titles(alike)} would {harms[0].what}"
            return Skipped(findings[-1], reason, tuple(harm.agent for harm in harms))
        result = check(after)
        if reason := self._worsening(result) or self._futility(result, findings):
            return Skipped(findings[-1], reason)
        self.accepted, self.patch, self.result = findings, changes, result
        return None

    def harms(self, findings: list[Finding]) -> tuple[Patch, Project, list[proof.Harm]]:
        changes = patch.of(self.project, map(_fix, findings))
        after = variant(self.project, self.project.snapshot.overlay(changes.changes))
        return changes, after, proof.harms(self.project, after, findings, covered(self.project))

    def _worsening(self, result: Result) -> str:
        if crashes := [crash for crash in result.crashes if crash not in self.base.crashes]:
            return crashes[0]
        for new in compare(result, as_before("the fix", self.base)).findings:
            if new.severity > Severity.INFO:
                said = wording.shortened(new.message.removesuffix("."), 160)
                return f"{new.rule} would then report in {new.place.path}: {said}"
        return ""

    def _futility(self, result: Result, findings: list[Finding]) -> str:
        """A fix that leaves its finding as it was would be applied again on every run."""

        def weight(state: Result, like: Finding) -> int:
            same = (f for f in state.findings if f.fix and _identity(f) == _identity(like))
            return sum(1 + f.size for f in same)

        is_futile = any(weight(result, f) >= max(weight(self.base, f), 1) for f in findings)
        return "it would not mend the fault" if is_futile else ""


def _checked(project: Project) -> Result:
    """With every rule, since a fix must not trip even one that this run left out."""
    config, plain = project.config, project.config._replace(select=(), ignore=())
    if config == plain:
        return check(project)
    every = tuple(rule for rule in RULES if config.runs(rule) or plain.runs(rule))
    return check(Project(project.library, plain._replace(select=every)))


def _fixable(project: Project, state: Result) -> list[Finding]:
    return [f for f in state.findings if f.fix and project.config.runs(f.rule)]


def _sorted_out(findings: Iterable[Finding], moves: bool) -> tuple[list[Finding], list[Finding]]:
    """Those to try, in order, and the moves that are held back."""
    ordered = sorted((f for f in findings if f.fix), key=lambda f: (_kind(f), -f.severity, f.place))
    held = [finding for finding in ordered if _fix(finding).moves_to and not moves]
    return [finding for finding in ordered if moves or not _fix(finding).moves_to], held


def _kind(finding: Finding) -> int:
    """Corrections come first, since they decide what is loaded; then copies go; then text moves."""
    fix = _fix(finding)
    return 2 if fix.moves_to else int(fix.trims)


def _clashes(finding: Finding, others: list[Finding]) -> bool:
    return any(patch.clash(_fix(finding), _fix(other)) for other in others)


def _identity(finding: Finding) -> tuple[str, str, str]:
    return finding.rule, finding.subject, finding.place.path


def _fix(finding: Finding) -> Fix:
    assert finding.fix
    return finding.fix
