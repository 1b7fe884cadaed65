"""Print the safe fixes as a diff, or apply them.

A fix is safe when every agent still gets each passage that it got, and no new warning appears.
The diff goes to standard output, fit for `git apply`; the summary goes to standard error.
Given files or folders, only the findings in them are fixed. A reader's replacements are made only
with `--select review`.

Example: agentdiet fix --write AGENTS.md
"""

import argparse

from agentdiet.cli import editing, flags
from agentdiet.common import paths
from agentdiet.findings import Finding
from agentdiet.output.edits import fix_summary
from agentdiet.repository.checkout import existing
from agentdiet.rewrite.fix import planner, trial
from agentdiet.rewrite.fix.trial import fix_of

_MOVING_FAMILIES = ("scopable-section", "oversized-section")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH")
    add("--move", action="store_true", help="also move sections into folders and docs")
    editing.add_arguments(parser, "apply the fixes instead of printing them")
    flags.add_rules(parser)


def run(args: argparse.Namespace) -> int:
    selected = {selector.partition("/")[0] for selector in args.select or ()}
    replaces, moves = "review" in selected, args.move or not selected.isdisjoint(_MOVING_FAMILIES)
    with editing.opened(args, (args.paths or ["."])[0], applies_replacements=replaces) as edit:
        within = _real_paths(edit, args.paths)

        def is_named(finding: Finding) -> bool:
            return not within.isdisjoint(paths.lineage(finding.place.path))

        def wanted(finding: Finding) -> bool:
            return is_named(finding) and (moves or not fix_of(finding).command)

        # Asking for moves also runs the rules that only advise, as two of the review's do.
        plan = planner.plan_all(edit.project, moves or replaces, edit.obstacle, wanted)
        left = [] if moves else trial.proposals(plan.after, with_moves=True)
        held = [finding for finding in left if is_named(finding) and fix_of(finding).command]
        unlocked = planner.unlocked(plan, moves, edit.obstacle)
        edit.finish(plan, fix_summary.render(plan, args.write, held, unlocked))
    return 0


def _real_paths(edit: editing.Editing, given: list[str]) -> set[str]:
    """From the root, each with the path that it leads to if it is a symlink."""
    named = {edit.repository.relative(existing(path)) for path in given} or {""}
    return named.union(filter(None, map(edit.project.snapshot.resolve, named)))
