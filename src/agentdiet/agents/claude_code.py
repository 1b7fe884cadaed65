"""Claude Code."""

import re
from collections.abc import Iterator
from typing import Any

from agentdiet import globs, paths
from agentdiet.agents import claude_listing, headers, imports, servers, sizes
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Agent, Role, Scope, ScopedRule, Snag, Trouble
from agentdiet.documents.data import strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage, Opening
from agentdiet.documents.markdown import Kind
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.text import Span

OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
LARGEST_FILE = 4 * 1024 * 1024
ADVISED_LINES = 200
_IMPORT = re.compile(r"(?<![^\s*])@((?:\\ |[^\s*`\\])++)")
_MENTION = re.compile(r"[`@]?(?:\.{1,2}/)*AGENTS\.md`?")


def _find_imports(document: Document) -> list[imports.Import]:
    found = imports.at_signs(document, _IMPORT, Kind.FENCE, Kind.INDENTED, Kind.HTML)
    kept = (
        imports.trimmed(one) for one in found if not document.markdown.in_comment(one.span.start)
    )
    return [one._replace(target=one.target.partition("#")[0].replace("\\ ", " ")) for one in kept]


def _sent_parts(document: Document) -> list[Span]:
    """Front matter and comments that form their own block are left out."""
    start, end = document.body
    parts = []
    for comment in document.markdown.block_comments if "<!--" in document.content else ():
        parts.append(Span(start, comment.start))
        start = comment.end
    return [*parts, Span(start, end)]


IMPORTS = imports.Dialect(_find_imports, hops=4, sent=_sent_parts, stays_below_start=True)


def load(loader: Loader) -> None:
    settings: dict[str, Any] = {}
    for name in (".claude/settings.json", ".claude/settings.local.json"):
        settings |= loader.settings(paths.join(loader.start, name), strict=True)
    excluded = strings(settings.get("claudeMdExcludes"))

    def send(name: str, document: Document, scope: Scope, role: Role, why: str = "") -> None:
        # The patterns are matched against absolute paths.
        if any(globs.matches(pattern, f"/repository/{name}") for pattern in excluded):
            loader.pass_over(document.path, "claudeMdExcludes leaves it out")
        elif len(document.text.raw) > LARGEST_FILE:
            sizes.cut(loader, document, 0, "files above 4 MiB are skipped")
        elif not loader.has_sent(document):
            entry = loader.send(name, why, scope=scope, spans=_sent_parts(document), role=role)
            imports.follow(loader, entry, IMPORTS)
            if role is Role.INSTRUCTIONS:
                sizes.advise(loader, document, ADVISED_LINES, "a CLAUDE.md")

    own = {
        folder: _present(loader, folder, OWN_FILES)
        for folder in loader.levels(*OWN_FILES, *FALLBACKS, ".claude/rules")
    }
    switched_off_by = next((own[folder][0][1] for folder in loader.chain if own[folder]), None)
    for folder, found in own.items():
        why = "" if found else "read because there is no CLAUDE.md"
        for name, document in found or (
            [] if switched_off_by else _present(loader, folder, FALLBACKS)
        ):
            send(name, document, Scope(folder), Role.INSTRUCTIONS, why)
        for name, document, scope in _rules(loader, folder):
            send(
                name,
                document,
                scope,
                Role.RULE,
                "a rule with `paths`" if scope.globs else "a rule without `paths`",
            )
    for folder, found in own.items():
        _note_hidden(loader, folder, [document for _, document in found], switched_off_by)
    claude_listing.announce(loader, settings)
    _declare_servers(loader, settings)


def _present(loader: Loader, folder: str, names: tuple[str, ...]) -> list[tuple[str, Document]]:
    opened = ((name, loader.open(name)) for name in (paths.join(folder, name) for name in names))
    return [(name, document) for name, document in opened if document and not document.is_empty]


def _rules(loader: Loader, level: str) -> Iterator[tuple[str, Document, Scope]]:
    folder = paths.join(level, ".claude/rules")
    for name, document in loader.documents(folder, ".md"):
        effect = "This rule is always loaded"
        fault = headers.fault(document, Damage.QUOTING)
        if (
            fault
            and document.front.opening is not Opening.ABSENT
            and "paths" in document.content[:2000]
        ):
            loader.snag(fault.snag(Trouble.HEADER, document, effect))
        elif not fault:
            headers.note_foreign_scope(loader, document, "paths", effect, headers.as_list("paths"))
        patterns = [] if fault else headers.patterns(document, "paths")
        everything = all(pattern == "**" for pattern in patterns)
        yield (
            name,
            document,
            Scope(level) if everything else headers.anchored(level, "paths", patterns),
        )
    for name, _ in loader.strays(folder, ".mdc", ".txt"):
        right = f"{name.rpartition('.')[0]}.md"
        fix = Fix(f"Rename it to {paths.name(right)}", renames=((name, right),))
        loader.ignore(
            name,
            "only .md files are rules",
            f"Rename it to {paths.name(right)}.",
            fix,
            name.endswith(".mdc"),
        )


