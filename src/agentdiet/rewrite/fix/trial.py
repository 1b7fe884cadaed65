"""Tries fixes on an overlay: each must lose nothing, raise no warning and remove its finding."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from agentdiet import mentions
from agentdiet.agents.registry import agent_titles
from agentdiet.common.errors import UserError
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.engine.check import Result
from agentdiet.findings import Edit, Finding, Fix, Place
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.fix import copies
from agentdiet.rewrite.move import moves
from agentdiet.rewrite.patch import Obstacle, Patch
from agentdiet.rewrite.proof import checks
from agentdiet.rewrite.proof.delivery import cuts
from agentdiet.rewrite.proof.harms import Claims, Harm, Proof, described
from agentdiet.rewrite.proof.result import Skipped

_NO_EFFECT = "it would not remove the finding"


class Round:
    """Fixes of one state that are applied together, so that their offsets all hold."""

    def __init__(
        self,
        project: Project,
        obstacle: Obstacle | None = None,
        agents: Sequence[str] = (),
        checks_findings: bool = True,
    ) -> None:
        self.project, self.obstacle, self.checks_findings = project, obstacle, checks_findings
        self.agents = agents or covered(project)  # those that the proof is about
        self.accepted: list[Finding] = []
        self.skipped: list[Skipped] = []
        self.patch = Patch({}, {})
        self.after = project

    def take(self, findings: Sequence[Finding]) -> None:
        """Accept or skip each, or leave it for a later round if it must wait for one accepted."""
        waiting = []
        for finding in findings:
            try:
                fix = built(self.project, fix_of(finding))
            except UserError as error:
                self.skipped.append(Skipped(finding, str(error)))
                continue
            if objection := next(patch.objections(self.project, fix, self.obstacle), ""):
                self.skipped.append(Skipped(finding, objection))
            else:
                waiting.append(finding._replace(fix=fix))
        while waiting and (batch := self._next_batch(waiting)):
            self._settle(batch)
            waiting = _without(waiting, batch)

    def _next_batch(self, waiting: list[Finding]) -> list[Finding]:
        claimed = patch.Claimed()
        for finding in self.accepted:
            claimed.take(fix_of(finding))
        stage = stage_of((self.accepted or waiting)[0])
        return [f for f in waiting if stage_of(f) == stage and claimed.take(fix_of(f))]

    def _settle(self, batch: list[Finding]) -> None:
        """Checking is the costly part, so a batch is tried whole, and halved only if need be."""
        findings = [*self.accepted, *batch]
        changes, after = self._applied(findings)
        if harms := self.proof(after, findings).harms():
            refusals = _blamed(batch, harms)
        elif self.checks_findings and (reason := _objection(self.project, after, findings)):
            # Halving cannot help with fixes for one fault that together leave it as it was.
            is_futile = reason == _NO_EFFECT and len(set(map(identity, batch))) == 1
            refusals = [Skipped(finding, reason) for finding in batch if is_futile or not batch[1:]]
        else:
            self.accepted, self.patch, self.after = findings, changes, after
            return
        self.skipped += refusals
        rest = _without(batch, (skipped.finding for skipped in refusals))
        half = 0 if refusals else len(rest) // 2
        for part in filter(None, (rest[:half], rest[half:])):
            self._settle(part)

    def place_before(self, place: Place) -> Place:
        """Where a place in the text after this round was before it."""
        if place.path not in self.patch.changes:
            return place
        path = next(
            (old for old, new in self.patch.renames.items() if new == place.path), place.path
        )
        old, new = self.project.store.get(path), self.after.store.get(place.path)
        if old is None or new is None:
            return place
        offset = new.text.line_span(place.line).start + place.column - 1
        for _, start, end, text in self._edits.get(path, ()):
            if offset < start + len(text):
                offset = min(offset, start)
                break
            offset += end - start - len(text)
        return old.place(Span(offset, offset))

    @cached_property
    def _edits(self) -> dict[str, list[Edit]]:
        edits = {edit for finding in self.accepted for edit in fix_of(finding).edits}
        return group_by(sorted(edits), lambda edit: edit.path)

    def harmless_alone(self) -> list[Finding]:
        """The accepted fixes that need no other. Among others, a fix may have relied on one."""
        if len(self.accepted) < 2:
            return self.accepted
        # Corrections of words bear on each other only through size limits. Where they all change
        # sizes the same way, and no limit is passed before or after, one proof holds for each.
        groups = group_by(self.accepted, lambda found: _size_change(self.project, fix_of(found)))
        harmless = []
        for change, group in groups.items():
            if change is not None and self._changes_only_words(group):
                harmless += group
            else:
                harmless += [finding for finding in group if self._is_harmless([finding])]
        return harmless

    def _is_harmless(self, findings: list[Finding], after: Project | None = None) -> bool:
        after = after or self._applied(findings)[1]
        return not self.proof(after, findings).harms()

    def proof(self, after: Project, findings: list[Finding]) -> Proof:
        return Proof(self.project, after, Claims.of(self.project, findings), self.agents)

    def _changes_only_words(self, findings: list[Finding]) -> bool:
        _, after = self._applied(findings)
        old, new = ([state.loaders[a] for a in self.agents] for state in (self.project, after))
        is_cut = any(map(cuts, old + new))
        was, now = (
            [load._replace(spans=(), via_span=None) for loader in loaders for load in loader.loads]
            for loaders in (old, new)
        )
        return not is_cut and was == now and self._is_harmless(findings, after)

    def _applied(self, findings: list[Finding]) -> tuple[Patch, Project]:
        changes = patch.of(self.project, map(fix_of, findings))
        return changes, patch.applied(self.project, changes)


def built(project: Project, fix: Fix) -> Fix:
    """The edits of a fix that a rule has only named. Raises `UserError` if there are none."""
    if fix.move:
        fix = moves.fix(project, [fix.move])._replace(move=fix.move, command=fix.command)
    if fix.removes:
        fix = copies.as_edits(project, fix)
    return patch.completed(project, fix)


def _size_change(project: Project, fix: Fix) -> int | None:
    """1, 0 or -1 for a fix that only makes words longer, as long or shorter; else None."""
    if not fix.corrects or fix.trims or fix.imports or fix.rescopes or fix.renames or fix.new_files:
        return None
    signs = set()
    for edit in fix.edits:
        document = project.store[edit.path]
        old = document.content[edit.start : edit.end]
        if edit.start < document.front.end or "\n" in old + edit.text:
            return None
        for size in (len, lambda text: len(text.encode(errors="replace"))):
            signs.add((size(edit.text) > size(old)) - (size(edit.text) < size(old)))
    return signs.pop() if len(signs) == 1 else None


def _blamed(batch: list[Finding], harms: list[Harm]) -> list[Skipped]:
    """The fixes that are sure to be the cause of some harm."""
    if not batch[1:]:
        return [_skip_reason(batch[0], harms)]
    editors = Counter(path for finding in batch for path in patch.existing(fix_of(finding)))
    by_path = group_by((harm for harm in harms if editors[harm.path] == 1), lambda harm: harm.path)
    caused = (
        (finding, [h for path in patch.existing(fix_of(finding)) for h in by_path.get(path, ())])
        for finding in batch
    )
    return [_skip_reason(finding, own) for finding, own in caused if own]


def _skip_reason(finding: Finding, harms: list[Harm]) -> Skipped:
    agents = tuple(dict.fromkeys(harm.agent for harm in harms if harm.agent))
    return Skipped(finding, described(harms), agents)


def covered(project: Project) -> tuple[str, ...]:
    """The agents that the proof is about, those in use first."""
    others = () if project.config.agents else project.checked_agents
    return tuple(dict.fromkeys((*project.in_use, *others)))


def proposals(project: Project, with_moves: bool) -> list[Finding]:
    """The findings with a fix, of the rules that this run asks for."""
    results = [
        project.cached(checks.guarded),
        *([project.cached(checks.advised)] if with_moves else []),
    ]
    found = {f.fingerprint: f for result in results for f in result.findings if f.fix}
    return [finding for finding in found.values() if project.config.runs(finding.rule)]


def _without(findings: list[Finding], others: Iterable[Finding]) -> list[Finding]:
    taken = set(map(id, others))
    return [finding for finding in findings if id(finding) not in taken]


def _objection(before: Project, after: Project, findings: list[Finding]) -> str:
    """A clause on what `check` would hold against fixes that harm no agent; "" if nothing."""
    base, result = before.cached(checks.guarded), after.cached(checks.guarded)
    return (
        _unloaded_import(before, after, findings)
        or _dead_link(before, after, findings)
        or checks.worsening(base, _what_counts(result, findings))
        or _why_no_effect(base, result, findings)
    )


def _unloaded_import(before: Project, after: Project, findings: list[Finding]) -> str:
    for finding in findings:
        for path in fix_of(finding).imports:
            readers = after.agents_of(after.snapshot.resolve(path) or path)
            waiting = (agent for agent in finding.agents if agent in before.counted_agents)
            if missing := [agent for agent in waiting if agent not in readers]:
                return f"{agent_titles(missing)} would still not load {path}"
    return ""


def _dead_link(before: Project, after: Project, findings: list[Finding]) -> str:
    renames = dict(rename for finding in findings for rename in fix_of(finding).renames)
    wanted = Counter(link for finding in findings for link in fix_of(finding).links)
    for (holder, path), count in wanted.items():
        had = before.cached(_reference_counts, holder)[path]
        if after.cached(_reference_counts, renames.get(holder, holder))[path] < had + count:
            return f"the corrected reference would not lead to {path}"
    return ""


def _reference_counts(project: Project, holder: str) -> Counter[str]:
    return Counter(target.path for target in mentions.targets(project, project.store[holder]))


def _what_counts(result: Result, findings: list[Finding]) -> Result:
    """A reader's correction must reach every copy of a line, even if they then count as copies."""
    if any(finding.family != "review" for finding in findings):
        return result
    return result._replace(findings=[f for f in result.findings if f.family != "duplicate"])


def _why_no_effect(base: Result, result: Result, findings: list[Finding]) -> str:
    """A fix that leaves its finding as it was would be applied again on every run."""
    before, after = _weights(base), _weights(result)
    is_futile = any(after[key] >= (before[key] or 1) for key in map(identity, findings))
    return _NO_EFFECT if is_futile else ""


def _weights(result: Result) -> Counter[object]:
    weights = Counter[object]()
    for finding in result.findings:
        weights[identity(finding)] += 1 + finding.size if finding.fix else 0
    return weights


def stage_of(finding: Finding) -> int:
    """Corrections come first, since they decide what is loaded; then copies go; then text moves."""
    fix = fix_of(finding)
    return 2 if fix.command else int(fix.trims)


def identity(finding: Finding) -> tuple[str, ...]:
    return finding.rule, finding.subject, finding.place.path


def fix_of(finding: Finding) -> Fix:
    assert finding.fix
    return finding.fix
