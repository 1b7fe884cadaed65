"""What the rules for scripts and for targets have in common."""

import re
from collections.abc import Collection

from agentdiet import paths, wording
from agentdiet.documents.document import Document
from agentdiet.findings import Severity
from agentdiet.references.resolver import Resolver, ending_in
from agentdiet.references.shell import Command, Word
from agentdiet.rules.stale_reference import cues
from agentdiet.rules.stale_reference.cues import Cue
from agentdiet.rules.stale_reference.missing import is_about_this_repository, is_sample

_SLOTS = frozenset({"script", "command", "target", "task", "recipe", "cmd", "name"})


def is_name(word: str) -> bool:
    """Not a file, a variable or a slot for the reader to fill."""
    is_plain = re.fullmatch(r"[a-zA-Z](?:[\w:-]{0,60}[a-zA-Z0-9])?", word) and not word.isupper()
    return (
        bool(is_plain)
        and not _SLOTS.issuperset(re.split("[-_]", word.lower()))
        and not (re.search(r"(?:^|[-_:])(?:foo|bar|my|your|some|xxx|xyz)(?:$|[-_:])", word))
    )


def nearest_files(resolver: Resolver, command: Command, folder: str, *names: str) -> list[Document]:
    """The manifests that a command may use, likeliest first. None if it runs in a place unknown."""
    library = resolver.project.library
    if folder == "/":
        starts = [""]
    elif command.folders or folder:
        moves = [paths.join(moved, folder) for moved in command.folders or ("",)]
        reached = [_folders(resolver, move) for move in moves]
        starts = [path for found in reached for path in found] if any(reached[:2]) else []
    else:
        starts = [resolver.home, *resolver.bases]
    found: dict[str, Document] = {}
    for start in starts:
        above = (paths.join(up, name) for up in reversed(paths.lineage(start)) for name in names)
        if document := next(filter(None, map(library.get, above)), None):
            found[document.path] = document
    return list(found.values())


def _folders(resolver: Resolver, written: str) -> list[str]:
    exact = filter(resolver.snapshot.is_folder, (paths.join(b, written) for b in resolver.bases))
    return list(exact) or list(ending_in(resolver.snapshot, written))[:5]


def severity(resolver: Resolver, command: Command, word: Word, is_proven: bool) -> Severity | None:
    near = cues.near(resolver.document, word.span, command.block)
    around = near | cues.above(resolver.document, command.block)
    if near & (Cue.GONE | Cue.DENIED) and (near & Cue.GONE or not is_proven):
        return None if near & Cue.GONE else Severity.INFO
    if is_proven:
        return Severity.WARNING
    is_generic = resolver.is_on_request and not is_about_this_repository(resolver)
    is_doubtful = around & (Cue.GONE | Cue.ELSEWHERE) or near & Cue.EXAMPLE
    if is_generic or is_doubtful or is_sample(resolver.document.path):
        return Severity.INFO
    return Severity.WARNING


def advice(name: str, known: Collection[str]) -> str:
    wider = [
        other for other in known if name in re.split("[:_-]", other) or other.endswith(f":{name}")
    ]
    guess = wording.nearest(name, known, cutoff=0.75) or min(wider, key=len, default=None)
    return f"Did you mean `{guess}`?" if guess else "Update the command, or remove it."
