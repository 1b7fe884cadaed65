"""GitHub Copilot in VS Code."""

import re
from typing import Any

from agentdiet.agents import headers, listing, servers, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.hidden_files import is_pointer
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, LoadProblem, ProblemKind, Role, Scope, Tier
from agentdiet.common import globs, paths
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError, quoted
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Fix

MAIN_FILE = ".github/copilot-instructions.md"
RULES = ".github/instructions"
SUFFIX = ".instructions.md"
SKILLS = skills.SkillPolicy(
    (".agents/skills", ".github/skills", ".claude/skills"),
    tolerates=YamlError.INVALID,
    names_by_folder=True,
)
SUBAGENTS = (".github/agents", ".claude/agents")
MAX_DESCRIPTION_CHARACTERS = 1024
LISTING = listing.Budget(15_000, "15,000 characters")
_RULE_NAMES = (SUFFIX, "/copilot-instructions.md")
_ALL_FILES = {"**", "**/*", "*"}


def load(loader: Loader) -> None:
    settings = loader.editor_settings()
    claude = settings.get("chat.useClaudeMdFile") is not False
    switches = {
        MAIN_FILE: settings.get("github.copilot.chat.codeGeneration.useInstructionFiles")
        is not False,
        "AGENTS.md": settings.get("chat.useAgentsMdFile") is not False,
        **dict.fromkeys(("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md"), claude),
    }
    for name, is_on in switches.items():
        if is_on and (document := loader.open(name)) and not loader.has_sent(document):
            loader.send(name)
    if settings.get("chat.useNestedAgentsMdFiles") is True:
        for name in (
            f"{folder}/AGENTS.md" for folder in loader.store.holders("AGENTS.md") if folder
        ):
            if loader.open(name):
                loader.announce(name, f"- {name}", Role.INSTRUCTIONS)
                loader.send(name, "when the model opens it", tier=Tier.ON_DEMAND)
    _send_rules(loader, settings)
    if settings.get("chat.includeReferencedInstructions") is True:
        _send_linked(loader)
    if settings.get("chat.useAgentSkills") is not False:
        entries = [entry for entry in skills.read(loader, SKILLS, [""]) if not entry.is_manual]
        cut = [
            listing.cut_description(loader, entry, MAX_DESCRIPTION_CHARACTERS) for entry in entries
        ]
        listing.announce(
            loader, cut, lambda entry: f"{listing.plain(entry)} ({entry.name})", LISTING
        )
    listing.announce(loader, skills.subagents(loader, *SUBAGENTS))
    loader.offer(".github/prompts", ".prompt.md")
    loader.offer(".github/chatmodes", ".chatmode.md")
    servers.declare(loader, ".vscode/mcp.json", "servers")
    servers.declare(loader, ".mcp.json")


def _send_rules(loader: Loader, settings: dict[str, Any]) -> None:
    locations = {
        RULES: True,
        ".claude/rules": True,
        **table(settings, "chat.instructionsFilesLocations"),
    }
    attaches = settings.get("chat.includeApplyingInstructions") is not False
    seen: set[str] = set()
    for folder in (paths.join(folder) for folder, is_on in locations.items() if is_on is True):
        for_claude = folder == ".claude/rules"
        for name, document in loader.documents(folder, *((".md",) if for_claude else _RULE_NAMES)):
            if paths.name(name) == "README.md" or document.path in seen:
                continue
            seen.add(document.path)
            key = "paths" if for_claude else "applyTo"
            patterns = (
                (headers.patterns(document, key) or ["**"])
                if for_claude
                else _apply_to(loader, document)
            )
            row = [name, document.front.text("description"), ",".join(patterns)]
            loader.announce(name, " | ".join(filter(None, row)), Role.RULE)
            if not patterns or not attaches:
                why, spans = "when the model opens it", [document.body]
                loader.send(name, why, spans=spans, tier=Tier.ON_DEMAND, role=Role.RULE)
            elif not loader.has_sent(document):
                scope = (
                    Scope()
                    if _ALL_FILES.intersection(patterns)
                    else headers.anchored("", key, patterns, anywhere=True)
                )
                why = f"a rule for {'some' if scope.globs else 'all'} files"
                loader.send(name, why, scope=scope, spans=[document.body], role=Role.RULE)
    for name, document in loader.strays(RULES, ".md", ".mdc"):
        if not name.endswith(_RULE_NAMES) and not _only_points(loader, document):
            _note_wrong_suffix(loader, name, document)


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
        return globs.split_commas(written)
    if isinstance(written, list) and (meant := headers.patterns(document, "applyTo")):
        span, line = front.fields["applyTo"].span, _apply_to_line(meant)
        fix = Fix(
            "Write `applyTo` as one string",
            (headers.rewritten(document, "applyTo", line),),
            rescopes=True,
        )
        cause = Cause(
            "`applyTo` is a list, and only a string is read",
            f"Write `{line}`.",
            span,
            fix,
            group_across_files=True,
        )
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    elif cause and front.opening is not Opening.ABSENT:
        loader.note(ProblemKind.HEADER, document, effect, cause)
    elif headers.note_foreign_scope(loader, document, "applyTo", effect, _apply_to_line):
        pass
    elif not (front.text("description") or document.is_empty or _only_points(loader, document)):
        reason = "it has no `applyTo`, and no `description` by which the model could choose it"
        advice = 'Add front matter with `applyTo: "**"`, or with a narrower glob.'
        problem = LoadProblem(
            ProblemKind.SCOPE, document.path, effect, reason, advice, subject=reason
        )
        add = headers.key_added(document, 'applyTo: "**"')
        loader.report(problem._replace(doubtful=True, group_across_files=True, suggestion=add))
    return []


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
                why = f"linked from {load.path}"
                linked = load._replace(
                    path=document.path,
                    name=name,
                    role=Role.IMPORT,
                    why=why,
                    spans=(document.whole,),
                )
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
