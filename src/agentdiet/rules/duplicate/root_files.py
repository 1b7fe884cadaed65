"""The root files that do for one agent what AGENTS.md does for the others."""

import re
from typing import NamedTuple

from agentdiet.agents.model import Tier
from agentdiet.documents.document import Document
from agentdiet.project import Project

SHARED = "AGENTS.md"
OWNERS = {
    "CLAUDE.md": "claude-code",
    ".claude/CLAUDE.md": "claude-code",
    "GEMINI.md": "gemini-cli",
    ".github/copilot-instructions.md": "copilot",
    ".cursorrules": "cursor",
    ".windsurfrules": "windsurf",
    ".clinerules": "cline",
    ".roorules": "roo-code",
    ".rules": "zed",
    ".goosehints": "goose",
    ".junie/guidelines.md": "junie",
    ".junie/AGENTS.md": "junie",
    "AGENT.md": "amp",
    "QWEN.md": "qwen-code",
    "CRUSH.md": "crush",
    ".kilocoderules": "kilo",
}
_NAMES = {
    "claude-code": "Claude",
    "codex": "Codex",
    "gemini-cli": "Gemini",
    "copilot": "Copilot",
    "cursor": "Cursor",
    "windsurf": "Windsurf|Cascade",
    "cline": "Cline",
    "roo-code": "Roo",
    "zed": "Zed",
    "goose": "Goose",
    "junie": "Junie",
    "amp": "Amp",
    "qwen-code": "Qwen",
    "crush": "Crush",
    "kilo": "Kilo",
}
# A model or an API of the same name is a subject of the project, and not the reader.
_NOT_THE_AGENT = r"(?! (?:\d|API|SDK|Desktop|Opus|Sonnet|Haiku|Pro\b|Flash|[Mm]odel))"


class RootFile(NamedTuple):
    name: str  # as agents look for it; a symlink if it is not the document's path
    agent: str
    document: Document
    imports_shared: bool  # then its author has chosen what only this agent is told


def find(project: Project) -> list[RootFile]:
    """Those that some agent loads on every turn, and that are not AGENTS.md by another name."""
    shared = project.store.get(SHARED)
    importers = {load.via for load in project.readers.get(shared.path, ())} if shared else set()
    found = []
    for name, agent in OWNERS.items():
        document = project.store.get(name) if project.snapshot.is_file(name) else None
        if document and document is not shared:
            loads = project.readers.get(document.path, ())
            if any(load.tier is Tier.ALWAYS and not load.via for load in loads):
                found.append(RootFile(name, agent, document, document.path in importers))
    return found


def agents_named(text: str) -> set[str]:
    """The agents that a text calls by name, outside code and paths."""
    prose = re.sub(r"`[^`]*`", "", text)
    return {
        agent
        for agent, name in _NAMES.items()
        if re.search(rf"(?a)(?<![\w/.-])(?:{name})(?![\w/]|\.\w){_NOT_THE_AGENT}", prose)
    }


def shared_path(project: Project) -> str:
    """The real file, if AGENTS.md is a symlink."""
    return project.snapshot.resolve(SHARED) or SHARED
