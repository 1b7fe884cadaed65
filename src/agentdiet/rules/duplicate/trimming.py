"""The fix for a file that repeats others: an import in its place, or a pointer."""

import re
from collections.abc import Callable

from agentdiet.agents import probes
from agentdiet.agents.model import Role
from agentdiet.common import paths
from agentdiet.documents import generated, passages
from agentdiet.findings import Copy, Fix
from agentdiet.project import Project
from agentdiet.rules import sections
from agentdiet.rules.duplicate import pairs
from agentdiet.rules.duplicate.pairs import File, Pair
from agentdiet.rules.duplicate.removable import CopyFinder, SourceText

_IMPORTED_SHARE = 0.9  # of the source that the copy must have, since an import brings all of it
MIN_GAIN = 40  # characters, beyond those of the pointer
_HERE = (
    r"(?i)\bthis (?:package|folder|directory|module|crate|app|service|library)\b|(?<![\w.])\.\.?/"
)


def fix(project: Project, found: list[Pair]) -> Fix | None:
    copy = found[0].copy
    if not pairs.is_editable(copy) or sections.is_for_people(copy.path):
        return None
    # A generated file may be made from the very text that would go.
    usable = [pair for pair in found if not is_generated(project, pair)]
    if usable and can_import(usable[0]):
        return _import(project, usable[0])
    # Where only some readers have the source, the proof will say who would lose text.
    redundant = [pair for pair in usable if pair.is_redundant]
    chosen = redundant or [pair for pair in usable if pair.payers]
    return _removal(project, copy, chosen) if chosen else None


def _removal(project: Project, copy: File, chosen: list[Pair]) -> Fix | None:
    sources = [_source(copy, pair.source) for pair in chosen]
    finder = CopyFinder(project, copy.document, sources, _is_local(project, copy, chosen))
    least = len(passages.POINTER) + MIN_GAIN
    copies = tuple(c for c in finder.copies() if c.end - c.start >= least + len(c.source))
    if not copies:
        return None
    importing = {load.agent for load in chosen[0].source.used if load.via}
    title = f"Remove what {copies[0].source} already says"
    return Fix(title, removes=copies, trims=True, caveat=_caveat(copy, importing))


def is_generated(project: Project, pair: Pair) -> bool:
    files = (pair.copy, pair.source)
    return any(generated.is_generated(project.store, file.document) for file in files)


def can_import(pair: Pair) -> bool:
    """Whether every agent in use that lacks the source would get it from an import line."""
    copy, source = pair.copy, pair.source
    lacking = [load for load in copy.used if not pairs.is_covered(load, source)]
    folders = {load.scope.folder for load in (*copy.used, *source.used)}
    return (
        bool(lacking)
        and pair.overlap.of_source >= _IMPORTED_SHARE
        and len(folders) == 1
        and not any(character.isspace() for character in source.path)
        and any(load.role is Role.INSTRUCTIONS for load in source.used)
        and all(
            load.name == load.path
            and probes.follows_imports(load.agent, paths.relative(load.name, load.scope.folder))
            for load in lacking
        )
    )


def import_line(pair: Pair) -> str:
    return f"@{paths.relative(pair.source.path, paths.parent(pair.copy.path))}"


def _import(project: Project, pair: Pair) -> Fix | None:
    copy, source = pair.copy.document, pair.source.document
    line = import_line(pair)
    copies = tuple(CopyFinder(project, copy, [SourceText(source, len(source.content))]).copies())
    # What could not be taken out would be sent twice.
    if _size(copies) < len(source.content) * _IMPORTED_SHARE / 2:
        return None
    caveat = _caveat(pair.copy, {load.agent for load in pair.copy.used})
    title = f"Replace the copy with `{line}`"
    return Fix(title, removes=copies, import_line=line, trims=True, caveat=caveat)


def _size(copies: tuple[Copy, ...]) -> int:
    return sum(copy.end - copy.start for copy in copies)


def _caveat(copy: File, importing: set[str]) -> str:
    loads = (load for load in copy.used if load.agent in importing and copy.is_main)
    return next(filter(None, (probes.import_caveat(load.agent, load.name) for load in loads)), "")


def _source(copy: File, source: File) -> SourceText:
    readers = {load.agent for load in copy.loads}
    ends = (load.spans[-1].end for load in source.loads if load.agent in readers)
    return SourceText(source.document, min(ends))


def _is_local(project: Project, copy: File, found: list[Pair]) -> Callable[[str], bool]:
    """In a subfolder's file, "this package" and `src/` are other things than at the root."""
    folder = copy.used[0].scope.folder
    if all(load.scope.folder == folder for pair in found for load in pair.source.used):
        return lambda _: False

    def is_local(text: str) -> bool:
        named = re.findall(r"`([\w.-][^`\s]{0,200})`|\]\(([^)\s#]{1,200})", text)
        return bool(re.search(_HERE, text)) or any(
            project.snapshot.exists(paths.join(folder, code or link)) for code, link in named
        )

    return is_local
