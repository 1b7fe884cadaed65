"""Find problems in the instruction files.

The whole repository is analysed. Given files or folders, only their findings are shown.

Example: agentdiet check --since main
"""

import argparse

from agentdiet.cli import console, flags
from agentdiet.cli.session import compared, exit_status, open_session
from agentdiet.engine.compare import Outcome
from agentdiet.repository import checkout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH")
    formats = ["text", "json", "sarif", "github", "gitlab", "markdown"]
    parser.add_argument("--format", choices=formats, default="text")
    parser.add_argument("--info", action="store_true", help="show advice (info findings) too")
    flags.add_fail_on(parser)
    flags.add_out(parser)
    flags.add_path_prefix(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser)


def run(args: argparse.Namespace) -> int:
    session = open_session(args, args.paths[0] if args.paths else ".")
    wanted = [session.repository.relative(checkout.existing(path)) for path in args.paths]
    with session.remembering():
        outcome = compared(session, args)
    if wanted:
        outcome = outcome.within(wanted)
    console.write(_render(outcome, args), args.out)
    return exit_status(session, outcome, args.fail_on)


def _render(outcome: Outcome, args: argparse.Namespace) -> str:
    shown = flags.least_shown(args)
    if args.format in ("sarif", "github", "gitlab", "markdown"):
        from agentdiet.output.report import ci_formats

        return ci_formats.of_check(args.format, outcome, shown, args.path_prefix)
    if args.format == "json":
        from agentdiet.output.report import json_format

        return json_format.dumps(json_format.check(outcome))
    from agentdiet.output import terminal
    from agentdiet.output.findings import findings_text

    return findings_text.render(outcome, shown, terminal.Paint(console.has_colour(args.out)))
