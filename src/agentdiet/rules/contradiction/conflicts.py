"""Turns statements that the repository contradicts into findings, one for each fault in a file."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding, Related, Severity
from agentdiet.mentions.phrases import Phrase
from agentdiet.project import Project
from agentdiet.rules.contradiction import reach

MAX_RELATED = 20
# Spec Kit copies the stack from each feature's plan, and tags the entry with the feature's branch.
_OF_A_FEATURE = re.compile(r"\(\d{3}-[\w-]+\)\s*$|^[\W_]*\d{3}-[\w-]+: ")

# A list of what the agent knows, which is seldom the list of what the project uses.
_PERSONA = re.compile(r"(?i)\W*you are an? (?:[^,]*,){4}")


class Conflict(NamedTuple):
    phrase: Phrase
    subject: str  # what the text says, in the same words wherever it says so
    message: str
    advice: str
    evidence: tuple[Related, ...]
    is_sure: bool
    needs_history: bool = False


def findings(project: Project, conflicts: Iterable[Conflict]) -> Iterator[Finding]:
    groups: dict[tuple[str, str], list[Conflict]] = {}
    for conflict in conflicts:
        if conflict.is_sure and not speaks_for_project(project, conflict.phrase):
            conflict = conflict._replace(is_sure=False)
        groups.setdefault((conflict.phrase.document.path, conflict.subject), []).append(conflict)
    for group in groups.values():
        first, *others = map(_finding, sorted(group, key=lambda c: (not c.is_sure, c.phrase.span)))
        again = (Related(other.place, "said again here") for other in others)
        yield first._replace(
            related=(*first.related, *again)[:MAX_RELATED],
            size=sum(conflict.is_sure for conflict in group),
            parts=(first, *others) if others else (),
        )


def _finding(conflict: Conflict) -> Finding:
    return Finding(
        conflict.phrase.document.place(conflict.phrase.span),
        conflict.message,
        conflict.advice,
        conflict.subject,
        severity=Severity.WARNING if conflict.is_sure else Severity.INFO,
        related=conflict.evidence,
        size=int(conflict.is_sure),
        needs_history=conflict.needs_history,
    )


def speaks_for_project(project: Project, phrase: Phrase) -> bool:
    is_markup = phrase.block.kind in (BlockKind.HTML, BlockKind.INDENTED)
    is_stock = _OF_A_FEATURE.search(phrase.sentence) or _PERSONA.match(phrase.sentence)
    return not (is_markup or is_stock) and reach.is_standing(project, phrase.document)
