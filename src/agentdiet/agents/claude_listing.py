"""Claude Code's listings of skills, commands and subagents."""

import re
from collections.abc import Iterator
from typing import Any

from agentdiet import paths
from agentdiet.agents import headers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Role, Trouble
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage, Opening

SKILLS = skills.Policy(
    (".claude/skills",), needs_header=False, needs_description=False, names_by_folder=True
)
LONGEST_ENTRY = 1536
LONGEST_FIRST_LINE = 100
# 1% of the default model's window, less what the built-in skills were seen to take.
LISTING_CHARACTERS = 30_000
BUILT_IN_CHARACTERS = 6_500


def announce(loader: Loader, settings: dict[str, Any]) -> None:
    levels = loader.levels(".claude/skills", ".claude/commands")
    entries = skills.read(loader, SKILLS, levels)
    taken = {entry.title for entry in entries}
    entries += [
        command
        for level in levels
        for command in _commands(loader, level)
        if command.title not in taken
    ]
    overrides = table(settings, "skillOverrides")
    shown = []
    for entry in entries:
        override = overrides.get(entry.title)
        if (
            entry.is_manual
            or override in ("off", "user-invocable-only")
            or headers.patterns(entry.document, "paths")
        ):
            continue
        described = entry._replace(
            description="" if override == "name-only" else _description(entry)
        )
        shown.append(skills.cut_description(loader, described, LONGEST_ENTRY))
    fraction = settings.get("skillListingBudgetFraction")
    share = fraction * 100 if isinstance(fraction, float | int) and 0 < fraction <= 1 else 1
    room = int(LISTING_CHARACTERS * share) - BUILT_IN_CHARACTERS
    limit = f"{share:g}% of the context window (about {max(room, 0):,} characters beside the built-in skills)"
    skills.announce(loader, shown, _line, skills.Budget(room, limit, names_first=True, stops=False))
    skills.announce(
        loader, [agent for level in loader.chain for agent in _subagents(loader, level)]
    )


def _line(entry: skills.Entry) -> str:
    alias = entry.document.front.text("name") if entry.role is Role.SKILL else ""
    if alias != entry.title and re.fullmatch(r"[\w-]+", alias):
        entry = entry._replace(title=f"{entry.title} ({alias})")
    return skills.plain_line(entry)


def _description(entry: skills.Entry) -> str:
    description = entry.description or _first_line(entry.document)
    when = entry.document.front.text("when_to_use")
    return f"{description} - {when}" if when else description


def _first_line(document: Document) -> str:
    line = document.content[document.body.start :].lstrip().partition("\n")[0]
    return line.lstrip("# ")[:LONGEST_FIRST_LINE]


def _commands(loader: Loader, level: str) -> Iterator[skills.Entry]:
    folder = paths.join(level, ".claude/commands")
    for name, document in loader.documents(folder, ".md"):
        title = name[len(folder) + 1 :].removesuffix(".md").replace("/", ":")
        described = headers.is_readable(document, Damage.QUOTING)
        description = document.front.text("description") if described else ""
        entry = skills.Entry(title, description, name, document, level, Role.COMMAND)
        skills.open_on_demand(loader, entry)
        yield entry


def _subagents(loader: Loader, level: str) -> Iterator[skills.Entry]:
    for name, document in loader.documents(paths.join(level, ".claude/agents"), ".md"):
        front = document.front
        title, description = front.text("name"), front.text("description")
        fault = headers.fault(document, Damage.QUOTING)
        if not fault and not (title and description):
            key = "description" if title else "name"
            fault = headers.Fault(f"it has no `{key}`", f"Add a `{key}`.")
        if not fault and (":" in title or title.startswith("-")):
            fault = headers.Fault(
                "its name holds a colon or starts with a hyphen",
                "Rename it.",
                front.span_of("name"),
            )
        if fault:
            loader.pass_over(document.path, fault.reason)
            if front.opening is not Opening.ABSENT:  # without a header it may be a note for people
                loader.snag(fault.snag(Trouble.SKILL, document, "This subagent is skipped"))
            continue
        entry = skills.Entry(title, description, name, document, level, Role.SUBAGENT)
        skills.open_on_demand(loader, entry)
        yield entry
