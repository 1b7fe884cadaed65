"""Goose."""

import re

from agentdiet.agents import imports, listing, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.common.text import Span
from agentdiet.documents.document import Document

FILES = ("AGENTS.md", ".goosehints")
SKILLS = skills.SkillPolicy((".agents/skills", ".goose/skills", ".claude/skills"))
_IMPORT = r"@(?<!\S@)([\w./-]++)"


def _find_imports(document: Document) -> list[imports.Import]:
    found = (imports.Import(m[1], Span(*m.span())) for m in re.finditer(_IMPORT, document.content))
    return [
        imports.trimmed(one)
        for one in found
        if "." in one.target or "/" in one.target or one.target[0].isupper()
    ]


IMPORTS = imports.Dialect(_find_imports, hops=3, once="per file", limit=(64, 1024 * 1024))


def load(loader: Loader) -> None:
    for entry in loader.send_each(loader.levels(*FILES), *FILES):
        imports.follow(loader, entry, IMPORTS)
    listing.announce_skills(loader, SKILLS)


AGENT = Agent(
    id="goose",
    title="Goose",
    load=load,
    summary="""
    `AGENTS.md` and `.goosehints`, both; nested ones in their folder. `@path` imports are followed
    for 3 hops, up to 64 files and 1 MiB. Skills are listed.
    """,
    sources=(
        "https://github.com/aaif-goose/goose/blob/64a80a8b68a5573c525cefd03ae6be9b92a4504e/documentation/docs/guides/context-engineering/using-goosehints.md",
    ),
    checked="2026-12-25",
    markers=(".goosehints", ".goose/"),
    skill_folders=SKILLS.folders,
)
