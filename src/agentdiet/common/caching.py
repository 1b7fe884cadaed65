"""The three ways to keep a result, by how long it lasts.

- `Memo.cached`: as long as an object, such as a document or a project.
- `@recent`: for the last few thousand texts in this process, which suits the language server.
- `@remembered`: from one run to the next, by the hash of a text. An edit leaves most texts as they
  were, so the next run need not parse or count them again, nor import the libraries that do.

This module does no I/O: the engine hands it the results of the run before.
"""

import contextlib
import functools
import hashlib
import marshal
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
MAX_RECENT, MAX_RECENT_CHARACTERS = 4096, 4000

# Results are held as bytes, so that no caller can change one.
Results = dict[bytes, bytes]

_runs: list[tuple[Mapping[bytes, bytes], Results]] = []
_UNKNOWN = object()


class Memo:
    """Keeps what pure functions of this object return."""

    @functools.cached_property
    def _cached(self) -> dict[object, Any]:
        return {}

    def cached(self, compute: Callable[Concatenate[Self, ...], T], *arguments: Hashable) -> T:
        key, known = (compute, arguments) if arguments else compute, self._cached
        found: T = known.get(key, _UNKNOWN)
        if found is _UNKNOWN:
            found = known[key] = compute(self, *arguments)
        return found

    def latest(self, key: Hashable, given: object, compute: Callable[[], T]) -> T:
        """Like `cached`, for what also rests on `given`. Only the last result for a key is kept."""
        if key not in self._cached or self._cached[key][0] != given:
            self._cached[key] = given, compute()
        found: T = self._cached[key][1]
        return found


@contextlib.contextmanager
def reusing(earlier: Mapping[bytes, bytes]) -> Iterator[Results]:
    """Gives the results that the block uses, old or new. Outside one, nothing is remembered."""
    used: Results = {}
    _runs.append((earlier, used))
    try:
        yield used
    finally:
        _runs.pop()


def recent(compute: Callable[Concatenate[str, P], T]) -> Callable[Concatenate[str, P], T]:
    """For a quick function of a text, which the server calls again at every keystroke.

    Its last results for short texts are kept, in memory only. No caller may change them.
    """
    kept: Callable[..., T] = functools.lru_cache(maxsize=MAX_RECENT)(compute)

    @functools.wraps(compute)
    def recall(text: str, /, *more: P.args, **named: P.kwargs) -> T:
        return (kept if len(text) <= MAX_RECENT_CHARACTERS else compute)(text, *more, **named)

    return recall


def remembered(compute: Callable[P, T]) -> Callable[P, T]:
    """For a function of plain values that returns plain values. An error is not remembered."""

    @functools.wraps(compute)
    def recall(*arguments: P.args, **named: P.kwargs) -> T:
        if named:
            return compute(*arguments, **named)
        return result_of(compute, arguments, lambda: compute(*arguments, **named))

    return recall


def result_of(function: Callable[..., T], given: object, compute: Callable[[], T]) -> T:
    """What a function gives for some plain values, which must be all that it rests on."""
    if not _runs:
        return compute()
    earlier, used = _runs[-1]
    # Unlike later versions of the format, version 2 gives equal values equal bytes.
    call: Any = (function.__module__, function.__name__, given)
    key = hashlib.sha256(marshal.dumps(call, 2)).digest()[:16]
    if data := used.get(key) or earlier.get(key):
        used[key] = data
        known: T = marshal.loads(data)
        return known
    result = compute()
    with contextlib.suppress(ValueError):  # it holds an object, such as a date in TOML
        used[key] = marshal.dumps(result)  # type: ignore[arg-type]
    return result
