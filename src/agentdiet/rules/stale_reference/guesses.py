"""The real path that a missing one was most likely meant to be."""

import itertools
import re
from collections import Counter

from agentdiet.common import paths, wording
from agentdiet.documents.markdown import Block
from agentdiet.mentions.path_mentions import Form, Mention
from agentdiet.mentions.resolver import OMITTED_SUFFIXES, Resolver, ending_in, recased
from agentdiet.rules.stale_reference.neighbours import lists
from agentdiet.snapshot.view import Snapshot

MAX_SIBLINGS = 500
MAX_SEPARATORS = 3
_SEPARATOR = r"(?<=[a-zA-Z\d])[-_.](?=[a-zA-Z\d].*[./])"


def respelt(snapshot: Snapshot, tail: str, candidates: list[str]) -> str:
    """The real path that is a candidate but for letter case, or has other separators."""
    *parts, last = re.split(_SEPARATOR, tail)
    choices = itertools.product("-_.", repeat=len(parts)) if len(parts) <= MAX_SEPARATORS else ()
    variants = ("".join(map(str.__add__, parts, marks)) + last for marks in choices)
    others = (path for one in variants if one != tail for path in ending_in(snapshot, one))
    return recased(snapshot, tail, candidates) or next(others, "")


def module_elsewhere(snapshot: Snapshot, tail: str, candidates: list[str]) -> str:
    """The one file of an imported module's name, in another folder below the import's start."""
    tops = {path.removesuffix(tail.partition("/")[2]) for path in candidates}
    named = (p for end in OMITTED_SUFFIXES[:6] for p in snapshot.named(paths.name(tail) + end))
    found = [path for path in named if path.startswith(tuple(tops))]
    return found[0] if len(found) == 1 else ""


def folder_of_list(resolver: Resolver, mention: Mention) -> str:
    """The folder of the like files that open the other entries of a list, if most are there."""
    entries = resolver.cached(_entries).get(_kind_of_entry(resolver, mention), {})
    folders = Counter(paths.parent(path) for path in entries.values() if path)
    is_most = folders.total() >= 2 * max(1, len(entries) - folders.total())
    return next(iter(folders)) if mention in entries and is_most and len(folders) == 1 else ""


def _entries(resolver: Resolver) -> dict[object, dict[Mention, str | None]]:
    found: dict[object, dict[Mention, str | None]] = {}
    for mention, path in resolver.found.items():
        start = mention.block.start
        opening = resolver.document.content[start : min(mention.span.start, start + 8)]
        is_name = (mention.has_suffix or mention.is_folder) and "/" not in mention.path
        is_name = is_name and mention.form in (Form.CODE, Form.PROSE) and not mention.block.is_code
        if is_name and not opening.strip("-*+|` ") and (kind := _kind_of_entry(resolver, mention)):
            found.setdefault(kind, {})[mention] = path
    return found


def _kind_of_entry(resolver: Resolver, mention: Mention) -> tuple[Block, Block | None, str] | None:
    first = resolver.document.cached(lists).get(mention.block)
    return (first, mention.block.lead, paths.suffix(mention.path)) if first else None


def one_slip_from(snapshot: Snapshot, tail: str, is_link: bool, *candidates: str) -> str:
    name = paths.name(tail)
    namesakes = [path for path in snapshot.named(name) if paths.name(path) == name]
    return (
        _sibling(snapshot, name, candidates)
        or (_meant_by_link(snapshot, tail, namesakes) if is_link else "")
        or _below_same_top(tail, namesakes, candidates)
    )


def _sibling(snapshot: Snapshot, name: str, candidates: tuple[str, ...]) -> str:
    for folder in filter(snapshot.is_folder, map(paths.parent, candidates)):
        inside = snapshot.tree.below(folder)[:MAX_SIBLINGS]
        siblings = [paths.name(path) for path in inside if paths.parent(path) == folder]
        if "." in name[1:] and snapshot.is_folder(package := paths.join(folder, paths.stem(name))):
            return f"{package}/"  # a module that has grown into a package
        same_stem = next((s for s in siblings if paths.stem(s) == paths.stem(name)), None)
        # Numbered files look alike without being meant for each other.
        alike = (s for s in siblings if s[:1] == name[:1] and _digits(s) == _digits(name))
        if found := same_stem or wording.nearest(name, alike, cutoff=0.93):
            return paths.join(folder, found)
    return ""


def _meant_by_link(snapshot: Snapshot, tail: str, namesakes: list[str]) -> str:
    """An editor may have written it from a workspace above the repository."""
    parts = tail.split("/")
    shorter = ("/".join(parts[start:]) for start in range(1, len(parts) - 1))
    return next(filter(snapshot.is_file, shorter), namesakes[0] if len(namesakes) == 1 else "")


def _below_same_top(tail: str, namesakes: list[str], candidates: tuple[str, ...]) -> str:
    tops = {path[: len(path) - len(tail)] + tail.partition("/")[0] for path in candidates}
    below = [path for path in namesakes if any(paths.is_within(path, top) for top in tops)]
    if len(below) == 1 and len(namesakes) <= 2 and "." in paths.name(tail):  # README.md says little
        return below[0]
    others = (path for path in below[:MAX_SIBLINGS] if path.count("/") != tail.count("/"))
    return wording.nearest(tail, others, cutoff=0.9) or ""


def _digits(name: str) -> str:
    return "".join(filter(str.isdigit, name))
