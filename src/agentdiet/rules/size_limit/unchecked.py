from collections.abc import Iterator

from agentdiet.agents.model import ProblemKind
from agentdiet.common import globs, limits
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import load_problems
from agentdiet.rules.rule import Example, Rule

WHAT = """
Says where input passes one of agentdiet's own limits, and what went unchecked. The limits are far
above any real file, and keep odd input from stalling a commit. The rest is checked as usual.
"""
WHY = "Text that was not checked may have problems that no other rule can report."
EXAMPLE = Example(
    {"AGENTS.md": "- " * 120 + "Use tabs.\n"}, corrected={"AGENTS.md": "- Use tabs.\n"}
)


def check(project: Project) -> Iterator[Finding]:
    yield from load_problems.findings(project, ProblemKind.LIMIT)
    for document in project.documents:
        if len(document.content) > (most := limits.MARKDOWN_CHARACTERS):
            message = f"Text past the limit of {most:,} characters is counted, but not checked."
            yield _finding(document, Span(most, most + 1), message, "Split the file.")
        if (at := document.markdown.too_deep) is not None:
            message = (
                f"This is nested deeper than the limit of {limits.NESTING} levels, "
                "so it is checked without the text that introduces it."
            )
            yield _finding(
                document, Span(at, at + 1), message, "Use fewer levels of lists and quotes."
            )
        for scope in {load.scope for load in project.readers[document.path] if load.scope.globs}:
            if any(globs.expand_braces(pattern) is None for pattern in scope.globs[: limits.GLOBS]):
                message = (
                    f"A pattern here passes the limit of {limits.GLOB_ALTERNATIVES:,} alternatives "
                    f"or {limits.GLOB_CHARACTERS:,} characters, so it is not checked."
                )
                span = document.front.span_of(scope.key)
                yield _finding(document, span, message, "Split it into simpler patterns.")


def _finding(document: Document, span: Span | None, message: str, advice: str) -> Finding:
    return Finding(document.place(span), message, advice, subject=message)


RULE = Rule(
    "size-limit/unchecked",
    Severity.WARNING,
    "Input passes one of agentdiet's own limits.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
