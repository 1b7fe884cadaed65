"""Answers the rules' questions about the past from git. Nothing is asked until a rule needs it."""

from collections.abc import Callable, Collection
from functools import cached_property, lru_cache, partial
from typing import TypeVar

from agentdiet.agents import pointed_docs
from agentdiet.common import paths
from agentdiet.common.caching import Memo
from agentdiet.common.errors import Unreadable
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.repository import name_search
from agentdiet.repository.git import GitError
from agentdiet.repository.log import USUAL_FILES, Log, Timeline, gone_files
from agentdiet.repository.uncommitted import Uncommitted, gone_command
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Claim, DeletedFile, DeletedFiles, History, Loss, Quote

MAX_RENAME_HOPS = 8
MAX_SOURCES_OF_A_DOC = 20

T = TypeVar("T")


class GitHistory(History, Memo):
    """The history up to a commit, and what the index or the work tree has changed since."""

    def __init__(self, log: Log, ref: str, uncommitted: Uncommitted | None = None) -> None:
        self.log, self.git = log, log.git
        self._ref, self._uncommitted = ref, uncommitted
        self._deleted: dict[frozenset[str], DeletedFiles] = {}
        self._last_deleted = DeletedFiles()
        self._written: dict[Quote, int | None] = {}

    @cached_property
    def _commit(self) -> str:
        return self.git.commit(self._ref) or ""

    @cached_property
    def _source(self) -> name_search.SourceCode:
        return name_search.SourceCode(self.log, self._commit, self._uncommitted)

    @property
    def _timeline(self) -> Timeline:
        return self.log.timeline(self._commit)

    @property
    def complete(self) -> bool:
        return not self.git.is_shallow and not self.failure

    def _asked(self, question: Callable[[], T]) -> T | None:
        try:
            with self.log.lock:
                return question() if self._commit else None
        except GitError as error:
            self.failure = self.failure or str(error)
            return None

    def _with_renames(self, question: Callable[[str], T]) -> T | None:
        """A partial clone may lack the blobs that a likeness needs; exact renames need none."""
        found = self._asked(partial(question, "-M"))
        return self._asked(partial(question, "-M100%")) if found is None else found

    @cached_property
    def _gone_since_commit(self) -> dict[str, str]:
        """Each such file, with its new path or ""."""
        if self._uncommitted is None:
            return {}
        staged = self._with_renames(lambda like: self.git.run(*gone_command(self._commit, like)))
        return dict(gone_files(staged or "")) | self._uncommitted.gone_unstaged()

    def is_outdated(self) -> bool:
        return bool(self._uncommitted and self._uncommitted.is_outdated())

    def deleted_files(self, documents: Collection[str]) -> DeletedFiles:
        key = frozenset(documents)
        if key not in self._deleted:
            committed = self._asked(lambda: self.log.deletions(self._commit, key)) or []
            uncommitted = "".join(f"{path}\0" for path in self._gone_since_commit)
            self._deleted[key] = DeletedFiles([("", uncommitted), *committed])
        self._last_deleted = self._deleted[key]
        return self._last_deleted

    def successors(self, deleted: Collection[DeletedFile]) -> dict[DeletedFile, str]:
        found: dict[DeletedFile, str] = {}
        following = {file: file for file in deleted}
        for _ in range(MAX_RENAME_HOPS):
            commits = {step.commit for step in following.values()} - {""}
            committed = self._with_renames(partial(self.log.renames, commits)) if commits else {}
            renames = {"": self._gone_since_commit, **(committed or {})}
            steps, following = following, {}
            for origin, step in steps.items():
                found.pop(origin, None)
                if new := renames.get(step.commit, {}).get(step.path):
                    found[origin] = new
                    if later := self._deletion_after(new, step.commit):
                        following[origin] = later
        return found

    def _deletion_after(self, path: str, commit: str) -> DeletedFile | None:
        gone = self._last_deleted
        last = next((found for found in gone.containing(path) if found.path == path), None)
        return last if last and gone.age(last.commit) < gone.age(commit) else None

    def written_before(self, quotes: Collection[tuple[Quote, str]]) -> set[tuple[Quote, str]]:
        def ask() -> set[tuple[Quote, str]]:
            parents = {
                (q, commit): f"{commit}^" if commit else self._commit for q, commit in quotes
            }
            with self.log.answers("written before") as known:
                if new := [(q, at) for (q, _), at in parents.items() if (*q, at) not in known]:
                    self._will_read([quote for quote, _ in new])
                    known.update({(*q, at): self._has(q, at) for q, at in new})
                return {(q, commit) for (q, commit), at in parents.items() if known[*q, at]}

        return (self._asked(ask) if quotes else None) or set()

    def _will_read(self, quotes: Collection[Quote], *others: str) -> None:
        documents = {quote.document for quote in quotes}
        files = {file for document in documents for file in _usual_homes(document)}
        self.log.will_read_versions(self._commit, sorted(files.union(others)))
        if sources := {file for document in documents for file in self._sources(document)}:
            self.log.will_read_versions(self._commit, sorted(sources))

    def _has(self, quote: Quote, commit: str) -> bool:
        wanted = quote.text.encode(errors="surrogateescape")
        homes = (*_usual_homes(quote.document), *self._sources(quote.document))
        texts = (self.log.file_at(commit, file) or b"" for file in homes)
        return any(identifiers.has_word(text, wanted) for text in texts)

    def _sources(self, document: str) -> list[str]:
        """For a doc that text was moved to, the Markdown files that the same commit edited."""
        return self.cached(GitHistory._edited_with_mark, document)

    def _edited_with_mark(self, document: str) -> list[str]:
        def is_marked(commit: str) -> bool:
            return pointed_docs.MARK.encode() in (self.log.file_at(commit, document) or b"")

        if not (is_marked(self._commit) and (at := self._timeline.turning_point(0, is_marked))):
            return []
        changes = self.log.changes(*self._timeline.commits[at - 1 : at + 1])
        edited = [c.path for c in changes if c.old_id and c.path.endswith((".md", ".mdc"))]
        return edited[:MAX_SOURCES_OF_A_DOC]

    def _written_at(self, quote: Quote) -> int | None:
        """The index of the commit since which the text has been there, if it is committed."""
        if quote not in self._written:
            has = partial(self._has, quote)
            self._written[quote] = (
                self._timeline.turning_point(0, has) if has(self._commit) else None
            )
        return self._written[quote]

    def losses(self, claims: Collection[Claim]) -> dict[Claim, Loss]:
        def ask() -> dict[Claim, Loss]:
            keys = {c: (*c[:3], f"{c.holds.__module__}.{c.holds.__name__}", *c[4:]) for c in claims}
            with self.log.answers_at(self._commit, "losses") as known:
                if new := [claim for claim, key in keys.items() if key not in known]:
                    files = (path for claim in new for path in claim.paths)
                    self._will_read([claim.quote for claim in new], *files)
                    for claim in new:
                        each = (self._committed_loss(claim, path) for path in claim.paths)
                        known[keys[claim]] = next(filter(None, each), ())
                found = {claim: Loss(*known[key]) for claim, key in keys.items() if known[key]}
            return {
                claim: loss if loss.commit else self._loss_now(claim, loss.path)
                for claim, loss in found.items()
            }

        return (self._asked(ask) if claims else None) or {}

    def _committed_loss(self, claim: Claim, path: str) -> tuple[str, ...]:
        """A loss as the cache holds it. It has no commit if the claim is true at the newest."""

        def is_false(commit: str) -> bool:
            data = self.log.file_at(commit, path)
            try:
                return data is None or not claim.holds(_old_document(path, data), claim.key)
            except Unreadable:
                return True

        if not is_false(self._commit):
            return ("", path)
        written, commits = self._written_at(claim.quote), self._timeline.commits
        if written is None:
            return ()
        doubling = range((len(commits) - 1 - written).bit_length()) if claim.may_come_later else ()
        probes = (written, *(len(commits) - 1 - (1 << power) for power in doubling))
        true_at = next((at for at in probes if not is_false(commits[at])), None)
        if true_at is None:
            return ()
        at = self._timeline.turning_point(true_at, is_false)
        before, after = (self.log.file_at(commit, path) for commit in commits[at - 1 : at + 1])
        return commits[at], path, identifiers.new_name(claim.key, before, [after])

    def _loss_now(self, claim: Claim, path: str) -> Loss:
        before = self.log.file_at(self._commit, path)
        after = self._uncommitted.content(path) if self._uncommitted else None
        return Loss("", path, identifiers.new_name(claim.key, before, [after]))

    def lost_names(self, names: Collection[Quote]) -> dict[Quote, Loss]:
        def ask() -> dict[Quote, Loss]:
            lost, absent = self._source.lacking({quote.text for quote in names})
            removed = self._source.removals(lost)
            found = {quote: removed[quote.text] for quote in names if quote.text in removed}
            return found | self._lost_earlier([quote for quote in names if quote.text in absent])

        self.sought |= {quote.text for quote in names}
        return (self._asked(ask) if names else None) or {}

    def in_source(self, texts: Collection[str]) -> set[str]:
        self.sought |= set(texts)
        return (self._asked(lambda: self._source.present(set(texts))) if texts else None) or set()

    def _lost_earlier(self, absent: Collection[Quote]) -> dict[Quote, Loss]:
        with self.log.answers_at(self._commit, "lost names") as known:
            if new := [quote for quote in absent if tuple(quote) not in known]:
                self._will_read(new)
                written = {quote: self._written_at(quote) for quote in new}
                lost = self._traced({(written[quote], quote.text) for quote in new})
                known.update({tuple(q): tuple(lost.get((written[q], q.text), ())) for q in new})
            return {quote: Loss(*known[tuple(quote)]) for quote in absent if known[tuple(quote)]}

    def _traced(self, asked: set[tuple[int | None, str]]) -> dict[tuple[int | None, str], Loss]:
        """A new name is given only if the source still has it."""
        lost = name_search.trace(self.log, self._timeline, asked)
        new_names = {loss.new_name for loss in lost.values() if loss.new_name}
        kept = name_search.SourceCode(self.log, self._commit).present(new_names)
        return {
            key: loss if loss.new_name in kept else loss._replace(new_name="")
            for key, loss in lost.items()
        }


@lru_cache(maxsize=256)
def _old_document(path: str, data: bytes) -> Document:
    """Many claims ask about one version of a file, which is then parsed once."""
    return Document(path, Text(data))


@lru_cache(maxsize=256)
def _usual_homes(document: str) -> list[str]:
    """A file, and those that its text may have been in before."""
    folder, name = paths.parent(document), paths.name(document)
    beside = [paths.join(folder, usual) for usual in USUAL_FILES[:2] if name in USUAL_FILES]
    as_skill = [document.replace(".agents/", ".claude/", 1)]
    return list(dict.fromkeys([document, *beside, *as_skill, *USUAL_FILES]))
