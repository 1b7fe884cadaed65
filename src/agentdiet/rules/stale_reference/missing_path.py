"""The facts about one mention that leads nowhere, and the real path that it may have meant."""

import itertools
import re
from collections import Counter
from functools import cached_property

from agentdiet.common import globs, paths, wording
from agentdiet.common.caching import Memo
from agentdiet.documents.markdown import Block
from agentdiet.documents.store import AGENT_FOLDERS
from agentdiet.mentions.path_mentions import Form, Mention, is_placeholder
from agentdiet.mentions.qualifiers import Qualifier, qualifiers
from agentdiet.mentions.resolver import (
    OMITTED_SUFFIXES,
    Resolver,
    ending_in,
    is_pattern,
    recased,
    without_climb,
)
from agentdiet.rules.stale_reference.deleted_paths import DeletedPath, DeletedPaths
from agentdiet.rules.stale_reference.neighbours import lists
from agentdiet.snapshot.view import Presence, Snapshot

# Made by a build or a run, whether or not a .gitignore says so.
_GENERATED = frozenset({
    "node_modules", "vendor", "dist", "build", "target", "out", "output", "coverage", "tmp", "temp",
    "logs", "generated", "obj", ".git", ".venv", "venv", ".next", ".cache", "__pycache__",
})  # fmt: skip
# That one of these folders exists does not show that a path is about this repository.
IN_ANY_PROJECT = AGENT_FOLDERS | {
    "src", "lib", "app", "apps", "packages", "internal", "pkg", "cmd", "test", "tests", "spec",
    "docs", "scripts", "bin", "config", "public", "assets", "resources", "components", "utils",
    "api", "main", "java", "data", "tools", "examples", ".github", "workflows", "skills", "rules",
}  # fmt: skip
_PARTS_SOUGHT = 3  # of a path's end: code often starts it from another folder
_TEMPLATES = (".example", ".sample", ".dist", ".template", ".tmpl", ".in", ".j2", ".eex", ".erb")
# Each person has their own, and ignores it in their own git settings.
_PERSONAL = r"(?:^|/)\.env(?:\.(?!example|sample)\w+)?$|\.local(?:\.\w+)?$"
_AGENT_SETTINGS = r"\.\w+/[^/]+\.(?:json|toml|ya?ml)"
MAX_SIBLINGS = 500
MAX_SEPARATORS = 3
_SEPARATOR = r"(?<=[a-zA-Z\d])[-_.](?=[a-zA-Z\d].*[./])"


