"""Cursor."""

from agentdiet.agents import definitions, headers, listing, servers, sizes, skills
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Role, Scope, Tier
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.common.wording import shortened
from agentdiet.documents import cursor_header
from agentdiet.documents.cursor_header import CursorHeader
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.findings import Edit, Fix, Severity

FILES = ("AGENTS.md", "CLAUDE.md", "CLAUDE.local.md")
RULES = ".cursor/rules"
MAX_FILE_BYTES = 102_400
MAX_DESCRIPTION_CHARACTERS = 1536
ADVISED_LINES = 500
SKILLS = skills.SkillPolicy(
    tuple(f".{home}/skills" for home in ("agents", "cursor", "claude", "codex", "grok")),
    deep=True,
    tolerates=YamlError.NONE,
    needs_description=False,
    names_by_folder=True,
)


def load(loader: Loader) -> None:
    _send_files(loader)
    loader.send_each([""], ".cursorrules")
    for level in loader.levels(RULES):
        folder = paths.join(level, RULES)
        for name, document in loader.documents(folder, ".mdc"):
            header = document.cached(header_of)
            _note_header(loader, document, header)
            if header:
                send_rule(loader, name, level, header)
                sizes.advise(loader, document, ADVISED_LINES, "a rule")
        for name, document in loader.strays(folder, ".md"):
            _note_wrong_suffix(loader, name, document)
    _announce_skills(loader)
    listing.announce(loader, definitions.subagents(loader, ".cursor/agents", ".claude/agents"))
    for name, document in loader.documents(".cursor/agents", ".md", deep=False):
        if not document.front.fields and (
            cause := headers.why_unreadable(document, YamlError.INVALID)
        ):
            definitions.skip(loader, name, document, cause)
    loader.offer(".cursor/commands", ".md")
    servers.declare(loader, ".cursor/mcp.json")


def header_of(document: Document) -> CursorHeader | None:
    return cursor_header.parse(document.content)


def _send_files(loader: Loader) -> None:
    ignored = loader.snapshot.ignore_rules(".cursorignore")
    sent: dict[str, set[str]] = {}  # the folders that hold each text
    for folder, name, document in loader.each(loader.levels(*FILES), FILES):
        holders = sent.setdefault(document.content.strip(), set())
        if ignored.verdict(name, maybe_folder=False):
            cause = Cause(
                ".cursorignore matches it", f"To load it, add `!{name}` to .cursorignore."
            )
            loader.drop(
                ProblemKind.IGNORED, document, "This file is not read", cause, Severity.INFO
            )
        elif not holders.isdisjoint(paths.lineage(folder)):
            loader.pass_over(document.path, "the same text is already sent")
        else:
            holders.add(folder)
            reason = f"it reads {MAX_FILE_BYTES:,} bytes of a file"
            kept = sizes.cut(loader, document, MAX_FILE_BYTES, reason)
            loader.send(name, scope=Scope(folder), spans=[kept])


def send_rule(loader: Loader, name: str, level: str, header: CursorHeader) -> None:
    document, scope, tier = loader.store[name], Scope(level), Tier.ON_DEMAND
    why = "when the model asks for it" if header.description else "when the user names it"
    if header.always:
        why, tier = "a rule with `alwaysApply: true`", loader.tier_in(level)
    elif header.globs:
        why, tier = "a rule with `globs`", Tier.SCOPED
        scope = headers.anchored(level, "globs", header.globs)
    body = [Span(header.end, len(document.content))]
    loader.send(name, why, scope=scope, spans=body, tier=tier, role=Role.RULE)
    if header.description and tier is Tier.ON_DEMAND:
        entry = skills.ListingEntry(name, header.description, name, document, level, Role.RULE)
        line = listing.plain(listing.cut_description(loader, entry, MAX_DESCRIPTION_CHARACTERS))
        loader.announce(name, line, Role.RULE, level)


def _globs_line(patterns: list[str]) -> str:
    return f"globs: {', '.join(patterns)}"  # quotes would become part of the patterns


def _note_header(loader: Loader, document: Document, header: CursorHeader | None) -> None:
    front = document.front
    if header is None:
        cause = headers.why_unreadable(document, YamlError.INVALID, after_blank=True)
        if cause and not document.is_empty:
            loader.drop(ProblemKind.HEADER, document, "This rule is dropped", cause, Severity.ERROR)
    elif front.opening not in (Opening.FIRST_LINE, Opening.AFTER_BLANK):
        return
    elif header.end < front.end - 1 and any(f.start > header.end for f in front.fields.values()):
        reason, span = "`---` inside a value ends the header", Span(header.end - 3, header.end)
        cause = Cause(reason, "Remove the dashes from the value.", span)
        loader.note(ProblemKind.HEADER, document, "The keys after this are lost", cause)
    elif not header.always:
        _note_scope(loader, document, header)


