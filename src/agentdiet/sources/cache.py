"""Results kept between runs, outside the work tree. A failure here only costs time."""

import contextlib
import marshal
import os
import sys
import time
import zlib
from typing import Any

from agentdiet import __version__

_MOST_ENTRIES = 400


def default_folder() -> str:
    if given := os.environ.get("AGENTDIET_CACHE_DIR"):
        return given
    base = os.environ.get("LOCALAPPDATA" if os.name == "nt" else "XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.path.join(base, "agentdiet")


class Cache:
    """Holds strings, numbers and containers of them. With no folder, it holds nothing."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder

    def get(self, *key: str) -> Any:
        if self.folder is None:
            return None
        try:
            with open(self._file(key), "rb") as file:
                checksum, data = file.read(4), file.read()
            if checksum != zlib.crc32(data).to_bytes(4):
                return None
            stored_key, value = marshal.loads(data)
        except (OSError, ValueError, EOFError, TypeError):
            return None
        return value if stored_key == _full(key) else None

    def put(self, value: Any, *key: str) -> None:
        if self.folder is None:
            return
        data = marshal.dumps((_full(key), value))
        target = self._file(key)
        draft = f"{target}.{os.getpid()}.{time.monotonic_ns()}"
        try:
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with open(draft, "xb") as file:
                file.write(zlib.crc32(data).to_bytes(4) + data)
            os.replace(draft, target)
            self._prune(self.folder)
        except OSError:
            with contextlib.suppress(OSError):
                os.remove(draft)

    def _file(self, key: tuple[str, ...]) -> str:
        name = zlib.crc32(ascii(_full(key)).encode())
        return os.path.join(self.folder or "", f"{name:08x}.agentdiet")

    def _prune(self, folder: str) -> None:
        ours = [os.path.join(folder, name) for name in os.listdir(folder) if ".agentdiet" in name]
        if len(ours) > _MOST_ENTRIES:
            for path in sorted(ours, key=os.path.getmtime)[: len(ours) // 2]:
                os.remove(path)


def _full(key: tuple[str, ...]) -> tuple[str, ...]:
    return (__version__, sys.version, *key)
