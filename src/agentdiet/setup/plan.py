"""The files that `agentdiet init` will write. All are planned before any is written."""

import os
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.errors import BadFile, Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.engine.session import Session
from agentdiet.repository import disk


class FileStep(NamedTuple):
    path: str
    content: bytes | None  # None leaves the file as it is
    note: str


class SetupPlan:
    def __init__(self, session: Session, force: bool) -> None:
        self.session, self.force = session, force
        self.root = session.repository.root
        self.snapshot = session.repository.work_tree()
        self.steps: list[FileStep] = []
        self.seen: dict[str, bytes | None] = {}  # as first read; None if there was no file
        self.programs: list[str] = []  # new files that must be executable
        self.next_steps: list[str] = []  # sentences for the user, once the files are written
        self.hooks_path = session.repository.needs_git().value("config", "core.hooksPath")

    def is_on_disk(self, path: str) -> bool:
        return os.path.lexists(disk.location(self.root, path))

    def first_of(self, files: list[str]) -> str | None:
        return next(filter(self.snapshot.is_file, files), None)

    def planned(self) -> dict[str, bytes]:
        return {step.path: step.content for step in self.steps if step.content is not None}

    def leave(self, path: str, note: str) -> None:
        self.steps.append(FileStep(path, None, note))

    def keeps(self, path: str, if_forced: str) -> bool:
        if self.force:
            self.existing(path)
            return False
        if path in self.snapshot.tree.files or self.is_on_disk(path):
            self.leave(path, f"it exists; {if_forced}")
            return True
        self.seen[path] = None
        return False

    def add(self, path: str, content: bytes, note: str) -> None:
        existing = self.existing(path)
        is_same = existing is not None and existing.text.raw == content
        self.steps.append(
            FileStep(path, None, "up to date") if is_same else FileStep(path, content, note)
        )

    def existing(self, path: str) -> Document | None:
        """Read once, so that the writer notices a save made since."""
        for step in paths.lineage(path)[1:]:
            if disk.link_target(self.root, step):
                raise UserError(f"{step} is a symlink, and init writes through none")
        try:
            if path not in self.seen:
                self.seen[path] = self._read(path)
            raw = self.seen[path]
            return None if raw is None else Document(path, Text(raw))
        except Unreadable as error:
            raise BadFile(path, 1, f"it {error}") from None

    def _read(self, path: str) -> bytes | None:
        """From the disk, so that a git-ignored file is not written over unseen."""
        where = disk.location(self.root, path)
        if os.path.exists(where):
            return disk.read(where)
        if path in self.snapshot.tree.files:
            raise Unreadable("is not checked out; add it to the sparse checkout first")
        return None
