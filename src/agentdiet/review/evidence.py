"""Checks a piece of evidence against the tracked files."""

from collections.abc import Callable
from typing import NamedTuple

from agentdiet import globs, limits, paths
from agentdiet.documents.document import Document
from agentdiet.errors import Unreadable
from agentdiet.findings import Place
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.review import words
from agentdiet.review.anchors import Occurrence
from agentdiet.review.answers import Evidence, Rejected, Undecided, literal
from agentdiet.snapshot import Presence, Snapshot
from agentdiet.text import Text
from agentdiet.wording import counted, shortened

MAX_SEARCHED_FILES = 10_000  # for one piece of evidence, like the bytes
MAX_SEARCHED_BYTES = 128 * 1024 * 1024
_BYTES_SNIFFED = 8000  # as git does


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
    document = about.document if is_own_file else _document(project, evidence.target)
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
    document = _document(project, evidence.target)
    count = document.text.line_count
    if count != evidence.number:
        raise Rejected(f"{literal(document.path)} has {counted(count, 'line')}")
    return Confirmed(f"this file has {counted(count, 'line')}", document.place())


def _exists(project: Project, evidence: Evidence) -> Confirmed:
    first = _some_files(project, evidence.target)[0]
    return Confirmed(f"`{evidence.target}` exists", Place(first))


def _missing(project: Project, evidence: Evidence) -> Confirmed:
    snapshot, glob = project.snapshot, evidence.target
    if files := snapshot.cached(_files, glob, True):
        raise Rejected(f"{literal(glob)} is not missing: there is {literal(files[0])}")
    fixed = globs.fixed_folder(glob) if globs.is_glob(glob) else glob
    if snapshot.presence(fixed) is Presence.UNKNOWN:
        raise Rejected(
            f"{literal(fixed)} is git-ignored or in a submodule, so its absence shows nothing"
        )
    return Confirmed(f"no tracked file matches `{glob}`")


def _absent(project: Project, evidence: Evidence) -> Confirmed:
    instructions = project.cached(instruction_files)
    files = [path for path in _some_files(project, evidence.target) if path not in instructions]
    if not files:
        raise Rejected(
            f"{literal(evidence.target)} matches only instruction files, which do not count"
        )
    for path, text in _texts_with(project, evidence, files):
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
    files = project.snapshot.cached(_files, glob, False)
    count, noun, what = len(files), "tracked file", ""
    if evidence.text:
        texts = _texts_with(project, evidence, _some_files(project, glob))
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


def _document(project: Project, path: str) -> Document:
    real = project.snapshot.resolve(paths.join(path)) or ""
    if not _is_evidence(project.snapshot, real):
        raise Rejected(f"{literal(path)} is not a tracked file, or is one of agentdiet's own")
    if document := project.store.get(real):
        return document
    raise Undecided(f"{literal(path)} {project.store.unreadable[real]}")


def _is_evidence(snapshot: Snapshot, path: str) -> bool:
    """The stored review, a baseline and a suppression quote the very words that are wrong."""
    is_tracked = path in snapshot.tree.files and path not in snapshot.tree.untracked
    return is_tracked and not paths.name(path).startswith(".agentdiet")


def _some_files(project: Project, glob: str) -> list[str]:
    if files := project.snapshot.cached(_files, glob, True):
        return files
    raise Rejected(f"{literal(glob)} matches no tracked file; `**/` stands for any folders")


def _files(snapshot: Snapshot, glob: str, with_folders: bool) -> list[str]:
    """The path itself comes first, since some frameworks name files with brackets."""
    plain = paths.join(glob)
    if snapshot.exists(plain):
        found = [plain] if snapshot.is_file(plain) else snapshot.walk(plain)
    elif globs.expand_braces(glob) is None:
        raise Rejected(f"{literal(glob)} has more than {limits.GLOB_ALTERNATIVES:,} alternatives")
    else:
        below = snapshot.glob(f"{glob}/**") if with_folders and glob[-2:] != "**" else ()
        found = sorted({*snapshot.glob(glob), *below})
    real = dict.fromkeys(map(snapshot.resolve, found)) if snapshot.tree.links else found
    return [path for path in real if path and _is_evidence(snapshot, path)]


def _texts_with(project: Project, evidence: Evidence, files: list[str]) -> list[tuple[str, str]]:
    """The text of each file that may hold the evidence's words."""
    contents = project.cached(_contents, evidence.target, tuple(files))
    sought = max(evidence.text.split(), key=len).encode()

    def search() -> list[tuple[str, str]]:
        holders = ((path, data) for path, data in contents.items() if sought in data)
        return [(path, data.decode(errors="replace")) for path, data in holders]

    return project.snapshot.latest(evidence, contents, search)  # it outlasts a keystroke


def _contents(project: Project, glob: str, files: tuple[str, ...]) -> dict[str, bytes]:
    too_wide = f"{literal(glob)} matches more than the limit of"
    if len(files) > MAX_SEARCHED_FILES:
        raise Undecided(f"{too_wide} {MAX_SEARCHED_FILES:,} files; narrow it")
    contents, unread, size = {}, [], 0
    for path in files:
        try:
            contents[path] = project.cached(_searchable, path)
            size += len(contents[path])
        except Unreadable as error:  # go on, so that a partial clone can fetch all at once
            unread.append(f"{literal(path)} {error}")
        if size > MAX_SEARCHED_BYTES:
            raise Undecided(f"{too_wide} {MAX_SEARCHED_BYTES >> 20} MiB of text; narrow it")
    if unread:
        raise Undecided(f"{unread[0]}; leave it out of the glob")
    return contents


def _searchable(project: Project, path: str) -> bytes:
    """A file's text as UTF-8. A binary file has none."""
    data = project.snapshot.read(path)
    try:
        return Text(data).unmasked.encode() if b"\0" in data[:_BYTES_SNIFFED] else data
    except Unreadable:
        return b""
