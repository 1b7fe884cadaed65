"""Which commits a change is compared with."""

import os

from agentdiet.common.errors import Unreadable, UserError
from agentdiet.repository import disk
from agentdiet.repository.git import Git

_DEEPEN = "this clone is shallow; run `git fetch --unshallow`, or check out with fetch-depth: 0"


def commit(git: Git, ref: str) -> str:
    found = git.commit(ref)
    if found is None:
        advice = _DEEPEN if git.is_shallow else "check the spelling, or fetch it first"
        raise UserError(f"git knows no commit named {ref!r}; {advice}")
    return found


def merge_base(git: Git, ref: str, tip: str) -> str:
    base = git.value("merge-base", commit(git, ref), commit(git, tip))
    if not base:
        advice = _DEEPEN if git.is_shallow else "name a ref that this branch started from"
        raise UserError(f"{ref} and {tip} have no commit in common here; {advice}")
    return base


def parents_of_next_commit(git: Git) -> list[str]:
    """HEAD and, during a merge, what is being merged. None before the first commit."""
    where = git.start("rev-parse", "--git-path", "MERGE_HEAD")
    head = git.commit("HEAD")
    try:
        merging = disk.read(os.path.join(git.root, where.output().rstrip("\n"))).decode().split()
    except Unreadable:
        # git writes that file after the pre-merge-commit hook, which gets a variable for each head.
        variables = (name for name in sorted(os.environ) if name.startswith("GITHEAD_"))
        merging = list(filter(None, (git.commit(v.removeprefix("GITHEAD_")) for v in variables)))
    return [head, *merging] if head else []


def default_branch(git: Git) -> str:
    """The remote's, or else a branch with a usual name, or else the current one."""
    if remote := git.value("symbolic-ref", "-q", "refs/remotes/origin/HEAD"):
        return remote.removeprefix("refs/remotes/origin/")
    current = git.value("symbolic-ref", "-q", "HEAD").removeprefix("refs/heads/")
    usual = (name for name in ("main", "master") if git.commit(f"refs/heads/{name}"))
    return next(usual, current or "main")
