"""Glob patterns with braces and `**`, matched in time that cannot explode."""

import functools
import re

from agentdiet.common import limits

_INNERMOST_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_PIECE = re.compile(r"\\.|\[[!^]?+[^\]/]++\]|.", re.DOTALL)


def is_glob(text: str) -> bool:
    return any(mark in text for mark in "*?[{")


def split_commas(text: str) -> list[str]:
    """Split at the commas outside braces."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer("[{},]", text):
        depth = max(0, depth + (mark[0] == "{") - (mark[0] == "}"))
        if mark[0] == "," and not depth:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [part.strip() for part in [*parts, text[start:]] if part.strip()]


def expand_braces(pattern: str) -> list[str] | None:
    """The alternatives of a pattern, or None past the limits."""
    if len(pattern) > limits.GLOB_CHARACTERS:
        return None
    done: list[str] = []
    waiting = [pattern]
    while waiting:
        current = waiting.pop()
        if match := _INNERMOST_BRACES.search(current):
            head, tail = current[: match.start()], current[match.end() :]
            waiting += [head + choice + tail for choice in reversed(match[1].split(","))]
        else:
            done.append(current)
        if len(done) + len(waiting) > limits.GLOB_ALTERNATIVES:
            return None
    return list(dict.fromkeys(done))


def fixed_folder(pattern: str) -> str:
    """The leading folders that hold no wildcard."""
    folders = pattern.split("/")[:-1]
    count = next((i for i, part in enumerate(folders) if is_glob(part) or "\\" in part), None)
    return "/".join(folders[:count])


def fixed_start(pattern: str) -> str:
    """The text that every match starts with."""
    return re.split(r"[*?[{\\]", pattern, maxsplit=1)[0]


def matches(pattern: str, path: str) -> bool:
    return any(compiled(plain).fullmatch(path) for plain in expand_braces(pattern) or ())


@functools.lru_cache(maxsize=4096)
def compiled(pattern: str, ignore_case: bool = False) -> re.Pattern[str]:
    """The regular expression for a whole path, from a pattern whose braces are expanded."""
    runs = [""]
    segments = pattern.split("/")
    for segment in [*segments, "*"] if segments[-1] == "**" else segments:
        if segment == "**":
            runs.append("")
        else:
            runs[-1] += f"{_segment(segment)}/"
    runs[-1] = runs[-1].removesuffix("/")
    return re.compile(_joined(runs, "(?:[^/]*/)*"), re.IGNORECASE if ignore_case else 0)


def _segment(segment: str) -> str:
    runs = [""]
    for piece in _PIECE.findall(segment):
        if piece == "*":
            runs.append("")
        elif piece == "?":
            runs[-1] += "[^/]"
        elif len(piece) > 2:
            runs[-1] += _character_class(piece[1:-1])
        else:
            runs[-1] += re.escape(piece[-1])
    return _joined(runs, "[^/]*")


def _character_class(inside: str) -> str:
    negated = inside[0] in "!^" and len(inside) > 1
    members = re.findall(r"(.)(?:-(.))?", inside[negated:], re.DOTALL)
    ranges = (f"{re.escape(low)}-{re.escape(max(low, high))}" for low, high in members)
    return f"[{'^/' if negated else ''}{''.join(ranges)}]"


def _joined(runs: list[str], gap: str) -> str:
    """Taking each middle run at its first fit is always right, so the match never backs up."""
    if len(runs) == 1:
        return runs[0]
    middle = "".join(f"(?>{gap}?{run})" for run in runs[1:-1] if run)
    return f"{runs[0]}{middle}{gap}{runs[-1]}"
