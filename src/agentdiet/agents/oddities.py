"""What can be wrong with a file that an agent looks for, whichever agent it is."""

from collections.abc import Iterator

from agentdiet import limits, paths
from agentdiet.agents.model import Snag, Trouble
from agentdiet.documents.document import Document
from agentdiet.documents.library import Library
from agentdiet.findings import Fix, Severity
from agentdiet.snapshot import Presence
from agentdiet.text import UTF_8, WINDOWS_1252, Span

_LONGEST_LINK = 300


def of_file(library: Library, name: str, document: Document | None) -> Iterator[Snag]:
    snapshot = library.snapshot
    if document:
        yield from _link_as_text(library, document)
        yield from _encoding(document)
    elif (real := snapshot.resolve(name)) in library.unreadable and real:
        reason = f"it {library.unreadable[real]}"
        effect = "agentdiet cannot check this file, which is sought"
        snag = Snag(Trouble.UNREADABLE, real, effect, reason, "Make it a readable text file.")
        if library.unreadable[real] == limits.NOT_FETCHED:
            snag = snag._replace(advice="Check it out.", severity=Severity.INFO, habit=True)
        yield snag
    elif name in snapshot.tree.links:
        yield from _broken_link(library, name)
    elif name.endswith(".md") and snapshot.is_folder(name):
        advice = "Replace the folder with a file."
        yield Snag(Trouble.UNREADABLE, name, "This path is not read", "it is a folder", advice)
    else:
        yield from _wrong_case(library, name)


def of_folder(library: Library, folder: str) -> Iterator[Snag]:
    if folder in library.snapshot.tree.links and not library.snapshot.exists(folder):
        yield from _broken_link(library, folder)
    elif document := library.get(folder):
        yield from _link_as_text(library, document)


def _broken_link(library: Library, name: str) -> Iterator[Snag]:
    snapshot = library.snapshot
    target = snapshot.tree.links[name]
    direct = paths.join(paths.parent(name), target)
    advice = "Point the link at an existing file, or remove it."
    if target.startswith("/"):
        reason = "it points to an absolute path, which other clones do not have"
        yield Snag(
            Trouble.LINK, name, "This symlink cannot be relied on", reason, "Make it relative."
        )
        return
    if snapshot.resolve(name) is None and snapshot.resolve(direct) is None:
        if not any(paths.is_outside(paths.join(paths.parent(link), to)) or to.startswith("/")
                   for link, to in _hops(library, name)):  # fmt: skip
            yield Snag(
                Trouble.LINK,
                name,
                "This symlink is not followed",
                "it loops",
                advice,
                Severity.ERROR,
            )
        return
    if snapshot.presence(name) is not Presence.NO:
        return
    reason = f"its target {target!r} does not exist"
    if target != target.strip():
        reason = f"its target {target!r} has white space at an end"
    yield Snag(Trouble.LINK, name, "This symlink is not followed", reason, advice, Severity.ERROR)


def _hops(library: Library, name: str) -> list[tuple[str, str]]:
    """Each link on the way from a name, with its target, until one comes round again."""
    links, hops = library.snapshot.tree.links, dict[str, str]()
    while link := next((step for step in paths.lineage(name) if step in links), None):
        if link in hops:
            break
        hops[link] = links[link]
        name = paths.join(paths.parent(link), links[link], name[len(link) + 1 :])
    return list(hops.items())


def _link_as_text(library: Library, document: Document) -> Iterator[Snag]:
    written = document.content.strip() if len(document.content) < _LONGEST_LINK else ""
    if not written or len(written.split()) > 1 or written.startswith("/"):
        return
    target = paths.join(paths.parent(document.path), written)
    if target and target != document.path and library.snapshot.exists(target):
        yield Snag(
            Trouble.LINK,
            document.path,
            f"Only the name {written} is read here",
            "this is a text file that holds a path, not a symlink",
            "Restore the symlink (on Windows, clone with core.symlinks=true), or use an import.",
            Severity.ERROR,
        )


def _encoding(document: Document) -> Iterator[Snag]:
    encoding = document.text.encoding
    if encoding == UTF_8:
        if (at := document.text.unmasked.find("\0")) >= 0:
            reason = "it holds NUL bytes, as when PowerShell appends UTF-16 to a UTF-8 file"
            snag = Snag(
                Trouble.UNREADABLE, document.path, "This text is misread", reason, "Retype it."
            )
            yield snag._replace(span=Span(at, at + 1))
        return
    severity, span, effect = Severity.ERROR, None, "This file is misread"
    if encoding == WINDOWS_1252:
        at = next(i for i, character in enumerate(document.content) if not character.isascii())
        severity, span, effect = Severity.WARNING, Span(at, at + 1), "Non-ASCII letters are misread"
    reason = f"the file is saved as {encoding}, and is decoded as UTF-8"
    yield Snag(
        Trouble.UNREADABLE,
        document.path,
        effect,
        reason,
        "Save it as UTF-8.",
        severity,
        span,
        subject="encoding",
    )


def _wrong_case(library: Library, name: str) -> Iterator[Snag]:
    """One snag for all files with the root's misspelling. A nested agents.md may be plain docs."""
    wanted, folder = paths.name(name), paths.parent(name)
    if folder and not folder.startswith("."):
        return
    for path in library.spellings(name):
        if document := library.get(path):
            written = paths.name(path)
            nested = [paths.join(f, written) for f in library.holders(written) if f and not folder]
            renames = tuple((old, paths.join(paths.parent(old), wanted)) for old in [path, *nested])
            yield Snag(
                Trouble.IGNORED,
                document.path,
                f"On Linux, {written} is not found",
                f"the name must be {wanted}, in this letter case",
                f"Rename it to {wanted}.",
                others=tuple((other, "the same spelling") for other in nested),
                fix=Fix(f"Rename {written} to {wanted}", renames=renames),
            )
