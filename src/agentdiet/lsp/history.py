"""History that never makes anyone wait: it answers with what it has, and finds out the rest."""

import threading
from collections.abc import Callable, Collection, Hashable
from typing import Any, Generic, TypeVar

from agentdiet.snapshot.history import Claim, DeletedFile, DeletedFiles, History, Loss, Quote

K = TypeVar("K", bound=Hashable)
A = TypeVar("A")

MAX_UNWANTED = 2000


class _Question(Generic[K, A]):
    """One method of `History`, asked about many keys at once."""

    def __init__(self, ask: Callable[[History, set[K]], A], nothing: A) -> None:
        self.ask, self.answer = ask, nothing
        self.answered: set[K] = set()
        self.wanted: set[K] = set()  # since the analysis began


class BackgroundHistory(History):
    def __init__(self, on_arrival: Callable[[], None]) -> None:
        self.version = 0
        self.is_busy = False
        self._on_arrival = on_arrival
        self._source = self._answered_by = History()
        self._complete = False
        self._deleted = _Question[str, DeletedFiles](
            lambda h, k: h.deleted_files(k), DeletedFiles()
        )
        self._successors = _Question[DeletedFile, dict[DeletedFile, str]](
            lambda h, k: h.successors(k), {}
        )
        self._written = _Question[tuple[Quote, str], set[tuple[Quote, str]]](
            lambda h, k: h.written_before(k), set()
        )
        self._losses = _Question[Claim, dict[Claim, Loss]](lambda h, k: h.losses(k), {})
        self._names = _Question[Quote, dict[Quote, Loss]](lambda h, k: h.lost_names(k), {})
        self._in_source = _Question[str, set[str]](lambda h, k: h.in_source(k), set())
        self._questions: tuple[_Question[Any, Any], ...] = (
            self._deleted, self._successors, self._written, self._losses, self._names,
            self._in_source,
        )  # fmt: skip
        self._lock = threading.Lock()

    @property
    def complete(self) -> bool:
        return self._complete

    def deleted_files(self, documents: Collection[str]) -> DeletedFiles:
        return self._recall(self._deleted, documents)

    def successors(self, deleted: Collection[DeletedFile]) -> dict[DeletedFile, str]:
        return self._recall(self._successors, deleted)

    def written_before(self, quotes: Collection[tuple[Quote, str]]) -> set[tuple[Quote, str]]:
        return self._recall(self._written, quotes)

    def losses(self, claims: Collection[Claim]) -> dict[Claim, Loss]:
        known = self._recall(self._losses, claims)
        return {claim: known[claim] for claim in claims if claim in known}

    def lost_names(self, names: Collection[Quote]) -> dict[Quote, Loss]:
        known = self._recall(self._names, names)
        return {name: known[name] for name in names if name in known}

    def in_source(self, texts: Collection[str]) -> set[str]:
        return self._recall(self._in_source, texts).intersection(texts)

    def begin(self, source: History) -> None:
        """An analysis starts. Earlier answers stand until `source` has given its own."""
        with self._lock:
            self._source = source
            for question in self._questions:
                question.wanted = set()

    def catch_up(self) -> None:
        """Find out, in the background, what the analysis asked and was not told."""
        with self._lock:
            is_behind = self._source is not self._answered_by or any(
                not question.wanted <= question.answered for question in self._questions
            )
            if is_behind and not self.is_busy:
                self.is_busy = True
                # A daemon, so that a long walk through the log cannot hold up the exit.
                threading.Thread(target=self._learn, args=[self._source], daemon=True).start()

    def _recall(self, question: _Question[K, A], keys: Collection[K]) -> A:
        with self._lock:
            question.wanted.update(keys)
            return question.answer

    def _learn(self, source: History) -> None:
        try:
            changed = [self._renew(question, source) for question in self._questions]
            changed += [self._complete != source.complete]
            self._complete = source.complete
            self.version += any(changed)
        finally:
            self._answered_by = source
            self.is_busy = False
            self._on_arrival()

    def _renew(self, question: _Question[K, A], source: History) -> bool:
        with self._lock:
            is_same = source is self._answered_by
            keys = question.wanted - question.answered if is_same else set(question.wanted)
            if is_same and not keys:
                return False
            # Typing asks about a few more names at each key. Now and then, old ones are dropped.
            adds = is_same and question is not self._deleted
            adds = adds and len(question.answered) < len(question.wanted) + MAX_UNWANTED
            keys = keys if adds else set(question.wanted)
            # Set now, so that a question that fails is not asked for ever.
            question.answered = question.answered | keys if adds else keys
        earlier: Any = question.answer
        answer = question.ask(source, keys) if keys else earlier
        question.answer = earlier | answer if adds else answer
        return bool(question.answer != earlier)
