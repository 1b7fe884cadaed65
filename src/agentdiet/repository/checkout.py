"""A repository on disk, and snapshots of its work tree, its index and its commits."""

import contextlib
import os
from collections.abc import Iterable
from functools import cached_property, partial

from agentdiet import review
from agentdiet.common import globs, limits, paths
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import ConvertedToCrlf
from agentdiet.common.wording import listed
from agentdiet.documents.store import AGENT_FOLDERS
from agentdiet.repository import disk, folders
from agentdiet.repository.cache import Cache
from agentdiet.repository.git import Git, GitError
from agentdiet.repository.history import GitHistory
from agentdiet.repository.listing import WORK_TREE_COMMANDS, Listing
from agentdiet.repository.log import Log
from agentdiet.repository.submodules import NOT_CHECKED_OUT, SubmoduleSource, with_needed_files
from agentdiet.repository.uncommitted import Uncommitted, UncommittedOnDisk
from agentdiet.snapshot.view import Gap, Snapshot, Tree

_LINK, _SUBMODULE = "120000", "160000"
MAX_UNTRACKED_HASHED = 500


class Repository:
    def __init__(self, root: str, git: Git | None, cache: Cache) -> None:
        self.root = root
        self.git = git
        self.cache = cache
        self.notices: list[str] = []
        self.paths_read: set[str] = set()  # from the index or from a commit
        self._submodules: dict[str, Repository] = {}  # by their folder on this machine

    @cached_property
    def log(self) -> Log:
        return Log(self.needs_git(), self.cache)

    def needs_git(self) -> Git:
        if self.git is None:
            raise UserError(f"{self.root} is not a git repository, so there is nothing to compare")
        return self.git

    def refuse_if_missing(self, tolerated: int = 0) -> None:
        """Raise `MissingObjects` if a partial clone lacked something that was to be read."""
        if self.git:
            self.git.refuse_if_missing(tolerated)
        for submodule in self._submodules.values():
            submodule.refuse_if_missing()

    def relative(self, path: str) -> str:
        """The repository path of a path on this machine. Only its folders' links are followed."""
        folder, name = os.path.split(os.path.abspath(path))
        real = os.path.realpath(path if os.path.isdir(path) else folder)
        where = real if os.path.isdir(path) else os.path.join(real, name)
        try:
            found = paths.join(os.path.relpath(where, self.root).replace(os.sep, "/"))
        except ValueError:  # on another drive
            found = ".."
        if paths.is_outside(found):
            raise UserError(f"{path} is outside the repository at {self.root}")
        return os.fsencode(found).decode(errors="surrogateescape")

    def work_tree(self) -> Snapshot:
        """Tracked and untracked files as they are on disk, without those that git ignores."""
        is_git, source = self.git is not None, self._on_disk()
        return self._with_review(with_needed_files(source) if is_git else source.snapshot)

    def _with_review(self, snapshot: Snapshot) -> Snapshot:
        """A stored review counts even where a pattern such as *.json makes git ignore it."""
        tree, name = snapshot.tree, review.FILE
        if name in tree.files or not os.path.lexists(disk.location(self.root, name)):
            return snapshot
        wider = Tree([*tree.ordered, name], tree.links, tree.submodules, {*tree.untracked, name})
        return Snapshot(wider, snapshot.read, snapshot.history, snapshot.gaps)

    def _on_disk(self) -> SubmoduleSource:
        gaps = []
        try:
            if self.git:
                return SubmoduleSource(self._git_work_tree(self.git), self._submodule_on_disk)
        except GitError as error:
            self.git = None
            gaps.append(Gap("", f"{error}; reading {self.root} as a plain folder"))
        plain = Snapshot(folders.walk(self.root), self._read, gaps=gaps)
        return SubmoduleSource(plain, lambda _: (None, ""))

    def index(self) -> Snapshot:
        """What a commit would hold. A file marked with `git add -N` is not part of it."""
        git = self.needs_git()
        intended = git.start("diff-files", "--diff-filter=A", "--name-only", "-z")
        listing = Listing(git.run("ls-files", "-s", "-z"))
        history = GitHistory(self.log, "HEAD", Uncommitted(self.log))
        return with_needed_files(self._stored(listing, history, *intended.fields()))

    def at(self, commit: str) -> Snapshot:
        return with_needed_files(self._at(commit))

    def _at(self, commit: str) -> SubmoduleSource:
        git = self.needs_git()
        try:
            listing = Listing(git.run("ls-tree", "-r", "-z", "--full-tree", commit))
        except GitError:
            git.missing.update(git.absent_trees("--no-walk", commit))
            git.refuse_if_missing()
            raise
        return self._stored(listing, GitHistory(self.log, commit))

    def with_personal(self, snapshot: Snapshot, sought: Iterable[str] = ()) -> Snapshot:
        """The work tree with the git-ignored files that an agent could pick up, or has `sought`."""
        if self.git:
            ignored = ("-o", "-i", "--exclude-standard", "--directory")
            found = self.git.start("ls-files", "-z", *ignored).fields()
            files = [path for path in found if not path.endswith("/")]
            for folder in (path[:-1] for path in found if path.endswith("/")):
                if paths.name(folder) != "worktrees" and _is_for_agents(folder):
                    files += folders.walk(self.root, folder, honour_ignores=False).files
            files += _ignored_matches(self.git, sought)
        else:
            files = list(folders.walk(self.root, honour_ignores=False).files - snapshot.tree.files)
        tree = snapshot.tree
        wider = Tree(tree.files.union(files), {**tree.links, **self._links(files)}, tree.submodules)
        return Snapshot(wider, snapshot.read, snapshot.history, snapshot.gaps)

    def _submodule(self, folder: str) -> "Repository":
        if folder not in self._submodules:
            self._submodules[folder] = Repository(folder, Git(folder, is_submodule=True), Cache())
        return self._submodules[folder]

    def _checked_out(self, path: str) -> "Repository | None":
        folder = os.path.normpath(os.fsdecode(disk.location(self.root, path)))
        is_here = os.path.realpath(folder) == folder and disk.git_root(folder) == folder
        return self._submodule(folder) if is_here else None

    def _submodule_on_disk(self, path: str) -> tuple[SubmoduleSource | None, str]:
        inner = self._checked_out(path)
        return (inner._on_disk(), "") if inner else (None, NOT_CHECKED_OUT)

    def _submodule_at(self, listing: Listing, path: str) -> tuple[SubmoduleSource | None, str]:
        commit, inner = listing.object_id(path) or "", self._checked_out(path)
        if inner is None and not os.path.exists(disk.location(self.root, f"{path}/.")):
            # git keeps the objects of a submodule that was moved or removed.
            kept = self.needs_git().run("rev-parse", "--git-path", f"modules/{path}").rstrip("\n")
            kept = os.path.join(self.root, kept)
            inner = self._submodule(kept) if os.path.isdir(kept) else None
        if inner is None:
            return None, NOT_CHECKED_OUT
        if inner.git and inner.git.commit(commit):
            return inner._at(commit), ""
        # The checked-out files are used instead, so that none of their text counts as added.
        problem = f"this submodule lacks commit {commit[:7]}; run `git fetch origin {commit}` in it"
        return self._submodule_on_disk(path)[0], problem

    def _git_work_tree(self, git: Git) -> Snapshot:
        answers = git.run_together(*WORK_TREE_COMMANDS)
        listing = Listing(answers[0])
        others, absent = (answer.split("\0")[:-1] for answer in answers[1:])
        submodules = listing.with_mode(_SUBMODULE) + [p[:-1] for p in others if p[-1] == "/"]
        untracked = [path for path in others if path[-1] != "/"]
        tracked_links = listing.with_mode(_LINK)
        links = self._links([*tracked_links, *untracked, *listing.likely_instructions()])
        # Where a folder has become a link, git still finds the tracked files through it.
        replaced = tuple(f"{path}/" for path in untracked if path in links)
        absent += [path for path in listing.paths if path.startswith(replaced)] if replaced else []
        # A file whose content a partial clone never fetched was not deleted by anyone.
        unfetched = git.absent([listing.object_id(path) or "" for path in absent]) or ()
        deleted = [path for path in absent if listing.object_id(path) not in unfetched]
        left_out = {*submodules, *deleted}
        files = [path for path in listing.paths if path not in left_out] + untracked
        folders.refuse_too_many(self.root, len(files))

        def is_sparse(path: str) -> bool:
            return not os.path.lexists(disk.location(self.root, path))

        def read(path: str) -> bytes:
            if is_sparse(path) and (object_id := listing.object_id(path)):
                return git.blob(object_id)
            data = self._read(path)
            if b"\r\n" in data and (object_id := listing.object_id(path)):
                with contextlib.suppress(Unreadable):
                    return data if b"\r\n" in git.blob(object_id) else ConvertedToCrlf(data)
            return data

        def unstaged() -> dict[str, str]:
            return dict.fromkeys(deleted, "") | self._moved_unstaged(listing, deleted, untracked)

        sparse_links = filter(is_sparse, set(tracked_links) - left_out)
        links |= _stored_links(git, listing, sparse_links)
        links |= self._links_as_text(git, set(tracked_links) - left_out - links.keys())
        history = GitHistory(self.log, "HEAD", UncommittedOnDisk(self.log, untracked, unstaged))
        return Snapshot(Tree(files, links, submodules, untracked), read, history)

    def _links_as_text(self, git: Git, candidates: set[str]) -> dict[str, str]:
        """With core.symlinks=false, git checks out a symlink as a file that holds its target."""
        if not candidates or git.attempt("config", "--type=bool", "core.symlinks") != "false\n":
            return {}
        links = {}
        for path in sorted(candidates):
            with contextlib.suppress(Unreadable):
                target = self._read(path).decode(errors="surrogateescape")
                if target and "\n" not in target and "\0" not in target:
                    links[path] = target
        if names := [path for path in links if _is_for_agents(path) or paths.stem(path).isupper()]:
            self.notices.append(
                f"this clone has text files in place of symlinks ({listed(names)}). They are "
                "checked as links, but agents here get only the target's name; to fix that, "
                "clone with core.symlinks=true"
            )
        return links

    def _moved_unstaged(
        self, listing: Listing, deleted: list[str], untracked: list[str]
    ) -> dict[str, str]:
        """Files moved without `git mv`: an untracked file has just what a deleted one had."""
        import hashlib

        by_id = {object_id: path for path in deleted if (object_id := listing.object_id(path))}
        algorithm = "sha256" if len(next(iter(by_id), "")) == 64 else "sha1"
        found = {}
        for path in untracked[:MAX_UNTRACKED_HASHED] if by_id else ():
            try:
                data = self._read(path)  # which refuses a symlink
            except Unreadable:
                continue
            for form in (data, data.replace(b"\r\n", b"\n")) if data else ():
                object_id = hashlib.new(algorithm, b"blob %d\0%s" % (len(form), form)).hexdigest()
                if object_id in by_id:
                    found[by_id[object_id]] = path
        return found

    def _stored(self, listing: Listing, history: GitHistory, *without: str) -> SubmoduleSource:
        git, submodules = self.needs_git(), listing.with_mode(_SUBMODULE)
        left_out = {*submodules, *without}
        files = [path for path in listing.paths if path not in left_out]
        folders.refuse_too_many(self.root, len(files))
        links = _stored_links(git, listing, set(listing.with_mode(_LINK)) - left_out)
        tree = Tree(files, links, submodules)

        def read(path: str) -> bytes:
            self.paths_read.add(path)
            return git.blob(listing.object_id(path) or "")

        return SubmoduleSource(Snapshot(tree, read, history), partial(self._submodule_at, listing))

    def _links(self, candidates: Iterable[str]) -> dict[str, str]:
        targets = {path: disk.link_target(self.root, path) for path in candidates}
        return {path: target for path, target in targets.items() if target}

    def _read(self, path: str) -> bytes:
        where = disk.location(self.root, path)
        if os.path.islink(where):
            raise Unreadable("has become a symlink, which is followed once it is staged")
        return disk.read(where)


