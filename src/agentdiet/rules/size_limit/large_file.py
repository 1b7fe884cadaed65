from collections.abc import Iterator

from agentdiet.agents.registry import agent_titles
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules import sections
from agentdiet.rules.rule import Example, Rule

WHAT = """
Names each always-loaded file above 3,000 tokens (`file-tokens` under `[thresholds]`).
"""
WHY = "The file is paid for on every turn, so it is the first place to look for savings."
_LARGE = "".join(f"- Rule {n}: keep each function short.\n" for n in range(400))
EXAMPLE = Example(
    {"AGENTS.md": _LARGE},
    corrected={
        "AGENTS.md": "Before you write code, read docs/style.md.\n",
        "docs/style.md": _LARGE,
    },
)


def check(project: Project) -> Iterator[Finding]:
    for document in project.documents:
        if costs := project.cached(_costs).get(document.path):
            agents = tuple(agent for group in costs.values() for agent in group)
            (most, first), *others = ((n, agent_titles(costs[n])) for n in sorted(costs)[::-1])
            less = "".join(f", and {tokens:,} for {titles}" for tokens, titles in others)
            importer = _importer(project, document)
            cause = f", because {importer} imports it" * bool(importer)
            advice = "Turn the import into a pointer" if importer else "Move what few tasks need"
            yield Finding(
                document.place(),
                f"This file adds {most:,} tokens to every turn of {first}{less}{cause}.",
                f"{advice}: `agentdiet slim --plan` shows how.",
                "large",
                agents,
                Severity.INFO,
                size=most,
            )


def is_reported(project: Project, path: str) -> bool:
    document = project.store.get(path)
    return bool(
        project.config.runs(RULE.id) and document and document.path in project.cached(_costs)
    )


def _importer(project: Project, document: Document) -> str:
    """A main file is loaded for its own sake, even if one agent gets it through an import."""
    importers = (load.via for load in project.readers[document.path] if load.via_span)
    return "" if sections.is_main(project, document) else next(importers, "")


def _costs(project: Project) -> dict[str, dict[int, list[str]]]:
    """For each large file, the agents that pay for it, by their tokens as the report has them."""
    most, costs = project.config.file_tokens, dict[str, dict[int, list[str]]]()
    for agent in project.counted_agents:
        loads = list(project.always(agent))
        for path in dict.fromkeys(load.path for load in loads if load.spans):
            if len(project.store[path].text.stored) <= most:  # a token takes at least a byte
                continue
            if (tokens := sum(project.tokens(load) for load in loads if load.path == path)) > most:
                costs.setdefault(path, {}).setdefault(tokens, []).append(agent)
    return costs


RULE = Rule(
    "size-limit/large-file",
    Severity.INFO,
    "An always-loaded file is large.",
    WHAT,
    WHY,
    EXAMPLE,
    check,
)
