"""Continue."""

import re
from itertools import islice

from agentdiet.agents import headers, listing, servers, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Role, Scope, Tier
from agentdiet.common import limits, paths
from agentdiet.common.text import Span
from agentdiet.documents.data import Malformed, parse_yaml, strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError

FILES = ("AGENTS.md", "AGENT.md", "CLAUDE.md", "CODEX.md")
MARKERS = (".continue/", ".continuerules")
SKILLS = skills.SkillPolicy(
    (".continue/skills", ".claude/skills"),
    tolerates=YamlError.NONE,
    needs_name=True,
    reads_bom=False,
    reads_after_blank=True,
)


def load(loader: Loader) -> None:
    if found := loader.first(loader.start, FILES):
        loader.send(found[0])
    own = paths.join(loader.start, ".continue")
    for name, document in loader.documents(f"{own}/rules", ".md"):
        _send_rule(loader, name, document)
    _send_editor_rules(loader)
    listing.announce_skills(loader, SKILLS, [loader.start], _line)
    loader.offer(f"{own}/prompts", ".md", ".prompt")
    for name in loader.files(f"{own}/mcpServers", ".json", ".yaml", ".yml"):
        servers.declare(loader, name)


def _send_editor_rules(loader: Loader) -> None:
    """Its editor extensions read these, and its CLI does not."""
    if loader.open(".continuerules"):
        loader.send(".continuerules", "read by its editor extensions", role=Role.RULE)
    # Without a sign of Continue, a rules.md is ordinary documentation.
    if any(loader.snapshot.exists(marker.rstrip("/")) for marker in MARKERS):
        for folder, name, document in loader.each(loader.store.holders("rules.md"), ["rules.md"]):
            scope = headers.scope_of(document, folder, "globs")
            loader.send_rule(name, "read by its editor extensions", scope)


def _line(entry: skills.ListingEntry) -> str:
    return f"name: {entry.title}\ndescription: {entry.description}"


def _send_rule(loader: Loader, name: str, document: Document) -> None:
    front = document.front
    if front.opening is Opening.ABSENT and (ruled := _ruled_off(document)):
        misread = Cause(
            "it takes any two `---` lines as front matter",
            "Start the file with real front matter, or write horizontal rules as `***`.",
            document.text.line_at(ruled),
            recurs=True,
        )
        loader.note(ProblemKind.HEADER, document, "The text above this line is dropped", misread)
        loader.send(name, spans=[Span(ruled, len(document.content))], role=Role.RULE)
    elif cause := headers.why_unreadable(document, YamlError.NONE, after_blank=True):
        is_read = front.opening in (Opening.FIRST_LINE, Opening.AFTER_BLANK, Opening.UNCLOSED)
        if is_read and front.values.get("alwaysApply") is not True:
            effect = "This rule is always loaded, with its front matter as text,"
            loader.note(ProblemKind.HEADER, document, effect, cause)
        loader.send(name, "a rule with no readable header", role=Role.RULE)
    else:
        why, scope, tier = _when(loader, document)
        body = document.whole._replace(start=front.end)
        loader.send(name, why, scope=scope, spans=[body], tier=tier, role=Role.RULE)


def _when(loader: Loader, document: Document) -> tuple[str, Scope, Tier]:
    values, always = document.front.values, document.front.values.get("alwaysApply")
    if strings(values.get("globs")) and always is not True:
        headers.note_commas(loader, document, "globs", "This rule is never applied")
        scope = headers.anchored("", "globs", headers.patterns(document, "globs"))
        return "a rule with `globs`", scope, Tier.SCOPED
    if values.get("regex") and always is not True:
        return "when a file's text matches its `regex`", Scope(), Tier.ON_DEMAND
    if always is False or values.get("invokable") is True:
        return "when it is asked for", Scope(), Tier.ON_DEMAND
    headers.note_foreign_scope(loader, document, "globs", headers.ALWAYS_LOADED)
    return "a rule for all files", Scope(), Tier.ALWAYS


def _ruled_off(document: Document) -> int:
    """The end of the second horizontal rule, if the text between the first two passes as YAML."""
    rules = list(islice(re.finditer(r"^---[ \t]*+$", document.content, re.MULTILINE), 2))
    if len(rules) < 2 or rules[1].start() > limits.FRONT_MATTER_CHARACTERS:
        return 0
    between = document.content[rules[0].end() : rules[1].start()]
    try:
        parse_yaml(between)
    except Malformed:
        return 0
    return rules[1].end() if between.strip() or rules[0].start() else 0


AGENT = Agent(
    id="continue",
    title="Continue",
    load=load,
    summary="""
    In the starting folder, the first of `AGENTS.md`, `AGENT.md`, `CLAUDE.md` and `CODEX.md`.
    `.continue/rules/**/*.md` by `alwaysApply`, `globs` and `regex`. Skills are listed. Its editor
    extensions also read `.continuerules`, and a `rules.md` in any folder for that folder.
    """,
    sources=(
        "https://www.npmjs.com/package/@continuedev/cli",
        "https://www.npmjs.com/package/@continuedev/config-yaml",
    ),
    checked="1.5.47",
    observed=True,
    markers=MARKERS,
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(".continue/rules/{name}.md", 'globs: ["{glob}"]\nalwaysApply: false'),
)
