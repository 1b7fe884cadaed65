"""What can be wrong with a file that an agent looks for, whichever agent it is."""

from collections.abc import Iterator

from agentdiet.agents.model import LoadProblem, ProblemKind
from agentdiet.common import limits, paths
from agentdiet.common.text import UTF_8, WINDOWS_1252, Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Fix, Severity
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.view import Presence

MAX_LINK_CHARACTERS = 300


def in_file(store: DocumentStore, name: str, document: Document | None) -> Iterator[LoadProblem]:
    snapshot = store.snapshot
    if document:
        yield from _link_as_text(store, document)
        yield from _encoding(document)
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
                group_across_files=True,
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
    advice = "Point the link at an existing file, or remove it."
    if target.startswith("/"):
        reason = "it points to an absolute path, which other clones do not have"
        yield LoadProblem(
            ProblemKind.LINK,
            name,
            "This symlink cannot be relied on",
            reason,
            "Point it to a relative path.",
        )
        return
    if snapshot.resolve(name) is None and snapshot.resolve(direct) is None:
        hops = _hops(store, name)
        if any(paths.is_outside(paths.join(paths.parent(link), to)) or to.startswith("/")
               for link, to in hops):  # fmt: skip
            return
        reason = "it loops"
    elif snapshot.presence(name) is not Presence.NO or _is_made_by_a_tool(store, direct):
        return
    elif target != target.strip():
        reason = f"its target {target!r} has white space at an end"
    else:
        reason = f"its target {target!r} does not exist"
    effect = "This symlink is not followed"
    yield LoadProblem(ProblemKind.LINK, name, effect, reason, advice, Severity.ERROR)


def _is_made_by_a_tool(store: DocumentStore, path: str) -> bool:
    """A tool that fills a folder keeps it out of git with an ignore file there, itself ignored."""
    folder = paths.parent(path)
    return bool(folder) and store.snapshot.is_ignored(f"{folder}/.gitignore")


def _hops(store: DocumentStore, name: str) -> list[tuple[str, str]]:
    """Each link on the way from a name, with its target, until one comes round again."""
    links, hops = store.snapshot.tree.links, dict[str, str]()
    while link := next((step for step in paths.lineage(name) if step in links), None):
        if link in hops:
            break
        hops[link] = links[link]
        name = paths.join(paths.parent(link), links[link], name[len(link) + 1 :])
    return list(hops.items())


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


def _encoding(document: Document) -> Iterator[LoadProblem]:
    encoding = document.text.encoding
    if encoding == UTF_8:
        if (at := document.text.unmasked.find("\0")) >= 0:
            reason = "it holds NUL bytes, as when PowerShell appends UTF-16 to a UTF-8 file"
            problem = LoadProblem(
                ProblemKind.UNREADABLE,
                document.path,
                "This text is misread",
                reason,
                "Remove the NUL bytes, and save the file as UTF-8.",
            )
            yield problem._replace(span=Span(at, at + 1))
        return
    severity, span, effect = Severity.ERROR, None, "This file is misread"
    if encoding == WINDOWS_1252:
        at = next(i for i, character in enumerate(document.content) if not character.isascii())
        severity, span, effect = Severity.WARNING, Span(at, at + 1), "Non-ASCII letters are misread"
    reason = f"the file is saved as {encoding}, and is decoded as UTF-8"
    yield LoadProblem(
        ProblemKind.UNREADABLE,
        document.path,
        effect,
        reason,
        "Save it as UTF-8.",
        severity,
        span,
        subject="encoding",
    )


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
