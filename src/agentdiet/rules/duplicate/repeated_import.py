from collections.abc import Iterator

from agentdiet.agents.model import Load
from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.common.text import Span
from agentdiet.documents import pieces
from agentdiet.findings import Copy, Finding, Fix, Related, Severity
from agentdiet.project import Project
from agentdiet.rules import load_problems
from agentdiet.rules.duplicate import matching
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds an import of a file that the agent already loads, by its name or through another import. An
import that another agent in use depends on is left alone, such as `@AGENTS.md` in a `CLAUDE.md`.
Below 200 tokens it is `info`.
"""
WHY = """
Some agents send a file again each time it is imported, which doubles its cost on every turn.
"""
FIX = "Removes the import, if it has a line to itself."
_RULES = "".join(
    f"- Store the times of route {n} in UTC, and convert them late.\n" for n in range(14)
)
_BOTH_NAMES = '{"context": {"fileName": ["AGENTS.md", "GEMINI.md"]}}\n'
EXAMPLE = Example(
    {"AGENTS.md": _RULES, "GEMINI.md": "@AGENTS.md\n", ".gemini/settings.json": _BOTH_NAMES},
    corrected={"GEMINI.md": None},
)


def check(project: Project) -> Iterator[Finding]:
    spare: dict[tuple[str, Span], list[tuple[Load, Load]]] = {}
    needed: set[tuple[str, Span]] = set()
    for agent in project.in_use:
        firsts: dict[str, Load] = {}
        sent = (load for load in project.always(agent) if load.spans)
        repeated: set[str] = set()  # what these import comes twice too, through no fault of its own
        for load in sorted(sent, key=lambda load: bool(load.via)):
            first = firsts.setdefault(load.path, load)
            if load.via_span and first is load:
                needed.add((load.via, load.via_span))
            elif load.via_span and load.via not in repeated:
                spare.setdefault((load.via, load.via_span), []).append((load, first))
            if first is not load:
                repeated.add(load.path)
    for (path, span), pairs in spare.items():
        if (path, span) not in needed:
            yield _finding(project, span, pairs)


def _finding(project: Project, span: Span, pairs: list[tuple[Load, Load]]) -> Finding:
    load, first = pairs[0]
    document = project.store[load.via]
    agents = tuple(dict.fromkeys(load.agent for load, _ in pairs))
    tokens, line = project.tokens(load), document.text.line_at(span.start)
    fix = None
    if document.content[line.start : line.end].strip("-* \t") == document.content[slice(*span)]:
        itself = Copy(document.path, line.start, pieces.after_text(document, *line), document.path)
        fix = Fix("Remove the import", removes=(itself,), corrects=True, trims=True)
    is_large = tokens >= matching.MIN_WARNING_TOKENS
    return Finding(
        document.place(span),
        f"This import sends {load.path} to {agent_titles(agents)} a second time: "
        f"{wording.counted(tokens, 'token')} more on every turn.",
        "Remove the import.",
        document.content[slice(*span)],
        agents,
        Severity.WARNING if is_large else Severity.INFO,
        (
            Related(
                load_problems.place(project, first.via or first.path, first.via_span), first.why
            ),
        ),
        saving=tokens,
        fix=fix,
    )


RULE = Rule(
    "duplicate/import",
    Severity.WARNING,
    "An import sends a file that the agent already has.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    FIX,
)
