"""Print a task with which your coding agent checks the instructions against the code.

Tell the agent: run `agentdiet review` and do what it says. It hands its answers to --submit,
which checks their evidence and stores them. From then on, `check` reports them.

Example: agentdiet review --since main
"""

import argparse
import sys

from agentdiet.cli import console, flags
from agentdiet.cli.session import open_session
from agentdiet.common import limits
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.common.wording import counted
from agentdiet.engine.session import Session
from agentdiet.output.review import review_rulings, review_task
from agentdiet.project import Project
from agentdiet.repository import checkout, disk
from agentdiet.review import stored, submission
from agentdiet.review.answers import Answer
from agentdiet.rewrite import writer


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH")
    add("--since", metavar="REF", help="only the lines added or edited since HEAD left REF")
    flags.add_number(parser, "--part", "this part of a large task (1)", positive=True)
    add("--submit", metavar="FILE", help="check and store answers; - is standard input")
    flags.add_project(parser)


def run(args: argparse.Namespace) -> int:
    session = open_session(args, args.paths[0] if args.paths else ".")
    if args.submit is not None:
        return _submit(session, _input(args.submit))
    within = [session.repository.relative(checkout.existing(path)) for path in args.paths]
    with session.remembering():
        task = review_task.of(session, within, args.since, args.part or 1)
        console.write(review_task.render(task))
    return 2 if task.result.crashes else 0


def _input(name: str) -> str:
    """Unmasked, since each answer is checked for credentials by itself."""
    if name != "-":
        return disk.named_by_user(name).text.unmasked
    data = sys.stdin.buffer.read(limits.FILE_BYTES + 1) if sys.stdin else b""
    try:
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(limits.TOO_LARGE)
        return Text(data).unmasked
    except Unreadable as error:
        raise UserError(f"standard input {error}") from None


def _submit(session: Session, text: str) -> int:
    project = session.project()
    checked = submission.check(project, text)
    lines = [*review_rulings.lines(project, checked), review_rulings.tally(checked)]
    if _store(session, project, checked.answers):
        cleared = f"; {checked.ended:,} that had ended went" * bool(checked.ended)
        lines.append(f"{stored.FILE} holds {counted(len(checked.answers), 'answer')}{cleared}.")
        if project.snapshot.is_ignored(stored.FILE):
            console.notice(f"git ignores {stored.FILE}, so commit it with `git add -f`")
    console.write("\n".join([*lines, ""]))
    return int(bool(checked.rejected))


def _store(session: Session, project: Project, answers: list[Answer]) -> bool:
    """Whether there is a stored file now."""
    snapshot, old, data = project.snapshot, project.store.get(stored.FILE), stored.dumps(answers)
    if old is None and not answers:
        return False
    if len(data) > limits.FILE_BYTES:
        raise UserError(f"the new {stored.FILE} {limits.TOO_LARGE}; nothing was changed")
    if stored.FILE in snapshot.tree.links:
        raise UserError(f"{stored.FILE} is a symlink; remove it, and submit again")
    if old is None or old.content != data.decode():
        writer.write(session.repository.root, snapshot, {stored.FILE: data}, {})
    return True
