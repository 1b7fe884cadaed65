"""Git's entries, from the index file or from GitHub, and the symlinks among them."""

import hashlib
import struct
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from agentdiet.common import paths

LINK, SUBMODULE, FOLDER = 0o120000, 0o160000, 0o040000
_ENTRY = struct.Struct(">24xI8xI20sH")
_EXTENDED = 0x4000


class GitEntry(NamedTuple):
    path: str
    mode: int
    size: int
    object_id: str


def blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(data), data)).hexdigest()


def parse_index(data: bytes) -> list[GitEntry] | None:
    """None if the file is damaged, uses SHA-256, or keeps some of its entries elsewhere."""
    is_whole = data[-20:] in (bytes(20), hashlib.sha1(data[:-20]).digest())
    try:
        signature, version, count = struct.unpack_from(">4sII", data)
        if signature != b"DIRC" or version not in (2, 3, 4) or not is_whole:
            return None
        entries, at, name = [], 12, b""
        for _ in range(count):
            mode, size, object_id, flags = _ENTRY.unpack_from(data, at)
            start, shared = at + _ENTRY.size + 2 * bool(flags & _EXTENDED), b""
            if version == 4:  # a name starts with a part of the one before
                dropped, start = _varint(data, start)
                shared = name[: len(name) - dropped]
            end = data.index(0, start)
            name = shared + data[start:end]
            at = end + 1 if version == 4 else at + (end - at + 8) // 8 * 8
            entries.append(GitEntry(name.decode(errors="replace"), mode, size, object_id.hex()))
    except (struct.error, ValueError, IndexError):
        return None
    return None if data.startswith(b"link", at) else entries


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = data[at] & 127
    while data[at] & 128:
        at += 1
        value = (value + 1) << 7 | data[at] & 127
    return value, at + 1


def link_targets(links: Iterable[GitEntry], known: Iterable[str]) -> dict[str, str]:
    """The target of each symlink that leads to a known path.

    A link's content is its target, and git records the length and hash of that. So the target is
    the one way to write a known path that has this length and hash. The index gives no length for
    a file that git has not looked at since, as after `git read-tree`; then every length is tried.
    """
    by_length: dict[int, list[str]] = {}
    for path in known:
        by_length.setdefault(len(path.encode()), []).append(path)

    @cache
    def targets(folder: str, size: int) -> dict[str, str]:
        return {blob_id(one.encode()): one for one in _spellings(folder, size, by_length)}

    found = ((x.path, targets(paths.parent(x.path), x.size).get(x.object_id)) for x in links)
    return {path: target for path, target in found if target}


def _spellings(start: str, size: int, by_length: dict[int, list[str]]) -> Iterator[str]:
    for steps, folder in enumerate(reversed(paths.lineage(start))):
        base = f"{folder}/" if folder else ""
        for before, after in product(("../" * steps, "./" + "../" * steps), ("", "/")):
            lengths = [size - len(before + after) + len(base.encode())] if size else by_length
            known = (path for length in lengths for path in by_length.get(length, ()))
            yield from (before + p[len(base) :] + after for p in known if p.startswith(base))
