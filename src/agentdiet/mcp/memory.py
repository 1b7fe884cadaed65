"""The server writes nothing, so it keeps in memory what the command line keeps in its cache."""

import marshal
from collections.abc import Callable
from typing import Any

from agentdiet.common import caching
from agentdiet.repository.cache import Cache

MAX_ENTRIES = 100  # about ten for each repository
MAX_RESULTS = 200_000


class MemoryCache(Cache):
    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[tuple[str, ...], bytes] = {}  # so that no caller can change one
        self._results: caching.Results = {}

    def get(self, *key: str) -> Any:
        return marshal.loads(self._entries[key]) if key in self._entries else None

    def put(self, value: Any, *key: str) -> None:
        if len(self._entries) > MAX_ENTRIES:
            self._entries.clear()
        self._entries[key] = marshal.dumps(value)

    def remembering(self, reply: Callable[[], str]) -> str:
        """What earlier calls worked out from a text is not worked out again."""
        with caching.reusing(self._results) as used:
            text = reply()
        self._results = self._results | used if len(self._results) < MAX_RESULTS else used
        return text


CACHE = MemoryCache()
