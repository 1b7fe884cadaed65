"""Gemini CLI."""

import json
import re
from typing import Any

from agentdiet.agents import definitions, imports, listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, LoadProblem, ProblemKind, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.common.wording import shortened
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

SETTINGS = ".gemini/settings.json"
SKILLS = skills.SkillPolicy(
    (".agents/skills", ".gemini/skills"), tolerates=YamlError.INVALID, needs_name=True
)
_IMPORT = r"@(?<!\S@)([A-Za-z./]\S*+)"
SUBAGENTS = ".gemini/agents"
COMMANDS = ".gemini/commands"
_KEYS = (
    "kind", "name", "description", "display_name", "tools", "mcp_servers", "model", "temperature",
    "max_turns", "timeout_mins",
)  # fmt: skip


def _find_imports(document: Document) -> list[imports.Import]:
    return imports.outside_fences(document, _IMPORT, "```")


IMPORTS = imports.Dialect(_find_imports, hops=5, once="per branch")


def load(loader: Loader) -> None:
    name = paths.join(loader.start, SETTINGS)  # the root's settings do not apply in a subfolder
    settings = loader.settings(name)
    names = dict.fromkeys(["GEMINI.md", *strings(dig(settings, "context", "fileName"))])
    sent = set()
    for folder, file, document in loader.each(loader.levels(*names), names):
        if document.path not in sent:
            sent.add(document.path)
            imports.follow(loader, loader.send(file, scope=Scope(folder)), IMPORTS)
    lost_imports.note_near_misses(loader, IMPORTS)
    _note_replaced_words(loader)
    if "contextFileName" in settings:
        unread = [old for old in strings(settings["contextFileName"]) if old not in names]
        _note_old_key(loader, name, unread)
    elif not sent:
        _note_unread_agents_file(loader)
    if dig(settings, "skills", "enabled") is not False:
        off = strings(dig(settings, "skills", "disabled"))
        entries = skills.read(loader, SKILLS, [loader.start])
        listing.announce(loader, (e for e in entries if e.title not in off), listing.xml)
    _load_definitions(loader)
    servers.declare(loader, name, off=_servers_off(settings))


def _servers_off(settings: dict[str, Any]) -> list[str]:
    allowed = strings(dig(settings, "mcp", "allowed"))
    unlisted = [name for name in table(settings, "mcpServers") if allowed and name not in allowed]
    return [*strings(dig(settings, "mcp", "excluded")), *unlisted]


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
            document = loader.store[missing.path]
            word = shortened(document.content[slice(*missing.span)])
            reason = "it tries every word that starts with an at-sign as an import"
            advice, effect = (
                "Put the word in backticks.",
                f"{word} is replaced with an error comment",
            )
            cause = Cause(reason, advice, missing.span, subject="mangled", recurs=True)
            loader.note(ProblemKind.IMPORT, document, effect, cause, Severity.INFO)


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


def _load_definitions(loader: Loader) -> None:
    """It holds subagents and commands to a strict schema."""
    documents = loader.documents(SUBAGENTS, ".md", deep=False)
    public = (found for found in documents if not paths.name(found[0]).startswith("_"))
    definitions.one_per_name(loader, definitions.accepted(loader, public, "", _why_skipped))
    for name, document in loader.documents(COMMANDS, ".toml"):
        if cause := _why_command_is_skipped(document):
            definitions.skip(loader, name, document, cause, "command")
        else:
            loader.send(name, "when the user runs it", tier=Tier.ON_DEMAND, role=Role.COMMAND)
    definitions.ignore_markdown(loader, COMMANDS, "commands", "prompt")


def _why_skipped(document: Document) -> Cause | None:
    front = document.front
    if "agent_card_" in document.content[:2000]:
        return None  # a remote agent, or a list of them, which has other keys
    if cause := definitions.why_incomplete(document, YamlError.NONE, "name", "description"):
        return cause
    if not re.fullmatch("[a-z0-9_-]+", front.text("name")):
        reason = "its name is not lower-case letters, digits, hyphens and underscores"
        return definitions.wrong(document, "name", reason, "Change the `name`.")
    tools = front.values.get("tools", [])
    if not isinstance(tools, list):
        advice = "Write a list of its own tool names, such as `[read_file, grep_search]`."
        return definitions.wrong(document, "tools", "`tools` is not a list", advice)
    if foreign := [str(tool) for tool in tools if re.match("[A-Z]|mcp__", str(tool))]:
        advice = "Use its own tool names, such as read_file, grep_search and run_shell_command."
        reason = f"`{shortened(foreign[0])}` is not the name of one of its tools"
        return definitions.wrong(document, "tools", reason, advice)._replace(subject="tool names")
    if unknown := [str(key) for key in front.values if key not in _KEYS]:
        reason = f"it rejects the unknown key `{shortened(unknown[0])}`"
        return definitions.wrong(document, unknown[0], reason, f"Keep only {', '.join(_KEYS)}.")
    return None


def _why_command_is_skipped(document: Document) -> Cause | None:
    if cause := definitions.why_not_toml(document):
        return cause
    if not isinstance(document.settings.get("prompt"), str):
        advice = "Put the command's text in a top-level `prompt` string."
        return Cause("it has no `prompt`", advice, recurs=True)
    return None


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
