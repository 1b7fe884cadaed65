"""Amp."""

import re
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
_IMPORT = re.compile(r"@(?<!\S@)([\w.~/*][^\s`]*+)")
IMPORTS = imports.Dialect(
    imports.finder(_IMPORT, BlockKind.FENCE, BlockKind.INDENTED),
    hops=limits.IMPORT_HOPS,
    takes_globs=True,
)


def _scope_of(folder: str, name: str, document: Document) -> Scope:
    patterns = headers.patterns(document, "globs")
    return headers.anchored(folder, "globs", patterns, anywhere=True) if patterns else Scope(folder)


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
