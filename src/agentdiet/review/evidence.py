"""Checks a piece of evidence against the tracked files."""

from collections.abc import Callable
from typing import NamedTuple

from agentdiet.common import globs
from agentdiet.common.wording import counted, shortened
from agentdiet.findings import Place
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.review import tracked, words
from agentdiet.review.anchors import Occurrence
from agentdiet.review.answers import Evidence, Rejected, literal
from agentdiet.snapshot.view import Presence


class Confirmed(NamedTuple):
    """Evidence that holds."""

    note: str  # a clause that says what was confirmed
    place: Place | None = None
    quote: Occurrence | None = None
    is_outside: bool = True  # of the instructions


def confirm(project: Project, evidence: Evidence, about: Occurrence) -> Confirmed:
    """Raises `Rejected` unless it holds. The words that it is `about` cannot be their own proof."""
    if evidence.kind == "quote":
        return _quote(project, evidence, about)
    return _CHECKS[evidence.kind](project, evidence)


def instruction_files(project: Project) -> frozenset[str]:
    loaded = (document.path for document in project.documents)
    outputs = generation.of(project.store).outputs
    prose = (path for path in (*project.unread, *project.left_out) if not path.endswith(".json"))
    return frozenset((*loaded, *outputs, *prose))


def _quote(project: Project, evidence: Evidence, about: Occurrence) -> Confirmed:
    is_own_file = project.snapshot.resolve(evidence.target) == about.document.path
    document = about.document if is_own_file else tracked.document(project, evidence.target)
    every = words.find(document, evidence.text)
    spans = [span for span in every if not about.overlaps(Occurrence(document, span))]
    if not spans:
        problem = "is the very text that is judged" if every else "is not in that file"
        raise Rejected(
            f"the quote {literal(evidence.text, 60)} from {literal(document.path)} {problem}"
            + "; copy whole words exactly" * (not every)
        )
    span = words.nearest(document, spans, evidence.number)
    is_outside = document.path not in project.cached(instruction_files)
    note = f"this says `{shortened(evidence.text, 160)}`"
    return Confirmed(note, document.place(span), Occurrence(document, span), is_outside)


def _lines(project: Project, evidence: Evidence) -> Confirmed:
    document = tracked.document(project, evidence.target)
    count = document.text.line_count
    if count != evidence.number:
        raise Rejected(f"{literal(document.path)} has {counted(count, 'line')}")
    return Confirmed(f"this file has {counted(count, 'line')}", document.place())


def _exists(project: Project, evidence: Evidence) -> Confirmed:
    first = tracked.some_files(project, evidence.target)[0]
    return Confirmed(f"`{evidence.target}` exists", Place(first))


def _missing(project: Project, evidence: Evidence) -> Confirmed:
    snapshot, glob = project.snapshot, evidence.target
    if files := tracked.matches(project, glob):
        raise Rejected(f"{literal(glob)} is not missing: there is {literal(files[0])}")
    fixed = globs.fixed_folder(glob) if globs.is_glob(glob) else glob
    if snapshot.presence(fixed) is Presence.UNKNOWN:
        raise Rejected(
            f"{literal(fixed)} is git-ignored or in a submodule, so its absence shows nothing"
        )
    return Confirmed(f"no tracked file matches `{glob}`")


def _absent(project: Project, evidence: Evidence) -> Confirmed:
    instructions = project.cached(instruction_files)
    files = [
        path for path in tracked.some_files(project, evidence.target) if path not in instructions
    ]
    if not files:
        raise Rejected(
            f"{literal(evidence.target)} matches only instruction files, which do not count; "
            "to show what a list lacks, quote that from the code"
        )
    for path, text in tracked.texts_with(project, evidence, files):
        if span := next(words.occurrences(text, evidence.text), None):
            line = text.count("\n", 0, span.start) + 1
            raise Rejected(f"{literal(evidence.text)} is in {literal(path)}, at line {line}")
    text = shortened(evidence.text, 160)
    if files == [evidence.target]:
        return Confirmed(f"this file does not have `{text}`", Place(files[0]))
    among = counted(len(files), "file")
    return Confirmed(f"`{text}` is nowhere in `{evidence.target}` ({among})")


def _count(project: Project, evidence: Evidence) -> Confirmed:
    glob = evidence.target
    files = tracked.matches(project, glob, with_folders=False)
    count, noun, what = len(files), "tracked file", ""
    if evidence.text:
        texts = tracked.texts_with(project, evidence, tracked.some_files(project, glob))
        count = sum(evidence.text in line for _, text in texts for line in text.split("\n"))
        noun, what = "line", f" with `{shortened(evidence.text)}`"
    if count != evidence.number:
        raise Rejected(f"{literal(glob)} has {counted(count, noun)}{what and ' with that text'}")
    place = Place(files[0]) if files else None
    return Confirmed(f"`{glob}` has {counted(count, noun)}{what}", place)


_CHECKS: dict[str, Callable[[Project, Evidence], Confirmed]] = {
    "absent": _absent,
    "count": _count,
    "exists": _exists,
    "lines": _lines,
    "missing": _missing,
}
