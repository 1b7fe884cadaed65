"""The route to a smaller headline: proven `fix`, `unify` and `move` commands, one after another."""

import gc
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common import limits, wording
from agentdiet.common.errors import UserError
from agentdiet.engine import token_usage
from agentdiet.engine.compare import Change
from agentdiet.engine.token_usage import GRADES
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.patch import Obstacle
from agentdiet.rewrite.proof import checks
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.unify import planning
from agentdiet.rewrite.unify.planning import Unification
from agentdiet.rules import movable, sections
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.duplicate.root_files import SHARED
from agentdiet.rules.movable import Proposal

MIN_SAVING = 100  # tokens a turn; less is not worth another file
MAX_STEPS = 200
REPORT_STEPS = 3  # each takes a proof, and the report must stay quick
_UNIFY = "agentdiet unify"


class RouteStep(NamedTuple):
    command: str  # for a shell at the root of the repository, without --write
    reason: str  # whole sentences
    effects: list[Change]  # the tokens on every turn of each agent in use that it changes


class _Candidate(NamedTuple):
    command: str
    reason: str
    plan: Plan  # of this step, after those before it

    @property
    def headline(self) -> int:
        return token_usage.headline(self.plan.after)[0]

    @property
    def effects(self) -> list[Change]:
        return [change for change in self.plan.totals() if change.growth]


class RefusedStep(NamedTuple):
    command: str
    reason: str  # a clause without a full stop


class Route(NamedTuple):
    target: int  # tokens on every turn
    steps: list[RouteStep]
    plan: Plan  # of all the steps together
    refused: list[RefusedStep]
    is_complete: bool = True  # False if the search stopped at its limit
    losers: tuple[str, ...] = ()  # the agents not in use that would lose text, if that was asked

    @property
    def start(self) -> int:
        return token_usage.headline(self.plan.before)[0]

    @property
    def end(self) -> int:
        return token_usage.headline(self.plan.after)[0]

    @property
    def is_reached(self) -> bool:
        return self.end <= self.target


def next_target(project: Project) -> int | None:
    """The most tokens that the next better grade allows. None at grade A."""
    headline = token_usage.headline(project)[0]
    return max((most for most, _ in GRADES if most < headline), default=None)


def to_next_grade(project: Project, most_steps: int = REPORT_STEPS) -> Route | None:
    """The start of the route that `agentdiet slim` prints. None at grade A."""
    target = next_target(project)
    return to(project, target, most_steps=most_steps) if target else None


