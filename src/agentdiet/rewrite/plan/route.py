"""The route to a smaller headline: proven `fix`, `unify` and `move` commands, one after another.

Every report asks for one, and most have no step. So the editing code is imported when it is needed.
"""

import gc
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common import limits, wording
from agentdiet.common.errors import UserError
from agentdiet.common.groups import group_by
from agentdiet.documents import passages
from agentdiet.engine import token_usage
from agentdiet.engine.compare import Change
from agentdiet.engine.token_usage import GRADES
from agentdiet.findings import Move
from agentdiet.project import Project
from agentdiet.rewrite.patch import Obstacle
from agentdiet.rewrite.proof import checks
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rules import movable, sections
from agentdiet.rules.duplicate import root_files

MIN_SAVING = 100  # tokens a turn; less is not worth another file
MAX_STEPS = 200
REPORT_STEPS = 3  # each takes a proof, and the report must stay quick
_UNIFY, _MOVE = "agentdiet unify", "agentdiet move"


class RouteStep(NamedTuple):
    command: str  # for a shell at the root of the repository, without --write
    reason: str  # whole sentences
    effects: list[Change]  # the tokens on every turn of each agent in use that it changes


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
    start = Route(target, [], Plan.empty(project), [])
    # A move seldom causes a finding, and a check takes long, so one at the end serves them all.
    search = _Search(start, obstacle, most_steps, names_losers, checks_each_move=False)
    route = search.run()
    if search.before_moves and _new_finding(search.before_moves, route.plan.after):
        return _Search(start, obstacle, most_steps, names_losers, checks_each_move=True).run()
    return route


class _Candidate(NamedTuple):
    command: str
    reason: str
    plan: Plan  # of this step, after those before it

    @property
    def headline(self) -> int:
        return token_usage.headline(self.plan.after)[0]