class MissingPath(Memo):
    def __init__(self, resolver: Resolver, mention: Mention, history: DeletedPaths) -> None:
        self.resolver, self.mention, self.history = resolver, mention, history
        self.document, self.scope = resolver.document, resolver.scope
        self.snapshot = resolver.snapshot
        self.tail = without_climb(mention.path)
        self.is_link = mention.form is Form.LINK
        self.has_slash = "/" in self.tail
        self.is_path_like = mention.has_suffix or mention.is_folder

    @cached_property
    def qualifiers(self) -> Qualifier:
        return qualifiers(self.document, self.mention.span, self.mention.block)

    @cached_property
    def candidates(self) -> list[str]:
        """Each path that a reader could take the mention for."""
        named = (paths.join(f, self.tail) for f in self.scope.named_folders(self.mention.block))
        found = [*self.resolver.candidates(self.mention), *named]
        if self.mention.form is Form.TREE and self.has_slash:  # its top is often the project's name
            found += self.resolver.candidates(self.mention._replace(path=self._below_top))
        return [path for path in found if not paths.is_outside(path)]

    @property
    def _below_top(self) -> str:
        return self.tail.partition("/")[2]

    @cached_property
    def deleted(self) -> DeletedPath | None:
        """The path that was most likely meant: a candidate, or else one with the same end."""
        mention = self.mention
        is_route = mention.written[0] == "/" and not self.is_path_like
        is_name = self.is_path_like or self.has_slash or self.tail[0] == "."
        if not self.is_link and (is_route or not is_name):
            return None
        found = [path for tail in self._tails() for path in self.history.ending_in(tail)]
        found = [path for path in found if path.is_folder or not mention.is_folder]
        return next(filter(self._is_candidate, found), None) or self._in_scope(found)

    def _tails(self) -> list[str]:
        form = self.mention.form
        if form is Form.ALIAS:
            return [path + end for path in self.candidates[:2] for end in ("", *OMITTED_SUFFIXES)]
        return [self.tail, *([self._below_top] * (form is Form.TREE and self.has_slash))]

    def _in_scope(self, found: list[DeletedPath]) -> DeletedPath | None:
        mention = self.mention
        if not (found and self.is_path_like) or mention.written[0] == "/":
            return None
        folders = self.scope.named_folders(mention.block.lead or mention.block) or [self.scope.home]
        near = (each for each in found if any(paths.is_within(each.path, f) for f in folders))
        if mention.form is Form.TREE:  # without its top, a diagram's path says too little
            near = (each for each in near if each in self.history.ending_in(self.tail))
        return next(near, None)

    @property
    def was_here(self) -> bool:
        """Whether the repository once had this very path, and not only one with the same end."""
        return self.deleted is not None and self._is_candidate(self.deleted)

    def _is_candidate(self, deleted: DeletedPath) -> bool:
        if is_pattern(self.tail):
            return any(globs.matches(candidate, deleted.path) for candidate in self.candidates)
        is_alias = self.mention.form is Form.ALIAS
        return is_alias or paths.composed(deleted.path) in map(paths.composed, self.candidates)

    @property
    def is_common_name(self) -> bool:
        """Several folders had it, as with spec.md, or it was one of a skill's own templates."""
        commits = [path.commit for path in self.history.ending_in(self.tail)]
        folder = self.deleted.path.removesuffix(self.tail) if self.deleted else ""
        return len(commits) > min(2, len(set(commits))) or bool(re.search("skills/.+/", folder))

    @property
    def follows_ignored_folder(self) -> bool:
        """As in "each run in `.runs/` has a `plan.json`"."""
        block, start = self.mention.block, self.mention.span.start
        earlier = (m for m in self.resolver.mentions if m.block is block and m.span.start < start)
        return any(m.is_folder and self.snapshot.is_ignored(m.path) for m in earlier)

    @property
    def is_made_up(self) -> bool:
        """A slot, a build's output, or an agent's optional settings."""
        is_slot = is_placeholder(self.tail) or not _GENERATED.isdisjoint(self.tail.split("/"))
        is_settings = re.fullmatch(_AGENT_SETTINGS, self.tail) and not self.guess
        return bool(is_settings) or (is_slot and not (self.respelt or self.was_here))

    @property
    def is_unseen(self) -> bool:
        """By some reading it is git-ignored, made from a template, in a submodule or outside."""
        snapshot, tail = self.snapshot, self.tail
        if paths.is_outside(self.resolver.candidates(self.mention)[0]) or re.search(
            _PERSONAL, tail
        ):
            return True
        if any(snapshot.is_file(path + end) for path in self.candidates for end in _TEMPLATES):
            return True
        in_packages = (
            paths.join(folder, tail)
            for folder in self.resolver.ignoring_folders
            if self.has_slash and snapshot.is_folder(paths.join(folder, paths.parent(tail)))
        )
        readings = [*self.candidates, *in_packages, *([self.deleted.path] if self.deleted else [])]
        readings += [paths.join(self.listed_folder, tail)] * bool(self.listed_folder)
        return any(snapshot.presence(p.replace("*", "x")) is Presence.UNKNOWN for p in readings)

    @cached_property
    def spellings_in_code(self) -> list[str]:
        """What the source would hold if it made this path when it runs, or imported it so.

        A tracked file or a folder of code that went is gone, whatever still names it.
        """
        gone = self.deleted
        if self.is_recased or (gone and gone.held_code):
            return []
        if is_pattern(self.tail):
            folder = globs.fixed_folder(self.tail)
            return [folder] * (folder not in IN_ANY_PROJECT and not self.snapshot.exists(folder))
        return [] if gone and not (gone.is_folder and gone.commit) else self._spellings()

    def _spellings(self) -> list[str]:
        if self.mention.form is Form.ALIAS or not (self.has_slash or self.is_link):
            return [self.mention.written] * (self.tail not in IN_ANY_PROJECT)
        is_in_absent_folder = not self.deleted and self.depth < self.tail.count("/")
        named = [self.tail, *[paths.parent(self.tail)] * is_in_absent_folder]
        return ["/".join(path.split("/")[-_PARTS_SOUGHT:]) for path in named if "/" in path]

    @cached_property
    def respelt(self) -> str:
        """The real path, if it differs only in letter case or in separators."""
        is_name = self.is_link or self.has_slash or self.mention.has_suffix
        is_name = is_name and self.mention.form not in (Form.WORD, Form.ALIAS)
        return _respelt(self.snapshot, self.tail, self.candidates) if is_name else ""

    @property
    def is_recased(self) -> bool:
        return paths.folded(f"/{self.respelt}").endswith(paths.folded(f"/{self.tail}"))

    @cached_property
    def listed_folder(self) -> str:
        """For a name alone, the one folder that has the other files of its list."""
        return "" if self.has_slash else _folder_of_list(self.resolver, self.mention)

    @cached_property
    def depth(self) -> int:
        """How many of its leading folders exist, from the best base."""
        count = self.tail.count("/")
        steps = (paths.lineage(path)[-count - 1 : -1] for path in self.candidates)
        return max((sum(map(self.snapshot.is_folder, filter(None, s))) for s in steps), default=0)

    @cached_property
    def guess(self) -> str:
        """A real path that is one slip away: in its suffix, its spelling or its folder."""
        if self.mention.form is Form.ALIAS:
            return _module_elsewhere(self.snapshot, self.tail, self.candidates)
        given = (self.tail, self.is_link, *self.candidates)
        return self.respelt or self.snapshot.remembered(_one_slip_from, *given)


def _respelt(snapshot: Snapshot, tail: str, candidates: list[str]) -> str:
    """The real path that is a candidate but for letter case, or has other separators."""
    *parts, last = re.split(_SEPARATOR, tail)
    choices = itertools.product("-_.", repeat=len(parts)) if len(parts) <= MAX_SEPARATORS else ()
    variants = ("".join(map(str.__add__, parts, marks)) + last for marks in choices)
    others = (path for one in variants if one != tail for path in ending_in(snapshot, one))
    return recased(snapshot, tail, candidates) or next(others, "")


def _module_elsewhere(snapshot: Snapshot, tail: str, candidates: list[str]) -> str:
    """The one file of an imported module's name, in another folder below the import's start."""
    tops = {path.removesuffix(tail.partition("/")[2]) for path in candidates}
    named = (p for end in OMITTED_SUFFIXES[:6] for p in snapshot.named(paths.name(tail) + end))
    found = [path for path in named if path.startswith(tuple(tops))]
    return found[0] if len(found) == 1 else ""


def _folder_of_list(resolver: Resolver, mention: Mention) -> str:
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


def _one_slip_from(snapshot: Snapshot, tail: str, is_link: bool, *candidates: str) -> str:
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
