"""Reading files and walking folders."""

import os
import stat

from agentdiet import limits, paths
from agentdiet.documents.document import Document
from agentdiet.errors import Refusal, Unreadable
from agentdiet.ignore_rules import IgnoreRules
from agentdiet.snapshot import Tree
from agentdiet.text import Text

# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
_NEVER_WALKED = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__", ".venv", ".tox"})


def location(root: str, path: str) -> bytes:
    """Where a repository path lies. As bytes, so that the locale has no say."""
    return os.path.join(os.fsencode(root), path.encode(errors="surrogateescape"))


def read(where: bytes | str, most: int = limits.FILE_BYTES) -> bytes:
    try:
        descriptor = os.open(where, _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("is not a regular file")
            if status.st_size > most:
                raise Unreadable(f"is larger than the limit of {most >> 20} MiB")
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return file.read()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(f"cannot be read: {(error.strerror or '').lower()}") from None


def named_by_user(path: str, most: int = limits.FILE_BYTES) -> Document:
    """A file given on the command line."""
    try:
        return Document(path.replace(os.sep, "/"), Text(read(path, most)))
    except Unreadable as error:
        raise Refusal(f"{path}: it {error}") from None


def link_target(root: str, path: str) -> str | None:
    try:
        target = os.readlink(location(root, path)).decode(errors="surrogateescape")
    except (OSError, ValueError):
        return None
    target = target.replace(os.sep, "/")
    return f"/{target}" if os.path.splitdrive(target)[0] else target


def walk(root: str, top: str = "", honour_ignores: bool = True) -> Tree:
    """The files below a folder, as git would see them. Folders passed over stand as submodules."""
    files: list[str] = []
    links: dict[str, str] = {}
    opaque: list[str] = []
    waiting: list[tuple[str, tuple[tuple[str, IgnoreRules], ...]]] = [(top, ())]
    while waiting:
        folder, rules = waiting.pop()
        try:
            with os.scandir(location(root, folder)) as listing:
                entries = {entry.name.decode(errors="surrogateescape"): entry for entry in listing}
        except OSError:
            opaque.append(folder)
            continue
        if folder != top and (".git" in entries or "pyvenv.cfg" in entries):
            opaque.append(folder)
            continue
        if honour_ignores and (entry := entries.get(".gitignore")) and not entry.is_symlink():
            rules = ((folder, _ignore_rules(entry.path)), *rules)
        for name, entry in entries.items():
            path = paths.join(folder, name)
            is_folder = entry.is_dir(follow_symlinks=False)
            verdicts = (r.verdict(path[len(at) :].lstrip("/"), is_folder) for at, r in rules)
            if next((verdict for verdict in verdicts if verdict is not None), False):
                continue
            if not is_folder:
                files.append(path)
                if entry.is_symlink() and (target := link_target(root, path)):
                    links[path] = target
            elif name in _NEVER_WALKED:
                opaque.append(path)
            else:
                waiting.append((path, rules))
        refuse_too_many(root, len(files))
    return Tree(files, links, [folder for folder in opaque if folder])


def refuse_too_many(root: str, count: int) -> None:
    if count > limits.FILES:
        raise Refusal(f"{root} holds more files than the limit of {limits.FILES:,}")


def _ignore_rules(where: bytes) -> IgnoreRules:
    try:
        return IgnoreRules(Text(read(where)).content.split("\n"))
    except Unreadable:
        return IgnoreRules(())
