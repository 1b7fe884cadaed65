"""Two of the ways in: a repository on GitHub, and the example."""

import tomllib
from importlib import resources
from typing import Any

from agentdiet.common import limits
from agentdiet.snapshot.view import Tree
from web.browser.files import Files, Source
from web.browser.git_entries import FOLDER, LINK, SUBMODULE, GitEntry, link_targets

NO_HISTORY = "A browser cannot see git history, so the command line finds more stale references."


async def on_github(listing: list[dict[str, Any]], files: Files) -> Source:
    """`listing` is the whole tree of one commit, as GitHub's API gives it."""
    entries = [GitEntry(e["path"], int(e["mode"], 8), e.get("size", 0), e["sha"]) for e in listing]
    files.known |= {e.path: limits.TOO_LARGE for e in entries if e.size > limits.FILE_BYTES}
    symlinks = [entry for entry in entries if entry.mode == LINK]
    links = link_targets(symlinks, (entry.path for entry in entries))
    others = [entry.path for entry in symlinks if entry.path not in links]
    await files.fetch(others)
    links |= {path: files.read(path).decode(errors="surrogateescape") for path in others}
    blobs = [entry.path for entry in entries if entry.mode not in (FOLDER, SUBMODULE)]
    submodules = [entry.path for entry in entries if entry.mode == SUBMODULE]
    return Source(Tree(blobs, links, submodules), (NO_HISTORY,))


def example(files: Files) -> Source:
    texts = tomllib.loads(resources.files(__package__).joinpath("example.toml").read_text("utf-8"))
    files.known |= {path: text.encode() for path, text in texts.items()}
    return Source(Tree(texts, {}), ("This repository is made up, to show what a report holds.",))
