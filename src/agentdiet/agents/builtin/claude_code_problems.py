"""Where Claude Code does something other than what a file's author plainly meant."""

import re

from agentdiet.agents import headers, servers
from agentdiet.agents.file_problems import is_copy, is_pointer
from agentdiet.agents.headers import ALWAYS_LOADED
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Load, McpServer, ProblemKind, Tier
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.common.wording import shortened
from agentdiet.documents.data import table
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError
from agentdiet.findings import Edit, Fix, Severity

_MENTION = r"[`@]?(?:\.{1,2}/){0,8}AGENTS\.md`?"
_OPENING_LINES = 12
MAX_SERVERS = 1000  # each takes a search of the text
_FULL_FILE = 2500  # characters; a CLAUDE.md this long was written to be complete
_HANDBOOK = 40_000  # characters; so long a file is meant to be looked up, not imported


def note_rule(loader: Loader, document: Document) -> None:
    front = document.front
    if headers.note_lost_paths(loader, document, YamlError.QUOTING):
        return
    if headers.note_foreign_scope(loader, document, "paths", ALWAYS_LOADED):
        return
    patterns = headers.patterns(document, "paths")
    if unbalanced := next((p for p in patterns if p.count("[") > p.count("]")), None):
        cause = Cause(
            "its `[` is never closed", "Close or escape the bracket.", front.span_of("paths")
        )
        effect = f"`{shortened(unbalanced)}` is matched with no file"
        loader.note(ProblemKind.SCOPE, document, effect, cause)
    elif not patterns and front.values.get("alwaysApply") is False:
        reason = "`alwaysApply` is Cursor's key, and only `paths` limits when a rule loads"
        subject = "`alwaysApply` is Cursor's key, and only `paths` holds a rule back"
        advice = "Add `paths` with the files that the rule is for, or make it a skill."
        cause = Cause(reason, advice, front.span_of("alwaysApply"), recurs=True, subject=subject)
        loader.note(ProblemKind.SCOPE, document, ALWAYS_LOADED, cause)
    elif front.values.get("paths") == []:
        advice = "List the files that it is for, or remove the key."
        cause = Cause(
            "an empty `paths` counts as none", advice, front.span_of("paths"), recurs=True
        )
        loader.note(ProblemKind.SCOPE, document, ALWAYS_LOADED, cause, Severity.INFO)


def note_escaped_imports(loader: Loader, rule: Load, imported: list[Load]) -> None:
    for load in imported if rule.scope.globs else ():
        if load.tier is Tier.ALWAYS and load.via == rule.path:
            reason = "a rule's `paths` do not extend to the files that it imports"
            advice = "Give that file the same `paths`, or name it without the at-sign."
            cause = Cause(reason, advice, load.via_span, recurs=True)
            effect = f"{load.path} is always loaded"
            loader.note(ProblemKind.SCOPE, loader.store[rule.path], effect, cause)


def note_wrong_suffixes(loader: Loader, folder: str) -> None:
    for name, document in loader.strays(folder, ".mdc", ".txt"):
        right = f"{name.rpartition('.')[0]}.md"
        if loader.snapshot.exists(right):
            continue
        title, edits = f"Rename it to {paths.name(right)}", tuple[Edit, ...]()
        fields, key = document.front.fields, headers.foreign_key(document, "paths")
        if key and "paths" not in fields and document.front.values.get("alwaysApply") is not True:
            line = headers.as_list("paths", headers.patterns(document, key))
            edits = (headers.rewritten(document, key, line),)
        fix, sure = Fix(title, edits, ((name, right),), rescopes=bool(edits)), name.endswith(".mdc")
        loader.ignore(name, "only .md files are rules", f"{title}.", fix if sure else None, sure)


def note_hidden(loader: Loader, folder: str, beside: list[str], above: str) -> None:
    """AGENTS.md is only a fallback, so any file of Claude Code's own switches it off."""
    hidden = loader.store.get(paths.join(folder, "AGENTS.md"))
    name = next(iter(beside), above)
    if not hidden or not name or hidden.is_empty or loader.has_sent(hidden, loader.tier_in(folder)):
        return
    if hidden.path in loader.passed_over:
        return
    loader.pass_over(hidden.path, f"{name} switches the AGENTS.md fallback off")
    hider = loader.store[name]
    own = "\n".join(loader.store[one].content for one in beside)
    is_text_link = re.fullmatch(r"[./]*AGENTS\.md\s*", hider.content)
    # Other rules report a copy, and a link that was checked out as text.
    if is_copy(hidden, own) or is_text_link or is_pointer(hidden, hider):
        return
    if beside:
        _note_missing_import(loader, folder, name, hidden)
        return
    reason = f"{name} stops it from reading AGENTS.md files, even in subfolders"
    advice = "Add a CLAUDE.md beside it that holds the line `@AGENTS.md`."
    new = paths.join(folder, "CLAUDE.md")
    create = Fix(f"Create {new} with the line `@AGENTS.md`", new_files=((new, "@AGENTS.md\n"),))
    cause = Cause(reason, advice, recurs=True, subject="nested", suggestion=create)
    loader.note(ProblemKind.HIDDEN, hidden, "This file is not read", cause, Severity.INFO)


