"""The baseline file, and a saved JSON report read as one. See docs/formats.md."""

import json
from collections.abc import Sequence
from typing import Any

from agentdiet.agents.headers import NOT_YAML
from agentdiet.common.errors import BadFile, Unreadable
from agentdiet.common.text import Text
from agentdiet.common.wording import counted
from agentdiet.documents.document import Document
from agentdiet.engine import parts, token_usage
from agentdiet.engine.check import Result, digest
from agentdiet.engine.compare import Before, KnownFinding, remembered, union_of
from agentdiet.engine.token_usage import Totals
from agentdiet.findings import SEVERITIES, Finding, Severity
from agentdiet.project import Project

FILE = ".agentdiet-baseline.json"
VERSION = 1
_ADVICE = "write it again with `agentdiet baseline`"


def state(project: Project) -> dict[str, Any]:
    """The keys beside `findings` that make a JSON document usable as a baseline."""
    totals = token_usage.totals(project)
    servers = [{"path": path, "name": name} for path, name in totals.servers]
    stored = {"agents": totals.agents, "files": totals.files, "servers": servers}
    return {"history": project.snapshot.history.complete, "totals": stored}


def identity(project: Project, finding: Finding) -> dict[str, Any]:
    """The keys by which a stored finding is recognised."""
    known = remembered(project, finding)
    return {
        "rule": finding.rule,
        "severity": finding.severity.label,
        "path": finding.place.path,
        "fingerprint": finding.fingerprint,
        "size": finding.size,
        "context": known.context,
        "file_lines": known.file_lines,
        "related": [{"path": path} for path in known.others],
    }


def dumps(result: Result) -> str:
    single = parts.of(result.findings)
    findings = [identity(result.project, f) | {"message": f.message} for f in single]
    document = {"version": VERSION, **state(result.project), "findings": findings}
    return json.dumps(document, indent=1) + "\n"


def caution(result: Result) -> str:
    """What to say when accepting these findings would hide a danger, or else ""."""
    count = sum(f.family == "unsafe" and f.severity > Severity.INFO for f in result.findings)
    look = "`agentdiet check --no-baseline --select unsafe`"
    return f"this accepts {counted(count, 'unsafe finding')}; look at {look}" if count else ""


def loads(document: Document) -> Before:
    if error := document.malformed:
        line = document.text.position(error.offset)[0]
        raise BadFile(document.path, line, f"not valid JSON ({error.cause}); {_ADVICE}")
    stored = document.settings
    version = stored.get("version")
    if type(version) is int and version > VERSION:
        cause = f"this baseline has version {version}, and {VERSION} is the newest known here"
        raise BadFile(document.path, 1, f"{cause}; upgrade agentdiet")
    try:
        if version != VERSION:
            raise KeyError("version")
        entries = _typed(stored["findings"], list)
        findings = [
            _known(each) for entry in entries for each in (entry, *entry.get("grouped", ()))
        ]
        totals = _totals(stored["totals"])
        return Before(document.path, findings, lambda: totals, _typed(stored["history"], bool))
    except (KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else "a value has a wrong type"
        message = f"not a baseline or a saved `agentdiet --json` report ({cause}); {_ADVICE}"
        raise BadFile(document.path, 1, message) from None


def find(project: Project) -> Before | None:
    """The repository's own baseline, if it has one."""
    if document := project.store.get(FILE):
        return document.cached(loads)
    if cause := project.store.unreadable.get(FILE):
        raise BadFile(FILE, 1, f"it {cause}")
    try:  # an ignore pattern such as *.json may keep it out of the snapshot
        return loads(Document(FILE, Text(project.snapshot.read(FILE))))
    except Unreadable:
        return None


def if_rewritten(before: Before, project: Project, earlier: Sequence[Project]) -> Before:
    """A change that writes the baseline accepts what it lists.

    Any other change is not excused by it, or a fault that was fixed could come back unseen.
    """
    document = project.store.get(FILE)
    olds = filter(None, (each.store.get(FILE) for each in earlier))
    if document is None or any(old.content == document.content for old in olds):
        return before
    return before._replace(findings=union_of([before.findings, loads(document).findings]))


def _known(entry: Any) -> KnownFinding:
    return KnownFinding(
        _typed(entry["rule"], str),
        _key(entry),
        _typed(entry["path"], str),
        SEVERITIES[entry["severity"]],
        _typed(entry["size"], int),
        _typed(entry["context"], str),
        tuple(sorted({_typed(r["path"], str) for r in entry["related"]} - {entry["path"]})),
        _typed(entry["file_lines"], int),
    )


def _key(entry: Any) -> str:
    """Up to 0.1.0, the subject of broken front matter held the YAML library's own words."""
    if f": {NOT_YAML} (" in entry.get("message", ""):
        return digest(entry["rule"], NOT_YAML)
    return str(entry["fingerprint"].partition(":")[0])


def _totals(stored: Any) -> Totals:
    agents, files = (
        {name: _typed(tokens, int) for name, tokens in stored[key].items()}
        for key in ("agents", "files")
    )
    servers = tuple((_typed(s["path"], str), _typed(s["name"], str)) for s in stored["servers"])
    return Totals(agents, files, servers)


def _typed(value: Any, kind: type) -> Any:
    if type(value) is not kind:
        raise TypeError
    return value
