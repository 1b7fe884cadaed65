"""GitHub Copilot CLI."""

import re
from collections.abc import Iterator

from agentdiet import paths
from agentdiet.agents import copilot, headers, imports, servers, skills
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Role, Scope
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage
from agentdiet.documents.markdown import Kind

FILES = (copilot.MAIN_FILE, "AGENTS.md", "CLAUDE.md", "GEMINI.md")
SKILLS = skills.Policy(
    (".github/skills", ".agents/skills", ".claude/skills"),
    deep=True,
    tolerates=Damage.NONE,
    needs_description=False,
    longest_description=1024,
)
LONGEST_EXCERPT = 1024
LISTING = skills.Budget(13_300, "15,000 characters, built-in skills included")
_IMPORT = re.compile(r"(?<![\w@])@([^\s`@]++)")


def _find_imports(document: Document) -> list[imports.Import]:
    return [imports.trimmed(found) for found in imports.at_signs(document, _IMPORT, Kind.FENCE)]


IMPORTS = imports.Dialect(_find_imports, hops=8, once="per file")


def load(loader: Loader) -> None:
    sent: set[str] = set()  # identical files are sent once
    for folder in loader.levels(*FILES[1:]):
        for file in FILES:
            name = _in_any_case(loader, paths.join(folder, file))
            document = loader.open(name)
            if document and document.content.strip() not in sent:
                sent.add(document.content.strip())
                entry = loader.send(name, scope=Scope(folder))
                if file != "GEMINI.md":
                    imports.follow(loader, entry, IMPORTS)
    for folder in loader.chain:
        _send_rules(loader, folder, copilot.RULES, copilot.SUFFIX, "applyTo")
        _send_rules(loader, folder, ".claude/rules", ".md", "paths")
    entries = [*skills.read(loader, SKILLS, loader.chain), *_commands(loader)]
    skills.announce(loader, (_described(e) for e in entries if not e.is_manual), budget=LISTING)
    for folder in (".github/agents", ".claude/agents"):
        skills.announce(loader, skills.subagents(loader, folder))
    servers.declare(loader, ".mcp.json")


def _in_any_case(loader: Loader, name: str) -> str:
    if loader.snapshot.exists(name):
        return name
    others = loader.snapshot.named(paths.name(name))
    return next((other for other in others if paths.parent(other) == paths.parent(name)), name)


def _send_rules(loader: Loader, level: str, folder: str, suffix: str, key: str) -> None:
    for name, document in loader.documents(paths.join(level, folder), suffix):
        patterns = headers.patterns(document, key)
        if not patterns or {"**", "**/*"}.intersection(patterns):
            if not loader.has_sent(document):
                loader.send(name, "a rule for all files", role=Role.RULE)
        else:
            row = f"| {','.join(patterns)} | {name} | {document.front.text('description')} |"
            loader.announce(name, row, Role.RULE)
            scope = headers.anchored(level, key, patterns, anywhere=True)
            loader.send(name, "a rule for some files", scope=scope, role=Role.RULE)


def _commands(loader: Loader) -> Iterator[skills.Entry]:
    for level in loader.chain:
        for name, document in loader.documents(
            paths.join(level, ".claude/commands"), ".md", deep=False
        ):
            entry = skills.Entry(
                paths.stem(name),
                document.front.text("description"),
                name,
                document,
                level,
                Role.COMMAND,
            )
            skills.open_on_demand(loader, entry)
            yield entry


def _described(entry: skills.Entry) -> skills.Entry:
    body = entry.document.content[entry.document.body.start :]
    excerpt = " ".join(body[:LONGEST_EXCERPT].split())
    return entry._replace(
        title=entry.title.replace(" ", "-"), description=entry.description or excerpt
    )


AGENT = Agent(
    id="copilot-cli",
    title="Copilot CLI",
    load=load,
    summary="""
    `.github/copilot-instructions.md`, `AGENTS.md`, `CLAUDE.md` and `GEMINI.md`, all together;
    identical files once. `@path` imports are followed for 8 hops, so an imported `AGENTS.md` is
    sent twice. `.github/instructions` and `.claude/rules` are sent whole unless they name some
    files. Skills, Claude Code's commands and custom agents are listed.
    """,
    sources=(
        "https://github.com/github/docs/blob/16e1b807677ca9ebc06465b36d5a58e67a01e929/content/copilot/how-tos/copilot-cli/customize-copilot/add-custom-instructions.md",
    ),
    checked="1.0.102",
    observed=True,
    skill_folders=SKILLS.folders,
    scoped_rule=copilot.AGENT.scoped_rule,
)