def _note_missing_import(loader: Loader, folder: str, name: str, hidden: Document) -> None:
    hider, shared = loader.store[name], paths.join(folder, "AGENTS.md")
    content, line = hider.content, f"@{paths.relative(shared, paths.parent(name))}"
    mention = _mention(content)
    stands_alone = len(content) > min(_FULL_FILE, len(hidden.content) // 2)
    is_in_opening = mention and content.count("\n", 0, mention.start) < _OPENING_LINES
    is_meant = not stands_alone or (is_in_opening and len(hidden.content) <= _HANDBOOK)
    lack = "naming a file does not import it" if mention else "does not import it"
    reason, advice = f"{name} is read in its place, and {lack}", f"Add the line `{line}` to {name}."
    others = ((hidden.path, "the file that is hidden"),)
    cause = Cause(reason, advice, mention, others=others, subject="AGENTS.md", recurs=True)
    if name == hider.path:
        gap = "\n" if content.endswith("\n") else "\n\n"
        addition = Edit(name, len(content), len(content), f"{gap}{line}\n")
        fix = Fix(f"Import {hidden.path}", (addition,), imports=(hidden.path,))
        offer = fix._replace(title=f"Add the line `{line}`")
        cause = cause._replace(fix=fix if mention and is_meant else None, suggestion=offer)
    severity = Severity.WARNING if is_meant else Severity.INFO
    loader.note(ProblemKind.HIDDEN, hider, f"{shared} is not loaded", cause, severity)


def _mention(content: str) -> Span | None:
    named = content.find("AGENTS.md")  # the pattern alone is slow to find its start
    found = re.compile(_MENTION).search(content, max(0, named - 30)) if named >= 0 else None
    return Span(*found.span()) if found else None


def note_relative_exclude(loader: Loader, name: str, pattern: str) -> None:
    if not re.match(r"\*\*|[/~{!]|[A-Za-z]:", pattern):
        document, shown = loader.store[name], shortened(pattern)
        reason = "`claudeMdExcludes` is matched against absolute paths"
        advice = f"Write `**/{shown.removeprefix('./')}`"
        span, right = document.span_of("claudeMdExcludes", pattern), pattern.removeprefix("./")
        edit = span and Fix(advice, (Edit(document.path, *span, f"**/{right}"),))
        cause = Cause(reason, f"{advice}.", span, recurs=True, suggestion=edit)
        loader.note(ProblemKind.SETTINGS, document, f"`{shown}` is matched with no file", cause)


def note_servers(loader: Loader, declared: list[McpServer]) -> None:
    for server in declared[:MAX_SERVERS]:
        if "url" in server.settings and not server.settings.keys() & {"type", "command"}:
            document = loader.store[server.path]
            span = document.span_of(f'"{server.name}"')
            cause = Cause(
                "it has a `url` but no `type`",
                'Add "type": "http" to its entry.',
                span,
                recurs=True,
            )
            effect = f"The MCP server {shortened(server.name)} is skipped"
            loader.note(ProblemKind.SETTINGS, document, effect, cause, Severity.ERROR)
    known = {server.name for server in declared}
    # A script may hand .claude/mcp.json to --mcp-config.
    for name, severity in (
        (".claude/.mcp.json", Severity.WARNING),
        (".claude/mcp.json", Severity.INFO),
        (".claude/settings.json", Severity.WARNING),
    ):
        stray = loader.store.get(name)
        if stray and table(stray.settings, "mcpServers").keys() - known:
            cause = Cause(
                "project servers are read only from .mcp.json",
                "Move the servers to .mcp.json at the repository root.",
                stray.span_of("mcpServers"),
            )
            loader.note(ProblemKind.SETTINGS, stray, servers.NOT_SEEN, cause, severity)
