"""Print the repository text that an agent is sent on its first turn.

Imports are expanded, and text is stripped and cut as the agent does it. Your git-ignored
instruction files are included. It assumes a trusted repository and a fresh home folder.

Example: agentdiet context claude-code --from src
"""

import argparse
import os
import sys

from agentdiet.agents import registry
from agentdiet.agents.registry import AGENTS
from agentdiet.cli import console, flags
from agentdiet.cli.session import known, open_session
from agentdiet.common.errors import UserError
from agentdiet.documents.store import DocumentStore
from agentdiet.output import context
from agentdiet.output.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", metavar="AGENT", help=", ".join(AGENTS))
    parser.add_argument("--from", dest="start", metavar="DIR", help="where it starts (the root)")
    flags.add_out(parser)


def run(args: argparse.Namespace) -> int:
    known("agent", [args.agent], AGENTS)
    if args.start and not os.path.isdir(args.start):
        raise UserError(f"{args.start}: no such folder")
    is_near = not args.start or not (os.path.isabs(args.start) or args.start.startswith(".."))
    repository = open_session(args, "." if is_near else args.start).repository
    start = repository.relative(args.start) if args.start else ""
    store = DocumentStore(repository.with_personal(shared := repository.work_tree()))
    if sought := registry.load(args.agent, store, start).sought:
        store = DocumentStore(repository.with_personal(shared, sought), store.documents)
    text = context.first_turn(store, args.agent, start)
    if not text:
        console.notice(f"{AGENTS[args.agent].title} is sent nothing from this repository")
    if sys.stdout.isatty() and not args.out:
        text = "\n".join(map(printable, text.split("\n")))
    console.write(text, args.out)
    return 0
