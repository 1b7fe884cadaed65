"""The files that evidence may reach, and the limits on searching them."""

from agentdiet.common import globs, limits, paths
from agentdiet.common.errors import Unreadable
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.project import Project
from agentdiet.review.answers import Evidence, Rejected, Undecided, literal
from agentdiet.snapshot.view import Snapshot

MAX_SEARCHED_FILES = 10_000  # for one piece of evidence, like the bytes
MAX_SEARCHED_BYTES = 128 * 1024 * 1024
MAX_REVIEW_BYTES = 2 * 1024 * 1024 * 1024  # searched for all the evidence of one run
_BYTES_PER_PATH = 100  # what matching a path with a glob costs, in searched bytes
_BYTES_SNIFFED = 8000  # as git does


class _Budget:
    """A stored review comes with the repository, so it must not be able to stall a check."""

    def __init__(self, project: Project) -> None:
        self.left = MAX_REVIEW_BYTES

    def spend(self, size: int) -> None:
        if size > self.left:
            most = MAX_REVIEW_BYTES >> 30
            raise Undecided(f"all evidence together may search only {most} GiB; narrow the globs")
        self.left -= size


def document(project: Project, path: str) -> Document:
    real = project.snapshot.resolve(paths.join(path)) or ""
    if not _is_evidence(project.snapshot, real):
        raise Rejected(f"{literal(path)} is not a tracked file, or is one of agentdiet's own")
    if found := project.store.get(real):
        project.cached(_Budget).spend(len(found.content))
        return found
    raise Undecided(f"{literal(path)} {project.store.unreadable[real]}")


def _is_evidence(snapshot: Snapshot, path: str) -> bool:
    """The stored review, a baseline and a suppression quote the very words that are wrong."""
    is_tracked = path in snapshot.tree.files and path not in snapshot.tree.untracked
    return is_tracked and not paths.name(path).startswith(".agentdiet")


def some_files(project: Project, glob: str) -> list[str]:
    if files := matches(project, glob):
        return files
    raise Rejected(f"{literal(glob)} matches no tracked file; `**/` stands for any folders")


def matches(project: Project, glob: str, with_folders: bool = True) -> list[str]:
    if (alternatives := globs.expand_braces(glob)) is None:
        raise Rejected(f"{literal(glob)} has more than {limits.GLOB_ALTERNATIVES:,} alternatives")
    tree = project.snapshot.tree
    tried = sum(len(tree.starting(globs.fixed_start(each))) for each in alternatives)
    project.cached(_Budget).spend(tried * _BYTES_PER_PATH)
    return project.snapshot.cached(_files, glob, with_folders)


def _files(snapshot: Snapshot, glob: str, with_folders: bool) -> list[str]:
    """The path itself comes first, since some frameworks name files with brackets."""
    plain = paths.join(glob)
    if snapshot.exists(plain):
        found = [plain] if snapshot.is_file(plain) else snapshot.walk(plain)
    else:
        below = snapshot.glob(f"{glob}/**") if with_folders and glob[-2:] != "**" else ()
        found = sorted({*snapshot.glob(glob), *below})
    real = dict.fromkeys(map(snapshot.resolve, found)) if snapshot.tree.links else found
    return [path for path in real if path and _is_evidence(snapshot, path)]


def texts_with(project: Project, evidence: Evidence, files: list[str]) -> list[tuple[str, str]]:
    """The text of each file that may hold the evidence's words."""
    contents = project.cached(_contents, evidence.target, tuple(files))
    project.cached(_Budget).spend(sum(map(len, contents.values())))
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
