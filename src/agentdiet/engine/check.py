"""The one analysis behind every interface."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from agentdiet import config as configuration
from agentdiet.agents.model import Tier
from agentdiet.common.errors import BadFile
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore, is_sample
from agentdiet.engine import gaps, generated, parts, suppress
from agentdiet.findings import Finding, Place, Severity
from agentdiet.project import Project
from agentdiet.rules import RULES, SELECTORS, is_called_for, verdicts
from agentdiet.snapshot.view import Gap, Snapshot

UNUSED_SUPPRESSION = "misconfigured/unused-suppression"
_EDITED_COPY = "contradiction/edited-copy"
# A submodule's text is about another project. Only what it does to agents here is our concern.
_REPORTED_IN_SUBMODULES = ("budget", "size-limit", "misconfigured", "unsafe")
# A template's instructions take effect in the projects that are made from it, not where it lies.
_REPORTED_IN_SAMPLES = (
    "budget",
    "unsafe",
    "review",
    "size-limit/unchecked",
    "misconfigured/unreadable",
    UNUSED_SUPPRESSION,
)

Earlier = Callable[[], Sequence[DocumentStore]]


class Options(NamedTuple):
    """What an interface sets on top of the repository's own config."""

    config: Document | None = None  # read in place of the repository's
    overrides: Mapping[str, Any] = {}  # fields of `Config`
    baseline_file: str | None = None  # compared with in place of the repository's baseline
    use_baseline: bool = True
    use_cache: bool = False
    min_severity: Severity | None = None  # lesser findings may be missed or wrongly called new


class Result(NamedTuple):
    project: Project
    findings: list[Finding]  # in the order of their places
    suppressed: int = 0
    crashes: tuple[str, ...] = ()  # one message for each rule that failed
    gaps: tuple[Gap, ...] = ()


def open_project(
    snapshot: Snapshot, options: Options | None = None, known: Mapping[str, Document] | None = None
) -> Project:
    """Documents in `known`, from an earlier project's store, are not parsed again."""
    store, options = DocumentStore(snapshot, known), options or Options()
    config = configuration.load(store, SELECTORS, options.config)
    for name in config.languages:
        from agentdiet.rules.non_english import languages

        if cause := languages.why_unknown(name):
            document = options.config or store[config.path]
            raise BadFile(config.path, document.place(document.span_of(name)).line, cause)
    return Project(store, config._replace(**options.overrides))


def variant(project: Project, snapshot: Snapshot) -> Project:
    """Another state of the same repository, judged by the same config."""
    return Project(DocumentStore(snapshot, project.store.documents), project.config)


def without_rules_below(project: Project, least: Severity) -> Project:
    config = project.config
    lesser = [r.id for r in RULES.values() if (_configured(project, r.id) or r.severity) < least]
    return Project(project.store, config._replace(ignore=(*config.ignore, *lesser)))


def _configured(project: Project, rule: str) -> Severity | None:
    return project.config.severities.get(project.config.setting(rule) or "")


def check(project: Project, earlier: Earlier | None = None) -> Result:
    """`earlier` opens the commits that a change starts from, if it is a change that is checked."""
    found: list[Finding] = []
    crashes = []
    for rule in filter(project.config.runs, sorted(RULES, key=_waits_for_git)):
        try:
            found += finalized(project, rule, _findings(project, rule, earlier))
        except Exception as error:  # one rule's bug must not silence the others
            crashes.append(_crash(rule, error))
    kept, unused = suppress.apply(project, found)
    suppressed = len(parts.of(found)) - len(parts.of(kept))
    if unused and project.config.runs(UNUSED_SUPPRESSION) and not crashes:
        from agentdiet.rules.misconfigured import unused_suppression

        kept += finalized(project, UNUSED_SUPPRESSION, unused_suppression.findings(unused))
    return Result(project, fingerprinted(kept), suppressed, tuple(crashes), gaps.find(project))


def _findings(project: Project, rule: str, earlier: Earlier | None) -> Iterable[Finding]:
    if rule == _EDITED_COPY and earlier:
        from agentdiet.rules.contradiction import edited_copy

        return edited_copy.findings(project, earlier)
    find = RULES[rule].check if is_called_for(project, rule) else None
    return find(project) if find else ()


