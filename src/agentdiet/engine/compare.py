"""The one notion of "before": which findings are new or worse, and what grew."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from agentdiet.engine import bill
from agentdiet.engine.bill import Totals
from agentdiet.engine.check import Result, digest, fingerprinted, settled
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.budget import max_increase


class Known(NamedTuple):
    """What must be remembered of a finding to know it again."""

    rule: str
    key: str  # its fingerprint without the rank
    path: str
    severity: Severity
    size: int
    context: str  # a digest of its line


class Before(NamedTuple):
    name: str  # as in "compared with {name}"
    findings: Sequence[Known]
    totals: Callable[[], Totals]  # on demand, since counting tokens takes time
    had_history: bool = True


class Change(NamedTuple):
    name: str  # an agent's id or a file's path
    before: int
    after: int

    @property
    def growth(self) -> int:
        return self.after - self.before


class Changes(NamedTuple):
    agents: list[Change]  # every billed agent
    files: list[Change]  # those that changed, the largest change first
    servers_added: list[tuple[str, str]]
    servers_removed: list[tuple[str, str]]


class Outcome(NamedTuple):
    """A result as the formats show it."""

    result: Result
    findings: list[Finding]  # those that count: after a comparison, the new and the worse
    known: list[Finding]  # those that were there before
    before: Before | None = None

    @property
    def project(self) -> Project:
        return self.result.project

    def changes(self) -> Changes | None:
        return _changes(self.project, self.before.totals()) if self.before else None


def remembered(project: Project, finding: Finding) -> Known:
    path = finding.place.path
    document = project.library.get(path)
    line = document.text.line(finding.place.line)[:1000] if document else ""
    key = finding.fingerprint.partition(":")[0]
    return Known(finding.rule, key, path, finding.severity, finding.size, digest(line)[:8])


def as_before(name: str, result: Result) -> Before:
    findings = [remembered(result.project, finding) for finding in result.findings]
    return Before(name, findings, lambda: bill.totals(result.project))


def merged(name: str, parents: Sequence[Before]) -> Before:
    """The parents of a merge as one: what either had is not new, and growth is from the larger."""

    def totals() -> Totals:
        every = [parent.totals() for parent in parents]
        agents = {agent: max(t.agents[agent] for t in every) for agent in every[0].agents}
        servers = tuple(sorted({server for t in every for server in t.servers}))
        return Totals(agents, every[0].files, servers)

    # A fault that both parents have is one fault: only a parent's surplus is added.
    known: list[Known] = []
    for parent in parents:
        unmatched = list(known)
        for old in parent.findings:
            if old in unmatched:
                unmatched.remove(old)
            else:
                known.append(old)
    return Before(name, known, totals)


def compare(result: Result, before: Before | None) -> Outcome:
    if before is None:
        return Outcome(result, result.findings, [])
    project = result.project
    matches = _matches(project, result.findings, before.findings)
    new: list[Finding] = []
    known: list[Finding] = []
    for finding in result.findings:
        old = matches.get(finding.fingerprint)
        if finding.needs_history and not before.had_history:
            is_new = False  # the earlier run could not have seen it
        else:
            is_new = old is None or finding.severity > old.severity or finding.size > old.size
        (new if is_new else known).append(finding)
    rule = max_increase.RULE.id
    if project.config.max_increase is not None and project.config.runs(rule):
        earlier = before.totals()
        grown = max_increase.findings(project, earlier.agents, earlier.files, before.name)
        new += fingerprinted(settled(project, rule, grown))
    return Outcome(result, new, known, before)


def _matches(project: Project, findings: list[Finding], old: Sequence[Known]) -> dict[str, Known]:
    """Pair each finding with at most one old one, the surest pairs first."""
    files = project.snapshot.tree.files
    passes: tuple[Callable[[Known], object], ...] = (
        lambda known: (known.path, known.context),
        lambda known: known.path,
        lambda known: known.context,  # the line moved to another file
        lambda known: None,
    )
    waiting = {finding.fingerprint: remembered(project, finding) for finding in findings}
    left = sorted(old, key=lambda known: (known.severity, known.size))  # taken from the end
    matches = {}
    for likeness in passes:
        if likeness is passes[-1]:
            # Only a renamed file's findings may turn up anywhere, or a total that has no one place.
            left = [k for k in left if k.path not in files or k.rule.startswith("budget")]
        pool: dict[object, list[Known]] = {}
        for known in left:
            pool.setdefault((known.key, likeness(known)), []).append(known)
        for fingerprint, now in list(waiting.items()):
            if candidates := pool.get((now.key, likeness(now))):
                same = (i for i, k in enumerate(candidates) if k.severity == now.severity)
                matches[fingerprint] = candidates.pop(max(same, default=-1))
                del waiting[fingerprint]
        left = [known for candidates in pool.values() for known in candidates]
    return matches


def _changes(project: Project, before: Totals) -> Changes:
    after = bill.totals(project)
    files = [
        Change(path, before.files.get(path, 0), after.files.get(path, 0))
        for path in sorted(before.files | after.files)
        if not project.is_ignored(path)
    ]
    return Changes(
        [Change(a, before.agents.get(a, 0), after.agents[a]) for a in project.billed],
        sorted((change for change in files if change.growth), key=lambda c: -abs(c.growth)),
        sorted(set(after.servers) - set(before.servers)),
        sorted(set(before.servers) - set(after.servers)),
    )
