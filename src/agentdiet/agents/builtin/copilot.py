"""GitHub Copilot in VS Code."""

import re
from typing import Any

from agentdiet.agents import definitions, headers, imports, listing, servers, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.file_problems import is_pointer
from agentdiet.agents.loader import Loader, distinct
from agentdiet.agents.model import Cause, ProblemKind, Role, Scope, Tier
from agentdiet.common import globs, paths
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError, quoted
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Fix

MAIN_FILE = ".github/copilot-instructions.md"
RULES = ".github/instructions"
CLAUDE_RULES = ".claude/rules"
SUFFIX = ".instructions.md"
SKILLS = skills.SkillPolicy(
    (".agents/skills", ".github/skills", ".claude/skills"),
    tolerates=YamlError.INVALID,
    names_by_folder=True,
)
SUBAGENTS = (".github/agents", ".claude/agents")
MAX_DESCRIPTION_CHARACTERS = 1024
LISTING = listing.Budget(15_000, "15,000 characters")
_SWITCHES = {
    MAIN_FILE: "github.copilot.chat.codeGeneration.useInstructionFiles",
    "AGENTS.md": "chat.useAgentsMdFile",
    **dict.fromkeys(("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), "chat.useClaudeMdFile"),
}
_RULE_NAMES = (SUFFIX, "/copilot-instructions.md")
_ALL_FILES = {"**", "**/*", "*"}


def load(loader: Loader) -> None:
    settings = loader.editor_settings()
    for name, switch in _SWITCHES.items():
        if settings.get(switch) is not False:
            loader.send_once(name)
    if settings.get("chat.useNestedAgentsMdFiles") is True:
        nested = filter(None, loader.store.holders("AGENTS.md"))
        for _, name, _ in loader.each(nested, ["AGENTS.md"]):
            loader.announce(name, f"- {name}", Role.INSTRUCTIONS)
            loader.send(name, "when the model opens it", tier=Tier.ON_DEMAND)
    _send_rules(loader, settings)
    if settings.get("chat.includeReferencedInstructions") is True:
        _send_linked(loader)
    if settings.get("chat.useAgentSkills") is not False:
        found = (entry for entry in skills.read(loader, SKILLS, [""]) if not entry.is_manual)
        cut = (listing.cut_description(loader, e, MAX_DESCRIPTION_CHARACTERS) for e in found)
        listing.announce(loader, cut, lambda e: f"{listing.plain(e)} ({e.name})", LISTING)
    listing.announce(loader, definitions.subagents(loader, *SUBAGENTS))
    loader.offer(".github/prompts", ".prompt.md")
    loader.offer(".github/chatmodes", ".chatmode.md")
    servers.declare(loader, ".vscode/mcp.json", "servers")
    servers.declare(loader, ".mcp.json")


def _send_rules(loader: Loader, settings: dict[str, Any]) -> None:
    more = table(settings, "chat.instructionsFilesLocations")
    locations = {RULES: True, CLAUDE_RULES: True, **more}
    attaches = settings.get("chat.includeApplyingInstructions") is not False
    seen: set[str] = set()
    for folder in (paths.join(folder) for folder, is_on in locations.items() if is_on is True):
        key, names = ("paths", (".md",)) if folder == CLAUDE_RULES else ("applyTo", _RULE_NAMES)
        found = (r for r in loader.documents(folder, *names) if paths.name(r[0]) != "README.md")
        for name, document in distinct(found, seen):
            _send_rule(loader, name, document, key, attaches)
    for name, document in loader.strays(RULES, ".md", ".mdc"):
        if not name.endswith(_RULE_NAMES) and not _only_points(loader, document):
            _note_wrong_suffix(loader, name, document)


def _send_rule(loader: Loader, name: str, document: Document, key: str, attaches: bool) -> None:
    if key == "paths":
        patterns = headers.patterns(document, key) or ["**"]
    else:
        patterns = _apply_to(loader, document)
    row = [name, document.front.text("description"), ",".join(patterns)]
    loader.announce(name, " | ".join(filter(None, row)), Role.RULE)
    if not patterns or not attaches:
        loader.send_rule(name, "when the model opens it", tier=Tier.ON_DEMAND)
    elif not loader.has_sent(document):
        is_for_all = _ALL_FILES.intersection(patterns)
        scope = Scope() if is_for_all else headers.anchored("", key, patterns, anywhere=True)
        loader.send_rule(name, f"a rule for {'some' if scope.globs else 'all'} files", scope)


def _note_wrong_suffix(loader: Loader, name: str, document: Document) -> None:
    stem, misspelt = re.subn(r"(?i)[._-]in\w{4,10}ons?$", "", paths.stem(name))
    right = paths.join(paths.parent(name), stem + SUFFIX)
    title, has_scope = f"Rename it to {stem}{SUFFIX}", "applyTo" in document.front.fields
    fix = Fix(title, renames=((name, right),)) if has_scope else None
    advice = f"{title}." if has_scope else f"{title}, and give it front matter with `applyTo`."
    if not loader.snapshot.exists(right):
        sure = has_scope or bool(misspelt and document.front.fields)
        loader.ignore(name, f"its name does not end in {SUFFIX}", advice, fix, sure)


def _apply_to(loader: Loader, document: Document) -> list[str]:
    front, effect = document.front, "This file is never attached"
    cause = headers.why_unreadable(document, YamlError.INVALID)
    written = None if cause else front.values.get("applyTo")
    if isinstance(written, str):
        return document.cached(_split)
    if isinstance(written, list) and (meant := headers.patterns(document, "applyTo")):
        span, line = front.fields["applyTo"].span, _apply_to_line(meant)
        edit = headers.rewritten(document, "applyTo", line)
        fix = Fix("Write `applyTo` as one string", (edit,), rescopes=True)
        reason = "`applyTo` is a list, and only a string is read"
        cause = Cause(reason, f"Write `{line}`.", span, fix, recurs=True)
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    elif cause and front.opening is not Opening.ABSENT:
        loader.note(ProblemKind.HEADER, document, effect, cause)
    elif headers.note_foreign_scope(loader, document, "applyTo", effect, _apply_to_line):
        pass
    elif not (front.text("description") or document.is_empty or _only_points(loader, document)):
        reason = "it has no `applyTo`, and no `description` by which the model could choose it"
        advice = 'Add front matter with `applyTo: "**"`, or with a narrower glob.'
        add = headers.key_added(document, 'applyTo: "**"')
        cause = Cause(reason, advice, doubtful=True, recurs=True, suggestion=add)
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    return []


def _split(document: Document) -> list[str]:
    return globs.split_commas(document.front.values["applyTo"])


def _only_points(loader: Loader, document: Document) -> bool:
    """Whether a file holds only a line or two that lead to a file which is sent anyway."""
    main_files = filter(None, map(loader.store.get, (MAIN_FILE, "AGENTS.md", "CLAUDE.md")))
    targets = [main for main in main_files if loader.has_sent(main) and is_pointer(document, main)]
    blocks = document.markdown.blocks if targets else []
    return bool(targets) and sum(block.kind is not BlockKind.HEADING for block in blocks) <= 2


def _apply_to_line(patterns: list[str]) -> str:
    return f"applyTo: {quoted(','.join(patterns))}"


def _send_linked(loader: Loader) -> None:
    for load in [load for load in loader.loads if load.spans and load.name.startswith(".github/")]:
        for link in loader.store[load.path].markdown.links:
            name = paths.join(paths.parent(load.name), link.target.partition("#")[0])
            document = loader.store.get(name)
            if document and not loader.has_sent(document, load.tier):
                linked = imports.brought_in(load, document, name, f"linked from {load.path}")
                loader.add(linked._replace(via=load.path, via_span=link.span))


AGENT = Agent(
    id="copilot",
    title="Copilot",
    load=load,
    summary="""
    In VS Code: `.github/copilot-instructions.md`, `AGENTS.md` and the `CLAUDE.md` files, all
    together. `.github/instructions/*.instructions.md` by `applyTo` and `.claude/rules` by `paths`;
    each also costs an index entry. Custom agents are listed, and skills in 15,000 characters. The
    `chat.*` switches in `.vscode/settings.json` are honoured.
    """,
    sources=(
        "https://github.com/microsoft/vscode-docs/blob/022bf1ae4c34da3e93904b2bfc695ee11fad5ed1/docs/agent-customization/custom-instructions.md",
    ),
    checked="VS Code 1.139.1",
    markers=(
        MAIN_FILE,
        f"{RULES}/",
        ".github/prompts/",
        ".github/agents/",
        ".github/skills/",
        ".vscode/mcp.json",
    ),
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(
        f"{RULES}/{{name}}{SUFFIX}", 'applyTo: "{glob}"', "description: {description}"
    ),
)
