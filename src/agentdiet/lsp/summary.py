"""The answers to our own requests, which the plugins make. docs/formats.md describes them."""

import os
from typing import Any

from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths, wording
from agentdiet.common.errors import UserError
from agentdiet.documents.store import DocumentStore
from agentdiet.engine import gaps, token_usage
from agentdiet.lsp import uris
from agentdiet.lsp.view import View
from agentdiet.output import context, explanation
from agentdiet.output.report.report_data import ReportData
from agentdiet.rewrite.fix import planner
from agentdiet.rules import RULES

VERSION = 1


def status(view: View) -> dict[str, Any]:
    project = view.project
    tokens, agent = token_usage.headline(project)
    return {
        "version": VERSION,
        "root": view.root.disk_uri(""),
        "hasInstructions": bool(project.readers),
        "tokens": tokens,
        "agent": agent,
        "grade": "incomplete" if gaps.in_totals(gaps.find(project)) else token_usage.grade(tokens),
        "agents": [
            {
                "id": each.id,
                "title": each.title,
                "inUse": each.id in project.in_use,
                "tokens": project.total(each.id),
            }
            for each in AGENTS.values()
        ],
        "awaitsHistory": view.root.history.is_busy or not view.root.is_current,
    }


def first_turn(view: View, agent: str, start: str) -> dict[str, Any]:
    """As `agentdiet context` prints it, git-ignored files included, but with unsaved edits."""
    if agent not in AGENTS:
        raise UserError(wording.unknown("agent", agent, AGENTS))
    snapshot = view.root.disk.with_personal(view.project.snapshot)
    start = paths.join(start)
    if not snapshot.is_folder(start):
        raise UserError(f"{start}: no such folder in {view.root.shown}")
    store = DocumentStore(snapshot, view.project.store.documents)
    return {"version": VERSION, "text": context.first_turn(store, agent, start)}


def rule_page(rule: str) -> dict[str, Any]:
    if rule not in RULES:
        raise UserError(wording.unknown("rule", rule, RULES))
    return {"version": VERSION, "text": explanation.rule_page(RULES[rule])}


def file_page(view: View, uri: str) -> dict[str, Any]:
    path = view.root.relative(os.path.realpath(uris.to_path(uri) or view.root.folder))
    if not path:
        raise UserError("open an instruction file first")
    return {"version": VERSION, "text": explanation.file_page(view.project, path)}


def report(view: View) -> dict[str, Any]:
    """As `agentdiet report --html` writes it, but with unsaved edits."""
    from agentdiet.output.html import page

    project, outcome = view.project, view.analysis.outcome
    data = ReportData(outcome, token_usage.usage(project))
    plan = planner.plan(project, outcome.result.findings)
    return {"version": VERSION, "html": page.render(data, plan, os.path.basename(view.root.shown))}
