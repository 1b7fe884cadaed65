"""Why a merge must not be made. Each reason is whole sentences, with what would allow it."""

from collections.abc import Iterator

from agentdiet.agents.model import ProblemKind
from agentdiet.agents.registry import AGENTS
from agentdiet.common import limits
from agentdiet.documents import generated
from agentdiet.findings import Fix
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.patch import Obstacle, Texts
from agentdiet.rewrite.unify import wiring
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.duplicate.root_files import SHARED, RootFile


def against_merging(project: Project, found: list[RootFile]) -> Iterator[str]:
    for name in (SHARED, *root_files.OWNERS):
        is_file = project.snapshot.is_file(name) or name in project.snapshot.tree.links
        if is_file and project.store.get(name) is None and name in project.store.unreadable:
            yield f"{name} {project.store.unreadable[name]}, so its text cannot be merged."
    if found:
        yield from _against_size_or_name(project, found)
    for root in found:
        if not root.imports_shared:  # the others give no text
            yield from _against_taking(project, root)


def _against_size_or_name(project: Project, found: list[RootFile]) -> Iterator[str]:
    documents = filter(None, [project.store.get(SHARED), *(root.document for root in found)])
    if sum(len(document.content) for document in documents) > limits.MERGED_CHARACTERS:
        yield (
            f"They have more than {limits.MERGED_CHARACTERS:,} characters in all. "
            "Shorten them first, or leave a file out with `--keep FILE`."
        )
    for name in () if project.snapshot.exists(SHARED) else project.snapshot.named(SHARED):
        if name.lower() == SHARED.lower():
            yield f"{name} is {SHARED} in other letter case. Rename it first, with `git mv`."


def _against_taking(project: Project, root: RootFile) -> Iterator[str]:
    leave = f"or leave it out with `--keep {root.name}`"
    if root.name != root.document.path:
        yield (
            f"{root.name} is a symlink to {root.document.path}, which has other uses. "
            f"Replace the symlink with a file, {leave}."
        )
    elif generated.is_generated(project.store, root.document):
        yield (
            f"{root.name} is marked as generated, so its tool would undo the merge. "
            f"Have that tool write {SHARED} alone, {leave}."
        )
    elif root.name in project.snapshot.tree.untracked:
        yield f"{root.name} is untracked, so it may be personal. `git add` it, {leave}."
    elif patch.would_show_credential(root.document):
        yield f"{root.name} holds a credential, which a diff would show. Remove it, {leave}."


def against_writing(project: Project, texts: Texts, obstacle: Obstacle | None) -> Iterator[str]:
    shared = root_files.shared_path(project)
    old = [path for path in texts if project.snapshot.exists(path)]
    edits = tuple(patch.touch(project, path) for path in old)
    new = tuple((path, "") for path in texts if path not in old)
    fix = Fix("", edits, new_files=new, moves_to=(shared,))
    yield from (f"{objection}." for objection in patch.objections(project, fix, obstacle))
    if shared not in texts and shared in project.snapshot.tree.untracked:
        yield f"{shared} is untracked, so other clones would lose the text. `git add` it first."


def undelivered(before: Project, after: Project) -> Iterator[str]:
    shared = after.store[SHARED]
    for agent in dict.fromkeys((*before.in_use, *after.in_use)):
        title, loader = AGENTS[agent].title, after.loaders[agent]
        for problem in loader.problems:
            if problem.kind is ProblemKind.CUT and problem not in before.loaders[agent].problems:
                yield (
                    f"The merged {SHARED} would have {len(shared.text.stored):,} bytes, and "
                    f"{title} would cut {problem.path}: {problem.reason}. Merge and shorten them "
                    "at once with `agentdiet slim --plan`, or leave parts out with `--keep`."
                )
        if agent in before.in_use and not wiring.gets_shared(after, agent):
            why = loader.passed_over.get(shared.path) or "its files or settings leave it out"
            yield (
                f"{title} would not load {SHARED}: {why}. If nobody here uses {title}, "
                "name the agents in use with `--agents`."
            )
