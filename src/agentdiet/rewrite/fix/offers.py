"""What a command really does about a finding. Outputs show this, never a rule's own estimate."""

import shlex
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rewrite.fix import planner, trial
from agentdiet.rewrite.proof.result import Plan

MAX_SHOWN = 8


class Offer(NamedTuple):
    command: str  # for a shell at the root of the repository, without --write
    saving: int = 0  # tokens a turn, for the agents that gain most
    agents: tuple[str, ...] = ()  # those agents
    refusal: str = ""  # why the command leaves the finding, as a clause
    unlock: str = ""  # a sentence on what to do about that

    @property
    def text(self) -> str:
        """Whole sentences, with commands between backticks."""
        if self.refusal:
            return f"`{self.command}` leaves this alone: {self.refusal}. {self.unlock}"
        if not self.saving:
            return f"`{self.command}` fixes this."
        saved = wording.counted(self.saving, "token")
        return f"`{self.command}` saves {agent_titles(self.agents)} {saved} a turn."


def of(project: Project, finding: Finding) -> Offer | None:
    """None if no command deals with it. Each new rule and file takes a proof, so ask for few."""
    if not finding.fix:
        return None
    if finding.fix.command:
        plan = planner.alone(project, finding, agents=project.counted_agents)
        return _offer(finding.fix.command, plan, finding)
    path = finding.place.path
    words = ["agentdiet", "fix", "--select", finding.rule, "./" * (path[0] == "-") + path]
    return _offer(shlex.join(words), project.cached(_fixed, finding.rule, path), finding)


def texts(project: Project, findings: Iterable[Finding], most: int = MAX_SHOWN) -> dict[str, str]:
    """By fingerprint, the saving or the refusal of the first few findings that have a fix."""
    fixable = islice((finding for finding in findings if finding.fix), most)
    found = ((finding, of(project, finding)) for finding in fixable)
    return {f.fingerprint: o.text for f, o in found if o and (o.refusal or (f.saving and o.saving))}


def _fixed(project: Project, rule: str, path: str) -> Plan:
    return planner.plan_all(project, wanted=lambda f: (f.rule, f.place.path) == (rule, path))


def _offer(command: str, plan: Plan, finding: Finding) -> Offer | None:
    key = trial.identity(finding)
    if key in map(trial.identity, plan.applied):
        return _delivered(command, plan)
    skipped = next((s for s in plan.skipped if trial.identity(s.finding) == key), None)
    if skipped is None:
        return _delivered(command, plan) if plan.applied else None
    unlock = "Make the change by hand; `agentdiet diff` then shows whether any text was lost."
    if not finding.fix or not finding.fix.command:
        more = planner.unlocked(plan._replace(skipped=[skipped]))
        if more:
            narrow = _delivered(f"{command} --agents {','.join(more.agents)}", more.plan)
            unlock = f"If no other agent is used here, {narrow.text}"
    return Offer(command, refusal=skipped.reason, unlock=unlock)


def _delivered(command: str, plan: Plan) -> Offer:
    agents = tuple(change.name for change in plan.totals() if -change.growth == plan.saved)
    return Offer(command, plan.saved, agents if plan.saved else ())
