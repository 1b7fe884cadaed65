"""That every agent still gets, after some fixes, each line that it got before."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from agentdiet import agents, paths, wording
from agentdiet.agents import reach
from agentdiet.agents.model import Load, Role, Tier
from agentdiet.documents.document import Document
from agentdiet.engine import patch
from agentdiet.findings import Edit, Finding, Fix
from agentdiet.project import Project
from agentdiet.text import Span

_A_LINE = 60  # characters; an import that adds a title or so to what was sent twice costs nothing


class Harm(NamedTuple):
    agent: str
    what: str  # completes "{agent} would ..."
    path: str = ""  # the file whose own edits caused it, where no other fix had a part


def harms(
    before: Project, after: Project, findings: Sequence[Finding], covered: Iterable[str]
) -> list[Harm]:
    """The harms to each agent, started at the root or in the folder of a changed file."""
    claims = _Claims(before, findings)
    found: dict[tuple[str, str], Harm] = {}
    for agent in covered:
        for start in sorted({"", *claims.folders}):
            old = _loads(before, agent, start)
            if not start or any(load.path in claims.touched for load in old):
                for harm in _Session(before, after, claims, agent, start).harms():
                    found.setdefault((agent, harm.path), harm)
    return list(found.values())


def lines_of(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line]


class _Claims:
    """The exceptions that the fixes declare."""

    def __init__(self, before: Project, findings: Sequence[Finding]) -> None:
        self.renames: dict[str, str] = {}
        self.touched: set[str] = set()
        self.corrections: dict[str, list[Edit]] = {}
        self.rescoped: dict[str, set[str]] = {}  # the agents that misread each file's header
        self.moved: dict[tuple[str, str], set[str]] = {}  # a file's line -> where it went
        self.only_trims = all(finding.fix and finding.fix.trims for finding in findings)
        for finding in findings:
            assert finding.fix
            self._add(before, finding.fix, finding.agents)
        loads = (load for path in self.touched for load in before.readers.get(path, ()))
        self.folders = {load.scope.folder for load in loads}

    def _add(self, before: Project, fix: Fix, misreaders: tuple[str, ...]) -> None:
        self.renames.update(fix.renames)
        self.touched.update(patch.existing(fix))
        for edit in fix.edits:
            document = before.library[edit.path]
            if fix.corrects or fix.rescopes:
                self.corrections.setdefault(edit.path, []).append(edit)
                if edit.start < document.front.end or (fix.rescopes and not edit.start):
                    self.rescoped.setdefault(edit.path, set()).update(misreaders)
            elif fix.moves_to:
                homes = {fix.moves_to, *(path for path, _ in fix.new_files)}
                for line in lines_of(document.content[edit.start : edit.end]):
                    self.moved.setdefault((edit.path, line), set()).update(homes)


class _Session:
    """One agent, started in one folder, before and after."""

    def __init__(
        self, before: Project, after: Project, claims: _Claims, agent: str, start: str
    ) -> None:
        self.before, self.after, self.claims = before, after, claims
        self.agent, self.start = agent, start
        self.old, self.new = (_loads(project, agent, start) for project in (before, after))
        self.by_path: dict[str, list[Load]] = {}
        for load in self.new:
            self.by_path.setdefault(load.path, []).append(load)

    def harms(self) -> Iterator[Harm]:
        where = f", when started in {self.start}," if self.start else ""
        for load in self.old:
            now = self.by_path.get(self.claims.renames.get(load.path, load.path), [])
            if load.path not in self.claims.touched and load in now:
                continue
            if load.entry and not self._is_still_listed(load, now):
                yield Harm(self.agent, f"lose{where} the listing entry of {load.path}")
            elif lost := self._lost_lines(load):
                first = wording.shortened(max(lost[:3], key=len), 50)
                more = f" and {wording.counted(len(lost) - 1, 'more line')}" * (len(lost) > 1)
                what = f'lose{where} "{first}"{more} of {load.path}'
                yield Harm(self.agent, what, load.path if self._was_alone(load, lost[0]) else "")
        if self.claims.only_trims and not self.start:
            was, twice = _repeated(self.before, self.old), _repeated(self.after, self.new)
            if twice - was > max(_A_LINE, was // 10):
                yield Harm(self.agent, "then be sent the same text twice")

    def _was_alone(self, load: Load, line: str) -> bool:
        """Whether no other changed file had a line, so that no other fix can have taken it away."""
        others = (old for old in self.old if old.path != load.path and reach.covers(old, load))
        changed = (self.before.library[o.path] for o in others if o.path in self.claims.touched)
        return not any(line in document.content for document in changed)

    def _is_still_listed(self, load: Load, now: list[Load]) -> bool:
        if load.path in self.claims.rescoped:
            return bool(now)
        is_edited = load.path in self.claims.touched
        return any(n.entry and (is_edited or len(n.entry) >= len(load.entry)) for n in now)

    def _lost_lines(self, load: Load) -> list[str]:
        document = self.before.library[load.path]
        lines = lines_of(_sent(document, load.spans, self.claims.corrections.get(load.path, ())))
        missing = set(lines)
        path = self.claims.renames.get(load.path, load.path)
        if load.path in self.claims.rescoped and (mended := self.after.library.get(path)):
            missing -= set(lines_of(mended.content[: mended.front.end]))
        # Where the agent cuts the file, the last line that it got may be the start of a longer one.
        is_cut = bool(lines) and document.content[load.spans[-1].end :][:1] not in ("", "\n")
        for other in chain(self.by_path.get(path, ()), self.new):  # its own file is the likeliest
            if not missing:
                break
            if other.spans and self._stands_in(other, load):
                given = self._lines(other)
                missing -= given
                if is_cut and any(line.startswith(lines[-1]) for line in given):
                    missing.discard(lines[-1])
        return [line for line in lines if line in missing and not self._has_moved(load, line)]

    def _lines(self, load: Load) -> set[str]:
        document = self.after.library[load.path]
        known = document.derived(_lines_by_spans)
        if load.spans not in known:
            known[load.spans] = set(lines_of(_sent(document, load.spans)))
        return known[load.spans]

    def _stands_in(self, new: Load, old: Load) -> bool:
        if reach.covers(new, old):
            return True
        if new.path != self.claims.renames.get(old.path, old.path):
            return False
        if old.path in self.claims.rescoped:
            return (
                self.agent in self.claims.rescoped[old.path]
                or bool(new.scope.globs)
                or (new.tier <= old.tier)
            )
        return new.tier <= old.tier is Tier.ON_DEMAND

    def _has_moved(self, load: Load, line: str) -> bool:
        for home in self.claims.moved.get((load.path, line), ()):
            loads = self.by_path.get(home, [])
            is_listed = any(new.entry for new in loads)
            for new in loads:
                in_folder = new.tier is Tier.SCOPED and not new.scope.needs_start
                is_reached = is_listed if new.role is Role.SKILL else in_folder
                if is_reached and line in self._lines(new):
                    return True
            if self._is_pointed_to(load, home, line):
                return True
        return False

    def _is_pointed_to(self, load: Load, home: str, line: str) -> bool:
        """An agent that nobody here uses need not list a skill, if it is told where that is."""
        if self.agent in self.before.in_use or paths.name(home) != "SKILL.md":
            return False
        told = any(
            home in _sent(self.after.library[new.path], new.spans)
            for new in self.by_path.get(load.path, ())
        )
        return told and line in self.after.library[home].content


def _loads(project: Project, agent: str, start: str) -> list[Load]:
    if not start:
        return project.loaders[agent].loads
    known = project.derived(_loads_by_start)
    if (agent, start) not in known:
        known[agent, start] = agents.load(agent, project.library, start).loads
    return known[agent, start]


def _loads_by_start(project: Project) -> dict[tuple[str, str], list[Load]]:
    return {}


def _lines_by_spans(document: Document) -> dict[tuple[Span, ...], set[str]]:
    return {}


def _sent(document: Document, spans: Iterable[Span], corrections: Iterable[Edit] = ()) -> str:
    """The text of a load, as it should read once corrected."""
    parts = []
    for start, end in spans:
        for edit in sorted(set(corrections)):
            if start <= edit.start and edit.end <= end:
                parts += [document.content[start : edit.start], edit.text]
                start = edit.end
        parts.append(document.content[start:end])
    return "".join(parts)


def _repeated(project: Project, loads: list[Load]) -> int:
    """The characters of every turn that stand in lines which were already sent."""
    always = (load for load in loads if load.tier is Tier.ALWAYS)
    texts = (_sent(project.library[load.path], load.spans) for load in always)
    counts = Counter(line for text in texts for line in lines_of(text))
    return sum(len(line) * (count - 1) for line, count in counts.items())
