"""Patterns in gitignore syntax, through pathspec."""

import functools
import re
from collections.abc import Callable, Iterable

from agentdiet.common import caching, globs, limits, paths

MAX_STARS = 4  # with more, pathspec's regular expression can take for ever


class IgnoreRules:
    def __init__(self, lines: Iterable[str]) -> None:
        patterns = [
            paths.composed(line)
            for line in lines
            if line.strip() and line[0] != "#" and len(line) <= limits.GLOB_CHARACTERS
        ]
        # Compiling hundreds of patterns is slow, and most lack a literal part of any one path.
        self._patterns = [(_longest_literal(pattern), pattern) for pattern in patterns]

    def verdict(self, path: str, maybe_folder: bool = True) -> bool | None:
        """True if ignored, False if let back in, None if no pattern matches it."""
        path = paths.composed(path)
        framed = f"/{path}/"
        possible = [pattern for literal, pattern in self._patterns if literal in framed]
        if not possible:
            return None
        verdict = _verdict(possible, path, maybe_folder)
        return _is_in_ignored_folder(possible, path) if verdict is False else verdict


def _is_in_ignored_folder(patterns: list[str], path: str) -> bool:
    """Git does not look into such a folder, so no "!" lets its files back in."""
    # pathspec takes `folder/*` to match the folder too, which git does not.
    exact = [each for each in patterns if each[0] == "!" or not each.rstrip().endswith("*")]
    folders = paths.lineage(paths.parent(path.rstrip("/")))[1:]
    return any(_verdict(exact, f"{folder}/", False) for folder in folders)


@caching.remembered
def _verdict(patterns: list[str], path: str, maybe_folder: bool) -> bool | None:
    spec = _spec(tuple(safe for pattern in patterns for safe in _tamed(pattern, path)))
    verdict = spec(path)
    return spec(f"{path}/") if verdict is None and maybe_folder else verdict


def _longest_literal(pattern: str) -> str:
    """A text that any matching path holds, once a slash is put at each of its ends."""
    framed = f"/{pattern.rstrip().removeprefix('!').strip('/')}/"
    return max(re.split(r"\[.*\]|\\.|//+|[!*?\s]", framed), key=len)


def _tamed(pattern: str, path: str) -> list[str]:
    """For a pattern with many stars, the parts of this path that it matches, as plain patterns."""
    if pattern.replace("**", "*").count("*") <= MAX_STARS:
        return [pattern]
    sign, glob = ("!", pattern[1:]) if pattern[0] == "!" else ("", pattern)
    glob = glob.rstrip()
    end, glob = "/" * glob.endswith("/"), glob.removesuffix("/")
    matches = globs.compiled(glob.lstrip("/") if "/" in glob else f"**/{glob}").fullmatch
    steps = filter(matches, paths.lineage(path)[1:])
    return [sign + "/" + re.sub(r"[][*?\\ ]", r"\\\g<0>", step) + end for step in steps]


@functools.lru_cache(maxsize=1024)
def _spec(patterns: tuple[str, ...]) -> Callable[[str], bool | None]:
    import warnings

    import pathspec

    def is_valid(pattern: str) -> bool:
        try:
            pathspec.GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error):
            return False  # git passes over a malformed line too
        return True

    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # as for [[:digit:]]
        spec = pathspec.GitIgnoreSpec.from_lines(filter(is_valid, patterns))
    return lambda path: spec.check_file(path).include
