"""Answers from the cache, given before the engine is even imported.

An answer is used only if all that the earlier run read is unchanged, so it is the one that a full
run would give.
"""

import os

from agentdiet.cli import output
from agentdiet.sources import cache, disk, footprint
from agentdiet.sources.git import Git, GitError

Answer = tuple[str, list[str], int]  # standard output, notices and the exit status


def is_in_commit() -> bool:
    """git sets this variable for the hooks of a commit, and nothing sets it for a run by hand."""
    is_range = os.environ.get("PRE_COMMIT_FROM_REF") and os.environ.get("PRE_COMMIT_TO_REF")
    return "GIT_INDEX_FILE" in os.environ and not is_range


def take(arguments: list[str]) -> int | None:
    """The exit status, or None if the command has to be run."""
    if "--no-cache" in arguments:
        return None
    if arguments[:1] == ["check"]:
        return _check(arguments)
    if arguments[:1] == ["hook"] and is_in_commit():
        return _hook(arguments)
    return None


def keep_check(
    arguments: list[str], start: str, store: cache.Cache, seen: footprint.Footprint, answer: Answer
) -> None:
    if store.folder and (proof := seen.proof()):
        place = (start, *_whereabouts(start))
        store.put((cache.code_stamp(), place, proof, answer), *_key(arguments))


def keep_hook(
    arguments: list[str],
    store: cache.Cache,
    staged: footprint.Staged,
    read: set[str],
    by_rules_too: bool,
) -> None:
    if store.folder:
        store.put((cache.code_stamp(), read, staged.digest(read), by_rules_too), *_key(arguments))


def _check(arguments: list[str]) -> int | None:
    kept = cache.Cache(cache.default_folder()).get(*_key(arguments))
    if kept is None or kept[0] != cache.code_stamp():
        return None
    _, (start, real, root), proof, (text, notices, status) = kept
    if _whereabouts(start) != (real, root) or not footprint.still_holds(root, proof):
        return None
    output.write(text)
    for notice in notices:
        output.notice(notice)
    return int(status)


def _hook(arguments: list[str]) -> int | None:
    kept = cache.Cache(cache.default_folder()).get(*_key(arguments))
    root = _whereabouts(".")[1]
    if kept is None or root is None or kept[0] != cache.code_stamp():
        return None
    _, read, digest, by_rules_too = kept
    try:
        staged = footprint.Staged(Git(root))
    except GitError:
        return None
    if not staged.only_edits_and_adds or not (by_rules_too or staged.is_only_code):
        return None
    is_unread = not staged.added and staged.edited.isdisjoint(read)
    return 0 if is_unread and staged.digest(read) == digest else None


def _whereabouts(start: str) -> tuple[str, str | None]:
    real = os.path.realpath(start)
    return real, disk.git_root(real) if os.path.isdir(real) else None


def _key(arguments: list[str]) -> tuple[str, ...]:
    return ("answer", os.path.abspath("."), str(output.has_colour()), *arguments)
