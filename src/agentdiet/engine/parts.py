"""A finding for several places is judged place by place, so that none hides another."""

from collections.abc import Callable, Iterable, Sequence

from agentdiet.findings import Finding
from agentdiet.rules import recurring


def of(findings: Iterable[Finding]) -> list[Finding]:
    return [part for finding in findings for part in finding.parts or (finding,)]


def where(findings: Iterable[Finding], is_kept: Callable[[Finding], bool]) -> list[Finding]:
    """Each finding with only the parts that are kept, if it has any."""
    chosen = ((finding, list(filter(is_kept, of([finding])))) for finding in findings)
    return [_narrowed(finding, kept) for finding, kept in chosen if kept]


def _narrowed(finding: Finding, kept: Sequence[Finding]) -> Finding:
    return finding if len(kept) >= len(finding.parts) else recurring.as_one(kept)
