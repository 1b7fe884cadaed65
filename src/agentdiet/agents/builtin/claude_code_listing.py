"""Claude Code's listings of skills, commands and subagents."""

import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from agentdiet.agents import definitions, headers, listing, sizes, skills
from agentdiet.agents.builtin import claude_code_definitions
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Role
from agentdiet.common import paths
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

SKILLS = skills.SkillPolicy(
    (".claude/skills",), needs_header=False, needs_description=False, names_by_folder=True
)
MAX_ENTRY_CHARACTERS = 1536
MAX_FIRST_LINE_CHARACTERS = 100
ADVISED_LINES = 500
# 1% of the default model's window, and the part of that which was seen to be left for a project.
LISTING_CHARACTERS = 30_000
PROJECT_CHARACTERS = 23_686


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
    overrides = table(settings, "skillOverrides")
    shown = []
    for entry in entries:
        override = overrides.get(entry.title)
        is_hidden = entry.is_manual or override in ("off", "user-invocable-only")
        if not is_hidden and not headers.patterns(entry.document, "paths"):
            entry = entry._replace(description="" if override == "name-only" else _described(entry))
            entry = listing.cut_description(loader, entry, MAX_ENTRY_CHARACTERS)
            shown.append(entry._replace(description=_escaped(entry.description)))
    listing.announce(loader, shown, _line, _budget(settings.get("skillListingBudgetFraction")))
    for entry in entries:
        claude_code_definitions.note_skill(loader, entry.document)
    manual = {entry.title for entry in entries if entry.is_manual}
    listing.announce(loader, claude_code_definitions.subagents(loader, manual), _subagent_line)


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


def _line(entry: skills.ListingEntry) -> str:
    alias = entry.document.front.text("name") if entry.role is Role.SKILL else ""
    if alias != entry.title and re.fullmatch(r"[\w-]+", alias):
        entry = entry._replace(title=f"{entry.title} ({alias})")
    return listing.plain(entry)


def _subagent_line(entry: skills.ListingEntry) -> str:
    tools = ", ".join(headers.patterns(entry.document, "tools")) or "All tools"
    if tools == "All tools" and (barred := headers.patterns(entry.document, "disallowedTools")):
        tools += f" except {', '.join(barred)}"
    return f"{listing.plain(entry)} (Tools: {tools})"


def _described(entry: skills.ListingEntry) -> str:
    description = entry.description or _first_line(entry.document)
    when = entry.document.front.text("when_to_use")
    return f"{description} - {when}" if when else description


def _first_line(document: Document) -> str:
    line = document.content[document.body.start :].lstrip().partition("\n")[0]
    line = re.sub(r"^#+\s+", "", line).strip()
    return (
        line
        if len(line) <= MAX_FIRST_LINE_CHARACTERS
        else f"{line[: MAX_FIRST_LINE_CHARACTERS - 3]}..."
    )


def _note_shared_skills(loader: Loader, taken: set[str]) -> None:
    """Most other agents share .agents/skills."""
    for name in loader.files(".agents/skills", f"/{skills.FILE}"):
        title = paths.name(paths.parent(name))
        if name.count("/") == 3 and title not in taken and (document := loader.store.get(name)):
            reason = "it looks in .claude/skills, not in .agents/skills"
            advice = "To share these skills, make .claude/skills a symlink to ../.agents/skills."
            cause = Cause(reason, advice, group_across_files=True)
            effect = "This skill is not listed"
            loader.note(ProblemKind.IGNORED, document, effect, cause, Severity.INFO)


def _commands(loader: Loader, level: str) -> Iterator[skills.ListingEntry]:
    folder = paths.join(level, ".claude/commands")
    for name, document in loader.documents(folder, ".md"):
        title = name[len(folder) + 1 :].removesuffix(".md").replace("/", ":")
        is_lost = definitions.note_lost_header(loader, document, YamlError.QUOTING, "command")
        description = "" if is_lost else document.front.text("description")
        yield skills.command(loader, name, title, description, level)
