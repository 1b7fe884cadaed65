"""The rows of a survey under way, kept in the cache so that the same command can resume it."""

import contextlib
import hashlib
import json
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from agentdiet.repository import cache
from agentdiet.survey import model
from agentdiet.survey.model import SurveyRow
from agentdiet.survey.runner import SurveyPolicy
from agentdiet.survey.sources import Source

MAX_AGE_SECONDS = 24 * 3600  # the repositories move on


class Journal:
    """With no folder, it keeps nothing."""

    def __init__(
        self,
        folder: str | None,
        sources: Sequence[Source],
        policy: SurveyPolicy,
        notice: Callable[[str], None],
    ) -> None:
        job = ascii((model.VERSION, cache.code_stamp(), sources, policy))
        name = f"{hashlib.sha256(job.encode()).hexdigest()[:32]}.jsonl"
        self._file = Path(folder, "surveys", name) if folder else None
        self._notice = notice

    def rows(self) -> dict[str, SurveyRow]:
        found: dict[str, SurveyRow] = {}
        if self._file is None:
            return found
        with contextlib.suppress(OSError):
            for file in self._file.parent.glob("*.jsonl"):
                if time.time() - file.stat().st_mtime > MAX_AGE_SECONDS:
                    file.unlink()
            with self._file.open("rb") as lines:
                for line in lines:
                    with contextlib.suppress(ValueError):  # such as a line that was cut short
                        row = model.row_from(json.loads(line))
                        found[row.name] = row
        return found

    def add(self, row: SurveyRow) -> None:
        """A failure is not kept, so that it is tried again."""
        if self._file is None or row.error:
            return
        try:
            os.makedirs(self._file.parent, mode=0o700, exist_ok=True)
            with self._file.open("a", encoding="ascii") as file:
                file.write(f"\n{json.dumps(row._asdict())}")
        except OSError as error:
            self._notice(f"this survey cannot be resumed, since {self._file}: {error.strerror}")
            self._file = None

    def remove(self) -> None:
        if self._file:
            with contextlib.suppress(OSError):
                self._file.unlink()
