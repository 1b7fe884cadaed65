"""Reads a plan, and finds the text of each step in the repository."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentdiet.common import limits, paths, wording
from agentdiet.common.errors import UserError
from agentdiet.documents import data
from agentdiet.findings import Action, Move
from agentdiet.project import Project
from agentdiet.rewrite.move import requests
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
    path, heading = excerpts.split(project, table["text"])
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
    if action is Action.SKILL and to != sections.slug(to):
        raise UserError("`to` names the skill, in up to 48 lower-case letters, digits and hyphens")
    if action is Action.SKILL:
        return step._replace(move=step.move._replace(name=to))
    if action is Action.LINK:
        return step
    move = requests.with_destination(project, step.move, to)
    if move.action is not action:
        wanted = "a Markdown file" if action is Action.DOC else "a folder or globs"
        raise UserError(f'with "{action.value}", `to` must be {wanted}')
    return step._replace(move=move)


def _action(table: dict[str, Any]) -> Action:
    """Raises `UserError` unless the step has the keys that its action takes."""
    for key, value in table.items():
        if key not in _ANY_KEY:
            raise UserError(wording.unknown("key", key, _ANY_KEY))
        is_lines = isinstance(value, list) and all(isinstance(line, str) for line in value)
        if key != "tokens" and not (is_lines if key == "stays" else isinstance(value, str)):
            raise UserError(
                f"`{key}` must be {'a list of lines' if key == 'stays' else 'a string'}"
            )
    names = [action.value for action in Action]
    if table.get("action") not in names:
        raise UserError(wording.unknown("action", table.get("action", ""), names))
    action = Action(table["action"])
    if action is not Action.KEEP:
        if not table.get("text"):
            raise UserError("`text` must name a file, or a section as FILE#HEADING")
        for key in (key for key in _ANY_KEY[3:] if table.get(key) and key not in _KEYS[action]):
            raise UserError(f'"{action.value}" takes no `{key}`; remove that line')
    return action


def _found(project: Project, path: str, heading: str) -> Excerpt:
    try:
        return excerpts.at(project, path, heading)
    except UserError as error:
        remedy = "; if the files have changed, print the plan again" * (";" not in str(error))
        raise UserError(f"{error}{remedy}") from None


def _merge_target(project: Project, to: str) -> Excerpt:
    if not to:
        raise UserError("`to` must name the instruction file or section that it joins")
    target = _found(project, *excerpts.split(project, to))
    if not any(load.spans for load in project.readers.get(target.document.path, ())):
        raise UserError(f'no agent reads {target.document.path}; to add text to it, use "doc"')
    return target


def _drop(project: Project, step: PlanStep, same_as: str, why: str) -> PlanStep:
    if not (same_as.strip() or why.strip()):
        raise UserError("say where the same is said with `same_as`, or give the reason with `why`")
    if not same_as:
        return step._replace(reason=why)
    path, heading = excerpts.split(project, re.sub(r"(?::|#L)\d+(?:-L?\d+)?$", "", same_as))
    is_text = paths.suffix(path) in (".md", ".mdc") or path in project.readers
    target = _found(project, path, heading * is_text)
    return step._replace(target=target, reason=f"the same is said in {same_as}")


def _clashes(steps: list[PlanStep]) -> Iterator[Problem]:
    by_file: dict[str, list[PlanStep]] = {}
    for step in steps:
        by_file.setdefault(step.move.path, []).append(step)
    for step in steps:
        for other in by_file[step.move.path]:
            is_later = step.number > other.number or not step.holds(other.excerpt)
            if other is not step and other.holds(step.excerpt) and is_later:
                yield step.problem(
                    f"step {other.number} covers this text too; delete one of the two"
                )
                break
        target = step.target
        for other in by_file.get(target.document.path, ()) if target else ():
            if target and other.move.action in (Action.MERGE, Action.DROP) and other.holds(target):
                is_chain = step.move.action is Action.DROP and other.move.action is Action.MERGE
                if not is_chain:
                    gone = f"step {other.number} takes {target.address} away"
                    yield step.problem(f"{gone}; name a text that remains")
