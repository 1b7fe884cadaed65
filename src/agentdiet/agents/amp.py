"""Amp."""

import re

from agentdiet import limits
from agentdiet.agents import headers, imports, servers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Scope, Tier
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Kind

FILES = ("AGENTS.md", "AGENT.md", "CLAUDE.md")
SKILLS = skills.Policy((".agents/skills", ".claude/skills"))
_IMPORT = re.compile(r"(?<!\S)@([\w.~/*][^\s`]*+)")


def _find_imports(document: Document) -> list[imports.Import]:
    return [
        imports.trimmed(found)
        for found in imports.at_signs(document, _IMPORT, Kind.FENCE, Kind.INDENTED)
    ]


IMPORTS = imports.Dialect(_find_imports, hops=limits.IMPORT_HOPS, takes_globs=True)


def load(loader: Loader) -> None:
    for folder in loader.levels(*FILES):
        if found := loader.first(folder, FILES):
            imports.follow(loader, loader.send(found[0], scope=Scope(folder)), IMPORTS)
    for index, sent in enumerate(loader.loads):
        if sent.via and (patterns := headers.patterns(loader.library[sent.path], "globs")):
            scope = headers.anchored("", "globs", patterns, anywhere=True)
            loader.loads[index] = sent._replace(tier=Tier.SCOPED, scope=scope)
    skills.list_plainly(loader, SKILLS)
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
