"""Kilo Code, whose CLI and editor extension share an engine that is a fork of OpenCode."""

from agentdiet.agents.agent import Agent
from agentdiet.agents.builtin import opencode
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Role
from agentdiet.common import paths

HOMES = (".kilo", ".kilocode")
CONFIGS = tuple(
    paths.join(folder, name)
    for folder in ("", *HOMES)
    for name in ("kilo.json", "kilo.jsonc", "opencode.json", "opencode.jsonc")
)
MODES = ("code", "architect", "ask", "debug", "orchestrator")
SKILLS = opencode.SKILLS._replace(
    folders=(
        *(f"{home}/{name}" for home in HOMES for name in ("skills", "skill")),
        ".agents/skills",
        ".claude/skills",
    )
)


def load(loader: Loader) -> None:
    opencode.load_configured(loader, CONFIGS, SKILLS)
    for ending in ("", *(f"-{mode}" for mode in MODES)):
        _send_rules(loader, ending)
    opencode.announce_subagents(loader, HOMES, "This subagent is skipped")
    for home in HOMES:
        for folder in ("workflows", "commands", "command"):
            loader.offer(f"{home}/{folder}", ".md")


def _send_rules(loader: Loader, ending: str) -> None:
    """The rules of its earlier versions. Those for a mode are now sent in every mode."""
    rules: dict[str, str] = {}
    for folder in (paths.join(loader.start, f"{home}/rules{ending}") for home in HOMES):
        for name, document in loader.documents(folder, ".md", deep=False):
            first = rules.setdefault(paths.name(name), name)
            loader.hide(document, by=loader.store[first], report=True)
        for name, _ in loader.strays(folder, ".md", ".mdc", ".txt"):
            is_rule = paths.parent(name) == folder and name.endswith(".md")
            if not is_rule and "/memory-bank/" not in name:  # the model is told to open those
                reason = "only the .md files directly in a folder of rules are read"
                advice = "Move or rename it, or name it under `instructions` in kilo.jsonc."
                loader.ignore(name, reason, advice, sure=False)
    for name in (*rules.values(), paths.join(loader.start, f".kilocoderules{ending}")):
        loader.send_once(name, role=Role.RULE)


AGENT = Agent(
    id="kilo",
    title="Kilo",
    load=load,
    summary="""
    As OpenCode does, the first name found of `AGENTS.md`, `CLAUDE.md` and `CONTEXT.md`, plus the
    `instructions` of `kilo.jsonc`. In the starting folder, `.kilocoderules` and the top-level `.md`
    files of `.kilo/rules` and `.kilocode/rules`, whole. Rules for a built-in mode, as in
    `.kilocode/rules-code`, are sent in every mode. Skills and subagents are listed.
    """,
    sources=("https://www.npmjs.com/package/@kilocode/cli",),
    checked="7.7.7",
    observed=True,
    markers=(".kilo/", ".kilocode/", ".kilocoderules", "kilo.json", "kilo.jsonc"),
    needs_marker=True,
    skill_folders=(".kilo/skills", ".kilocode/skills", ".agents/skills", ".claude/skills"),
)
