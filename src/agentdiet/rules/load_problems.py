"""Turns the agents' load problems into findings, each once however many agents have it."""

import re
from collections.abc import Callable, Iterable, Iterator

from agentdiet.agents.lost_imports import NOT_EXPANDED
from agentdiet.agents.model import LoadProblem, ProblemKind
from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import sentences
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.project import Project
from agentdiet.rules import recurring

_POINTS_AHEAD = r"(?is)\b(?:read|open|load|consult|follow|see)\b.*(?::\W*$|below|following)"


def place(project: Project, path: str, span: Span | None = None) -> Place:
    """A place in a file, or the start of what is no readable file, such as a broken link."""
    document = project.store.get(path)
    return document.place(span) if document and document.path == path else Place(path)


def check_for(
    kind: ProblemKind, unused_too: bool = False
) -> Callable[[Project], Iterator[Finding]]:
    return lambda project: findings(project, kind, unused_too)


def findings(
    project: Project,
    kind: ProblemKind,
    unused_too: bool = False,
    unless: Callable[[Project, str], bool] | None = None,
) -> Iterator[Finding]:
    """With `unused_too`, also the warnings and errors that affect only agents not in use."""
    alike: dict[tuple[object, ...], list[Finding]] = {}
    for group in _groups(project, kind, unless):
        used = {agent: group[agent] for agent in group if agent in project.counted_agents}
        harms = any(problem.severity > Severity.INFO for problem in group.values())
        if used and not any(problem.recurs for problem in used.values()):
            yield _finding(project, used)
        elif used or (unused_too and harms):
            found = _finding(project, used or group)
            alike.setdefault((found.subject, found.severity, found.agents), []).append(found)
    yield from map(merged, alike.values())


def _groups(
    project: Project, kind: ProblemKind, unless: Callable[[Project, str], bool] | None
) -> Iterable[dict[str, LoadProblem]]:
    """Each problem as every agent has it."""
    groups: dict[tuple[str, Span | None, str], dict[str, LoadProblem]] = {}
    for agent, problem in project.cached(_by_kind).get(kind, ()):
        is_left_out = project.is_ignored(problem.path) or (unless and unless(project, problem.path))
        if not is_left_out and not _loads_anyway(project, agent, problem):
            key = (problem.path, problem.span, problem.subject or problem.reason)
            groups.setdefault(key, {}).setdefault(agent, problem)
    return groups.values()


def merged(alike: list[Finding]) -> Finding:
    """One finding for a problem that recurs. Its size grows with each occurrence."""
    return recurring.as_one(finding._replace(size=max(finding.size, 1)) for finding in alike)


def is_mentioned(project: Project, path: str) -> bool:
    """Whether other instructions send the reader to a file, or to the folder that holds it."""
    folder = paths.parent(path)
    mentioned_in = project.cached(_mentioned_in)
    return any(
        mentioned_in.get(word, set()) - {path} for word in (paths.name(path), folder) if word
    )


def _mentioned_in(project: Project) -> dict[str, set[str]]:
    """The instruction files that hold each file name, and each folder in backticks."""
    found: dict[str, set[str]] = {}
    for document in project.documents:
        for word in document.cached(_names):
            found.setdefault(word, set()).add(document.path)
    return found


def _names(document: Document) -> set[str]:
    files = re.findall(r"(?<![\w.-])[\w-]*+\.[\w.-]++", document.content)
    folders = re.findall(r"`(\.[\w./-]++)`", document.content)
    return {name.rstrip(".") for name in files} | {name.strip("/") for name in folders}


def _by_kind(project: Project) -> dict[ProblemKind, list[tuple[str, LoadProblem]]]:
    found = ((one.agent, problem) for one in project.checked_loaders for problem in one.problems)
    return group_by(found, lambda pair: pair[1].kind)


def _loads_anyway(project: Project, agent: str, problem: LoadProblem) -> bool:
    """A file that is passed over under one name may be linked or imported under another."""
    readers = project.agents_of(problem.path)
    if problem.may_be_for_others:
        return not set(readers).isdisjoint(project.counted_agents)
    if problem.kind is ProblemKind.TOO_DEEP:  # a shorter chain may bring it
        return any(agent in project.agents_of(path) for path, _ in problem.others)
    if problem.subject == NOT_EXPANDED:
        return _is_said_in_words(project.store[problem.path], problem)
    return problem.kind is ProblemKind.IGNORED and agent in readers


def _is_said_in_words(document: Document, problem: LoadProblem) -> bool:
    """Whether the sentence before an import sends an agent without imports to the file."""
    start = problem.span.start if problem.span else 0
    before = re.sub(r"(?m)^\W*(?:@\S+\s*)?$|^#.*", "", document.content[:start][-1000:])
    last = "".join(sentences.split(before)[-1:])
    is_named = any(paths.name(path) in last for path, _ in problem.others)
    return is_named or bool(re.search(_POINTS_AHEAD, last))


def _finding(project: Project, group: dict[str, LoadProblem]) -> Finding:
    worst = max(group.values(), key=lambda problem: (problem.severity, problem.size))
    agents = tuple(agent for agent, problem in group.items() if problem.effect == worst.effect)
    written = f", as {worst.generated}" if worst.generated else ""
    intended = (worst.doubtful and _may_be_intended(project, worst)) or _is_opened(project, worst)
    effect = worst.effect
    if worst.generated and worst.kind is ProblemKind.LONG:  # the lines are the output's
        effect, written = effect.replace("This file", f"The generated {worst.generated}"), ""
    return Finding(
        place(project, worst.path, worst.span),
        f"{effect} by {agent_titles(agents)}{written}: {worst.reason}.",
        worst.advice,
        worst.subject or f"{worst.effect}: {worst.reason}",
        tuple(group),
        Severity.INFO if intended else worst.severity,
        tuple(Related(place(project, path), note) for path, note in worst.others),
        size=worst.size,
        fix=worst.fix,
        suggestion=worst.suggestion,
    )


def _is_opened(project: Project, problem: LoadProblem) -> bool:
    """A skill that is not listed is still read where an always-loaded file gives its path."""
    if problem.kind is not ProblemKind.IGNORED or "/skills/" not in problem.path:
        return False
    always = {path for agent in project.counted_agents for path in project.always_by_file(agent)}
    return any(problem.path in project.store[path].content for path in always)


def _may_be_intended(project: Project, problem: LoadProblem) -> bool:
    if problem.kind is not ProblemKind.IMPORT:
        return is_mentioned(project, problem.path)
    document = project.store[problem.path]
    if len(document.content[slice(*document.body)].split()) == 1:
        return False  # the agent gets nothing else from this file
    # The line was written for an agent that does expand it.
    return any(
        (problem.path, path) in project.cached(_imports_in_use) for path, _ in problem.others
    )


def _imports_in_use(project: Project) -> set[tuple[str, str]]:
    return {(load.via, load.path) for a in project.in_use for load in project.loads(a) if load.via}
