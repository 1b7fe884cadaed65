"""OpenCode, version 1."""

import re
from collections.abc import Iterable
from itertools import chain

from agentdiet.agents import definitions, listing, lost_imports, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Scope
from agentdiet.common import paths
from agentdiet.documents.data import dig, strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Severity

FILES = ("AGENTS.md", "CLAUDE.md", "CONTEXT.md")
CONFIGS = ("opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
SKILLS = skills.SkillPolicy(
    (".opencode/skills", ".opencode/skill", ".agents/skills", ".claude/skills"),
    deep=True,
    tolerates=YamlError.COLON,
    needs_name=True,
)
_COLOR = "#[0-9a-fA-F]{6}|primary|secondary|accent|success|warning|error|info"


def load(loader: Loader) -> None:
    load_configured(loader, CONFIGS, SKILLS)
    announce_subagents(loader, [".opencode"], "Every start in this repository is refused")
    for folder in (".opencode/commands", ".opencode/command"):
        loader.offer(folder, ".md")


def load_configured(loader: Loader, configs: Iterable[str], policy: skills.SkillPolicy) -> None:
    """The instructions, skills and servers, which Kilo loads in the same way."""
    _send_files(loader)
    more_skills: list[str] = []
    for config in (paths.join(folder, name) for folder in loader.chain for name in configs):
        settings = loader.settings(config)
        for pattern in strings(settings.get("instructions")):
            found = (loader.glob(paths.join(folder, pattern), config) for folder in loader.chain)
            for name in chain.from_iterable(found):
                loader.send_once(name, f"named by `instructions` in {config}")
        more_skills += [paths.join(path) for path in strings(dig(settings, "skills", "paths"))]
        servers.declare(loader, config, "mcp")
    policy = policy._replace(folders=(*policy.folders, *filter(None, more_skills)))
    listing.announce_skills(loader, policy, loader.chain, listing.xml)
    lost_imports.note_unexpanded(loader, *loader.loads)


def announce_subagents(loader: Loader, homes: Iterable[str], if_invalid: str) -> None:
    entries = []
    for folder in (f"{home}/{name}" for home in homes for name in ("agent", "agents")):
        for name, document in loader.documents(folder, ".md"):
            if definitions.note_lost_header(loader, document, YamlError.COLON, "subagent"):
                continue
            if cause := _why_invalid(document):
                loader.drop(ProblemKind.SKILL, document, if_invalid, cause, Severity.ERROR)
            elif document.front.fields:
                entries.append(definitions.subagent(loader, name, title=name[len(folder) + 1 : -3]))
    kept = definitions.one_per_name(loader, reversed(entries))[::-1]
    listed = (e for e in kept if e.description and e.document.front.text("mode") != "primary")
    listing.announce(loader, listed)


def _why_invalid(document: Document) -> Cause | None:
    values = document.front.values
    if not isinstance(values.get("tools"), dict | None):
        advice = "Write a line such as `write: false` below `tools:` for each tool, or remove it."
        return definitions.wrong(document, "tools", "`tools` is not a map of switches", advice)
    if "color" in values and not re.fullmatch(_COLOR, str(values["color"])):
        reason = "`color` is neither a quoted hex color nor a color of the theme"
        return definitions.wrong(
            document, "color", reason, 'Write, for example, `color: "#22aa44"`.'
        )
    if values.get("mode", "all") not in ("subagent", "primary", "all"):
        advice = "Set it to subagent, primary or all."
        return definitions.wrong(document, "mode", "its `mode` is unknown", advice)
    return None


def _send_files(loader: Loader) -> None:
    """Down to the start, one name serves for every level. Below it, each folder has its own."""
    present = [
        name for name in FILES if any(loader.store.get(paths.join(f, name)) for f in loader.chain)
    ]
    for folder in loader.levels(*FILES):
        found = loader.first(folder, FILES)
        if found and (folder not in loader.chain or paths.name(found[0]) == present[0]):
            loader.send(found[0], scope=Scope(folder))


AGENT = Agent(
    id="opencode",
    title="OpenCode",
    load=load,
    summary="""
    The first name found of `AGENTS.md`, `CLAUDE.md` and `CONTEXT.md`, plus the `instructions` of
    its config. Nested files load when their folder is touched. Skills and subagents are listed.
    """,
    sources=("https://www.npmjs.com/package/opencode-ai",),
    checked="1.19.5",
    observed=True,
    markers=("opencode.json", "opencode.jsonc", ".opencode/"),
    skill_folders=SKILLS.folders,
)
