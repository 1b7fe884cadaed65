"""Cut the text that is sent on every turn, by a plan that you or your agent fills in.

--plan prints a step for each section, rule and import, with what you need to choose. --apply shows
the patch for an edited plan, and with --write carries it out. --edit does both through your editor.
Without these, it prints a script of the few steps that the repository's structure alone shows.

Example: agentdiet slim --plan > /tmp/plan.toml
"""

import argparse
import os
import shlex
import sys

from agentdiet.cli import console, editing, flags, plan_editor
from agentdiet.common.errors import UserError
from agentdiet.engine.token_usage import GRADES
from agentdiet.output.edits import move_summary, plan_text, route_text
from agentdiet.rewrite.plan import applying, drafting, route


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("path", nargs="?", default=".", metavar="PATH", help="a folder in the repository")
    mode = parser.add_mutually_exclusive_group().add_argument
    mode("--plan", action="store_true", help="print a plan to fill in")
    mode("--apply", metavar="FILE", help="show the patch of this plan; - reads standard input")
    mode("--edit", action="store_true", help="fill in a plan in your editor, see it, and apply it")
    text = "for the script, a grade from A to D, or tokens on every turn (the next better grade)"
    mode("--target", type=_target, metavar="GRADE|TOKENS", help=text)
    add("--patch", action="store_true", help="print the diff of the script's steps in its place")
    editing.add_arguments(parser, "carry out every step of the plan, or of the script")
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    if args.write and (args.plan or args.edit):
        raise UserError("--write goes with --apply; --edit asks before it writes")
    source = plan_editor.read(args.apply) if args.apply else ""
    with editing.opened(args, args.path) as edit:
        if args.apply:
            return _apply(edit, "the plan" if args.apply == "-" else args.apply, source)
        shared = _shared_flags(args, edit.repository.root)
        return _draft(edit, args, shared) if args.plan or args.edit else _script(edit, args, shared)


def _draft(edit: editing.Editing, args: argparse.Namespace, shared: list[str]) -> int:
    text = plan_text.render(edit.project, drafting.steps(edit.project), shared)
    if args.edit:
        return plan_editor.run(edit, text)
    console.write(text, args.out)
    return 0


def _script(edit: editing.Editing, args: argparse.Namespace, shared: list[str]) -> int:
    edit.refuse_if_unchecked()
    target = args.target or route.next_target(edit.project) or GRADES[0][0]
    found = route.to(edit.project, target, edit.obstacle, names_losers=True)
    if not args.patch:
        console.write(route_text.script(found, shared), args.out)
    edit.finish(found.plan, move_summary.of_route(found, args.write), shows_patch=args.patch)
    return 0


def _apply(edit: editing.Editing, name: str, source: str) -> int:
    try:
        result = applying.applied(edit.project, name, source, edit.obstacle)
    except applying.PlanError as error:
        print(f"agentdiet: {plan_text.problems(error)}", file=sys.stderr)
        return 2
    edit.finish(result.plan, plan_text.summary(result, edit.args.write))
    return 0


def _shared_flags(args: argparse.Namespace, root: str) -> list[str]:
    """What a command at the root needs in order to see the repository as this run does."""
    config = args.config and os.path.realpath(args.config)
    if config and config.startswith(root + os.sep):
        config = os.path.relpath(config, root)
    given = {"--agents": ",".join(args.agents or ()), "--config": config}
    return [f"{flag} {shlex.quote(value)}" for flag, value in given.items() if value]


def _target(text: str) -> int:
    by_grade = {letter: most for most, letter in GRADES}
    number = text.replace(",", "")
    if number.isascii() and number.isdigit() and int(number):
        return int(number)
    if text.upper() not in by_grade:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a grade from A to D nor a number")
    return by_grade[text.upper()]
