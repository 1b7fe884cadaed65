"""The pi coding agent."""

from agentdiet.agents import listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.common import globs, paths
from agentdiet.documents.data import strings
from agentdiet.documents.front_matter import YamlError

FILES = ("AGENTS.override.md", "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD")
SKILLS = skills.SkillPolicy(
    (".pi/skills", ".agents/skills"),
    deep=True,
    tolerates=YamlError.NONE,
    any_name_in=(".agents/skills",),
)


def load(loader: Loader) -> None:
    own = paths.join(loader.start, ".pi")
    loader.send_each([loader.start], ".pi/SYSTEM.md", ".pi/APPEND_SYSTEM.md")
    for folder in loader.levels(*FILES):
        present = [name for name in FILES if loader.snapshot.exists(paths.join(folder, name))]
        if found := loader.first(folder, present or ("AGENTS.md",)):
            lost_imports.note_unexpanded(loader, loader.send_if_started(folder, found[0]))
    written = strings(loader.settings(f"{own}/settings.json").get("skills"))
    named = [paths.join(own, path) for path in written if not globs.is_glob(path)]
    flat = (*filter(None, named), f"{own}/skills")
    shared = (paths.join(folder, ".agents/skills") for folder in reversed(loader.chain))
    entries = skills.read(loader, SKILLS._replace(folders=(*flat, *shared), flat_in=flat), [""])
    listing.announce(loader, (entry for entry in entries if not entry.is_manual), listing.xml)
    loader.offer(f"{own}/prompts", ".md")
    servers.declare(loader, f"{own}/mcp.json")


AGENT = Agent(
    id="pi",
    title="pi",
    load=load,
    summary="""
    One file per folder from the root down to where it starts: the first of `AGENTS.override.md`,
    `AGENTS.md` and `CLAUDE.md`. In the starting folder, `.pi/SYSTEM.md` and `.pi/APPEND_SYSTEM.md`.
    It has no imports. Skills in `.pi/skills`, `.agents/skills` and the folders that its settings
    name are listed; their header must be valid YAML.
    """,
    sources=("https://www.npmjs.com/package/@earendil-works/pi-coding-agent",),
    checked="1.10.0",
    observed=True,
    markers=(".pi/",),
    needs_marker=True,
    skill_folders=SKILLS.folders,
)
