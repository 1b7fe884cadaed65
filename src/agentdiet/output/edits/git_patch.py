"""A plan as a patch that `git apply` takes."""

import base64
import difflib
import hashlib
import zlib
from collections import Counter
from collections.abc import Iterator
from itertools import chain

from agentdiet.common import credentials, paths
from agentdiet.common.text import Text
from agentdiet.rewrite.proof.result import Plan

_ESCAPES = {ord('"'): '\\"', ord("\\"): "\\\\", ord("\t"): "\\t", ord("\n"): "\\n"}
_BINARY_ROW = 52
STARRED = (
    "# A password is shown as stars, so git cannot apply this patch. Use --write.\n"
    "@@ -0,0 +0,0 @@\n"  # git stops at a hunk of no file, even if only new lines have stars
)


def render(plan: Plan, here: str = "") -> str:
    """It holds the files' own characters, so it must be escaped for any use but saving.

    `here` is the folder that the user is in.
    """
    files = dict(_parts(plan))
    # In a subfolder, git skips a `diff --git` part for a file elsewhere, and reports success. It
    # looks for a part without that line in the subfolder, and so fails before it changes anything.
    alarm = next((path for path in files if _fails_in(here, plan, path, files[path])), None)
    first = files.pop(alarm)[1:] if alarm else []
    patch = "".join(chain(first, *files.values()))
    masked = credentials.mask(patch)
    return patch if masked == patch else STARRED + masked


def _parts(plan: Plan) -> Iterator[tuple[str, list[str]]]:
    origins = {new: old for old, new in plan.renames.items()}
    for path, data in sorted(plan.changes.items()):
        if data is not None or path not in plan.renames:
            origin = origins.get(path, path)
            old = plan.before.store.get(origin) if plan.renames.get(origin, path) == path else None
            yield path, list(_file(origin, path, old.text.raw if old else None, data))


def _fails_in(here: str, plan: Plan, path: str, lines: list[str]) -> bool:
    """Whether a plain edit of a file outside a folder cannot apply to its namesake inside."""
    if paths.is_within(path, here) or not "".join(lines[1:2]).startswith(("--- a/", '--- "a/')):
        return False
    namesake = plan.before.store.get(paths.join(here, path))
    expected = (line[1:].split("\n")[0].strip() for line in lines[2:] if line[0] in " -")
    return namesake is None or any(line not in namesake.content for line in expected)


def _file(origin: str, path: str, old: bytes | None, new: bytes | None) -> Iterator[str]:
    """None stands for no file."""
    before, after = _as_utf8(old or b""), _as_utf8(new or b"")
    if new is not None and old != new and None in (before, after):
        # A binary patch cannot be read, so the same change goes before it. git passes over it.
        yield from (f"# {line}" for line in _hunks(Text(old or b"").content, Text(new).content))
    yield from _head(origin, path, old, new)
    if (old or b"") != (new or b""):
        if before is None or after is None:
            yield from _binary(old, new)
        else:
            yield _name("---", "/dev/null" if old is None else f"a/{origin}")
            yield _name("+++", "/dev/null" if new is None else f"b/{path}")
            yield from _hunks(before, after)


def _head(origin: str, path: str, old: bytes | None, new: bytes | None) -> Iterator[str]:
    yield f"diff --git {_quoted(f'a/{origin}')} {_quoted(f'b/{path}')}\n"
    if old is None or new is None:
        yield f"{'new' if old is None else 'deleted'} file mode 100644\n"
    elif origin != path:
        yield f"rename from {_quoted(origin)}\nrename to {_quoted(path)}\n"


def _name(sign: str, name: str) -> str:
    return f"{sign} {_quoted(name)}" + ("\t\n" if " " in name else "\n")


def _as_utf8(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _hunks(old: str, new: str) -> Iterator[str]:
    before, after = _lines(old), _lines(new)
    for group in _Matcher(before, after).get_grouped_opcodes():
        (_, a, _, b, _), (_, _, a_end, _, b_end) = group[0], group[-1]
        yield f"@@ -{_range(a, a_end)} +{_range(b, b_end)} @@\n"
        for kind, a, a_end, b, b_end in group:
            lines = [f"{' ' if kind == 'equal' else '-'}{line}" for line in before[a:a_end]]
            lines += [f"+{line}" for line in after[b:b_end] if kind != "equal"]
            for line in lines:
                yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _range(start: int, end: int) -> str:
    return f"{start + (end > start)},{end - start}"


class _Matcher(difflib.SequenceMatcher[str]):
    """Cuts the texts at lines that each has once, since difflib is quadratic on long ones."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self.old, self.new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self.old, self.new
        blocks: list[difflib.Match] = []
        a = b = 0
        for a_end, b_end in (*_anchors(old, new), (len(old), len(new))):
            between = difflib.SequenceMatcher(None, old[a:a_end], new[b:b_end])
            found = [(a + i, b + j, size) for i, j, size in between.get_matching_blocks()]
            for i, j, size in (*found, (a_end, b_end, int(a_end < len(old)))):
                last = blocks[-1] if blocks else None
                if last and (last.a + last.size, last.b + last.size) == (i, j):
                    blocks[-1] = last._replace(size=last.size + size)
                elif size:
                    blocks.append(difflib.Match(i, j, size))
            a, b = a_end + 1, b_end + 1
        return [*blocks, difflib.Match(len(old), len(new), 0)]


def _anchors(old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """Fixes seldom reorder lines, so the first that keep their order will do."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: index for index, line in enumerate(new)}
    reached = -1
    for index, line in enumerate(old):
        if in_old[line] == in_new[line] == 1 and places[line] > reached:
            reached = places[line]
            yield index, reached


def _lines(text: str) -> list[str]:
    """As git splits them: at LF only."""
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)


def _binary(old: bytes | None, new: bytes | None) -> Iterator[str]:
    yield f"index {_object_id(old)}..{_object_id(new)}\n"
    yield f"GIT binary patch\nliteral {len(new or b'')}\n"
    packed = zlib.compress(new or b"")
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
