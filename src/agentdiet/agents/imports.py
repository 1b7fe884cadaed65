"""`@path` imports. Each agent that has them has its own dialect."""

import re
from bisect import bisect
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Load, LoadProblem, ProblemKind, Role, Scope
from agentdiet.common import globs, limits, paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Severity

Pattern = str | re.Pattern[str]
ScopeOf = Callable[[str, Document], Scope | None]
PUNCTUATION = ".,:;?!)\"'"


class Import(NamedTuple):
    target: str
    span: Span  # with the at-sign
    lines: tuple[int, int] | None = None  # the first and last line, if only those are wanted


class Dialect(NamedTuple):
    find: Callable[[Document], list[Import]]
    hops: int
    once: Literal["per agent", "per file", "per branch"] = "per agent"  # how often a file is sent
    sent: Callable[[Document], list[Span]] | None = None  # the parts sent; all by default
    from_root: bool = False  # paths start at the root, not at the importing file
    takes_globs: bool = False
    stays_below_start: bool = False
    repeats_entry: bool = True  # with "per branch", a cycle sends the first file once more
    escapes_spaces: bool = False  # a backslash keeps a space in the path
    limit: tuple[int, int] | None = None  # the files and bytes of all of one file's imports


def at_signs(document: Document, pattern: Pattern, *skipped: BlockKind) -> Iterator[Import]:
    """The matches of `pattern`, whose group is the path, outside code spans and `skipped`."""
    for match in islice(re.finditer(pattern, document.content), limits.IMPORTS + 1):
        markdown = document.markdown
        block = markdown.block_at(match.start())
        if not (block and block.kind in skipped) and not markdown.code_span_at(match.start()):
            yield Import(match[1], Span(match.start(), match.end(1)))


def outside_fences(document: Document, pattern: Pattern, marks: str) -> list[Import]:
    """For an agent to which each line with the marks opens or closes a fence, nested or not."""
    lines = re.finditer(
        rf"^[ \t>]*+(?:[-*] |\d\. )?(?:{marks})(?!`*+[^`\n]*+`)", document.content, re.MULTILINE
    )
    fences = [line.start() for line in lines]
    return [one for one in at_signs(document, pattern) if not bisect(fences, one.span.start) % 2]


def trimmed(found: Import) -> Import:
    """Without closing punctuation."""
    target = found.target.rstrip(PUNCTUATION)
    return Import(target, Span(found.span.start, found.span.end - len(found.target) + len(target)))


def in_prose(document: Document, pattern: Pattern) -> list[Import]:
    """The imports outside code, HTML and comments, without closing punctuation."""
    found = at_signs(document, pattern, BlockKind.FENCE, BlockKind.INDENTED, BlockKind.HTML)
    return [trimmed(one) for one in found if not document.markdown.in_comment(one.span.start)]


def follow(loader: Loader, entry: Load, dialect: Dialect, scope_of: ScopeOf | None = None) -> None:
    """Send what a file imports, and what those files import.

    An import loads when `entry` does, unless `scope_of` gives it a scope, or None to leave it out.
    """
    _Walk(loader, entry, dialect, scope_of).visit(entry, ())


class _Walk:
    def __init__(
        self, loader: Loader, entry: Load, dialect: Dialect, scope_of: ScopeOf | None
    ) -> None:
        self.loader, self.entry, self.dialect, self.scope_of = loader, entry, dialect, scope_of
        self.seen = {entry.path}
        self.files = self.size = 0

    def visit(self, importer: Load, trail: tuple[str, ...]) -> None:
        loader, dialect, source = self.loader, self.dialect, self.loader.store[importer.path]
        may_import = "@" in source.content or "#[[" in source.content
        for found, name in loader.cached(_resolved, importer.name, dialect) if may_import else ():
            if not _is_within_limits(loader, source, found):
                return
            document = loader.open(name)
            if document is None or (not found.lines and self._is_repeat(document, trail)):
                continue
            if dialect.stays_below_start and not paths.is_within(name, loader.start):
                loader.pass_over(document.path, "it is imported from outside the starting folder")
            elif len(trail) >= dialect.hops:
                reason = f"it follows imports for {dialect.hops} hops only"
                _too_far(loader, source, found, document, reason)
            elif reason := self._why_too_much(document):
                _too_far(loader, source, found, document, reason)
                return
            else:
                self._send(source, found, name, trail)

    def _is_repeat(self, document: Document, trail: tuple[str, ...]) -> bool:
        path, dialect = document.path, self.dialect
        if dialect.once == "per branch":
            return path in trail or (path == self.entry.path and not dialect.repeats_entry)
        return path in self.seen or (dialect.once == "per agent" and self.loader.has_sent(document))

    def _why_too_much(self, document: Document) -> str:
        """Count one more file against the agent's own limit."""
        self.files, self.size = self.files + 1, self.size + len(document.text.stored)
        files, size = self.dialect.limit or (self.files, self.size)
        reason = f"it follows one file's imports up to {files:,} files or {size >> 20} MiB"
        return reason if self.files > files or self.size > size else ""

    def _send(self, source: Document, found: Import, name: str, trail: tuple[str, ...]) -> None:
        loader, document = self.loader, self.loader.store[name]
        load = brought_in(self.entry, document, name, f"imported by {source.path}")
        load = load._replace(via=source.path, via_span=found.span)
        if found.lines:
            loader.add(load._replace(spans=_line_range(document, *found.lines)))
            return
        if self.dialect.sent:
            load = load._replace(spans=tuple(self.dialect.sent(document)))
        if self.scope_of:
            if (scope := self.scope_of(name, document)) is None:
                return
            load = load._replace(scope=scope, tier=loader.tier_of(scope))
        self.seen.add(document.path)
        loader.imported_bytes += len(document.text.stored)
        self.visit(loader.add(load), (*trail, document.path))


