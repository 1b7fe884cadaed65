"""Gemini CLI's subagents and commands. It holds both to a strict schema."""

import re

from agentdiet.agents import definitions, headers
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Role, Tier
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

SUBAGENTS = ".gemini/agents"
COMMANDS = ".gemini/commands"
_KEYS = (
    "kind", "name", "description", "display_name", "tools", "mcp_servers", "model", "temperature",
    "max_turns", "timeout_mins",
)  # fmt: skip


def load(loader: Loader) -> None:
    documents = loader.documents(SUBAGENTS, ".md", deep=False)
    public = (found for found in documents if not paths.name(found[0]).startswith("_"))
    definitions.one_per_name(loader, definitions.accepted(loader, public, "", _why_skipped))
    for name, document in loader.documents(COMMANDS, ".toml"):
        if cause := _why_command_is_skipped(document):
            definitions.skip(loader, name, document, cause, "command")
        else:
            loader.send(name, "when the user runs it", tier=Tier.ON_DEMAND, role=Role.COMMAND)
    for name, document in loader.strays(COMMANDS, ".md"):
        if document.front.text("description") and not loader.store.get(f"{name[:-3]}.toml"):
            advice = "Rewrite it as TOML, with its text under `prompt`."
            loader.ignore(name, "only .toml files are commands", advice, sure=False)


def _why_skipped(document: Document) -> Cause | None:
    front = document.front
    if "agent_card_" in document.content[:2000]:
        return None  # a remote agent, or a list of them, which has other keys
    cause = headers.why_unreadable(document, YamlError.NONE)
    if cause := cause or definitions.missing(document, "name", "description"):
        return cause
    if not re.fullmatch("[a-z0-9_-]+", front.text("name")):
        reason = "its name is not lower-case letters, digits, hyphens and underscores"
        return definitions.wrong(document, "name", reason, "Change the `name`.")
    tools = front.values.get("tools", [])
    if not isinstance(tools, list):
        advice = "Write a list of its own tool names, such as `[read_file, grep_search]`."
        return definitions.wrong(document, "tools", "`tools` is not a list", advice)
    if foreign := [str(tool) for tool in tools if re.match("[A-Z]|mcp__", str(tool))]:
        advice = "Use its own tool names, such as read_file, grep_search and run_shell_command."
        reason = f"`{shortened(foreign[0])}` is not the name of one of its tools"
        return definitions.wrong(document, "tools", reason, advice)._replace(subject="tool names")
    if unknown := [str(key) for key in front.values if key not in _KEYS]:
        reason = f"it rejects the unknown key `{shortened(unknown[0])}`"
        return definitions.wrong(document, unknown[0], reason, f"Keep only {', '.join(_KEYS)}.")
    return None


def _why_command_is_skipped(document: Document) -> Cause | None:
    if error := document.malformed:
        span, reason = document.text.line_at(error.offset), f"it is not valid TOML ({error.cause})"
        return Cause(reason, "Correct the syntax.", span, subject="syntax")
    if not isinstance(document.settings.get("prompt"), str):
        advice = "Put the command's text in a top-level `prompt` string."
        return Cause("it has no `prompt`", advice, group_across_files=True)
    return None
