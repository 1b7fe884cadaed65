"""agentdiet's own files: the config and the baseline."""

import json
import math

from agentdiet import config
from agentdiet.agents.registry import AGENTS
from agentdiet.common.wording import counted, listed
from agentdiet.documents.data import dig, strings
from agentdiet.documents.document import Document
from agentdiet.engine import baseline, token_usage
from agentdiet.engine.check import Result, check, open_project
from agentdiet.engine.compare import compare
from agentdiet.findings import Severity
from agentdiet.setup import toml_edit
from agentdiet.setup.plan import SetupPlan

_BUDGET_STEP = 500
_RENEWAL = "--force would set the budget in it, and add any new agents"


def add_config(plan: SetupPlan) -> None:
    if plan.keeps(config.FILE, _RENEWAL):
        return
    path = config.FILE
    if plan.existing(path) is None:
        path = plan.session.project(plan.snapshot.overlay({path: None})).config.path or path
    if path != config.FILE and not plan.force:
        plan.leave(path, f"it has agentdiet's settings; {_RENEWAL}")
        return
    # Under an empty config, the files alone show which agents are in use.
    project = plan.session.project(plan.snapshot.overlay({config.FILE: b""}))
    existing = plan.existing(path)
    agents = tuple(dict.fromkeys([*_configured(plan, existing), *project.in_use]))
    if agents != project.in_use:
        named = f"agents = {json.dumps(agents)}".encode()
        project = plan.session.project(plan.snapshot.overlay({config.FILE: named}))
    headline = token_usage.headline(project)[0]
    names, limit = listed(agents) or "no agent in use yet", budget(headline)
    note = f"{names}; a budget of {limit:,} tokens, with {headline:,} sent today"
    if existing:
        plan.add(path, _renewed(existing, agents, limit), f"{note}; your other settings are kept")
    else:
        plan.add(path, _new_config(agents, limit).encode(), note)


def _configured(plan: SetupPlan, document: Document | None) -> list[str]:
    """Those that the config names, even if no file shows them, unless --agents replaces them."""
    if document is None or plan.session.options.overrides.get("agents"):
        return []
    named = strings(dig(document.settings, *_top(document), "agents"))
    return [agent for agent in named if agent in AGENTS]


def _top(document: Document) -> tuple[str, ...]:
    return ("tool", "agentdiet") if document.path == config.PYPROJECT else ()


def agents_in_use(plan: SetupPlan) -> tuple[str, ...]:
    """By the config as it will be written."""
    return plan.session.project(plan.snapshot.overlay(plan.planned())).in_use


def add_baseline(plan: SetupPlan) -> Result:
    result = check(open_project(plan.snapshot.overlay(plan.planned())))  # as the hook will
    existing = plan.existing(baseline.FILE)
    kept = baseline.loads(existing) if existing and not plan.force else None
    count = sum(f.severity > Severity.INFO for f in compare(result, kept).findings)
    if kept:
        more = f"it lacks {counted(count, 'finding')}, which `agentdiet check` shows"
        plan.leave(baseline.FILE, more if count else "it covers today's findings")
    elif count or existing:
        note = (
            f"accepts {counted(count, 'finding')}, and any info; `check --no-baseline` shows them"
        )
        plan.add(baseline.FILE, baseline.dumps(result).encode(), note)
    return result


def budget(headline: int) -> int:
    """A round figure about a tenth above today's, and never tighter than the best grade."""
    rounded = math.ceil((headline + headline // 10) / _BUDGET_STEP) * _BUDGET_STEP
    return max(token_usage.GRADES[0][0], rounded)


def _new_config(agents: tuple[str, ...], limit: int) -> str:
    why = "# Warnings, budgets and the proofs of fixes cover these agents only.\n"
    named = f"{why}agents = {json.dumps(list(agents))}\n" if agents else ""
    return (
        f"version = {config.VERSION}\n{named}\n[budget]\n"
        "# The most tokens that an agent may be sent on every turn. `agentdiet` shows today's.\n"
        f"max-tokens = {limit}\n"
    )


def _renewed(document: Document, agents: tuple[str, ...], limit: int) -> bytes:
    top = _top(document)
    values: dict[tuple[str, ...], object] = {}
    if agents or dig(document.settings, *top, "agents"):
        values[*top, "agents"] = list(agents)
    values[*top, "budget", "max-tokens"] = limit
    return toml_edit.with_values(document, values)
