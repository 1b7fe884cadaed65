"""The signals on one mention that leads nowhere. Most such mentions are no paths at all."""

import re
from functools import cached_property

from agentdiet import globs, identifiers, paths
from agentdiet.documents import generated
from agentdiet.documents.markdown import BlockKind
from agentdiet.documents.store import AGENT_FOLDERS
from agentdiet.mentions.path_mentions import Form, Mention, is_a_choice, is_placeholder
from agentdiet.mentions.qualifiers import Qualifier, is_quoted, qualifiers, qualifiers_around
from agentdiet.mentions.resolver import OMITTED_SUFFIXES, Resolver, is_pattern, without_climb
from agentdiet.rules.stale_reference import guesses
from agentdiet.rules.stale_reference.deleted_paths import DeletedPath, DeletedPaths
from agentdiet.rules.stale_reference.neighbours import Neighbours, is_beside_absent_folder
from agentdiet.rules.verdicts import Signals
from agentdiet.snapshot import Presence

# Made by a build or a run, whether or not a .gitignore says so.
_GENERATED = frozenset({
    "node_modules", "vendor", "dist", "build", "target", "out", "output", "coverage", "tmp", "temp",
    "logs", "generated", "obj", ".git", ".venv", "venv", ".next", ".cache", "__pycache__",
})  # fmt: skip
# That one of these folders exists does not show that a path is about this repository.
_IN_ANY_PROJECT = AGENT_FOLDERS | {
    "src", "lib", "app", "apps", "packages", "internal", "pkg", "cmd", "test", "tests", "spec",
    "docs", "scripts", "bin", "config", "public", "assets", "resources", "components", "utils",
    "api", "main", "java", "data", "tools", "examples", ".github", "workflows", "skills", "rules",
}  # fmt: skip
_DEEP = 3
_PARTS_SOUGHT = 3  # of a path's end: code often starts it from another folder
_TEMPLATES = (".example", ".sample", ".dist", ".template", ".tmpl", ".in", ".j2", ".eex", ".erb")
# Each person has their own, and ignores it in their own git settings.
_PERSONAL = re.compile(r"(?:^|/)\.env(?:\.(?!example|sample)\w+)?$|\.local(?:\.\w+)?$")
_AGENT_SETTINGS = re.compile(r"\.\w+/[^/]+\.(?:json|toml|ya?ml)")


