"""Gemini CLI."""

import re

from agentdiet import paths
from agentdiet.agents import imports, servers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Role, Scope
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage
from agentdiet.documents.markdown import Kind

SETTINGS = ".gemini/settings.json"
SKILLS = skills.Policy(
    (".agents/skills", ".gemini/skills"), tolerates=Damage.HOPELESS, needs_name=True
)
_IMPORT = re.compile(r"(?<!\S)@([A-Za-z./]\S*+)")


def _find_imports(document: Document) -> list[imports.Import]:
    def in_backticks(offset: int) -> bool:
        block = document.markdown.block_at(offset)
        return bool(block and block.kind is Kind.FENCE and document.content[block.start] == "`")

    return [
        found for found in imports.at_signs(document, _IMPORT) if not in_backticks(found.span.start)
    ]


IMPORTS = imports.Dialect(_find_imports, hops=5, once="per branch")


def load(loader: Loader) -> None:
    name = paths.join(loader.start, SETTINGS)  # the root's settings do not apply in a subfolder
    settings = loader.settings(name)
    names = dict.fromkeys(["GEMINI.md", *strings(dig(settings, "context", "fileName"))])
    for folder in loader.levels(*names):
        for file in (paths.join(folder, file) for file in names):
            document = loader.open(file)
            if document and not any(
                load.path == document.path and not load.via for load in loader.loads
            ):
                entry = loader.send(file, scope=Scope(folder))
                imports.follow(loader, entry, IMPORTS)
    for sent in [load for load in loader.loads if load.spans]:
        imports.note_glued_punctuation(loader, sent, IMPORTS)
    if dig(settings, "skills", "enabled") is not False:
        off = strings(dig(settings, "skills", "disabled"))
        skills.announce(
            loader, (e for e in skills.read(loader, SKILLS, [loader.start]) if e.title not in off)
        )
    loader.offer(".gemini/commands", ".toml")
    loader.offer(".gemini/agents", ".md", role=Role.SUBAGENT)
    allowed = strings(dig(settings, "mcp", "allowed"))
    unlisted = [
        title for title in table(settings, "mcpServers") if allowed and title not in allowed
    ]
    servers.declare(loader, name, off=[*strings(dig(settings, "mcp", "excluded")), *unlisted])


AGENT = Agent(
    id="gemini-cli",
    title="Gemini CLI",
    load=load,
    summary="""
    `GEMINI.md`, plus the names in `context.fileName`; not `AGENTS.md` by default. Nested files load
    when their folder is touched. `@path` imports are followed for 5 hops, and a file imported twice
    is sent twice. Skills in `.agents/skills` and `.gemini/skills` are listed.
    """,
    sources=("https://www.npmjs.com/package/@google/gemini-cli-core",),
    checked="0.72.0",
    observed=True,
    markers=("GEMINI.md", SETTINGS, ".gemini/skills/"),
    skill_folders=SKILLS.folders,
)
