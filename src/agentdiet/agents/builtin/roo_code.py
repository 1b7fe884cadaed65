"""Roo Code."""

from agentdiet.agents import listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

SKIPPED_SUFFIXES = (
    ".bak", ".log", ".tmp", ".lock", ".swp", ".swo", ".old", ".orig", ".cache", ".pyc", ".DS_Store",
)  # fmt: skip


def _name_error(document: Document, folder: str) -> str:
    if document.front.text("name") != folder:
        return "its `name` differs from its folder"
    return skills.breaks_name_rule(document, folder)


SKILLS = skills.SkillPolicy(
    (".roo/skills", ".agents/skills"),
    tolerates=YamlError.NONE,
    needs_name=True,
    max_description=1024,
    name_error=_name_error,
)


def load(loader: Loader) -> None:
    settings = loader.editor_settings()
    everywhere = settings.get("roo-cline.enableSubfolderRules") is True
    levels = sorted({"", *loader.store.holders(".roo")}) if everywhere else [""]
    for mode in ["", *_modes(loader)]:
        _send_rules(loader, levels, mode)
    if settings.get("roo-cline.useAgentRules") is not False:
        for level in levels:
            if found := loader.first(level, ("AGENTS.md", "AGENT.md")):
                loader.send(found[0])
        loader.send_each([""], "AGENTS.local.md")
    listing.announce_skills(loader, SKILLS)
    _announce_mode_skills(loader)
    loader.offer(".roo/commands", ".md")
    servers.declare(loader, ".roo/mcp.json", strict=True)


def _announce_mode_skills(loader: Loader) -> None:
    for shared in SKILLS.folders:
        found = loader.snapshot.glob(f"{shared}-*/*/{skills.FILE}")
        for folder in sorted({paths.parent(paths.parent(name)) for name in found}):
            mode = folder.removeprefix(f"{shared}-")
            for entry in skills.read(loader, SKILLS._replace(folders=(folder,)), [""]):
                why, path = f"its entry in the listing for the mode {mode}", entry.document.path
                load = Load(loader.agent, path, entry.name, Role.SKILL, Tier.SCOPED, why)
                loader.add(load._replace(entry=listing.plain(entry), scope=Scope(mode=mode)))


def _modes(loader: Loader) -> list[str]:
    folders = (name.split("/")[1] for name in loader.snapshot.walk(".roo"))
    modes = {folder.removeprefix("rules-") for folder in folders if folder.startswith("rules-")}
    for prefix in (".roorules-", ".clinerules-"):
        modes.update(name.removeprefix(prefix) for name in loader.snapshot.glob(f"{prefix}*"))
    return sorted(modes)


def _send_rules(loader: Loader, levels: list[str], mode: str) -> None:
    ending, why = (f"-{mode}", f"a rule for the mode {mode}") if mode else ("", "")
    names = [
        name
        for level in levels
        for name in loader.files(paths.join(level, f".roo/rules{ending}"))
        if not name.endswith(SKIPPED_SUFFIXES) and loader.store.get(name)
    ]
    if not names:
        found = loader.first("", (f".roorules{ending}", f".clinerules{ending}"))
        names = [found[0]] if found else []
    elif hidden := loader.store.get(f".roorules{ending}"):
        loader.hide(hidden, by=loader.store[names[0]], report=True)
    for name in filter(loader.open, names):
        loader.send(name, why, scope=Scope(mode=mode), role=Role.RULE)


AGENT = Agent(
    id="roo-code",
    title="Roo Code",
    load=load,
    summary="""
    Every file under `.roo/rules/`; if there is none, `.roorules` or a `.clinerules` file. The same
    for each mode, in `.roo/rules-MODE/`. `AGENTS.md` (or `AGENT.md`) and `AGENTS.local.md`.
    Skills are listed, those in `.roo/skills-MODE/` only in that mode.
    """,
    sources=(
        "https://github.com/RooCodeInc/Roo-Code/tree/cb836567180a3ff1da6d082f3178b90c3bd22a70",
    ),
    checked="2026-12-25",
    markers=(".roo/", ".roorules", ".roomodes"),
    skill_folders=SKILLS.folders,
)
