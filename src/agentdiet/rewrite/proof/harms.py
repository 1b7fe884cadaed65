"""What an edit of ours would do to an agent, beyond what the edit declares."""

import bisect
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from agentdiet.agents.model import Load, Tier
from agentdiet.agents.registry import AGENTS, agent_titles
from agentdiet.common import wording
from agentdiet.common.groups import group_by
from agentdiet.documents import passages
from agentdiet.engine.check import variant
from agentdiet.findings import Deferral, Edit, Finding, Fix
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.proof.delivery import AgentText, Delivery, State
from agentdiet.rewrite.proof.tracing import Trace, TraceKind, Tracer
from agentdiet.rewrite.text import anchors

_A_LINE = 60  # characters; an import that adds a title or so to what was sent twice costs nothing
_TWICE = "then be sent the same text twice"


class Harm(NamedTuple):
    agent: str  # "" if it is no one agent's
    what: str  # completes "{agent} would ..."
    path: str = ""  # the file whose own edits caused it, where no other fix had a part
    cause: Deferral | None = None  # the text that was to move, if the harm is to that


class Claims:
    """What an edit does on purpose. It may do nothing else to any passage."""

    def __init__(self, touched: Iterable[str] = ()) -> None:
        self.touched = set(touched)
        self.renames: dict[str, str] = {}
        self.corrections: dict[str, list[Edit]] = {}  # the new words stand for the old
        self.rescoped: dict[str, set[str]] = {}  # by file, the agents that may get it less often
        self.deferrals: list[Deferral] = []
        self.dropped: list[Deferral] = []  # text that the user has asked to delete
        self.removes_copies = False  # and does nothing else
        self.joins_texts = False  # so a passage may come below another version of a paragraph

    @classmethod
    def of(cls, before: Project, findings: Sequence[Finding]) -> "Claims":
        claims = cls()
        claims.removes_copies = all(finding.fix and finding.fix.trims for finding in findings)
        for finding in findings:
            assert finding.fix
            claims.add(before, finding.fix, finding.agents)
        return claims

    def add(self, before: Project, fix: Fix, misreaders: Iterable[str]) -> None:
        """`misreaders` are the agents for which a corrected header changes when a file loads."""
        self.deferrals += fix.defers
        self.renames.update(fix.renames)
        self.touched.update(patch.existing(fix))
        rescoped = list(fix.imports) if fix.rescopes else []
        for edit in (
            fix.edits if fix.corrects or fix.rescopes else set(fix.edits) & {*fix.rewordings}
        ):
            known = self.corrections.setdefault(edit.path, [])
            if edit not in known:
                bisect.insort(known, edit)
            is_new_header = not edit.start and edit.text.startswith("---\n")
            if is_new_header or edit.start < before.store[edit.path].front.end:
                rescoped.append(edit.path)
        for path in rescoped:
            self.rescoped.setdefault(path, set()).update(misreaders)


class Proof(NamedTuple):
    before: Project
    after: Project
    claims: Claims
    agents: Sequence[str]  # those that must come to no harm

    def harms(self) -> list[Harm]:
        """Here, and in a clone that lacks this one's untracked files."""
        before, after, claims, agents = self
        if found := _harms(*self):
            return found
        for link in anchors.broken(before, after, claims.touched):
            return [Harm("", f"{link.description}, would be gone", link.path)]
        read = {*before.store.documents, *after.store.documents, *before.snapshot.tree.links}
        untracked = sorted(before.snapshot.tree.untracked.intersection(read) - claims.touched)
        if not untracked:
            return []
        old, new = (variant(p, p.snapshot.overlay(dict.fromkeys(untracked))) for p in self[:2])
        why = f" in every other clone, because git does not track {wording.listed(untracked, 3)}"
        return [harm._replace(what=harm.what + why) for harm in _harms(old, new, claims, agents)]

    def tracers(self) -> list[Tracer]:
        """For each agent, started at the root."""
        old = State(self.before, self.after, self.claims.corrections)
        new = State(self.after, self.before)
        return [Tracer(AgentText(old, agent), AgentText(new, agent)) for agent in self.agents]

    def losers(self, known: Collection[str] = ()) -> list[str]:
        """The other supported agents that would lose text, besides those `known` to."""
        others = [agent for agent in AGENTS if agent not in (*self.agents, *known)]
        found = _harms(self.before, self.after, self.claims, others)
        return list(dict.fromkeys(harm.agent for harm in found if harm.what != _TWICE))


def described(harms: Sequence[Harm]) -> str:
    """A clause on the first harm, which names every agent that has one."""
    if not harms[0].agent:
        return harms[0].what
    alike = [harm.agent for harm in harms if harm.what == harms[0].what]
    said = f"{agent_titles(alike)} would {harms[0].what}"
    others = list(dict.fromkeys(harm.agent for harm in harms if harm.agent not in alike))
    return said + f"; {agent_titles(others)} would be worse off too" * bool(others)


