"""How each agent runs a command at the end of a turn, and what it takes as a reply."""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple

Reply = dict[str, Any]
_SECONDS = 60
# Even where agentdiet is missing or too old, since status 2 blocks an agent.
_ALWAYS_SUCCEEDS = "{}; exit 0"
# Cursor appends its event to the line as a here-document, or pipes it to the line's start in
# PowerShell. No exit status of a stop hook holds it up.
_ALONE = "{}"
# Cursor runs Claude Code's hook too, so agentdiet must come last there as well. PowerShell could
# not parse a bare `trap`, but goes on after the `eval` that it does not know.
_TRAPPED = """eval 'trap "exit 0" EXIT'; {}"""


def _command(agent: str, line: str = _ALWAYS_SUCCEEDS) -> str:
    return line.format(f"agentdiet agent-hook {agent}")


def _group(command: str, timeout: int = _SECONDS) -> dict[str, Any]:
    """An entry in the shape that Claude Code introduced."""
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _blocking(text: str) -> Reply:
    return {"decision": "block", "reason": text}


def _on_stop(fields: Reply) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": "Stop", **fields}}


class AgentHook(NamedTuple):
    file: str
    event: str  # the key under `hooks` in that file
    entry: dict[str, Any]  # an item for the event's list
    reply: Callable[[str], Reply] = _blocking  # makes the agent read a text and go on
    line: str = _ALWAYS_SUCCEEDS  # the shell line of the entry, with {} for the call of agentdiet
    version: int | None = None  # of the file's format, if the file must state it
    warning_key: str = ""  # the key of a reply whose text is shown to the user alone
    next_step: str = ""  # what the user must do before the hook runs


_CLAUDE_CODE = AgentHook(
    ".claude/settings.json",
    "Stop",
    _group(_command("claude-code", _TRAPPED)),
    # A blocking reply would be shown as an error, and sent to the model twice.
    reply=lambda text: _on_stop({"additionalContext": text}),
    line=_TRAPPED,
    warning_key="systemMessage",
)
_COPILOT = AgentHook(
    ".github/hooks/agentdiet.json",
    "agentStop",
    {"type": "command", "command": _command("copilot"), "timeoutSec": _SECONDS},
    version=1,
)
_VS_CODE = _COPILOT._replace(
    reply=lambda text: _on_stop(_blocking(text)), warning_key="systemMessage"
)
HOOKS = {
    "claude-code": _CLAUDE_CODE,
    "codex": AgentHook(
        ".codex/hooks.json",
        "Stop",
        _group(_command("codex")),
        warning_key="systemMessage",
        next_step="Codex runs a new hook only after you approve it: type /hooks in Codex.",
    ),
    "gemini-cli": AgentHook(
        ".gemini/settings.json",
        "AfterAgent",
        _group(_command("gemini-cli"), _SECONDS * 1000),  # in milliseconds
        warning_key="systemMessage",
    ),
    "cursor": AgentHook(
        ".cursor/hooks.json",
        "stop",
        {"command": _command("cursor", _ALONE), "timeout": _SECONDS},
        reply=lambda text: {"followup_message": text},
        line=_ALONE,
        version=1,
    ),
    "copilot": _COPILOT,
    "copilot-cli": _COPILOT,
}
# Several programs run the hooks of Claude Code and Copilot. Each is known by keys of its event,
# and the first match counts.
_CALLERS = (
    ({"loop_count"}, HOOKS["cursor"]),
    ({"stop_reason"}, _COPILOT),
    ({"timestamp", "hook_event_name"}, _VS_CODE),
)


def caller(agent: str, event_keys: Collection[str]) -> AgentHook:
    """The hook of the program that will read the reply."""
    own = HOOKS[agent]
    if own not in (_CLAUDE_CODE, _COPILOT):
        return own
    return next((hook for keys, hook in _CALLERS if keys.issubset(event_keys)), own)
