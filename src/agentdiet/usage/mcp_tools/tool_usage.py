"""What the tools of MCP servers add to each agent's requests, as a table and as JSON."""

import fnmatch
import json
import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from agentdiet import tokens
from agentdiet.agents.model import McpServer
from agentdiet.common.text import Text
from agentdiet.documents import data
from agentdiet.documents.document import Document
from agentdiet.output.report.report_data import ExtraSection
from agentdiet.output.table import TextTable
from agentdiet.project import Project
from agentdiet.repository import disk
from agentdiet.usage.mcp_tools.dialects import McpDialect, dialect_of
from agentdiet.usage.mcp_tools.launch import (
    CannotLaunch,
    Launch,
    LaunchContext,
    ServerTarget,
    launch,
)


class Tool(NamedTuple):
    name: str
    description: str
    schema: Mapping[str, Any]


class ServerReply(NamedTuple):
    """What a server offers, or why it did not say. The reason completes "it ..."."""

    tools: Sequence[Tool] = ()
    instructions: str = ""
    failure: str = ""


class DeclaredServer(NamedTuple):
    server: McpServer
    document: Document  # the one whose settings hold it
    is_user: bool = False


class ServerUsage(NamedTuple):
    agent: str
    name: str
    path: str
    is_user: bool
    tools: int = 0
    sent: int = 0  # tokens on every turn
    full: int = 0  # tokens with every definition loaded
    deferred: bool = False
    reason: str = ""  # why it was not measured


Ask = Callable[[list[tuple[str, Launch]]], Mapping[ServerTarget, ServerReply]]


def measure(declared: Iterable[DeclaredServer], root: str, ask: Ask) -> list[ServerUsage]:
    """Of an agent's servers with one name, the first counts. `ask` gets each target once."""
    home = os.path.expanduser("~")
    context = LaunchContext(root, home, os.environ, lambda path: Text(disk.read(path)).unmasked)
    chosen: dict[tuple[str, str], DeclaredServer] = {}
    for one in declared:
        chosen.setdefault((one.server.agent, one.server.name), one)
    planned = [(one, _planned(one, context)) for one in chosen.values()]
    wanted: dict[ServerTarget, tuple[str, Launch]] = {}
    for one, plan in planned:
        if isinstance(plan, Launch):
            wanted.setdefault(plan.target, (one.server.name, plan))
    answers = ask(list(wanted.values())) if wanted else {}
    return sorted(
        _usage(one, answers[plan.target] if isinstance(plan, Launch) else plan, context.environ)
        for one, plan in planned
    )


def of_repository(project: Project, agents: Collection[str]) -> Iterator[DeclaredServer]:
    for server in reversed(project.servers):  # an agent's later file overrides its earlier one
        if server.agent in agents:
            yield DeclaredServer(server, project.store[server.path])


def definition_tokens(tools: Iterable[Tool]) -> int:
    """Each as compact JSON. Vendors lay definitions out in ways of their own."""
    shapes = (
        {"name": t.name, "description": t.description, "input_schema": t.schema} for t in tools
    )
    return sum(
        tokens.count(json.dumps(shape, ensure_ascii=False, separators=(",", ":")))
        for shape in shapes
    )


def _planned(one: DeclaredServer, context: LaunchContext) -> Launch | ServerReply:
    if not one.server.enabled:
        return ServerReply(failure="is disabled")
    try:
        return launch(one.server._replace(settings=_unmasked(one)), context)
    except CannotLaunch as skip:
        return ServerReply(failure=str(skip))


def _unmasked(one: DeclaredServer) -> dict[str, Any]:
    """A document's settings have their keys starred out, and a server needs the real ones."""
    text, path = one.document.text, one.document.path
    if not text.credentials:
        return one.server.settings
    parsers = {".yml": data.parse_yaml, ".yaml": data.parse_yaml, ".toml": data.parse_toml}
    parse = parsers.get(os.path.splitext(path)[1]) or data.parse_json
    try:
        waiting: list[tuple[Any, Any]] = [(one.document.settings, parse(text.unmasked))]
    except data.Malformed as error:
        raise CannotLaunch(f"is declared in a file that cannot be parsed: {error.cause}") from None
    while waiting:
        masked, real = waiting.pop()
        if masked is one.server.settings:
            return data.table(real)
        if isinstance(masked, dict) and isinstance(real, dict):
            waiting += zip(masked.values(), real.values(), strict=False)
        elif isinstance(masked, list) and isinstance(real, list):
            waiting += zip(masked, real, strict=False)
    return one.server.settings


