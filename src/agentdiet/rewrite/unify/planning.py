"""Plans a merge and proves it, or says why there is none."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentdiet import config
from agentdiet.engine.compare import as_before, compare
from agentdiet.errors import Unreadable
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rewrite import planner, trial
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.diff.model import ChangeKind
from agentdiet.rewrite.patch import Obstacle
from agentdiet.rewrite.planner import Plan
from agentdiet.rewrite.unify import drafting, own_text, refusals, wiring
from agentdiet.rewrite.unify.drafting import Disagreement, Draft, Remainder
from agentdiet.rewrite.unify.wiring import Texts
from agentdiet.rules.duplicate import twins
from agentdiet.rules.duplicate.twins import Twin

Kept = Mapping[str, Collection[str]]  # by twin, the headings that stay; none for the whole file


class Unification(NamedTuple):
    """If it is refused, or there is nothing to merge, the plan has no changes."""

    plan: Plan
    refusal: str = ""  # whole sentences: why, and what would allow it
    remainders: Sequence[Remainder] = ()
    disagreements: Sequence[Disagreement] = ()

    def new_warnings(self) -> list[Finding]:
        """Such as a contradiction between two lines that no agent used to get together."""
        old, new = (project.cached(trial.guarded) for project in self.plan[:2])
        found = compare(new, as_before("the merge", old)).findings
        return [finding for finding in found if finding.severity > Severity.INFO]

    def left_behind(self) -> list[str]:
        """The agents not in use that would lose text, other than what is meant for another."""
        before, after = self.plan[:2]
        titled = _titled(before, [left.twin for left in self.remainders])
        others = [agent for agent in before.checked_agents if agent not in before.in_use]
        units = (unit for left in self.remainders for s in left.sections for unit in s.units)
        staying = {passage.text for unit in units for passage in unit.passages}
        lost = comparing.compare(titled, after, agents=others).of_kind(ChangeKind.LOST)
        losers = {a for c in lost if not staying.issuperset(c.excerpt.texts) for a in c.agents}
        return [agent for agent in others if agent in losers]


def plan(
    project: Project, obstacle: Obstacle | None = None, kept: Kept | None = None
) -> Unification:
    kept = kept or {}
    nothing = Unification(planner.nothing(project))
    found = _to_merge(project, kept)
    if refusal := next(refusals.against_merging(project, found), ""):
        return nothing._replace(refusal=refusal)
    found = [twin._replace(document=own_text.with_plain_title(twin)) for twin in found]
    try:
        draft, texts, harm = _best_draft(project, found, kept)
        if not texts:
            return nothing._replace(remainders=draft.remainders)
        after = wiring.applied(project, texts)
        if not project.config.agents and not set(project.in_use) <= set(after.in_use):
            texts |= _config_with_agents(project)
            store = wiring.applied(project, texts).store
            after = Project(store, project.config._replace(agents=project.in_use))
    except Unreadable as error:
        return nothing._replace(refusal=f"One of the files {error}. Save them all as UTF-8.")
    against = refusals.against_writing(project, texts, obstacle)
    if refusal := next(against, "") or next(refusals.undelivered(project, after), harm):
        return nothing._replace(refusal=refusal)
    done = Plan(project, after, [], [], wiring.encoded(project, texts), {})
    return Unification(done, "", draft.remainders, draft.disagreements)


def _to_merge(project: Project, kept: Kept) -> list[Twin]:
    """A symlink to another twin follows that twin."""
    every = twins.find(project)
    names = {twin.name for twin in every}
    return [
        twin
        for twin in every
        if kept.get(twin.name, True) and not twin.document.is_empty
        if twin.name == twin.document.path
        or not (twin.document.path in names or twin.imports_shared)
    ]


def _titled(project: Project, found: list[Twin]) -> Project:
    """The state that the result is compared with."""
    return wiring.applied(project, {twin.name: twin.document.content for twin in found})


def _best_draft(project: Project, found: list[Twin], kept: Kept) -> tuple[Draft, Texts, str]:
    """The first that does no harm, or else the last with its harm."""
    before = _titled(project, found)
    for draft in _drafts(project, found, kept):
        if not draft.text.strip():
            return draft, {}, ""
        texts = wiring.wired(project, draft.text, draft.remainders)
        after = wiring.applied(project, texts)
        changes = comparing.compare(before, after, agents=project.counted_agents).changes
        if not (harm := next(filter(None, map(refusals.harm, changes)), "")):
            break
    return draft, texts, harm


def _drafts(project: Project, found: list[Twin], kept: Kept) -> Iterator[Draft]:
    """Where interleaving a twin would change what some text means, it is appended instead.

    An agent that reads another's file only while there is no AGENTS.md needs all of it merged.
    """
    names = tuple(twin.name for twin in found)
    for shares_all in (False, True):
        for appended in dict.fromkeys([(), *((name,) for name in names), names]):
            yield drafting.draft(project, found, kept, appended, shares_all)


def _config_with_agents(project: Project) -> Texts:
    """The config with the agents in use, since a file that showed one of them is deleted."""
    import tomlkit

    old = project.store.get(config.FILE) or project.store.get(config.PYPROJECT)
    is_shared = old is not None and project.store.get(config.FILE) is None
    if old is None or (is_shared and not project.config.path):
        return {config.FILE: f"agents = {json.dumps(project.in_use)}\n"}
    settings = tomlkit.parse(old.content)
    own = settings.setdefault("tool", {}).setdefault("agentdiet", {}) if is_shared else settings
    own["agents"] = list(project.in_use)
    return {old.path: tomlkit.dumps(settings)}
