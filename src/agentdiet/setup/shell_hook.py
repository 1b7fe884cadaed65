"""The commit hook as a line of shell, for the hook managers that install no programs."""

import re
import shlex

from agentdiet.repository.origin import Origin

NOTE = "the hook; it checks the commits of everyone who has agentdiet on PATH"
_CALL = re.compile(r"^[^#\n]*\bagentdiet(?:\.exe)?['\"]? +hook\b", re.MULTILINE)


def line(source: Origin | None) -> str:
    """A teammate who lacks agentdiet is told so, and can still commit."""
    notice = "agentdiet is not installed, so it did not check this commit."
    if source and (requirement := source.requirement):
        notice += f" To install it, run pipx install {requirement}"
    check = "agentdiet hook || exit"
    return f"if command -v agentdiet >/dev/null; then {check}; else echo {shlex.quote(notice)}; fi"


def script_line(source: Origin | None) -> str:
    """For a file. The comment takes the CR of a CRLF, which would make `fi` another word."""
    return f"{line(source)} # agentdiet"


def script(source: Origin | None) -> bytes:
    return f"#!/bin/sh\n{script_line(source)}\n".encode()


def is_called_in(script: str) -> bool:
    return bool(_CALL.search(script))
