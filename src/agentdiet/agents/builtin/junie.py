"""JetBrains Junie. The order of its files is known only from third parties' quotations."""

from agentdiet.agents import listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Role

SKILLS = skills.SkillPolicy((".junie/skills", ".agents/skills"))


def load(loader: Loader) -> None:
    shared = ["AGENTS.md", ".junie/playbook.md", *loader.files(".junie/rules", ".md", deep=False)]
    legacy = [".junie/guidelines.md", *loader.files(".junie/guidelines", ".md")]
    groups = [
        [name for name in group if loader.open(name)]
        for group in ([".junie/AGENTS.md"], shared, legacy)
    ]
    chosen = next(filter(None, groups), [])
    for name in chosen:
        loader.send(name, role=Role.RULE if "/rules/" in name else Role.INSTRUCTIONS)
    for name in (name for group in groups if group is not chosen for name in group):
        loader.hide(loader.store[name], by=loader.store[chosen[0]], report=name in shared)
    listing.announce_skills(loader, SKILLS)
    servers.declare(loader, ".junie/mcp/mcp.json")


AGENT = Agent(
    id="junie",
    title="Junie",
    load=load,
    summary="""
    `.junie/AGENTS.md` alone; else `AGENTS.md` with `.junie/playbook.md` and `.junie/rules/`; else
    `.junie/guidelines.md`. This order is known only from third parties' quotations of its docs.
    """,
    sources=("https://www.jetbrains.com/help/junie/project-settings.html",),
    checked="2026-12-25",
    markers=(".junie/",),
    skill_folders=SKILLS.folders,
)