def _usage(one: DeclaredServer, answer: ServerReply, environ: Mapping[str, str]) -> ServerUsage:
    server, dialect = one.server, dialect_of(one.server.agent)
    usage = ServerUsage(server.agent, server.name, server.path, one.is_user, reason=answer.failure)
    if answer.failure:
        return usage
    most = dialect.max_characters
    tools = [
        Tool(dialect.tool_name.format(server=server.name, tool=name), description[:most], schema)
        for name, description, schema in answer.tools
        if _is_kept(name, server.settings, dialect)
    ]
    notes = tokens.count(answer.instructions[:most]) if dialect.sends_instructions else 0
    full = notes + definition_tokens(tools)
    deferred = dialect.defers(server.settings, environ)
    names = notes + tokens.count("\n".join(tool.name for tool in tools))
    return usage._replace(
        tools=len(tools), sent=names if deferred else full, full=full, deferred=deferred
    )


def _is_kept(name: str, entry: Mapping[str, Any], dialect: McpDialect) -> bool:
    def is_listed(key: str) -> bool:
        return any(fnmatch.fnmatchcase(name, pattern) for pattern in data.strings(entry.get(key)))

    is_chosen = not isinstance(entry.get(dialect.keeps), list) or is_listed(dialect.keeps)
    return is_chosen and not is_listed(dialect.drops)


def section(project: Project, usages: Sequence[ServerUsage]) -> ExtraSection:
    """The badge is shared, so it counts only the repository's own servers."""
    sent: Counter[str] = Counter()
    shared: Counter[str] = Counter()
    for usage in usages:
        sent[usage.agent] += usage.sent
        if not (usage.is_user or usage.reason):
            shared[usage.agent] += usage.sent
    total = max(project.total(agent) + shared[agent] for agent in project.counted_agents)
    badge = (total, "agent context + MCP") if shared else None
    data = list(map(_entry, usages))
    return ExtraSection("mcp_tools", data, [_table(usages)], {"MCP": sent}, badge=badge)


def _table(usages: Sequence[ServerUsage]) -> TextTable:
    groups: dict[ServerUsage, list[ServerUsage]] = {}
    for usage in sorted(usages, key=lambda usage: (usage.name, -usage.sent)):
        groups.setdefault(usage._replace(agent="", path=""), []).append(usage)
    rows, failures = [], []
    for usage, group in groups.items():
        name = usage.name + " (user)" * usage.is_user
        agents = ", ".join(each.agent for each in group)
        if usage.reason:
            failures.append(f"Not counted: {name} for {agents}. It {usage.reason.rstrip('.')}.")
        else:
            numbers = (f"{number:,}" for number in (usage.tools, usage.sent, usage.full))
            rows.append((name, agents, *numbers, "names only" * usage.deferred))
    notes = []
    if any(usage.deferred for usage in usages):
        notes.append("Names only: the agent fetches a tool's definition when it needs it.")
    subtitle = "o200k estimates; not part of the grade or the cost" if usages else "none declared"
    columns = ("server", "agent", ">tools", ">a turn", ">in full", "")
    return TextTable("MCP tools", subtitle, columns, rows, [*notes, *failures])


def _entry(usage: ServerUsage) -> dict[str, Any]:
    entry: dict[str, Any] = {"name": usage.name, "agent": usage.agent, "path": usage.path}
    entry |= {"scope": "user" if usage.is_user else "project", "measured": not usage.reason}
    if usage.reason:
        return entry | {"reason": usage.reason}
    sizes = {"tools": usage.tools, "tokens": usage.sent, "full_tokens": usage.full}
    return entry | sizes | {"deferred": usage.deferred}
