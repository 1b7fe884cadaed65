"""Compare what each agent in use is told now with what it was told in a commit.

It lists the text that is lost, moved, reworded and added, and sees losses that `git diff` does not
show, such as a dropped import or a new cut. Run it in the repository.

Example: agentdiet diff origin/main... --fail-on-loss
"""

import argparse

from agentdiet.cli import console, flags
from agentdiet.cli.session import open_session
from agentdiet.output.edits import diff_json, diff_markdown, diff_text
from agentdiet.output.report import json_format
from agentdiet.output.terminal import Paint
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.diff.model import ChangeKind


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    text = "the commit to compare with (HEAD); REF... is where HEAD branched off REF"
    add("ref", nargs="?", default="HEAD", metavar="REF", help=text)
    add("--format", choices=["text", "json", "markdown"], default="text", help="(text)")
    add("--json", dest="format", action="store_const", const="json", help="as --format json")
    add("--full", action="store_true", help="quote all the text, not only its first lines")
    text = "exit with 1 if an agent lost text, or its wording or the headings over it changed"
    add("--fail-on-loss", action="store_true", help=text)
    text = "with --fail-on-loss, pass changed wording, but never a sentence that is gone"
    add("--allow-reworded", action="store_true", help=text)
    flags.add_out(parser)
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    session = open_session(args)
    with session.remembering():
        comparison = comparing.with_ref(session, args.ref)
    if args.format == "json":
        text = json_format.dumps(diff_json.document(comparison))
    elif args.format == "markdown":
        text = diff_markdown.render(comparison, args.full)
    else:
        text = diff_text.render(comparison, Paint(console.has_colour(args.out)), args.full)
    console.write(text, args.out)
    reworded = [] if args.allow_reworded else comparison.of_kind(ChangeKind.REWORDED)
    return int(args.fail_on_loss and bool(comparison.losers or reworded))
