"""Compares two states: which findings are new or worse, and what grew."""

import functools
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.engine import parts, token_usage
from agentdiet.engine.check import Result, digest, finalized, fingerprinted
from agentdiet.engine.grouping import grouped
from agentdiet.engine.token_usage import Totals
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import RULES, recurring

MAX_INCREASE = "budget/max-increase"
# Fixing a few links in a file that is cut pushes more past the cut, but must not be stopped.
_REWORDING_BYTES = 500
# These are faults of a file, so the same line in another file is another fault.
_OF_A_FILE = ("misconfigured", "size-limit")


class KnownFinding(NamedTuple):
    """What must be remembered of a finding to recognise it."""

    rule: str
    key: str  # its fingerprint without the rank
    path: str
    severity: Severity
    size: int
    context: str  # a digest of its line
    others: tuple[str, ...]  # the files of its related places
    file_lines: int


class Before(NamedTuple):
    name: str  # as in "compared with {name}"
    findings: Sequence[KnownFinding]
    totals: Callable[[], Totals]  # on demand, since counting tokens takes time
    had_history: bool = True
    project: Project | None = None  # if it is one state of the repository


class Change(NamedTuple):
    name: str  # an agent's id or a file's path
    before: int
    after: int

    @property
    def growth(self) -> int:
        return self.after - self.before


class Changes(NamedTuple):
    agents: list[Change]  # every counted agent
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

    def within(self, wanted: Collection[str]) -> "Outcome":
        """Only the findings that have a place in one of these files or folders."""
        real = {*wanted, *filter(None, map(self.project.snapshot.resolve, wanted))}

        def touches(finding: Finding) -> bool:
            places = (finding.place, *(related.place for related in finding.related))
            return any(not real.isdisjoint(paths.lineage(place.path)) for place in places)

        findings, known = (list(filter(touches, each)) for each in (self.findings, self.known))
        return self._replace(findings=findings, known=known)


def remembered(project: Project, finding: Finding) -> KnownFinding:
    path = finding.place.path
    document = project.store.get(path)
    line = document.text.line(finding.place.line)[:1000] if document else ""
    key = finding.fingerprint.partition(":")[0]
    others = tuple(sorted({related.place.path for related in finding.related} - {path}))
    context, lines = digest(line)[:8], document.text.line_count if document else 0
    return KnownFinding(
        finding.rule, key, path, finding.severity, finding.size, context, others, lines
    )


def as_before(name: str, result: Result) -> Before:
    findings = [remembered(result.project, finding) for finding in parts.of(result.findings)]
    totals = functools.cache(lambda: token_usage.totals(result.project))
    return Before(name, findings, totals, project=result.project)


def merged(name: str, parents: Sequence[Before], fork: Callable[[], Totals | None]) -> Before:
    """The parents of a merge as one: neither the faults nor the growth of any of them is new.

    `fork` gives the totals of the commit where they branched.
    """
    if len(parents) == 1:
        return parents[0]

    def totals() -> Totals:
        every, start = [parent.totals() for parent in parents], fork()
        return Totals(
            _expected([each.agents for each in every], start.agents if start else None),
            _expected([each.files for each in every], start.files if start else None),
            tuple(sorted({server for each in every for server in each.servers})),
        )

    return Before(name, union_of([parent.findings for parent in parents]), functools.cache(totals))


def _expected(sides: list[dict[str, int]], start: dict[str, int] | None) -> dict[str, int]:
    """The sizes that a merge has when it adds nothing of its own."""
    expected = {}
    for name in sorted(set().union(*sides)):
        sizes = [side.get(name, 0) for side in sides]
        origin = max(sizes) if start is None else start.get(name, 0)
        expected[name] = origin + sum(max(0, size - origin) for size in sizes)
    return expected


def union_of(sides: Sequence[Sequence[KnownFinding]]) -> list[KnownFinding]:
    """A fault that several sides have is one fault, as bad as it is on the worst of them."""
    groups: dict[tuple[str, str], list[list[KnownFinding]]] = {}
    for index, side in enumerate(sides):
        for known in side:
            groups.setdefault((known.key, known.path), [[] for _ in sides])[index].append(known)
    union = []
    for group in groups.values():
        copies: Counter[str] = Counter()
        for side in group:
            copies |= Counter(known.context for known in side)
        every = [known for side in group for known in side]
        worst = every[0]._replace(
            severity=max(known.severity for known in every),
            size=max(known.size for known in every),
            file_lines=max(known.file_lines for known in every),
            others=tuple(sorted({path for known in every for path in known.others})),
        )
        union += [worst._replace(context=context) for context in copies.elements()]
    return union


def compare(result: Result, before: Before | None) -> Outcome:
    if before is None:
        return Outcome(result, grouped(result.findings), [])
    project = result.project
    matched = _still_known(project, result.findings, before.findings)

    def is_known(part: Finding) -> bool:
        return part.fingerprint in matched or (part.needs_history and not before.had_history)

    known = parts.where(result.findings, is_known)
    new = parts.where(result.findings, lambda part: not is_known(part))
    if project.config.max_increase is not None and project.config.runs(MAX_INCREASE):
        from agentdiet.rules.budget import max_increase

        earlier = before.totals()
        grown = max_increase.findings(project, earlier.agents, earlier.files, before.name)
        new += fingerprinted(finalized(project, MAX_INCREASE, grown))
    return Outcome(result, grouped(new), grouped(known), before)


