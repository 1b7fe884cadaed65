"""Fetches the history and files that a CI checkout lacks. Only the GitHub Action calls this."""

import base64
import contextlib
import os
import re
import subprocess
from collections.abc import Callable, Collection
from functools import cached_property
from typing import TypeVar

from agentdiet.common.errors import MissingObjects, UserError
from agentdiet.repository.cache import Cache
from agentdiet.repository.git import Git, program
from agentdiet.repository.log import Log

_TIMEOUT_SECONDS = 900
_T = TypeVar("_T")
_NOT_FETCHED = (
    "could not fetch the files that this partial clone lacks; let `github-token` read the "
    "repository, or leave out `filter` and `sparse-checkout` in actions/checkout"
)


class Fetcher:
    def __init__(self, git: Git, server: str, token: str) -> None:
        self.git, self.server, self.token = git, server, token

    def deepen(self) -> bool:
        """Whether the clone has the whole history of HEAD now."""
        git = Git(self.git.root)  # its own, since whether it is shallow is remembered
        return not git.is_shallow or self._fetch("--unshallow", git.commit("HEAD") or "HEAD")

    def obtain(self, commit: str) -> bool:
        """Whether the clone has this commit now."""
        return bool(self.git.commit(commit)) or self._fetch(commit)

    @cached_property
    def filter(self) -> str:
        """What a partial clone leaves out, such as "blob:none"; "" for a full clone."""
        return self.git.value("config", "remote.origin.partialCloneFilter")

    def objects(self, ids: Collection[str]) -> bool:
        """Whether a partial clone got these blobs or trees, in one request."""
        return not ids or self._fetch(
            "--filter=blob:none",
            "--no-write-fetch-head",
            "--stdin",
            # Otherwise the server leaves out whatever the commits that are here refer to.
            settings=("-c", "fetch.negotiationAlgorithm=noop"),
            given="".join(f"{object_id}\n" for object_id in ids),
        )

    def trees(self, *commits: str) -> None:
        """Get the lists of files in these commits' history, if the clone left them out."""
        if self.filter and not self.filter.startswith("blob:"):
            absent = self.git.absent_trees("--first-parent", *commits)
            if not self.objects(absent):
                raise UserError(_NOT_FETCHED)

    def retrying(self, work: Callable[[], _T]) -> _T:
        """Repeat the work until the clone has all that it reads: one file can import another."""
        fetched: set[str] = set()
        while True:
            try:
                return work()
            except MissingObjects as missing:
                if fetched.issuperset(missing.object_ids) or not self.objects(missing.object_ids):
                    raise UserError(_NOT_FETCHED) from None
                fetched.update(missing.object_ids)

    def _fetch(self, *wanted: str, settings: tuple[str, ...] = (), given: str = "") -> bool:
        # The checkout's own credentials go first: GitHub refuses a request that carries two.
        attempts = [{}, self._credentials()] if self.token and self.server else [{}]
        command = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin"]
        for extra in attempts:
            environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", **extra}
            with contextlib.suppress(OSError, subprocess.SubprocessError):
                subprocess.run(
                    [program(), *settings, *command, *wanted],
                    cwd=self.git.root,
                    env=environment,
                    input=given.encode(),
                    capture_output=True,
                    timeout=_TIMEOUT_SECONDS,
                    check=True,
                )
                return True
        return False

    def _credentials(self) -> dict[str, str]:
        """In the environment, so that they reach neither the process list nor the disk."""
        basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_CONFIG_COUNT": str(index + 1),
            f"GIT_CONFIG_KEY_{index}": f"http.{self.server.rstrip('/')}/.extraheader",
            f"GIT_CONFIG_VALUE_{index}": f"Authorization: basic {basic}",
        }


class FetchingLog(Log):
    """The history of a partial clone. It fetches the old versions of files before it reads them."""

    def __init__(self, git: Git, cache: Cache, fetcher: Fetcher) -> None:
        super().__init__(git, cache)
        self._fetcher = fetcher

    def will_read_versions(self, commit: str, files: Collection[str]) -> None:
        raw = ("--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=")
        if self.is_partial:
            changes = self.git.attempt("log", *raw, "--root", commit, "--", *files) or ""
            self.will_read_objects(re.findall(r"(?m)^:\d+ 1[02]\d+ \w+ (\w+)", changes))

    def will_read_objects(self, object_ids: Collection[str]) -> None:
        """If this fails, so does the read that follows, which is reported."""
        if self.is_partial and object_ids:
            absent = self.git.absent(set(object_ids))
            self._fetcher.objects(sorted(object_ids if absent is None else absent))