class _Search:
    def __init__(
        self,
        start: Route,
        obstacle: Obstacle | None,
        most_steps: int,
        names_losers: bool,
        checks_each_move: bool,
    ) -> None:
        self.route, self.obstacle = start, obstacle
        self.names_losers, self.checks_each_move = names_losers, checks_each_move
        self.most_refused = max(REPORT_STEPS, limits.ROUTE_CHARACTERS // _size(self.project))
        self.most_steps = min(most_steps, self.most_refused)
        self.refused: dict[str, str] = {}  # by command, why; "" for one that saves too little
        self.before_moves: Project | None = None  # the state from which the first move was made

    @property
    def project(self) -> Project:
        return self.route.plan.after

    def run(self) -> Route:
        is_complete = self._advance()
        refused = [RefusedStep(command, why) for command, why in self.refused.items() if why]
        return self.route._replace(refused=refused, is_complete=is_complete)

    def _advance(self) -> bool:
        """Takes every step that it can. False if it stops at a limit."""
        may_retry = False  # a step can clear the way for one that was refused before it
        while not self.route.is_reached:
            if max(len(self.route.steps), len(self.refused)) >= self.most_steps:
                return False
            if step := next(self._candidates(), None):
                self._take(step)
                may_retry = may_retry or bool(self.refused)
            elif may_retry and len(self.refused) < self.most_refused:
                self.refused, may_retry = {}, False
            else:
                return len(self.refused) < self.most_refused
        return True

    def _take(self, step: _Candidate) -> None:
        route, plan = self.route, step.plan
        if step.command.startswith(_MOVE):
            self.before_moves = self.before_moves or self.project
        # One that was refused over a file which has now changed keeps its turn.
        self.refused = {
            command: why
            for command, why in self.refused.items()
            if not any(path in why for path in plan.changes)
        }
        effects = [change for change in plan.totals() if change.growth]
        losers = plan.losers(route.losers) if self.names_losers else []
        # Each state of the repository takes much memory, so only the last is kept.
        self.route = route._replace(
            steps=[*route.steps, RouteStep(step.command, step.reason, effects)],
            plan=route.plan.then(plan),
            losers=(*route.losers, *losers),
        )
        if len(route.steps) >= REPORT_STEPS:
            gc.collect()  # a state refers to itself, and the command line seldom collects

    def _candidates(self) -> Iterator[_Candidate]:
        """After a move, merges come last: it may have cleared the way for one, but seldom has."""
        is_moving = any(step.command.startswith(_MOVE) for step in self.route.steps[-1:])
        for kind in (self._moves, self._merges) if is_moving else (self._merges, self._moves):
            yield from kind()

    def _merges(self) -> list[_Candidate]:
        found = [*self._trim(), *self._unify()]
        # `unify` tells agents more than they were told, so it must save more to go first.
        return sorted(
            filter(self._helps, found),
            key=lambda step: step.headline + MIN_SAVING * (step.command == _UNIFY),
        )

    def _trim(self) -> Iterator[_Candidate]:
        if not any(found.fix for found in checks.of_family(self.project, "duplicate").findings):
            return
        from agentdiet.rewrite.fix import planner

        plan = planner.plan_all(
            self.project, obstacle=self.obstacle, wanted=lambda found: found.family == "duplicate"
        )
        files = wording.listed(dict.fromkeys(found.place.path for found in plan.applied), 3)
        reason = f"Agents are sent text in {files} that they get elsewhere too."
        yield _Candidate("agentdiet fix --select duplicate", reason, plan)

    def _unify(self) -> Iterator[_Candidate]:
        project = self.project
        if all(_repeated_in_roots(project, a) < MIN_SAVING // 2 for a in self._over_target()):
            return
        from agentdiet.rewrite.unify import planning

        merge = planning.plan(project, self.obstacle)
        step = _Candidate(_UNIFY, merge.benefit, merge.plan)
        self.refused.pop(_UNIFY, None)
        if self._helps(step) and (finding := checks.new_finding(project, merge.plan.after)):
            self.refused[_UNIFY] = finding
        else:
            yield step

    def _moves(self) -> Iterator[_Candidate]:
        over = self._over_target()
        for move, reason, _ in movable.find(self.project):
            is_wanted = not over.isdisjoint(self.project.agents_of(move.path))
            is_in_time = len(self.refused) < self.most_refused
            if is_wanted and is_in_time and move.command not in self.refused:
                try:
                    yield self._move(move, reason)
                except UserError as error:
                    self.refused[move.command] = str(error)

    def _move(self, move: Move, reason: str) -> _Candidate:
        """Raises `UserError`, with no words if the move only saves too little."""
        from agentdiet.rewrite.fix import planner

        plan = planner.move(self.project, move, self.obstacle, self.checks_each_move)
        step = _Candidate(move.command, reason, plan)
        if not self._helps(step):
            raise UserError("")
        if self.checks_each_move and (finding := checks.new_finding(plan.before, plan.after)):
            raise UserError(finding)
        return step

    def _over_target(self) -> set[str]:
        project = self.project
        return {
            agent for agent in project.counted_agents if project.total(agent) > self.route.target
        }

    def _helps(self, step: _Candidate) -> bool:
        """It must bring down an agent that is over the target, and not raise the headline."""
        over = (change for change in step.plan.totals() if change.before > self.route.target)
        return (
            any(-change.growth >= MIN_SAVING for change in over) and step.headline <= self.route.end
        )


def _repeated_in_roots(project: Project, agent: str) -> int:
    """The tokens that an agent gets from two root files. `unify` can save it little else."""
    roots = {root.document.path for root in root_files.find(project) if not root.imports_shared}
    roots.add(root_files.shared_path(project))
    sent = [project.store[load.path] for load in project.always(agent) if load.path in roots]
    if len(set(sent)) < 2:
        return 0
    by_text = group_by(((d, p) for d in sent for p in passages.of(d)), lambda each: each[1].text)
    return sum(project.tokens_in(d, [p.span]) for same in by_text.values() for d, p in same[1:])


def _size(project: Project) -> int:
    """A measure of the work in one step."""
    texts = sum(len(document.content) for document, _ in project.cached(sections.always_sent))
    return texts + limits.ROUTE_CHARACTERS_PER_FILE * len(project.snapshot.tree.files) or 1


def _new_finding(before: Project, after: Project) -> str:
    """What would make `move` refuse, or a route leave a move out."""
    warning = checks.worsening(before.cached(checks.guarded), after.cached(checks.guarded))
    return warning or checks.new_finding(before, after)
