"""Reads a plan, and finds the text of each step in the repository."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentdiet.common import limits, paths, wording
from agentdiet.common.errors import UserError
from agentdiet.common.groups import group_by
from agentdiet.documents import data
from agentdiet.findings import Action, Move
from agentdiet.project import Project
from agentdiet.rewrite.move import destinations
from agentdiet.rules import excerpts, sections
from agentdiet.rules.excerpts import Excerpt

VERSION = 1
_KEYS = {
    Action.DOC: ("to", "when", "stays"),
    Action.LINK: ("when",),
    Action.SCOPE: ("to", "when", "stays"),
    Action.SKILL: ("to", "when", "stays"),
    Action.MERGE: ("to",),
    Action.DROP: ("same_as", "why"),
}
_ANY_KEY = ("text", "tokens", "action", "to", "when", "stays", "same_as", "why")


class PlanStep(NamedTuple):
    number: int  # its place in the file, from 1
    excerpt: Excerpt
    move: Move
    target: Excerpt | None = None  # what a merge joins
    reason: str = ""  # of a drop

    @property
    def removes(self) -> bool:
        """Whether its text leaves no pointer behind."""
        return self.move.action in (Action.MERGE, Action.DROP)

    def problem(self, cause: str) -> "Problem":
        return Problem(self.number, self.move.address, cause)

    def holds(self, other: Excerpt) -> bool:
        own = self.excerpt
        return own.document is other.document and (not own.section or own.holds(other.span.start))


class Problem(NamedTuple):
    step: int  # 0 if it is the whole plan's
    text: str
    cause: str  # with its remedy; a clause without a full stop


def read(project: Project, name: str, source: str) -> tuple[list[PlanStep], list[Problem]]:
    """The steps that do something, and what is wrong with the others."""
    steps: list[PlanStep] = []
    problems: list[Problem] = []
    for number, table in enumerate(_tables(name, source), 1):
        try:
            steps += filter(None, [_step(project, number, table)])
        except UserError as error:
            problems.append(Problem(number, str(table.get("text", "")), str(error)))
    clashes = list(_clashes(steps))
    wrong = {problem.step for problem in clashes}
    return [step for step in steps if step.number not in wrong], [*problems, *clashes]


def _tables(name: str, source: str) -> list[dict[str, Any]]:
    try:
        plan = data.parse_toml(source)
    except data.Malformed as error:
        line = source.count("\n", 0, error.offset) + 1
        raise UserError(f"{name}:{line}: the plan is not valid TOML: {error.cause}") from None
    if plan.get("version") != VERSION:
        newer = "a later agentdiet wrote it, or " * ("version" in plan)
        raise UserError(f"{name} is no plan of version {VERSION}: {newer}it lacks `version = 1`")
    if unknown := sorted(plan.keys() - {"version", "step"}):
        raise UserError(
            f"{name} has the key `{unknown[0]}` outside a step; each opens with [[step]]"
        )
    tables = plan.get("step", [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise UserError(f"in {name}, each step must open with [[step]]")
    if len(tables) > limits.PLAN_STEPS:
        raise UserError(f"{name} has more than {limits.PLAN_STEPS:,} steps; apply it in parts")
    return tables


def _step(project: Project, number: int, table: dict[str, Any]) -> PlanStep | None:
    if isinstance(table.get("to"), list):  # of globs
        table["to"] = ",".join(map(str, table["to"]))
    action = _action(table)
    if action is Action.KEEP:
        return None
    path, heading = _split(project, table["text"])
    excerpt = _found(project, path, heading)
    if not excerpt.loads(project):
        raise UserError(f"no agent in use is sent {path}; delete this step")
    stays = table.get("stays", ())
    step = PlanStep(
        number, excerpt, excerpt.move(action, when=table.get("when", ""), stays=(*stays,))
    )
    to = table.get("to", "")
    if action is Action.MERGE:
        return step._replace(target=_merge_target(project, to))
    if action is Action.DROP:
        return _drop(project, step, table.get("same_as", ""), table.get("why", ""))
    return step._replace(move=_directed(project, step.move, to))


def _directed(project: Project, move: Move, to: str) -> Move:
    if move.action is Action.LINK:
        return move
    if move.action is Action.SKILL:
        if to != sections.slug(to):
            raise UserError(
                "`to` names the skill, in up to 48 lower-case letters, digits and hyphens"
            )
        return move._replace(name=to)
    directed = destinations.directed(project, move, to)
    if directed.action is not move.action:
        wanted = "a Markdown file" if move.action is Action.DOC else "a folder or globs"
        raise UserError(f'with "{move.action.value}", `to` must be {wanted}')
    return directed


def _action(table: dict[str, Any]) -> Action:
    """Raises `UserError` unless the step has the keys that its action takes."""
    for key, value in table.items():
        _check_key(key, value)
    names = [action.value for action in Action]
    if table.get("action") not in names:
        raise UserError(wording.unknown("action", table.get("action", ""), names))
    action = Action(table["action"])
    if action is Action.KEEP:
        return action
    if not table.get("text"):
        raise UserError("`text` must name a file, or a section as FILE#HEADING")
    for key in _ANY_KEY[3:]:
        if table.get(key) and key not in _KEYS[action]:
            raise UserError(f'"{action.value}" takes no `{key}`; remove that line')
    return action


def _check_key(key: str, value: object) -> None:
    if key not in _ANY_KEY:
        raise UserError(wording.unknown("key", key, _ANY_KEY))
    if key == "stays":
        if not isinstance(value, list) or not all(isinstance(line, str) for line in value):
            raise UserError("`stays` must be a list of lines")
    elif key != "tokens" and not isinstance(value, str):
        raise UserError(f"`{key}` must be a string")


def _split(project: Project, address: str) -> tuple[str, str]:
    path, heading = excerpts.split(address, lambda name: project.snapshot.is_file(paths.join(name)))
    return paths.join(path), heading


def _found(project: Project, path: str, heading: str) -> Excerpt:
    try:
        return excerpts.at(project, path, heading)
    except UserError as error:
        remedy = "; if the files have changed, print the plan again" * (";" not in str(error))
        raise UserError(f"{error}{remedy}") from None


def _merge_target(project: Project, to: str) -> Excerpt:
    if not to:
        raise UserError("`to` must name the instruction file or section that it joins")
    target = _found(project, *_split(project, to))
    if not any(load.spans for load in project.readers.get(target.document.path, ())):
        raise UserError(f'no agent reads {target.document.path}; to add text to it, use "doc"')
    return target


def _drop(project: Project, step: PlanStep, same_as: str, why: str) -> PlanStep:
    if not (same_as.strip() or why.strip()):
        raise UserError("say where the same is said with `same_as`, or give the reason with `why`")
    if not same_as:
        return step._replace(reason=why)
    path, heading = _split(project, re.sub(r"(?::|#L)\d+(?:-L?\d+)?$", "", same_as))
    is_text = paths.suffix(path) in (".md", ".mdc") or path in project.readers
    target = _found(project, path, heading * is_text)
    return step._replace(target=target, reason=f"the same is said in {same_as}")


def _clashes(steps: list[PlanStep]) -> Iterator[Problem]:
    by_file = group_by(steps, lambda step: step.move.path)
    for step in steps:
        if other := next((s for s in by_file[step.move.path] if _covers(s, step)), None):
            yield step.problem(f"step {other.number} covers this text too; delete one of the two")
        if target := step.target:
            # What a dropped text stands for may be merged into a third place.
            is_drop = step.move.action is Action.DROP
            for other in by_file.get(target.document.path, ()):
                is_gone = other.move.action is Action.DROP if is_drop else other.removes
                if is_gone and other.holds(target):
                    gone = f"step {other.number} takes {target.address} away"
                    yield step.problem(f"{gone}; name a text that remains")


def _covers(other: PlanStep, step: PlanStep) -> bool:
    """Of two steps for the very same text, the first is the one that counts."""
    if other is step or not other.holds(step.excerpt):
        return False
    return other.number < step.number or not step.holds(other.excerpt)
