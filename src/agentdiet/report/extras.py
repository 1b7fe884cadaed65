"""The parts of the report that only a flag asks for. The default run does not load them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from agentdiet.engine import tools as tool_bills
from agentdiet.engine.costs import Costs
from agentdiet.engine.tools import ServerBill
from agentdiet.engine.user import UserBill
from agentdiet.project import Project
from agentdiet.report import models, tools, user
from agentdiet.report.sheet import Sheet


class Extras(NamedTuple):
    costs: Costs | None = None
    servers: list[ServerBill] | None = None
    user: UserBill | None = None

    def columns(self, agent: str, always: int) -> dict[str, int]:
        """What else an agent is sent on every turn, and the total with the repository's text."""
        added = {}
        if self.user:
            added["user"] = self.user.total(agent)
        if self.servers is not None:
            added["MCP"] = tool_bills.sent(self.servers, agent)
        return added | {"total": always + sum(added.values())} if added else {}

    def sheets(self, top: int) -> Iterator[Sheet]:
        if self.servers is not None:
            yield from tools.sheets(self.servers)
        if self.user:
            yield from user.sheets(self.user, top, self.servers is not None)
        if self.costs:
            yield from models.sheets(self.costs)

    def with_tools(self, project: Project) -> int | None:
        """The headline with the repository's own servers, if any was measured."""
        own = [bill for bill in self.servers or () if not bill.is_user and not bill.reason]
        totals = (project.total(agent) + tool_bills.sent(own, agent) for agent in project.billed)
        return max(totals) if own else None

    def document(self) -> dict[str, Any]:
        """All but the user's findings, which have the shape of any others."""
        document: dict[str, Any] = {}
        if self.costs:
            document["cost"] = models.document(self.costs)
        if self.servers is not None:
            document["mcp_tools"] = tools.document(self.servers)
        if self.user:
            document["user"] = {
                "agents": [
                    {"id": agent, "always": self.user.total(agent), "files": files}
                    for agent, files in self.user.files.items()
                ],
                "mcp_servers": [
                    {
                        key: getattr(s, key)
                        for key in ("name", "agent", "path", "transport", "enabled")
                    }
                    for s in self.user.every_server
                ],
                "problems": self.user.problems,
            }
        return document
