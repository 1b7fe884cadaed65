"""Nakama, whose profiles some people keep in a repository."""

from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.common import paths
from agentdiet.documents.store import DocumentStore

SOUL = "SOUL.md"
COMPANIONS = ("STYLE.md", "INSTRUCTIONS.md", "SKILL.md", "MEMORY.md")


def _profiles(store: DocumentStore) -> list[str]:
    folders = [paths.parent(path) for path in store.snapshot.named(SOUL) if path.endswith(SOUL)]
    return [
        folder
        for folder in folders
        if store.is_searched(paths.parent(folder))
        and any(store.snapshot.is_file(paths.join(folder, name)) for name in COMPANIONS)
    ]


def load(loader: Loader) -> None:
    for folder in _profiles(loader.store):
        current = loader.snapshot.is_file(paths.join(folder, "INSTRUCTIONS.md"))
        loader.send_each([folder], SOUL, *(n for n in COMPANIONS if n != "SKILL.md" or not current))


AGENT = Agent(
    id="nakama",
    title="Nakama",
    load=load,
    summary="""
    A profile's `SOUL.md`, `STYLE.md`, `INSTRUCTIONS.md` (formerly `SKILL.md`) and `MEMORY.md`.
    These names count only where `SOUL.md` is beside another of them.
    """,
    sources=(
        "https://github.com/ahmadrosid/nakama/blob/216692e9f0c4b7a8532bbb3ade27acfcb4d2efa9/packages/core/src/soul/resolve.ts",
    ),
    checked="2026-12-25",
    is_marked=lambda store: bool(_profiles(store)),
    other_marker="`SOUL.md` beside another of its files",
)
