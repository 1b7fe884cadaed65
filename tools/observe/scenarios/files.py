"""Helpers that write a scenario's files, each returning a mapping from path to text."""

import re
from collections.abc import Iterable

from tools.observe.scenario import PARTS

DESCRIBED = "description: Use for <DESC> work."
MAIN_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")
SOURCE_FILE = {"src/app.py": "pass\n"}  # something for scoped rules to match


def word(path: str, part: str = "BODY") -> str:
    """The canary for one part of a file. It never occurs in a file name."""
    label = re.sub(r"(^|/)\.", r"\1dot-", path.removesuffix(".md").removesuffix("/SKILL"))
    return f"CANARY_{re.sub('[^A-Z0-9]+', '_', label.upper())}_{part}"


def doc(path: str, more: str = "", front: str | None = None) -> dict[str, str]:
    """One Markdown file. In `more` and `front`, <DESC>, <FRONT> etc. become canaries."""
    text = f"Remember <BODY> here.\n{more}"
    if front is not None:
        text = f"---\n{front}\n---\n{text}"
    return {path: re.sub(f"<({'|'.join(PARTS)})>", lambda m: word(path, m[1]), text)}


def docs(*paths: str, more: str = "", front: str | None = None) -> dict[str, str]:
    return merge(doc(path, more, front) for path in paths)


def merge(parts: Iterable[dict[str, str]]) -> dict[str, str]:
    return {path: text for part in parts for path, text in part.items()}


def skill(folder: str, name: str, rest: str = DESCRIBED) -> dict[str, str]:
    return doc(f"{folder}/{name}/SKILL.md", front=f"name: {name}\n{rest}")


def ruler(tag: str, ends: Iterable[int]) -> str:
    """A line with a canary ending at each of the given offsets, to show where it is cut."""
    text = ""
    for end in ends:
        text += f" {word(f'{tag}-{end}', 'DESC')}".rjust(end - len(text), "x")
    return text


def big(path: str, size: int) -> dict[str, str]:
    """Exactly `size` bytes: 64-byte lines with a canary each, and a tail canary at the end.

    The lines hold two-byte letters, so a limit in bytes differs from one in characters.
    """
    line = f"{word(path)} {'é' * 8} ".encode().ljust(63, b".").decode() + "\n"
    times = size // 64 - 1
    return {path: line * times + f" {word(path, 'TAIL')}".rjust(size - 64 * times, ".")}
