"""The Python with which pre-commit or prek builds the hook. An older one fails every commit."""

import contextlib
import os
import re
import shutil
import sys
from typing import Any

from agentdiet.common.errors import Unreadable
from agentdiet.documents.data import dig
from agentdiet.repository import disk

_OLDEST = (3, 11)
_RUNNING = f"python3.{sys.version_info.minor}"
_RUNNERS_OWN = "python3"


def version(settings: dict[str, Any]) -> str | None:
    """A `language_version` for the hook, if it needs one. A team may lack any exact version."""
    default = _numbers(written := str(dig(settings, "default_language_version", "python") or ""))
    if default and default >= _OLDEST:
        return None
    runner = _numbers(_interpreter_of("pre-commit"))
    if runner and runner < _OLDEST and shutil.which(_RUNNING):
        return _RUNNING
    return _RUNNERS_OWN if written not in ("", _RUNNERS_OWN) else None


def advice(hook_id: str, path: str) -> str:
    return (
        "The hook needs Python 3.11 or later. If a teammate's pre-commit runs on an older one, as "
        f"on\nUbuntu 22.04, set `language_version: {_RUNNING}` below `id: {hook_id}` in {path}."
    )


def _numbers(name: str) -> tuple[int, int] | None:
    found = re.search(r"(\d)\.(\d{1,3})", os.path.basename(name))
    return found and (int(found[1]), int(found[2]))


def _interpreter_of(program: str) -> str:
    """The real file that a script's first line names, such as /usr/bin/python3.10."""
    with contextlib.suppress(Unreadable):
        if (script := shutil.which(program)) and (line := re.match(rb"#!(\S+)", disk.read(script))):
            return os.path.realpath(os.fsdecode(line[1]))
    return ""
