"""Amp."""

from functools import partial

from agentdiet.agents import headers, imports, listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Scope
from agentdiet.common import limits
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind

FILES = ("AGENTS.md", "AGENT.md", "CLAUDE.md")
SKILLS = skills.SkillPolicy((".agents/skills", ".claude/skills"))
_IMPORT = r"@(?<!\S@)([\w.~/*][^\s`]*+)"


def _find_imports(document: Document) -> list[imports.Import]:
    found = imports.at_signs(document, _IMPORT, BlockKind.FENCE, BlockKind.INDENTED)
    return list(map(imports.trimmed, found))


IMPORTS = imports.Dialect(_find_imports, hops=limits.IMPORT_HOPS, takes_globs=True)


def _scope_of(folder: str, name: str, document: Document) -> Scope:
    return headers.scope_of(document, folder, "globs", anywhere=True)


def load(loader: Loader) -> None:
    for folder in loader.levels(*FILES):
        if found := loader.first(folder, FILES):
            entry = loader.send(found[0], scope=Scope(folder))
            imports.follow(loader, entry, IMPORTS, partial(_scope_of, folder))
    listing.announce_skills(loader, SKILLS)
    servers.declare(loader, ".amp/settings.json", "amp.mcpServers")


AGENT = Agent(
    id="amp",
    title="Amp",
    load=load,
    summary="""
    Per folder, the first of `AGENTS.md`, `AGENT.md` and `CLAUDE.md`. `@path` and `@glob` imports
    are followed; an imported file with `globs` loads only for those files. Skills are listed.
    """,
    sources=("https://ampcode.com/manual",),
    checked="2026-12-25",
    markers=(".amp/",),
    skill_folders=SKILLS.folders,
)
