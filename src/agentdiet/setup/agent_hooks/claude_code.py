"""Claude Code's Stop hook."""

from agentdiet.setup.agent_hooks.hook import AgentHook, Reply, command, group

# Cursor runs this hook too and appends its event as a here-document, so agentdiet must come last.
# PowerShell could not parse a bare `trap`, but goes on after the `eval` that it does not know.
_LINE = """eval 'trap "exit 0" EXIT'; {}"""


def _feedback(text: str) -> Reply:
    """A blocking reply would be shown as an error, and sent to the model twice."""
    return {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": text}}


HOOK = AgentHook(
    ".claude/settings.json",
    "Stop",
    group(command("claude-code", _LINE)),
    reply=_feedback,
    line=_LINE,
    warning_key="systemMessage",
)
