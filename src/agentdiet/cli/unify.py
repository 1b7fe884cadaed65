"""Merge CLAUDE.md, GEMINI.md, .cursorrules and their like into AGENTS.md.

Each agent in use keeps all that it had, and gets AGENTS.md by itself, by an import or by a setting.
Text that is meant for one agent stays in its file. Where the files disagree, both lines are kept.
The diff goes to standard output, fit for `git apply`; the summary goes to standard error.

Example: agentdiet unify --keep 'CLAUDE.md#Subagents' --write
"""

import argparse

from agentdiet.cli import console, editing, flags
from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.output.edits import unify_summary
from agentdiet.project import Project
from agentdiet.rewrite.unify import planning
from agentdiet.rules.duplicate import root_files


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH", help="the repository")
    text = "leave this file, or this section of it, where it is"
    parser.add_argument("--keep", action="append", default=[], metavar="FILE[#HEADING]", help=text)
    editing.add_arguments(parser, "apply the merge instead of printing it")
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    with editing.opened(args, args.path) as edit:
        result = planning.plan(edit.project, edit.obstacle, _kept(edit.project, args.keep))
        if result.refusal:
            raise UserError(f"the files were not merged. {result.refusal}")
        edit.finish(result.plan, unify_summary.render(result, args.write, console.columns()))
    return 0


def _kept(project: Project, arguments: list[str]) -> dict[str, set[str]]:
    found = {root.name: root.document for root in root_files.find(project)}
    kept: dict[str, set[str]] = {}
    for argument in sorted(arguments, key=lambda argument: "#" not in argument):
        name, _, heading = argument.removeprefix("./").partition("#")
        if name not in found:
            names = wording.listed(found, 99) or "none"
            raise UserError(f"{name} is not one of the files to merge; here they are: {names}")
        titles = [section.title for section in found[name].markdown.sections]
        if heading and heading.casefold() not in map(str.casefold, titles):
            raise UserError(wording.unknown(f"heading of {name}", heading, titles))
        kept[name] = {*kept.get(name, ()), heading.casefold()} if heading else set()
    return kept
