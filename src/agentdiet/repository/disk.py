"""Reading single files. The cache's quick path uses this, so it imports next to nothing."""

import functools
import os
import stat

from agentdiet.common import limits
from agentdiet.common.errors import Unreadable, UserError

TYPE_CHECKING = False  # importing typing would take a tenth of a cached run
if TYPE_CHECKING:
    from agentdiet.documents.document import Document

Stamp = tuple[int, int, int, int] | None

# Without O_NONBLOCK, opening a named pipe would wait for ever.
_READ = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def location(root: str, path: str) -> bytes:
    """Where a repository path lies. As bytes, so that the locale has no say."""
    name = path.encode(errors="surrogateescape")
    is_plain = name[:1].isalnum() and name[1:2] != b":"  # so it cannot be absolute
    return _folder(root) + name if is_plain else os.path.join(_folder(root), name)


@functools.lru_cache(maxsize=16)
def _folder(root: str) -> bytes:
    return os.path.join(os.fsencode(root), b"")


def read(where: bytes | str, most: int = limits.FILE_BYTES) -> bytes:
    try:
        descriptor = os.open(where, _READ)
        try:
            status = os.fstat(descriptor)
            if not stat.S_ISREG(status.st_mode):
                raise Unreadable("is not a regular file")
            if status.st_size > most:
                raise Unreadable(f"is larger than the limit of {most >> 20} MiB")
            data = os.read(descriptor, status.st_size + 1)
            if len(data) == status.st_size:
                return data
            with open(descriptor, "rb", buffering=0, closefd=False) as file:
                return data + file.read()
        finally:
            os.close(descriptor)
    except OSError as error:
        raise Unreadable(f"cannot be read: {(error.strerror or '').lower()}") from None


def stamp(where: bytes) -> Stamp:
    """What changes when a file or a folder does."""
    try:
        status = os.stat(where)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def named_by_user(path: str, most: int = limits.FILE_BYTES) -> "Document":
    """A file given on the command line."""
    from agentdiet.common.text import Text
    from agentdiet.documents.document import Document

    try:
        return Document(path.replace(os.sep, "/"), Text(read(path, most)))
    except Unreadable as error:
        raise UserError(f"{path}: it {error}") from None


def link_target(root: str, path: str) -> str | None:
    try:
        target = os.readlink(location(root, path)).decode(errors="surrogateescape")
    except (OSError, ValueError):
        return None
    target = target.replace(os.sep, "/")
    return f"/{target}" if os.path.splitdrive(target)[0] else target


def git_root(folder: str) -> str | None:
    """The top of the work tree that a real folder lies in."""
    while not os.path.lexists(os.path.join(folder, ".git")):
        if os.path.dirname(folder) == folder:
            return None
        folder = os.path.dirname(folder)
    return folder