def existing(path: str) -> str:
    if not os.path.lexists(path):
        raise UserError(f"{path}: no such file or folder")
    return path


def discover(path: str, cache: Cache | None = None, started: Log | None = None) -> Repository:
    """The git repository around a file or folder, or else that folder.

    `started` comes from `head_start`, and is used if it is of that repository.
    """
    existing(path)
    try:
        start = os.path.realpath(path if os.path.isdir(path) else os.path.dirname(path) or ".")
    except FileNotFoundError:
        raise UserError("the current folder has been deleted; change to one that exists") from None
    if root := disk.git_root(start):
        repository = Repository(root, Git(root), cache or Cache())
        if started and started.git.root == root:
            repository.git, repository.log = started.git, started
        return repository
    here = os.path.realpath(".")
    is_below_here = not os.path.isdir(path) and f"{start}{os.sep}".startswith(here + os.sep)
    return Repository(here if is_below_here else start, None, cache or Cache())


def _stored_links(git: Git, listing: Listing, links: Iterable[str]) -> dict[str, str]:
    found = {}
    for path in links:
        with contextlib.suppress(Unreadable):
            found[path] = git.blob(listing.object_id(path) or "").decode(errors="surrogateescape")
    return found


def _ignored_matches(git: Git, patterns: Iterable[str]) -> list[str]:
    plain = {one for pattern in patterns for one in globs.expand_braces(pattern) or ()}
    inside = sorted(one for one in plain if one and one.isprintable() and not paths.is_outside(one))
    del inside[limits.GLOBS :]
    if not inside:
        return []
    places = sorted({(globs.fixed_folder(p) or ".") if globs.is_glob(p) else p for p in inside})
    ignored = git.start("ls-files", "-z", "-o", "-i", "--exclude-standard", "--", *places).fields()
    files = [path for path in ignored if not path.endswith("/")]
    return [path for one in inside for path in filter(globs.compiled(one).fullmatch, files)]


def _is_for_agents(folder: str) -> bool:
    parts = folder.split("/")
    return not AGENT_FOLDERS.isdisjoint(parts) or ".github" in parts or parts[-1] == ".vscode"
