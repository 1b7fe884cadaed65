"""The Claude Code plugins that a repository holds.

Their text is sent to those who install them, and is about those people's repositories. So it is
neither counted nor checked as instructions: only what would fail to load is reported.
"""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from agentdiet.agents import definitions, skills
from agentdiet.agents.builtin import claude_code_listing
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import ProblemKind
from agentdiet.common import paths
from agentdiet.documents.data import strings, tables
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

FOLDER = claude_code_listing.PLUGIN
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
        for entry in tables(entries):
            if isinstance(source := entry.get("source"), str) and source.startswith("."):
                found.setdefault(paths.join(root, source), []).append(entry)
    return found


def _load(loader: Loader, root: str, declarations: list[dict[str, Any]]) -> None:
    declared = {
        key: [paths.join(root, path) for one in declarations for path in strings(one.get(key))]
        for key in ("skills", "agents", "commands")
    }
    entries = _skills(loader, [paths.join(root, "skills"), *filter(None, declared["skills"])])
    for document in _files(loader, declared["commands"] or [paths.join(root, "commands")]):
        if not definitions.note_lost_header(loader, document, YamlError.QUOTING, "command"):
            claude_code_listing.note_skill(loader, document)
    manual = {entry.title for entry in entries if entry.is_manual}
    _subagents(loader, paths.join(root, "agents"), declared["agents"], manual)
    named = tuple(chain.from_iterable(declared.values()))
    for key in declared:
        for name, _ in loader.strays(paths.join(root, FOLDER, key), ".md"):
            if not name.startswith(named):
                reason = f"only the manifest belongs in {FOLDER}"
                loader.ignore(name, reason, f"Move {key}/ up, beside {FOLDER}.")


def _files(loader: Loader, places: list[str]) -> Iterator[Document]:
    """A path in the manifest, to a file or a folder, replaces the default folder."""
    names = [n for p in places for n in ([p] if p.endswith(".md") else loader.files(p, ".md"))]
    return filter(None, map(loader.open, names))


def _skills(loader: Loader, folders: list[str]) -> list[skills.ListingEntry]:
    """They may lie deeper if the manifest says where."""
    is_skill = {folder: loader.snapshot.exists(f"{folder}/{skills.FILE}") for folder in folders}
    homes = filter(None, (paths.parent(f) if is_skill[f] else f for f in folders))
    policy = claude_code_listing.SKILLS._replace(
        folders=tuple(dict.fromkeys(homes)), deep=len(is_skill) > 1, lists_same_names=True
    )
    entries = skills.read(loader, policy, [""])
    for entry in entries:
        claude_code_listing.note_skill(loader, entry.document)
    return entries


def _subagents(loader: Loader, folder: str, declared: list[str], manual: set[str]) -> None:
    found = []
    for document in _files(loader, declared or [folder]):
        if not definitions.note_lost_header(loader, document, YamlError.QUOTING, "subagent"):
            claude_code_listing.note_subagent(loader, document, manual)
            _note_ignored_keys(loader, document)
            if paths.parent(document.path) == folder:
                found.append(definitions.subagent(loader, document.path))
    definitions.one_per_name(loader, found)


def _note_ignored_keys(loader: Loader, document: Document) -> None:
    for key in _IGNORED_KEYS:
        if document.front.values.get(key) not in (None, "default", [], {}):
            reason = "a plugin's subagent may not set it"
            advice = "Remove the key, or have users copy the subagent into .claude/agents."
            cause = definitions.wrong(document, key, reason, advice)
            loader.note(ProblemKind.SKILL, document, f"`{key}` is ignored", cause)
