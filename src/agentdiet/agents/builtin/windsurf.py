"""Windsurf, now Devin Desktop. Its current agent, Devin Local, is the one modelled."""

from agentdiet.agents import headers, listing, servers, sizes, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.builtin import cursor
from agentdiet.agents.loader import Loader, is_note
from agentdiet.agents.model import Cause, ProblemKind, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.common.wording import counted, shortened
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.findings import Severity

FILES = {
    "AGENTS.md": "agents_standard",
    "AGENTS.local.md": "agents_standard",
    "AGENT.md": "agents_standard",
    ".windsurfrules": "agents_standard",
    "CLAUDE.md": "claude",
}
RULES = {".devin/rules": "devin", ".windsurf/rules": "windsurf"}
TRIGGERS = ("always_on", "glob", "model_decision", "agent", "manual")
MAX_RULE_CHARACTERS = 12_000
MAX_FILE_BYTES = 32 * 1024
SKILLS = skills.SkillPolicy((".agents/skills", ".devin/skills", ".windsurf/skills"))


def load(loader: Loader) -> None:
    switches = table(loader.settings(".devin/config.json"), "read_config_from")
    off = {family for family, is_on in switches.items() if is_on is False}
    _send_files(loader, [name for name, family in FILES.items() if family not in off])
    if found := loader.first("", (".devin/global_rules.md", ".windsurf/global_rules.md")):
        loader.send(found[0], role=Role.RULE)
    _send_rules(loader, [folder for folder, family in RULES.items() if family not in off])
    if "cursor" not in off:
        for name, document in loader.documents(cursor.RULES, ".md", ".mdc", deep=False):
            if header := document.cached(cursor.header_of):
                cursor.send_rule(loader, name, "", header)
    listing.announce_skills(loader, SKILLS)
    loader.offer(".windsurf/workflows", ".md")
    servers.declare(loader, ".devin/mcp_config.json")
    servers.declare(loader, ".devin/mcp_config.local.json")


def _send_files(loader: Loader, names: list[str]) -> None:
    for folder, name, document in loader.each(loader.levels(*names), names):
        if not loader.has_sent(document, Tier.SCOPED):
            loader.send(name, scope=Scope(folder))
            # Only third parties report this cut, so the text is still counted.
            reason = "it is reported to read 32 KiB of a file"
            sizes.cut(loader, document, MAX_FILE_BYTES, reason, Severity.INFO)


def _send_rules(loader: Loader, folders: list[str]) -> None:
    for level in loader.levels(*folders):
        for folder in (paths.join(level, folder) for folder in folders):
            for name, document in loader.documents(folder, ".md"):
                _note_trigger(loader, name, document, level)
                _send_rule(loader, name, document, level)
                _note_length(loader, document)
            loader.ignore_mdc(folder, "only .md files are rules", ", and give it a `trigger`")


def _send_rule(loader: Loader, name: str, document: Document, level: str) -> None:
    trigger, patterns = document.front.text("trigger"), headers.patterns(document, "globs")
    description = document.front.text("description")
    scope, tier = Scope(level), Tier.ON_DEMAND
    if trigger == "always_on":
        tier = loader.tier_in(level)
    elif trigger == "glob" and patterns:
        scope, tier = headers.anchored(level, "globs", patterns, anywhere=True), Tier.SCOPED
    elif trigger in ("model_decision", "agent") and description:
        loader.announce(name, f"- {paths.stem(name)}: {description}", Role.RULE, level)
    why = f"a rule with `trigger: {shortened(trigger)}`" if trigger else "a rule with no trigger"
    loader.send_rule(name, why, scope, tier)


def _note_trigger(loader: Loader, name: str, document: Document, level: str) -> None:
    front, has_globs = document.front, bool(headers.patterns(document, "globs"))
    if front.text("trigger") not in TRIGGERS and (document.is_empty or is_note(name)):
        return
    advice = "Set `trigger` to always_on, glob, model_decision or manual."
    cause = headers.why_not_triggered(document, TRIGGERS, has_globs, advice)
    if front.opening is not Opening.ABSENT and not front.end:
        cause = headers.why_unreadable(document, YamlError.INVALID)
    if cause:
        # Below the root, such a folder most often came along with another project's files.
        severity = Severity.INFO if level else Severity.WARNING
        loader.note(ProblemKind.SCOPE, document, "This rule may never be applied", cause, severity)


def _note_length(loader: Loader, document: Document) -> None:
    if (over := len(document.content) - MAX_RULE_CHARACTERS) > 0:
        effect = f"The last {counted(over, 'character')}, from here on, may be dropped"
        reason = f"its older agent, Cascade, limits a rule to {MAX_RULE_CHARACTERS:,} characters"
        span = document.text.line_at(MAX_RULE_CHARACTERS)._replace(start=MAX_RULE_CHARACTERS)
        cause = Cause(reason, "Split it into shorter rules.", span, subject="rule", size=over)
        loader.note(ProblemKind.CUT, document, effect, cause, Severity.INFO)


AGENT = Agent(
    id="windsurf",
    title="Windsurf",
    load=load,
    summary="""
    As Devin Local: `AGENTS.md`, `AGENTS.local.md`, `AGENT.md`, `.windsurfrules` and `CLAUDE.md`,
    all together; nested ones in their folder. `.devin/rules` and `.windsurf/rules` by `trigger`,
    and `.cursor/rules` by Cursor's keys. `read_config_from` in `.devin/config.json` is honoured.
    A limit of 12,000 characters for a rule is documented only for the older agent, Cascade.
    """,
    sources=(
        "https://docs.devin.ai/cli/extensibility/rules",
        "https://docs.devin.ai/desktop/cascade/memories",
    ),
    checked="2026-12-25",
    markers=(".windsurf/", ".windsurfrules", ".devin/"),
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(
        ".windsurf/rules/{name}.md",
        "trigger: glob\nglobs: {glob}",
        "trigger: model_decision\ndescription: {description}",
    ),
)
