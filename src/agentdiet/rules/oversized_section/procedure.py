from collections.abc import Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.findings import Finding, Fix, Severity
from agentdiet.project import Project
from agentdiet.rules import excerpts, movable
from agentdiet.rules.oversized_section import large
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds an always-loaded section of at least 600 tokens (`--section-tokens`, or `section-tokens` under
`[thresholds]`) that is mostly numbered steps, or that has steps or commands under a heading about a
release, a deployment or a setup. A heading such as "Rules" or "Before every commit" marks text that
every task needs.
"""
WHY = """
A release checklist or a setup guide is needed on a few turns and paid for on all of them. In a doc
of its own it costs one line until the agent needs it.
"""
FIX = """
With `--move`, moves it to a doc in `docs/agents/`, and leaves the heading, a pointer and its
prohibitions.
"""
_STEPS = (
    "1. Announce the freeze, and wait until both maintainers have seen it.\n"
    "2. Write the release notes for people who use the timetable.\n"
    "3. Run the whole test suite on a clean checkout, the slow tests included.\n"
    "4. Deploy to staging, buy a ticket there, and refund it.\n"
    "5. Tag the commit, and promote the same image to production.\n"
)
_LOW = {".agentdiet.toml": "[thresholds]\nsection-tokens = 60\n"}
EXAMPLE = Example(
    {"CLAUDE.md": f"# Ferry\n\n## Releasing\n\n{_STEPS}", **_LOW},
    corrected={
        "CLAUDE.md": "## Releasing\n\nBefore a release, read `docs/release.md`.\n",
        "docs/release.md": _STEPS,
    },
)


def check(project: Project) -> Iterator[Finding]:
    for found, size, is_procedure in project.cached(large.find):
        if not is_procedure:
            continue
        excerpt = excerpts.of(found.document, found.section)
        move = movable.to_doc(project, excerpt)
        fix = Fix(f"Move {excerpt.label} to {move.doc}", move=move, command=move.command)
        yield Finding(
            found.place,
            f'The procedure "{wording.shortened(found.title, 60)}" adds '
            f"{wording.counted(size, 'token')} to every turn of {agent_titles(found.agents)}.",
            "If only some tasks need it, move it to a doc with `agentdiet move`.",
            found.title,
            found.agents,
            Severity.INFO,
            saving=max(size - large.POINTER_TOKENS, 0),
            size=size,
            fix=fix if movable.may_change(project, excerpt) else None,
        )


RULE = Rule(
    "oversized-section/procedure",
    Severity.INFO,
    "A long procedure is loaded on every turn.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
    FIX,
)
