"""The user's own instruction files. Links are followed, since many keep these with dotfiles."""

import os
from collections.abc import Iterator

from agentdiet.common import limits, paths
from agentdiet.repository import disk
from agentdiet.usage.home import scan

MAX_SETTINGS_BYTES = 64 * 1024 * 1024  # Claude Code keeps much else beside its servers
MAX_DEPTH = 8
MAX_FILES = 50_000
_NOT_WALKED = frozenset({".git", "node_modules", "__pycache__", ".venv", "venv"})


class UserFiles:
    """Paths start with "~", or with a variable that moves a part of it, such as "$CODEX_HOME"."""

    def __init__(self) -> None:
        self.location = scan.location("~").replace(os.sep, "/")
        self._found: dict[str, dict[str, str]] = {}
        self._paths: dict[str, str] = {}  # each real file's path, as it was first found

    def find(self, path: str) -> dict[str, str]:
        """The file at a path, or the files below it: the rest of each one's name, and its path."""
        if path not in self._found:
            top = scan.moved(path)
            found = self._found[path] = {}
            for rest in _walk(scan.location(top), "", set()):
                seen = paths.join(top, rest)
                found[rest] = self._paths.setdefault(os.path.realpath(scan.location(seen)), seen)
                if len(found) == MAX_FILES:
                    break
        return self._found[path]

    def is_file(self, path: str) -> bool:
        first = path.partition("/")[0]
        is_ours = first == "~" or (first.startswith("$") and first[1:] in os.environ)
        return is_ours and os.path.isfile(scan.location(path))

    def read(self, path: str) -> bytes:
        most = MAX_SETTINGS_BYTES if path.endswith(".json") else limits.FILE_BYTES
        return disk.read(scan.location(path), most)


def _walk(where: str, rest: str, entered: set[str]) -> Iterator[str]:
    if os.path.isfile(where):
        yield rest
        return
    real = os.path.realpath(where)
    if real in entered or rest.count("/") >= MAX_DEPTH:
        return
    entered.add(real)
    try:
        names = sorted(set(os.listdir(where)) - _NOT_WALKED)
    except OSError:
        return
    for name in names:
        yield from _walk(os.path.join(where, name), paths.join(rest, name), entered)
