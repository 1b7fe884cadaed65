"""What an editor can offer for a finding besides its proven fix."""

import tomlkit

from agentdiet import config
from agentdiet.common.errors import UserError
from agentdiet.findings import Finding
from agentdiet.lsp.view import View
from agentdiet.output.findings import suppression
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.fix import offers, planner
from agentdiet.rewrite.fix.planner import Unlocked
from agentdiet.rewrite.patch import Patch
from agentdiet.setup import toml_edit


def suggested(view: View, finding: Finding) -> Patch:
    """The user has chosen this edit, so it needs no proof. It must still be safe to write."""
    if finding.suggestion is None:
        raise UserError("the finding has changed")
    fix = patch.completed(view.project, finding.suggestion)
    if objection := next(patch.objections(view.project, fix, view.root.obstacle), ""):
        raise UserError(objection)
    return patch.of(view.project, [fix])


def refusal(project: Project, finding: Finding, reason: str) -> str:
    """A fix's reason for refusal with what to do about it, without the last full stop."""
    offer = offers.of(project, finding)
    return f"{reason}. {offer.unlock.removesuffix('.')}" if offer and offer.unlock else reason


def unlocked(project: Project, finding: Finding) -> Unlocked | None:
    """The agents to name in the config so that a refused fix can be proven."""
    if finding.fix is None or finding.fix.command:
        return None
    return planner.unlocked(planner.alone(project, finding))


def with_agents_named(project: Project, finding: Finding) -> Patch:
    """The fix, together with the setting that unlocks it."""
    found = unlocked(project, finding)
    if found is None:
        raise UserError("naming the agents would no longer help")
    path, agents = suppression.config_path(project), list(found.agents)
    keys = ("tool", "agentdiet", "agents") if path.endswith(config.PYPROJECT) else ("agents",)
    if document := project.store.get(path):
        setting = {document.path: toml_edit.with_values(document, {keys: agents})}
    else:
        setting = {path: tomlkit.dumps({"agents": agents}).encode()}
    return Patch({**found.plan.changes, **setting}, found.plan.renames)
