"""Turns what agents noted while loading into findings, each once however many agents noted it."""

from collections.abc import Iterator

from agentdiet import paths, wording
from agentdiet.agents import AGENTS
from agentdiet.agents.model import Snag, Trouble
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.project import Project
from agentdiet.text import Span


def titles(agents: tuple[str, ...] | list[str]) -> str:
    return wording.listed(AGENTS[agent].title for agent in agents)


def place(project: Project, path: str, span: Span | None = None) -> Place:
    """A place in a file, or the start of what is no readable file, such as a broken link."""
    document = project.library.get(path)
    return document.place(span) if document and document.path == path else Place(path)


def findings(project: Project, trouble: Trouble, unused_too: bool = False) -> Iterator[Finding]:
    """With `unused_too`, also what only agents that are not in use ran into."""
    groups: dict[tuple[str, Span | None, str], dict[str, Snag]] = {}
    for agent, snag in project.derived(_by_trouble).get(trouble, ()):
        key = (snag.path, snag.span, snag.subject or snag.reason)
        groups.setdefault(key, {}).setdefault(agent, snag)
    for group in groups.values():
        used = {agent: snag for agent, snag in group.items() if agent in project.in_use}
        if used or unused_too or not project.in_use:
            yield _finding(project, used or group)


def is_mentioned(project: Project, path: str) -> bool:
    """Whether other instructions send the reader to a file, or to the folder that holds it."""
    folder = paths.parent(path)
    words = (paths.name(path), f"{folder}/`", f"{folder}`") if folder else (path,)
    others = (document for document in project.documents if document.path != path)
    return any(word in document.content for document in others for word in words)


def _by_trouble(project: Project) -> dict[Trouble, list[tuple[str, Snag]]]:
    found: dict[Trouble, list[tuple[str, Snag]]] = {}
    for agent, loader in project.loaders.items():
        for snag in loader.snags:
            found.setdefault(snag.trouble, []).append((agent, snag))
    return found


def _finding(project: Project, group: dict[str, Snag]) -> Finding:
    worst = max(group.values(), key=lambda snag: snag.severity)
    agents = tuple(agent for agent, snag in group.items() if snag.effect == worst.effect)
    excused = worst.doubtful and _is_excused(project, worst)
    return Finding(
        place(project, worst.path, worst.span),
        f"{worst.effect} by {titles(agents)}: {worst.reason}.",
        worst.advice,
        worst.subject or f"{worst.effect}: {worst.reason}",
        tuple(group),
        Severity.INFO if excused else worst.severity,
        tuple(Related(place(project, path), note) for path, note in worst.others),
        size=worst.size,
        fix=worst.fix,
    )


def _is_excused(project: Project, snag: Snag) -> bool:
    if snag.trouble is not Trouble.IMPORT:
        return is_mentioned(project, snag.path)
    # The line was written for an agent that does expand it.
    loads = (load for path, _ in snag.others for load in project.readers.get(path, ()))
    return any(load.via == snag.path and load.agent in project.in_use for load in loads)
