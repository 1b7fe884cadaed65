from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agentdiet.agents import headers
from agentdiet.agents.model import Scope, Tier
from agentdiet.common import globs, paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import is_sample
from agentdiet.findings import Finding, Fix
from agentdiet.mentions.resolver import ending_in, first_match
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import replacement
from agentdiet.rules.stale_reference.deleted_paths import deleted_paths, fate
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.view import Presence, Snapshot

WHAT = """
Finds a rule whose `globs`, `paths` or `applyTo` match no file. That is a warning when the glob is
malformed, its folder is gone or lies elsewhere, or history shows that it matched once. A glob for a
kind of file that the repository does not have yet is `info`, and is left alone if another of the
rule's globs matches. A folder that each release empties is not stale.
"""
WHY = "The agent never loads the rule, and gives no warning."
_RULE_FILE = "---\nglobs: server/handlers/**/*.py\nalwaysApply: false\n---\nValidate input.\n"
EXAMPLE = Example(
    {".cursor/rules/api.mdc": _RULE_FILE, "services/server/handlers/orders.py": ""},
    corrected={".cursor/rules/api.mdc": _RULE_FILE.replace("server/", "services/server/")},
)

MAX_PER_FILE = 50


class DeadGlob(NamedTuple):
    document: Document
    span: Span | None
    written: str
    anchored: str
    is_all: bool  # no glob of the rule matches


def observe(project: Project) -> Iterator[Observation]:
    for document in project.documents:
        dead = _dead(project, document)
        # A rule that also waits for files of some kind, anywhere, was written for any project.
        is_general = any(found.anchored.startswith("**/") for found in dead)
        for found in dead:
            describe = partial(_finding, project, found)
            yield Observation(document, found.span, _signals(project, found, is_general), describe)


def _signals(project: Project, found: DeadGlob, is_general: bool) -> Signals:
    gone = deleted_paths(project).matched(found.anchored)
    lost, moved = _lost_folder(project.snapshot, found.anchored)
    is_astray = bool(moved or (lost and not is_general))
    is_any_of_a_kind = not found.written.rpartition(".")[0].strip("*/")
    return Signals(
        borrowed=is_sample(found.document.path),
        transient=bool(gone and gone.comes_and_goes),
        was_true=bool(gone and (found.is_all or lost)) and not is_any_of_a_kind,
        broken=found.is_all and (is_astray or _is_malformed(found.written)),
        absent=found.is_all,
    )


def _lost_folder(snapshot: Snapshot, glob: str) -> tuple[str, str]:
    """A glob's folder if that is not there, and one that ends in the same way."""
    folder = globs.fixed_folder(glob)
    if snapshot.exists(folder):
        return "", ""
    return folder, next(ending_in(snapshot, folder, any_case=True), "")


def _finding(project: Project, found: DeadGlob) -> Finding:
    history, (lost, moved) = deleted_paths(project), _lost_folder(project.snapshot, found.anchored)
    gone = history.matched(found.anchored)
    effect = ", so this rule is never attached" if found.is_all else ""
    proof = f" {gone.path} was {fate(gone, history.new_path(gone))}." if gone else ""
    return Finding(
        found.document.place(found.span),
        f"`{found.written}` matches no file{effect}.{proof}",
        f"Did you mean {moved}/?" if moved else "Correct the glob, or remove it.",
        found.written,
        suggestion=_in_folder(found, lost, moved),
    )


def _dead(project: Project, document: Document) -> list[DeadGlob]:
    loads = project.readers[document.path]
    scopes = [load.scope for load in loads if load.scope.key and not load.via]
    always = (load.agent for load in loads if load.tier is Tier.ALWAYS and load.spans)
    if not scopes or any(agent in project.in_use for agent in always):
        return []
    given = (document, scopes)
    return project.snapshot.latest(
        (_dead, document.path), given, lambda: _unmatched(project.snapshot, *given)
    )


def _unmatched(snapshot: Snapshot, document: Document, scopes: list[Scope]) -> list[DeadGlob]:
    folder, key = scopes[0].folder, scopes[0].key
    written = [p for p in headers.patterns(document, key) if p[0] != "!"][:MAX_PER_FILE]
    anchored = {p: headers.anchored(folder, key, [p], "/" not in p).globs[0] for p in written}
    dead = [p for p in anchored if not _works(snapshot, p, anchored[p], scopes)]
    is_all = len(dead) == len(anchored)
    return [DeadGlob(document, _span(document, key, p), p, anchored[p], is_all) for p in dead]


def _works(snapshot: Snapshot, written: str, anchored: str, scopes: list[Scope]) -> bool:
    """Agents anchor globs differently. One that works for any of them is not stale."""
    as_read = {g for each in scopes for g in each.globs[:MAX_PER_FILE] if g.endswith(written)}
    return any(_is_live(snapshot, glob) for glob in (anchored, *as_read))


def _is_live(snapshot: Snapshot, glob: str) -> bool:
    folder = globs.fixed_folder(glob)
    is_linked = snapshot.resolve(folder) != folder
    if next(snapshot.glob(glob), None) if is_linked else first_match(snapshot, glob):
        return True
    plain = globs.expand_braces(glob)
    samples = (each.replace("**/", "").replace("*", "x") for each in plain or ())
    return plain is None or any(snapshot.presence(path) is not Presence.NO for path in samples)


def _is_malformed(pattern: str) -> bool:
    return pattern.endswith(".") or "\\" in pattern or any(mark in pattern for mark in "'\"")


def _in_folder(found: DeadGlob, old: str, new: str) -> Fix | None:
    document, span, written, *_ = found
    is_plain = span and document.content[slice(*span)] == written and paths.is_within(written, old)
    return (
        replacement(document, span, new and new + written.removeprefix(old))
        if span and is_plain
        else None
    )


def _span(document: Document, key: str, written: str) -> Span | None:
    whole = document.front.span_of(key)
    at = document.content.find(written, *whole) if whole else -1
    return Span(at, at + len(written)) if at >= 0 else whole


RULE = by_table(
    "stale-reference/glob",
    "A rule's glob matches no file.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
