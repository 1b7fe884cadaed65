"""Claude Code's subagents, and the keys that it ignores in them, in skills and in commands."""

from collections.abc import Collection

from agentdiet.agents import definitions, headers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

_SUBAGENT_KEYS = ("tools", "disallowedTools")
_SKILL_KEYS = ("disable-model-invocation", "allowed-tools")


def subagents(loader: Loader, manual_skills: Collection[str]) -> list[skills.ListingEntry]:
    found: list[skills.ListingEntry] = []
    for level in loader.chain:
        documents = loader.documents(paths.join(level, ".claude/agents"), ".md")
        found += definitions.accepted(loader, documents, level, _why_skipped)
    for entry in found:
        note_subagent(loader, entry.document, manual_skills)
    return definitions.one_per_name(loader, reversed(found))[::-1]


def _why_skipped(document: Document) -> Cause | None:
    cause = headers.why_unreadable(document, YamlError.QUOTING)
    cause = cause or definitions.missing(document, "name", "description")
    title = document.front.text("name")
    if not cause and (":" in title or title.startswith("-")):
        reason = "its name holds a colon or starts with a hyphen"
        return Cause(
            reason, "Change the `name` in the front matter.", document.front.span_of("name")
        )
    return cause


def note_skill(loader: Loader, document: Document) -> None:
    definitions.note_misspelt(loader, document, _SKILL_KEYS)


def note_subagent(loader: Loader, document: Document, manual_skills: Collection[str]) -> None:
    definitions.note_misspelt(loader, document, _SUBAGENT_KEYS, allowedtools="tools")
    for title in headers.patterns(document, "skills"):
        if title in manual_skills:
            reason = "a skill with `disable-model-invocation` cannot be preloaded"
            advice = "Remove that key from the skill, or put the skill's text in the subagent."
            cause = definitions.wrong(document, "skills", reason, advice)
            effect = f"The skill {shortened(title)} is not given to this subagent"
            loader.note(ProblemKind.SKILL, document, effect, cause)
    written = document.front.values.get("tools")
    tools = (
        list(map(str, written))
        if isinstance(written, dict)
        else headers.patterns(document, "tools")
    )
    # Its own tools have capitalised names, and those of MCP servers start with mcp__.
    if tools and all(tool[:1].islower() and not tool.startswith("mcp__") for tool in tools):
        reason = "nothing under `tools` is one of its tool names, in their letter case"
        advice = "Use names such as Read, Grep and Bash, or remove the key to allow every tool."
        cause = definitions.wrong(document, "tools", reason, advice)
        loader.note(ProblemKind.SKILL, document, "This subagent is given no tools", cause)
