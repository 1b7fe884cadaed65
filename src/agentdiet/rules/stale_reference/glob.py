from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agentdiet.agents import headers
from agentdiet.agents.model import Tier
from agentdiet.common import globs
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


class Dead(NamedTuple):
    document: Document
    key: str
    written: str
    anchored: str
    is_all: bool  # no glob of the rule matches


def observe(project: Project) -> Iterator[Observation]:
    dead = [found for document in project.documents for found in _dead(project, document)]
    # A rule that also waits for files of some kind, anywhere, was written for any project.
    general = {found.document for found in dead if found.anchored.startswith("**/")}
    for found in dead:
        gone = deleted_paths(project).matched(found.anchored)
        folder = globs.fixed_folder(found.anchored)
        is_lost = bool(folder) and not project.snapshot.exists(folder)
        moved = next(ending_in(project.snapshot, folder, any_case=True), "") if is_lost else ""
        is_astray = is_lost and bool(moved or found.document not in general)
        is_any_of_a_kind = not found.written.rpartition(".")[0].strip("*/")
        signals = Signals(
            borrowed=is_sample(found.document.path),
            transient=bool(gone and gone.comes_and_goes),
            was_true=bool(gone) and (found.is_all or is_lost) and not is_any_of_a_kind,
            broken=found.is_all and (is_astray or _is_malformed(found.written)),
            absent=found.is_all,
        )
        describe = partial(_finding, project, found, folder, moved)
        yield Observation(found.document, _span(found), signals, describe)


def _finding(project: Project, found: Dead, folder: str, moved: str) -> Finding:
    history = deleted_paths(project)
    gone = history.matched(found.anchored)
    effect = ", so this rule is never attached" if found.is_all else ""
    proof = f" {gone.path} was {fate(gone, history.new_path(gone))}." if gone else ""
    return Finding(
        found.document.place(_span(found)),
        f"`{found.written}` matches no file{effect}.{proof}",
        f"Did you mean {moved}/?" if moved else "Correct the glob, or remove it.",
        found.written,
        suggestion=_in_folder(found, folder, moved),
    )


def _dead(project: Project, document: Document) -> Iterator[Dead]:
    loads = project.readers[document.path]
    scopes = [load.scope for load in loads if load.scope.key and not load.via]
    if not scopes or any(
        load.tier is Tier.ALWAYS and load.spans and load.agent in project.in_use for load in loads
    ):
        return
    scope = scopes[0]
    written = [p for p in headers.patterns(document, scope.key) if p[0] != "!"][:MAX_PER_FILE]
    anchored = {
        pattern: headers.anchored(scope.folder, scope.key, [pattern], "/" not in pattern).globs[0]
        for pattern in written
    }
    # Agents anchor globs differently. One that works for any of them is not stale.
    as_read = {glob for each in scopes for glob in each.globs[:MAX_PER_FILE]}
    dead = {
        pattern: glob
        for pattern, glob in anchored.items()
        if not any(
            _is_live(project.snapshot, g)
            for g in (glob, *(g for g in as_read if g.endswith(pattern)))
        )
    }
    for pattern, glob in dead.items():
        yield Dead(document, scope.key, pattern, glob, len(dead) == len(anchored))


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


def _in_folder(found: Dead, old: str, new: str) -> Fix | None:
    span, start = _span(found), f"{found.written}/".startswith(f"{old}/")
    if not (new and span and start) or found.document.content[slice(*span)] != found.written:
        return None
    return replacement(found.document, span, new + found.written.removeprefix(old))


def _span(found: Dead) -> Span | None:
    whole = found.document.front.span_of(found.key)
    at = found.document.content.find(found.written, *whole) if whole else -1
    return Span(at, at + len(found.written)) if at >= 0 else whole


RULE = by_table(
    "stale-reference/glob",
    "A rule's glob matches no file.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
