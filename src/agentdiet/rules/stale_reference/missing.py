"""Weighs each mention that leads nowhere. Only about one in twenty is a stale reference."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agentdiet import paths, references, wording
from agentdiet.agents.model import Trouble
from agentdiet.findings import Edit, Finding, Fix, Severity
from agentdiet.project import Project
from agentdiet.references.mentions import Mention, Source
from agentdiet.references.resolver import Resolver, ending_in, is_pattern, resolvers, without_climb
from agentdiet.rules.stale_reference import cues
from agentdiet.rules.stale_reference.cues import Cue
from agentdiet.rules.stale_reference.past import Past, Trace, fate
from agentdiet.snapshot import Presence

# Made by a build or a run, whether or not a .gitignore says so.
_MADE = frozenset({
    "node_modules", "vendor", "dist", "build", "target", "out", "output", "coverage", "tmp", "temp",
    "logs", "generated", "obj", ".git", ".venv", "venv", ".next", ".cache", "__pycache__",
})  # fmt: skip
# Files here describe a project that will be made from them, not this one.
_SAMPLES = frozenset({"templates", "template", "examples", "example", "assets", "samples"})
_DOUBT = Cue.DENIED | Cue.EXAMPLE | Cue.FUTURE | Cue.OPTIONAL | Cue.ELSEWHERE
_MOST_PER_FILE = 1000
_MOST_SIBLINGS = 300


class Verdict(NamedTuple):
    severity: Severity
    trace: Trace | None = None
    recased: str = ""  # the real path, which differs only in letter case
    guess: str = ""
    is_certain_without_history: bool = True


class Suspect:
    def __init__(self, resolver: Resolver, mention: Mention) -> None:
        self.resolver, self.mention, self.snapshot = resolver, mention, resolver.snapshot
        self.tail = without_climb(mention.path)
        self.is_link = mention.source is Source.LINK

    @cached_property
    def candidates(self) -> list[str]:
        named = self.resolver.named_folders(self.mention)
        found = [
            *self.resolver.candidates(self.mention),
            *(paths.join(f, self.tail) for f in named),
        ]
        if self.mention.source is Source.TREE and "/" in self.tail:
            below_top = self.mention._replace(path=self.tail.partition("/")[2])
            found += self.resolver.candidates(below_top)
        return [path for path in found if not paths.is_outside(path)]

    @cached_property
    def near(self) -> Cue:
        return cues.near(self.resolver.document, self.mention.span, self.mention.block)

    @cached_property
    def around(self) -> Cue:
        return self.near | cues.above(self.resolver.document, self.mention.block)

    @property
    def is_unknowable(self) -> bool:
        """Git-ignored, in a submodule or outside the repository, by some reading."""
        samples = (path.replace("*", "x") for path in self.candidates)
        outside = self.mention.path.startswith("../") and paths.is_outside(
            self.resolver.candidates(self.mention)[0]
        )
        return outside or any(self.snapshot.presence(p) is Presence.UNKNOWN for p in samples)

    def judge(self, past: Past) -> Verdict | None:
        now = self._by_present()
        then = self._by_history(past.traces(self.tail))
        if then and now:
            is_loud = now.severity >= then.severity
            severity = max(now.severity, then.severity)
            then = now._replace(
                severity=severity, trace=then.trace, is_certain_without_history=is_loud
            )
        verdict = then or now
        if verdict is None or self.is_unknowable:
            return None
        is_pending = verdict.trace and not verdict.trace.commit
        if (self.near if is_pending else self.around) & Cue.GONE:
            return None
        if is_sample(self.resolver.document.path) and not is_pending:
            return verdict._replace(severity=Severity.INFO)
        return verdict

    def _by_history(self, traces: list[Trace]) -> Verdict | None:
        mention = self.mention
        if mention.is_folder:
            traces = [trace for trace in traces if trace.path != trace.removals[0].path]
        exact = next((trace for trace in traces if trace.path in self.candidates), None)
        trace = exact or next(
            (t for t in traces if paths.is_within(t.path, self.resolver.home)), None
        )
        if trace is None or (not exact and mention.written.startswith("/")):
            return None
        has_slash = "/" in self.tail
        is_path_like = mention.has_suffix or mention.is_folder or (exact and self.tail[0] == ".")
        if exact and (self.is_link or (has_slash and (is_path_like or mention.written[0] != "/"))):
            doubt = self.near & (Cue.ELSEWHERE | Cue.DENIED) if trace.commit else Cue.NONE
            doubt = Cue.NONE if self.is_link else doubt
        elif not is_path_like or cues.is_placeholder(self.tail):
            return None
        elif has_slash and self.tail.count("/") + mention.has_suffix > 1:
            doubt = self.around & _DOUBT & ~Cue.OPTIONAL if trace.commit else Cue.NONE
        elif self.around & _DOUBT or not is_about_this_repository(self.resolver):
            return None
        else:
            doubt = Cue.NONE
        return Verdict(Severity.INFO if doubt else Severity.WARNING, trace, "", "", False)

    def _by_present(self) -> Verdict | None:
        if is_pattern(self.tail) or not _MADE.isdisjoint(self.tail.split("/")):
            return None
        if recased := self._recased():
            sure = "/" in self.tail or self.is_link or not self.around & _DOUBT
            return Verdict(Severity.WARNING if sure else Severity.INFO, recased=recased)
        if self.is_link:
            return self._broken_link()
        is_path_like = self.mention.has_suffix or self.mention.is_folder
        if "/" not in self.tail or not is_path_like or not (depth := self._anchored_depth()):
            return None
        if self.around & _DOUBT or cues.is_placeholder(self.tail):
            return None
        guess = self._guess()
        is_shown_in_code = self.mention.block.is_code
        is_trusted = is_about_this_repository(self.resolver)
        if guess and (is_trusted or not self.resolver.is_on_request):
            return Verdict(Severity.WARNING, guess=guess)
        sure = is_trusted and not is_shown_in_code and (self.mention.has_suffix or depth > 1)
        return Verdict(Severity.WARNING if sure else Severity.INFO, guess=guess)

    def _broken_link(self) -> Verdict | None:
        mention = self.mention
        is_page = not mention.has_suffix and not mention.is_folder and mention.written[0] != "."
        if is_page or cues.is_placeholder(self.tail):
            return None
        if mention.written.startswith("/") and not self._anchored_depth():
            return None
        is_example = self.around & Cue.EXAMPLE and not self._anchored_depth()
        return None if is_example else Verdict(Severity.WARNING, guess=self._guess())

    def _recased(self) -> str:
        if not (self.mention.has_suffix or self.is_link or "/" in self.tail):
            return ""
        wanted = set(map(paths.folded, self.candidates))
        found = ending_in(self.snapshot, self.tail, any_case=True)
        return next((path for path in found if paths.folded(path) in wanted), "")

    def _anchored_depth(self) -> int:
        """How many of its leading folders exist, from the best base."""
        count = self.tail.count("/")
        steps = (paths.lineage(path)[-count - 1 : -1] for path in self.candidates)
        return max((sum(map(self.snapshot.is_folder, filter(None, s))) for s in steps), default=0)

    def _guess(self) -> str:
        """A real path that was probably meant: another suffix, another folder or a slip."""
        snapshot, name = self.snapshot, paths.name(self.tail)
        for folder in filter(snapshot.is_folder, map(paths.parent, self.candidates)):
            inside = snapshot.tree.below(folder)[:_MOST_SIBLINGS]
            siblings = [paths.name(path) for path in inside if paths.parent(path) == folder]
            twin = next((s for s in siblings if paths.stem(s) == paths.stem(name)), None)
            if found := twin or wording.nearest(name, siblings, cutoff=0.93):
                return paths.join(folder, found)
        namesakes = [path for path in snapshot.named(name) if paths.name(path) == name]
        top = self.tail.partition("/")[0]
        is_close = len(namesakes) == 1 and (self.is_link or top in namesakes[0].split("/"))
        return namesakes[0] if is_close else ""


def is_sample(path: str) -> bool:
    outside_agent_folders = path.partition("/.")[0] if path[0] != "." else ""
    return not _SAMPLES.isdisjoint(outside_agent_folders.split("/"))


def is_about_this_repository(resolver: Resolver) -> bool:
    """Whether the file's other paths mostly exist, so that it is no text for any project."""
    found, missing = resolver.derived(_tally)
    return found >= (3 if resolver.is_on_request else 1) and found >= missing


