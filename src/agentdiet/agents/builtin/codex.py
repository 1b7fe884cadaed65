"""OpenAI Codex."""

import re
from collections.abc import Iterator
from typing import Any

from agentdiet.agents import definitions, listing, lost_imports, servers, sizes, skills
from agentdiet.agents.agent import Agent
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Role, Tier
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.common.wording import shortened
from agentdiet.documents.data import dig, strings, table, tables
from agentdiet.documents.document import Document
from agentdiet.findings import Severity

CONFIG = ".codex/config.toml"
SHARED_BYTES = 32_768
_FEW_BYTES = 1000
MAX_DESCRIPTION_CHARACTERS = 1024
MAX_NAME_CHARACTERS = 64
LISTING_TOKENS = 5_440  # 2% of a 272,000-token window
SUBAGENTS = ".codex/agents"
_SUBAGENT_KEYS = ("name", "description", "developer_instructions")
_FOREIGN_KEYS = {
    **dict.fromkeys(("color", "max_turns", "mode", "permission", "temperature"), "Remove it."),
    "prompt": "Write `developer_instructions`.",
    "reasoning_effort": "Write `model_reasoning_effort`.",
}
_SANDBOX_MODES = ("read-only", "workspace-write", "danger-full-access")
_IMPLICIT = "allow_implicit_invocation"


def _name_error(document: Document, folder: str) -> str:
    too_long = len(document.front.text("name") or folder) > MAX_NAME_CHARACTERS
    return f"its name is longer than {MAX_NAME_CHARACTERS} characters" if too_long else ""


SKILLS = skills.SkillPolicy(
    (".agents/skills", ".codex/skills"),
    deep=True,
    reads_bom=False,
    reads_linked_file=False,
    lists_same_names=True,
    name_error=_name_error,
)


def load(loader: Loader) -> None:
    settings: dict[str, Any] = {}
    for folder in loader.chain:
        settings |= loader.settings(paths.join(folder, CONFIG))
    _send_instructions(loader, settings)
    _announce_skills(loader, settings)
    listing.announce(loader, _subagents(loader, settings))
    loader.offer(".codex/prompts", ".md")
    servers.declare(loader, CONFIG, "mcp_servers")


def _send_instructions(loader: Loader, settings: dict[str, Any]) -> None:
    fallbacks = strings(settings.get("project_doc_fallback_filenames"))
    names = ["AGENTS.override.md", "AGENTS.md", *fallbacks]
    limit = settings.get("project_doc_max_bytes")
    limit = limit if type(limit) is int else SHARED_BYTES
    spent: dict[str, int] = {}
    for folder in loader.levels(*names) if limit > 0 else ():
        if found := loader.first(folder, names):
            name, document = found
            room = limit - sum(spent.get(above, 0) for above in paths.lineage(folder))
            spent[folder] = min(len(document.text.stored), room)
            kept = _cut(loader, document, room, limit, is_below=folder not in loader.chain)
            lost_imports.note_unexpanded(loader, loader.send_if_started(folder, name, [kept]))


def _cut(loader: Loader, document: Document, room: int, limit: int, is_below: bool) -> Span:
    reason, severity = f"it reads {limit:,} bytes of project instructions in total", Severity.ERROR
    if room < limit:
        reason += f", and the files above this one take {limit - room:,}"
    if is_below:  # then the loss is certain only for those who start Codex there
        reason = f"when started in this folder, {reason}"
        is_slight = len(document.text.stored) - room < min(room, _FEW_BYTES)
        severity = Severity.INFO if is_slight else Severity.WARNING
    if loader.has_sent(document):  # through a symlink, it may have been read whole already
        severity = Severity.INFO
    return sizes.cut(loader, document, room, reason, severity, recurs=is_below)


def _is_off(loader: Loader, entry: skills.ListingEntry, settings: dict[str, Any]) -> bool:
    home = paths.parent(entry.name)
    policy = loader.store.get(f"{home}/agents/openai.yaml")
    may_forbid = policy and "false" in policy.content.lower()  # saves loading the YAML library
    if policy and may_forbid and dig(policy.settings, "policy", _IMPLICIT) is False:
        return True
    return any(
        switch.get("name") == entry.title or str(switch.get("path")).endswith((entry.name, home))
        for switch in tables(dig(settings, "skills", "config"))
        if switch.get("enabled") is False
    )


