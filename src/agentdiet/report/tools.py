"""The tools of MCP servers, as a sheet and as JSON."""

from collections.abc import Iterator, Sequence
from typing import Any

from agentdiet.engine.tools import ServerBill
from agentdiet.report.sheet import Sheet


def sheets(bills: Sequence[ServerBill]) -> Iterator[Sheet]:
    groups: dict[ServerBill, list[ServerBill]] = {}
    for bill in sorted(bills, key=lambda bill: (bill.name, -bill.sent)):
        groups.setdefault(bill._replace(agent="", path=""), []).append(bill)
    rows, failures = [], []
    for bill, group in groups.items():
        name = bill.name + " (user)" * bill.is_user
        agents = ", ".join(each.agent for each in group)
        if bill.reason:
            failures.append(f"Not counted: {name} for {agents}. It {bill.reason.rstrip('.')}.")
        else:
            numbers = (f"{number:,}" for number in (bill.tools, bill.sent, bill.full))
            rows.append((name, agents, *numbers, "names only" * bill.deferred))
    notes = []
    if any(bill.deferred for bill in bills):
        notes.append("Names only: the agent fetches a tool's definition when it needs it.")
    subtitle = "o200k estimates; not part of the grade or the cost" if bills else "none declared"
    columns = ("server", "agent", ">tools", ">a turn", ">in full", "")
    yield Sheet("MCP tools", subtitle, columns, rows, [*notes, *failures])


def document(bills: Sequence[ServerBill]) -> list[dict[str, Any]]:
    return [
        {
            "name": bill.name,
            "agent": bill.agent,
            "path": bill.path,
            "scope": "user" if bill.is_user else "project",
            "measured": not bill.reason,
        }
        | (
            {"reason": bill.reason}
            if bill.reason
            else {
                "tools": bill.tools,
                "tokens": bill.sent,
                "full_tokens": bill.full,
                "deferred": bill.deferred,
            }
        )
        for bill in bills
    ]
