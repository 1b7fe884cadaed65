"""One repository as the editor has it: the disk, the open buffers over it, and their analysis."""

import os
from collections.abc import Callable
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.caching import Memo
from agentdiet.common.errors import BadFile
from agentdiet.config import IGNORE_FILE, Config
from agentdiet.documents.store import DocumentStore
from agentdiet.engine import baseline
from agentdiet.engine.check import check, open_project
from agentdiet.engine.compare import Before, Outcome, compare
from agentdiet.engine.grouping import single
from agentdiet.findings import Finding, Place, Severity
from agentdiet.lsp import uris
from agentdiet.lsp.history import BackgroundHistory
from agentdiet.lsp.settings import EditorSettings
from agentdiet.lsp.watch import WorkTree
from agentdiet.project import Project
from agentdiet.repository.cache import Cache
from agentdiet.review import stored
from agentdiet.snapshot.view import Snapshot, Tree

CONFIG_ERROR = "config"  # in place of a rule id, for a file of ours that cannot be used
_RUNS_ON_ONE_SNAPSHOT = 250  # it remembers every half-typed path, so it must not live for ever


class Buffer(NamedTuple):
    uri: str
    path: str  # the real file
    version: int
    data: bytes
    is_new: bool  # not on disk yet


class Analysis(Memo):
    def __init__(self, outcome: Outcome, errors: list[Finding], notices: list[str]) -> None:
        self.outcome, self.project, self.notices = outcome, outcome.project, notices
        self.findings = [*errors, *single(outcome.findings)]


class Root:
    def __init__(
        self,
        folder: str,
        shown: str,
        cache: Cache,
        on_change: Callable[[], None],
        settings: EditorSettings,
    ) -> None:
        """`shown` is the folder as the editor spells it, perhaps through a symlink."""
        self.folder, self.shown, self.settings = folder, shown, settings
        self.buffers: dict[str, Buffer] = {}  # by URI, the last edited last
        self.disk = WorkTree(folder, cache, on_change)
        self.history = BackgroundHistory(on_change)
        self._analysis: Analysis | None = None
        self._versions: tuple[int, int] | None = None
        self._files_read: set[str] = set()
        self._texts: dict[str, bytes] = {}
        self._basis: object = None  # the last analysis's inputs, except the buffers' text
        self._runs = 0
        self._widened: tuple[Tree, frozenset[str], Tree] | None = None
        self._before: Before | None = None

    def put(self, buffer: Buffer) -> None:
        is_first = self.buffers.pop(buffer.uri, None) is None
        self.buffers[buffer.uri] = buffer
        self._touch(buffer, is_first)

    def drop(self, uri: str) -> None:
        self._touch(self.buffers.pop(uri), True)

    def _touch(self, buffer: Buffer, comes_or_goes: bool) -> None:
        if buffer.path in self._files_read or (buffer.is_new and comes_or_goes):
            self._versions = None

    def may_depend_on(self, path: str) -> bool:
        """Whether a file has, or may have, any part in the analysis."""
        return path in self._files_read or not self.is_current

    def buffer_at(self, path: str) -> Buffer | None:
        return next((b for b in reversed(self.buffers.values()) if b.path == path), None)

    def uri(self, path: str) -> str:
        buffer = self.buffer_at(path)
        return buffer.uri if buffer else self.disk_uri(path)

    def disk_uri(self, path: str) -> str:
        return uris.from_path(os.path.join(self.shown, *path.split("/")))

    def relative(self, real: str) -> str | None:
        """The repository path of a place on this machine, if it lies inside."""
        try:
            path = paths.join(os.path.relpath(real, self.folder).replace(os.sep, "/"))
        except ValueError:  # on another drive
            return None
        return None if paths.is_outside(path) else path

    def obstacle(self, path: str) -> str:
        """What only the disk knows against an edit. One in a buffer does not touch the disk."""
        return "" if self.buffer_at(path) else self.disk.obstacle(path)

    @property
    def is_current(self) -> bool:
        return self._versions == (self.disk.version, self.history.version)

    def analysis(self) -> Analysis:
        if self._analysis is None or not self.is_current:
            self._versions = (self.disk.version, self.history.version)
            self._analysis = self._analyse(self._analysis.project if self._analysis else None)
        return self._analysis

    def _analyse(self, previous: Project | None) -> Analysis:
        snapshot = self._snapshot()
        known = dict(previous.store.documents) if previous else {}
        errors = []
        try:
            project = open_project(snapshot, self.settings.options(snapshot), known)
        except BadFile as error:
            errors.append(error)
            config = previous.config if previous else Config()
            config = config._replace(ignored=snapshot.ignore_rules(IGNORE_FILE))
            project = Project(DocumentStore(snapshot, known), config)
        if self.settings.config:
            project.store.get(self.settings.config)  # only files in the store get completion
        try:
            self._before = baseline.find(project)
        except BadFile as error:
            errors.append(error)
        try:
            stored.answers(project)
        except BadFile as error:
            errors.append(error)
        outcome = compare(check(project), self._before)
        notices = [*outcome.result.crashes, *self.settings.problems(snapshot), self.disk.problem]
        findings = [_config_error(project, error) for error in errors]
        return Analysis(outcome, findings, list(filter(None, notices)))

    def _snapshot(self) -> Snapshot:
        on_disk = self.disk.snapshot
        self.history.begin(on_disk.history)
        for uri, buffer in self.buffers.items():
            if buffer.is_new and buffer.path in on_disk.tree.files:
                self.buffers[uri] = buffer._replace(is_new=False)
        texts = {buffer.path: buffer.data for buffer in self.buffers.values()}
        changed = [p for p in texts | self._texts if texts.get(p) != self._texts.get(p)]
        self._texts = texts

        def read(path: str) -> bytes:
            self._files_read.add(path)
            return texts[path] if path in texts else self.disk.read(path)

        tree, self._runs = self._tree(on_disk), self._runs + 1
        basis = (self._versions, tree, self._runs // _RUNS_ON_ONE_SNAPSHOT)
        if self._analysis and basis == self._basis:
            return self._analysis.project.snapshot.reread(read, changed)
        self._basis, self._files_read = basis, set()
        return Snapshot(tree, read, self.history, on_disk.gaps)

    def _tree(self, on_disk: Snapshot) -> Tree:
        """With the files that are not saved yet, unless git would ignore them."""
        tree = on_disk.tree
        unsaved = (buffer.path for buffer in self.buffers.values() if buffer.is_new)
        new = frozenset(path for path in unsaved if not on_disk.is_ignored(path))
        if not new:
            return tree
        if self._widened is None or self._widened[:2] != (tree, new):
            wider = Tree(tree.files | new, tree.links, tree.submodules, tree.untracked | new)
            self._widened = tree, new, wider
        return self._widened[2]


def _config_error(project: Project, error: BadFile) -> Finding:
    document = project.store.get(error.path)
    place = document.place(document.text.line_span(error.line)) if document else Place(error.path)
    message = f"{error.cause[:1].upper()}{error.cause[1:]}"
    advice = "Until this is corrected, the last version that could be read applies, if any."
    if error.path == stored.FILE:
        advice = "Until this is corrected, none of the review's findings are shown."
    return Finding(place, message, advice, error.cause, severity=Severity.ERROR, rule=CONFIG_ERROR)
