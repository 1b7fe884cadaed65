"""The scripts that an agent's hooks and MCP servers run, where the repository lacks them."""

import re
from collections.abc import Iterator
from typing import Any

from agentdiet.common import caching, paths
from agentdiet.documents.data import strings
from agentdiet.documents.document import Document
from agentdiet.documents.store import is_sample
from agentdiet.findings import Finding
from agentdiet.mentions.scope import home_of
from agentdiet.project import Project
from agentdiet.rules.stale_reference.deleted_paths import deleted_paths, fate
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.view import Presence

_HOOK_FILES = (".cursor/hooks.json", ".codex/hooks.json", ".github/hooks/*.json")
_COMMAND_KEYS = ("command", "args", "bash", "powershell")
_SCRIPT = (
    r"""(?<![^\s"'])(\$\{?(?:\w+_PROJECT_DIR|workspaceFolder)\}?"?/)?"""
    r"""([\w.][\w./-]*\.(?:sh|bash|ps1|py|[cm]?[jt]s|rb))(?![^\s"';&|)])"""
)
# The command looks before it runs the script, or runs it from another folder or machine.
_GUARDED = r"\[ +-[efx] |test -[efx] |\bcd |--directory|--cwd|--prefix|docker|\|\|"
_BUILT = r"(?:^|/)(?:dist|build|out|target|node_modules|\.?venv)/"


def observe(project: Project) -> Iterator[Observation]:
    hooks = (path for pattern in _HOOK_FILES for path in project.snapshot.glob(pattern))
    documents = {*project.settings_documents, *filter(None, map(project.store.get, hooks))}
    for document in sorted(documents, key=lambda document: document.path):
        if not is_sample(document.path):
            for command in _commands(document.settings):
                for start, script in _scripts(command):
                    yield from _if_missing(project, document, script, is_anchored=bool(start))


@caching.remembered
def _scripts(command: str) -> list[tuple[str, str]]:
    return [] if re.search(_GUARDED, command) else re.findall(_SCRIPT, command)


def _commands(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and not value.get("cwd") and not value.get("disabled"):
        if words := [word for key in _COMMAND_KEYS for word in strings(value.get(key))]:
            yield " ".join(words)
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from _commands(item)


def _if_missing(
    project: Project, document: Document, written: str, is_anchored: bool
) -> Iterator[Observation]:
    bases = (home_of(document.path), "", paths.parent(document.path))
    readings = [paths.join(base, written) for base in bases]
    if re.search(_BUILT, written) or {*map(project.snapshot.presence, readings)} != {Presence.NO}:
        return
    history, path = deleted_paths(project), readings[0]
    gone = history.at(path)
    is_ours = is_anchored or ("/" in path and project.snapshot.is_folder(path.partition("/")[0]))
    if gone or is_ours:
        new = history.new_path(gone)
        cause = f": it was {fate(gone, new)}" if gone else ""
        finding = Finding(
            document.place(span := document.span_of(written)),
            f"The command fails, because `{written}` does not exist{cause}.",
            f"Change it to `{new}`." if new else "Restore the script, or remove the entry.",
            written,
        )
        signals = Signals(broken=is_ours, once_here=bool(gone))
        yield Observation(document, span, signals, lambda: finding)
