"""What is lost when an agent reads one file in place of another."""

from collections.abc import Iterator

from agentdiet.agents.model import LoadProblem, ProblemKind
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Severity

MAX_POINTER_CHARACTERS = 600


def problems(
    hidden: Document, by: Document, both_meant: bool, is_personal: bool
) -> Iterator[LoadProblem]:
    def problem(reason: str, advice: str, severity: Severity) -> LoadProblem:
        effect, others = "This file is not read", ((by.path, "this file is read instead"),)
        return LoadProblem(
            ProblemKind.HIDDEN, hidden.path, effect, reason, advice, severity, others=others
        )

    name = paths.name(hidden.path)
    if by.is_empty:
        reason = f"{by.path} is read instead, and is empty"
        yield problem(reason, f"Delete {by.path}.", Severity.ERROR)
    elif is_pointer(hidden, to=by):
        return
    elif both_meant:
        reason = f"only {by.path} is read, because it comes first in the search order"
        advice = f"Remove {by.path}, or make it a symlink to {hidden.path}."
        yield problem(reason, advice, Severity.WARNING)
    elif name != "CONTEXT.md" and not is_copy(hidden, by.content):  # most often a glossary
        # A file may be meant to replace another, but hardly one of more than twice its size.
        is_small = 2 * len(by.content) < len(hidden.content) and name not in by.content
        severity = Severity.WARNING if is_small and not is_personal else Severity.INFO
        advice = f"Keep the instructions in one of the two files, or remove {by.path}."
        found = problem(f"{by.path} is read in its place", advice, severity)
        yield found._replace(may_be_for_others=name != "AGENTS.md")


def is_pointer(document: Document, to: Document) -> bool:
    """Whether a file does little but send the reader to another."""
    return (
        len(document.content) < MAX_POINTER_CHARACTERS and paths.name(to.path) in document.content
    )


def is_copy(document: Document, text: str) -> bool:
    """Whether most of a file's lines appear in another text."""
    lines = document.cached(_lines)
    return len(lines.intersection(map(str.strip, text.split("\n")))) * 2 > len(lines)


def _lines(document: Document) -> set[str]:
    return {line for line in map(str.strip, document.content.split("\n")) if line}
