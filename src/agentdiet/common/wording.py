"""Small helpers for messages."""

from collections.abc import Iterable


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(items: Iterable[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c and 2 more"."""
    words = list(items)
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def shortened(text: str, most: int = 80) -> str:
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    import difflib

    return next(iter(difflib.get_close_matches(word[:200], list(choices), 1, cutoff)), None)


def unknown(what: str, word: str, choices: Iterable[str]) -> str:
    """The error message for a name that is not one of `choices`."""
    known = sorted(choices)
    guess = nearest(word, known)
    hint = f"did you mean {guess}?" if guess else f"choose from {', '.join(known)}"
    return f"unknown {what} {shortened(word)!r}; {hint}"
