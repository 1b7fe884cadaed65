"""Accept today's findings, so that only new or worse ones count from now on.

Commit the file. `check`, the report, the hook and the editors pick it up by themselves.

Example: agentdiet baseline --select stale-reference
"""

import argparse
import os

from agentdiet.cli import console, flags
from agentdiet.cli.session import exit_status, open_session
from agentdiet.common.errors import UserError
from agentdiet.common.wording import counted
from agentdiet.engine import baseline
from agentdiet.engine.check import check
from agentdiet.engine.compare import compare


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", nargs="?", default=".", metavar="PATH")
    parser.add_argument("--out", metavar="FILE", help=f"where to write it ({baseline.FILE})")
    flags.add_rules(parser)


def run(args: argparse.Namespace) -> int:
    session = open_session(args, args.path)
    with session.remembering():
        result = check(session.project())
    if exit_status(session, compare(result, None)):
        return 2
    target = args.out or os.path.join(session.repository.root, baseline.FILE)
    if not args.out and os.path.islink(target):
        raise UserError(f"{baseline.FILE} is a symlink; remove it, or name a file with --out")
    console.write(baseline.dumps(result), target)
    console.notice(
        f"accepted {counted(len(result.findings), 'finding')} in {args.out or baseline.FILE}; "
        "`agentdiet check --no-baseline` still shows them"
    )
    if caution := baseline.caution(result):
        console.notice(caution)
    if not args.out and result.project.snapshot.is_ignored(baseline.FILE):
        console.notice(f"git ignores {baseline.FILE}, so commit it with `git add -f`")
    return 0
