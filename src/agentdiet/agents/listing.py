"""Listings: the names and descriptions from which a model picks skills, commands and subagents."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentdiet.agents import headers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind
from agentdiet.agents.skills import ListingEntry
from agentdiet.common.wording import counted
from agentdiet.findings import Severity

Line = Callable[[ListingEntry], str]
MAX_RELATED = 10


class Budget(NamedTuple):
    """The room in a listing. What does not fit is listed by name only, or not at all."""

    characters: int
    limit: str  # in words, for the message
    keeps_names: bool = True
    names_first: bool = False  # every name is paid for before any description
    stops: bool = True  # after one entry does not fit, none does
    width: Callable[[str], int] = len


def plain(entry: ListingEntry) -> str:
    return f"- {entry.title}: {entry.description}" if entry.description else f"- {entry.title}"


def bold(entry: ListingEntry) -> str:
    return f"- **{entry.title}**: {entry.description}"


def xml(entry: ListingEntry, location: str = "") -> str:
    return (
        f"<skill>\n  <name>{entry.title}</name>\n"
        f"  <description>{entry.description}</description>\n"
        f"  <location>{location or entry.name}</location>\n</skill>"
    )


def by_name(entry: ListingEntry) -> tuple[str, str]:
    """The order of JavaScript's localeCompare: case last, punctuation before digits."""
    return entry.title.lower().translate(_PUNCTUATION_FIRST), entry.title.swapcase()


_PUNCTUATION_FIRST = str.maketrans(" _-:.", "\1\2\3\4\5")


def announce_skills(
    loader: Loader, policy: skills.SkillPolicy, levels: Iterable[str] = ("",), line: Line = plain
) -> None:
    """For agents that list every skill, with no known limit."""
    announce(loader, skills.read(loader, policy, levels), line)


def announce(
    loader: Loader,
    entries: Iterable[ListingEntry],
    line: Line = plain,
    budget: Budget | None = None,
) -> None:
    """Put entries in the agent's listing."""
    entries = list(entries)
    always = [entry for entry in entries if entry.folder in loader.chain]
    left_out = _overflow(always, line, budget) if budget else []
    shortened = {entry.name: _shortened(entry, line, budget) for entry in left_out if budget}
    for entry in entries:
        text = shortened.get(entry.name)
        if text is None:
            text = line(entry)
            _note_comment(loader, entry, text)
        if text:
            loader.announce(entry.name, text, entry.role, entry.folder)
    if left_out and budget:
        _note_overflow(loader, left_out, len(always), budget)


def _shortened(entry: ListingEntry, line: Line, budget: Budget) -> str:
    if not budget.keeps_names:
        return ""
    return (line if budget.names_first else plain)(entry._replace(description=""))


def cut_description(loader: Loader, entry: ListingEntry, limit: int) -> ListingEntry:
    lost = len(entry.description) - limit
    if lost <= 0:
        return entry
    reason = f"the limit is {limit:,} characters"
    advice = "Shorten it, and start with when to use it."
    span = entry.document.front.span_of("description")
    cause = Cause(reason, advice, span, subject="too long", size=lost)
    effect = f"The end of this description ({counted(lost, 'character')}) is dropped"
    loader.note(ProblemKind.DESCRIPTION_CUT, entry.document, effect, cause, Severity.ERROR)
    return entry._replace(description=entry.description[:limit])


def _overflow(entries: list[ListingEntry], line: Line, budget: Budget) -> list[ListingEntry]:
    def cost(entry: ListingEntry) -> int:
        return budget.width(line(entry)) + 1

    prepaid = [cost(e._replace(description="")) if budget.names_first else 0 for e in entries]
    room = budget.characters - sum(prepaid)
    left_out: list[ListingEntry] = []
    for entry, paid in zip(entries, prepaid, strict=True):
        due = cost(entry) - paid
        if due and (due > room or (left_out and budget.stops)):
            left_out.append(entry)
        else:
            room -= due
    return left_out


def _note_overflow(
    loader: Loader, left_out: list[ListingEntry], total: int, budget: Budget
) -> None:
    first, *others = (entry.document for entry in left_out)
    who = f"This and {len(others)} more of {total} skills and commands are"
    how = "listed without a description" if budget.keeps_names else "left out of the listing"
    cause = Cause(
        f"the listing is limited to {budget.limit}",
        "Shorten descriptions, or remove or disable the skills that are not needed.",
        first.front.span_of("description"),
        subject=f"listing of {loader.agent}",
        others=tuple((other.path, "also left out") for other in others[:MAX_RELATED]),
        size=len(left_out),
    )
    effect = f"{who if others else f'This {left_out[0].role.value} is'} {how}"
    loader.note(ProblemKind.LISTING_FULL, first, effect, cause)


def _note_comment(loader: Loader, entry: ListingEntry, sent: str) -> None:
    """YAML ends an unquoted value at " #". With a space after it, that is a real comment."""
    field = entry.document.front.fields.get("description")
    if not (field and " #" in field.written and entry.description and entry.description in sent):
        return
    found = re.search(r" #\S", field.written) if field.written[:1].isalnum() else None
    if found and found[0] not in entry.document.front.text("description"):
        cause = Cause(
            'YAML reads an unquoted " #" as the start of a comment',
            "Put the description in quotes.",
            field.value_span._replace(start=field.value_start + found.start() + 1),
            headers.quote(entry.document, [field]),
        )
        effect = "The description is cut here"
        loader.note(ProblemKind.SKILL, entry.document, effect, cause, Severity.ERROR)
