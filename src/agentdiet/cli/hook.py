"""Check what is being committed. This is the entry for pre-commit, prek, husky and lefthook.

Inside a commit it compares the index with HEAD. With pre-commit's --from-ref and --to-ref it
checks that range. Any other run checks everything, except what the baseline lists.

Example: agentdiet hook --fail-on error
"""

import argparse
import os

from agentdiet.cli import console, flags, hook_commands, shortcuts
from agentdiet.cli.session import exit_status, open_session
from agentdiet.common.wording import counted
from agentdiet.engine.compare import Outcome
from agentdiet.engine.session import Session
from agentdiet.findings import SEVERITIES, Severity
from agentdiet.output.findings import findings_text, suppression
from agentdiet.output.terminal import Paint, printable
from agentdiet.repository import name_search
from agentdiet.repository.staged import Staged

MAX_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_fail_on(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser, with_refs=False)


def run(args: argparse.Namespace) -> int:
    first, last = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    level = SEVERITIES.get(args.fail_on, Severity.ERROR)
    session = open_session(args, min_severity=level)
    session.leave_out_review()
    if first and last:
        outcome = session.since(first, last)
    elif shortcuts.is_in_commit():
        outcome = _check_commit(session, args)
    else:
        # The same `args` serve every kind of run, and only a commit has an increase to check.
        session.override(max_increase=None)
        outcome = session.work_tree()
    status = exit_status(session, outcome, args.fail_on)
    if status:
        console.write(_blocking(session, outcome, level))
    return status


def _check_commit(session: Session, args: argparse.Namespace) -> Outcome:
    """Also records which files were read, so that the next commit may exit early."""
    repository = session.repository
    staged = Staged(repository.needs_git())
    with session.remembering():
        outcome = session.staged()
    result, tree = outcome.result, outcome.project.snapshot.tree
    # The index alone does not determine a run that read other files, or `git add -N` left one out.
    is_of_index = not (args.config or args.english or tree.untracked)
    is_whole = tree.files.union(tree.submodules).issuperset(staged.paths)
    if is_of_index and is_whole and not result.crashes and not result.gaps:
        read = {*repository.paths_read, *tree.links, *tree.submodules}
        holders = name_search.known_holders(repository.log, outcome.project.snapshot.history.sought)
        shortcuts.record_hook_run(args.arguments, repository.cache, staged, read, holders)
    return outcome


def _blocking(session: Session, outcome: Outcome, level: Severity) -> str:
    findings = [finding for finding in outcome.findings if finding.severity >= level]
    if not findings:
        return ""
    paint, program = Paint(console.has_colour()), hook_commands.program()
    blocks = [findings_text.finding(outcome.project, f, paint) for f in findings[:MAX_SHOWN]]
    if more := findings[MAX_SHOWN:]:
        blocks.append(f"And {counted(len(more), 'more finding')}; `{program} check` shows all.\n")
    ways = []
    # A budget is raised, not suppressed, and its finding says so.
    if found := next((finding for finding in findings if finding.family != "budget"), None):
        where = printable(suppression.config_path(outcome.project))
        ways.append(f"To keep a finding, suppress it in {where}, as in:")
        entry = suppression.entry(outcome.project, found)
        ways += [f"  {printable(line)}" for line in entry.split("\n")[:-1]]
    if any(finding.fix and not finding.fix.move for finding in findings):
        ways.insert(0, hook_commands.fix_advice(outcome.project, session.repository.git))
    if outcome.before is None:
        ways.append(f"To accept all of today's findings, run `{program} baseline`.")
    return "\n".join([*blocks, *ways, ""])