def brought_in(by: Load, document: Document, name: str, why: str) -> Load:
    """A whole file that is sent whenever another load is."""
    spans = (document.whole,)
    return by._replace(path=document.path, name=name, role=Role.IMPORT, why=why, spans=spans)


def _line_range(document: Document, first: int, last: int) -> tuple[Span, ...]:
    text = document.text
    first, last = max(first, 1), min(last, text.line_count)
    return (Span(text.line_span(first).start, text.line_span(last).end),) if first <= last else ()


def _is_within_limits(loader: Loader, source: Document, found: Import) -> bool:
    """Count one more import against our own limits. Only the first one past them is noted."""
    if loader.imported > limits.IMPORTS:
        return False
    loader.imported += 1
    if loader.imported <= limits.IMPORTS and loader.imported_bytes <= limits.IMPORT_BYTES:
        return True
    loader.imported = limits.IMPORTS + 1
    reason = (
        f"they pass agentdiet's limit of {limits.IMPORTS:,} imports "
        f"or {limits.IMPORT_BYTES >> 20} MiB"
    )
    effect = "From here on, totals and checks leave out the imports followed"
    cause = Cause(reason, "Import fewer or smaller files.", found.span, subject="limit")
    loader.note(ProblemKind.LIMIT, source, effect, cause)
    return False


def _resolved(loader: Loader, name: str, dialect: Dialect) -> list[tuple[Import, str]]:
    """A file's imports that lead to a file, each with its name. The others are noted."""
    source = loader.store[name]
    resolved: list[tuple[Import, str]] = []
    for found in source.cached(dialect.find):
        if len(resolved) <= limits.IMPORTS:
            resolved += [(found, target) for target in _targets(loader, name, found, dialect)]
    return resolved


def _targets(loader: Loader, importer: str, found: Import, dialect: Dialect) -> list[str]:
    target, snapshot = found.target, loader.snapshot
    if loader.home and target.startswith(("~/", f"{loader.home}/")):
        name = paths.join("~", target.removeprefix(loader.home).removeprefix("~")[1:])
        return list(filter(snapshot.is_file, [name]))
    if target[:1] in ("", "/", "~") or len(target) > limits.PATH_CHARACTERS:
        return []
    # A symlinked file is written for its real place. Which base an agent takes is not known.
    source = loader.store[importer]
    bases = [""] if dialect.from_root else [paths.parent(importer), paths.parent(source.path)]
    name, other = paths.join(bases[0], target), paths.join(bases[-1], target)
    if dialect.takes_globs and globs.is_glob(name):
        return loader.glob(name, importer)
    if snapshot.exists(name):
        return list(filter(snapshot.is_file, [name]))
    if snapshot.is_file(other):
        return [other]
    note_missing(loader, source, name, f"@{target} is not imported", found.span)
    return []


def note_missing(loader: Loader, source: Document, name: str, effect: str, at: Span | None) -> None:
    loader.sought.append(name)
    missing = LoadProblem(ProblemKind.MISSING, source.path, effect, "no such file", "")
    loader.report(missing._replace(span=at, subject=name))


def _too_far(loader: Loader, source: Document, found: Import, lost: Document, reason: str) -> None:
    advice = "Import it from a file that is fewer imports away from the main file."
    others, effect = ((lost.path, "the file that is lost"),), f"@{found.target} is not imported"
    cause = Cause(reason, advice, found.span, others=others, recurs=True)
    loader.note(ProblemKind.TOO_DEEP, source, effect, cause, Severity.ERROR)
