"""Laravel Boost keeps a block in each agent's file: .ai/guidelines/, then its own guidelines.

Read from the source of laravel/boost, as of 2026-08-21.
"""

import re
from collections.abc import Iterator

from agentdiet.common import paths
from agentdiet.documents.data import strings
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.generators import BOOST_CONFIG as CONFIG
from agentdiet.generators import BOOST_GUIDELINES as FOLDER
from agentdiet.generators.output import Generator, Output, TargetStatus, TextPiece, copy_of, trimmed

_OPEN, _CLOSE = "<laravel-boost-guidelines>\n", "</laravel-boost-guidelines>"
_SECTION = re.compile(r"(?m)^=== (\S+) rules ===$")
_SUFFIX = re.compile(r"\.(?:blade\.php|md)$")
_TEMPLATE = re.compile(r"\{\{|\{!!|(?<![\w`])@(?:if|php|for|unless|include|verbatim|boost|scoped)")
_IN_ANY_FILE = re.compile(r"@(?:boostsnippet|scoped)\b")  # Boost's own directives
_OMITTED = "the guidelines that Laravel Boost adds for each package"
# Boost's name for an agent: our id, then today's file and those of earlier releases.
_AGENTS = {
    "claude_code": ("claude-code", "CLAUDE.md"),
    "codex": ("codex", "AGENTS.md"),
    "copilot": ("copilot", "AGENTS.md", ".github/copilot-instructions.md"),
    "cursor": ("cursor", "AGENTS.md", ".cursor/rules/laravel-boost.mdc"),
    "gemini": ("gemini-cli", "GEMINI.md"),
    "junie": ("junie", "AGENTS.md", ".junie/guidelines.md"),
    "phpstorm": ("junie", ".junie/guidelines.md"),
    **{
        name: (name, "AGENTS.md")
        for name in ("amp", "antigravity", "kiro", "opencode", "pi", "zed")
    },
    **dict.fromkeys(("factory", "grok_build"), ("", "AGENTS.md")),
}


def outputs(store: DocumentStore) -> Iterator[Output]:
    if not _is_used(store):
        return
    sources, named = _sources(store), _named(store)
    for path in dict.fromkeys(path for _, *files in _AGENTS.values() for path in files):
        found, target = store.plain_file(path), _target(path, named)
        if found and _CLOSE in found.content.partition(_OPEN)[2]:
            yield Output(path, _updated(found, sources), target, found)
        elif not found and sources and _is_written_today(path, named):
            pieces = [p for key in sources for p in _section(_title(key), sources[key])]
            block = [TextPiece(_OPEN), *pieces, TextPiece(f"{_CLOSE}\n")]
            yield Output(path, block, target, None, omits=_OMITTED)


def agents(store: DocumentStore) -> Iterator[str]:
    return (_AGENTS[name][0] for name in _named(store))


def _is_used(store: DocumentStore) -> bool:
    if _named(store):
        return True
    manifest = store.get("composer.json") if store.snapshot.is_folder(FOLDER) else None
    return manifest is not None and '"laravel/boost"' in manifest.content


def _named(store: DocumentStore) -> list[str]:
    document = store.get(CONFIG)
    names = strings(document.settings.get("agents")) if document else []
    return [name for name in names if name in _AGENTS]


def _sources(store: DocumentStore) -> dict[str, Document]:
    return {
        _SUFFIX.sub("", name.removeprefix(f"{FOLDER}/")): source
        for name in store.snapshot.walk(FOLDER)
        if _SUFFIX.search(name) and (source := store.get(name)) and not source.is_empty
    }


def _target(path: str, named: list[str]) -> TargetStatus:
    if any(path in _AGENTS[name][1:] for name in named):
        return TargetStatus.CONFIGURED
    return TargetStatus.REMOVED if named else TargetStatus.UNSTATED


def _is_written_today(path: str, named: list[str]) -> bool:
    return any(path == _AGENTS[name][1] for name in named or ("claude_code", "codex"))


def _title(key: str) -> str:
    return f".ai/{paths.name(key)}"


def _section(title: str, source: Document) -> list[TextPiece]:
    return [TextPiece(f"=== {title} rules ===\n\n"), trimmed(source), TextPiece("\n\n")]


def _is_template(source: Document) -> bool:
    marks = _TEMPLATE if source.path.endswith(".blade.php") else _IN_ANY_FILE
    return bool(marks.search(source.content))


def _updated(found: Document, sources: dict[str, Document]) -> Iterator[TextPiece]:
    """A template's section stays as it is, since only PHP can render it."""
    start = found.content.index(_OPEN) + len(_OPEN)
    end = found.content.index(_CLOSE, start)
    marks = list(_SECTION.finditer(found.content, start, end))
    titles = {mark[1] for mark in marks}
    # A source in a subfolder may replace one of Boost's own guidelines, under that one's title.
    by_title = {key if key in titles else _title(key): source for key, source in sources.items()}
    plain = {t: s for t, s in by_title.items() if not _is_template(s)}
    edges = [*(mark.start() for mark in marks), end]
    yield copy_of(found, 0, edges[0])
    for title, source in plain.items():
        if title not in titles and paths.parent(source.path) == FOLDER:
            yield from _section(title, source)
    for mark, following in zip(marks, edges[1:], strict=True):
        if mark[1] in plain:
            yield from _section(mark[1], plain[mark[1]])
        elif mark[1] in by_title or not mark[1].startswith(".ai/") or not sources:
            yield copy_of(found, mark.start(), following)
    yield copy_of(found, end)


GENERATOR = Generator("Laravel Boost", "php artisan boost:update", CONFIG, outputs, agents)
