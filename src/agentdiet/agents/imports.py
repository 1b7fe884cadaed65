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
    limit: tuple[int, int] | None = (
        None  # the files and bytes that one file's imports may add up to
    )


def at_signs(document: Document, pattern: re.Pattern[str], *skipped: BlockKind) -> Iterator[Import]:
    """The matches of `pattern`, whose group is the path, outside code spans and `skipped`."""
    for match in islice(pattern.finditer(document.content), limits.IMPORTS + 1):
        markdown = document.markdown
        block = markdown.block_at(match.start())
        if not (block and block.kind in skipped) and not markdown.code_span_at(match.start()):
            yield Import(match[1], Span(match.start(), match.end(1)))


def outside_fences(document: Document, pattern: re.Pattern[str], marks: str) -> list[Import]:
    """For an agent to which each line with the marks opens or closes a fence, nested or not."""
    lines = re.finditer(
        rf"^[ \t>]*+(?:[-*] |\d\. )?(?:{marks})(?!`*+[^`\n]*+`)", document.content, re.MULTILINE
    )
    fences = [line.start() for line in lines]
    return [one for one in at_signs(document, pattern) if not bisect(fences, one.span.start) % 2]


def trimmed(found: Import, ending: str = PUNCTUATION) -> Import:
    target = found.target.rstrip(ending)
    return Import(target, Span(found.span.start, found.span.end - len(found.target) + len(target)))


def finder(pattern: re.Pattern[str], *skipped: BlockKind) -> Callable[[Document], list[Import]]:
    """A `Dialect.find` for an agent that leaves closing punctuation out of the path."""
    return lambda document: [trimmed(found) for found in at_signs(document, pattern, *skipped)]


def in_prose(document: Document, pattern: re.Pattern[str]) -> list[Import]:
    """The imports outside code, HTML and comments, without closing punctuation."""
    found = at_signs(document, pattern, BlockKind.FENCE, BlockKind.INDENTED, BlockKind.HTML)
    return [trimmed(one) for one in found if not document.markdown.in_comment(one.span.start)]


def follow(
    loader: Loader,
    entry: Load,
    dialect: Dialect,
    scope_of: Callable[[str, Document], Scope | None] | None = None,
) -> None:
    """Send what a file imports, and what those files import.

    An import loads when `entry` does, unless `scope_of` gives it a scope, or None to leave it out.
    """
    seen = {entry.path}
    files = size = 0

    def is_repeat(document: Document, trail: tuple[str, ...]) -> bool:
        if dialect.once == "per branch":
            return document.path in trail or (
                document.path == entry.path and not dialect.repeats_entry
            )
        return document.path in seen or (dialect.once == "per agent" and loader.has_sent(document))

    def visit(importer: Load, trail: tuple[str, ...]) -> None:
        nonlocal files, size
        source = loader.store[importer.path]
        for found, name in _resolved(loader, importer, dialect):
            if not _is_within_limits(loader, source, found):
                return
            document = loader.open(name)
            if document is None or (not found.lines and is_repeat(document, trail)):
                continue
            if dialect.stays_below_start and not paths.is_within(name, loader.start):
                loader.pass_over(document.path, "it is imported from outside the starting folder")
                continue
            if len(trail) >= dialect.hops:
                reason = f"it follows imports for {dialect.hops} hops only"
                _too_far(loader, source, found, document, reason)
                continue
            files, size = files + 1, size + len(document.text.stored)
            if dialect.limit and (files > dialect.limit[0] or size > dialect.limit[1]):
                most = f"{dialect.limit[0]:,} files or {dialect.limit[1] >> 20} MiB"
                reason = f"it follows one file's imports up to {most}"
                _too_far(loader, source, found, document, reason)
                return
            load = entry._replace(
                path=document.path, name=name, role=Role.IMPORT,
                spans=tuple(dialect.sent(document)) if dialect.sent else (document.whole,),
                why=f"imported by {source.path}", via=source.path, via_span=found.span,
            )  # fmt: skip
            if found.lines:
                loader.add(load._replace(spans=_line_range(document, *found.lines)))
                continue
            if scope_of:
                if (scope := scope_of(name, document)) is None:
                    continue
                load = load._replace(scope=scope, tier=loader.tier_of(scope))
            seen.add(document.path)
            loader.imported_bytes += len(document.text.stored)
            visit(loader.add(load), (*trail, document.path))

    visit(entry, ())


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


def _resolved(loader: Loader, importer: Load, dialect: Dialect) -> list[tuple[Import, str]]:
    """A file's imports that lead to a file, each with its name. The others are noted, once."""
    if "@" not in (content := loader.store[importer.path].content) and "#[[" not in content:
        return []
    return loader.cached(_resolve, importer.name, dialect)


def _resolve(loader: Loader, name: str, dialect: Dialect) -> list[tuple[Import, str]]:
    source = loader.store[name]
    resolved: list[tuple[Import, str]] = []
    for found in source.cached(dialect.find):
        if len(resolved) <= limits.IMPORTS:
            resolved += [(found, target) for target in _targets(loader, name, found, dialect)]
    return resolved


def _targets(loader: Loader, importer: str, found: Import, dialect: Dialect) -> list[str]:
    if loader.home and found.target.startswith(("~/", f"{loader.home}/")):
        name = paths.join("~", found.target.removeprefix(loader.home).removeprefix("~")[1:])
        return [name] if loader.snapshot.is_file(name) else []
    if not found.target or found.target.startswith(("/", "~")):
        return []
    if len(found.target) > limits.PATH_CHARACTERS:
        return []
    name = paths.join("" if dialect.from_root else paths.parent(importer), found.target)
    if dialect.takes_globs and globs.is_glob(name):
        return loader.glob(name, importer)
    if loader.snapshot.exists(name):
        return [name] if loader.snapshot.is_file(name) else []
    # A symlinked file is written for its real place. Which base an agent takes is not known.
    real = loader.store[importer].path
    beside_real = paths.join(paths.parent(real), found.target)
    if not dialect.from_root and loader.snapshot.is_file(beside_real):
        return [beside_real]
    loader.sought.append(name)
    effect, reason = f"@{found.target} is not imported", "no such file"
    loader.report(
        LoadProblem(ProblemKind.MISSING, real, effect, reason, "", span=found.span, subject=name)
    )
    return []


def _too_far(loader: Loader, source: Document, found: Import, lost: Document, reason: str) -> None:
    problem = LoadProblem(
        ProblemKind.TOO_DEEP,
        source.path,
        f"@{found.target} is not imported",
        reason,
        "Import it from a file that is fewer imports away from the main file.",
        Severity.ERROR,
        found.span,
        others=((lost.path, "the file that is lost"),),
    )
    loader.report(problem._replace(subject=reason, group_across_files=True))
