"""Claude Code's Stop hook."""

from agentdiet.setup.agent_hooks.hook import AgentHook, Reply, command, group

# Cursor runs this hook too, and appends its event to the line as a here-document.
_IN_SUBSHELL = "({}; exit 0)"


def _feedback(text: str) -> Reply:
    """A blocking reply would be shown as an error, and sent to the model twice."""
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}


HOOK = AgentHook(
    ".claude/settings.json",
    "Stop",
    group(command("claude-code", _IN_SUBSHELL)),
    reply=_feedback,
    line=_IN_SUBSHELL,
    warning_key="systemMessage",
)
