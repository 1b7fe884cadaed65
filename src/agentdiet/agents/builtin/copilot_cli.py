"""GitHub Copilot CLI."""

from collections.abc import Iterator
from itertools import islice, product

from agentdiet.agents import definitions, headers, imports, listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.builtin import copilot
from agentdiet.agents.loader import Loader, distinct
from agentdiet.agents.model import Cause, Role, Scope
from agentdiet.common import limits, paths
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError

FILES = (copilot.MAIN_FILE, "AGENTS.md", "CLAUDE.md", "GEMINI.md")
SKILLS = skills.SkillPolicy(
    (".github/skills", ".agents/skills", ".claude/skills"),
    deep=True,
    tolerates=YamlError.NONE,
    needs_description=False,
    max_description=1024,
)
MAX_EXCERPT_CHARACTERS = 1024
LISTING = listing.Budget(15_000, "15,000 characters")
_IMPORT = r"@(?<![\w@]@)([^\s`@]++)"


def _find_imports(document: Document) -> list[imports.Import]:
    return [imports.trimmed(one) for one in imports.outside_fences(document, _IMPORT, "```|~~~")]


IMPORTS = imports.Dialect(_find_imports, hops=8, once="per file")


def load(loader: Loader) -> None:
    sent: dict[object, set[str]] = {}  # the folders in which each text is sent; a repeat is not
    for folder in loader.levels(*FILES):
        for file in FILES:
            name = _in_any_case(loader, paths.join(folder, file))
            if not (document := loader.open(name)):
                continue
            holders = sent.setdefault(_expanded(loader, name, document), set())
            if holders.isdisjoint(paths.lineage(folder)):
                holders.add(folder)
                entry = loader.send(name, scope=Scope(folder))
                if file != "GEMINI.md":
                    imports.follow(loader, entry, IMPORTS)
    rules: set[str] = set()
    for folder in loader.chain:
        if folder in ("", loader.start):
            _send_rules(loader, folder, copilot.RULES, copilot.SUFFIX, rules)
        _send_rules(loader, folder, copilot.CLAUDE_RULES, ".md", rules)
    found = sorted(skills.read(loader, SKILLS, loader.chain), key=listing.by_name)
    entries = (_described(e) for e in [*found, *_commands(loader)] if not e.is_manual)
    listing.announce(loader, entries, lambda entry: listing.xml(entry, "project"), LISTING)
    listing.announce(loader, _subagents(loader), listing.bold)
    servers.declare(loader, ".mcp.json")


def _expanded(loader: Loader, name: str, document: Document) -> tuple[str, ...]:
    """What it compares files by: their text, with the text that they import."""
    found = document.cached(IMPORTS.find) if "@" in document.content else []
    targets = (one.target for one in found if len(one.target) <= limits.PATH_CHARACTERS)
    imported = (loader.store.get(paths.join(paths.parent(name), target)) for target in targets)
    return document.content, *(one.content for one in imported if one)


def _in_any_case(loader: Loader, name: str) -> str:
    if loader.snapshot.exists(name):
        return name
    return next(iter(loader.store.spellings(name)), name)


def _send_rules(loader: Loader, level: str, folder: str, suffix: str, seen: set[str]) -> None:
    key = "applyTo" if folder == copilot.RULES else "paths"
    for name, document in distinct(loader.documents(paths.join(level, folder), suffix), seen):
        front, patterns = document.front, headers.patterns(document, key)
        if "coding-agent" in headers.patterns(document, "excludeAgent"):
            loader.pass_over(document.path, "its `excludeAgent` leaves it out")
        elif patterns in ([], ["*"], ["**"], ["**/*"]):
            loader.send(name, "a rule for all files", role=Role.RULE)
        else:
            description = "" if front.yaml_error else front.text("description")
            row = f"| {', '.join(patterns)} | '{name}' | {description} |"
            loader.announce(name, row, Role.RULE)
            scope = headers.anchored(level, key, patterns, anywhere=True)
            loader.send(name, "a rule for some files", scope=scope, role=Role.RULE)


def _subagents(loader: Loader) -> Iterator[skills.ListingEntry]:
    seen: set[str] = set()
    for level, folder in product(loader.chain, copilot.SUBAGENTS):
        found = distinct(loader.documents(paths.join(level, folder), ".md"), seen)
        yield from definitions.accepted(loader, found, level, _why_skipped)


def _why_skipped(document: Document) -> Cause | None:
    return definitions.why_incomplete(document, YamlError.NONE, "description")


def _commands(loader: Loader) -> Iterator[skills.ListingEntry]:
    for level in loader.chain:
        folder = paths.join(level, ".claude/commands")
        for name, document in loader.documents(folder, ".md", deep=False):
            if document.front.opening is Opening.FIRST_LINE and (
                cause := headers.why_unreadable(document, YamlError.NONE)
            ):
                loader.pass_over(document.path, cause.reason)
                continue
            description = document.front.text("description")
            yield definitions.command(loader, name, folder, description, level)


def _described(entry: skills.ListingEntry) -> skills.ListingEntry:
    description = entry.description or entry.document.cached(_excerpt)
    return entry._replace(title=entry.title.replace(" ", "-"), description=description)


def _excerpt(document: Document) -> str:
    lines = map(str.strip, document.content[document.body.start :].split("\n"))
    prose = (line for line in lines if line and not line.startswith("#"))
    return " ".join(islice(prose, 3))[:MAX_EXCERPT_CHARACTERS]


AGENT = Agent(
    id="copilot-cli",
    title="Copilot CLI",
    load=load,
    summary="""
    `.github/copilot-instructions.md`, `AGENTS.md`, `CLAUDE.md` and `GEMINI.md`, all together;
    identical files once. `@path` imports are followed for 8 hops, so an imported `AGENTS.md` is
    sent twice. `.github/instructions` and `.claude/rules` are sent whole unless they name some
    files. Skills, Claude Code's commands and custom agents are listed. Skills and commands share
    15,000 characters, and a description above 1,024 drops the skill.
    """,
    sources=(
        "https://github.com/github/docs/blob/16e1b807677ca9ebc06465b36d5a58e67a01e929/content/copilot/how-tos/copilot-cli/customize-copilot/add-custom-instructions.md",
    ),
    checked="1.0.102",
    observed=True,
    skill_folders=SKILLS.folders,
    scoped_rule=copilot.AGENT.scoped_rule,
)
