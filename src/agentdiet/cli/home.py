"""List what the agents keep in your home folder, and how little of it is context.

Entries are judged by name and size. No file is opened, no link is followed, nothing is changed.
"""

import argparse

from agentdiet.agents import AGENTS
from agentdiet.cli import flags, output, progress
from agentdiet.cli.session import known
from agentdiet.report import json_format, stores
from agentdiet.sources import home


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    flags.add_list(parser, "--agents", "--tools", metavar="IDS", help="only these agents")
    add("--json", action="store_true", help="print JSON, with every entry")
    add("--top", type=flags.whole_number, default=8, metavar="N", help="rows besides context (8)")
    flags.add_out(parser)


def run(args: argparse.Namespace) -> int:
    agents = known("agent", args.agents or [], [*AGENTS, "all"])
    with progress.counting("files") as advance:
        found = home.stores(() if "all" in agents else agents, advance)
    if args.json:
        text = json_format.dumps(stores.document(found))
    else:
        from agentdiet.report import sheet_text

        sheets = stores.sheets(found, args.top)
        text = sheet_text.render(sheets, output.columns(args.out), output.has_colour(args.out))
    output.write(text, args.out)
    return 0