class MissingPath:
    def __init__(self, resolver: Resolver, mention: Mention, history: DeletedPaths) -> None:
        self.resolver, self.mention, self.history = resolver, mention, history
        self.document, self.scope, self.snapshot = (
            resolver.document, resolver.scope, resolver.snapshot,
        )  # fmt: skip
        self.tail = without_climb(mention.path)
        self.is_link = mention.form is Form.LINK
        self.has_slash = "/" in self.tail
        self.is_path_like = mention.has_suffix or mention.is_folder

    def signals(self, was_written_first: bool, neighbours: Neighbours) -> Signals:
        """`was_written_first` says whether the text had the mention before the path was deleted."""
        mention, where = self.mention, (self.document, self.mention.span, self.mention.block)
        means_deleted = self._means_deleted(neighbours)
        found = self._by_present(neighbours)
        if means_deleted and was_written_first:
            found = found._replace(was_true=True)
        elif means_deleted and mention.form is not Form.WORD:
            is_sure = self.has_slash or (self.was_here and mention.has_suffix)
            found = found._replace(once_here=is_sure and not self.scope.is_on_request, absent=True)
        if not any(found):
            return found
        # A tool that writes general advice names a framework's folders, which may be empty here.
        is_stock = mention.is_folder and generated.is_managed(self.document, *mention.span)
        return found._replace(
            unseen=self._is_unseen,
            borrowed=self.scope.is_borrowed or is_stock,
            transient=bool(self.deleted and self.deleted.comes_and_goes),
            qualified=bool(qualifiers(*where)) or self._is_made_up,
            uncertain=found.uncertain or bool(qualifiers_around(*where)),
        )

    @cached_property
    def may_be_output(self) -> bool:
        said = qualifiers(self.document, self.mention.span, self.mention.block)
        return bool(said & (Qualifier.TO_BE_CREATED | Qualifier.CONDITIONAL))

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
        tails = [self.tail, *([self._below_top] * (mention.form is Form.TREE and self.has_slash))]
        if mention.form is Form.ALIAS:
            tails = [path + end for path in self.candidates[:2] for end in ("", *OMITTED_SUFFIXES)]
        found = [path for tail in tails for path in self.history.ending_in(tail)]
        found = [path for path in found if path.is_folder or not mention.is_folder]
        if not found or (exact := next(filter(self._is_candidate, found), None)):
            return exact if found else None
        folders = self.scope.named_folders(mention.block.lead or mention.block) or [self.scope.home]
        near = (each for each in found if any(paths.is_within(each.path, f) for f in folders))
        if mention.form is Form.TREE:  # without its top, a diagram's path says too little
            near = (each for each in near if each in self.history.ending_in(self.tail))
        return next(near, None) if self.is_path_like and mention.written[0] != "/" else None

    @property
    def was_here(self) -> bool:
        """Whether the repository once had this very path, and not only one with the same end."""
        return self.deleted is not None and self._is_candidate(self.deleted)

    def _is_candidate(self, deleted: DeletedPath) -> bool:
        if is_pattern(self.tail):
            return any(globs.matches(candidate, deleted.path) for candidate in self.candidates)
        is_alias = self.mention.form is Form.ALIAS
        return is_alias or paths.composed(deleted.path) in map(paths.composed, self.candidates)

    def _means_deleted(self, neighbours: Neighbours) -> bool:
        """A whole path can mean only one thing. A name alone may be any project's file."""
        # A pattern such as `*.test.js` speaks of a kind of file in any project.
        is_a_kind = re.match(r"[*/]+(?:\.|$)|\{|[^/]*\*\*", self.tail)
        if self.deleted is None or (is_pattern(self.tail) and is_a_kind):
            return False
        if self.was_here and (self.has_slash or self.is_link):
            return True
        is_for_any, block = self.scope.is_on_request, self.mention.block
        is_ours = neighbours.real >= max(1 + is_for_any, neighbours.missing)
        is_ours = is_ours or neighbours.in_list(block)[0] > 0
        is_placed = self.was_here or is_pattern(self.tail)
        if self._follows_ignored_folder or (is_placed and not is_for_any):
            return not self._follows_ignored_folder
        # From here on, which file is meant is itself a guess, and words may lower that.
        said = qualifiers(self.document, self.mention.span, block)
        is_any_name = said if is_for_any else said & (Qualifier.EXAMPLE | Qualifier.TO_BE_CREATED)
        is_vague = is_for_any and (
            self.mention.form is Form.WORD or not (self.has_slash or self.was_here)
        )
        if not is_ours or is_vague or (is_any_name and not self.has_slash):
            return False
        # A name that several folders had, such as spec.md, says nothing of one place.
        commits = [path.commit for path in self.history.ending_in(self.tail)]
        is_common = len(commits) > 2 or len(commits) > len(set(commits))
        is_payload = re.search("skills/.+/", self.deleted.path.removesuffix(self.tail))
        return self.was_here or not (is_common or is_payload)

    @property
    def _follows_ignored_folder(self) -> bool:
        """As in "each run in `.runs/` has a `plan.json`"."""
        block, start = self.mention.block, self.mention.span.start
        earlier = (m for m in self.resolver.mentions if m.block is block and m.span.start < start)
        return any(m.is_folder and self.snapshot.is_ignored(m.path) for m in earlier)

    def _by_present(self, neighbours: Neighbours) -> Signals:
        """What the files of today show."""
        mention = self.mention
        if mention.form is Form.WORD or is_pattern(self.tail):
            return Signals()
        if self.is_link:
            return Signals(broken=self._is_link_to_a_file)
        if mention.form is Form.ALIAS:
            return self._of_import(neighbours)
        if self.respelt:
            is_recased = self.has_slash and self.is_recased
            return Signals(broken=is_recased, near_miss=True, uncertain=self._may_be_another_file)
        if not self.has_slash:
            is_listed = bool(self.listed_folder)
            return Signals(among_real=is_listed, absent=is_listed)
        return self._by_neighbours(neighbours) if self._looks_like_a_path else Signals()

    @property
    def _is_link_to_a_file(self) -> bool:
        """Not to a route of a site, nor made up along with its folder, as `path/to/page.md` is."""
        mention, first = self.mention, self.mention.written[0]
        is_route = not (self.is_path_like or first == ".") or (first == "/" and not self._depth)
        is_example = Qualifier.EXAMPLE in qualifiers(self.document, mention.span, mention.block)
        is_anchored = self.has_slash and self._depth == self.tail.count("/")
        is_made_up = (self._is_made_up or is_example) and not is_anchored
        is_sample = re.search(r"[<>{}$]|\.\.\.|…", self.tail) or is_quoted(
            self.document, mention.block
        )
        return self.was_here or self.is_recased or not (is_route or is_made_up or is_sample)

    def _of_import(self, neighbours: Neighbours) -> Signals:
        """A sample may make a module up, but then no real one has its name."""
        is_ours = self.mention.block.is_code and bool(self.candidates) and neighbours.outnumber(2)
        is_for_any = self.scope.is_on_request
        return Signals(near_miss=is_ours and bool(self.guess), absent=is_ours, uncertain=is_for_any)

    @property
    def _may_be_another_file(self) -> bool:
        """For a name alone: in a skill, or where the text also has it as in `<id>/notes.md`."""
        after_a_folder = rf"[\w>}}]/{re.escape(self.tail)}\b"
        is_placed = bool(re.search(after_a_folder, self.document.content))
        return not self.has_slash and (self.scope.is_on_request or is_placed)

    @property
    def _looks_like_a_path(self) -> bool:
        """It starts in a real folder. Suffixes are in lower case, unlike `domain/port.Error`."""
        block, suffix = self.mention.block, paths.suffix(self.tail)
        is_data = block.is_code or block.kind is BlockKind.HTML
        is_known = suffix.islower() or suffix.lower() in self.snapshot.tree.suffixes
        is_shaped = (
            self.mention.is_folder or (self.mention.has_suffix and is_known) or self._is_deep
        )
        return bool(is_shaped and self._depth) and (self.mention.form is Form.TREE or not is_data)

    @property
    def _is_deep(self) -> bool:
        """Without a suffix or a closing slash, only real folders from the start show a path."""
        is_bare = self.mention.form is Form.CODE and self.mention.written[0].isalpha()
        return is_bare and "." not in self.tail and self._depth == self.tail.count("/") >= _DEEP

    def _by_neighbours(self, neighbours: Neighbours) -> Signals:
        """For a path that starts in a real folder."""
        mention, block, is_for_any = self.mention, self.mention.block, self.scope.is_on_request
        real, missing = neighbours.in_list(block)
        is_drawn = mention.form is Form.TREE
        is_plan = is_drawn and real < max(3, 3 * missing)
        if is_plan or is_beside_absent_folder(self.resolver, block, wholly=True):
            return Signals()
        is_ours = neighbours.vouch_for(block) and (not is_for_any or neighbours.outnumber(3))
        is_distinctive = not _IN_ANY_PROJECT.issuperset(self.tail.split("/")[: self._depth])
        is_misspelt = paths.stem(self.guess) != paths.stem(self.tail)
        if is_for_any:
            is_near, is_among = is_misspelt or is_ours or is_distinctive, False
        else:
            is_near = neighbours.real > 0 or neighbours.missing == 1
            is_among = (mention.has_suffix and (is_ours or is_distinctive)) or (
                is_ours and self._is_deep
            )
        # A heading is a label, "/docs/a.md" may be a page's address, and git keeps no empty folder.
        is_label = block.level > 0 or (mention.written[0] == "/" and not is_distinctive)
        is_empty = is_drawn and mention.is_folder and not self.guess
        return Signals(
            near_miss=bool(self.guess) and is_near,
            among_real=is_among or (is_ours and neighbours.real_siblings(block, self.tail) >= 2),
            absent=is_ours,
            uncertain=is_label or is_empty or is_a_choice(self.document, mention),
        )

    @property
    def _is_made_up(self) -> bool:
        """A slot, a build's output, or an agent's optional settings."""
        is_slot = is_placeholder(self.tail) or not _GENERATED.isdisjoint(self.tail.split("/"))
        is_settings = _AGENT_SETTINGS.fullmatch(self.tail) and not self.guess
        return bool(is_settings) or (is_slot and not (self.respelt or self.was_here))

    @property
    def _is_unseen(self) -> bool:
        """By some reading it is git-ignored, made from a template, in a submodule or outside."""
        snapshot, tail = self.snapshot, self.tail
        if paths.is_outside(self.resolver.candidates(self.mention)[0]) or _PERSONAL.search(tail):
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
        was_code = gone and any(identifiers.may_declare(file.path) for file in gone.files)
        if self.is_recased or was_code:
            return []
        if is_pattern(self.tail):
            folder = globs.fixed_folder(self.tail)
            return [folder] * (folder not in _IN_ANY_PROJECT and not self.snapshot.exists(folder))
        if gone and (not gone.is_folder or not gone.commit):
            return []
        if self.mention.form is Form.ALIAS or not (self.has_slash or self.is_link):
            return [self.mention.written] * (self.tail not in _IN_ANY_PROJECT)
        is_in_absent_folder = not gone and self._depth < self.tail.count("/")
        named = [self.tail, *[paths.parent(self.tail)] * is_in_absent_folder]
        return ["/".join(path.split("/")[-_PARTS_SOUGHT:]) for path in named if "/" in path]

    @cached_property
    def respelt(self) -> str:
        """The real path, if it differs only in letter case or in separators."""
        is_name = self.is_link or self.has_slash or self.mention.has_suffix
        is_name = is_name and self.mention.form not in (Form.WORD, Form.ALIAS)
        return guesses.respelt(self.snapshot, self.tail, self.candidates) if is_name else ""

    @property
    def is_recased(self) -> bool:
        return paths.folded(f"/{self.respelt}").endswith(paths.folded(f"/{self.tail}"))

    @cached_property
    def listed_folder(self) -> str:
        """For a name alone, the one folder that has the other files of its list."""
        return "" if self.has_slash else guesses.folder_of_list(self.resolver, self.mention)

    @cached_property
    def _depth(self) -> int:
        """How many of its leading folders exist, from the best base."""
        count = self.tail.count("/")
        steps = (paths.lineage(path)[-count - 1 : -1] for path in self.candidates)
        return max((sum(map(self.snapshot.is_folder, filter(None, s))) for s in steps), default=0)

    @cached_property
    def guess(self) -> str:
        """A real path that is one slip away: in its suffix, its spelling or its folder."""
        if self.mention.form is Form.ALIAS:
            return guesses.module_elsewhere(self.snapshot, self.tail, self.candidates)
        return self.respelt or self.snapshot.cached(
            guesses.one_slip_from, self.tail, self.is_link, *self.candidates
        )
