"""Gemini CLI."""

import json
import re

from agentdiet.agents import imports, listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.builtin import gemini_cli_definitions
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, LoadProblem, ProblemKind, Scope
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

SETTINGS = ".gemini/settings.json"
SKILLS = skills.SkillPolicy(
    (".agents/skills", ".gemini/skills"),
    tolerates=YamlError.INVALID,
    needs_name=True,
)
_IMPORT = re.compile(r"@(?<!\S@)([A-Za-z./]\S*+)")


def _find_imports(document: Document) -> list[imports.Import]:
    return imports.outside_fences(document, _IMPORT, "```")


IMPORTS = imports.Dialect(_find_imports, hops=5, once="per branch")


def load(loader: Loader) -> None:
    name = paths.join(loader.start, SETTINGS)  # the root's settings do not apply in a subfolder
    settings = loader.settings(name)
    names = dict.fromkeys(["GEMINI.md", *strings(dig(settings, "context", "fileName"))])
    sent = set()
    for folder in loader.levels(*names):
        for file in (paths.join(folder, file) for file in names):
            document = loader.open(file)
            if document and document.path not in sent:
                sent.add(document.path)
                imports.follow(loader, loader.send(file, scope=Scope(folder)), IMPORTS)
    lost_imports.note_near_misses(loader, IMPORTS)
    _note_replaced_words(loader)
    if "contextFileName" in settings:
        _note_old_key(
            loader, name, [old for old in strings(settings["contextFileName"]) if old not in names]
        )
    elif not sent:
        _note_unread_agents_file(loader)
    if dig(settings, "skills", "enabled") is not False:
        off = strings(dig(settings, "skills", "disabled"))
        entries = skills.read(loader, SKILLS, [loader.start])
        listing.announce(loader, (e for e in entries if e.title not in off), listing.xml)
    gemini_cli_definitions.load(loader)
    allowed = strings(dig(settings, "mcp", "allowed"))
    unlisted = [
        title for title in table(settings, "mcpServers") if allowed and title not in allowed
    ]
    servers.declare(loader, name, off=[*strings(dig(settings, "mcp", "excluded")), *unlisted])


def _note_old_key(loader: Loader, settings: str, unread: list[str]) -> None:
    targets = filter(None, (loader.store.get(paths.join(loader.start, name)) for name in unread))
    if lost := [target.path for target in targets if not loader.has_sent(target)]:
        document = loader.store[settings]
        cause = Cause(
            "`contextFileName` is an obsolete key",
            f'Write {{"context": {{"fileName": {json.dumps(unread)}}}}} instead.',
            document.span_of("contextFileName"),
        )
        loader.note(ProblemKind.SETTINGS, document, f"{lost[0]} is not read", cause, Severity.ERROR)


def _note_replaced_words(loader: Loader) -> None:
    """Any word after an at-sign is tried as an import, and an error comment takes its place."""
    for missing in [problem for problem in loader.problems if problem.kind is ProblemKind.MISSING]:
        if missing.span and not paths.suffix(missing.subject.rstrip(imports.PUNCTUATION)):
            word = shortened(loader.store[missing.path].content[slice(*missing.span)])
            mangled = missing._replace(
                kind=ProblemKind.IMPORT,
                effect=f"{word} is replaced with an error comment",
                reason="it tries every word that starts with an at-sign as an import",
                advice="Put the word in backticks.",
            )
            loader.report(
                mangled._replace(severity=Severity.INFO, subject="mangled", group_across_files=True)
            )


def _note_unread_agents_file(loader: Loader) -> None:
    shared = loader.store.get("AGENTS.md")
    is_set_up_below = loader.store.holders(SETTINGS)[:1] not in ([], [""])
    has_own = loader.snapshot.named("GEMINI.md")
    if shared and not shared.is_empty and not has_own and not is_set_up_below:
        reason = "it reads only GEMINI.md unless `context.fileName` names more, and there is none"
        advice = f'Put {{"context": {{"fileName": "AGENTS.md"}}}} in {SETTINGS}.'
        loader.report(
            LoadProblem(ProblemKind.IGNORED, shared.path, "This file is not read", reason, advice)
        )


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
