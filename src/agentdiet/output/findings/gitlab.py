"""Findings as GitLab's Code Quality report."""

import json
from collections.abc import Iterable

from agentdiet.common import paths
from agentdiet.engine import grouping
from agentdiet.engine.check import by_weight
from agentdiet.findings import Finding, Severity
from agentdiet.output.terminal import printable

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.INFO: "info"}


def render(findings: Iterable[Finding], prefix: str = "") -> str:
    """Ungrouped, or GitLab's own comparison would miss a new member of an old group."""
    violations = [_violation(found, prefix) for found in by_weight(grouping.single(findings))]
    return json.dumps(violations, indent=2) + "\n"


def _violation(found: Finding, prefix: str) -> dict[str, object]:
    path = paths.join(prefix, found.place.path)
    # The format has no related locations, and a reader's judgement needs its evidence beside it.
    evidence = [
        f"See {paths.join(prefix, place.path)}:{place.line}: {note}."
        for place, note in (found.related if found.family == "review" else ())
    ]
    return {
        "description": printable(" ".join([found.message, *evidence, found.advice]).strip()),
        "check_name": f"agentdiet/{found.rule}",
        # GitLab merges a pipeline's reports, and shows equal fingerprints as one finding.
        "fingerprint": paths.join(prefix, found.fingerprint),
        "severity": _SEVERITIES[found.severity],
        "location": {
            "path": path.encode(errors="backslashreplace").decode(),
            "lines": {"begin": found.place.line},
        },
    }
