"""Docs that instructions point to. An agent opens them on demand, so they are instructions too.

That holds for text that agentdiet has moved, and for a doc in an agent's own folder. A project's
other docs are written for people, and are not checked.
"""

import re
from collections.abc import Collection

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import AGENT_FOLDERS, DocumentStore

MARK = "<!-- agentdiet: coding agents read this on demand -->"
_NAME = re.compile(r"(?<![\w./@-])[\w./-]++(?<=\.md)|(?<=`)[^`\n]{1,300}\.md(?=`)")


def add(loaders: Collection[Loader]) -> None:
    """Each agent gets the docs that are named in what it is sent, and in those docs in turn."""
    known = {path for loader in loaders for path in loader.passed_over}
    known.update(load.path for loader in loaders for load in loader.loads)
    for loader in loaders:
        seen: set[str] = set()
        holders = [load for load in loader.loads if load.spans and load.tier < Tier.ON_DEMAND]
        for holder in holders:
            for path, start in loader.store.cached(_docs, holder.path, holder.spans[-1].end):
                if path not in known and path not in seen:
                    seen.add(path)
                    why = f"when it follows the pointer in {holder.path}"
                    spans = (Span(start, len(loader.store[path].content)),)
                    load = Load(loader.agent, path, path, Role.DOC, Tier.ON_DEMAND, why, spans)
                    loader.loads.append(load)
                    holders.append(load)


def _docs(store: DocumentStore, holder: str, end: int) -> list[tuple[str, int]]:
    """Each with the place where its instructions start."""
    found = []
    for name, at in store[holder].cached(_names).items():
        choices = (paths.join(base, name) for base in (paths.parent(holder), ""))
        path = next(filter(store.snapshot.is_file, choices), "") if at < end else ""
        if path and (document := store.get(path)):
            is_agents = not AGENT_FOLDERS.isdisjoint(path.split("/")[:-1])
            start = 0 if is_agents else document.content.find(MARK)
            found += [(document.path, start)] * (start >= 0)
    return found


def _names(document: Document) -> dict[str, int]:
    """Where each name of a Markdown file first stands."""
    content = document.content
    lines = re.finditer(r"(?m)^.*\.md\b.*", content) if ".md" in content else ()
    names = [(m[0], line.start()) for line in lines for m in _NAME.finditer(line[0])]
    return dict(reversed(names))
