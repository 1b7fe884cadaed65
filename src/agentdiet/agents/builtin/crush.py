"""Crush."""

import re
from typing import Any

from agentdiet.agents import listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Role
from agentdiet.common import paths
from agentdiet.documents.data import strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

OWN_FILES = tuple(
    f"{stem}{end}.md" for stem in ("CRUSH", "Crush", "crush") for end in ("", ".local")
)
PATHS = (
    ".github/copilot-instructions.md", ".cursorrules", ".cursor/rules", "CLAUDE.md",
    "CLAUDE.local.md", "GEMINI.md", "gemini.md", *OWN_FILES, "AGENTS.md", "Agents.md", "agents.md",
)  # fmt: skip
CONFIGS = ("crush.json", ".crush.json")


def _name_error(document: Document, folder: str) -> str:
    title = document.front.text("name")
    if title.lower() != folder.lower():
        return "its `name` differs from its folder"
    is_valid = re.fullmatch(r"[a-zA-Z0-9]+(-[a-zA-Z0-9]+)*", title) and len(title) <= 64
    return "" if is_valid else "its name is not up to 64 letters, digits and single hyphens"


SKILLS = skills.SkillPolicy(
    (".agents/skills", ".crush/skills", ".claude/skills", ".cursor/skills"),
    deep=True,
    tolerates=YamlError.NONE,
    needs_name=True,
    reads_after_blank=True,
    max_description=1024,
    name_error=_name_error,
)


def load(loader: Loader) -> None:
    options: dict[str, Any] = {}
    for config in (paths.join(folder, name) for folder in loader.chain for name in CONFIGS):
        options |= table(loader.settings(config), "options")
        servers.declare(loader, config, "mcp")
    _send_context(loader, options)
    _list_skills(loader, options)


def _send_context(loader: Loader, options: dict[str, Any]) -> None:
    written = [*PATHS, *strings(options.get("context_paths"))]
    tried = {path.lower(): path for path in sorted(written, reverse=True)}
    for path in _from_start(loader, [path for path in written if tried[path.lower()] == path]):
        is_folder = loader.snapshot.is_folder(path)
        for name in filter(loader.store.get, loader.files(path) if is_folder else [path]):
            loader.send_once(name, role=Role.RULE if is_folder else Role.INSTRUCTIONS)
    for path in written:
        _note_spelling(loader, path, tried[path.lower()])
    lost_imports.note_unexpanded(loader, *loader.loads)


def _list_skills(loader: Loader, options: dict[str, Any]) -> None:
    usual = (paths.join(level, f) for level in ("", loader.start) for f in SKILLS.folders)
    folders = dict.fromkeys([*_from_start(loader, strings(options.get("skills_paths"))), *usual])
    off = strings(options.get("disabled_skills"))
    found = skills.read(loader, SKILLS._replace(folders=tuple(folders)), [""])
    shown = (entry for entry in found if not entry.is_manual and entry.title not in off)
    listing.announce(loader, shown, listing.xml)


def _note_spelling(loader: Loader, written: str, tried: str) -> None:
    """Later source tries every spelling, so this is only advice."""
    document = loader.store.get(paths.join(loader.start, written)) if written != tried else None
    if document and not document.is_empty and not loader.has_sent(document):
        reason = f"releases up to 0.90, at least, look only for {tried}"
        cause = Cause(reason, f"Move its text to {tried}.")
        effect = f"On Linux, {written} is not found"
        loader.drop(ProblemKind.IGNORED, document, effect, cause, Severity.INFO)


def _from_start(loader: Loader, written: list[str]) -> list[str]:
    relative = (path for path in written if not path.startswith(("/", "~", "$")))
    return list(filter(None, (paths.join(loader.start, path) for path in relative)))


AGENT = Agent(
    id="crush",
    title="Crush",
    load=load,
    summary="""
    In the starting folder, all together: `CRUSH.md`, `AGENTS.md`, `CLAUDE.md`, `GEMINI.md`,
    `CRUSH.local.md`, `CLAUDE.local.md`, `.github/copilot-instructions.md`, `.cursorrules`, every
    file in `.cursor/rules` whatever its header says, and the `context_paths` of `crush.json`. It
    has no imports. A skill is listed if its header is valid YAML and its name is its folder's.
    Of names that differ only in letter case it tries the first in sorted order, so on Linux it
    misses `crush.md`, `agents.md` and `gemini.md`. The file names were observed in 0.46.1.
    """,
    sources=(
        "https://github.com/charmbracelet/crush/blob/37f36e93824e5c4f892e4a817f7f628e2682fe14/internal/config/config.go",
        "https://github.com/charmbracelet/crush/blob/37f36e93824e5c4f892e4a817f7f628e2682fe14/internal/agent/prompt/prompt.go",
        "https://github.com/charmbracelet/crush/blob/038bc8a42c53569b82b540ee96c731394ef8a0aa/internal/agent/prompt/prompt.go",
    ),
    checked="2026-12-25",
    markers=("CRUSH.md", ".crush/", ".crushrc", *CONFIGS),
    needs_marker=True,
    skill_folders=SKILLS.folders,
)
