"""What each code action changes, worked out and proven when someone asks for it."""

import enum
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import tomlkit

from agentdiet import config
from agentdiet.common import wording
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.findings import Finding, Fix
from agentdiet.lsp import moves, suppressions
from agentdiet.lsp.root import Analysis
from agentdiet.lsp.view import View
from agentdiet.output.edits import plan_summary
from agentdiet.output.findings import suppression
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.fix import offers, planner
from agentdiet.rewrite.proof.result import Plan
from agentdiet.setup import toml_edit


class ActionKind(enum.StrEnum):
    FIX = "fix"
    FIX_FILE = "fix-file"
    FIX_REPOSITORY = "fix-repository"
    MOVE = "move"
    SUGGESTION = "suggestion"
    UNLOCK = "name-agents-and-fix"
    COMMENT = "suppress-by-comment"
    CONFIG = "suppress-in-config"


class ActionRequest(NamedTuple):
    """What an action carries to the editor and back."""

    job: ActionKind
    uri: str
    version: int | None = None  # of the buffer in which it was offered
    fingerprint: str = ""
    line: int = 0  # of the heading that a move starts from
    title: str = ""  # of that move


class Proven(NamedTuple):
    changes: dict[str, bytes | None]
    renames: dict[str, str]
    summary: str = ""  # what to tell the user once it is applied
    destinations: frozenset[str] = frozenset()


def proven(view: View, request: ActionRequest, path: str) -> Proven:
    """Raises `UserError`, with a clause that says why, if the action cannot be proven."""
    known = view.analysis.cached(_known)
    if request not in known:
        try:
            known[request] = _prove(view, request, path)
        except Unreadable as error:
            raise UserError(f"a file {error}") from None
    return known[request]


def _known(analysis: Analysis) -> dict[ActionRequest, Proven]:
    return {}


def _prove(view: View, request: ActionRequest, path: str) -> Proven:
    project, obstacle = view.project, view.root.obstacle
    if request.job is ActionKind.FIX_REPOSITORY:
        return _planned(planner.plan_all(project, obstacle=obstacle), is_counted=True)
    if request.job is ActionKind.FIX_FILE:
        return _planned(planner.plan(project, fixable_in(view, path), obstacle=obstacle))
    if request.job is ActionKind.MOVE:
        move = moves.at_line(project, project.store[path], request.line).get(request.title)
        if move is None:
            raise UserError("the heading is gone")
        return _planned(planner.move(project, move, obstacle))
    return _FOR_FINDING[request.job](view, finding_of(view, request))


def finding_of(view: View, request: ActionRequest) -> Finding:
    for finding in view.analysis.findings:
        if finding.fingerprint == request.fingerprint:
            return finding
    raise UserError("the finding is gone")


def _planned(plan: Plan, is_counted: bool = False) -> Proven:
    if not plan.applied:
        raise UserError(plan.skipped[0].reason if plan.skipped else "there is nothing to fix")
    left = f" and left {len(plan.skipped):,} that could not be proven" if plan.skipped else ""
    count = f"Fixed {wording.counted(len(plan.applied), 'finding')}{left}." if is_counted else ""
    caveats = dict.fromkeys(finding.fix.caveat for finding in plan.applied if finding.fix)
    summary = " ".join(filter(None, [count, *caveats, *plan_summary.losers(plan.losers())]))
    destinations = frozenset(
        p for finding in plan.applied if finding.fix for p in finding.fix.moves_to
    )
    return Proven(plan.changes, plan.renames, summary, destinations)


def fixable_in(view: View, path: str) -> list[Finding]:
    """Those whose fix touches no other file, since "fix all" may run at every save."""
    here = (found for found in view.analysis.findings if found.place.path == path)
    return [found for found in here if found.fix and is_local(found.fix, path)]


def is_local(proposal: Fix, path: str) -> bool:
    if proposal.renames or proposal.new_files or proposal.command:
        return False
    return all(edit.path == path for edit in proposal.edits)


def _fixed(view: View, finding: Finding) -> Proven:
    project = view.project
    agents = project.counted_agents if finding.fix and finding.fix.command else ()
    plan = planner.alone(project, finding, agents=agents)
    offer = offers.of(project, finding) if plan.skipped else None
    if offer and offer.unlock:
        raise UserError(f"{plan.skipped[0].reason}. {offer.unlock.removesuffix('.')}")
    return _planned(plan)


def _suggested(view: View, finding: Finding) -> Proven:
    """The user has chosen this edit, so it needs no proof. It must still be safe to write."""
    if finding.suggestion is None:
        raise UserError("the finding has changed")
    fix = patch.completed(view.project, finding.suggestion)
    if objection := next(patch.objections(view.project, fix, view.root.obstacle), ""):
        raise UserError(objection)
    return Proven(*patch.of(view.project, [fix]))


def unlocked(project: Project, finding: Finding) -> planner.Unlocked | None:
    """The agents to name in the config so that a refused fix can be proven."""
    if finding.fix is None or finding.fix.command:
        return None
    return planner.unlocked(planner.alone(project, finding))


def _with_agents_named(view: View, finding: Finding) -> Proven:
    """The fix, together with the setting that unlocks it."""
    project = view.project
    found = unlocked(project, finding)
    if found is None:
        raise UserError("naming the agents would no longer help")
    path, agents = suppression.config_path(project), list(found.agents)
    keys = ("tool", "agentdiet", "agents") if path.endswith(config.PYPROJECT) else ("agents",)
    if document := project.store.get(path):
        setting = {document.path: toml_edit.with_values(document, {keys: agents})}
    else:
        setting = {path: tomlkit.dumps({"agents": agents}).encode()}
    return Proven({**found.plan.changes, **setting}, found.plan.renames)


def _suppressed(
    write: Callable[[Project, Finding], dict[str, bytes]], view: View, finding: Finding
) -> Proven:
    changes = write(view.project, finding)
    suppressions.verify(view, finding, changes)
    return Proven({**changes}, {})


_FOR_FINDING: dict[ActionKind, Callable[[View, Finding], Proven]] = {
    ActionKind.FIX: _fixed,
    ActionKind.SUGGESTION: _suggested,
    ActionKind.UNLOCK: _with_agents_named,
    ActionKind.COMMENT: partial(_suppressed, suppressions.by_comment),
    ActionKind.CONFIG: partial(_suppressed, suppressions.in_config),
}