def _harms(before: Project, after: Project, claims: Claims, agents: Iterable[str]) -> list[Harm]:
    """For each agent, started at the root or in the folder of a changed file."""
    old, new = State(before, after, claims.corrections), State(after, before)
    folders = {x.scope.folder for path in claims.touched for x in before.readers.get(path, ())}
    # The edit changes these, so they cannot be left out to see what another clone gets.
    personal = before.snapshot.tree.untracked & claims.touched
    proven: dict[object, list[Harm]] = {}

    def started_in(folder: str, agent: str) -> list[Harm]:
        was = AgentText(old, agent, folder)
        if folder and claims.touched.isdisjoint(was.by_path):
            return []
        now = AgentText(new, agent, folder)
        misread = tuple(agent in misreaders for misreaders in claims.rescoped.values())
        key = was.outline, now.outline, misread, folder
        if key not in proven:
            tracer = Tracer(was, now, claims.renames, personal)
            proven[key] = list(_to_one(tracer, claims, folder))
        return [harm._replace(agent=agent) for harm in proven[key]]

    found: dict[object, Harm] = {}
    for agent in agents:
        for folder in sorted({"", *folders}):
            for harm in started_in(folder, agent):
                found.setdefault((agent, harm.path, harm.cause), harm)
        if claims.removes_copies:
            had, has = _sent_twice(before, agent), _sent_twice(after, agent)
            if has - had > max(_A_LINE, had // 10):
                found[agent] = Harm(agent, _TWICE)
    return list(found.values())


def _to_one(tracer: Tracer, claims: Claims, folder: str) -> Iterator[Harm]:
    where = f", when started in {folder}," if folder else ""

    def deferral_of(old: Delivery) -> Deferral | None:
        return _allowance(tracer, claims.deferrals, old.load, old.passage.span.start)

    def may_defer(old: Delivery) -> bool:
        is_misread = old.load.agent in claims.rescoped.get(old.load.path, ())
        return not old.load.entry and (is_misread or deferral_of(old) is not None)

    for load in tracer.changed_loads():
        traces = tracer.traces(load, may_defer)
        harmful = (trace for trace in traces if not _is_harmless(tracer, claims, trace))
        for cause, lost in group_by(harmful, lambda trace: deferral_of(trace.old)).items():
            first = max(lost[:3], key=lambda trace: len(trace.old.text))
            is_alone = not load.entry and not _is_in_other_edits(tracer, claims, lost[0])
            what = _what(first, len(lost) - 1, where) + _limit(tracer, first.old)
            yield Harm(load.agent, what, load.path * is_alone, cause)


def _what(trace: Trace, others: int, where: str) -> str:
    old, new = trace.old, trace.new
    if old.load.entry:
        return f"lose{where} the listing entry of {old.load.path}"
    more = f" and {wording.counted(others, 'more passage')}" * bool(others)
    written = passages.as_written(old.document, old.passage)
    text = f'"{wording.shortened(written, 50)}"{more} of {old.load.path}'
    if trace.kind is TraceKind.REGROUPED and new:
        return f"get{where} {text} with another meaning: {new.difference(old)}"
    return f"lose{where} {text}"


def _limit(tracer: Tracer, old: Delivery) -> str:
    """A clause on the size limit, if the passage is still in its file and lies past that."""
    reason, now = tracer.new.cuts.get(old.load.path), tracer.new.project.store.get(old.load.path)
    if not (reason and now):
        return ""
    end = max((x.spans[-1].end for x in tracer.new.by_path.get(now.path, ()) if x.spans), default=0)
    is_past = any(p.span.end > end for p in now.cached(passages.by_text).get(old.passage.text, ()))
    return f", which would lie past its size limit: {reason}" if is_past else ""


def _is_harmless(tracer: Tracer, claims: Claims, trace: Trace) -> bool:
    kind, old, new = trace
    load = old.load
    if load.entry and load.path in {*claims.corrections, *claims.renames}:
        loads = tracer.new.by_path.get(claims.renames.get(load.path, load.path), ())
        return any(each.entry for each in loads)
    if old.passage.span.end <= old.document.front.end and load.path in claims.rescoped:
        return True  # a header that was sent as text, and now works
    if kind is TraceKind.COVERED and new:
        # Any paragraph above the copy may limit it, in words that we cannot judge.
        return claims.joins_texts or new.passage.after in ("", old.passage.after)
    return is_dropped(tracer, claims, old) or _is_deferred_on_purpose(tracer, claims, trace)


def _is_deferred_on_purpose(tracer: Tracer, claims: Claims, trace: Trace) -> bool:
    kind, old, new = trace
    load = old.load
    deferral = _allowance(tracer, claims.deferrals, load, old.passage.span.start)
    if kind is TraceKind.REGROUPED and deferral:
        again = tracer.trace(old._replace(context=old.context.loosened(deferral.headings)))
        return not again.kind.is_loss
    if kind is not TraceKind.DEFERRED or new is None:
        return False
    misreaders = claims.rescoped.get(load.path)
    is_rescoped = misreaders is not None and (load.agent in misreaders or new.load.scope.globs)
    return bool(deferral or is_rescoped)


def is_dropped(tracer: Tracer, claims: Claims, old: Delivery) -> bool:
    return _allowance(tracer, claims.dropped, old.load, old.passage.span.start) is not None


def _allowance(tracer: Tracer, among: list[Deferral], load: Load, offset: int) -> Deferral | None:
    """The one that holds a place, or else the import that brings its file."""
    shifted = tracer.old.state.offset
    for each in among:
        is_here = each.path == load.path and shifted(each.path, each.start) <= offset
        if is_here and offset < shifted(each.path, each.end):
            return each
    importer = tracer.old.importer(load)
    if importer is None or load.via_span is None:
        return None
    return _allowance(tracer, among, importer, shifted(load.via, load.via_span.start))


def _is_in_other_edits(tracer: Tracer, claims: Claims, trace: Trace) -> bool:
    """Whether another changed file had a text, so that another fix may have taken it away."""
    others = claims.touched - {trace.old.load.path}
    return any(tracer.old.index(path).copies(trace.old) for path in others)


def _sent_twice(project: Project, agent: str) -> int:
    """The characters of every turn that are in passages which were already sent."""
    counts = Counter(
        passage.text
        for load in project.loaders[agent].loads
        if load.tier is Tier.ALWAYS
        for span in load.spans
        for passage in passages.within(project.store[load.path], *span)
    )
    return sum(len(text) * (count - 1) for text, count in counts.items())
