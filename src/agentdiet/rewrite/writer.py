"""Writes a set of changed files: all of them, or none.

New bytes go to temporary files first, so a full disk is met before anything changes. They are then
renamed into place, with the files that gain text before those that lose it: even a process that
is killed outright leaves each line in some file.
"""

import contextlib
import errno
import os
import signal
import stat
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from agentdiet.common import paths
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.documents.store import DocumentStore
from agentdiet.repository import disk
from agentdiet.repository.checkout import Repository
from agentdiet.snapshot.view import Snapshot

_CREATE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
_STOPS = ("SIGINT", "SIGTERM", "SIGHUP")


def obstacle(repository: Repository, snapshot: Snapshot, path: str) -> str:
    """Why the disk does not allow writing a path. It completes "it ..."; "" if nothing."""
    where = disk.location(repository.root, path)
    if path in snapshot.tree.files:
        if not os.path.lexists(where):
            return "is not checked out"
        return "has other names (hard links)" if os.lstat(where).st_nlink > 1 else ""
    spellings = map(paths.folded, snapshot.named(paths.name(path)))
    if os.path.lexists(where) and paths.folded(path) not in spellings:
        return "already exists"
    asking = ("--no-literal-pathspecs", "check-ignore", "-q", "--", f"./{path}")
    is_ignored = repository.git and repository.git.attempt(*asking) is not None
    return "is ignored by git" if is_ignored else ""


def refuse_if_changed(repository: Repository, store: DocumentStore) -> None:
    """A plan rests on every file that it read, not only on those that it changes."""
    now = DocumentStore(repository.work_tree(), store.documents)
    for path, document in store.documents.items():
        if now.get(path) is not document:
            raise UserError(f"{path} has changed since it was read; nothing was changed")


def write(
    root: str, before: Snapshot, changes: Mapping[str, bytes | None], renames: Mapping[str, str]
) -> None:
    """`before` holds the bytes that the changes were made from."""
    old = {path: before.read(path) for path in changes if path in before.tree.files}
    _run(_Transaction(root, old, changes, renames))


def replace(path: str, data: bytes) -> None:
    """One file anywhere on this machine, whatever it held. A symlink to it stays a symlink."""
    where = os.path.realpath(path)
    folder, name = os.path.split(where)
    name = os.fsencode(name).decode(errors="surrogateescape")
    try:
        old = {name: disk.read(where, sys.maxsize)} if os.path.lexists(where) else {}
    except Unreadable as error:
        raise UserError(f"cannot write {path}: it {error}") from None
    _run(_Transaction(folder, old, {name: data}, {}), shown=path)


def _run(transaction: "_Transaction", shown: str = "") -> None:
    transaction.check()
    with _signals_held():
        try:
            transaction.stage()
            transaction.check()  # an editor may have saved meanwhile
            transaction.commit()
        except BaseException as error:
            left = transaction.undo()
            if not isinstance(error, OSError) and not left:
                raise
            cause = (isinstance(error, OSError) and error.strerror) or "interrupted"
            ending = f"{'; '.join(left)}" if left else "nothing was changed"
            raise UserError(
                f"cannot write {shown or transaction.current}: {cause.lower()}; {ending}"
            ) from None
        transaction.clean()


