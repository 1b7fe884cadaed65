"""What fixes do to files, and the files that they must leave alone."""

import bisect
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import UTF_8
from agentdiet.documents import generated
from agentdiet.documents.document import Document, parsed
from agentdiet.engine.check import variant
from agentdiet.findings import Edit, Fix
from agentdiet.generators import generation
from agentdiet.project import Project

# Why a path cannot be written, by what only the disk knows; "" if it can. It completes "it ...".
Obstacle = Callable[[str], str]
Texts = dict[str, str | None]  # the new text of each file, by real path; None deletes it
_HAS_PASSWORD = "may have a password in that text, which is never copied or removed"


class Patch(NamedTuple):
    changes: dict[str, bytes | None]  # by real path; None for a deleted file, or an old name
    renames: dict[str, str]

    def then(self, later: "Patch", before: Project) -> "Patch":
        """This patch of `before` and a later one, as one."""
        files = before.snapshot.tree.files
        origins = {new: old for old, new in self.renames.items()}
        for old, new in later.renames.items():
            if old in origins or old in files:
                origins[new] = origins.pop(old, old)
        changes = {
            path: data
            for path, data in sorted((self.changes | later.changes).items())
            if data != (before.store[path].text.raw if path in files else None)
        }
        return Patch(changes, {old: new for new, old in sorted(origins.items()) if old != new})


def of(project: Project, fixes: Iterable[Fix]) -> Patch:
    """Fixes that do not clash, and to which there is no objection, applied together."""
    edits: dict[str, set[tuple[int, int, str]]] = {}
    changes: dict[str, bytes | None] = {}
    renames: dict[str, str] = {}
    for fix in fixes:
        for edit in fix.edits:
            edits.setdefault(edit.path, set()).add(edit[1:])
        renames.update(fix.renames)
        changes.update((path, text.encode()) for path, text in fix.new_files)
    for path, spans in edits.items():
        changes[path] = project.store[path].text.edited(spans)
    for old, new in renames.items():
        changes[new] = changes.get(old, project.store[old].text.raw)
        changes[old] = None
    return Patch(changes, renames)


def applied(project: Project, patch: Patch) -> Project:
    return variant(project, project.snapshot.overlay(patch.changes, patch.renames.items()))


def encoded(project: Project, texts: Texts) -> dict[str, bytes | None]:
    """A file keeps its encoding, its line ends and its passwords. Else this raises `UserError`."""
    masks = {mask: d.path for d in project.documents for mask in _masks(d)}
    changes: dict[str, bytes | None] = dict.fromkeys(sorted(texts))
    for path, text in texts.items():
        old = project.store.get(path) or parsed("")
        new = _unmasked(old, text or "")
        for mask in (m for m in masks if new.count(m) > old.text.unmasked.count(m)):
            raise UserError(f"{masks[mask]} {_HAS_PASSWORD}")
        if text is not None:
            changes[path] = old.text.edited([(0, len(old.content), new)])
    return changes


def touch(project: Project, path: str) -> Edit:
    """Stands in for any edit, to ask whether a file may be changed."""
    end = len(document.content) if (document := project.store.get(path)) else 0
    return Edit(path, end, end, "\n")


def completed(project: Project, fix: Fix) -> Fix:
    """The same fix at real paths, and with the references to a renamed file following it."""
    fix = _at_real_paths(project, fix)
    following = dict(_following(project, fix)) if fix.renames else {}
    if not following:
        return fix
    links = tuple((edit.path, new) for edit, new in following.items())
    return fix._replace(edits=(*fix.edits, *following), links=fix.links + links, corrects=True)


def _following(project: Project, fix: Fix) -> Iterator[tuple[Edit, str]]:
    renames = dict(fix.renames)
    for document in project.documents:
        if any(paths.name(old) in document.content for old in renames):
            for target in mentions.targets(project, document):
                if target.path in renames and target.written.endswith(paths.name(target.path)):
                    folder = paths.parent(document.path)
                    text = mentions.rewritten(target, renames[target.path], folder)
                    yield Edit(document.path, *target.span, text), renames[target.path]


def _at_real_paths(project: Project, fix: Fix) -> Fix:
    def real(path: str) -> str:
        folder = project.snapshot.resolve(paths.parent(path))
        return path if folder is None else paths.join(folder, paths.name(path))

    return fix._replace(
        edits=tuple(e._replace(path=project.snapshot.resolve(e.path) or e.path) for e in fix.edits),
        renames=tuple((real(old), real(new)) for old, new in fix.renames),
        new_files=tuple({real(path): text for path, text in fix.new_files}.items()),
        moves_to=tuple(project.snapshot.resolve(path) or path for path in fix.moves_to),
    )


def existing(fix: Fix) -> list[str]:
    return list(dict.fromkeys([*(e.path for e in fix.edits), *(old for old, _ in fix.renames)]))


def created(fix: Fix) -> list[str]:
    return [*(new for _, new in fix.renames), *(path for path, _ in fix.new_files)]


