"""A plan as a patch that `git apply` takes."""

import base64
import difflib
import hashlib
import zlib
from collections.abc import Iterator

from agentdiet.engine.fix import Plan
from agentdiet.text import Text

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\t"): "\\t", ord("\n"): "\\n"}
_BINARY_ROW = 52


def render(plan: Plan) -> str:
    """It holds the files' own characters, so it must be escaped for any use but saving."""
    snapshot = plan.before.snapshot
    origins = {new: old for old, new in plan.renames.items()}
    parts: list[str] = []
    for path, data in sorted(plan.changes.items()):
        if data is not None:
            origin = origins.get(path, path)
            is_new = origin not in snapshot.tree.files or plan.renames.get(origin, path) != path
            parts += _file(origin, path, None if is_new else snapshot.read(origin), data)
    return "".join(parts)


def _file(origin: str, path: str, old: bytes | None, new: bytes) -> Iterator[str]:
    texts = _as_utf8(old or b""), _as_utf8(new)
    if old != new and None in texts:
        # A binary patch cannot be read, so the same change goes before it. git passes over it.
        shown = _hunks(Text(old or b"").content, Text(new).content)
        yield from (f"# {line}" for line in shown)
    yield f"diff --git {_quoted(f'a/{origin}')} {_quoted(f'b/{path}')}\n"
    if old is None:
        yield "new file mode 100644\n"
    elif origin != path:
        yield f"rename from {_quoted(origin)}\nrename to {_quoted(path)}\n"
    if (old or b"") == new:
        return
    if texts[0] is None or texts[1] is None:
        yield from _binary(old, new)
        return
    for sign, name in (
        ("---", "/dev/null" if old is None else f"a/{origin}"),
        ("+++", f"b/{path}"),
    ):
        yield f"{sign} {_quoted(name)}{chr(9) * (' ' in name)}\n"
    yield from _hunks(texts[0], texts[1])


def _as_utf8(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _hunks(old: str, new: str) -> Iterator[str]:
    for line in list(difflib.unified_diff(_lines(old), _lines(new)))[2:]:
        yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _lines(text: str) -> list[str]:
    """As git splits them: at LF only."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _binary(old: bytes | None, new: bytes) -> Iterator[str]:
    yield f"index {_object_id(old)}..{_object_id(new)}\nGIT binary patch\nliteral {len(new)}\n"
    packed = zlib.compress(new)
    for start in range(0, len(packed), _BINARY_ROW):
        row = packed[start : start + _BINARY_ROW]
        size = chr(ord("A") + len(row) - 1 if len(row) <= 26 else ord("a") + len(row) - 27)
        yield f"{size}{base64.b85encode(row, pad=True).decode()}\n"
    yield "\n"


def _object_id(data: bytes | None) -> str:
    if data is None:
        return "0" * 40
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


def _quoted(path: str) -> str:
    if path.isprintable() and '"' not in path and "\\" not in path:
        return path
    data = path.encode(errors="surrogateescape")
    inside = (_ESCAPES.get(b) or (chr(b) if 32 <= b < 127 else f"\\{b:03o}") for b in data)
    return f'"{"".join(inside)}"'