def _tally(resolver: Resolver) -> tuple[int, int]:
    paths_named = {
        mention.path: path is not None
        for mention, path in resolver.found.items()
        if "/" in mention.path and (mention.has_suffix or mention.is_folder)
        if mention.written[0] != "/" or path
    }
    return sum(paths_named.values()), len(paths_named) - sum(paths_named.values())


def _suspects(project: Project) -> Iterator[Suspect]:
    imports = {
        (snag.path, snag.span.start + 1)
        for loader in project.loaders.values()
        for snag in loader.snags
        if snag.trouble is Trouble.MISSING and snag.span and loader.agent in project.billed
    }
    for path, resolver in project.derived(resolvers).items():
        lost = [mention for mention, found in resolver.found.items() if found is None]
        for mention in lost[:_MOST_PER_FILE]:
            if (path, mention.span.start) not in imports:
                yield Suspect(resolver, mention)


def findings(project: Project) -> list[tuple[Source, Finding]]:
    suspects = list(_suspects(project))
    past = Past(project.snapshot, {suspect.tail for suspect in suspects})
    judged = [(s, verdict) for s in suspects if (verdict := s.judge(past))]
    new_paths = past.new_paths(verdict.trace for _, verdict in judged if verdict.trace)
    reported = {(s.resolver, s.mention.block, s.tail) for s, _ in judged}
    return [
        (
            s.mention.source,
            _finding(s, verdict, new_paths.get(verdict.trace) if verdict.trace else None),
        )
        for s, verdict in judged
        # A diagram's missing folder is reported, but not all that is drawn inside it.
        if s.mention.source is not Source.TREE
        or not any(
            (s.resolver, s.mention.block, up) in reported for up in paths.lineage(s.tail)[:-1]
        )
    ]