def _note_scope(loader: Loader, document: Document, header: CursorHeader) -> None:
    effect = "This rule is not attached to its files"
    if misread := _misread_line(document, header):
        line, effect, reason = misread
        key, title = line.partition(":")[0], f"Write `{shortened(line, 200)}`"
        span = document.front.span_of(key)
        fix = span and Fix(title, (headers.rewritten(document, key, line),), rescopes=True)
        cause = Cause(reason, f"{title}.", span, fix, recurs=True)
        loader.note(ProblemKind.HEADER, document, effect, cause)
    elif header.globs or headers.note_foreign_scope(loader, document, "globs", effect, _globs_line):
        return
    elif not header.description:
        reason = "it has no `globs`, no `description` and no `alwaysApply: true`"
        cause = Cause(reason, "To load it automatically, set one of them.", recurs=True)
        effect = "Unless a user names it, this rule is never loaded"
        loader.note(ProblemKind.SCOPE, document, effect, cause, Severity.INFO)


def _misread_line(document: Document, header: CursorHeader) -> tuple[str, str, str] | None:
    """For a line that YAML reads as it was meant and Cursor does not: the right one, and why."""
    meant, not_yaml = headers.patterns(document, "globs"), "it does not parse the header as YAML"
    if str(document.front.values.get("alwaysApply")).lower() == "true":
        reason = "only a bare, lower-case true counts"
        return "alwaysApply: true", "This rule is not always applied", reason
    if header.globs in (["[]"], ["null"]):
        reason = f"`{header.globs[0]}` is read as a pattern, so the description is not used"
        return ("globs:", "This rule is never chosen", reason) if header.description else None
    if meant and meant != header.globs:
        so = "brackets and quotes become part of the patterns"
        reason = f"{not_yaml}, so {so if header.globs else 'list items must be indented'}"
        return _globs_line(meant), "These globs are misread", reason
    if not header.globs and header.description in (">", "|", ">-", "|-"):
        line = f"description: {' '.join(document.front.text('description').split())}"
        return line, "This description is lost", f"{not_yaml}, so a value ends with its line"
    return None


def _note_wrong_suffix(loader: Loader, name: str, document: Document) -> None:
    header, right = document.cached(header_of), f"{name}c"
    if loader.snapshot.exists(right):
        return
    title = f"Rename it to {paths.name(right)}"
    edits = () if header and (header.always or header.globs) else _translated_scope(document)
    is_plain = bool(edits or (header and (header.always or header.globs or header.description)))
    fix = Fix(title, edits, ((name, right),), rescopes=bool(edits)) if is_plain else None
    if edits or not is_plain:
        title += ", and give it front matter with `alwaysApply`, `globs` or `description`"
    loader.ignore(name, "only .mdc files are rules", f"{title}.", fix, sure=is_plain)


def _translated_scope(document: Document) -> tuple[Edit, ...]:
    """Cursor's key in place of another agent's way of saying when a rule applies."""
    fields, values = document.front.fields, document.front.values
    if (key := headers.foreign_key(document, "globs")) and "globs" not in fields:
        line = _globs_line(headers.patterns(document, key))
        return (headers.rewritten(document, key, line),)
    for key, always in (("trigger", "always_on"), ("inclusion", "always"), ("applyTo", "**")):
        if values.get(key) == always and key in fields and "alwaysApply" not in fields:
            return (headers.rewritten(document, key, "alwaysApply: true"),)
    return ()


def _announce_skills(loader: Loader) -> None:
    shown = []
    for entry in skills.read(loader, SKILLS, loader.levels(*SKILLS.folders)):
        if entry.document.front.values.get("alwaysApply") is True:
            why, spans = "a skill with `alwaysApply: true`", [entry.document.body]
            loader.send(entry.name, why, scope=Scope(entry.folder), spans=spans, role=Role.SKILL)
        elif entry.is_manual or headers.patterns(entry.document, "paths"):
            continue
        elif entry.description:
            shown.append(listing.cut_description(loader, entry, MAX_DESCRIPTION_CHARACTERS))
        else:
            effect, cause = "This skill is dropped", skills.NO_DESCRIPTION
            loader.note(ProblemKind.SKILL, entry.document, effect, cause, Severity.ERROR)
    listing.announce(loader, shown)


AGENT = Agent(
    id="cursor",
    title="Cursor",
    load=load,
    summary="""
    `AGENTS.md`, `CLAUDE.md`, `CLAUDE.local.md` and `.cursorrules`, all together; identical files
    once, and at most 102,400 bytes of each. `.cursor/rules/**/*.mdc` by `alwaysApply`, `globs` or
    `description`, from a header that is not YAML. Skills, whose header is strict YAML, and
    subagents are listed. Reading `CLAUDE.md` depends on an editor switch, which is taken to be on.
    """,
    sources=(
        "https://cursor.com/docs/rules",
        "https://cursor.com/docs/skills",
        "https://www.npmjs.com/package/@cursor/sdk",
    ),
    checked="@cursor/sdk 1.5.3",
    markers=(".cursor/", ".cursorrules"),
    skill_folders=SKILLS.folders,
    scoped_rule=ScopedRule(
        f"{RULES}/{{name}}.mdc",
        "globs: {glob}\nalwaysApply: false",
        "description: {description}\nalwaysApply: false",
    ),
)
