"""SARIF 2.1.0 as GitHub code scanning takes it. The only module that uses sarif-om."""

import gzip
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import attr
import sarif_om as om

from agentdiet import __version__
from agentdiet.common import credentials, paths
from agentdiet.common.text import units
from agentdiet.common.wording import counted, shortened
from agentdiet.engine.check import Result, by_weight
from agentdiet.findings import Edit, Finding, Fix, Place, Severity
from agentdiet.output import explanation
from agentdiet.output.findings.line_hash import line_hashes
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.rules import RULES
from agentdiet.rules.rule import Rule

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
# GitHub's limits.
MAX_RESULTS = 25_000
MAX_GZIPPED_BYTES = 10_000_000
MAX_RELATED = 10
MAX_DESCRIPTION = 1024

_LEVELS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.INFO: "note"}
_PRECISION = {Severity.ERROR: "very-high", Severity.WARNING: "high", Severity.INFO: "medium"}
_SECURITY_SCORES = {Severity.ERROR: "8.0", Severity.WARNING: "5.0", Severity.INFO: "2.0"}


def render(
    result: Result,
    findings: Sequence[Finding],
    proven: Mapping[str, Fix],
    prefix: str = "",
    home_page: str | None = None,
) -> str:
    """One run with these findings. `proven` holds fixes by their findings' fingerprints."""
    writer = _Writer(result.project, findings, proven, prefix)
    kept = by_weight(findings)[:MAX_RESULTS]
    while True:
        notes = [("error", crash) for crash in result.crashes]
        if dropped := len(findings) - len(kept):
            text = f"Left out {counted(dropped, 'lesser finding')} to stay within GitHub's limits."
            notes.append(("warning", text))
        log = writer.log(sorted(kept, key=lambda found: found.place), notes, home_page)
        text = json.dumps(_plain(log), indent=2) + "\n"
        fits = len(text) <= MAX_GZIPPED_BYTES or not kept
        if fits or len(gzip.compress(text.encode(), 6)) <= MAX_GZIPPED_BYTES:
            return text
        kept = kept[: len(kept) // 2]


def can_hold_fix(found: Finding) -> bool:
    """SARIF cannot rename or create a file, and half of a fix is not the one proven."""
    fix = found.fix
    if fix is None or fix.renames or fix.new_files or not (fix.edits or fix.removes):
        return False
    return not any(credentials.find(edit.text) for edit in fix.edits)


class _Writer:
    def __init__(
        self, project: Project, findings: Sequence[Finding], proven: Mapping[str, Fix], prefix: str
    ) -> None:
        self.project, self.proven, self.prefix = project, proven, prefix
        self.rules = [rule for rule in RULES.values() if project.config.runs(rule.id)]
        self.indexes = {rule.id: index for index, rule in enumerate(self.rules)}
        lines: dict[str, set[int]] = {}
        for found in findings:
            lines.setdefault(found.place.path, set()).add(found.place.line)
        self.hashes = {path: line_hashes(self.raw(path), lines[path]) for path in lines}

    def log(self, findings: list[Finding], notes: list[tuple[str, str]], url: str | None) -> Any:
        driver = om.ToolComponent(
            name="agentdiet",
            version=__version__,
            semantic_version=__version__,
            information_uri=url,
            rules=[_descriptor(rule) for rule in self.rules],
        )
        invocation = om.Invocation(
            execution_successful=all(level != "error" for level, _ in notes),
            tool_execution_notifications=[
                om.Notification(level=level, message=om.Message(text=_literal(text)))
                for level, text in notes
            ]
            or None,
        )
        run = om.Run(
            tool=om.Tool(driver=driver),
            invocations=[invocation],
            column_kind="utf16CodeUnits",
            results=[self.result(found) for found in findings],
        )
        return om.SarifLog(schema_uri=SCHEMA, version="2.1.0", runs=[run])

    def result(self, found: Finding) -> Any:
        sentences = [_literal(found.message), _literal(found.advice)]
        related = []
        for number, (place, note) in enumerate(found.related[:MAX_RELATED], 1):
            where, message = self.at(place), om.Message(text=_literal(note))
            related.append(om.Location(id=number, physical_location=where, message=message))
            # GitHub shows a related location only where the message links to it.
            link = f"[{_literal(f'{place.path}:{place.line}')}]({number})"
            sentences.append(f"See {link}: {_literal(note).rstrip('.')}.")
        return om.Result(
            rule_id=found.rule,
            rule_index=self.indexes[found.rule],
            level=_LEVELS[found.severity],
            message=om.Message(text=" ".join(sentences)),
            locations=[om.Location(physical_location=self.at(found.place))],
            related_locations=related or None,
            partial_fingerprints={
                "primaryLocationLineHash": self.hashes[found.place.path][found.place.line],
                "agentdiet/v1": found.fingerprint,
            },
            fixes=[self.fix(proven)] if (proven := self.proven.get(found.fingerprint)) else None,
            properties={"agents": found.agents, "saving": found.saving},
        )

    def fix(self, fix: Fix) -> Any:
        by_path: dict[str, list[Any]] = {}
        for edit in sorted(fix.edits):
            by_path.setdefault(edit.path, []).append(self.replacement(edit))
        changes = [
            om.ArtifactChange(artifact_location=self.artifact(path), replacements=replacements)
            for path, replacements in by_path.items()
        ]
        return om.Fix(description=om.Message(text=_literal(fix.title)), artifact_changes=changes)

    def replacement(self, edit: Edit) -> Any:
        text = self.project.store[edit.path].text
        place = Place(edit.path, *text.position(edit.start), *text.position(edit.end))
        inserted = edit.text.replace("\n", text.newline)
        return om.Replacement(
            deleted_region=self.region(place),
            inserted_content=om.ArtifactContent(text=inserted) if inserted else None,
        )

    def at(self, place: Place) -> Any:
        return om.PhysicalLocation(
            artifact_location=self.artifact(place.path), region=self.region(place)
        )

    def artifact(self, path: str) -> Any:
        name = paths.join(self.prefix, path).encode(errors="surrogateescape")
        return om.ArtifactLocation(uri=quote(name), uri_base_id="%SRCROOT%")

    def region(self, place: Place) -> Any:
        document = self.project.store.get(place.path)

        def column(line: int, code_points: int) -> int:
            if document is None:
                return code_points
            start = document.text.line_span(line).start
            return units(document.content[start : start + code_points - 1], "utf-16") + 1

        return om.Region(
            start_line=place.line,
            start_column=column(place.line, place.column),
            end_line=place.end_line,
            end_column=column(place.end_line, place.end_column),
        )

    def raw(self, path: str) -> bytes:
        document = self.project.store.get(path)
        return document.text.raw if document else b""


def _descriptor(rule: Rule) -> Any:
    level = _LEVELS[rule.severity]
    properties = {
        "tags": ["maintainability", rule.family],
        "precision": _PRECISION[rule.severity],
        "problem.severity": "recommendation" if level == "note" else level,
    }
    if rule.family == "unsafe":
        properties["tags"] = ["security", rule.family]
        properties["security-severity"] = _SECURITY_SCORES[rule.severity]
    opening = shortened(rule.doc.strip().partition("\n\n")[0], MAX_DESCRIPTION - 24)
    page = explanation.rule_page(rule, 2)
    return om.ReportingDescriptor(
        id=rule.id,
        name="".join(word.title() for word in re.split("[/-]", rule.id)),
        short_description=om.MultiformatMessageString(text=_braced(rule.summary)),
        full_description=om.MultiformatMessageString(text=_braced(opening)[:MAX_DESCRIPTION]),
        help=om.MultiformatMessageString(text=_braced(rule.doc.strip()), markdown=_braced(page)),
        default_configuration=om.ReportingConfiguration(level=level),
        properties=properties,
    )


def _braced(text: str) -> str:
    """A single brace would open a placeholder."""
    return text.replace("{", "{{").replace("}", "}}")


def _literal(text: str) -> str:
    """Message text that holds no placeholder and no link."""
    return _braced(re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))


def _plain(value: Any) -> Any:
    """sarif-om's objects as JSON values, without what is only a default."""
    if isinstance(value, list):
        return [_plain(item) for item in value]
    if not attr.has(type(value)):
        return value
    document = {}
    for field in attr.fields(type(value)):
        given, default = getattr(value, field.name), field.default
        # A result without a level would take its rule's, which may be higher.
        if field.name == "level" or (given != default and not hasattr(default, "factory")):
            document[field.metadata["schema_property_name"]] = _plain(given)
    return document