def _still_known(project: Project, found: list[Finding], old: Sequence[KnownFinding]) -> set[str]:
    """The fingerprints of the findings and parts that were there before, and are no worse."""
    worst_first = sorted(parts.of(found), key=lambda finding: (-finding.severity, -finding.size))
    now = {finding.fingerprint: remembered(project, finding) for finding in worst_first}
    pairs = _pairs(project, now, old)
    matched = {name for name, index in pairs.items() if _is_no_worse(now[name], old[index])}
    # A saved report has one entry for all the parts of a finding, and a finding without parts may
    # fall apart as it is fixed. In the files that the entry names, they may be as large as it was.
    needed = {name: max(known.size, 1) for name, known in now.items()}
    needed |= {part.fingerprint: part.size for finding in found for part in finding.parts}
    room = [max(known.size, 1) for known in old]
    for name, index in pairs.items():
        room[index] -= needed[name]
    spanning = _by_file(old)
    for name, new in now.items():
        indexes = (*spanning.get((new.key, new.path), ()), *spanning.get((new.key, ""), ()))
        for index in () if name in pairs else indexes:
            if new.severity <= old[index].severity and needed[name] <= room[index]:
                room[index] -= needed[name]
                matched.add(name)
                break
    return matched


def _by_file(old: Sequence[KnownFinding]) -> dict[tuple[str, str], list[int]]:
    """By key and each file that they name. One whose list of files was cut is also under ""."""
    found: dict[tuple[str, str], list[int]] = {}
    for index, known in enumerate(old):
        is_cut = len(known.others) >= recurring.MAX_RELATED
        for path in (known.path, *known.others, *[""] * is_cut):
            found.setdefault((known.key, path), []).append(index)
    return found


def _is_no_worse(now: KnownFinding, old: KnownFinding) -> bool:
    # A cut that only some sessions meet would otherwise stop every edit of the files above it.
    if now.rule == "size-limit/cut" and now.severity == old.severity == Severity.WARNING:
        return len(now.others) <= len(old.others)
    has_spread = now.file_lines > old.file_lines or len(now.others) > len(old.others)
    is_reworded = RULES[now.rule].sized_in_bytes and not has_spread
    return now.severity <= old.severity and now.size <= old.size + is_reworded * _REWORDING_BYTES


def _pairs(
    project: Project, now: dict[str, KnownFinding], old: Sequence[KnownFinding]
) -> dict[str, int]:
    """Give each finding the index of at most one old one, the surest pairs first."""
    passes: tuple[Callable[[KnownFinding], object], ...] = (
        lambda known: (known.path, known.context),
        lambda known: known.path,
        _wherever,
    )
    pairs: dict[str, int] = {}
    left = sorted(range(len(old)), key=lambda i: (old[i].severity, old[i].size))
    for similarity in passes:
        pools: dict[object, list[int]] = {}
        for index in left:
            pools.setdefault((old[index].key, similarity(old[index])), []).append(index)
        # `now` has the worst first, and each takes the worst that is left.
        for name, found in now.items():
            if name not in pairs and (pool := pools.get((found.key, similarity(found)))):
                pairs[name] = pool.pop()
        taken = set(pairs.values())
        left = [index for index in left if index not in taken]
    unpaired = {name: found for name, found in now.items() if name not in pairs}
    return pairs | _renamed_pairs(project, unpaired, {index: old[index] for index in left})


def _wherever(known: KnownFinding) -> object:
    """A line may move to another file, and a total has no one place."""
    if known.rule.startswith("budget"):
        return None
    return (known.path,) if known.rule.startswith(_OF_A_FILE) else known.context


def _renamed_pairs(
    project: Project, now: dict[str, KnownFinding], old: dict[int, KnownFinding]
) -> dict[str, int]:
    keys, files = {found.key for found in now.values()}, project.snapshot.tree.files
    gone = {i: known for i, known in old.items() if known.key in keys and known.path not in files}
    successors = _successors(project, {known.path for known in gone.values()}) if gone else {}

    def is_renamed(was: KnownFinding, found: KnownFinding) -> bool:
        if was.path.rpartition(".")[0] == found.path.rpartition(".")[0] != "":
            return True
        if was.path in successors and found.path not in project.snapshot.tree.untracked:
            return successors[was.path] == found.path
        return was.file_lines == found.file_lines or paths.name(was.path) == paths.name(found.path)

    pairs = {}
    for name, found in now.items():
        for index, was in reversed(gone.items()):
            if was.key == found.key and is_renamed(was, found):
                pairs[name] = index
                del gone[index]
                break
    return pairs


def _successors(project: Project, gone: Collection[str]) -> dict[str, str]:
    """For the files that git saw go, the new path of each, or "" if it was deleted."""
    history = project.snapshot.history
    deleted = history.deleted_files([document.path for document in project.documents])
    last = (next((f for f in deleted.containing(path) if f.path == path), None) for path in gone)
    files = list(filter(None, last))
    renamed = history.successors(files)
    return {file.path: renamed.get(file, "") for file in files}


def _changes(project: Project, before: Totals) -> Changes:
    after = token_usage.totals(project)
    files = [
        Change(path, before.files.get(path, 0), after.files.get(path, 0))
        for path in sorted(before.files | after.files)
        if not project.is_ignored(path)
    ]
    return Changes(
        [Change(a, before.agents.get(a, 0), after.agents[a]) for a in project.counted_agents],
        sorted((change for change in files if change.growth), key=lambda c: -abs(c.growth)),
        sorted(set(after.servers) - set(before.servers)),
        sorted(set(before.servers) - set(after.servers)),
    )
