"""A snapshot of files that are given as text, such as a rule's example."""

from collections.abc import Mapping

from agentdiet.rules.rule import LINK
from agentdiet.snapshot.history import History
from agentdiet.snapshot.view import Snapshot, Tree


def snapshot(files: Mapping[str, str | bytes], history: History | None = None) -> Snapshot:
    data = {path: t.encode() if isinstance(t, str) else t for path, t in files.items()}
    links = {
        path: text.removeprefix(LINK)
        for path, text in files.items()
        if isinstance(text, str) and text.startswith(LINK)
    }
    return Snapshot(Tree(data, links), data.__getitem__, history)
