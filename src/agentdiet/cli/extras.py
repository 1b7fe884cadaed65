"""Adds the opt-in sections that `extra_flags` ask for to the report."""

import argparse
from collections.abc import Mapping
from datetime import date

from agentdiet.cli import console, mcp, progress
from agentdiet.common.errors import UserError
from agentdiet.output.html.page import MAX_FILES
from agentdiet.output.report.report_data import ReportData
from agentdiet.usage.home import user_report, user_usage
from agentdiet.usage.home.user_files import UserFiles
from agentdiet.usage.mcp_tools import tool_usage
from agentdiet.usage.mcp_tools.launch import Launch, ServerTarget
from agentdiet.usage.prices import costs, price_table, vendor_counts

_PRIVATE_FORMATS = ("text", "json", "html")


def added_to(report: ReportData, args: argparse.Namespace, root: str) -> ReportData:
    """The first model also sets the window and the price."""
    outcome, project, today = report.outcome, report.outcome.project, date.today()
    vendors = ["anthropic"] * args.claude_api + ["google"] * args.gemini_api
    _refuse_clashes(args, vendors)
    models = price_table.choose(price_table.load(args.prices), args.models or [], vendors)

    def ask(servers: list[tuple[str, Launch]]) -> Mapping[ServerTarget, tool_usage.ServerReply]:
        with progress.counting("MCP servers", len(servers)) as advance:
            from agentdiet.usage.mcp_tools import client

            return client.ask(servers, args.mcp_timeout, console.notice, advance)

    sections = []
    servers = list(tool_usage.of_repository(project, project.counted_agents))
    if args.include_user and args.format in _PRIVATE_FORMATS:
        agents = user_usage.agents_of_user(project)
        user = user_usage.usage_of_user(project, UserFiles(), root, agents)
        servers = user.with_repository_servers(project)
        top = MAX_FILES if args.format == "html" else args.top
        sections.append(user_report.section(user, top, args.mcp))
    elif args.include_user:
        console.notice(f"--include-user is left out of the {args.format} format, which is shared")
    if args.mcp:
        sections.insert(0, tool_usage.section(project, tool_usage.measure(servers, root, ask)))
    if models:
        for warning in (warning for model in models for warning in model.warnings(today)):
            console.notice(warning)
        translate = args.top if args.translate else None
        counts = vendor_counts.gather(outcome, models, vendors, translate, console.notice)
        sections.append(costs.section(project, models, args.turns, today, counts))
        report = report._replace(window=models[0].window, price=models[0].price(today).input)
    return report._replace(extras=sections)


def _refuse_clashes(args: argparse.Namespace, vendors: list[str]) -> None:
    if args.translate and not args.claude_api:
        raise UserError("--translate needs --claude-api")
    if args.format == "github" and args.mcp:
        raise UserError("the github format cannot show what --mcp counts; choose another")
    if args.format in ("github", "badge") and vendors:
        raise UserError(f"the {args.format} format cannot show a vendor's count; choose another")
    if args.mcp:
        mcp.require_sdk("--mcp")
    if args.prices and not (args.models or vendors):
        raise UserError("--prices needs --model; `agentdiet models --prices FILE` lists them")
