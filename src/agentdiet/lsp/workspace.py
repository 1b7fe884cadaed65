"""The editor's folders and buffers, sorted into repositories."""

import os
from collections.abc import Callable, Iterable
from pathlib import PurePath

from agentdiet import config
from agentdiet.documents.store import AGENT_FOLDERS, DocumentStore
from agentdiet.engine import baseline
from agentdiet.lsp import uris
from agentdiet.lsp.root import Buffer, Root
from agentdiet.lsp.settings import EditorSettings
from agentdiet.project import Project
from agentdiet.repository import disk, memory
from agentdiet.repository.cache import Cache

_OWN_FILES = (config.FILE, config.IGNORE_FILE, baseline.FILE)
_DOT_FOLDERS = AGENT_FOLDERS | {".github", ".vscode", ".zed", ".ruler", ".rulesync"}


class Workspace:
    def __init__(self, cache: Cache, on_change: Callable[[], None]) -> None:
        self.roots: dict[str, Root] = {}  # by real folder
        self.settings = EditorSettings()
        self._folders: dict[str, str] = {}  # the editor's folders -> their roots' folders
        self._open: dict[str, tuple[int, bytes]] = {}
        self._cache, self._on_change = cache, on_change

    def change_folders(self, added: list[str], removed: list[str]) -> None:
        for path in filter(None, map(uris.to_path, removed)):
            self._folders.pop(path, None)
        for path in filter(None, map(uris.to_path, added)):
            if os.path.isdir(path):
                real = os.path.realpath(path)
                self._folders[path] = self._root(disk.git_root(real) or real, path).folder
        for uri in self._open:
            self._assign(uri)
        self._prune()

    def write(self, uri: str, version: int, text: str) -> None:
        """A buffer was opened or changed."""
        data = text.encode(errors="replace")
        is_first = uri not in self._open
        self._open[uri] = version, data
        if is_first:
            self._assign(uri)
        elif root := self.holder(uri):
            root.put(root.buffers[uri]._replace(version=version, data=data))

    def close(self, uri: str) -> None:
        self._open.pop(uri, None)
        if root := self.holder(uri):
            root.drop(uri)
            root.disk.refresh_soon()
            self._prune()

    def holder(self, uri: str) -> Root | None:
        """The repository of an open buffer."""
        return next((root for root in self.roots.values() if uri in root.buffers), None)

    def locate(self, uri: str) -> tuple[Root, str] | None:
        """The innermost repository around a path. Only its folders' links are followed."""
        path = uris.to_path(uri)
        if path is None:
            return None
        folder, name = os.path.split(path)
        real = os.path.realpath(path)
        if real not in self.roots:
            real = os.path.join(os.path.realpath(folder), name)
        for root in sorted(self.roots.values(), key=lambda root: -len(root.folder)):
            if (inside := root.relative(real)) is not None:
                return root, inside
        return None

    def root_of(self, uri: str | None) -> Root | None:
        """For a buffer, a file or a folder. Without a URI, the first."""
        if not uri:
            return next(iter(self.roots.values()), None)
        found = self.locate(uri)
        return self.holder(uri) or (found[0] if found else None)

    def renames(self, pairs: Iterable[tuple[str, str]]) -> dict[Root, dict[str, str]]:
        """Of these old and new URIs, the paths of those that stay in their repository."""
        found: dict[Root, dict[str, str]] = {}
        for old, new in (map(self.locate, pair) for pair in pairs):
            if old and new and old[0] is new[0] and old[1]:
                found.setdefault(old[0], {})[old[1]] = new[1]
        return found

    def refresh(self, uri: str) -> None:
        """Catch up with the disk before an edit is made."""
        if root := self.root_of(uri):
            root.disk.refresh()

    def file_changed(self, uri: str, is_new: bool = False) -> None:
        """The editor says that a file changed on disk."""
        if found := self.locate(uri):
            root, path = found
            if not root.disk.snapshot.is_ignored(path):
                root.disk.refresh_soon(is_new and not path.startswith(".git/"))

    def _assign(self, uri: str) -> None:
        path = uris.to_path(uri)
        if path is None:
            return
        real = os.path.realpath(path)
        folder = disk.git_root(os.path.dirname(real)) or self._plain_root(real)
        held = self.holder(uri)
        if held and held.folder == folder:
            return
        if held:
            held.drop(uri)
        if folder in self.roots or _is_for_agents(os.path.relpath(real, folder)):
            root = self._root(folder, os.path.dirname(path))
            inside = root.relative(real) or ""
            root.put(Buffer(uri, inside, *self._open[uri], is_new=not os.path.lexists(real)))
            if inside not in root.disk.snapshot.tree.files:
                root.disk.refresh_soon(has_new_files=True)

    def _plain_root(self, real: str) -> str:
        """Outside git: the editor's folder, or else the one that the file's own path suggests."""
        around = [f for f in self._folders.values() if real.startswith(os.path.join(f, ""))]
        if around:
            return max(around, key=len)
        steps = _upwards(os.path.dirname(real))
        dotted = next((step for step in steps if os.path.basename(step) in _DOT_FOLDERS), None)
        return os.path.dirname(dotted or real)

    def _root(self, folder: str, seen_from: str) -> Root:
        if folder not in self.roots:
            spellings = (step for step in _upwards(seen_from) if os.path.realpath(step) == folder)
            shown = next(spellings, folder)
            self.roots[folder] = Root(folder, shown, self._cache, self._on_change, self.settings)
        return self.roots[folder]

    def _prune(self) -> None:
        for folder, root in list(self.roots.items()):
            if not root.buffers and folder not in self._folders.values():
                self.roots.pop(folder).disk.close()


def _upwards(folder: str) -> list[str]:
    return [folder, *map(str, PurePath(folder).parents)]


def _is_for_agents(relative: str) -> bool:
    """Whether a file is worth reading a repository for, going by its path alone."""
    path = relative.replace(os.sep, "/")
    project = Project(DocumentStore(memory.snapshot({path: "Text.\n"})), config.Config())
    with_problems = (
        problem.path for loader in project.loaders.values() for problem in loader.problems
    )
    return path in (*_OWN_FILES, *project.readers, *project.unread, *with_problems)
