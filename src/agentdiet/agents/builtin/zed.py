"""Zed."""

from agentdiet.agents import listing, servers, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.documents.front_matter import YamlError
from agentdiet.documents.store import DocumentStore

FILES = (
    ".rules", ".cursorrules", ".windsurfrules", ".clinerules", ".github/copilot-instructions.md",
    "AGENT.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md",
)  # fmt: skip
SETTINGS = ".zed/settings.json"
SKILLS = skills.SkillPolicy(
    (".agents/skills",),
    tolerates=YamlError.NONE,
    needs_name=True,
    reads_after_blank=True,
    name_error=skills.breaks_name_rule,
)
LISTING = listing.Budget(50 * 1024, "50 KB", keeps_names=False)


def load(loader: Loader) -> None:
    # .rules is Zed's own file, so its author chose it.
    meant = "" if loader.store.get(".rules") else "AGENTS.md"
    if found := loader.first("", FILES, meant):
        loader.send(found[0], "the first of the names that it looks for")
    entries = [entry for entry in skills.read(loader, SKILLS, [""]) if not entry.is_manual]
    listing.announce(loader, entries, budget=LISTING)
    if _is_marked(loader.store):
        servers.declare(loader, SETTINGS, "context_servers")


def _is_marked(store: DocumentStore) -> bool:
    document = store.get(SETTINGS)
    return bool(document and document.settings.keys() & {"agent", "context_servers"})


AGENT = Agent(
    id="zed",
    title="Zed",
    load=load,
    summary=f"Only the first of {', '.join(f'`{name}`' for name in FILES)}. "
    "Skills are listed, in at most 50 KB.",
    sources=(
        "https://github.com/zed-industries/zed/blob/0a5e2719c2bbb2ba3ff2d1f8a14af9e623d002cc/docs/src/ai/instructions.md",
    ),
    checked="2026-12-25",
    markers=(".rules",),
    is_marked=_is_marked,
    other_marker=f"an `agent` or `context_servers` key in `{SETTINGS}`",
    skill_folders=SKILLS.folders,
)
