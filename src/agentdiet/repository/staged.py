"""What is staged, in the terms that the hook's early exit needs."""

import hashlib
import re
from collections.abc import Collection, Mapping

from agentdiet.common import limits
from agentdiet.repository.git import Git, GitError

_ALL = 1_000_000  # lines


class Staged:
    def __init__(self, git: Git) -> None:
        entries = git.start("ls-files", "-s", "-z")
        changes = git.start("diff-index", "--cached", "--name-status", "-z", "HEAD", "--")
        merging = git.start("rev-parse", "-q", "--verify", "MERGE_HEAD")
        self._git = git
        listed, is_merge = changes.attempt(), merging.attempt() is not None
        self._entries = entries.fields()
        self.paths = [entry[entry.find("\t") + 1 :] for entry in self._entries]
        fields = (listed or "").split("\0")[:-1]
        self.edited = set(fields[1::2])
        # Not if a path comes, goes or changes its type, in a merge, or before the first commit.
        self.only_edits = set(fields[::2]) <= {"M"} and listed is not None and not is_merge

    def may_lose(self, holders: Mapping[str, str]) -> bool:
        """Whether the source may lose a name. Each is given with a file that had it, or ""."""
        try:
            # Most commits are settled by their changed lines, without the whole files as context.
            removed = self._removed(holders, 0)
            return bool(self._removed([n for n in removed if not self._holds(holders[n], n)], _ALL))
        except GitError:
            return True

    def _removed(self, names: Collection[str], context: int) -> set[str]:
        """The names that some file's changed lines had, and that its other lines lack."""
        command = ("diff-index", "--cached", "-p", f"-U{context}", "--text", "HEAD", "--")
        found: set[str] = set()
        for part in self._git.run(*command).split("\ndiff --git ") if names else ():
            lines = [line for line in part.split("\n") if line and line[:4] != "+++ "]
            removed, kept = (
                "\n".join(line[1:] for line in lines if line[0] in signs) for signs in ("-", "+ ")
            )
            found.update(name for name in names if _has(removed, name) and not _has(kept, name))
        return found

    def _holds(self, path: str, name: str) -> bool:
        data = self._git.read_object(f":0:{path}", limits.SEARCHED_FILE_BYTES)[1] if path else None
        return bool(data and b"\0" not in data and _has(data.decode(errors="replace"), name))

    def digest(self, read: Collection[str]) -> str:
        """Of every path and its mode, and of the content of those that were read."""
        pairs = zip(self.paths, self._entries, strict=True)
        text = "\0".join([entry if path in read else entry[:2] + path for path, entry in pairs])
        return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def _has(text: str, name: str) -> bool:
    return name in text and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII))
