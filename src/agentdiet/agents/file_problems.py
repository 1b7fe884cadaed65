"""What can be wrong with a file that an agent looks for, whichever agent it is."""

import functools
from collections.abc import Iterator, Mapping

from agentdiet.agents.model import LoadProblem, ProblemKind
from agentdiet.common import limits, paths
from agentdiet.common.text import UTF_8, WINDOWS_1252, Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Fix, Severity
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.view import Presence

MAX_LINK_CHARACTERS = 300
MAX_POINTER_CHARACTERS = 600


def in_file(store: DocumentStore, name: str, document: Document | None) -> Iterator[LoadProblem]:
    snapshot = store.snapshot
    if document:
        yield from _link_as_text(store, document)
        yield from filter(None, [document.cached(_misread)])
    elif (real := snapshot.resolve(name)) in store.unreadable and real:
        reason = f"it {store.unreadable[real]}"
        effect = "agentdiet cannot check this file, which is used"
        subject = f"agentdiet cannot check this file, which is sought: {reason}"
        advice = "Make it a readable text file."
        problem = LoadProblem(ProblemKind.UNREADABLE, real, effect, reason, advice, subject=subject)
        if store.unreadable[real] == limits.NOT_FETCHED:
            problem = problem._replace(
                advice="Check the file out, so that git fetches it.",
                severity=Severity.INFO,
                recurs=True,
            )
        yield problem
    elif name in snapshot.tree.links:
        yield from _broken_link(store, name)
    elif name.endswith(".md") and snapshot.is_folder(name):
        advice = "Replace the folder with a file."
        problem = LoadProblem(
            ProblemKind.UNREADABLE, name, "This path is not read", "it is a folder", advice
        )
        # A web framework's route for /AGENTS.md is such a folder, with code in it.
        if not any(map(identifiers.may_declare, snapshot.tree.below(name))):
            yield problem
    else:
        yield from _wrong_case(store, name)


def in_folder(store: DocumentStore, folder: str) -> Iterator[LoadProblem]:
    if folder in store.snapshot.tree.links and not store.snapshot.exists(folder):
        yield from _broken_link(store, folder)
    elif document := store.get(folder):
        yield from _link_as_text(store, document)


def _broken_link(store: DocumentStore, name: str) -> Iterator[LoadProblem]:
    snapshot = store.snapshot
    target = snapshot.tree.links[name]
    direct = paths.join(paths.parent(name), target)
    if target.startswith("/"):
        reason = "it points to an absolute path, which other clones do not have"
        effect, advice = "This symlink cannot be relied on", "Point it to a relative path."
        yield LoadProblem(ProblemKind.LINK, name, effect, reason, advice)
        return
    if snapshot.resolve(name) is None and snapshot.resolve(direct) is None:
        if not _loops(snapshot.tree.links, name):
            return
        reason = "it loops"
    elif snapshot.presence(name) is not Presence.NO or _is_made_by_a_tool(store, direct):
        return
    elif target != target.strip():
        reason = f"its target {target!r} has white space at an end"
    else:
        reason = f"its target {target!r} does not exist"
    effect = "This symlink is not followed"
    advice = "Point the link at an existing file, or remove it."
    yield LoadProblem(ProblemKind.LINK, name, effect, reason, advice, Severity.ERROR)


def _is_made_by_a_tool(store: DocumentStore, path: str) -> bool:
    """A tool that fills a folder keeps it out of git with an ignore file there, itself ignored."""
    folder = paths.parent(path)
    return bool(folder) and store.snapshot.is_ignored(f"{folder}/.gitignore")


def _loops(links: Mapping[str, str], name: str) -> bool:
    """Whether a name that cannot be resolved never leaves the repository."""
    seen = set()
    while (link := next(filter(links.__contains__, paths.lineage(name)), "")) and link not in seen:
        seen.add(link)
        target = paths.join(paths.parent(link), links[link])
        if links[link].startswith("/") or paths.is_outside(target):
            return False
        name = paths.join(target, name[len(link) + 1 :])
    return True


