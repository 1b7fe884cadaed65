"""Finds what a mention means, trying each place that a reader would."""

import re
from collections.abc import Iterator
from functools import cached_property

from agentdiet.common import globs, paths
from agentdiet.common.caching import Memo
from agentdiet.documents.document import Document
from agentdiet.manifests import aliases
from agentdiet.mentions.path_mentions import ALIASES, Form, Mention, mentions
from agentdiet.mentions.scope import scope_of
from agentdiet.project import Project
from agentdiet.snapshot.view import Snapshot, Tree

OMITTED_SUFFIXES = (
    ".ts", ".tsx", ".js", ".jsx", ".mjs", ".py", ".rb", ".go", ".rs", ".cs", ".java", ".kt", ".php",
    ".vue", ".md", ".mdx", ".sh", ".json",
)  # fmt: skip


class Resolver(Memo):
    """For one instruction file.

    What is cached on it outlasts edits of other files. So that must not rest on their text, and
    a resolver must not keep its project alive.
    """

    def __init__(self, project: Project, document: Document) -> None:
        self.document, self.snapshot = document, project.snapshot
        self.ignoring_folders = project.store.holders(".gitignore")
        self.scope = scope = scope_of(project, document)
        self.home, self.bases = scope.home, scope.bases
        self.mentions = document.cached(mentions)
        self._aliased = {
            path: _imported(project, self.bases, path) or [".."]
            for path in document.cached(_aliased_paths)
        }
        given = (document, self.bases, scope.is_on_request, scope.skills_lock, self._aliased)
        self._cached = self.snapshot.latest((Resolver, document.path), given, dict)

    def bases_of(self, mention: Mention) -> list[str]:
        moved = [paths.join(base, to) for to in mention.folders for base in (self.home, "")]
        return list(dict.fromkeys([*moved, *self.bases])) if moved else self.bases

    def candidates(self, mention: Mention) -> list[str]:
        """The paths that the mention would be, if it started from each base."""
        if mention.form is Form.ALIAS:
            return self._aliased[mention.path]
        return [paths.join(base, mention.path) for base in self.bases_of(mention)]

    @cached_property
    def found(self) -> dict[Mention, str | None]:
        """Each mention with the path that it leads to, or one of them."""
        return self.cached(Resolver._find_all)

    def _find_all(self) -> dict[Mention, str | None]:
        return {m: self._find(m) or self._find_in_tree(m) for m in self.mentions}

    def _find(self, mention: Mention) -> str | None:
        if not mention.path:
            return self.document.path
        snapshot, tail = self.snapshot, without_climb(mention.path)
        if mention.form is Form.WORD:  # there are many, and a namesake anywhere will do
            return next(ending_in(snapshot, tail), None)
        candidates = self.candidates(mention)
        if mention.form is Form.ALIAS:
            candidates = [path + end for path in candidates for end in ("", *OMITTED_SUFFIXES)]
        if exact := next(filter(snapshot.exists, candidates), None):
            return exact
        # An import leaves the suffix out, so "utils/sort.util" may be a whole module's name.
        is_whole = mention.is_folder or tail.endswith(OMITTED_SUFFIXES)
        is_whole = is_whole or (mention.form is Form.LINK and mention.has_suffix)
        return snapshot.cached(_by_tail, tail, is_whole, self.home)

    def _find_in_tree(self, mention: Mention) -> str | None:
        """A diagram's top line is often the project's name, and it may leave levels out."""
        if mention.form is not Form.TREE or "/" not in mention.path:
            return None
        return self._find(mention._replace(path=mention.path.partition("/")[2]))


def _imported(project: Project, bases: list[str], path: str) -> list[str]:
    """Where an import may lead: through an alias, or into a top-level Python package."""
    if path.startswith(ALIASES):
        return aliases.expanded(project.store, bases, path)
    holders = project.store.holders(f"{path.partition('/')[0]}/__init__.py")
    tops = (top for top in holders if not project.snapshot.is_file(paths.join(top, "__init__.py")))
    return [paths.join(top, path) for top in tops]


def _aliased_paths(document: Document) -> set[str]:
    return {mention.path for mention in document.cached(mentions) if mention.form is Form.ALIAS}


def _by_tail(snapshot: Snapshot, tail: str, is_whole: bool, home: str) -> str | None:
    if is_pattern(tail):
        return first_match(snapshot, f"**/{tail}")
    suffixes = ("",) if is_whole else ("", *OMITTED_SUFFIXES)
    found = [path for suffix in suffixes for path in ending_in(snapshot, tail + suffix)]
    return min(found, key=lambda path: not paths.is_within(path, home), default=None)


def resolvers(project: Project) -> dict[str, Resolver]:
    return {document.path: Resolver(project, document) for document in project.documents}


def without_climb(path: str) -> str:
    while path.startswith("../"):
        path = path[3:]
    return path


def is_pattern(path: str) -> bool:
    """Square brackets are taken as written: they name routes in several web frameworks."""
    return "*" in path or "{" in path


def ending_in(snapshot: Snapshot, tail: str, any_case: bool = False) -> Iterator[str]:
    same = paths.folded if any_case else paths.composed
    ending = same(f"/{tail}")
    return (path for path in snapshot.named(paths.name(tail)) if same(f"/{path}").endswith(ending))


def recased(snapshot: Snapshot, tail: str, candidates: list[str]) -> str:
    """The real path that is one of the candidates but for letter case, or ""."""
    folded = set(map(paths.folded, candidates))
    found = ending_in(snapshot, tail, any_case=True)
    return next((path for path in found if paths.folded(path) in folded), "")


def first_match(snapshot: Snapshot, pattern: str) -> str | None:
    """A file that a pattern matches, or else a folder. Only likely paths meet the slow test."""
    return snapshot.remembered(_first_match, pattern)


def _first_match(snapshot: Snapshot, pattern: str) -> str | None:
    plain = globs.expand_braces(pattern) or ()
    return next((path for each in plain for path in _matches(snapshot.tree, each)), None)


def _matches(tree: Tree, pattern: str) -> Iterator[str]:
    parts = sorted(literals(pattern), key=len, reverse=True)[:3]
    if not all(part in tree.text for part in parts):
        return
    first, second, third = (*parts, "", "")[:3]
    for every in (tree.below(globs.fixed_folder(pattern)), tree.folders):
        likely = (path for path in every if first in path and second in path and third in path)
        for path in sorted(likely) if every is tree.folders else likely:
            if globs.compiled(pattern).fullmatch(path):
                yield path


def literals(pattern: str) -> list[str]:
    """Texts that every match holds. The pattern's braces are expanded."""
    return re.split(r"(?:\*\*/|[*?]|\[.*\]|\\.)+", pattern)
