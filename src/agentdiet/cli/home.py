"""List what the agents keep in your home folder, and how little of it is context.

Entries are judged by name and size. No file is opened, no link is followed, nothing is changed.

Example: agentdiet home --agents claude-code
"""

import argparse

from agentdiet.agents.registry import AGENTS
from agentdiet.cli import console, flags, progress
from agentdiet.cli.session import known
from agentdiet.output.report import json_format
from agentdiet.usage.home import scan, stores_report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_list(parser, "--agents", "--tools", metavar="IDS", help="only these agents")
    add("--json", action="store_true", help="print JSON, with every entry")
    add("--top", type=flags.whole_number, default=8, metavar="N", help="rows besides context (8)")
    flags.add_out(parser)


def run(args: argparse.Namespace) -> int:
    agents = known("agent", args.agents or [], [*AGENTS, "all"])
    with progress.counting("files") as advance:
        found = scan.stores(() if "all" in agents else agents, advance)
    if args.json:
        console.write(json_format.dumps(stores_report.document(found)), args.out)
    else:
        console.write_tables(stores_report.tables(found, args.top), args.out)
    return 0
