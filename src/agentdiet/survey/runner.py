"""Runs a process for each repository, so that its memory, a crash or a hang ends with it."""

import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.repository.git import HOOK_VARIABLES
from agentdiet.survey.model import SurveyRow
from agentdiet.survey.sources import Source, without_passwords

JOB_FILE, ROW_FILE, _LOG_FILE = "job", "row", "log"
_POLL_SECONDS = 0.02


class SurveyPolicy(NamedTuple):
    """What applies to every repository."""

    config_path: str = ""  # of a config that replaces their own
    config: bytes = b""
    overrides: Mapping[str, Any] = {}  # fields of `Config`


def blank_row(source: Source, error: str = "") -> SurveyRow:
    address = source.location if source.ref and not os.path.isabs(source.location) else ""
    reason = wording.shortened(without_passwords(error), 300)
    return SurveyRow(source.name, without_passwords(address), error=reason)


def cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def rows(
    sources: Iterable[Source], policy: SurveyPolicy, jobs: int, timeout: int
) -> Generator[SurveyRow, None, None]:
    """As they finish. Closing the generator stops the processes and removes what they fetched."""
    waiting = iter(sources)
    running: list[_Job] = []
    try:
        while True:
            for source in itertools.islice(waiting, jobs - len(running)):
                running.append(_Job(source, timeout))
                running[-1].start(policy)
            if not running:
                return
            time.sleep(_POLL_SECONDS)
            for job in running[:]:
                if row := job.row():
                    job.close()
                    running.remove(job)
                    yield row
    except OSError as error:
        raise UserError(f"the survey cannot go on: {error}") from None
    finally:
        for job in running:
            job.close()


class _Job:
    def __init__(self, source: Source, timeout: int) -> None:
        self._source, self._timeout = source, timeout
        self._deadline = time.monotonic() + timeout
        self._scratch = tempfile.TemporaryDirectory(prefix="agentdiet-", ignore_cleanup_errors=True)
        self._folder = Path(self._scratch.name)
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, policy: SurveyPolicy) -> None:
        (self._folder / JOB_FILE).write_bytes(pickle.dumps((self._source, policy)))
        environment = {k: v for k, v in os.environ.items() if k not in HOOK_VARIABLES}
        with open(self._folder / _LOG_FILE, "wb") as log:
            self._process = subprocess.Popen(
                # -P keeps the current folder, which may be a surveyed one, off the import path.
                [sys.executable, "-P", "-m", "agentdiet.survey.worker", self._folder],
                env=environment | {"GIT_TERMINAL_PROMPT": "0", "LC_MESSAGES": "C"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # so that git can be stopped with it, and ssh cannot prompt
            )

    def row(self) -> SurveyRow | None:
        """None while it is running."""
        assert self._process is not None
        status = self._process.poll()
        if status == 0:
            row: SurveyRow = pickle.loads((self._folder / ROW_FILE).read_bytes())
            return row
        if status is not None:
            log = (self._folder / _LOG_FILE).read_text("utf-8", "replace").strip()
            cause = log.rpartition("\n")[2] or f"status {status}; it may have run out of memory"
            return blank_row(self._source, f"agentdiet stopped unexpectedly: {cause}")
        if time.monotonic() > self._deadline:
            limit = wording.counted(self._timeout, "second")
            return blank_row(self._source, f"it took more than {limit}; --timeout allows more")
        return None

    def close(self) -> None:
        if self._process and self._process.poll() is None:
            with contextlib.suppress(OSError):
                if sys.platform == "win32":
                    self._process.kill()
                else:
                    os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        self._scratch.cleanup()
