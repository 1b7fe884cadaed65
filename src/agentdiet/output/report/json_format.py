"""The JSON of `check` and of the report, and the badge. docs/formats.md is their contract."""

import json
from typing import TYPE_CHECKING, Any

from agentdiet import __version__, tokens
from agentdiet.agents.model import McpServer
from agentdiet.engine import baseline
from agentdiet.engine.compare import Change, Outcome
from agentdiet.engine.token_usage import AgentUsage, FileUsage, grade
from agentdiet.findings import Finding
from agentdiet.project import Project

if TYPE_CHECKING:
    from agentdiet.output.report.report_data import ReportData

VERSION = 1
_BADGE_COLOURS = {"A": "brightgreen", "B": "green", "C": "yellow", "D": "orange", "F": "red"}


def dumps(document: dict[str, Any]) -> str:
    return json.dumps(document, indent=2) + "\n"


def finding(project: Project, found: Finding) -> dict[str, Any]:
    return baseline.identity(project, found) | {
        "message": found.message,
        "advice": found.advice,
        **found.place._asdict(),
        "related": [{**other.place._asdict(), "message": other.message} for other in found.related],
        "agents": list(found.agents),
        "saving": found.saving,
        "row": found.row,
        "fixable": found.fix is not None,
        "grouped": [baseline.identity(project, member) for member in found.members[1:]],
    }


def check(outcome: Outcome) -> dict[str, Any]:
    document = {
        "version": VERSION,
        "findings": [finding(outcome.project, found) for found in outcome.findings],
        **_status(outcome),
    }
    if outcome.before:
        document |= {"compared_with": outcome.before.name, "known": len(outcome.known)}
    return document


def report(report: "ReportData") -> dict[str, Any]:
    """It holds every finding, known ones too, so that it can serve as a baseline."""
    outcome, usage = report.outcome, report.usage
    project = outcome.project
    new = {found.fingerprint for found in outcome.findings}
    document: dict[str, Any] = {
        "version": VERSION,
        "agentdiet": __version__,
        "tokenizer": tokens.ENCODING,
        "headline": {
            "tokens": usage.headline,
            "agent": usage.headline_agent,
            "grade": grade(usage.headline),
            "complete": not report.why_no_grade,
            "window": report.window,
            "price_per_million": report.price,
            "cost_per_1000_turns": round(report.cost_per_thousand, 4),
        },
        "agents": [_agent(project, row) for row in usage.agents],
        "files": list(map(_file, usage.files)),
        "mcp_servers": list(map(server, project.servers)),
        "personal": [row._asdict() for row in report.personal],
        "left_out": project.left_out,
        **baseline.state(project),
        "findings": [
            finding(project, found) | {"new": found.fingerprint in new}
            for found in sorted([*outcome.findings, *outcome.known], key=lambda f: f.place)
        ],
        **_status(outcome),
    }
    document |= sorted((extra.key, extra.data) for extra in report.extras)
    if report.plan:
        document["fixes"] = {"count": len(report.plan.applied), "saving": report.plan.saved}
    if outcome.before and (changes := outcome.changes()):
        document["comparison"] = {
            "with": outcome.before.name,
            "agents": [_change("id", change) for change in changes.agents],
            "files": [_change("path", change) for change in changes.files],
            "servers_added": [{"path": p, "name": n} for p, n in changes.servers_added],
            "servers_removed": [{"path": p, "name": n} for p, n in changes.servers_removed],
        }
    return document


def _agent(project: Project, row: AgentUsage) -> dict[str, Any]:
    figures = {key: getattr(row, key) for key in ("in_use", "always", "scoped", "on_demand")}
    return {
        "id": row.agent,
        **figures,
        "budget": project.config.budget(row.agent),
        "files": row.files,
    }


def _file(row: FileUsage) -> dict[str, Any]:
    return {
        "path": row.path,
        "tier": row.tier.label,
        "part": "listing" if row.is_entry else "text",
        "tokens": row.tokens,
        "lines": row.lines,
        "agents": list(row.agents),
    }


def badge(report: "ReportData") -> dict[str, Any]:
    """An endpoint document for shields.io."""
    replacements = (extra.badge for extra in report.extras if extra.badge)
    headline, label = next(replacements, (report.usage.headline, "agent context"))
    complete = not report.why_no_grade
    size = f"{headline / 1000:.1f}k" if headline >= 1000 else str(headline)
    return {
        "schemaVersion": 1,
        "label": label,
        "message": f"{size} tokens ({grade(headline) if complete else 'incomplete'})",
        "color": _BADGE_COLOURS[grade(headline)] if complete else "lightgrey",
    }


def server(declared: McpServer) -> dict[str, Any]:
    return {
        key: getattr(declared, key) for key in ("name", "agent", "path", "transport", "enabled")
    }


def _status(outcome: Outcome) -> dict[str, Any]:
    return {
        "suppressed": outcome.result.suppressed,
        "errors": list(outcome.result.crashes),
        "unchecked": [gap._asdict() for gap in outcome.result.gaps],
    }


def _change(key: str, change: Change) -> dict[str, Any]:
    return {key: change.name, "before": change.before, "after": change.after}
