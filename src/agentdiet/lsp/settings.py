"""The user's settings, which a plugin passes as initialization options."""

from typing import Any, NamedTuple

from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths, wording
from agentdiet.documents.data import strings
from agentdiet.documents.store import DocumentStore
from agentdiet.engine.check import Options
from agentdiet.snapshot.view import Snapshot


class EditorSettings(NamedTuple):
    shows_info: bool = False
    config: str = ""  # a path in the repository
    agents: tuple[str, ...] = ()
    has_lens_commands: bool = False

    def options(self, snapshot: Snapshot) -> Options:
        config = DocumentStore(snapshot).get(self.config) if self.config else None
        agents = tuple(agent for agent in self.agents if agent in AGENTS)
        return Options(config, {"agents": agents} if agents else {})

    def problems(self, snapshot: Snapshot) -> list[str]:
        found = [wording.unknown("agent", a, AGENTS) for a in self.agents if a not in AGENTS]
        if self.config and not snapshot.is_file(self.config):
            found.append(
                f"the config setting names {self.config}, which git ignores or which is no file "
                "in this repository, so the repository's own config applies"
            )
        return found


def read(options: dict[str, Any]) -> EditorSettings:
    config = options.get("config")
    return EditorSettings(
        options.get("showInfo") is True,
        paths.join(config.replace("\\", "/")) if isinstance(config, str) and config else "",
        tuple(strings(options.get("agents"))),
        options.get("lensCommands") is True,
    )
