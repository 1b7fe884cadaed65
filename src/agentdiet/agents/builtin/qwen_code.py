"""Qwen Code."""

import re
from collections.abc import Iterator
from itertools import chain

from agentdiet.agents import definitions, headers, imports, listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Role
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.data import dig, strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.documents.markdown import BlockKind

FILES = ("QWEN.md", "AGENTS.md")
SETTINGS = ".qwen/settings.json"
RULES = ".qwen/rules"
# Past this, `when_to_use` and all but a description's first line are left out. It is what its
# built-in skills leave of 8,000 characters.
FULL_LISTING_CHARACTERS = 2_100
_IMPORT = r"@(?<!\S@)([A-Za-z./]\S*+)"


def _name_error(document: Document, folder: str) -> str:
    is_valid = re.fullmatch(r"[\w:.-]+", document.front.text("name"))
    return "" if is_valid else "its name holds a space or another character that is not allowed"


SKILLS = skills.SkillPolicy(
    (".qwen/skills", ".agents/skills"),
    tolerates=YamlError.INVALID,
    needs_name=True,
    name_error=_name_error,
)


def _find_imports(document: Document) -> list[imports.Import]:
    return list(imports.at_signs(document, _IMPORT, BlockKind.FENCE, BlockKind.INDENTED))


IMPORTS = imports.Dialect(_find_imports, hops=5, once="per branch", repeats_entry=False)


def load(loader: Loader) -> None:
    config = paths.join(loader.start, SETTINGS)
    settings = loader.settings(config)
    names = strings(dig(settings, "context", "fileName") or settings.get("contextFileName"))
    _send_files(loader, names or list(FILES))
    for name, document in loader.documents(RULES, ".md"):
        _send_rule(loader, name, document)
    loader.ignore_mdc(RULES, "only .md files are rules", sure=True)
    _announce_skills(loader)
    folder = paths.join(loader.start, ".qwen/agents")
    found = loader.documents(folder, ".md", deep=False)
    subagents = definitions.accepted(loader, found, loader.start, _why_skipped)
    listing.announce(loader, definitions.one_per_name(loader, subagents), listing.bold)
    servers.declare(loader, config, off=strings(dig(settings, "mcp", "excluded")))


def _send_files(loader: Loader, names: list[str]) -> None:
    sent = set()
    local = loader.each([""], [".qwen/QWEN.local.md"])
    for folder, name, document in chain(loader.each(loader.levels(*names), names), local):
        if document.path not in sent:
            sent.add(document.path)
            imports.follow(loader, loader.send_if_started(folder, name), IMPORTS)
    lost_imports.note_near_misses(loader, IMPORTS)
    if (own := loader.store.get("QWEN.md")) and not own.is_empty and not loader.has_sent(own):
        reason = "`context.fileName` replaces the default names"
        loader.ignore("QWEN.md", reason, f"Add QWEN.md to the names in {SETTINGS}.", sure=False)


def _send_rule(loader: Loader, name: str, document: Document) -> None:
    is_lost = headers.note_lost_paths(loader, document, YamlError.INVALID)
    patterns = [] if is_lost else headers.patterns(document, "paths")
    if patterns:
        headers.note_commas(loader, document, "paths", "This rule is never applied")
    elif not is_lost:
        headers.note_foreign_scope(loader, document, "paths", headers.ALWAYS_LOADED)
    why = f"a rule {'with' if patterns else 'without'} `paths`"
    scope, spans = headers.anchored("", "paths", patterns), _without_comments(document)
    loader.send(name, why, scope=scope, spans=spans, role=Role.RULE)


def _without_comments(document: Document) -> Iterator[Span]:
    at, end = document.body
    while (opening := document.content.find("<!--", at)) >= 0:
        if (closing := document.content.find("-->", opening)) < 0:
            break
        yield Span(at, opening)
        at = closing + len("-->")
    yield Span(at, end)


def _announce_skills(loader: Loader) -> None:
    found = [*skills.read(loader, SKILLS, [loader.start]), *_commands(loader)]
    shown = [e for e in found if not e.is_manual and not headers.patterns(e.document, "paths")]
    entries = [_with_when_to_use(entry) for entry in shown]
    if sum(len(_line(entry)) for entry in entries) > FULL_LISTING_CHARACTERS:
        entries = [e._replace(description=e.description.partition("\n")[0]) for e in shown]
    listing.announce(loader, entries, _line)


def _with_when_to_use(entry: skills.ListingEntry) -> skills.ListingEntry:
    when = entry.document.front.text("when_to_use")
    return entry._replace(description=f"{entry.description} - {when}") if when else entry


def _line(entry: skills.ListingEntry) -> str:
    return listing.xml(entry, "project")


def _commands(loader: Loader) -> Iterator[skills.ListingEntry]:
    folder = paths.join(loader.start, ".qwen/commands")
    for name, document in loader.documents(folder, ".md"):
        description = (
            document.front.text("description") or f"Custom command from {paths.name(name)}"
        )
        yield definitions.command(loader, name, folder, description, loader.start)
    loader.offer(folder, ".toml")


def _why_skipped(document: Document) -> Cause | None:
    cause = definitions.why_incomplete(document, YamlError.INVALID, "name", "description")
    if not cause and not re.fullmatch(r"[\w-]{2,50}", document.front.text("name")):
        reason = "its name is not 2 to 50 letters, digits, hyphens and underscores"
        return definitions.wrong(document, "name", reason, "Change the `name`.")
    return cause


AGENT = Agent(
    id="qwen-code",
    title="Qwen Code",
    load=load,
    summary="""
    `QWEN.md` and `AGENTS.md`, both, from the root down to where it starts; `context.fileName`
    replaces these names. `.qwen/QWEN.local.md`. `@path` imports are followed for 5 hops, so an
    imported `AGENTS.md` is sent twice. Rules in `.qwen/rules` always load unless they have `paths`.
    Skills, commands and subagents are listed.
    """,
    sources=("https://www.npmjs.com/package/@qwen-code/qwen-code",),
    checked="0.24.4",
    observed=True,
    markers=("QWEN.md", SETTINGS, f"{RULES}/", ".qwen/skills/", ".qwen/agents/", ".qwen/commands/"),
    needs_marker=True,
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(f"{RULES}/{{name}}.md", 'paths: ["{glob}"]'),
)
