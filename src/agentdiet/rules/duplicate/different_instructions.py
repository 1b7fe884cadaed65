from collections.abc import Iterator

from agentdiet.agents.registry import AGENTS, agent_titles
from agentdiet.common import paths, wording
from agentdiet.documents import generated
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Related, Severity
from agentdiet.project import Project
from agentdiet.rules.duplicate import matching, root_files
from agentdiet.rules.duplicate.root_files import SHARED, RootFile
from agentdiet.rules.rule import Example, Rule

WHAT = """
Finds a root file such as `CLAUDE.md` or `.cursorrules` when another agent in use, which has a root
file too, gets less than half of its text. The text that it lacks must be 600 bytes or more. There
is one finding for the repository.

A file that imports `AGENTS.md` is taken to hold what only its agent needs. Generated files are left
alone, and so is a file that the other agent's instructions name.
"""
WHY = """
A rule that only one agent is told is broken by the others. `agentdiet unify`
[merges the files](../changing.md#unify) into `AGENTS.md`.
"""
_RULES = "".join(
    f"- Keep the {part} free of business logic, and test it through its public interface.\n"
    for part in ("router", "cache", "queue", "mailer", "importer", "exporter", "CLI", "scheduler")
)
_BUILD = "Run the tests before each commit.\n"
EXAMPLE = Example(
    {SHARED: _BUILD, ".cursorrules": _RULES},
    corrected={SHARED: f"{_BUILD}\n{_RULES}", ".cursorrules": None},
)
MIN_BYTES = 600


def check(project: Project) -> Iterator[Finding]:
    found = [root for root in root_files.find(project) if root.agent in project.in_use]
    roots = {root.document.path for root in found} | {root_files.shared_path(project)}
    uneven = [(root, agents) for root in found if (agents := _lacking(project, root, roots))]
    if uneven:
        yield _finding(uneven)


def _finding(uneven: list[tuple[RootFile, tuple[str, ...]]]) -> Finding:
    (root, agents), *others = uneven
    return Finding(
        root.document.place(),
        f"{AGENTS[root.agent].title} is told this on every turn, but {agent_titles(agents)} "
        f"{'get' if agents[1:] else 'gets'} less than half of it."
        + f" Some agents also lack {wording.listed(t.name for t, _ in others)}."
        * bool(others),
        f"`agentdiet unify` shows how to merge the files into {SHARED}, or what stands in the way.",
        "root files",
        agents,
        Severity.INFO,
        tuple(Related(t.document.place(), f"not sent to {agent_titles(a)}") for t, a in others),
        parts=tuple(_finding([each]) for each in uneven) if others else (),
    )


def _lacking(project: Project, root: RootFile, roots: set[str]) -> tuple[str, ...]:
    """The agents in use that have a root file, and get little of this one."""
    if root.imports_shared or generated.is_generated(project.store, root.document):
        return ()
    sent = (
        (agent, {load.path for load in project.always(agent) if load.spans})
        for agent in project.in_use
    )
    return tuple(
        agent
        for agent, own in sent
        if own & roots and _lacks(root, [project.store[path] for path in own])
    )


def _lacks(root: RootFile, documents: list[Document]) -> bool:
    if any(d is root.document or paths.name(root.name) in d.content for d in documents):
        return False
    lines = root.document.cached(matching.lines)
    known = set().union(*(document.cached(matching.keys) for document in documents))
    missing = matching.weight(line for line in lines if not matching.is_among(line, known))
    return missing >= MIN_BYTES and missing > matching.weight(lines) / 2


RULE = Rule(
    "duplicate/different-instructions",
    Severity.INFO,
    "Agents in use get very different instructions from their root files.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