def to(
    project: Project,
    target: int,
    obstacle: Obstacle | None = None,
    most_steps: int = MAX_STEPS,
    names_losers: bool = False,
) -> Route:
    """Copies go first, since that makes no text load less often. Then the largest text moves."""
    route = Route(target, [], Plan.empty(project), [])
    refused: dict[str, str] = {}
    size = sum(len(document.content) for document, _ in project.cached(sections.always_sent))
    size += limits.ROUTE_CHARACTERS_PER_FILE * len(project.snapshot.tree.files)
    most_refused = max(REPORT_STEPS, limits.ROUTE_CHARACTERS // (size or 1))
    most_steps = min(most_steps, most_refused)
    may_retry = False  # a step can clear the way for one that was refused before it
    while not route.is_reached:
        if len(route.steps) >= most_steps or len(refused) >= most_steps:
            route = route._replace(is_complete=False)
            break
        search = _Search(route.plan.after, target, obstacle, refused, most_refused)
        step = next(search.steps(route.steps), None)
        if step is None and may_retry and len(refused) < most_refused:
            refused, may_retry = {}, False
            continue
        if step is None:
            route = route._replace(is_complete=len(refused) < most_refused)
            break
        # One that was refused over a file which has now changed keeps its turn.
        refused = {
            c: why for c, why in refused.items() if not any(p in why for p in step.plan.changes)
        }
        may_retry = may_retry or bool(refused)
        # Each state of the repository takes much memory, so only the last is kept.
        route = route._replace(
            steps=[*route.steps, RouteStep(step.command, step.reason, step.effects)],
            plan=route.plan.then(step.plan),
            losers=tuple(
                dict.fromkeys([*route.losers, *(step.plan.losers() if names_losers else ())])
            ),
        )
        if len(route.steps) > REPORT_STEPS:
            gc.collect()  # a state refers to itself, and the command line seldom collects
    return route._replace(refused=[RefusedStep(*each) for each in refused.items() if each[1]])


class _Search(NamedTuple):
    project: Project
    target: int
    obstacle: Obstacle | None
    refused: dict[str, str]  # by command, why; "" for one that saves too little
    most_refused: int

    def steps(self, done: list[RouteStep]) -> Iterator[_Candidate]:
        is_moving = bool(done) and done[-1].command.startswith("agentdiet move")
        if not is_moving:
            yield from filter(self._helps, self._merges())
        waiting = movable.find(self.project)
        yield from filter(None, map(self._move, filter(self._is_wanted, waiting)))
        if is_moving:  # a move can clear the way for a merge
            yield from filter(self._helps, self._merges())

    def _merges(self) -> Iterator[_Candidate]:
        def wanted(finding: Finding) -> bool:
            return finding.family == "duplicate"

        plan = planner.plan_all(self.project, obstacle=self.obstacle, wanted=wanted)
        found = [
            _Candidate("agentdiet fix --select duplicate", _repeats(plan), plan),
            self._unify(),
        ]
        # `unify` tells agents more than they were told, so it must save more to go first.
        yield from sorted(
            filter(None, found),
            key=lambda step: step.headline + MIN_SAVING * (step.command == _UNIFY),
        )

    def _unify(self) -> _Candidate | None:
        """It can only save an agent that is sent two of the files."""
        project, command = self.project, _UNIFY
        roots = {
            own_file.document.path
            for own_file in root_files.find(project)
            if not own_file.imports_shared
        }
        roots.add(project.snapshot.resolve(SHARED) or SHARED)
        over = (agent for agent in project.counted_agents if project.total(agent) > self.target)
        if not any(len(roots.intersection(project.always_by_file(agent))) > 1 for agent in over):
            return None
        merge = planning.plan(project, self.obstacle)
        step = _Candidate(command, _merged(merge), merge.plan)
        self.refused.pop(command, None)
        if not self._helps(step):
            return None
        if finding := checks.new_finding(project, merge.plan.after):
            self.refused[command] = finding
            return None
        return step

    def _is_wanted(self, proposal: Proposal) -> bool:
        agents = set(self.project.agents_of(proposal.move.path)) & {*self.project.counted_agents}
        is_over = any(self.project.total(agent) > self.target for agent in agents)
        is_in_time = len(self.refused) < self.most_refused
        return is_over and is_in_time and proposal.move.command not in self.refused

    def _move(self, proposal: Proposal) -> _Candidate | None:
        command = proposal.move.command
        try:
            plan = planner.move(self.project, proposal.move, self.obstacle)
        except UserError as error:
            self.refused[command] = str(error)
            return None
        step = _Candidate(command, proposal.reason, plan)
        if self._helps(step):
            self.refused[command] = checks.new_finding(plan.before, plan.after)
            if not self.refused[command]:
                del self.refused[command]
                return step
        self.refused.setdefault(command, "")
        return None

    def _helps(self, step: _Candidate) -> bool:
        """It must bring down an agent that is over the target, and not raise the headline."""
        plan = step.plan
        if not any(c.before > self.target and -c.growth >= MIN_SAVING for c in step.effects):
            return False
        return step.headline <= token_usage.headline(plan.before)[0]


def _merged(merge: Unification) -> str:
    files = wording.listed(
        left.own_file.name for left in merge.remainders if left.merged or left.repeated
    )
    places = wording.counted(len(merge.disagreements), "place")
    differ = f" The files differ in {places}, and both versions are kept." * bool(
        merge.disagreements
    )
    return (
        f"Agents are sent text twice. With {files} merged into {SHARED}, all get it once.{differ}"
    )


def _repeats(plan: Plan) -> str:
    files = wording.listed(dict.fromkeys(finding.place.path for finding in plan.applied), 3)
    return f"Agents are sent text in {files} that they get elsewhere too."
