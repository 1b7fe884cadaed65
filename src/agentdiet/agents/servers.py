"""The MCP servers that a project's config declares. Nothing here starts one."""

from collections.abc import Collection
from typing import Any

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, McpServer, ProblemKind
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.findings import Edit, Fix, Severity

NOT_SEEN = "These MCP servers are not seen"
_MAP_KEYS = ("mcpServers", "servers", "mcp_servers", "context_servers")
_ADDRESS_KEYS = ("url", "httpUrl", "serverUrl")


def declare(
    loader: Loader,
    name: str,
    key: str = "mcpServers",
    strict: bool = False,
    off: Collection[str] = (),
) -> list[McpServer]:
    """Record the servers under `key` of a settings file. Those named in `off` are disabled."""
    settings = loader.settings(name, strict)
    if not settings:
        return []
    document = loader.store[name]
    for wrong in () if key in settings else _MAP_KEYS:
        if table(settings, wrong):
            _note_wrong_key(loader, document, wrong, key)
    servers = listed(loader.agent, document.path, settings.get(key), off)
    loader.servers += servers
    return servers


def _note_wrong_key(loader: Loader, document: Document, wrong: str, key: str) -> None:
    reason, title = f"the key must be `{key}`, not `{wrong}`", f"Rename `{wrong}` to `{key}`"
    span = document.span_of(wrong)
    rename = span and Fix(title, (Edit(document.path, *span, key),))
    cause = Cause(reason, f"{title}.", span, subject=f"{NOT_SEEN}: {reason}", suggestion=rename)
    loader.note(ProblemKind.SETTINGS, document, NOT_SEEN, cause, Severity.ERROR)


def listed(agent: str, path: str, declared: Any, off: Collection[str] = ()) -> list[McpServer]:
    return [
        McpServer(agent, path, title, _transport(entry), _is_on(entry) and title not in off, entry)
        for title, entry in _entries(declared).items()
    ]


def _entries(declared: Any) -> dict[str, dict[str, Any]]:
    if isinstance(declared, list):
        declared = {str(table(entry).get("name", "")): entry for entry in declared}
    return {name: entry for name, entry in table(declared).items() if isinstance(entry, dict)}


def _is_on(entry: dict[str, Any]) -> bool:
    return entry.get("disabled") is not True and entry.get("enabled") is not False


def _transport(entry: dict[str, Any]) -> str:
    entry = {**entry, **table(entry, "transport")}
    if "sse" in (entry.get("type"), entry.get("transport")):
        return "sse"
    if entry.get("command"):
        return "stdio"
    return "http" if any(entry.get(key) for key in _ADDRESS_KEYS) else "unknown"
