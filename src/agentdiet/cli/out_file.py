"""Where a path given to --out leads, and writing a result there."""

import os
from collections.abc import Iterator

from agentdiet.common import limits, paths


def write(path: str, data: bytes) -> None:
    """A file is replaced whole or not at all. A pipe or a device is written to as it is."""
    if is_stream(path):
        number = _descriptor(path)
        with open(path if number is None else number, "wb", closefd=number is None) as stream:
            stream.write(data)
    else:
        from agentdiet.rewrite import writer

        writer.replace(path, data)


def is_stream(path: str) -> bool:
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


def names(path: str) -> list[str]:
    """The absolute paths by which this one reaches its file: as given, and after each symlink."""
    real = os.path.realpath(path)
    return list(dict.fromkeys([os.path.abspath(path), *_hops(path), real, *_spellings(real)]))


def _hops(path: str) -> Iterator[str]:
    for _ in range(limits.LINK_HOPS):
        folder = os.path.realpath(os.path.dirname(path))
        path = os.path.join(folder, os.path.basename(path))
        yield path
        if not os.path.islink(path):
            return
        path = os.path.join(folder, os.readlink(path))


def _spellings(real: str) -> list[str]:
    """On a disk that ignores letter case, agents.md opens AGENTS.md."""
    folder, name = os.path.split(real)
    try:
        alike = [each for each in os.listdir(folder) if paths.folded(each) == paths.folded(name)]
    except OSError:
        return []
    is_respelt = name not in alike and os.path.exists(real)
    return [os.path.join(folder, each) for each in alike if is_respelt]


def _descriptor(path: str) -> int | None:
    """The number behind /dev/stdout or /dev/fd/3, where the shell may have opened a file."""
    for folder, name in map(os.path.split, _hops(path)):
        if name.isdecimal() and folder == os.path.realpath("/dev/fd"):
            return int(name)
    return None
