"""Claude Code."""

from functools import partial
from typing import Any

from agentdiet.agents import headers, imports, lost_imports, servers, sizes
from agentdiet.agents.agent import Agent, ScopedRule
from agentdiet.agents.builtin import claude_code_hooks, claude_code_listing, claude_code_problems
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Role, Scope
from agentdiet.common import globs, limits, paths
from agentdiet.common.text import Span
from agentdiet.documents.data import strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import YamlError

OWN_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
FALLBACKS = ("AGENTS.md", ".claude/AGENTS.md")
RULES = ".claude/rules"
SETTINGS = (".claude/settings.json", ".claude/settings.local.json")
MAX_FILE_BYTES = 4 * 1024 * 1024
ADVISED_LINES = 200
_IMPORT = r"@(?<![^\s*]@)((?:\\ |[^\s*`\\])++)"


def _find_imports(document: Document) -> list[imports.Import]:
    found = imports.in_prose(document, _IMPORT)
    return [one._replace(target=one.target.partition("#")[0].replace("\\ ", " ")) for one in found]


def _sent_parts(document: Document) -> list[Span]:
    """Front matter and comments that form their own block are left out."""
    start, end = document.body
    parts = []
    for comment in document.markdown.block_comments if "<!--" in document.content else ():
        parts.append(Span(start, comment.start))
        start = comment.end
    return [*parts, Span(start, end)]


IMPORTS = imports.Dialect(
    _find_imports, hops=4, sent=_sent_parts, stays_below_start=True, escapes_spaces=True
)


def load(loader: Loader) -> None:
    settings: dict[str, Any] = {}
    excluded: list[str] = []
    for name in (paths.join(loader.start, name) for name in SETTINGS):
        settings |= (layer := claude_code_hooks.in_effect(loader, name))
        for pattern in strings(layer.get("claudeMdExcludes"))[: limits.GLOBS]:
            claude_code_problems.note_relative_exclude(loader, name, pattern)
            excluded.append(pattern)
    _send_memory(loader, _Memory(loader, excluded[: limits.GLOBS]))
    lost_imports.note_near_misses(loader, IMPORTS)
    claude_code_listing.announce(loader, settings)
    if loader.snapshot.named(claude_code_listing.PLUGIN):
        from agentdiet.agents.builtin import claude_code_plugins

        claude_code_plugins.note_problems(loader)
    off = strings(settings.get("disabledMcpjsonServers"))
    claude_code_problems.note_servers(loader, servers.declare(loader, ".mcp.json", off=off))


def _send_memory(loader: Loader, memory: "_Memory") -> None:
    levels = loader.levels(*OWN_FILES, *FALLBACKS, RULES)
    own = {folder: memory.present(folder, OWN_FILES) for folder in levels}
    switched_off_by = next((own[folder][0] for folder in loader.chain if own[folder]), "")
    for folder, names in own.items():
        for name in names:
            memory.send_file(name, folder)
        for name in () if names or switched_off_by else memory.present(folder, FALLBACKS):
            memory.send_file(name, folder, "read because there is no CLAUDE.md")
        memory.send_rules(folder)
    for folder, names in own.items():
        claude_code_problems.note_hidden(loader, folder, names, switched_off_by)


class _Memory:
    """CLAUDE.md files and rules, except those that the settings exclude."""

    def __init__(self, loader: Loader, excluded: list[str]) -> None:
        self.loader = loader
        self.excluded = excluded

    def present(self, folder: str, names: tuple[str, ...]) -> list[str]:
        """Those of the names that have anything to send."""
        return [
            name
            for _, name, document in self.loader.each([folder], names)
            if self._takes(name, document)
            and any(document.content[start:end].strip() for start, end in _sent_parts(document))
        ]

    def send_file(self, name: str, folder: str, why: str = "") -> None:
        document = self.loader.store[name]
        if not self.loader.has_sent(document):
            entry = self.loader.send(name, why, scope=Scope(folder), spans=_sent_parts(document))
            imports.follow(self.loader, entry, IMPORTS, partial(self._scope_in_file, folder))
            sizes.advise(self.loader, document, ADVISED_LINES, "a CLAUDE.md")

    def send_rules(self, level: str) -> None:
        loader, folder = self.loader, paths.join(level, RULES)
        for name, document in loader.documents(folder, ".md"):
            scope = self._scope_in_rules(level, name, document)
            if scope is None or loader.has_sent(document):
                continue
            claude_code_problems.note_rule(loader, document)
            why = f"a rule {'with' if scope.globs else 'without'} `paths`"
            entry = loader.send(name, why, scope=scope, spans=_sent_parts(document), role=Role.RULE)
            before = len(loader.loads)
            imports.follow(loader, entry, IMPORTS, partial(self._scope_in_rules, level))
            claude_code_problems.note_escaped_imports(loader, entry, loader.loads[before:])
        claude_code_problems.note_wrong_suffixes(loader, folder)

    def _scope_in_file(self, folder: str, name: str, document: Document) -> Scope | None:
        return Scope(folder) if self._takes(name, document) else None

    def _scope_in_rules(self, level: str, name: str, document: Document) -> Scope | None:
        """A rule, and each file that it imports, is scoped by its own `paths` alone."""
        if not self._takes(name, document):
            return None
        readable = not headers.why_unreadable(document, YamlError.QUOTING)
        patterns = headers.patterns(document, "paths") if readable else []
        everything = all(pattern == "**" for pattern in patterns)
        return Scope(level) if everything else headers.anchored(level, "paths", patterns)

    def _takes(self, name: str, document: Document) -> bool:
        # The patterns are matched against absolute paths.
        if any(globs.matches(pattern, f"/repository/{name}") for pattern in self.excluded):
            self.loader.pass_over(document.path, "claudeMdExcludes leaves it out")
            return False
        if len(document.text.stored) > MAX_FILE_BYTES:
            sizes.cut(self.loader, document, 0, "files above 4 MiB are skipped")
            return False
        return True


AGENT = Agent(
    id="claude-code",
    title="Claude Code",
    load=load,
    summary="""
    `CLAUDE.md`, `.claude/CLAUDE.md` and `CLAUDE.local.md`; only if there are none, `AGENTS.md`.
    Nested files load when their folder is touched. `@path` imports are followed for 4 hops, but not
    out of the starting folder, so a root `@AGENTS.md` is lost when it starts in a subfolder. Rules
    in `.claude/rules` always load unless they have `paths`. Front matter and comments that form a
    block are not sent. Skills, commands and subagents in `.claude` are listed. A skill's entry
    is cut at 1,536 characters, and with the default model a project's entries share 23,686. A
    hook of the wrong shape is dropped; under `PreToolUse` or `PermissionRequest`, so is its file.
    """,
    sources=(
        "https://code.claude.com/docs/en/memory",
        "https://code.claude.com/docs/en/skills",
        "https://code.claude.com/docs/en/mcp",
        "https://code.claude.com/docs/en/hooks",
    ),
    checked="2.1.358",
    observed=True,
    markers=("CLAUDE.md", ".claude/", ".mcp.json"),
    skill_folders=claude_code_listing.SKILLS.folders,
    scoped_rule=ScopedRule(".claude/rules/{name}.md", 'paths: ["{glob}"]'),
)
