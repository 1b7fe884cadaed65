"""What the editing commands share: the project to plan on, and printing or writing a plan."""

import argparse
import contextlib
import os
import sys
from collections.abc import Iterator
from functools import partial

from agentdiet.cli import console, flags
from agentdiet.cli.session import open_session
from agentdiet.common import paths
from agentdiet.common.errors import UserError
from agentdiet.output.edits import git_patch
from agentdiet.output.terminal import Paint, printable
from agentdiet.project import Project
from agentdiet.repository import disk
from agentdiet.repository.checkout import Repository
from agentdiet.rewrite import writer
from agentdiet.rewrite.proof import checks
from agentdiet.rewrite.proof.result import Plan

_COLOURS = {"+": "green", "-": "red", "@": "cyan", "d": "bold"}


def add_arguments(parser: argparse.ArgumentParser, write_help: str) -> None:
    parser.add_argument("--write", action="store_true", help=write_help)
    flags.add_out(parser)


@contextlib.contextmanager
def opened(args: argparse.Namespace, path: str, **settings: object) -> Iterator["Editing"]:
    """`settings` are fields of `Config`."""
    session = open_session(args, path)
    session.override(**settings)
    with session.remembering():
        yield Editing(args, session.repository, session.project())


class Editing:
    """One run of an editing command, on the work tree as it is when the run starts."""

    def __init__(self, args: argparse.Namespace, repository: Repository, project: Project) -> None:
        self.args, self.repository, self.project = args, repository, project
        self.obstacle = partial(writer.obstacle, repository, project.snapshot)

    def refuse_if_unchecked(self) -> None:
        """A rule that crashes cannot say what an edit makes worse."""
        if crashes := self.project.cached(checks.guarded).crashes:
            raise UserError(f"{crashes[0]}; nothing was changed")

    def finish(self, plan: Plan, summary: str, shows_patch: bool = True) -> None:
        """Print the patch, or with --write apply it. The summary goes to standard error."""
        self.refuse_if_unchecked()
        out, writes = self.args.out, self.args.write
        here = self._current_folder()
        if shows_patch and (out or not writes):
            console.write(_shown(git_patch.render(plan, here), out), out)
        if writes and plan.changes:
            self.write(plan)
        sys.stderr.write(summary)
        if shows_patch and not writes and not all(paths.is_within(p, here) for p in plan.changes):
            console.notice(
                "`git apply` skips the files outside the folder that it runs in; "
                f"use `git -C {paths.relative('', here)} apply`, or add --write"
            )

    def write(self, plan: Plan) -> None:
        writer.refuse_if_changed(self.repository, self.project.store)
        writer.write(self.repository.root, self.project.snapshot, plan.changes, plan.renames)

    def _current_folder(self) -> str:
        """Where `git apply` would run: "" at the root of the repository, or outside it."""
        repository = self.repository
        is_inside = repository.git and disk.git_root(os.path.realpath(".")) == repository.root
        return repository.relative(".") if is_inside else ""


def _shown(patch: str, out: str | None) -> str:
    """On a terminal, hidden characters are spelt out. Anywhere else the patch must stay exact."""
    if out or not sys.stdout.isatty():
        return patch
    paint = Paint(console.has_colour())
    lines = (printable(line.removesuffix("\r")) for line in patch.split("\n"))
    return "\n".join(
        paint(line, _COLOURS[line[0]]) if line[:1] in _COLOURS else line for line in lines
    )
