"""How an agent runs a command at the end of a turn, and what it takes as a reply."""

from collections.abc import Callable
from typing import Any, NamedTuple

TIMEOUT_SECONDS = 60
# Even where agentdiet is missing or too old, since status 2 blocks an agent.
ALWAYS_SUCCEEDS = "{}; exit 0"
Reply = dict[str, Any]


def command(agent: str, line: str = ALWAYS_SUCCEEDS) -> str:
    return line.format(f"agentdiet agent-hook {agent}")


def group(command: str, timeout: int = TIMEOUT_SECONDS) -> dict[str, Any]:
    """An entry in the shape that Claude Code introduced."""
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _blocking(text: str) -> Reply:
    return {"decision": "block", "reason": text}


class AgentHook(NamedTuple):
    file: str
    event: str  # the key under `hooks` in that file
    entry: dict[str, Any]  # an item for the event's list
    reply: Callable[[str], Reply] = _blocking  # makes the agent read a text and go on
    line: str = ALWAYS_SUCCEEDS  # the shell line of the entry, with {} for the call of agentdiet
    version: int | None = None  # of the file's format, if the file must state it
    warning_key: str = ""  # the key of a reply whose text is shown to the user alone
    next_step: str = ""  # what the user must do before the hook runs
