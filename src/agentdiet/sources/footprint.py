"""What a run saw of a repository, so that a later one can tell that nothing in it has changed."""

import hashlib
import os
from collections.abc import Iterable

from agentdiet.errors import Unreadable
from agentdiet.sources import disk
from agentdiet.sources.git import Git, GitError, Running

Proof = tuple[str, dict[str, str], dict[str, str | None]]  # git's answers, files, symlinks
_CODE_SUFFIXES = (
    ".py", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".go", ".rs", ".java", ".kt", ".cs", ".rb", ".php",
    ".swift", ".ex", ".exs", ".c", ".cc", ".cpp", ".h", ".hpp", ".dart", ".scala", ".vue",
    ".svelte", ".css", ".scss", ".html", ".sql", ".snap",
)  # fmt: skip
_MANIFESTS_IN_CODE = (
    "setup.py",
    "noxfile.py",
    "mix.exs",
    "Package.swift",
    "requirements",
    "Dockerfile",
)


def survey(git: Git) -> tuple[str, ...]:
    """Git's answers: the tracked files, the untracked ones, those gone from disk, and HEAD."""
    others = git.start("ls-files", "-z", "-o", "--exclude-standard")
    # diff-files would also tell of new symlinks, but in a fresh clone it hashes every file.
    deleted = git.start("ls-files", "-z", "--deleted")
    tracked = git.start("ls-files", "-s", "-z")
    head = git.start("rev-parse", "--is-shallow-repository", "--revs-only", "HEAD")
    return _outputs(tracked, others, deleted, head)


class Footprint:
    """Of the work tree."""

    def __init__(self, answers: tuple[str, ...]) -> None:
        self.answers = answers
        self.files: dict[str, bytes | None] = {}  # None for one that could not be read from disk
        self.links: dict[str, str | None] = {}  # None for what turned out to be no symlink

    def proof(self) -> Proof | None:
        """None without git, and in a shallow clone, which can be deepened unnoticed."""
        if not self.answers or self.answers[-1].startswith("true"):
            return None
        files = {path: _digest(data) for path, data in self.files.items()}
        return _digest_of_text(self.answers), files, self.links


def still_holds(root: str, proof: Proof) -> bool:
    answers, files, links = proof
    if any(disk.link_target(root, path) != target for path, target in links.items()):
        return False
    if any(_digest(_content(root, path)) != digest for path, digest in files.items()):
        return False
    try:
        return _digest_of_text(survey(Git(root))) == answers
    except GitError:
        return False


class Staged:
    """Of the index, and how it differs from HEAD."""

    def __init__(self, git: Git) -> None:
        self.root = git.root
        entries = git.start("ls-files", "-s", "-z")
        names = git.start("ls-files", "-z")
        changes = git.start("diff-index", "--cached", "--name-status", "-z", "HEAD", "--")
        merging = git.start("rev-parse", "-q", "--verify", "MERGE_HEAD")
        self._entries, self._names = _outputs(entries, names)
        listed, is_merge = changes.attempt(), merging.attempt() is not None
        fields = (listed or "").split("\0")[:-1]
        self.edited, self.added = (
            {path for kind, path in zip(fields[::2], fields[1::2], strict=True) if kind == wanted}
            for wanted in "MA"
        )
        is_all = 2 * (len(self.edited) + len(self.added)) == len(fields)
        # Not if a file goes, in a merge, or before the first commit.
        self.only_edits_and_adds = is_all and listed is not None and not is_merge
        self.is_only_code = all(map(is_plain_code, self.edited | self.added))

    def digest(self, read: Iterable[str]) -> str:
        """Of every path, and of the content of those that were read."""
        wanted = set(read)
        pairs = zip(self._names.split("\0"), self._entries.split("\0"), strict=False)
        return _digest_of_text([self._names, *(entry for path, entry in pairs if path in wanted)])


def is_plain_code(path: str) -> bool:
    """Source code that no rule opens: neither a manifest nor a tool's config."""
    name = path.rpartition("/")[2]
    is_special = name.startswith(_MANIFESTS_IN_CODE) or "config" in name or "/." in f"/{path}"
    return name.endswith(_CODE_SUFFIXES) and not is_special


def _outputs(*running: Running) -> tuple[str, ...]:
    try:
        return tuple(command.output() for command in running)
    except GitError:
        for command in running:
            command.stop()
        raise


def _content(root: str, path: str) -> bytes | None:
    where = disk.location(root, path)
    try:
        return None if os.path.islink(where) else disk.read(where)
    except Unreadable:
        return None


def _digest(data: bytes | None) -> str:
    return "" if data is None else hashlib.sha256(data).hexdigest()


def _digest_of_text(parts: Iterable[str]) -> str:
    return _digest("\1".join(parts).encode(errors="surrogateescape"))
