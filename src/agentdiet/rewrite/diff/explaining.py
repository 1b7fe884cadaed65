"""Sorts what the proof did not find in place into lost, moved, reworded and added text."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import filterfalse
from typing import NamedTuple

from agentdiet.agents.model import Load
from agentdiet.common.groups import group_by
from agentdiet.documents import markup, passages, sentences
from agentdiet.rewrite.diff.model import ChangeKind
from agentdiet.rewrite.proof.delivery import Delivery
from agentdiet.rewrite.proof.tracing import Trace, TraceKind, Tracer
from agentdiet.rewrite.text import similarity

MIN_LIKENESS_SHOWN = 0.3
_MAX_WORDS_IN_A_TOPIC = 4  # a longer heading may be an instruction itself
_NEW_LINE = re.compile(r"\n(?![ \t>]*[a-z`(])")  # not where a sentence was only wrapped


class PassageChange(NamedTuple):
    kind: ChangeKind
    old: Delivery | None
    new: Delivery | None
    note: str = ""
    is_regrouped: bool = False
    part: str = ""  # what is lost, if the rest of its passage is not
    closest: Delivery | None = None


class _Statement(NamedTuple):
    text: str
    delivery: Delivery


class Explainer:
    """For one agent."""

    def __init__(self, forward: Tracer, backward: Tracer, ignored: set[str]) -> None:
        self.tracer, self.new = forward, forward.new
        self.traces, arrivals = (_traces(tracer, ignored) for tracer in (forward, backward))
        known = (TraceKind.KEPT, TraceKind.COVERED)
        found = {trace.new.place for trace in self.traces if trace.new}
        fresh = (t.old for t in arrivals if t.kind not in known and not t.old.unsent)
        self.fresh = [delivery for delivery in fresh if delivery.place not in found]

    def changes(self) -> list[PassageChange]:
        found: list[PassageChange] = []
        edited: list[Delivery] = []
        for trace in (trace for trace in self.traces if not _is_topic(trace.old)):
            if trace.kind is not TraceKind.MISSING:
                found.append(self._of_survivor(trace))
            elif cause := self._why_unsent(trace):
                found.append(PassageChange(ChangeKind.LOST, trace.old, None, cause))
            else:
                edited.append(trace.old)
        found += self._reworded_or_lost(edited)
        used = {change.new.place for change in found if change.new}
        added = (new for new in self.fresh if new.place not in used and not _is_topic(new))
        return [*_without_echoes(found), *(PassageChange(ChangeKind.ADDED, None, n) for n in added)]

    def _of_survivor(self, trace: Trace) -> PassageChange:
        kind, old, new = trace
        assert new
        if kind is TraceKind.REGROUPED:
            return PassageChange(ChangeKind.REWORDED, old, new, new.difference(old), True)
        notes = [new.load.why] * (new.load not in self.new.by_path.get(new.load.path, ()))
        if new.load.path in self.new.project.snapshot.tree.untracked:
            notes.append("git does not track that file yet")
        return PassageChange(ChangeKind.MOVED, old, new, "; ".join(notes))

    def _why_unsent(self, trace: Trace) -> str:
        """Why the agent does not get a passage that a file still has; "" if it was edited."""
        old, copy, project = trace.old, trace.new, self.new.project
        path = old.load.path
        if cause := project.store.unreadable.get(path):
            return f"the file {cause}"
        if copy:
            why = self.new.why_idle(copy.load) or "which is for other work"
            return f"it is now only in {copy.load.path}, {why}"
        document, loads = project.store.get(path), self.new.by_path.get(path, [])
        if old.load.entry:
            return "" if not document or any(x.entry for x in loads) else "it is no longer listed"
        same = document.cached(passages.by_text).get(old.passage.text, ()) if document else ()
        return (
            self._why_left_out(old.load)
            if any(p.context == old.passage.context for p in same)
            else ""
        )

    def _why_left_out(self, load: Load) -> str:
        if load.path in self.new.by_path:
            cut = self.new.cuts.get(load.path)
            return f"it is cut off: {cut}" if cut else "it is no longer sent"
        if load.via:
            return f"{load.via} no longer brings in this file"
        reason = self.new.project.loaders[load.agent].passed_over.get(load.path)
        return f"the file is no longer loaded{f': {reason}' if reason else ''}"

    def _reworded_or_lost(self, edited: list[Delivery]) -> Iterator[PassageChange]:
        """Sentence by sentence, so that one dropped from a paragraph is not missed."""
        old = [statement for delivery in edited for statement in _statements(delivery)]
        homes = self._homes(old)
        for found in group_by(range(len(old)), lambda at: old[at].delivery.place).values():
            was = old[found[0]].delivery
            lost = [old[at].text for at in found if at not in homes]
            note = "its listing entry" * bool(was.load.entry)
            for new in {homes[at].place: homes[at] for at in found if at in homes}.values():
                yield PassageChange(ChangeKind.REWORDED, was, new, note)
            if lost:
                yield self._loss(was, " … ".join(lost) * (len(lost) < len(found)))

    def _homes(self, old: list[_Statement]) -> dict[int, Delivery]:
        """Where each statement is now: word for word if it is anywhere, or else reworded."""
        new = [statement for delivery in self.fresh for statement in _statements(delivery)]
        homes, unused = _word_for_word(old, new)
        rest = [at for at in range(len(old)) if at not in homes]
        sides = ([old[at] for at in rest], unused)
        paired = similarity.pairs(*([(s.text, heading_of(s.delivery)) for s in x] for x in sides))
        homes |= {rest[one]: unused[other].delivery for one, other in paired.items()}
        for at in (at for at in rest if at not in homes and not old[at].delivery.passage.is_code):
            if home := self._holder_of(old[at], unused):
                homes[at] = home
        return homes

    def _holder_of(self, old: _Statement, unused: list[_Statement]) -> Delivery | None:
        """Another passage that has a sentence word for word, or a new one that it is a part of."""
        longer = (s.delivery for s in unused[:500] if f" {old.text} " in f" {s.text} ")
        return self._by_statement.get(old.text) or next(longer, None)

    @cached_property
    def _remaining(self) -> list[Delivery]:
        loads = (load for load in self.new.loads if not self.new.why_idle(load))
        shared = (load for load in loads if load.path not in self.tracer.personal)
        return [d for load in shared for d in self.new.deliveries(load) if not _is_topic(d)]

    @cached_property
    def _by_statement(self) -> dict[str, Delivery]:
        prose = (each for each in reversed(self._remaining) if not each.passage.is_code)
        return {text: delivery for delivery in prose for text in _texts(delivery)}

    @cached_property
    def _words(self) -> similarity.WordIndex:
        return similarity.WordIndex(delivery.text for delivery in self._remaining)

    def _loss(self, old: Delivery, part: str) -> PassageChange:
        if part:
            return PassageChange(ChangeKind.LOST, old, None, "part of a passage", part=part)
        note = "the file was deleted" * (not self.new.project.snapshot.exists(old.load.path))
        score, at = max(self._words.near(old.text), default=(0, 0))
        closest = self._remaining[at] if score >= MIN_LIKENESS_SHOWN else None
        return PassageChange(ChangeKind.LOST, old, None, note, closest=closest)


def _word_for_word(
    old: list[_Statement], new: list[_Statement]
) -> tuple[dict[int, Delivery], list[_Statement]]:
    """Where each old statement is that is still there, and the new ones that remain."""
    free = group_by(range(len(new)), lambda at: new[at].text)
    homes, unused = {}, dict(enumerate(new))
    for at, (text, delivery) in enumerate(old):
        if same := free.get(text):
            best = min(same[:50], key=lambda n: not new[n].delivery.says(delivery))
            same.remove(best)
            homes[at] = unused.pop(best).delivery
    return homes, list(unused.values())


def _traces(tracer: Tracer, ignored: set[str]) -> list[Trace]:
    loads = (load for load in tracer.changed_loads() if load.path not in ignored)
    return [trace for load in loads for trace in tracer.traces(load)]


def heading_of(delivery: Delivery) -> str:
    block = delivery.passage.block
    return delivery.document.markdown.title(block.heading) if block and block.heading else ""


def _is_topic(delivery: Delivery) -> bool:
    """A short heading over text. What becomes of it shows in what becomes of that text."""
    passage = delivery.passage
    if not passage.is_heading or len(passage.text.split()) > _MAX_WORDS_IN_A_TOPIC:
        return False
    below = passages.within(delivery.document, passage.span.end, passage.span.end + 200)
    return any(passage.span.start in each.needs for each in below[:1])


def _statements(delivery: Delivery) -> list[_Statement]:
    return [_Statement(text, delivery) for text in _texts(delivery)]


def _texts(delivery: Delivery) -> list[str]:
    """The lines of code, or the sentences of prose. A line by itself may be a sentence."""
    passage = delivery.passage
    if passage.is_code:
        lines = [line.strip() for line in passage.text.split("\n") if re.search(r"\w", line)]
        return lines or [passage.text]
    source = delivery.document.content[slice(*passage.span)].strip()
    lines = _NEW_LINE.split(source) if "\n" in source and passage.block else []
    lines = lines if len(lines) > 1 and not passage.is_heading else [passage.text]
    found = (markup.prose(s).lstrip("-*+> ") for line in lines for s in sentences.split(line))
    return list(filter(None, found)) or [passage.text]


def _without_echoes(changes: list[PassageChange]) -> Iterator[PassageChange]:
    """Leaves out each rewording that only follows from another change in the list."""
    edits = [c for c in changes if c.kind is ChangeKind.REWORDED and not c.is_regrouped]
    old_texts = {change.old.text for change in edits if change.old}
    new_texts = {change.new.text for change in edits if change.new}
    shortened = {change.old.place for change in changes if change.old and change.part}

    def is_echo(change: PassageChange) -> bool:
        kind, old, new = change[:3]
        if kind is not ChangeKind.REWORDED or not (old and new):
            return False
        if not change.is_regrouped:
            return old.place in shortened and set(_texts(new)) < set(_texts(old)) and new.says(old)
        dropped = old.context.missing_from(new.context)
        gained = new.context.missing_from(old.context)
        return bool(dropped or gained) and old_texts >= {*dropped} and new_texts >= {*gained}

    return filterfalse(is_echo, changes)
