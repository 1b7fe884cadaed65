"""Gemini CLI's AfterAgent hook, whose timeout is in milliseconds."""

from agentdiet.setup.agent_hooks.hook import TIMEOUT_SECONDS, AgentHook, command, group

HOOK = AgentHook(
    ".gemini/settings.json",
    "AfterAgent",
    group(command("gemini-cli"), TIMEOUT_SECONDS * 1000),
    warning_key="systemMessage",
)
