"""Names that people use for instructions and that no agent reads by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.documents.library import Library


class Lookalike(NamedTuple):
    meant_for: str  # an agent's id, where the name shows it
    instead: str


_NAMES = {
    "JULES.md": Lookalike("jules", "AGENTS.md"),
    "CODEX.md": Lookalike("codex", "AGENTS.md"),
    "README.agent.md": Lookalike("", "AGENTS.md"),
    "README.agents.md": Lookalike("", "AGENTS.md"),
    "CONVENTIONS.md": Lookalike("", "AGENTS.md, or name it under `read:` in .aider.conf.yml"),
    "COPILOT.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    "copilot-instructions.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    ".github/copilot_instructions.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    ".github/copilot-instruction.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    ".vscode/copilot-instructions.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    ".codex/AGENTS.md": Lookalike("codex", "AGENTS.md"),
    ".codex/instructions.md": Lookalike("codex", "AGENTS.md"),
    ".gemini/GEMINI.md": Lookalike("gemini-cli", "GEMINI.md"),
    ".opencode/AGENTS.md": Lookalike("opencode", "AGENTS.md"),
    ".cursor/.cursorrules": Lookalike("cursor", ".cursorrules"),
    ".cursor/rules.md": Lookalike("cursor", ".cursor/rules/*.mdc"),
    ".cursorrules.md": Lookalike("cursor", ".cursorrules"),
    ".agents/AGENTS.md": Lookalike("", "AGENTS.md"),
}


def find(library: Library) -> Iterator[tuple[str, Lookalike]]:
    """Real files with such a name. A caller leaves out those that some agent loads after all."""
    rules = dict.fromkeys(library.snapshot.walk(".agents/rules"), Lookalike("", "AGENTS.md"))
    for name, lookalike in (_NAMES | rules).items():
        if document := library.get(name):
            yield document.path, lookalike
