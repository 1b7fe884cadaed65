"""Codex's Stop hook."""

from agentdiet.setup.agent_hooks.hook import AgentHook, command, group

HOOK = AgentHook(
    ".codex/hooks.json",
    "Stop",
    group(command("codex")),
    warning_key="systemMessage",
    next_step="Codex runs a new hook only after you approve it: type /hooks in Codex.",
)
