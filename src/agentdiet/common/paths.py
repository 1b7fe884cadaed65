"""Repository paths: relative to the root, with forward slashes. The root itself is ""."""

import functools
import posixpath
import unicodedata


@functools.lru_cache(maxsize=4096)
def join(*parts: str) -> str:
    """Join and normalise. A result outside the repository starts with ".."."""
    path = posixpath.normpath("/".join(filter(None, parts)))
    return "" if path == "." else path


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return posixpath.splitext(name(path))[0]


def suffix(path: str) -> str:
    return posixpath.splitext(path)[1]


def lineage(folder: str) -> list[str]:
    """The folders from the root down to this one, both included."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def is_outside(path: str) -> bool:
    return path == ".." or path.startswith(("../", "/"))


def relative(path: str, folder: str) -> str:
    return posixpath.relpath(f"/{path}", f"/{folder}")


def unquoted(written: str) -> str:
    """With a link's escapes, such as %20, decoded."""
    if "%" not in written:
        return written
    from urllib.parse import unquote

    return unquote(written)


def composed(path: str) -> str:
    """The same text for a name whether its accents were typed composed or decomposed."""
    return path if path.isascii() else unicodedata.normalize("NFC", path)


def folded(path: str) -> str:
    """What a disk that ignores letter case compares."""
    return composed(path).lower()
