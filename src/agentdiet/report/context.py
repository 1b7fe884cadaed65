"""The repository text that one agent is sent on its first turn."""

from collections.abc import Iterable

from agentdiet import agents
from agentdiet.agents.model import Load, Tier
from agentdiet.documents.library import Library
from agentdiet.report.terminal import printable


def first_turn(library: Library, agent: str, start: str = "") -> str:
    loads = agents.load(agent, library, start).loads
    return render(library, (load for load in loads if load.tier is Tier.ALWAYS))


def render(library: Library, loads: Iterable[Load]) -> str:
    parts = []
    for load in loads:
        content = library[load.path].content
        sent = load.entry or "".join(content[start:end] for start, end in load.spans)
        if sent.strip():
            parts.append(f"==> {printable(load.name)} <==\n{sent.removesuffix(chr(10))}\n")
    return "\n".join(parts)
