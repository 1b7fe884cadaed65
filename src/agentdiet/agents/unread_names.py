"""Names that people use for instructions and that no agent reads by itself."""

from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.documents.front_matter import Opening
from agentdiet.documents.store import DocumentStore


class Lookalike(NamedTuple):
    meant_for: str  # an agent's id, where the name shows it
    instead: str
    read_by: str = ""  # who does read it, and when
    needs_front_matter: bool = False  # without it, the file would not load there either
    shows_use: bool = False  # nobody but a user of that agent would choose the name


_FOR_COPILOT = Lookalike("copilot", ".github/copilot-instructions.md", shows_use=True)
_NAMES = {
    "JULES.md": Lookalike("jules", "AGENTS.md"),
    "CODEX.md": Lookalike("codex", "AGENTS.md"),
    "README.agent.md": Lookalike("", "AGENTS.md"),
    "README.agents.md": Lookalike("", "AGENTS.md"),
    "CONVENTIONS.md": Lookalike("aider", "AGENTS.md, or name it under `read:` in .aider.conf.yml"),
    "COPILOT.md": Lookalike("copilot", ".github/copilot-instructions.md"),
    "copilot-instructions.md": _FOR_COPILOT,
    ".github/copilot_instructions.md": _FOR_COPILOT,
    ".github/copilot-instruction.md": _FOR_COPILOT,
    ".vscode/copilot-instructions.md": _FOR_COPILOT,
    ".copilot/copilot-instructions.md": _FOR_COPILOT,
    ".github/copilot/copilot-instructions.md": _FOR_COPILOT,
    ".github/workflows/copilot-instructions.md": _FOR_COPILOT,
    ".codex/AGENTS.md": Lookalike("codex", "AGENTS.md"),
    ".codex/instructions.md": Lookalike("codex", "AGENTS.md"),
    ".gemini/GEMINI.md": Lookalike("gemini-cli", "GEMINI.md"),
    ".qwen/QWEN.md": Lookalike("qwen-code", "QWEN.md"),
    ".pi/AGENTS.md": Lookalike("pi", "AGENTS.md"),
    ".opencode/AGENTS.md": Lookalike("opencode", "AGENTS.md"),
    ".cursor/.cursorrules": Lookalike("cursor", ".cursorrules"),
    ".cursor/rules.md": Lookalike("cursor", ".cursor/rules/*.mdc"),
    ".cursor/rules": Lookalike("cursor", ".cursor/rules/*.mdc"),
    ".windsurf/rules": Lookalike("windsurf", ".windsurf/rules/*.md"),
    ".windsurf/rules.md": Lookalike("windsurf", ".windsurf/rules/*.md"),
    ".windsurfrules.md": Lookalike("windsurf", ".windsurfrules"),
    ".clinerules.md": Lookalike("cline", ".clinerules"),
    ".cursorrules.md": Lookalike("cursor", ".cursorrules"),
    ".agents/AGENTS.md": Lookalike(
        "", "AGENTS.md", "Only Antigravity reads an AGENTS.md in this folder."
    ),
}
_FOLDERS = {
    ".agents/rules": Lookalike(
        "",
        "AGENTS.md",
        "Only Antigravity reads this folder: its top-level .md files that have a `trigger`.",
    ),
    ".claude/rule": Lookalike("claude-code", ".claude/rules"),
    ".claude/skill": Lookalike("claude-code", ".claude/skills"),
    ".claude/command": Lookalike("claude-code", ".claude/commands"),
    ".claude/agent": Lookalike("claude-code", ".claude/agents", needs_front_matter=True),
    ".cursor/rule": Lookalike("cursor", ".cursor/rules"),
    ".cursorrules": Lookalike("cursor", ".cursor/rules"),
    ".github/instruction": Lookalike("copilot", ".github/instructions"),
}


def find(store: DocumentStore) -> Iterator[tuple[str, Lookalike]]:
    """Real files with such a name. A caller leaves out those that some agent loads after all."""
    snapshot, names = store.snapshot, dict(_NAMES)
    for folder, lookalike in _FOLDERS.items():
        names |= {
            name: lookalike for name in snapshot.walk(folder) if name.endswith((".md", ".mdc"))
        }
    names |= dict.fromkeys(snapshot.glob(".cursor/*.mdc"), Lookalike("cursor", ".cursor/rules"))
    misplaced = snapshot.glob(".github/*.instructions.md")
    names |= dict.fromkeys(misplaced, Lookalike("copilot", ".github/instructions"))
    for name, lookalike in names.items():
        if document := store.get(name):
            if lookalike.needs_front_matter and document.front.opening is Opening.ABSENT:
                continue
            yield document.path, lookalike
