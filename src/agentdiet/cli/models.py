"""Print the models that `--model` knows, with their windows and prices.

Example: agentdiet models --json
"""

import argparse
from datetime import date

from agentdiet.cli import console, flags
from agentdiet.output.report import json_format
from agentdiet.usage.prices import price_table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prices", metavar="FILE", help="use this table, not the built-in one")
    parser.add_argument("--json", action="store_true", help="print a table that --prices takes")
    flags.add_out(parser)


def run(args: argparse.Namespace) -> int:
    known, today = price_table.load(args.prices), date.today()
    if args.json:
        entries = [price_table.model_document(model, today) for model in known]
        document = {"version": price_table.VERSION, "models": entries}
        console.write(json_format.dumps(document), args.out)
    else:
        console.write_tables([price_table.models_table(known, today)], args.out)
    return 0
