"""A reader's replacement as an edit, where it is fit to offer."""

import re

from agentdiet.agents.model import Load, Tier
from agentdiet.common.wording import shortened
from agentdiet.documents import generated
from agentdiet.findings import Edit, Fix
from agentdiet.project import Project
from agentdiet.review import standing, words
from agentdiet.review.anchors import Occurrence
from agentdiet.review.standing import Standing

_LINE_OPENING = r"[ \t>]*(?:[-*+]|\d+[.)])?[ \t]*"


def fix(project: Project, found: Standing) -> Fix | None:
    new = found.answer.replacement
    if new is None or why_not_offered(project, found):
        return None
    if not new:
        return Fix("Delete these words", (_deletion(found.at),), corrects=True)
    title = f"Replace these words with “{shortened(new)}”"
    return Fix(title, (_substitution(found.at, found.answer.words, new),), corrects=True)


def why_not_offered(project: Project, found: Standing) -> str:
    """A sentence, or "" if there is no replacement or nothing against it."""
    document, span = found.at
    if found.answer.replacement is None:
        return ""
    if generated.is_generated(project.store, document) or generated.is_managed(document, *span):
        return "The replacement is not offered, since a tool writes this text."
    if found.answer.verdict == "repeats" and not _is_said_elsewhere(project, found):
        return "The replacement is not offered, since some agent would be left with neither copy."
    return ""


def _is_said_elsewhere(project: Project, found: Standing) -> bool:
    """Whether each agent gets a quoted line whenever it gets this one, and will go on doing so."""
    repeats = (
        other for other in standing.of(project).standing if other.answer.verdict == "repeats"
    )
    going = [other.at for other in repeats if other.answer.replacement is not None]
    quotes = (each.quote for each in found.evidence if each.quote)
    kept = [quote for quote in quotes if not any(map(quote.overlaps, going))]
    others = [load for quote in kept for load in _loads(project, quote)]
    return bool(others) and all(
        any(_covers(other, load) for other in others) for load in _loads(project, found.at)
    )


def _loads(project: Project, at: Occurrence) -> list[Load]:
    loads = project.readers.get(at.document.path, ())
    return [load for load in loads if any(words.overlap(at.span, span) for span in load.spans)]


def _covers(other: Load, load: Load) -> bool:
    is_as_often = other.tier is Tier.ALWAYS or (other.path, other.scope) == (load.path, load.scope)
    return other.agent == load.agent and is_as_often


def _substitution(at: Occurrence, old: str, new: str) -> Edit:
    """Blank space around the reader's words is replaced with them, where the text has it."""
    document, (start, end) = at
    before, _, after = old.partition(old.strip())
    if document.content.endswith(before, 0, start):
        start -= len(before)
    else:
        new = new.removeprefix(before)
    if document.content.startswith(after, end):
        end += len(after)
    else:
        new = new.removesuffix(after)
    return Edit(document.path, start, end, new)


def _deletion(at: Occurrence) -> Edit:
    """It leaves no empty line, empty list item or double space behind."""
    document, (start, end) = at
    content, first, last = document.content, *map(document.text.line_at, (start, end))
    before, after = content[first.start : start], content[end : last.end]
    opens_line = re.fullmatch(_LINE_OPENING, before)
    if opens_line and not after.strip():
        start, end = first.start, min(last.end + 1, len(content))
        is_paragraph = content[max(0, start - 2) : start] in ("", "\n\n")
        end += is_paragraph and content[end : end + 1] == "\n"
        start -= bool(is_paragraph and start and end == len(content))
    elif opens_line:
        end += len(after) - len(after.lstrip())
    elif before.endswith(" ") and after[:1] in " .,:;!?)":
        start -= 1
    return Edit(document.path, start, end, "")
