"""Runs git in one repository. It only ever reads, and never fetches."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property

from agentdiet.common import limits
from agentdiet.common.errors import MissingObjects, Unreadable, UserError

TYPE_CHECKING = False  # importing typing would take a tenth of the hook's early exit
if TYPE_CHECKING:
    from typing import IO

# A repository's own config must not make a read start a program or change what is printed.
_SETTINGS = (
    "core.fsmonitor=false",
    "log.showSignature=false",
    "core.quotePath=false",
    "i18n.logOutputEncoding=UTF-8",
)
# git sets these for a hook, and they would point a submodule's git at the outer repository.
HOOK_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
)
# By default a walk through history maps hundreds of megabytes, and is hardly faster for it.
_MEMORY = ("core.packedGitWindowSize=4m", "core.packedGitLimit=64m", "core.deltaBaseCacheLimit=16m")
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "LC_ALL": "C",
}
# Without `noop`, the server leaves out whatever the commits that are here refer to.
_FETCH = "git -c fetch.negotiationAlgorithm=noop fetch --no-tags --filter=blob:none"
_NAMES_PER_WRITE = 50  # of objects; they must fit the smallest pipe

Object = tuple[int | None, bytes | None]
FAILED = -1  # in place of an object's size, if git ended without an answer


class GitError(UserError):
    pass


class GitProcess:
    """A git command under way, so that several can run side by side."""

    def __init__(self, process: "subprocess.Popen[bytes]", name: str) -> None:
        self._process, self._name = process, name

    def output(self, given: str = "") -> str:
        out, error = self._process.communicate(given.encode(errors="surrogateescape"))
        if self._process.returncode:
            lines = error.decode(errors="replace").strip().split("\n")
            cause = next((line for line in lines if line.startswith("fatal: ")), lines[0])
            raise GitError(f"git {self._name} failed: {cause.removeprefix('fatal: ')}")
        return out.decode(errors="surrogateescape")

    def attempt(self, given: str = "") -> str | None:
        try:
            return self.output(given)
        except GitError:
            return None

    def stop(self) -> None:
        if self._process.returncode is None:
            self._process.kill()
            self._process.communicate()

    def fields(self) -> list[str]:
        return self.output().split("\0")[:-1]


class Git:
    def __init__(self, root: str, is_submodule: bool = False) -> None:
        self.root = root
        self.is_submodule = is_submodule
        self.missing: set[str] = set()  # objects that were asked for and are not here
        self._blobs: subprocess.Popen[bytes] | None = None
        self._blob_lock = threading.Lock()
        self._ahead: dict[tuple[str, ...], GitProcess] = {}

    def start(self, *arguments: str) -> GitProcess:
        started = self._ahead.pop(arguments, None)
        return started or GitProcess(self._spawn(arguments, subprocess.PIPE), arguments[0])

    def start_ahead(self, *arguments: str) -> None:
        """Start a command now, for the next caller who asks for just that one."""
        self._ahead[arguments] = self.start(*arguments)

    def run(self, *arguments: str, given: str = "") -> str:
        return self.start(*arguments).output(given)

    def run_together(self, *commands: tuple[str, ...]) -> list[str]:
        running = [self.start(*command) for command in commands]
        try:
            return [command.output() for command in running]
        finally:
            for command in running:
                command.stop()

    def attempt(self, *arguments: str, given: str = "") -> str | None:
        return self.start(*arguments).attempt(given)

    def value(self, *arguments: str) -> str:
        """The one line that a command prints, or "" if it fails."""
        return (self.attempt(*arguments) or "").strip()

    def absent(self, ids: Collection[str]) -> set[str] | None:
        """The objects among these that a partial clone lacks, or None if git cannot say."""
        # Unlike cat-file, rev-list does not try to fetch them.
        flags = ("--objects", "--ignore-missing", "--missing=allow-any", "--stdin")
        held = self.attempt("rev-list", *flags, given="\n".join([*ids, ""])) if ids else ""
        return None if held is None else set(ids).difference(held.split())

    def absent_trees(self, *selection: str) -> list[str]:
        flags = ("--objects", "--filter=blob:none", "--missing=print")
        lines = self.run("rev-list", *flags, *selection, "--").split("\n")
        return [line[1:] for line in lines if line.startswith("?")]

    def commit(self, ref: str) -> str | None:
        """The commit that a ref names, if there is one."""
        found = self.value("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        return found or None

    @cached_property
    def is_shallow(self) -> bool:
        return self.attempt("rev-parse", "--is-shallow-repository") != "false\n"

    @cached_property
    def is_bare(self) -> bool:
        return self.value("rev-parse", "--is-bare-repository") == "true"

    def blob(self, object_id: str) -> bytes:
        size, data = self.read_object(object_id, limits.FILE_BYTES)
        if size in (None, FAILED):
            self.missing.add(object_id)
            raise Unreadable(limits.NOT_FETCHED)
        if data is None:
            raise Unreadable(limits.TOO_LARGE)
        return data

    def read_object(self, name: str, max_bytes: int) -> Object:
        """An object's size, if git has it, and its content, if that is within the limit."""
        return (None, None) if "\n" in name else self._read_some([name], max_bytes)[0]

    def read_objects(self, ids: Sequence[str], max_bytes: int) -> Iterator[Object]:
        """The same for many, without waiting for git after each."""
        for at in range(0, len(ids), _NAMES_PER_WRITE):
            yield from self._read_some(ids[at : at + _NAMES_PER_WRITE], max_bytes)

    def _read_some(self, names: Sequence[str], max_bytes: int) -> list[Object]:
        found: list[Object] = []
        with self._blob_lock:
            while waiting := names[len(found) :]:
                process = self._blobs or self._spawn(("cat-file", "--batch"), subprocess.DEVNULL)
                self._blobs = process
                assert process.stdin is not None
                assert process.stdout is not None
                with contextlib.suppress(OSError):  # if it has ended, there is no answer
                    process.stdin.write("\n".join([*waiting, ""]).encode(errors="surrogateescape"))
                    process.stdin.flush()
                for _ in waiting:
                    found.append(_answer(process.stdout, max_bytes))
                    if found[-1][0] is not None and found[-1][1] is None:
                        self._close_blobs()  # it has ended, or is sending too much
                        break
        return found

    def refuse_if_missing(self, tolerated: int = 0) -> None:
        """Name the objects found missing since the last call, with the command that gets them.

        Where no remote can supply them, so many are `tolerated`.
        """
        ids, self.missing = sorted(self.missing), set()
        if not ids:
            return
        remotes = self.attempt("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
        if not remotes and len(ids) <= tolerated:
            return
        if not remotes:
            raise GitError(f"git cannot read the object {ids[0]}; `git fsck` shows what is damaged")
        remote = remotes.split("\n")[0].removeprefix("remote.").removesuffix(".promisor")
        command = f"{_FETCH} {remote} {' '.join(ids)}"
        if self.is_submodule:
            raise GitError(f"the submodule {self.root} is a partial clone; run there: `{command}`")
        raise MissingObjects(
            "this partial clone lacks files that are needed here. Fetch them and try again "
            f"(they may refer to further ones): `{command}`",
            ids,
        )

    def close(self) -> None:
        while self._ahead:
            self._ahead.popitem()[1].stop()
        self._close_blobs()

    def _close_blobs(self) -> None:
        if process := self._blobs:
            self._blobs = None
            # Not `communicate`: the garbage collector may have closed the pipes already.
            with contextlib.suppress(BrokenPipeError), process:
                process.kill()

    __del__ = close

    def _spawn(self, arguments: tuple[str, ...], errors: int) -> "subprocess.Popen[bytes]":
        settings = [word for setting in _SETTINGS + _MEMORY for word in ("-c", setting)]
        environment = {**os.environ, **_ENVIRONMENT}
        if arguments[0] != "cat-file":
            environment["GIT_FLUSH"] = "0"  # or it wakes us for every commit
        if self.is_submodule:
            environment = {k: v for k, v in environment.items() if k not in HOOK_VARIABLES}
            # The git folder of a removed submodule names a work tree that is gone.
            environment["GIT_WORK_TREE"] = self.root
        try:
            return subprocess.Popen(
                [program(), *settings, *arguments],
                cwd=self.root,
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )
        except OSError as error:
            raise GitError(f"git cannot be started: {error.strerror}") from None


def _answer(stream: "IO[bytes]", max_bytes: int) -> Object:
    header = stream.readline().split()
    if not header or not header[-1].isdigit():
        return None if header[-1:] == [b"missing"] else FAILED, None
    size = int(header[-1])
    if size > max_bytes:
        return size, None
    data = stream.read(size)
    return (size, data) if stream.read(1) else (FAILED, None)


def program() -> str:
    if os.name != "nt":
        return "git"
    # Windows looks in the current folder first, where a repository could keep its own git.exe.
    folders = (folder for folder in os.get_exec_path() if os.path.isabs(folder))
    found = (os.path.join(folder, "git.exe") for folder in folders)
    program = next(filter(os.path.isfile, found), None)
    if program is None:
        raise GitError("git cannot be started: it is not on PATH")
    return program
