"""The tools of MCP servers, as a table and as JSON."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from agentdiet.output.report.report_data import ExtraSection
from agentdiet.output.table import TextTable
from agentdiet.project import Project
from agentdiet.usage.mcp_tools.tool_usage import ServerUsage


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
