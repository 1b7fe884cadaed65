"""The Claude Code plugins that a repository holds.

Their text is sent to those who install them, and is about those people's repositories. So it is
neither counted nor checked as instructions: only what would fail to load is reported.
"""

from typing import Any

from agentdiet.agents import definitions, skills
from agentdiet.agents.builtin import claude_code_definitions, claude_code_listing
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import ProblemKind
from agentdiet.common import paths
from agentdiet.documents.data import strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

FOLDER = ".claude-plugin"
MANIFEST = f"{FOLDER}/plugin.json"
MARKETPLACE = f"{FOLDER}/marketplace.json"
_IGNORED_KEYS = ("hooks", "mcpServers", "permissionMode")


def note_problems(loader: Loader) -> None:
    installed = Loader(loader.agent, loader.store)
    for root, declarations in _plugins(installed).items():
        _load(installed, root, declarations)
    own = {load.path for load in loader.loads}  # linked into .claude, and so checked already
    # Under one kind, which is reported even if the repository's own authors use another agent.
    loader.problems += [
        problem._replace(kind=ProblemKind.SKILL)
        for problem in installed.problems
        if problem.path not in own
    ]


def _plugins(loader: Loader) -> dict[str, list[dict[str, Any]]]:
    """Each plugin's folder, with its manifest and its entries in a marketplace."""
    found = {
        root: [loader.settings(paths.join(root, MANIFEST), strict=True)]
        for root in loader.store.holders(MANIFEST)
    }
    for root in loader.store.holders(MARKETPLACE):
        entries = loader.settings(paths.join(root, MARKETPLACE), strict=True).get("plugins")
        for entry in map(table, entries if isinstance(entries, list) else ()):
            if isinstance(source := entry.get("source"), str) and source.startswith("."):
                found.setdefault(paths.join(root, source), []).append(entry)
    return found


def _load(loader: Loader, root: str, declarations: list[dict[str, Any]]) -> None:
    def declared(key: str) -> list[str]:
        return [paths.join(root, path) for one in declarations for path in strings(one.get(key))]

    def files(key: str) -> list[str]:
        """A path in the manifest, to a file or a folder, replaces the default folder."""
        places = declared(key) or [paths.join(root, key)]
        return [n for p in places for n in ([p] if p.endswith(".md") else loader.files(p, ".md"))]

    # Skills may lie deeper if the manifest says where.
    folders = dict.fromkeys([paths.join(root, "skills"), *filter(None, declared("skills"))])
    is_custom = len(folders) > 1
    homes = (
        paths.parent(f) if loader.snapshot.exists(f"{f}/{skills.FILE}") else f for f in folders
    )
    policy = claude_code_listing.SKILLS._replace(
        folders=tuple(dict.fromkeys(filter(None, homes))), deep=is_custom, lists_same_names=True
    )
    entries = skills.read(loader, policy, [""])
    for entry in entries:
        claude_code_definitions.note_skill(loader, entry.document)
    manual = {entry.title for entry in entries if entry.is_manual}
    for document in filter(None, map(loader.open, files("commands"))):
        if not definitions.note_lost_header(loader, document, YamlError.QUOTING, "command"):
            claude_code_definitions.note_skill(loader, document)
    subagents = []
    for document in filter(None, map(loader.open, files("agents"))):
        if not definitions.note_lost_header(loader, document, YamlError.QUOTING, "subagent"):
            claude_code_definitions.note_subagent(loader, document, manual)
            _note_ignored_keys(loader, document)
            if paths.parent(document.path) == paths.join(root, "agents"):
                subagents.append(skills.subagent(loader, document.path, ""))
    definitions.one_per_name(loader, subagents)
    named = tuple(path for key in ("skills", "agents", "commands") for path in declared(key))
    for key in ("skills", "agents", "commands"):
        for name, _ in loader.strays(paths.join(root, FOLDER, key), ".md"):
            if not name.startswith(named):
                reason = f"only the manifest belongs in {FOLDER}"
                loader.ignore(name, reason, f"Move {key}/ up, beside {FOLDER}.")


def _note_ignored_keys(loader: Loader, document: Document) -> None:
    for key in _IGNORED_KEYS:
        if document.front.values.get(key) not in (None, "default", [], {}):
            reason = "a plugin's subagent may not set it"
            advice = "Remove the key, or have users copy the subagent into .claude/agents."
            cause = definitions.wrong(document, key, reason, advice)
            loader.note(ProblemKind.SKILL, document, f"`{key}` is ignored", cause)
