"""Print the repository text that an agent is sent on its first turn.

Imports are expanded, and text is stripped and cut as the agent does it. Your git-ignored
instruction files are included. It assumes a trusted repository and a fresh home folder.
"""

import argparse
import os
import sys

from agentdiet import agents
from agentdiet.agents import AGENTS
from agentdiet.cli import flags, output
from agentdiet.cli.session import Session, known
from agentdiet.documents.library import Library
from agentdiet.errors import Refusal
from agentdiet.report import context
from agentdiet.report.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=", ".join(AGENTS))
    parser.add_argument(
        "--from", dest="start", metavar="DIR", help="the folder it starts in (the repository root)"
    )
    flags.add_out(parser)


def run(args: argparse.Namespace) -> int:
    known("agent", [args.agent], AGENTS)
    if args.start and not os.path.isdir(args.start):
        raise Refusal(f"{args.start}: no such folder")
    is_near = not args.start or not (os.path.isabs(args.start) or args.start.startswith(".."))
    repository = Session(args, "." if is_near else args.start).repository
    start = repository.relative(args.start) if args.start else ""
    library = Library(repository.with_personal(shared := repository.work_tree()))
    if sought := agents.load(args.agent, library, start).sought:
        library = Library(repository.with_personal(shared, sought), library.documents)
    text = context.first_turn(library, args.agent, start)
    if not text:
        output.notice(f"{AGENTS[args.agent].title} is sent nothing from this repository")
    if sys.stdout.isatty() and not args.out:
        text = "\n".join(map(printable, text.split("\n")))
    output.write(text, args.out)
    return 0
