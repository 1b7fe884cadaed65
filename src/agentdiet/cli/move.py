"""Move a section, or a whole file, to where it loads only when it is needed.

By default the text goes to one plain doc, which serves every agent. It can also go to a folder, to
a rule for some files, or into a skill. Its heading stays, over a pointer that says when to open it.
Of an imported file, only the import changes: it becomes a pointer. Links and imports follow.
The diff goes to standard output, fit for `git apply`; the summary goes to standard error.

Example: agentdiet move 'AGENTS.md#Releasing' --when 'Before you make a release' --write
"""

import argparse
import os

from agentdiet.cli import editing, flags
from agentdiet.common.errors import UserError
from agentdiet.findings import Action, Move
from agentdiet.output.edits import move_summary
from agentdiet.repository.checkout import existing
from agentdiet.rewrite.fix import planner
from agentdiet.rewrite.move import destinations, imports
from agentdiet.rules import excerpts, sections
from agentdiet.rules.excerpts import Excerpt


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="FILE[#HEADING]", help="a heading's text, `Outer > Inner`, or L12")
    text = (
        "a Markdown file, a folder, globs from the repository's root with commas between them, "
        "`skill`, or for an imported file `link` (a new doc in docs/agents/, or `link`)"
    )
    add("--to", default="", metavar="FILE.md|DIR|GLOB|skill|link", help=text)
    add("--when", default="", metavar="TEXT", help='opens the pointer, as in "Before a release"')
    add("--description", default="", metavar="TEXT", help="the description of the new skill")
    add("--name", default="", type=_name, help="the name of the new skill or rule")
    text = "also leave its prohibitions where they are"
    add("--keep-essentials", action="store_true", help=text)
    editing.add_arguments(parser, "make the move instead of printing it")
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    file, heading = excerpts.split(args.source, os.path.isfile)
    with editing.opened(args, existing(file)) as edit:
        _carry_out(edit, excerpts.at(edit.project, edit.repository.relative(file), heading), args)
    return 0


def _carry_out(edit: editing.Editing, excerpt: Excerpt, args: argparse.Namespace) -> None:
    try:
        move = _move(edit, excerpt, args.to)._replace(
            when=args.when,
            description=args.description.strip(),
            name=args.name,
            keeps_essentials=args.keep_essentials,
        )
        plan = planner.move(edit.project, move, edit.obstacle)
    except UserError as error:
        raise UserError(f"cannot move {excerpt.label}: {error}") from None
    edit.finish(plan, move_summary.of_move(plan, excerpt, move, args.write))


def _move(edit: editing.Editing, excerpt: Excerpt, to: str) -> Move:
    """A file or a folder is given from the current folder, and globs from the root."""
    if not to and imports.is_imported(edit.project, excerpt):
        to = Action.LINK.value
    if to in (Action.SKILL.value, Action.LINK.value):
        return excerpt.move(Action(to))
    if os.path.isdir(to) or destinations.is_a_doc(to):
        to = edit.repository.relative(to) or "."
    try:
        return destinations.directed(edit.project, excerpt.move(Action.DOC), to)
    except UserError as error:
        raise UserError(f"--to {error}; for a skill, use --to skill") from None


def _name(text: str) -> str:
    if text != sections.slug(text):
        raise argparse.ArgumentTypeError("use up to 48 lower-case letters, digits and hyphens")
    return text
