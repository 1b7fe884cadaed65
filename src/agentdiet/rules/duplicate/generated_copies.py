"""One source that an agent is sent through several of a generator's outputs."""

from collections.abc import Iterator

from agentdiet.agents.model import Load
from agentdiet.agents.registry import agent_titles
from agentdiet.common import wording
from agentdiet.common.groups import group_by
from agentdiet.findings import Finding, Severity
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.rules.duplicate import matching


def _repeats(project: Project) -> dict[tuple[str, ...], dict[str, list[Load]]]:
    """For each set of outputs, what each agent is sent a second time."""
    made = generation.of(project.store)
    groups: dict[tuple[str, ...], dict[str, list[Load]]] = {}
    for agent in project.counted_agents if made.sources else ():
        sent = (load for load in project.always(agent) if load.spans and load.path in made.sources)
        for loads in group_by(sent, lambda load: load.path).values():
            if names := _repeating_outputs(project, loads):
                repeats = sorted(loads, key=project.tokens)[:-1]
                groups.setdefault(names, {}).setdefault(agent, []).extend(repeats)
    return groups


def _repeating_outputs(project: Project, loads: list[Load]) -> tuple[str, ...]:
    """Those that bring one source several times; none if that is no finding."""
    outputs = [generation.of(project.store).outputs.get(load.name) for load in loads]
    # Outputs with text of their own are compared as any two files are.
    is_compared = all(output and output.keeps(0) for output in outputs)
    # Each person generates ignored outputs, and only for the agents that they use.
    is_personal = all(project.snapshot.is_ignored(load.name) for load in loads)
    if len(loads) < 2 or not any(outputs) or is_compared or is_personal:
        return ()
    return tuple(sorted((o and o.group) or x.name for o, x in zip(outputs, loads, strict=True)))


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
