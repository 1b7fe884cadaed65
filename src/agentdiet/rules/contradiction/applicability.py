"""Which manifests a statement is compared with, and which agents it reaches."""

import posixpath
from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple, TypeVar

from agentdiet import manifests
from agentdiet.agents.model import Load, Tier
from agentdiet.common import globs, paths
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.documents.store import is_sample
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.snapshot.view import Snapshot

T = TypeVar("T")


class Folders(NamedTuple):
    named: list[str]  # by the text; the first that has a say has the only one
    around: list[str]  # the statement's own folder and those above it, nearest first
    below: list[str]


def standing_documents(project: Project) -> list[Document]:
    return project.cached(_standing_documents)


def _standing_documents(project: Project) -> list[Document]:
    return [document for document in project.documents if is_standing(project, document)]


def is_standing(project: Project, document: Document) -> bool:
    """Whether a file speaks for the project. Skills and commands are often written for any."""
    is_for_all_modes = any(not load.scope.mode for load in loads(project, document))
    scope = scope_of(project, document)
    return is_for_all_modes and not (scope.is_on_request or scope.is_borrowed)


def home(project: Project, document: Document) -> str:
    """The deepest folder that holds all the work that a file is loaded for."""
    return project.cached(_home, document)


def _home(project: Project, document: Document) -> str:
    found = []
    for load in loads(project, document):
        fixed = [globs.fixed_folder(glob) for glob in load.scope.globs]
        found += [f for f in fixed if project.snapshot.is_folder(f)] or [load.scope.folder]
    return posixpath.commonpath(found) if any(found) else ""


def folders(
    project: Project, document: Document, block: Block, holders: Collection[str], base: str = ""
) -> Folders:
    """Of the folders in `holders`, those that count for a statement in a block."""
    start = base or home(project, document)
    around = [folder for folder in reversed(paths.lineage(start)) if folder in holders]
    below = project.snapshot.cached(_below, start, tuple(holders))
    named = scope_of(project, document).named_folders(block) if below and not base else []
    return Folders([folder for folder in named if folder in below], around, below)


def _below(snapshot: Snapshot, base: str, holders: tuple[str, ...]) -> list[str]:
    below = (f for f in holders if f != base and paths.is_within(f, base))
    return [folder for folder in below if not is_sample(f"{folder[len(base) :]}/")]


def kept(project: Project, document: Document, compute: Callable[[Document], T]) -> T:
    """For what rests only on one file, its readers and the manifests: it outlasts other edits."""
    given = document, project.readers[document.path], manifests.own(project)
    key = compute.__qualname__, document.path
    return project.snapshot.latest(key, given, lambda: compute(document))


def by_folder(project: Project, names: Iterable[str]) -> dict[str, list[str]]:
    """The files with these names, where they are the project's own."""
    found: dict[str, list[str]] = {}
    for path in (path for name in names for path in project.snapshot.named(name)):
        if project.store.is_searched(paths.parent(path)):
            found.setdefault(paths.parent(path), []).append(path)
    return found


def loads(project: Project, document: Document) -> list[Load]:
    return [load for load in project.readers[document.path] if load.spans]


def shared_agents(project: Project, one: Document, other: Document) -> tuple[str, ...]:
    """The agents that can have both files before them while they work on one file."""
    found = (
        a.agent
        for a in loads(project, one)
        for b in loads(project, other)
        if a.agent == b.agent and (one is other or _meet(project, a, b))
    )
    return tuple(dict.fromkeys(found))


def _meet(project: Project, a: Load, b: Load) -> bool:
    if a.tier is b.tier is Tier.ON_DEMAND or len({a.scope.mode, b.scope.mode} - {""}) > 1:
        return False
    inner, outer = sorted((a.scope.folder, b.scope.folder), key=len, reverse=True)
    if not paths.is_within(inner, outer):
        return False
    if not a.scope.globs:
        a, b = b, a
    if not a.scope.globs or a.scope.globs == b.scope.globs:
        return True
    return any(
        paths.is_within(path, inner)
        and any(globs.matches(glob, path) for glob in b.scope.globs or ("**",))
        for pattern in a.scope.globs
        for path in project.snapshot.glob(pattern)
    )
