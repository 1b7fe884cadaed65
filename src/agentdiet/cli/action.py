"""The work of the GitHub Action. action.yml runs this, with its inputs as INPUT_ variables.

A pull request or a push is compared with where it started. Any other run checks everything,
except what the baseline lists. The SARIF always has every finding.

Example: agentdiet action
"""

import argparse
import shlex
from typing import NoReturn

from agentdiet.cli import console, flags
from agentdiet.cli.session import exit_status, open_session
from agentdiet.common.errors import UserError
from agentdiet.github import workflow
from agentdiet.github.action import ActionRun
from agentdiet.output.findings import annotations


def run(_: argparse.Namespace) -> int:
    event = workflow.event()
    try:
        args = _arguments()
        action = ActionRun(event, console.write)
        session = open_session(args)
        outcome = action.run(session, flags.least_shown(args), args.path_prefix)
        status = exit_status(session, outcome, args.fail_on)
    except UserError as error:
        console.write(annotations.command("error", str(error), title="agentdiet"))
        raise
    if status == 1 and outcome.before is None:
        console.notice("to accept all of today's findings, run `agentdiet baseline`")
    return status


class _InputParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"the Action's inputs are wrong: {message}")


def _arguments() -> argparse.Namespace:
    parser = _InputParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--info", action="store_true")
    flags.add_fail_on(parser)
    flags.add_path_prefix(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser, with_refs=False)
    try:
        words = shlex.split(workflow.text_input("args"))
    except ValueError as error:
        parser.error(f"args: {str(error).lower()}")
    budgets = {name: workflow.text_input(name) for name in ("max-tokens", "max-increase")}
    return parser.parse_args([*words, *(f"--{name}={n}" for name, n in budgets.items() if n)])