def _finding(suspect: Suspect, verdict: Verdict, new: str | None) -> Finding:
    mention, document = suspect.mention, suspect.resolver.document
    shown = (
        mention.path + "/" * mention.is_folder if mention.source is Source.TREE else mention.written
    )
    advice, fix = "Update the reference, or remove it.", None
    if verdict.recased:
        message = (
            f"`{shown}` is spelt {verdict.recased} in the repository, so Linux will not find it."
        )
        advice, fix = _correction(suspect, verdict.recased, verdict.recased)
    elif verdict.trace and is_pattern(mention.path):
        message = f"`{shown}` matches nothing; {verdict.trace.path} was {fate(verdict.trace, new)}."
    elif verdict.trace:
        which = "it" if verdict.trace.path == mention.path else verdict.trace.path
        message = f"`{shown}` does not exist: {which} was {fate(verdict.trace, new)}."
        if new:
            advice, fix = _correction(suspect, verdict.trace.path, new)
    else:
        message = f"`{shown}` does not exist."
    if verdict.guess and not fix:
        advice = f"Did you mean {verdict.guess}? If not, remove the reference."
    return Finding(
        document.place(mention.span),
        message,
        advice,
        paths.composed(shown),
        severity=verdict.severity,
        fix=fix if verdict.severity > Severity.INFO else None,
        needs_history=not verdict.is_certain_without_history,
    )


def _correction(suspect: Suspect, old: str, new: str) -> tuple[str, Fix | None]:
    mention, path = suspect.mention, suspect.resolver.document.path
    if mention.source is Source.TREE and paths.folded(paths.parent(old)) != paths.folded(
        paths.parent(new)
    ):
        return f"Move it in the diagram to {new}.", None
    target = references.Target(mention.span, mention.written, old)
    written = references.rewritten(target, new, paths.parent(path) if suspect.is_link else None)
    if suspect.is_link:
        written = written.replace(" ", "%20")
    advice = f"Change it to `{written}`."
    if written == mention.written or (" " in written and mention.source is not Source.CODE):
        return f"Change it to {new}.", None
    edit = Edit(path, *mention.span, written)
    return advice, Fix(f"Change {mention.written} to {written}", (edit,), corrects=True)
