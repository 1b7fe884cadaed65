"""`@path` imports. Each agent that has them has its own dialect."""

import re
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from agentdiet import globs, limits, paths
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Load, Role, Snag, Trouble
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Kind
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.text import Span

PUNCTUATION = ".,:;?!)\"'"
_OWN_LINE = re.compile(r"^(?:[-*] )?@([\w./-]++)[ \t]*+$", re.MULTILINE)


class Import(NamedTuple):
    target: str
    span: Span  # with the at-sign


class Dialect(NamedTuple):
    find: Callable[[Document], list[Import]]
    hops: int
    once: Literal["per agent", "per file", "per branch"] = "per agent"  # how often a file is sent
    sent: Callable[[Document], list[Span]] | None = None  # the parts sent; all by default
    from_root: bool = False  # paths start at the root, not at the importing file
    takes_globs: bool = False
    stays_below_start: bool = False
    most_files: int = limits.IMPORTS
    most_bytes: int = limits.IMPORT_BYTES


def at_signs(document: Document, pattern: re.Pattern[str], *skipped: Kind) -> Iterator[Import]:
    """The matches of `pattern`, whose group is the path, outside code spans and `skipped` blocks."""
    for match in pattern.finditer(document.content):
        markdown = document.markdown
        block = markdown.block_at(match.start())
        if not (block and block.kind in skipped) and not markdown.code_span_at(match.start()):
            yield Import(match[1], Span(match.start(), match.end(1)))


def trimmed(found: Import, ending: str = PUNCTUATION) -> Import:
    target = found.target.rstrip(ending)
    return Import(target, Span(found.span.start, found.span.end - len(found.target) + len(target)))


def follow(loader: Loader, entry: Load, dialect: Dialect) -> None:
    """Send what a file imports, and what those files import."""
    seen = {entry.path}
    files = size = 0

    def is_repeat(document: Document, trail: tuple[str, ...]) -> bool:
        if dialect.once == "per branch":
            return document.path in trail
        return document.path in seen or (dialect.once == "per agent" and loader.has_sent(document))

    def visit(importer: Load, trail: tuple[str, ...]) -> None:
        nonlocal files, size
        source = loader.library[importer.path]
        for found in source.derived(dialect.find):
            for name in _targets(loader, importer, found, dialect):
                document = loader.open(name)
                if document is None or is_repeat(document, trail):
                    continue
                if dialect.stays_below_start and not paths.is_within(name, loader.start):
                    loader.pass_over(
                        document.path, "it is imported from outside the starting folder"
                    )
                    continue
                if len(trail) >= dialect.hops:
                    _too_far(
                        loader, source, found, f"imports are followed for {dialect.hops} hops only"
                    )
                    continue
                if files > dialect.most_files or size > dialect.most_bytes:
                    return
                files, size = files + 1, size + len(document.text.raw)
                if files > dialect.most_files or size > dialect.most_bytes:
                    most = f"{dialect.most_files:,} files or {dialect.most_bytes >> 20} MiB"
                    _too_far(loader, source, found, f"one file's imports are followed up to {most}")
                    return
                seen.add(document.path)
                spans = tuple(dialect.sent(document)) if dialect.sent else (document.whole,)
                load = entry._replace(
                    path=document.path, name=name, role=Role.IMPORT, spans=spans,
                    why=f"imported by {source.path}", via=source.path, via_span=found.span,
                )  # fmt: skip
                visit(loader.add(load), (*trail, document.path))

    visit(entry, ())


def _targets(loader: Loader, importer: Load, found: Import, dialect: Dialect) -> list[str]:
    if not found.target or found.target.startswith(("/", "~")):
        return []
    folder = "" if dialect.from_root else paths.parent(importer.name)
    name = paths.join(folder, found.target)
    if dialect.takes_globs and globs.is_glob(name):
        return sorted(loader.snapshot.glob(name))
    if loader.snapshot.exists(name):
        return [name] if loader.snapshot.is_file(name) else []
    # A symlinked file is written for its real place. Which base an agent takes is not known.
    beside_real = paths.join(paths.parent(importer.path), found.target)
    if not dialect.from_root and loader.snapshot.is_file(beside_real):
        return [beside_real]
    effect, reason = f"@{found.target} is not imported", "no such file"
    loader.snag(
        Snag(Trouble.MISSING, importer.path, effect, reason, "", span=found.span, subject=name)
    )
    return []


def _too_far(loader: Loader, source: Document, found: Import, reason: str) -> None:
    effect, advice = f"@{found.target} is not imported", "Import it from a file nearer the top."
    loader.snag(
        Snag(Trouble.TOO_DEEP, source.path, effect, reason, advice, Severity.ERROR, found.span)
    )


def note_unexpanded(loader: Loader, load: Load) -> None:
    """For an agent without imports: lines that are nothing but the import of a real file."""
    document = loader.library[load.path]
    for match in _OWN_LINE.finditer(document.content):
        target = loader.library.get(paths.join(paths.parent(load.name), match[1]))
        block = document.markdown.block_at(match.start(1))
        if target and not loader.has_sent(target) and block and not block.is_code:
            loader.snag(
                Snag(
                    Trouble.IMPORT,
                    document.path,
                    f"@{match[1]} is sent as plain text",
                    "imports are not expanded, so that file does not arrive",
                    "Move its text into this file, or say in words when to read it.",
                    span=Span(match.start(1) - 1, match.end(1)),
                    others=((target.path, "the file that was meant"),),
                    doubtful=True,
                )
            )


def note_glued_punctuation(loader: Loader, load: Load, dialect: Dialect) -> None:
    """For an agent that takes punctuation after an import into the path."""
    document = loader.library[load.path]
    for found in document.derived(dialect.find):
        meant, folder = trimmed(found), paths.parent(load.name)
        if meant != found and loader.snapshot.is_file(paths.join(folder, meant.target)):
            space = Edit(document.path, meant.span.end, meant.span.end, " ")
            loader.snag(
                Snag(
                    Trouble.IMPORT,
                    document.path,
                    f"{meant.target} is not imported",
                    f"the {found.target[len(meant.target) :]!r} after it is taken into the path",
                    "Put a space after the path, or give the import a line of its own.",
                    Severity.ERROR,
                    found.span,
                    fix=Fix("Put a space after the import", (space,), corrects=True),
                )
            )
