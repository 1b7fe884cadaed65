"""The files of a folder that git does not know."""

import os

from agentdiet.common import limits, paths
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.common.text import Text
from agentdiet.repository.disk import link_target, location, read
from agentdiet.snapshot.view import Tree

NEVER_WALKED = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox"})
OTHER_PROJECT_MARKERS = frozenset({".git", "pyvenv.cfg"})
IgnoreFiles = tuple[tuple[str, IgnoreRules], ...]  # each with its folder, the innermost first


def walk(root: str, top: str = "", honour_ignores: bool = True) -> Tree:
    """The files below a folder, as git would see them. Skipped folders count as submodules."""
    files: list[str] = []
    links: dict[str, str] = {}
    opaque: list[str] = []
    waiting: list[tuple[str, IgnoreFiles]] = [(top, ())]
    while waiting:
        folder, rules = waiting.pop()
        try:
            with os.scandir(location(root, folder)) as listing:
                entries = {entry.name.decode(errors="surrogateescape"): entry for entry in listing}
        except OSError:
            opaque.append(folder)
            continue
        if folder != top and not OTHER_PROJECT_MARKERS.isdisjoint(entries):
            opaque.append(folder)
            continue
        if honour_ignores and (entry := entries.get(".gitignore")) and not entry.is_symlink():
            rules = ((folder, _ignore_rules(entry.path)), *rules)
        for name, entry in entries.items():
            path = paths.join(folder, name)
            is_folder = entry.is_dir(follow_symlinks=False)
            if is_ignored(rules, path, is_folder):
                continue
            if not is_folder:
                files.append(path)
                if entry.is_symlink() and (target := link_target(root, path)):
                    links[path] = target
            elif name in NEVER_WALKED:
                opaque.append(path)
            else:
                waiting.append((path, rules))
        refuse_too_many(root, len(files))
    return Tree(files, links, [folder for folder in opaque if folder])


def is_ignored(rules: IgnoreFiles, path: str, is_folder: bool) -> bool:
    verdicts = (each.verdict(path[len(at) :].lstrip("/"), is_folder) for at, each in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def refuse_too_many(root: str, count: int) -> None:
    if count > limits.FILES:
        raise UserError(f"{root} holds more files than the limit of {limits.FILES:,}")


def _ignore_rules(where: bytes) -> IgnoreRules:
    try:
        return IgnoreRules(Text(read(where)).content.split("\n"))
    except Unreadable:
        return IgnoreRules(())
