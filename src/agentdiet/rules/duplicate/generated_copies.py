"""One source that an agent is sent through several of a generator's outputs."""

from collections.abc import Iterator

from agentdiet.agents.model import Load
from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.findings import Finding, Severity
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.rules.duplicate import matching


def _repeats(project: Project) -> dict[tuple[str, ...], dict[str, list[Load]]]:
    """For each set of outputs, what each agent is sent a second time."""
    made = generation.of(project.store)
    groups: dict[tuple[str, ...], dict[str, list[Load]]] = {}
    for agent in project.counted_agents if made.sources else ():
        by_source: dict[str, list[Load]] = {}
        for load in project.always(agent):
            if load.spans and load.path in made.sources:
                by_source.setdefault(load.path, []).append(load)
        for loads in by_source.values():
            outputs = [made.outputs.get(load.name) for load in loads]
            # Outputs with text of their own are compared as any two files are.
            is_compared = all(output and output.keeps(0) for output in outputs)
            # Each person generates ignored outputs, and only for the agents that they use.
            is_personal = all(project.snapshot.is_ignored(load.name) for load in loads)
            if loads[1:] and any(outputs) and not (is_compared or is_personal):
                places = ((o and o.group) or x.name for o, x in zip(outputs, loads, strict=True))
                repeats = sorted(loads, key=project.tokens)[:-1]
                groups.setdefault(tuple(sorted(places)), {}).setdefault(agent, []).extend(repeats)
    return groups


def findings(project: Project) -> Iterator[Finding]:
    """One for each set of outputs, since all of its sources have the same remedy."""
    made = generation.of(project.store)
    for names, by_agent in _repeats(project).items():
        loads = max(by_agent.values(), key=lambda each: sum(map(project.tokens, each)))
        tokens, first = sum(map(project.tokens, loads)), max(loads, key=project.tokens)
        size = sum(end - start for load in loads for start, end in load.spans)
        generator, payers = made.sources[first.path], tuple(by_agent)
        yield Finding(
            project.store[first.path].place(first.spans[0]),
            f"{generator.title} writes the same text to {wording.listed(names)}, so "
            f"{agent_titles(payers)} {'pay' if payers[1:] else 'pays'} for "
            f"{wording.counted(tokens, 'token')} twice on every turn.",
            f"In {generator.config}, leave out an agent whose file the others do not need.",
            "copy",
            payers,
            Severity.WARNING if tokens >= matching.MIN_WARNING_TOKENS else Severity.INFO,
            saving=tokens,
            size=size,
        )
