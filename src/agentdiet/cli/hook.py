"""Check what is being committed. This is the entry for pre-commit and prek.

Inside a commit it compares the index with HEAD. With pre-commit's --from-ref and --to-ref it
checks that range. Any other run checks everything, less the baseline.
"""

import argparse
import os

from agentdiet.cli import flags, output
from agentdiet.cli.session import Session
from agentdiet.engine.compare import Outcome
from agentdiet.findings import SEVERITIES, Severity
from agentdiet.report import findings_text
from agentdiet.report.terminal import Paint
from agentdiet.sources import refs
from agentdiet.wording import counted

_MOST_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_fail_on(parser)
    flags.add_project(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser, with_refs=False)


def run(args: argparse.Namespace) -> int:
    first, last = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    # git sets this for the hooks of a commit, and nothing sets it for a run by hand.
    args.staged = "GIT_INDEX_FILE" in os.environ and not (first and last)
    session = Session(args)
    if first and last:
        git = session.repository.needs_git()
        base = refs.merge_base(git, first, last)
        project = session.project(session.repository.at(refs.commit(git, last)))
        outcome = session.against(project, first, [base])
    else:
        if not args.staged:
            # The same `args` serve every kind of run, and only a commit has an increase to judge.
            session.drop_max_increase()
        outcome = session.outcome()
    status = session.status(outcome)
    if status:
        output.write(_blocking(outcome, SEVERITIES.get(args.fail_on, Severity.ERROR)))
    return status


def _blocking(outcome: Outcome, level: Severity) -> str:
    findings = [finding for finding in outcome.findings if finding.severity >= level]
    if not findings:
        return ""
    paint = Paint(output.has_colour())
    blocks = [findings_text.finding(outcome.project, f, paint) for f in findings[:_MOST_SHOWN]]
    if more := findings[_MOST_SHOWN:]:
        blocks.append(f"And {counted(len(more), 'more finding')}; `agentdiet check` shows all.\n")
    ways = [
        f'To keep one, add a [[suppress]] table with rule = "{findings[0].rule}" and its path '
        "to .agentdiet.toml."
    ]
    if any(finding.fix and not finding.fix.moves_to for finding in findings):
        ways.insert(0, "`agentdiet fix` shows what can be mended for you.")
    if outcome.before is None:
        ways.append("To accept all of today's findings, run `agentdiet baseline`.")
    return "\n".join([*blocks, *ways, ""])
