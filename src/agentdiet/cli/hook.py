"""Check what is being committed. This is the entry for pre-commit and prek.

Inside a commit it compares the index with HEAD. With pre-commit's --from-ref and --to-ref it
checks that range. Any other run checks everything, less the baseline.
"""

import argparse
import os

from agentdiet import config, paths
from agentdiet.cli import flags, output, shortcuts
from agentdiet.cli.session import Session
from agentdiet.engine import baseline
from agentdiet.engine.check import check, variant
from agentdiet.engine.compare import Outcome
from agentdiet.findings import SEVERITIES, Severity
from agentdiet.project import Project
from agentdiet.report import findings_text, suppression
from agentdiet.report.terminal import Paint, printable
from agentdiet.snapshot import Snapshot
from agentdiet.sources import footprint, refs
from agentdiet.wording import counted

_MOST_SHOWN = 20
_MOST_NAMES = 200  # beyond this, a full check is quicker than searching for each


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_fail_on(parser)
    flags.add_project(parser)
    flags.add_rules(parser)
    flags.add_comparison(parser, with_refs=False)


def run(args: argparse.Namespace) -> int:
    first, last = (os.environ.get(f"PRE_COMMIT_{end}_REF") for end in ("FROM", "TO"))
    args.staged = shortcuts.is_in_commit()
    session = Session(args)
    session.least = _level(args)
    if first and last:
        git = session.repository.needs_git()
        base = refs.merge_base(git, first, last)
        project = session.project(session.repository.at(refs.commit(git, last)))
        outcome = session.against(project, first, [base], _level(args))
    elif args.staged:
        judged = _judge_commit(session, args)
        if judged is None:
            return 0
        outcome = judged
    else:
        # The same `args` serve every kind of run, and only a commit has an increase to judge.
        session.drop_max_increase()
        outcome = session.outcome()
    status = session.status(outcome)
    if status:
        output.write(_blocking(outcome, _level(args)))
    return status


def _level(args: argparse.Namespace) -> Severity:
    return SEVERITIES.get(args.fail_on, Severity.ERROR)


def _judge_commit(session: Session, args: argparse.Namespace) -> Outcome | None:
    """None if the commit only touches files that no agent and no rule reads."""
    repository = session.repository
    git = repository.needs_git()
    staged = footprint.Staged(git)
    project = session.project(repository.index())
    parents = refs.parents_of_next_commit(git)

    def keep(reader: Project, by_rules_too: bool = True) -> None:
        if not args.config and not args.english:
            read = _files_read(reader)
            shortcuts.keep_hook(args.arguments, repository.cache, staged, read, by_rules_too)

    if staged.only_edits_and_adds and len(parents) == 1 and not _concerns_agents(project, staged):
        if staged.is_only_code:
            keep(project, by_rules_too=False)
            return None
        if not staged.added:
            # Walking history is the slow part, and it has no say in which files are read.
            trial = variant(project, Snapshot(project.snapshot.tree, project.snapshot.read))
            if not check(trial).crashes and staged.edited.isdisjoint(_files_read(trial)):
                keep(trial)
                return None
    outcome = session.against(project, "HEAD", parents, _level(args))
    if not outcome.result.crashes:
        keep(project)
    return outcome


def _concerns_agents(project: Project, staged: footprint.Staged) -> bool:
    """Whether an agent loads a changed file, or the instructions may speak of a new one."""
    texts = [document.content for document in project.documents]
    if not _files_read(project).isdisjoint(staged.edited | staged.added):
        return True
    names = {f"{paths.stem(path)}." for path in staged.added}
    return len(names) > _MOST_NAMES or any(name in text for name in names for text in texts)


def _files_read(project: Project) -> set[str]:
    library, snapshot = project.library, project.snapshot
    ignore_files = {*snapshot.named(".gitignore"), config.IGNORE_FILE, baseline.FILE}
    read = {*library.documents, *library.unreadable, *snapshot.tree.links, *ignore_files}
    return read.union(filter(None, map(snapshot.resolve, ignore_files)))


def _blocking(outcome: Outcome, level: Severity) -> str:
    findings = [finding for finding in outcome.findings if finding.severity >= level]
    if not findings:
        return ""
    paint = Paint(output.has_colour())
    blocks = [findings_text.finding(outcome.project, f, paint) for f in findings[:_MOST_SHOWN]]
    if more := findings[_MOST_SHOWN:]:
        blocks.append(f"And {counted(len(more), 'more finding')}; `agentdiet check` shows all.\n")
    ways = []
    # A budget is raised, not suppressed, and its finding says so.
    if found := next((finding for finding in findings if finding.family != "budget"), None):
        where = printable(suppression.config_path(outcome.project))
        ways.append(f"To keep a finding, suppress it in {where}, as in:")
        entry = suppression.entry(outcome.project, found)
        ways += [f"  {printable(line)}" for line in entry.split("\n")[:-1]]
    if any(finding.fix and not finding.fix.moves_to for finding in findings):
        ways.insert(0, "`agentdiet fix` shows what can be mended; add --write, then `git add`.")
    if outcome.before is None:
        ways.append("To accept all of today's findings, run `agentdiet baseline`.")
    return "\n".join([*blocks, *ways, ""])