def _note_hidden(
    loader: Loader, folder: str, beside: list[Document], above: Document | None
) -> None:
    """AGENTS.md is only a fallback, so any file of Claude Code's own switches it off."""
    hidden = loader.library.get(paths.join(folder, "AGENTS.md"))
    hider = next(iter(beside), above)
    if (
        not hidden
        or not hider
        or hidden.is_empty
        or loader.has_sent(hidden, loader.tier_in(folder))
    ):
        return
    loader.pass_over(hidden.path, f"{hider.path} switches the AGENTS.md fallback off")
    lines = {line for line in map(str.strip, hidden.content.split("\n")) if line}
    copied = lines.intersection(map(str.strip, "\n".join(d.content for d in beside).split("\n")))
    if len(copied) * 2 > len(lines) or hider.content.strip() == "AGENTS.md":
        return  # a copy, or a link checked out as text: other rules speak of those
    if not beside:
        reason = f"{hider.path} switches the AGENTS.md fallback off, for subfolders too"
        advice = "Add a CLAUDE.md beside it that holds the line `@AGENTS.md`."
        loader.snag(
            Snag(
                Trouble.HIDDEN,
                hidden.path,
                "This file is not read",
                reason,
                advice,
                Severity.INFO,
                subject="nested",
            )
        )
        return
    line = f"@{paths.relative(paths.join(folder, 'AGENTS.md'), paths.parent(hider.path))}"
    mention = _MENTION.search(hider.content)
    # A file of its own, of a like size, may be meant to replace AGENTS.md.
    stands_alone = len(hider.content) * 2 > len(hidden.content)
    is_pointer = mention and (
        not stands_alone or hider.content.count("\n", 0, mention.start()) < 12
    )
    end = len(hider.content)
    addition = Edit(
        hider.path, end, end, f"{'' if hider.content.endswith(chr(10)) else chr(10)}\n{line}\n"
    )
    loader.snag(
        Snag(
            Trouble.HIDDEN,
            hider.path,
            f"{hidden.path} is not loaded",
            f"this file switches the AGENTS.md fallback off, and {'naming it' if mention else 'nothing here'} imports {'nothing' if mention else 'it'}",
            f"Add the line `{line}`.",
            Severity.WARNING if is_pointer or not stands_alone else Severity.INFO,
            Span(*mention.span()) if mention else None,
            others=((hidden.path, "the file that is hidden"),),
            subject="AGENTS.md",
            fix=Fix(f"Import {hidden.path}", (addition,)) if is_pointer else None,
        )
    )


def _declare_servers(loader: Loader, settings: dict[str, Any]) -> None:
    off = strings(settings.get("disabledMcpjsonServers"))
    for server in servers.declare(loader, ".mcp.json", off=off):
        if "url" in server.settings and not server.settings.keys() & {"type", "command"}:
            span = loader.library[server.path].span_of(f'"{server.name}"')
            effect, reason = (
                f"The MCP server {server.name} is skipped",
                "it has a `url` but no `type`",
            )
            loader.snag(
                Snag(
                    Trouble.SETTINGS,
                    server.path,
                    effect,
                    reason,
                    'Add "type": "http".',
                    Severity.ERROR,
                    span,
                )
            )
    advice = "Move the servers to .mcp.json at the repository root."
    for name in (".claude/.mcp.json", ".claude/mcp.json", ".claude/settings.json"):
        document = loader.library.get(name)
        if document and table(document.settings, "mcpServers"):
            effect, reason = (
                "These MCP servers are not seen",
                "project servers are read only from .mcp.json",
            )
            loader.snag(
                Snag(
                    Trouble.SETTINGS,
                    document.path,
                    effect,
                    reason,
                    advice,
                    span=document.span_of("mcpServers"),
                )
            )


AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    load=load,
    summary="""
    `CLAUDE.md`, `.claude/CLAUDE.md` and `CLAUDE.local.md`; only if there are none, `AGENTS.md`.
    Nested files load when their folder is touched. `@path` imports are followed for 4 hops. Rules
    in `.claude/rules` always load unless they have `paths`. Front matter and comments that form a
    block are not sent. Skills, commands and subagents in `.claude` are listed.
    """,
    sources=(
        "https://code.claude.com/docs/en/memory",
        "https://code.claude.com/docs/en/skills",
        "https://code.claude.com/docs/en/mcp",
    ),
    checked="2.1.358",
    observed=True,
    markers=("CLAUDE.md", ".claude/", ".mcp.json"),
    skill_folders=claude_listing.SKILLS.folders,
    scoped_rule=ScopedRule(".claude/rules/{name}.md", 'paths: ["{glob}"]'),
)
