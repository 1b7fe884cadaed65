"""Plans a merge and proves it, or says why there is none."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from agentdiet import config
from agentdiet.common import wording
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.patch import Obstacle, Texts
from agentdiet.rewrite.proof import harms
from agentdiet.rewrite.proof.harms import Claims, Proof
from agentdiet.rewrite.proof.result import Plan
from agentdiet.rewrite.unify import drafting, refusals, wiring
from agentdiet.rewrite.unify.disagreements import Disagreement
from agentdiet.rewrite.unify.drafting import Draft, Remainder
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.duplicate.root_files import SHARED, RootFile

# By root file, the headings that stay; none for the whole file.
Kept = Mapping[str, Collection[str]]


class Unification(NamedTuple):
    """If it is refused, or there is nothing to merge, the plan has no changes."""

    plan: Plan
    refusal: str = ""  # whole sentences: why, and what would allow it
    remainders: Sequence[Remainder] = ()
    disagreements: Sequence[Disagreement] = ()

    @property
    def benefit(self) -> str:
        """Whole sentences, for a step of a route."""
        files = wording.listed(left.root.name for left in self.remainders if left.has_changed)
        said = f"Agents are sent text twice. With {files} merged into {SHARED}, all get it once."
        if not self.disagreements:
            return said
        places = wording.counted(len(self.disagreements), "place")
        return f"{said} The files differ in {places}, and both versions are kept."


def plan(
    project: Project, obstacle: Obstacle | None = None, kept: Kept | None = None
) -> Unification:
    kept = kept or {}
    nothing = Unification(Plan.empty(project))
    found = _to_merge(project, kept)
    if refusal := next(refusals.against_merging(project, found), ""):
        return nothing._replace(refusal=refusal)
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
    except UserError as error:
        return nothing._replace(refusal=f"{error}. Merge that part by hand.")
    against = refusals.against_writing(project, texts, obstacle)
    if refusal := next(against, "") or next(refusals.undelivered(project, after), harm):
        return nothing._replace(refusal=refusal)
    proof = Proof(project, after, _claims(project, draft), project.counted_agents)
    done = Plan(project, after, [], [], patch.encoded(project, texts), {}, (proof,))
    return Unification(done, "", draft.remainders, draft.disagreements)


def _to_merge(project: Project, kept: Kept) -> list[RootFile]:
    """A symlink to another root file follows that file."""
    every = root_files.find(project)
    names = {root.name for root in every}
    return [
        root
        for root in every
        if kept.get(root.name, True) and not root.document.is_empty
        if root.name == root.document.path
        or not (root.document.path in names or root.imports_shared)
    ]


def _best_draft(project: Project, found: list[RootFile], kept: Kept) -> tuple[Draft, Texts, str]:
    """The first that does no harm, or else the last with its harm."""
    for draft in _drafts(project, found, kept):
        if not draft.text.strip():
            return draft, {}, ""
        texts = wiring.wired(project, draft.text, draft.remainders)
        after = wiring.applied(project, texts)
        harmed = Proof(project, after, _claims(project, draft), project.counted_agents).harms()
        if not harmed:
            return draft, texts, ""
    advice = "Merge that part by hand, and check the result with `agentdiet diff`."
    return draft, texts, f"{harms.described(harmed)}. {advice}"


def _claims(project: Project, draft: Draft) -> Claims:
    files = (left.root.document.path for left in draft.remainders)
    claims = Claims([root_files.shared_path(project), *files])
    claims.corrections = wiring.following(project, draft.remainders)
    claims.joins_texts = True
    claims.touched.update(claims.corrections)
    return claims


def _drafts(project: Project, found: list[RootFile], kept: Kept) -> Iterator[Draft]:
    """Where interleaving a root file would change what some text means, it is appended instead.

    An agent that reads another's file only while there is no AGENTS.md needs all of it merged.
    """
    names = tuple(root.name for root in found)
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
