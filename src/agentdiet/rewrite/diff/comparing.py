"""Compares two states for several agents, and groups the changes for a reader."""

from collections.abc import Iterable, Iterator

from agentdiet import config
from agentdiet.agents.model import Scope, Tier
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.common.groups import runs
from agentdiet.documents import passages
from agentdiet.engine import gaps
from agentdiet.engine.check import variant
from agentdiet.engine.compare import Change, Outcome
from agentdiet.engine.session import Session
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.repository import refs
from agentdiet.rewrite.diff.explaining import Explainer, PassageChange, heading_of
from agentdiet.rewrite.diff.model import ChangeKind, Comparison, Quotation, TextChange
from agentdiet.rewrite.proof.delivery import AgentText, Delivery, State
from agentdiet.rewrite.proof.tracing import Tracer
from agentdiet.rewrite.text import anchors


def with_ref(session: Session, ref: str) -> Comparison:
    """The work tree against a commit. As in git, `main...` is where HEAD branched off main."""
    git, name = session.repository.needs_git(), ref.removesuffix("...")
    commit = refs.commit(git, ref) if name == ref else refs.merge_base(git, name, "HEAD")
    after = session.project()
    comparison = compare(variant(after, session.repository.at(commit)), after, ref)
    session.repository.refuse_if_missing()
    return comparison


def of_outcome(outcome: Outcome) -> Comparison | None:
    """For a check that was compared with one commit. A baseline holds no text."""
    before = outcome.before
    if before is None or before.project is None:
        return None
    return compare(before.project, outcome.project, before.name)


def compare(before: Project, after: Project, name: str = "") -> Comparison:
    """For the agents in use in either state, since a deleted file may be a marker."""
    in_use = {*before.in_use, *after.in_use}
    agents = [agent for agent in AGENTS if agent in in_use or not in_use]
    totals = [Change(agent, before.total(agent), after.total(agent)) for agent in agents]
    before, after = _as_committed(before), _as_committed(after)
    loaded = {x.path for p in (before, after) for a in agents for x in p.loaders[a].loads}
    ignored = set(filter(after.is_ignored, loaded))
    rules = before.snapshot.ignore_rules(config.IGNORE_FILE)
    newly = {p for p in ignored if before.snapshot.exists(p) and not rules.verdict(p, False)}
    changes = _shared_changes(before, after, agents, ignored - newly)
    changed = set(filter(State(before, after).is_changed, loaded))
    changes += _broken_links(before, after, changed, agents)
    unread = (g for p in (after, before) for g in gaps.find(p) if g.affects_totals)
    return Comparison(name, totals, changes, tuple(dict.fromkeys(unread)), tuple(sorted(newly)))


def _shared_changes(
    before: Project, after: Project, agents: list[str], ignored: set[str]
) -> list[TextChange]:
    """Each once, with all the agents that it concerns."""
    shared: dict[TextChange, list[str]] = {}
    old, new = State(before, after), State(after, before)
    for agent in agents:
        for change in dict.fromkeys(
            _changes(AgentText(old, agent), AgentText(new, agent), ignored)
        ):
            shared.setdefault(change, []).append(agent)
    changes = (change._replace(agents=tuple(found)) for change, found in shared.items())
    return sorted(changes, key=lambda c: (c.quote.tier, c.quote.path, c.quote.line))


def _as_committed(project: Project) -> Project:
    """An agent reads what a generator's output holds, whatever its sources say by now."""
    if not generation.of(project.store).outputs:
        return project
    return Project(generation.CommittedStore(project.snapshot), project.config)


def _changes(old: AgentText, new: AgentText, ignored: set[str]) -> Iterator[TextChange]:
    # New files are not tracked until they are added, but these never will be.
    untracked = new.project.snapshot.tree.untracked
    personal = {p for p in untracked if {"local", "override"} & {*paths.name(p).split(".")[1:]}}
    explainer = Explainer(Tracer(old, new, personal=personal), Tracer(new, old), ignored)
    for run in runs(explainer.changes(), _continues):
        first = run[0]
        was, now = _quote(each.old for each in run), _quote(each.new for each in run)
        if was and first.part:
            was = was._replace(texts=tuple(each.part for each in run))
        closest = dict.fromkeys(filter(None, (_quote([each.closest]) for each in run)))
        yield TextChange(first.kind, was, now, first.note, first.is_regrouped, tuple(closest))


def _continues(last: PassageChange, change: PassageChange) -> bool:
    """Whether two changes read as one: the same thing happened to neighbours in a file."""
    if (last.kind, last.note) != (change.kind, change.note):
        return False
    if [d and d.load for d in (last.old, last.new)] != [d and d.load for d in change[1:3]]:
        return False
    if change.kind is ChangeKind.REWORDED and not change.is_regrouped:
        return last.old is change.old  # one passage that became several
    # A move or a loss with a cause is told once for a file; edits are told section by section.
    headings = {heading_of(side) for each in (last, change) if (side := each.old or each.new)}
    return change.kind is ChangeKind.MOVED or bool(change.note) or len(headings) == 1


def _quote(run: Iterable[Delivery | None]) -> Quotation | None:
    found = list({delivery.place: delivery for delivery in run if delivery}.values())
    if not found:
        return None
    load, text = found[0].load, found[0].document.text
    start = min(delivery.passage.span.start for delivery in found)
    end = max(delivery.passage.span.end for delivery in found)
    last = text.position(start + len(text.content[start:end].rstrip()))[0]
    headings = set(map(heading_of, found))
    heading = headings.pop() if len(headings) == 1 else ""
    texts = tuple(passages.as_written(each.document, each.passage) for each in found)
    scope = load.scope._replace(key="")
    return Quotation(load.path, text.position(start)[0], last, heading, load.tier, scope, texts)


def _broken_links(
    before: Project, after: Project, changed: set[str], agents: list[str]
) -> Iterator[TextChange]:
    for found in anchors.broken(before, after, changed):
        holder, span = found.holder, found.link.span
        line, texts = holder.text.position(span.start)[0], (holder.content[slice(*span)],)
        quote = Quotation(holder.path, line, line, "", Tier.ALWAYS, Scope(), texts)
        readers = (a for a in agents if any(x.path == found.path for x in before.loaders[a].loads))
        note = f"this link no longer leads to a heading of {found.path}"
        yield TextChange(ChangeKind.LOST, quote, None, note, agents=tuple(readers))
