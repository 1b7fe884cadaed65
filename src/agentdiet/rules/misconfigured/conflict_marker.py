import re
from collections.abc import Iterator

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds the `<<<<<<<` and `>>>>>>>` lines that git writes around a merge conflict, even if only one of
them is left. A conflict that lies wholly inside a code fence or inside tags is taken for an
example.
"""
WHY = "The agent is sent both sides, and cannot tell which one to follow."
EXAMPLE = Example(
    {"AGENTS.md": "<<<<<<< HEAD\nBe brief.\n=======\nBe thorough.\n>>>>>>> topic\n"},
    corrected={"AGENTS.md": "Be brief.\n"},
)
_MARKER = r"(?m)^(?:<{7}|>{7}) \S.*+"


def check(project: Project) -> Iterator[Finding]:
    for document in project.documents:
        if document.path.endswith(".xml"):
            continue
        for span in document.cached(_conflicts):
            yield Finding(
                document.place(span),
                "This line is left over from a merge conflict.",
                "Keep the side that is right, and remove the markers.",
                document.content[span.start : span.end],
                project.agents_of(document.path),
                Severity.ERROR,
            )


def _conflicts(document: Document) -> list[Span]:
    """The first marker of each conflict that is not inside a fence or tags."""
    if "<<<<<<< " not in document.content and ">>>>>>> " not in document.content:
        return []
    found, is_reported = [], False
    for marker in re.finditer(_MARKER, document.content):
        block = document.markdown.block_at(marker.start())
        opens = marker[0].startswith("<")
        is_real = not (block and block.kind in (BlockKind.FENCE, BlockKind.HTML))
        if is_real and (opens or not is_reported):
            found.append(Span(*marker.span()))
        is_reported = opens and is_real
    return found


RULE = Rule(
    "misconfigured/conflict-marker",
    Severity.ERROR,
    "An instruction file contains an unresolved merge conflict.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
