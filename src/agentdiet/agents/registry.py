"""Every supported agent. An agent is one module in `builtin/` and one line in `_MODULES`."""

import importlib
from collections.abc import Iterator, Mapping

from agentdiet.agents import pointed_docs
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.common import paths, wording
from agentdiet.common.caching import Memo
from agentdiet.documents.store import DocumentStore, is_sample
from agentdiet.generators import generation

_MODULES = (
    "claude_code",
    "codex",
    "gemini_cli",
    "copilot",
    "copilot_cli",
    "cursor",
    "windsurf",
    "cline",
    "roo_code",
    "kiro",
    "zed",
    "opencode",
    "amp",
    "continue_dev",
    "junie",
    "goose",
    "aider",
    "jules",
    "nakama",
    "antigravity",
    "pi",
    "qwen_code",
    "kilo",
    "crush",
)
_AGENTS: list[Agent] = [
    importlib.import_module(f"agentdiet.agents.builtin.{name}").AGENT for name in _MODULES
]

AGENTS = {agent.id: agent for agent in _AGENTS}


def load(agent: str, store: DocumentStore, start: str = "") -> Loader:
    """All that one agent does with a repository when started in a folder."""
    made = generation.of(store)
    loader = Loader(agent, made.store, start)
    AGENTS[agent].load(loader)
    if made.outputs:
        from agentdiet.agents import sources

        sources.credit(loader, made, store)
    return loader


class Loaders(Mapping[str, Loader], Memo):
    """What each agent does when started at the root. It is run only if something asks."""

    def __init__(self, store: DocumentStore) -> None:
        self._store = store

    def __getitem__(self, agent: str) -> Loader:
        return self.cached(Loaders._with_docs, agent)

    def __iter__(self) -> Iterator[str]:
        return iter(AGENTS)

    def __len__(self) -> int:
        return len(AGENTS)

    def _alone(self, agent: str) -> tuple[Loader, set[str]]:
        loader = load(agent, self._store)
        return loader, {*loader.passed_over, *(each.path for each in loader.loads)}

    def _with_docs(self, agent: str) -> Loader:
        loader, _ = self.cached(Loaders._alone, agent)
        pointed_docs.add(loader, self._is_known)
        return loader

    def _is_known(self, path: str) -> bool:
        return any(path in self.cached(Loaders._alone, agent)[1] for agent in AGENTS)


def is_marked(agent: Agent, store: DocumentStore) -> bool:
    """Whether the repository shows that someone uses this agent."""
    made = generation.of(store)
    if agent.id in made.agents or (agent.is_marked and agent.is_marked(made.store)):
        return True
    return any(_has_marker(made.store, marker) for marker in agent.markers)


def _has_marker(store: DocumentStore, marker: str) -> bool:
    name, snapshot = marker.rstrip("/"), store.snapshot
    found = [paths.join(folder, name) for folder in store.holders(name)]
    if name.endswith(".md"):
        # On a disk that ignores case, agents.md at the root works, so it shows the same intent.
        return bool(found) or any("/" not in path for path in snapshot.named(name))
    # Settings in a template are for whoever copies it.
    return any(
        not is_sample(path) and (name == marker or snapshot.is_folder(path)) for path in found
    )


def agent_titles(agents: tuple[str, ...] | list[str]) -> str:
    return wording.listed(AGENTS[agent].title for agent in agents)
