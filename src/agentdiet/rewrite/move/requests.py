"""Reads where a user wants a text to go."""

import re

from agentdiet.common import globs, paths
from agentdiet.common.errors import UserError
from agentdiet.findings import Action, Move
from agentdiet.project import Project
from agentdiet.rules import movable

_A_DOC = re.compile(r"[^*?{},]+\.(?:md|mdc|markdown)", re.IGNORECASE)


def is_a_doc(to: str) -> bool:
    return bool(_A_DOC.fullmatch(to))


def with_destination(project: Project, move: Move, to: str) -> Move:
    """`to` is a Markdown file, a folder or globs, from the root. Else it raises `UserError`."""
    snapshot = project.snapshot
    if set(to) & set('"`\\\n') or any(paths.is_outside(paths.join(p)) for p in to.split(",")):
        raise UserError(f"{to} must be written from the repository's root, without quotes or `\\`")
    if not to or (is_a_doc(to) and not snapshot.is_folder(paths.join(to))):
        return move._replace(action=Action.DOC, doc=paths.join(to))
    if snapshot.is_folder(paths.join(to)):
        if not (folder := snapshot.resolve(paths.join(to))):
            raise UserError(f"{to} must be a folder below the root")
        return move._replace(action=Action.SCOPE, folder=folder)
    patterns = tuple(glob.removeprefix("./") for glob in globs.split_commas(to))
    if not any(any(snapshot.glob(movable.anchored(glob))) for glob in patterns):
        raise UserError(f"{to} is no folder or Markdown file, and matches no file that git sees")
    return move._replace(action=Action.SCOPE, globs=patterns)
