"""Claude Code's listings of skills, commands and subagents, and the keys that it ignores."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from typing import Any

from agentdiet.agents import definitions, headers, listing, sizes, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Role
from agentdiet.agents.skills import ListingEntry
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

PLUGIN = ".claude-plugin"
SKILLS = skills.SkillPolicy(
    (".claude/skills",), needs_header=False, needs_description=False, names_by_folder=True
)
MAX_ENTRY_CHARACTERS = 1536
MAX_FIRST_LINE_CHARACTERS = 100
ADVISED_LINES = 500
# 1% of the default model's window, and the part of that which was seen to be left for a project.
LISTING_CHARACTERS = 30_000
PROJECT_CHARACTERS = 23_686
_SUBAGENT_KEYS = ("tools", "disallowedTools")
_SKILL_KEYS = ("disable-model-invocation", "allowed-tools")


def announce(loader: Loader, settings: dict[str, Any]) -> None:
    below = loader.levels(".claude/skills", ".claude/commands")[len(loader.chain) :]
    levels = [*reversed(loader.chain), *below]
    rank = {level: number for number, level in enumerate(levels)}
    entries = skills.read(loader, SKILLS, levels)
    for entry in entries:
        sizes.advise(loader, entry.document, ADVISED_LINES, "a skill")
    taken = {entry.title for entry in entries}
    _note_shared_skills(loader, taken)
    entries += [c for level in levels for c in _commands(loader, level) if c.title not in taken]
    entries.sort(key=lambda e: (e.role is Role.COMMAND, rank[e.folder], listing.by_name(e)))
    shown = _shown(loader, entries, table(settings, "skillOverrides"))
    listing.announce(loader, shown, _line, _budget(settings.get("skillListingBudgetFraction")))
    for entry in entries:
        note_skill(loader, entry.document)
    manual = {entry.title for entry in entries if entry.is_manual}
    listing.announce(loader, _subagents(loader, manual), _subagent_line)


def _shown(
    loader: Loader, entries: list[ListingEntry], overrides: dict[str, Any]
) -> Iterator[ListingEntry]:
    for entry in entries:
        override = overrides.get(entry.title)
        is_hidden = entry.is_manual or override in ("off", "user-invocable-only")
        if not is_hidden and not headers.patterns(entry.document, "paths"):
            entry = entry._replace(description="" if override == "name-only" else _described(entry))
            entry = listing.cut_description(loader, entry, MAX_ENTRY_CHARACTERS)
            yield entry._replace(description=_escaped(entry.description))


def _budget(fraction: object) -> listing.Budget:
    share = fraction * 100 if isinstance(fraction, float | int) and 0 < fraction <= 1 else 1
    room = PROJECT_CHARACTERS + round(LISTING_CHARACTERS * (share - 1))
    limit = (
        f"{share:g}% of the context window, "
        f"which leaves a project {max(room, 0):,} characters with the default model"
    )
    return listing.Budget(room, limit, names_first=True, stops=False, width=_width)


def _width(text: str) -> int:
    wide = 0 if text.isascii() else sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide


def _escaped(description: str) -> str:
    return description.replace("\n", " ").replace("<", "&lt;").replace(">", "&gt;")


def _line(entry: ListingEntry) -> str:
    alias = entry.document.front.text("name") if entry.role is Role.SKILL else ""
    if alias != entry.title and re.fullmatch(r"[\w-]+", alias):
        entry = entry._replace(title=f"{entry.title} ({alias})")
    return listing.plain(entry)


def _subagent_line(entry: ListingEntry) -> str:
    tools = ", ".join(headers.patterns(entry.document, "tools")) or "All tools"
    if tools == "All tools" and (barred := headers.patterns(entry.document, "disallowedTools")):
        tools += f" except {', '.join(barred)}"
    return f"{listing.plain(entry)} (Tools: {tools})"


def _described(entry: ListingEntry) -> str:
    description = entry.description or _first_line(entry.document)
    when = entry.document.front.text("when_to_use")
    return f"{description} - {when}" if when else description


def _first_line(document: Document) -> str:
    line = document.content[document.body.start :].lstrip().partition("\n")[0]
    line = re.sub(r"^#+\s+", "", line).strip()
    most = MAX_FIRST_LINE_CHARACTERS
    return line if len(line) <= most else f"{line[: most - 3]}..."


def _note_shared_skills(loader: Loader, taken: set[str]) -> None:
    """Most other agents share .agents/skills."""
    for name in loader.files(".agents/skills", f"/{skills.FILE}"):
        title = paths.name(paths.parent(name))
        if name.count("/") == 3 and title not in taken and (document := loader.store.get(name)):
            reason = "it looks in .claude/skills, not in .agents/skills"
            advice = "To share these skills, make .claude/skills a symlink to ../.agents/skills."
            cause = Cause(reason, advice, recurs=True)
            effect = "This skill is not listed"
            loader.note(ProblemKind.IGNORED, document, effect, cause, Severity.INFO)


def _commands(loader: Loader, level: str) -> Iterator[ListingEntry]:
    folder = paths.join(level, ".claude/commands")
    for name, document in loader.documents(folder, ".md"):
        is_lost = definitions.note_lost_header(loader, document, YamlError.QUOTING, "command")
        description = "" if is_lost else document.front.text("description")
        yield definitions.command(loader, name, folder, description, level)


def _subagents(loader: Loader, manual_skills: Collection[str]) -> list[ListingEntry]:
    found: list[ListingEntry] = []
    for level in loader.chain:
        documents = loader.documents(paths.join(level, ".claude/agents"), ".md")
        found += definitions.accepted(loader, documents, level, _why_skipped)
    for entry in found:
        note_subagent(loader, entry.document, manual_skills)
    return definitions.one_per_name(loader, reversed(found))[::-1]


def _why_skipped(document: Document) -> Cause | None:
    cause = definitions.why_incomplete(document, YamlError.QUOTING, "name", "description")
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
    tools = written if isinstance(written, dict) else headers.patterns(document, "tools")
    # Its own tools have capitalised names, and those of MCP servers start with mcp__.
    if tools and all(tool[:1].islower() and not tool.startswith("mcp__") for tool in tools):
        reason = "nothing under `tools` is one of its tool names, in their letter case"
        advice = "Use names such as Read, Grep and Bash, or remove the key to allow every tool."
        cause = definitions.wrong(document, "tools", reason, advice)
        loader.note(ProblemKind.SKILL, document, "This subagent is given no tools", cause)