class _Transaction:
    def __init__(
        self,
        root: str,
        old: Mapping[str, bytes],
        changes: Mapping[str, bytes | None],
        renames: Mapping[str, str],
    ) -> None:
        self.root, self.old, self.changes = root, old, changes
        self.origins = {new: old for old, new in renames.items()}
        self.current = ""  # the file being written, for messages
        self.staged: dict[str, bytes] = {}
        self.backups: dict[str, bytes] = {}
        self.folders: list[bytes] = []
        self.undoing: list[tuple[str, Callable[[], None]]] = []

    def check(self) -> None:
        for path in self.changes:
            if cause := self._objection(path):
                raise UserError(f"{path} {cause}; nothing was changed")

    def _objection(self, path: str) -> str:
        where = self._at(path)
        folder = os.path.dirname(where)
        expected = os.path.dirname(disk.location(os.path.realpath(self.root), path))
        if paths.is_outside(path) or os.path.realpath(folder) != os.path.normpath(expected):
            return "is behind a symlink, or outside the repository"
        if path not in self.old:
            return "already exists" if os.path.lexists(where) and not self._is_respelt(path) else ""
        try:
            if os.path.islink(where) or disk.read(where, len(self.old[path])) != self.old[path]:
                return "has changed since it was read"
        except Unreadable:
            return "has changed since it was read"
        is_writable = os.stat(where).st_mode & 0o222 and os.access(where, os.W_OK)
        return "" if is_writable else "is read-only"

    def _is_respelt(self, path: str) -> bool:
        """Whether the new name is the old file itself, as on a disk that ignores letter case."""
        origin = self.origins.get(path, "")
        return paths.folded(origin) == paths.folded(path) and os.path.samefile(
            self._at(origin), self._at(path)
        )

    def stage(self) -> None:
        for path, data in self.changes.items():
            self.current = path
            if path in self.old:
                self._save(self.backups, path, self.old[path], like=path)
            if data is not None:
                self._make_folders(paths.parent(path))
                self._save(self.staged, path, data, like=self.origins.get(path, path))

    def _make_folders(self, folder: str) -> None:
        for step in map(self._at, paths.lineage(folder)[1:]):
            if not os.path.lexists(step):
                os.mkdir(step)
                self.folders.append(step)

    def _save(self, register: dict[str, bytes], path: str, data: bytes, like: str) -> None:
        """A temporary file beside `path`, with the mode and owner of the file `like`."""
        where = self._at(paths.join(paths.parent(path), f".agentdiet-{os.urandom(6).hex()}.tmp"))
        model = os.stat(self._at(like)) if like in self.old else None
        descriptor = os.open(where, _CREATE, 0o600 if model else 0o666)
        register[path] = where
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        if model:
            if hasattr(os, "chown"):
                with contextlib.suppress(PermissionError):
                    os.chown(where, model.st_uid, model.st_gid)
            os.chmod(where, stat.S_IMODE(model.st_mode))

    def commit(self) -> None:
        for path in sorted(self.staged, key=self._loss):
            self.current, where = path, self._at(path)
            if path in self.old:
                os.replace(self.staged[path], where)
                self.undoing.append((path, partial(self._restore, path)))
                continue
            if os.path.lexists(where) and self._is_respelt(path):
                self._remove(self.origins[path])
            self._create(self.staged[path], where)
            self.undoing.append((path, partial(os.unlink, where)))
        done = {path for path, _ in self.undoing}
        for path in self.changes:
            if path not in done:
                self._remove(path)

    def _loss(self, path: str) -> tuple[bool, int]:
        return path in self.old, len(self.old.get(path, b"")) - len(self.changes[path] or b"")

    def _create(self, staged: bytes, where: bytes) -> None:
        """Unlike a rename, a link fails if a file has appeared there."""
        try:
            os.link(staged, where)
        except OSError:  # or the disk has no hard links
            if os.path.lexists(where):
                raise FileExistsError(errno.EEXIST, "the file already exists") from None
            os.replace(staged, where)

    def _remove(self, path: str) -> None:
        self.current = path
        os.unlink(self._at(path))
        self.undoing.append((path, partial(self._restore, path)))

    def _restore(self, path: str) -> None:
        os.replace(self.backups[path], self._at(path))

    def undo(self) -> list[str]:
        """Put every file back. If one cannot be, stop, since the others may now hold its text."""
        while self.undoing:
            try:
                self.undoing[-1][1]()
            except OSError:
                break
            self.undoing.pop()
        left = [self._state_of(path) for path, _ in self.undoing]
        self.clean()
        for folder in reversed(self.folders):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        return left

    def _state_of(self, path: str) -> str:
        if path not in self.backups:
            return f"{path} was created"
        name = os.path.basename(self.backups.pop(path)).decode()
        return f"{path} was changed, and its old text is beside it in {name}"

    def clean(self) -> None:
        for where in (*self.staged.values(), *self.backups.values()):
            with contextlib.suppress(OSError):
                os.unlink(where)

    def _at(self, path: str) -> bytes:
        return disk.location(self.root, path)


@contextlib.contextmanager
def _signals_held() -> Iterator[None]:
    """A request to stop takes effect once the files are all old or all new."""
    received: list[int] = []
    handlers = {}
    if threading.current_thread() is threading.main_thread():
        for number in (getattr(signal, name) for name in _STOPS if hasattr(signal, name)):
            handlers[number] = signal.signal(number, lambda got, _: received.append(got))
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        for number in received[:1]:
            signal.raise_signal(number)
