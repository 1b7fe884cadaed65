"""A rule for each verdict. They differ in their words, and share one check."""

import json
from collections.abc import Iterator
from functools import partial

from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.project import Project
from agentdiet.review import standing, stored
from agentdiet.review.anchors import Occurrence
from agentdiet.review.standing import Standing
from agentdiet.rules.review import replacements
from agentdiet.rules.rule import Example, Rule

_JUDGEMENTS = {
    "false": ("A reader judged this false", "Correct it, or delete it."),
    "conflicts": (
        "A reader judged this to conflict with another line",
        "Keep the one that is true.",
    ),
    "incomplete": (
        "A reader judged this incomplete",
        "Complete it, or say that these are examples.",
    ),
    "repeats": ("A reader judged this a repeat", "Say it once."),
}
_LASTS = """
It comes from `agentdiet review`: a reader gave the verdict, and agentdiet confirmed only the
evidence. The finding follows its words, and ends when they change or the evidence stops holding.
It never stops a commit.
"""
_FIX = """
Makes the reader's replacement, if there is one. Only `agentdiet fix --select review` and an
editor's quick fix do so.
"""


def check(verdict: str, severity: Severity, project: Project) -> Iterator[Finding]:
    for found in standing.of(project).standing:
        if found.answer.verdict == verdict:
            yield _finding(project, found)._replace(severity=severity)


def _finding(project: Project, found: Standing) -> Finding:
    answer = found.answer
    judgement, advice = _JUDGEMENTS[answer.verdict]
    place, fix = _place(found.at), replacements.fix(project, found)
    if fix:
        advice = f"{fix.title}, if you agree; `agentdiet fix --select review` shows the change."
    advice = f"{advice} {replacements.why_not_offered(project, found)}".rstrip()
    is_approved = project.config.applies_replacements
    return Finding(
        place,
        f"{judgement}: {answer.reason}",
        advice,
        " ".join(answer.words.split()),
        related=tuple(
            Related(each.place or place, f"evidence confirmed: {each.note}")
            for each in found.evidence
        ),
        fix=fix if is_approved else None,
        suggestion=None if is_approved else fix,
    )


def _place(at: Occurrence) -> Place:
    """Words may take in their heading so that it is deleted too, but the fault is below it."""
    document, span = at
    blocks = document.markdown.blocks_in(*span)
    if len(blocks) > 1 and blocks[0].kind is BlockKind.HEADING and blocks[0].start == span.start:
        span = span._replace(start=blocks[1].start)
    return document.ranges([span])[0]


def _rule(verdict: str, severity: Severity, summary: str, why: str, example: Example) -> Rule:
    run = partial(check, verdict, severity)
    return Rule(f"review/{verdict}", severity, summary, _LASTS, why, example, run, _FIX)


def _example(text: str, corrected: str, answer: dict[str, object], **others: str) -> Example:
    entry = {"path": "AGENTS.md", "line": 1, **answer}
    lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in entry.items())
    files = {f"{name}.py": source for name, source in others.items()}
    files[stored.FILE] = f'{{"version": {stored.VERSION}, "answers": [{{\n{lines}\n}}]}}\n'
    return Example({"AGENTS.md": text, **files}, corrected={"AGENTS.md": corrected})


FALSE = _rule(
    "false",
    Severity.WARNING,
    "A reader found that the repository contradicts a statement.",
    "An agent believes its instructions, and acts on them before it looks at the code.",
    _example(
        "The server listens on port 3000.\n",
        "The server listens on port 4100.\n",
        {
            "verdict": "false",
            "words": "port 3000",
            "reason": "The default port is 4100.",
            "evidence": [{"file": "server.py", "quote": "PORT = 4100"}],
        },
        server="PORT = 4100\n",
    ),
)
CONFLICTS = _rule(
    "conflicts",
    Severity.WARNING,
    "A reader found two instructions that cannot both be followed.",
    "The agent follows one of them, and which one changes from task to task.",
    _example(
        "Push when you are done.\n\nWait for approval before anything leaves this machine.\n",
        "Wait for approval before anything leaves this machine.\n",
        {
            "verdict": "conflicts",
            "words": "Push when you are done.",
            "reason": "A push needs approval.",
            "evidence": [{"file": "AGENTS.md", "quote": "Wait for approval"}],
        },
    ),
)
INCOMPLETE = _rule(
    "incomplete",
    Severity.INFO,
    "A reader found a list that reads as complete and is not.",
    "The agent overlooks what is left out, or builds it a second time.",
    _example(
        "The export formats are CSV and JSON.\n",
        "The export formats are CSV, JSON and XML.\n",
        {
            "verdict": "incomplete",
            "words": "CSV and JSON",
            "reason": "There is XML too.",
            "evidence": [{"file": "export.py", "quote": "def to_xml"}],
        },
        export="def to_csv(): ...\ndef to_json(): ...\ndef to_xml(): ...\n",
    ),
)
REPEATS = _rule(
    "repeats",
    Severity.INFO,
    "A reader found a passage that says again what the same agent is told elsewhere.",
    "Both are paid for, and they come to disagree when only one is edited.",
    _example(
        "Keep commits small.\n\nMake each commit a small one.\n",
        "Make each commit a small one.\n",
        {
            "verdict": "repeats",
            "words": "Keep commits small.",
            "reason": "The next paragraph says the same.",
            "evidence": [{"file": "AGENTS.md", "quote": "Make each commit a small one."}],
        },
    ),
)