def _announce_skills(loader: Loader, settings: dict[str, Any]) -> None:
    described = dig(settings, "features", "omit_skill_descriptions") is False
    shown = []
    for entry in skills.read(loader, SKILLS, loader.chain):
        if _is_off(loader, entry, settings):
            continue
        entry = entry if described else entry._replace(description="")
        shown.append(listing.cut_description(loader, entry, MAX_DESCRIPTION_CHARACTERS))
    tokens = dig(settings, "skills", "max_context_tokens")
    tokens = min(tokens, 10_000) if isinstance(tokens, int) else LISTING_TOKENS
    budget = listing.Budget(tokens * 4, f"about {tokens:,} tokens", keeps_names=described)
    listing.announce(loader, shown, _line, budget)


def _line(entry: skills.ListingEntry) -> str:
    described = f" {entry.description}" if entry.description else ""
    return f"- {entry.title}:{described} (file: {entry.name})"


def _subagents(loader: Loader, settings: dict[str, Any]) -> Iterator[skills.ListingEntry]:
    declared = {
        paths.join(".codex", file): {"name": title, **role}
        for title, role in table(settings, "agents").items()
        for file in strings(dig(role, "config_file"))
    }
    for name, document in loader.documents(SUBAGENTS, ".toml"):
        values = declared.get(name, {}) | document.settings
        if cause := _why_skipped(document, values, is_declared=name in declared):
            definitions.skip(loader, name, document, cause)
            continue
        loader.send(name, "when the subagent is used", tier=Tier.ON_DEMAND, role=Role.SUBAGENT)
        title, description = str(values["name"]), str(values["description"])
        yield skills.ListingEntry(title, description, name, document, "", Role.SUBAGENT)
    definitions.ignore_markdown(loader, SUBAGENTS, "subagents", _SUBAGENT_KEYS[-1])


def _why_skipped(document: Document, values: dict[str, Any], is_declared: bool) -> Cause | None:
    if cause := definitions.why_not_toml(document):
        return cause
    for key in _SUBAGENT_KEYS[:2] if is_declared else _SUBAGENT_KEYS:
        if not values.get(key):
            return Cause(f"it has no `{key}`", f"Add `{key}`.", recurs=True)
    for key, value in document.settings.items():
        # Any key of config.toml is allowed here, and all of those are in snake case.
        if key in _FOREIGN_KEYS or not re.fullmatch("[a-z0-9_]+", key):
            reason = f"`{shortened(key)}` is not one of its keys"
            return definitions.wrong(document, key, reason, _FOREIGN_KEYS.get(key, "Remove it."))
        if key in ("tools", "skills") and value and not isinstance(value, dict):
            return definitions.wrong(document, key, f"`{key}` is not a table", "Remove the key.")
        if key == "sandbox_mode" and value not in _SANDBOX_MODES:
            advice = f"Set it to one of {', '.join(_SANDBOX_MODES)}."
            return definitions.wrong(document, key, "its `sandbox_mode` is unknown", advice)
    return None


AGENT = Agent(
    id="codex",
    title="Codex",
    load=load,
    summary="""
    One file per folder from the root down to where it starts: the first of `AGENTS.override.md`,
    `AGENTS.md` and the configured fallback names. Together they get 32,768 bytes
    (`project_doc_max_bytes`). It has no imports and does not pick up nested files as it works.
    Skills in `.agents/skills` and `.codex/skills` are listed by name and path, unless their
    `SKILL.md` is a symlink. Subagents in `.codex/agents` are listed.
    """,
    sources=(
        "https://learn.chatgpt.com/docs/agent-configuration/agents-md",
        "https://github.com/openai/codex/blob/03da65385cb8e339f7a795ae43b44489af0ef499/codex-rs/core/src/agents_md.rs",
    ),
    checked="0.177.3",
    observed=True,
    markers=("AGENTS.md", "AGENTS.override.md", ".codex/", ".agents/skills/"),
    skill_folders=SKILLS.folders,
)
