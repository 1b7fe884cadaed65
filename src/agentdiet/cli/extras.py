"""Gathers what `extra_flags` ask for. Only the command line leads here."""

import argparse
import os
from collections.abc import Iterator, Mapping
from datetime import date

from agentdiet.agents import AGENTS
from agentdiet.cli import mcp_extra, models, output, progress, vendor_counts
from agentdiet.engine import costs, prices, tools
from agentdiet.engine.launch import Launch, Surroundings, Target
from agentdiet.engine.user import UserBill, user_bill
from agentdiet.errors import Refusal
from agentdiet.project import Project
from agentdiet.report.account import Account
from agentdiet.report.extras import Extras
from agentdiet.sources import disk, home
from agentdiet.sources.user_files import UserFiles
from agentdiet.text import Text

_PRIVATE_FORMATS = ("text", "json", "html")


def added_to(account: Account, args: argparse.Namespace, root: str) -> Account:
    """The first model also sets the window and the price."""
    outcome, project, today = account.outcome, account.outcome.project, date.today()
    vendors = ["anthropic"] * args.claude_api + ["google"] * args.gemini_api
    if args.translate and not args.claude_api:
        raise Refusal("--translate needs --claude-api")
    if args.format == "github" and args.mcp:
        raise Refusal("the github format has no place for what --mcp counts")
    if args.format in ("github", "badge") and vendors:
        raise Refusal(f"the {args.format} format has no place for a vendor's count")
    if args.mcp:
        mcp_extra.require("--mcp")
    chosen = _models(args, vendors)
    user = servers = cost = None
    if args.include_user and args.format in _PRIVATE_FORMATS:
        user = user_bill(project, UserFiles(), root, _agents_of_user(project))
    elif args.include_user:
        output.notice(f"--include-user is left out of the {args.format} format, which is shared")
    if args.mcp:
        servers = _servers(project, user, root, args.mcp_timeout)
    if chosen:
        for doubt in (doubt for model in chosen for doubt in model.doubts(today)):
            output.notice(doubt)
        counts = vendor_counts.gather(outcome, chosen, vendors, args.translate, args.top)
        cost = costs.costs(project, chosen, args.turns, today, counts)
        account = account._replace(window=chosen[0].window, price=chosen[0].price(today).input)
    return account._replace(extras=Extras(cost, servers, user))


def _models(args: argparse.Namespace, vendors: list[str]) -> list[prices.Model]:
    """A vendor's flag without any of its models stands for the first in the table."""
    if not (args.models or vendors):
        if args.prices:
            raise Refusal("--prices needs --model; `agentdiet models --prices FILE` lists them")
        return []
    table = models.table(args.prices)
    chosen = prices.choose(table, args.models or [])
    for vendor in vendors:
        first = next((model for model in (*chosen, *table) if model.vendor == vendor), None)
        if first is None:
            raise Refusal(f'{args.prices} has no model with "vendor": "{vendor}"')
        chosen += [first] * (first not in chosen)
    return chosen


def _agents_of_user(project: Project) -> list[str]:
    """Unless agents are named, those that the user has count too, though the team may not."""
    wanted = {*project.billed, *(() if project.config.agents else home.agents_here())}
    return [agent for agent in AGENTS if agent in wanted]


def _servers(
    project: Project, user: UserBill | None, root: str, timeout: float
) -> list[tools.ServerBill]:
    def ask(servers: list[tuple[str, Launch]]) -> Mapping[Target, tools.Answer]:
        with progress.counting("MCP servers", len(servers)) as advance:
            from agentdiet.sources import mcp_client

            return mcp_client.ask(servers, timeout, output.notice, advance)

    def read(path: str) -> str:
        return Text(disk.read(path)).unmasked

    around = Surroundings(root, home.location("~"), os.environ, read)
    return tools.tool_bills(_declared(project, user), around, ask)


def _declared(project: Project, user: UserBill | None) -> Iterator[tools.Declared]:
    """In the order in which they win over others of their name."""
    agents = user.files if user else project.billed
    yield from user.servers if user else ()
    for server in reversed(project.servers):  # an agent's later file is laid over its earlier
        if server.agent in agents:
            yield tools.Declared(server, project.library[server.path])
    yield from user.fallback_servers if user else ()
