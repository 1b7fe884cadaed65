"""Cursor's stop hook."""

from agentdiet.setup.agent_hooks.hook import TIMEOUT_SECONDS, AgentHook, command

# Cursor appends its event to the line as a here-document, or pipes it to the line's start in
# PowerShell. No exit status of a stop hook holds it up.
_ALONE = "{}"

HOOK = AgentHook(
    ".cursor/hooks.json",
    "stop",
    {"command": command("cursor", _ALONE), "timeout": TIMEOUT_SECONDS},
    reply=lambda text: {"followup_message": text},
    line=_ALONE,
    version=1,
)
