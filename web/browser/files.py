"""Files that arrive later than the engine asks for them."""

import json
from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping
from typing import Any, NamedTuple

from agentdiet.common import limits
from agentdiet.common.errors import Unreadable
from agentdiet.snapshot.view import Tree


class Page:
    """The page's script, which does all the I/O."""

    def __init__(self, ask: Callable[[str], Awaitable[Any]]) -> None:
        self._ask = ask

    async def progress(self, text: str) -> None:
        await self._ask(json.dumps(["progress", text]))

    async def show(self, report: dict[str, str]) -> None:
        """The report so far: its `content`, and the `page` and `json` to save."""
        await self._ask(json.dumps(["show", report]))

    async def list_folders(self, folders: list[str]) -> list[dict[str, bool]]:
        """The names in each folder, each with whether it is a folder too."""
        answer = await self._ask(json.dumps(["list", folders]))
        return [dict(entries) for entries in answer.to_py()]

    async def read(self, paths: list[str], most: int) -> list[bytes | str]:
        """Up to `most` bytes of each file, or why it cannot be read."""
        answer = await self._ask(json.dumps(["read", paths, most]))
        return [data if isinstance(data, str) else data.to_bytes() for data in answer]


class Files:
    """The engine reads synchronously. So a run notes what it missed, and is then repeated."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self.known: dict[str, bytes | str] = {}  # the content, or why it cannot be read
        self.missed: set[str] = set()
        self.refused: set[str] = set()  # asked for, and known to be unreadable

    def read(self, path: str) -> bytes:
        data = self.known.get(path, "has not arrived")
        if isinstance(data, str):
            (self.refused if path in self.known else self.missed).add(path)
            raise Unreadable(data)
        return data

    def stop_if_missed(self) -> None:
        if self.missed:
            raise Unreadable("has not arrived")

    async def fetch(self, paths: Iterable[str]) -> None:
        if wanted := sorted(set(paths) - self.known.keys()):
            answers = await self._page.read(wanted, limits.FILE_BYTES + 1)
            for path, data in zip(wanted, answers, strict=True):
                self.known[path] = limits.TOO_LARGE if len(data) > limits.FILE_BYTES else data
        self.missed.clear()


class Source(NamedTuple):
    """A repository's paths, and what a browser cannot see of it."""

    tree: Tree
    notes: tuple[str, ...]
    lists_links: bool = True  # if not, any path that is missing may be a symlink
    absent: Collection[str] = ()  # git tracks these files, and the browser does not show them
    hidden: Collection[str] = ()  # the same, with a folder in place of all that was in it
    checksums: Mapping[str, str] = {}  # git's id of each file, if a disk may differ from it
    is_lone_file: bool = False