def leads(project: Project) -> list[Finding]:
    """What the rules could not settle, and a reader can. `check` shows only some, as `info`."""
    found = [
        finding
        for rule in RULES.values()
        if rule.observe and project.config.runs(rule.id)
        for finding in finalized(project, rule.id, verdicts.leads(rule.observe(project)))
    ]
    return sorted(suppress.apply(project, found)[0], key=lambda finding: finding.place)


def _waits_for_git(rule: str) -> tuple[bool, bool]:
    """Git needs time to find the deleted files, so the rules that ask for them run last."""
    is_late = rule.startswith("stale-reference/")
    return is_late, is_late and rule != "stale-reference/symbol"


def finalized(project: Project, rule: str, findings: Iterable[Finding]) -> list[Finding]:
    """A rule's findings with their id and final severity, without those in ignored files."""
    kept: dict[object, Finding] = {}
    reported = generated.reported_once(project, rule, findings)
    for finding in parts.where(reported, partial(_is_reported, project, rule)):
        kept.setdefault((finding.place, finding.subject), _final(project, rule, finding))
    return list(kept.values())


def _is_reported(project: Project, rule: str, finding: Finding) -> bool:
    path = finding.place.path
    if project.is_ignored(path) or suppress.is_off_in(project.config, path, rule):
        return False
    if is_sample(path) and not rule.startswith(_REPORTED_IN_SAMPLES):
        return any(load.tier is Tier.ALWAYS for load in project.readers.get(path, ()))
    if finding.place.line < project.first_line(path):
        return False
    in_submodule = project.snapshot.tree.is_in_submodule(path)
    return not in_submodule or rule.startswith(_REPORTED_IN_SUBMODULES)


def _final(project: Project, rule: str, finding: Finding) -> Finding:
    if finding.fix and any(map(project.snapshot.tree.is_in_submodule, finding.fix.paths)):
        finding = finding._replace(fix=None)
    agents = finding.agents or project.agents_of(finding.place.path)
    severity = _configured(project, rule) or finding.severity
    is_for_others = agents and project.in_use and set(project.in_use).isdisjoint(agents)
    # A leaked key is a leak whichever agent reads the file.
    if is_for_others and not rule.startswith("unsafe"):
        severity = Severity.INFO
    # A file's places are weighed together, so leaving one out does not play down the others.
    weighed = (
        part._replace(severity=finding.severity) if part.place.path == finding.place.path else part
        for part in finding.parts
    )
    final_parts = tuple(_final(project, rule, part) for part in weighed)
    return finding._replace(rule=rule, agents=agents, severity=severity, parts=final_parts)


def digest(*parts: str) -> str:
    text = "\0".join(" ".join(part.split()) for part in parts)
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


def fingerprinted(findings: Iterable[Finding]) -> list[Finding]:
    """In order, each named by its rule and subject, and by its rank among equal ones."""
    seen: Counter[str] = Counter()

    def next_of(finding: Finding) -> str:
        key = digest(finding.rule, finding.subject)
        seen[key] += 1
        return f"{key}:{seen[key]}"

    def with_named_parts(whole: Finding) -> Finding:
        """Their ranks follow those of all whole findings, which so stay as they are stored."""
        named = (part._replace(fingerprint=next_of(whole)) for part in whole.parts)
        return whole._replace(parts=tuple(named))

    ordered = sorted(findings, key=lambda f: (f.place, f.rule, f.subject))
    wholes = [finding._replace(fingerprint=next_of(finding)) for finding in ordered]
    return [with_named_parts(whole) if whole.parts else whole for whole in wholes]


def by_weight(findings: Iterable[Finding]) -> list[Finding]:
    """The most severe first. Of equals, what is broken; but of advice, the largest savings."""

    def weight(found: Finding) -> tuple[int, bool, int, Place]:
        is_only_costly = found.saving > 0 and found.severity > Severity.INFO
        return -found.severity, is_only_costly, -found.saving, found.place

    return sorted(findings, key=weight)


def _crash(rule: str, error: Exception) -> str:
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = frame.filename.replace("\\", "/").rpartition("agentdiet/")[2]
    return (
        f"rule {rule} crashed with {type(error).__name__} at {where}:{frame.lineno}. "
        f"This is a bug in agentdiet; --ignore {rule} gets past it"
    )