def _link_as_text(store: DocumentStore, document: Document) -> Iterator[LoadProblem]:
    written = document.content.strip() if len(document.content) < MAX_LINK_CHARACTERS else ""
    if not written or len(written.split()) > 1 or written.startswith("/"):
        return
    target = paths.join(paths.parent(document.path), written)
    if target and target != document.path and store.snapshot.exists(target):
        yield LoadProblem(
            ProblemKind.LINK,
            document.path,
            f"Only the name {written} is read here",
            "this is a text file that holds a path, not a symlink",
            "Restore the symlink (on Windows, clone with core.symlinks=true), or use an import.",
            Severity.ERROR,
        )


def _misread(document: Document) -> LoadProblem | None:
    encoding = document.text.encoding
    problem = functools.partial(LoadProblem, ProblemKind.UNREADABLE, document.path)
    if encoding == UTF_8:
        at = document.text.unmasked.find("\0")
        reason = "it holds NUL bytes, as when PowerShell appends UTF-16 to a UTF-8 file"
        advice, span = "Remove the NUL bytes, and save the file as UTF-8.", Span(at, at + 1)
        return problem("This text is misread", reason, advice, span=span) if at >= 0 else None
    reason = f"the file is saved as {encoding}, and is decoded as UTF-8"
    advice = "Save it as UTF-8."
    if encoding != WINDOWS_1252:
        return problem("This file is misread", reason, advice, Severity.ERROR, subject="encoding")
    at = next(i for i, character in enumerate(document.content) if not character.isascii())
    effect = "Non-ASCII letters are misread"
    return problem(effect, reason, advice, span=Span(at, at + 1), subject="encoding")


def _wrong_case(store: DocumentStore, name: str) -> Iterator[LoadProblem]:
    """One problem for all files spelt like the root's. A nested agents.md may be plain docs."""
    wanted, folder = paths.name(name), paths.parent(name)
    if folder and not folder.startswith("."):
        return
    for path in store.spellings(name):
        if document := store.get(path):
            written = paths.name(path)
            nested = [paths.join(f, written) for f in store.holders(written) if f and not folder]
            renames = tuple((old, paths.join(paths.parent(old), wanted)) for old in [path, *nested])
            yield LoadProblem(
                ProblemKind.IGNORED,
                document.path,
                f"On Linux, {written} is not found",
                f"the name must be {wanted}, in this letter case",
                f"Rename it to {wanted}.",
                others=tuple((other, "the same spelling") for other in nested),
                fix=Fix(f"Rename {written} to {wanted}", renames=renames),
            )


def in_hidden(
    hidden: Document, by: Document, both_meant: bool, is_personal: bool
) -> Iterator[LoadProblem]:
    """What is lost when an agent reads one file in place of another."""

    def problem(reason: str, advice: str, severity: Severity) -> LoadProblem:
        effect, others = "This file is not read", ((by.path, "this file is read instead"),)
        return LoadProblem(
            ProblemKind.HIDDEN, hidden.path, effect, reason, advice, severity, others=others
        )

    name = paths.name(hidden.path)
    if by.is_empty:
        reason = f"{by.path} is read instead, and is empty"
        yield problem(reason, f"Delete {by.path}.", Severity.ERROR)
    elif is_pointer(hidden, to=by):
        return
    elif both_meant:
        reason = f"only {by.path} is read, because it comes first in the search order"
        advice = f"Remove {by.path}, or make it a symlink to {hidden.path}."
        yield problem(reason, advice, Severity.WARNING)
    elif name != "CONTEXT.md" and not is_copy(hidden, by.content):  # most often a glossary
        # A file may be meant to replace another, but hardly one of more than twice its size.
        is_small = 2 * len(by.content) < len(hidden.content) and name not in by.content
        severity = Severity.WARNING if is_small and not is_personal else Severity.INFO
        advice = f"Keep the instructions in one of the two files, or remove {by.path}."
        found = problem(f"{by.path} is read in its place", advice, severity)
        yield found._replace(may_be_for_others=name != "AGENTS.md")


def is_pointer(document: Document, to: Document) -> bool:
    """Whether a file does little but send the reader to another."""
    return (
        len(document.content) < MAX_POINTER_CHARACTERS and paths.name(to.path) in document.content
    )


def is_copy(document: Document, text: str) -> bool:
    """Whether most of a file's lines appear in another text."""
    lines = document.cached(_lines)
    return len(lines.intersection(map(str.strip, text.split("\n")))) * 2 > len(lines)


def _lines(document: Document) -> set[str]:
    return {line for line in map(str.strip, document.content.split("\n")) if line}
