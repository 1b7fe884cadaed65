"""The questions that rules may ask of version control, and the form of the answers."""

import bisect
import hashlib
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple
from unicodedata import normalize

from agentdiet.common import caching

MAX_DELETIONS_FOUND = 3000


class DeletedFile(NamedTuple):
    """A file that was tracked once. The commit is "" for a change not yet committed."""

    path: str
    commit: str


class DeletedFiles(caching.Memo):
    """Every file that was removed, kept as one text: there can be a hundred thousand."""

    def __init__(self, commits: Sequence[tuple[str, str]] = ()) -> None:
        """Commits, newest first, each with its removed paths, each of those followed by NUL."""
        self._commits = [commit for commit, _ in commits]
        self._starts = list(itertools.accumulate((len(gone) for _, gone in commits), initial=1))
        self._text = "".join(["\0", *(gone for _, gone in commits)])
        # A commit's id stands for what it removed; only the uncommitted change has none.
        self._identity = hashlib.sha256(ascii([c or gone for c, gone in commits]).encode()).digest()

    def containing(self, part: str) -> list[DeletedFile]:
        """The newest of those whose path holds `part`, however its accents are stored."""
        return self.cached(DeletedFiles._containing, part)

    def _containing(self, part: str) -> list[DeletedFile]:
        def search() -> list[int]:
            forms = {part} if part.isascii() else {normalize(f, part) for f in ("NFC", "NFD")}
            starts = (itertools.islice(self._find(form), MAX_DELETIONS_FOUND) for form in forms)
            return sorted(itertools.chain(*starts))

        return list(map(self._at, caching.result_of(search, (self._identity, part), search)))

    def age(self, commit: str) -> int:
        return self._commits.index(commit)

    def _find(self, part: str) -> Iterator[int]:
        text, at = self._text, 1
        while 0 < (at := text.find(part, at)) < len(text):
            yield text.rfind("\0", 0, at) + 1
            at = text.index("\0", at) + 1

    def _at(self, start: int) -> DeletedFile:
        commit = self._commits[bisect.bisect_right(self._starts, start) - 1]
        return DeletedFile(self._text[start : self._text.index("\0", start)], commit)


class Quote(NamedTuple):
    """Words that an instruction file has today."""

    document: str
    text: str


class Claim(NamedTuple):
    """An instruction file's words, which are true while `holds(the file at path, key)` is."""

    document: str
    text: str
    path: str
    holds: Callable[[Any, str], bool]  # takes a Document; its name is part of the cache's key
    key: str
    may_come_later: bool = False  # it also counts if it became true only after it was written
    other_paths: tuple[str, ...] = ()  # tried in turn, if the first file shows no loss

    @property
    def quote(self) -> Quote:
        return Quote(self.document, self.text)

    @property
    def paths(self) -> tuple[str, ...]:
        return self.path, *self.other_paths


class Loss(NamedTuple):
    """The change that made a claim false. The commit is "" for a change not yet committed."""

    commit: str
    path: str
    new_name: str = ""  # what took the place of the claim's key, if the diff shows that
    is_older: bool = False  # it came before the text did, so the text was wrong from the start


class History:
    """What version control knows. This base class knows nothing, as in a plain folder.

    Each question takes many subjects at once, since git is slow to start.
    """

    failure = ""  # why a question so far could not be answered in full
    sought: frozenset[str] = frozenset()  # all that the source has been searched for so far

    @property
    def complete(self) -> bool:
        return False

    def is_outdated(self) -> bool:
        """Whether a source file was edited since the source was searched."""
        return False

    def deleted_files(self, documents: Collection[str]) -> DeletedFiles:
        """Those deleted since shortly before the oldest of these instruction files was written."""
        return DeletedFiles()

    def successors(self, deleted: Collection[DeletedFile]) -> dict[DeletedFile, str]:
        """The last known path of each file that was renamed rather than deleted."""
        return {}

    def written_before(self, quotes: Collection[tuple[Quote, str]]) -> set[tuple[Quote, str]]:
        """Those of the quotes, each given with a commit, that were written before that commit."""
        return set()

    def losses(self, claims: Collection[Claim]) -> dict[Claim, Loss]:
        """Of claims that are false now, those that were true when they were written."""
        return {}

    def lost_names(self, names: Collection[Quote]) -> dict[Quote, Loss]:
        """The identifiers that the source declared once, and now lacks."""
        return {}

    def in_source(self, texts: Collection[str]) -> set[str]:
        """Those of the texts that some source file holds today."""
        return set()


def when(commit: str) -> str:
    return f"in {commit[:7]}" if commit else "by this change"
