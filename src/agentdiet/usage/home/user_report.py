"""What the home folder adds, as a table and as JSON."""

from collections.abc import Iterator

from agentdiet.common.wording import counted, listed
from agentdiet.output.report import json_format
from agentdiet.output.report.report_data import ExtraSection
from agentdiet.output.table import TextTable
from agentdiet.usage.home.user_usage import UserUsage


def section(user: UserUsage, top: int, has_tools: bool) -> ExtraSection:
    totals = {agent: sum(files.values()) for agent, files in user.files.items()}
    data = {
        "agents": [{"id": a, "always": totals[a], "files": user.files[a]} for a in totals],
        "mcp_servers": list(map(json_format.server, user.every_server)),
        "problems": user.problems,
        "findings": [json_format.finding(user.project, found) for found in user.findings],
    }
    findings = (user.project, user.findings) if user.findings else None
    return ExtraSection("user", data, [_table(user, top, has_tools)], {"user": totals}, findings)


def _table(user: UserUsage, top: int, has_tools: bool) -> TextTable:
    sent: dict[str, dict[str, int]] = {}
    for agent, files in user.files.items():
        for name, tokens in _with_one_listing(files, user.entries).items():
            sent.setdefault(name, {})[agent] = tokens
    ranked = sorted(((max(by.values()), name) for name, by in sent.items()), reverse=True)
    rows = [(name, f"{tokens:,}", listed(sent[name], 3)) for tokens, name in ranked[:top]]
    if rest := ranked[top:]:
        rows.append((f"and {len(rest):,} more", f"{sum(tokens for tokens, _ in rest):,}", ""))
    subtitle = "sent on every turn; not part of the grade or a budget" if rows else "adds no text"
    notes = list(_notes(user, has_tools))
    return TextTable("Your home folder", subtitle, ("", ">tokens", "read by"), rows, notes)


def _with_one_listing(files: dict[str, int], entries: frozenset[str]) -> dict[str, int]:
    named = {path: tokens for path, tokens in files.items() if path not in entries}
    if rest := [path for path in files if path in entries]:
        what = rest[0] if len(rest) == 1 else counted(len(rest), "file")
        named[f"listing of {what}"] = sum(files[path] for path in rest)
    return named


def _notes(user: UserUsage, has_tools: bool) -> Iterator[str]:
    yield from (f"{problem}." for problem in user.problems)
    servers = sorted({server.name for server in user.every_server if server.enabled})
    if servers and not has_tools:
        yield f"Your MCP servers, which --mcp counts: {listed(servers, 12)}."
