"""Between the editor's URIs and paths on this machine.

pygls has such functions, but they drop what follows ";" and garble names that are not UTF-8.
"""

import os
import re
from urllib.parse import quote, unquote, urlsplit

_DRIVE = re.compile(r"/?([A-Za-z]):(?=[/\\]|$)")
_ON_WINDOWS = os.name == "nt"


def to_path(uri: str, windows: bool = _ON_WINDOWS) -> str | None:
    """None for a buffer with no place on disk. An untitled one has a place once it has a name."""
    try:
        scheme, host, path, *_ = urlsplit(uri)
    except ValueError:
        return None
    path = unquote(path, errors="surrogateescape")
    host = "" if host == "localhost" else unquote(host)
    if scheme not in ("file", "untitled") or "\0" in path:
        return None
    if not windows:
        return path if path.startswith("/") and not host else None
    if host:
        return f"//{host}{path}".replace("/", "\\")
    drive = _DRIVE.match(path)
    return f"{drive[1].upper()}:{path[drive.end() :] or '/'}".replace("/", "\\") if drive else None


def from_path(path: str, windows: bool = _ON_WINDOWS) -> str:
    if not windows:
        return f"file://{_quoted(path)}"
    path = path.replace("\\", "/")
    drive = _DRIVE.match(path)
    return f"file:///{drive[1]}:{_quoted(path[2:])}" if drive else f"file:{_quoted(path)}"


def _quoted(path: str) -> str:
    return quote(path, errors="surrogateescape")
