"""The agentStop hook of Copilot CLI, Copilot's cloud agent and VS Code."""

from agentdiet.setup.agent_hooks.hook import TIMEOUT_SECONDS, AgentHook, Reply, command


def _nested_block(text: str) -> Reply:
    return {"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": text}}


HOOK = AgentHook(
    ".github/hooks/agentdiet.json",
    "agentStop",
    {"type": "command", "command": command("copilot"), "timeoutSec": TIMEOUT_SECONDS},
    version=1,
)
IN_VS_CODE = HOOK._replace(reply=_nested_block, warning_key="systemMessage")
