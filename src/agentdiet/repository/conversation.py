"""What an agent has been told in one conversation, kept as empty files beside the cache."""

import contextlib
import hashlib
import os
import shutil
import time
from collections.abc import Iterable

from agentdiet.repository import cache

_FOLDER = "conversations-1"  # the number is the format's version
MAX_AGE_SECONDS = 30 * 24 * 3600


class Conversation:
    def __init__(self, root: str, name: str) -> None:
        """Without a name, nothing is remembered."""
        self._all = os.path.join(cache.default_folder(), _FOLDER)
        self._folder = os.path.join(self._all, _digest(root, name)) if name else None

    def is_first_mention(self, subject: str) -> bool:
        """True once, even for two hooks that run at the same time; always, if it cannot be kept."""
        if self._folder is None:
            return True
        with contextlib.suppress(OSError):
            os.makedirs(self._folder, mode=0o700)
            self._forget_old()
        try:
            with open(os.path.join(self._folder, _digest(subject)), "x"):
                return True
        except OSError as error:
            return not isinstance(error, FileExistsError)

    def is_empty(self) -> bool:
        return not self._mentions()

    def forget_all_but(self, subjects: Iterable[str]) -> None:
        """Whatever else was mentioned is news again."""
        kept = set(map(_digest, subjects))
        for entry in self._mentions():
            if entry.name not in kept:
                with contextlib.suppress(OSError):
                    os.remove(entry.path)

    def _mentions(self) -> list[os.DirEntry[str]]:
        try:
            return list(os.scandir(self._folder)) if self._folder else []
        except OSError:
            return []

    def _forget_old(self) -> None:
        for entry in list(os.scandir(self._all)):
            if entry.stat().st_mtime < time.time() - MAX_AGE_SECONDS:
                shutil.rmtree(entry.path, ignore_errors=True)


def _digest(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
