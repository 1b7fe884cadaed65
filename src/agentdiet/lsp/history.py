"""History that never makes anyone wait: it answers with what it has, and finds out the rest."""

import threading
from collections.abc import Callable, Collection, Hashable
from typing import Any, cast

from agentdiet.snapshot.history import Claim, DeletedFile, DeletedFiles, History, Loss, Quote

MAX_UNWANTED = 2000
_QUESTIONS = ("deleted_files", "successors", "written_before", "losses", "lost_names", "in_source")


class _Question:
    """One method of `History`, asked about many keys at once."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.answer = getattr(History(), name)(())
        self.answered: set[Hashable] = set()
        self.wanted: set[Hashable] = set()  # since the analysis began


class BackgroundHistory(History):
    def __init__(self, on_arrival: Callable[[], None]) -> None:
        self.version = 0
        self.is_busy = False
        self._on_arrival = on_arrival
        self._source = self._answered_by = History()
        self._complete = False
        self._questions = {name: _Question(name) for name in _QUESTIONS}
        self._lock = threading.Lock()

    @property
    def complete(self) -> bool:
        return self._complete

    def deleted_files(self, documents: Collection[str]) -> DeletedFiles:
        return cast(DeletedFiles, self._recall("deleted_files", documents))

    def successors(self, deleted: Collection[DeletedFile]) -> dict[DeletedFile, str]:
        return self._recall_each("successors", deleted)

    def written_before(self, quotes: Collection[tuple[Quote, str]]) -> set[tuple[Quote, str]]:
        return set(quotes).intersection(self._recall("written_before", quotes))

    def losses(self, claims: Collection[Claim]) -> dict[Claim, Loss]:
        return self._recall_each("losses", claims)

    def lost_names(self, names: Collection[Quote]) -> dict[Quote, Loss]:
        return self._recall_each("lost_names", names)

    def in_source(self, texts: Collection[str]) -> set[str]:
        return set(texts).intersection(self._recall("in_source", texts))

    def begin(self, source: History) -> None:
        """An analysis starts. Earlier answers stand until `source` has given its own."""
        with self._lock:
            self._source = source
            for question in self._questions.values():
                question.wanted = set()

    def catch_up(self) -> None:
        """Find out, in the background, what the analysis asked and got no answer to."""
        with self._lock:
            is_behind = self._source is not self._answered_by or any(
                not question.wanted <= question.answered for question in self._questions.values()
            )
            if is_behind and not self.is_busy:
                self.is_busy = True
                # A daemon, so that a long walk through the log cannot hold up the exit.
                threading.Thread(target=self._learn, args=[self._source], daemon=True).start()

    def _recall(self, name: str, keys: Collection[Hashable]) -> Any:
        with self._lock:
            self._questions[name].wanted.update(keys)
            return self._questions[name].answer

    def _recall_each(self, name: str, keys: Collection[Hashable]) -> dict[Any, Any]:
        known = self._recall(name, keys)
        return {key: known[key] for key in keys if key in known}

    def _learn(self, source: History) -> None:
        try:
            changed = [self._renew(question, source) for question in self._questions.values()]
            changed += [self._complete != source.complete]
            self._complete = source.complete
            self.version += any(changed)
        finally:
            self._answered_by = source
            self.is_busy = False
            self._on_arrival()

    def _renew(self, question: _Question, source: History) -> bool:
        with self._lock:
            is_same = source is self._answered_by
            keys = question.wanted - question.answered if is_same else set(question.wanted)
            if is_same and not keys:
                return False
            # Typing asks about a few more names at each key. Now and then, old ones are dropped.
            adds = is_same and question.name != "deleted_files"
            adds = adds and len(question.answered) < len(question.wanted) + MAX_UNWANTED
            keys = keys if adds else set(question.wanted)
            # Set now, so that a question that fails is not asked for ever.
            question.answered = question.answered | keys if adds else keys
        earlier = question.answer
        answer = getattr(source, question.name)(keys) if keys else earlier
        question.answer = earlier | answer if adds else answer
        return bool(question.answer != earlier)
