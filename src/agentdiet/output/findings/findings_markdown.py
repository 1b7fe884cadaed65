"""Findings in Markdown, for a job summary or a comment."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import quote

from agentdiet.common import paths
from agentdiet.common.wording import counted
from agentdiet.engine.check import by_weight
from agentdiet.engine.compare import Outcome
from agentdiet.findings import Finding, Place, Severity
from agentdiet.output import markup
from agentdiet.output.findings.findings_text import coverage, severity_counts

MAX_RELATED = 3


class Site(NamedTuple):
    """Where the reader finds the files."""

    prefix: str = ""  # the folder that holds what was checked
    url: str = ""  # the address of the files at this commit, if it is known

    def file(self, path: str) -> str:
        return markup.code(paths.join(self.prefix, path))

    def place(self, place: Place) -> str:
        path = paths.join(self.prefix, place.path)
        label = markup.code(f"{path}:{place.line}")
        if not self.url:
            return label
        address = f"{self.url}/{quote(path.encode(errors='surrogateescape'))}"
        return f"[{label}]({address}?plain=1#L{place.line})"


def render(outcome: Outcome, shown: Severity, site: Site) -> str:
    return markup.page(section(outcome, shown, site, len(outcome.findings)))


def section(
    outcome: Outcome,
    shown: Severity,
    site: Site,
    most: int,
    offers: Mapping[str, str] | None = None,
) -> Iterator[str]:
    """`offers` says, by fingerprint, what a command does about a finding."""
    findings = by_weight(found for found in outcome.findings if found.severity >= shown)
    yield "### New findings" if outcome.before else "### Findings"
    yield _tally(outcome)
    yield "\n".join(
        _item(found, site, (offers or {}).get(found.fingerprint, "")) for found in findings[:most]
    )
    if more := findings[most:]:
        yield f"And {len(more):,} more; `agentdiet check --info` shows them all."
    for crash in outcome.result.crashes:
        yield f"**The check is incomplete:** {markup.text(crash)}."


def _tally(outcome: Outcome) -> str:
    counts = severity_counts(outcome)
    info = counts.pop(Severity.INFO, "")
    tally = ", ".join(counts.values()) or "No errors or warnings"
    tally += f", {info}." if info else "."
    if outcome.before and outcome.known:
        known = counted(len(outcome.known), "other finding")
        tally += f" {known} already in {markup.code(outcome.before.name)}."
    if not counts:
        tally = f"{tally} {coverage(outcome.project)}".rstrip()
    return tally


def _item(found: Finding, site: Site, offer: str) -> str:
    lines = [
        f"**{found.severity.label}** {site.place(found.place)} `{found.rule}`",
        markup.prose(found.message),
        *(
            f"See {site.place(place)}: {markup.prose(note)}"
            for place, note in found.related[:MAX_RELATED]
        ),
        f"**Fix:** {markup.prose(found.advice)} {markup.prose(offer)}".rstrip(),
    ]
    return f"- {'<br>'.join(lines)}"
