"""The task that `review` gives a coding agent. The repository's text appears only as JSON data."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from string import Template
from typing import NamedTuple

from agentdiet.agents.model import Load, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common.errors import UserError
from agentdiet.common.wording import counted, listed
from agentdiet.documents import generated
from agentdiet.engine.check import Result, check, leads, variant
from agentdiet.engine.compare import compare
from agentdiet.engine.session import Session
from agentdiet.findings import Finding, Severity
from agentdiet.generators import generation
from agentdiet.output.line_ranges import line_ranges
from agentdiet.project import Project
from agentdiet.repository import refs
from agentdiet.review import parts, standing, words
from agentdiet.review.answers import literal
from agentdiet.review.parts import Part, Reading

MAX_LISTED = 40
_TIERS = {
    Tier.ALWAYS: "Sent with every request",
    Tier.SCOPED: "Sent for work on some files",
    Tier.ON_DEMAND: "Sent on demand",
}
# With only this command allowed, Claude Code takes a here-string, and refuses a here-document.
SUBMIT = """\
Save the answers outside the repository, and run `agentdiet review --submit FILE`. Or, with each
apostrophe written as \\u0027, run `agentdiet review --submit - <<< 'ANSWERS'`. It checks each
answer, and stores those that hold in `.agentdiet-review.json`, for the user to commit. Repair or
drop those that it rejects, and submit them again."""


class Task(NamedTuple):
    result: Result  # of `check`
    parts: list[Part]
    number: int = 1
    is_of_changes: bool = False
    root: str = os.curdir  # from the current folder


def of(session: Session, within: Sequence[str], since: str | None, number: int) -> Task:
    """For the files in or below the paths `within`, or for all."""
    project, changed = session.project(), None
    if since:
        base = refs.merge_base(session.repository.needs_git(), since, "HEAD")
        changed = parts.changed_lines(project, variant(project, session.repository.at(base)))
    result = check(project)
    session.add_notices(compare(result, None))
    root = session.repository.root
    with contextlib.suppress(ValueError):  # on another drive
        root = os.path.relpath(root, os.path.realpath(os.curdir))
    return Task(result, parts.of(project, within, changed), number, bool(since), root)


def render(task: Task, submit: str = SUBMIT, next_part: str = "`--part {}`") -> str:
    if not task.parts:
        what = "was added or edited" if task.is_of_changes else "is loaded by an agent"
        unread = " `agentdiet check` says why some files reach none." * bool(
            task.result.project.unread and not task.is_of_changes
        )
        return f"There is nothing to review: no line of instructions {what} there.{unread}\n"
    if not 0 < task.number <= len(task.parts):
        raise UserError(f"this review has only {counted(len(task.parts), 'part')}")
    part = task.parts[task.number - 1]
    places = "\n\n".join([*_reading_list(task, part), *_findings(task.result, part)])
    text = Template(resources.files(__package__).joinpath("review_task.md").read_text("utf-8"))
    return text.substitute(places=places, submit=submit, closing=_closing(task, next_part))


def _reading_list(task: Task, part: Part) -> Iterator[str]:
    project = task.result.project
    of_parts = f"part {task.number} of {len(task.parts)}, " * (len(task.parts) > 1)
    yield f"## What to read ({of_parts}{counted(_size([part]), 'token')})"
    if optional := task.parts[_last_due(task) :]:
        yield (
            f"From part {_last_due(task) + 1} on, the text is sent less often "
            f"({counted(_size(optional), 'token')}). Review that only if the user asks for it."
        )
    only = " Judge only these lines, which are new or edited." if task.is_of_changes else ""
    yield (
        "Paths are JSON strings, from the repository's root. Two files can conflict or repeat only "
        f"if one agent gets both.{only}"
    )
    if task.root != os.curdir:
        yield f"That root is {literal(task.root, 1000)} from here. Submit your answers in it."
    agents = project.cached(_agents_to_name)
    for tier, title in _TIERS.items():
        if lines := [_entry(project, each, agents) for each in part if each.tier is tier]:
            yield "\n".join([f"{title}:", *lines])
    always = (each for other in task.parts if other is not part for each in other)
    if others := {literal(r.document.path, 1000): r for r in always if r.tier is Tier.ALWAYS}:
        yield f"Other parts cover this always-sent text, which may conflict: {listed(others, 10)}."


def _entry(project: Project, reading: Reading, agents: Sequence[str]) -> str:
    path = reading.document.path
    loads = [load for load in project.readers[path] if load.agent in agents]
    titles = ", ".join(dict.fromkeys(AGENTS[load.agent].title for load in loads))
    lines = line_ranges(reading.lines, lambda line: not reading.document.text.line(line).strip())
    notes = [f"lines {lines}", titles, _scope(reading, loads), _origin(project, reading)]
    if reading.copies:
        copies = listed((literal(copy, 1000) for copy in reading.copies), 10)
        notes.append(f"the same text is in {copies}, so answer for each")
    return f"- {literal(path, 1000)}: {'; '.join(filter(None, notes))}"


def _agents_to_name(project: Project) -> list[str]:
    """The agents in use, and each other one that brings together files that none of those does."""
    files = {a: {load.path for load in project.loads(a)} for a in project.checked_agents}
    prose = {document.path for document in project.documents}
    chosen = list(project.in_use)
    for agent in sorted(files, key=lambda agent: -len(files[agent] & prose)):
        if not any(files[agent] & prose <= files.get(other, set()) for other in chosen):
            chosen.append(agent)
    return chosen


def _scope(reading: Reading, loads: list[Load]) -> str:
    scopes = (load.scope for load in loads if load.tier is Tier.SCOPED is reading.tier)
    where = dict.fromkeys(
        each for scope in scopes for each in scope.globs or [scope.folder] if each
    )
    return f"for {listed(map(literal, where))}" if where else ""


def _origin(project: Project, reading: Reading) -> str:
    document, outputs = reading.document, generation.of(project.store).outputs
    path = document.path
    if made := [
        name for name, output in outputs.items() if path in output.sources and name != path
    ]:
        return f"the source of {listed(map(literal, made))}, so answer here"
    if generated.is_generated(project.store, document):
        return "a tool writes this file, so name its source in `reason` and give no replacement"
    managed = (words.lines_of(document, span) for span in generated.managed_parts(document))
    lines = line_ranges(line for first, last in sorted(managed) for line in range(first, last + 1))
    return lines and f"a tool writes lines {lines}, so give no replacement there"


def _findings(result: Result, part: Part) -> Iterator[str]:
    here = {(reading.document.path, line) for reading in part for line in reading.lines}
    found = [each for each in result.findings if each.place[:2] in here]
    known = [*_reported(found), *_answered(result.project, here)]
    yield from _list("Found already, so these need no answer. The rest of their lines may:", known)
    lowered = (each for each in found if each.row and each.severity is Severity.INFO)
    doubts = {each.place: each.message for each in (*leads(result.project), *lowered)}
    yield from _list(
        "Leads that `agentdiet check` could not settle. Many are harmless; answer the real ones:",
        [f"{_at(*at[:2])} {literal(doubts[at])}" for at in sorted(doubts) if at[:2] in here],
    )


def _reported(found: list[Finding]) -> Iterator[str]:
    for each in found:
        if each.family in ("stale-reference", "contradiction") and each.severity > Severity.INFO:
            yield f"{_at(*each.place[:2])} {each.rule} {literal(each.subject, 60)}"
    for each in found:
        for copy in each.ranges or (each.place,) if each.family == "duplicate" else ():
            yield f"{_at(*copy[:2])}-{copy.end_line} {each.rule}"


def _answered(project: Project, here: set[tuple[str, int]]) -> Iterator[str]:
    for answer, at, _ in standing.of(project).standing:
        if (place := (at.document.path, at.lines[0])) in here:
            yield f"{_at(*place)} review/{answer.verdict} {literal(answer.words, 60)}"


def _at(path: str, line: int) -> str:
    return f"{literal(path, 1000)}:{line}"


def _list(title: str, items: list[str]) -> Iterator[str]:
    if items[MAX_LISTED:]:
        items[MAX_LISTED:] = [f"and {len(items) - MAX_LISTED:,} more: `agentdiet check --info`"]
    if items:
        yield "\n".join([title, *(f"- {item}" for item in items)])


def _size(some: Iterable[Part]) -> int:
    return sum(reading.tokens for part in some for reading in part)


def _last_due(task: Task) -> int:
    """The last part that is done unasked: one with always-loaded text, or any of the changes."""
    always = sum(part[0].tier is Tier.ALWAYS for part in task.parts)
    return len(task.parts) if task.is_of_changes else max(always, task.number)


def _closing(task: Task, next_part: str) -> str:
    option = next_part.format(task.number + 1)
    if task.number < _last_due(task):
        return f"Then ask for this task again with {option}, and do that part too."
    sentences = [
        "If you can, read the diff of your replacements: `agentdiet fix --select review` prints",
        "it and changes nothing. To mend one, submit that answer again. Last, tell the user what",
        "you found, and that `agentdiet check --info` shows it. Apply nothing unless they agree.",
    ]
    if unread := [literal(gap.path) for gap in task.result.gaps if gap.path]:
        sentences.append(f"Say that agentdiet could not read {listed(unread)}.")
    if task.number < len(task.parts):
        sentences.append(f"Say what is left to review, starting with {option}.")
    return "\n".join(sentences)
