"""What an agent would do with a file that is not there yet, asked of its own loading model."""

import functools

from agentdiet.agents import registry
from agentdiet.agents.model import Load, Scope, Tier
from agentdiet.common import paths
from agentdiet.documents.store import DocumentStore
from agentdiet.snapshot.view import Snapshot, Tree

_TEXT = b"Some text.\n"


@functools.lru_cache(maxsize=256)
def follows_imports(agent: str, name: str, from_below: bool = False) -> bool:
    """Whether an `@path` line brings a file in, from a root file of this name."""
    files = {name: b"@other.md\n", paths.join(paths.parent(name), "other.md"): _TEXT}
    return any(load.via for load in _loads(agent, files, "folder" if from_below else ""))


def import_caveat(agent: str, name: str) -> str:
    """A sentence, if the agent follows an import in this root file only when started there."""
    if not follows_imports(agent, name) or follows_imports(agent, name, from_below=True):
        return ""
    return (
        f"Started in a subfolder, {registry.AGENTS[agent].title} follows the import only once you "
        "have approved it. Run there without a terminal, it skips the import and does not ask."
    )


@functools.lru_cache(maxsize=256)
def nested(agent: str, name: str, beside: tuple[str, ...]) -> Scope | None:
    """How a file of this name in a subfolder is sent, if at all, given the files at the root."""
    files = {**dict.fromkeys(beside, b"Other text.\n"), f"folder/{name}": _TEXT}
    return next((load.scope for load in _loads(agent, files) if load.tier is Tier.SCOPED), None)


@functools.lru_cache(maxsize=256)
def scopes_by(agent: str, path: str, header: str) -> bool:
    """Whether a rule at this path, with this front matter, is sent only for some files."""
    files = {path: f"---\n{header}\n---\n".encode() + _TEXT}
    return any(load.scope.globs for load in _loads(agent, files))


@functools.lru_cache(maxsize=256)
def offers(agent: str, path: str, header: str) -> bool:
    """Whether a rule at this path, with this front matter, is listed and sent only on request."""
    loads = _loads(agent, {path: f"---\n{header}\n---\n".encode() + _TEXT})
    return any(load.entry for load in loads) and any(load.tier is Tier.ON_DEMAND for load in loads)


def _loads(agent: str, files: dict[str, bytes], start: str = "") -> list[Load]:
    return registry.load(
        agent, DocumentStore(Snapshot(Tree(files, {}), files.__getitem__)), start
    ).loads
