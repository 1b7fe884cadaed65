"""Docs that instructions point to. An agent opens them on demand, so they are instructions too.

That holds for text that agentdiet has moved, and for a doc in an agent's own folder. A project's
other docs are written for people, and are not checked.
"""

import re
from collections.abc import Callable

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import AGENT_FOLDERS, DocumentStore
from agentdiet.snapshot.view import Snapshot

MARK = "<!-- agentdiet: coding agents read this on demand -->"
_NAME = r"(?<![\w./@-])[\w./-]++(?<=\.md)|(?<=`)[^`\n]{1,300}\.md(?=`)"


def title(path: str) -> str:
    """The one that a new doc gets. It says no more than the path in the pointer."""
    words = paths.stem(path).replace("-", " ").replace("_", " ")
    return words[:1].upper() + words[1:]


def add(loader: Loader, is_known: Callable[[str], bool]) -> None:
    """An agent gets the docs that are named in what it is sent, and in those docs in turn.

    A file that any agent loads or passes over by itself is known, and is no doc.
    """
    seen: set[str] = set()
    holders = [load for load in loader.loads if load.spans and load.tier < Tier.ON_DEMAND]
    for holder in holders:
        for path, span in loader.store.cached(_docs, holder.path, holder.spans[-1].end):
            if path not in seen and not is_known(path):
                seen.add(path)
                why = f"when it follows the pointer in {holder.path}"
                holders.append(
                    Load(loader.agent, path, path, Role.DOC, Tier.ON_DEMAND, why, (span,))
                )
                loader.loads.append(holders[-1])


def _docs(store: DocumentStore, holder: str, end: int) -> list[tuple[str, Span]]:
    """Each with the part of it that is for agents."""
    found = []
    for path in store.snapshot.cached(
        _files, paths.parent(holder), store[holder].cached(_names, end)
    ):
        if document := store.get(path):
            is_agents = not AGENT_FOLDERS.isdisjoint(path.split("/")[:-1])
            if (start := 0 if is_agents else document.cached(_mark)) >= 0:
                found.append((document.path, Span(start, len(document.content))))
    return found


def _names(document: Document, end: int) -> tuple[str, ...]:
    """The names of Markdown files on the lines that start before `end`, the last first."""
    lines = document.content.split("\n")[: document.content.count("\n", 0, end - 1) + 1]
    names = [name for line in lines if ".md" in line for name in re.findall(_NAME, line)]
    return tuple(reversed(names)) if end else ()


def _files(snapshot: Snapshot, folder: str, names: tuple[str, ...]) -> list[str]:
    choices = ((paths.join(folder, name), paths.join(name)) for name in dict.fromkeys(names))
    return [path for both in choices if (path := next(filter(snapshot.is_file, both), ""))]


def _mark(document: Document) -> int:
    return document.content.find(MARK)
