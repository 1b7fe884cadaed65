"""The agents that have an end-of-turn hook, by their ids."""

from collections.abc import Collection

from agentdiet.setup.agent_hooks import claude_code, codex, copilot, cursor, gemini_cli
from agentdiet.setup.agent_hooks.hook import AgentHook

HOOKS = {
    "claude-code": claude_code.HOOK,
    "codex": codex.HOOK,
    "gemini-cli": gemini_cli.HOOK,
    "cursor": cursor.HOOK,
    "copilot": copilot.HOOK,
    "copilot-cli": copilot.HOOK,
}
# Several programs run the hooks of Claude Code and Copilot. Each is known by keys of its event,
# and the first match counts.
_CALLERS = (
    ({"loop_count"}, cursor.HOOK),
    ({"stop_reason"}, copilot.HOOK),
    ({"timestamp", "hook_event_name"}, copilot.IN_VS_CODE),
)


def caller(agent: str, event_keys: Collection[str]) -> AgentHook:
    """The hook of the program that will read the reply."""
    own = HOOKS[agent]
    if own not in (claude_code.HOOK, copilot.HOOK):
        return own
    return next((hook for keys, hook in _CALLERS if keys.issubset(event_keys)), own)
