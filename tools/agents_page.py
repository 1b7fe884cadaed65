"""docs/agents.md, from what each agent's module says of itself."""

import textwrap

from agentdiet.agents.agent import Agent
from agentdiet.agents.registry import AGENTS
from agentdiet.usage.home.layouts import HOMES, MOVED, HomeLayout

_INTRODUCTION = """\
# Agents

What each agent loads from a repository, as agentdiet models it. `agentdiet context AGENT` prints
the text itself, and `agentdiet explain FILE` says who loads one file and why.

An agent marked *observed* was run against a mock model server, and the tests hold the model to what
it sent on its first turn ([method](contributing.md#observing-real-agents)). What it loads on later
turns and from the home folder, and all that is said of an agent marked *read*, comes from the
vendor's documentation or published code.

An agent is *in use* if `agents` in the config or `--agents` names it or, failing that, if the
repository holds one of its markers. What concerns only other agents is `info` at most. Where
no agent is in use, all of them count, except those that *need a marker*: without one, they have a
token total, but no part in the headline, the findings or the fixes.
"""
_NOT_SEARCHED = """\
## Where nested files are not sought

Dependency and build trees (`node_modules`, `vendor`, `third_party`, `dist`, `build`, `target`,
virtualenvs), test fixtures and the inside of a skill are not searched for instruction files.
References and imports into them still resolve. A symlink or import that leaves the repository is
never read.
"""


def page() -> str:
    rows = "".join(
        f"| [{agent.title}](#{agent.title.lower().replace(' ', '-')}) | `{agent.id}` "
        f"| {'observed' if agent.observed else 'read'} | {agent.checked} |\n"
        for agent in AGENTS.values()
    )
    table = f"| Agent | Id | Evidence | Version or date checked |\n|---|---|---|---|\n{rows}"
    variables = dict.fromkeys(f"`{moved[1:].partition('/')[0]}`" for moved in MOVED.values())
    moved = _wrapped(f"These variables move the home folder's files: {', '.join(variables)}.")
    sections = map(_section, AGENTS.values())
    return "\n".join([_INTRODUCTION, table, f"{moved}\n", *sections, _NOT_SEARCHED])


def _wrapped(text: str) -> str:
    words = " ".join(text.split())
    return textwrap.fill(words, 100, break_long_words=False, break_on_hyphens=False)


def _home_paths(home: HomeLayout) -> str:
    verbatim = (path for each in home.verbatim for path in each.paths)
    paths = dict.fromkeys([*verbatim, *home.reads, *(each.path for each in home.server_tables)])
    return ", ".join(f"`{path}`" for path in paths)


def _section(agent: Agent) -> str:
    markers = [f"`{marker}`" for marker in agent.markers]
    markers += [agent.other_marker] if agent.other_marker else []
    facts = {
        "Needs a marker, one of" if agent.needs_marker else "Markers": ", ".join(markers)
        or "none; it is in use only when named",
        "Skill folders": ", ".join(f"`{folder}`" for folder in agent.skill_folders),
        "In the home folder": _home_paths(HOMES.get(agent.id, HomeLayout())),
        "Sources": ", ".join(f"<{source}>" for source in agent.sources),
    }
    lines = "".join(f"- {name}: {value}\n" for name, value in facts.items() if value)
    return f"## {agent.title}\n\n{_wrapped(agent.summary)}\n\n{lines}"