class Claimed:
    """What the fixes of one round touch. A fix that touches the same must wait for the next."""

    def __init__(self) -> None:
        self._whole: set[str] = set()  # renamed or created
        self._edits: dict[str, list[Edit]] = {}

    def take(self, fix: Fix) -> bool:
        whole = {*(old for old, _ in fix.renames), *map(paths.folded, created(fix))}
        if not self._whole.isdisjoint((*whole, *existing(fix))) or whole & self._edits.keys():
            return False
        for edit in fix.edits:
            others = self._edits.get(edit.path, [])
            at = bisect.bisect(others, edit)  # they do not overlap, so only a neighbour can clash
            near = others[max(at - 1, 0) : at + 1]
            if any(edit.start <= other.end and other.start <= edit.end for other in near):
                return False
        self._whole |= whole
        for edit in fix.edits:
            bisect.insort(self._edits.setdefault(edit.path, []), edit)
        return True


def objections(project: Project, fix: Fix, obstacle: Obstacle | None = None) -> Iterator[str]:
    """Why a fix must not be written, whatever its effect on the agents."""
    for path in existing(fix):
        if cause := _against_changing(project, fix, path) or _against_any(project, path, obstacle):
            yield f"{path} {cause}"
    for path in created(fix):
        if cause := _against_creating(project, fix, path) or _against_any(project, path, obstacle):
            yield f"{path} {cause}"


def _against_any(project: Project, path: str, obstacle: Obstacle | None) -> str:
    if project.is_ignored(path):
        return "is in .agentdietignore"
    tree = project.snapshot.tree
    is_tracked = path in tree.files and path not in tree.untracked
    if project.snapshot.is_ignored(path) and not is_tracked:
        return "is ignored by git"
    if generator := generation.of(project.store).writer_of(path):
        return f"is written by {generator.title}, which would undo the change"
    return obstacle(path) if obstacle else ""


def _against_changing(project: Project, fix: Fix, path: str) -> str:
    snapshot = project.snapshot
    document = project.store.get(path)
    if path in snapshot.tree.links:
        return "is a symlink"
    if document is None or document.path != path:
        return project.store.unreadable.get(path, "is not a file of the repository")
    if path in fix.moves_to and path in snapshot.tree.untracked:
        return "is not tracked by git, so other clones would lose the text; `git add` it first"
    if would_show_credential(document):
        return "holds a credential, which a diff would show"
    if generated.is_generated(project.store, document):
        return "is marked as generated"
    if path in dict(fix.renames):
        for link in sorted(snapshot.tree.links):
            if snapshot.resolve(link) == path:
                return f"is the target of the symlink {link}"
    if _touches_password(document, fix):
        return _HAS_PASSWORD
    return _against_edits(document, sorted({edit for edit in fix.edits if edit.path == path}))


def would_show_credential(document: Document) -> bool:
    """A password that may be a sample gets stars in a patch, unless the patch must be binary."""
    text = document.text
    return any(
        each.is_certain or text.encoding != UTF_8 or b"\0" in text.raw for each in text.credentials
    )


def _touches_password(document: Document, fix: Fix) -> bool:
    """Edits are made from masked text, in which any two passwords of one length look the same."""
    written = [*(edit.text for edit in fix.edits), *(text for _, text in fix.new_files)]
    return any(mask in text for mask in _masks(document) for text in written) or any(
        edit.path == document.path and edit.start < each.end and each.start < edit.end
        for each in document.text.credentials
        for edit in fix.edits
    )


def _masks(document: Document) -> list[str]:
    """The stars for each password, after a bit of its address. What follows may not be copied."""
    found = document.text.credentials
    return [document.content[max(each.start - len("://:"), 0) : each.end] for each in found]


def _unmasked(old: Document, text: str) -> str:
    """A file's new text, with its passwords put back. Their lines must all be there, in order."""
    if not old.text.credentials:
        return text
    both = list(zip(old.content.split("\n"), old.text.unmasked.split("\n"), strict=True))
    masked = {shown for shown, real in both if shown != real}
    lines, originals = text.split("\n"), [pair for pair in both if pair[0] in masked]
    if [line for line in lines if line in masked] != [shown for shown, _ in originals]:
        raise UserError(f"{old.path} {_HAS_PASSWORD}")
    return "\n".join(originals.pop(0)[1] if line in masked else line for line in lines)


def _against_edits(document: Document, edits: list[Edit]) -> str:
    if any(generated.is_managed(document, edit.start, edit.end) for edit in edits):
        return "has that text between the marks of a tool that writes it"
    if any(first.end > second.start for first, second in pairwise(edits)):
        return "would get edits that overlap"
    try:
        if edits and document.text.edited(edit[1:] for edit in edits) == document.text.raw:
            return "would not change"
    except Unreadable as error:
        return str(error)
    return ""


def _against_creating(project: Project, fix: Fix, path: str) -> str:
    tree = project.snapshot.tree
    above = paths.lineage(paths.parent(path))
    if paths.is_outside(path) or project.snapshot.resolve(paths.parent(path)) is None:
        return "would be outside the repository"
    if tree.submodules.intersection(above) or ".git" in paths.folded(path).split("/"):
        return "would be in another repository, or in git's own folder"
    # On a disk that ignores letter case, another spelling is the same file.
    namesakes = (p for p in project.snapshot.named(paths.name(path)) if p not in dict(fix.renames))
    if any(paths.folded(other) == paths.folded(path) for other in namesakes):
        return "already exists"
    if blocker := next((folder for folder in above if folder in tree.files), None):
        return f"cannot be created, because {blocker} is a file"
    return ""
