"""Open a repository, check it, and compare it with an earlier state. Nothing is printed here.

session = Session("path/to/repository")
outcome = session.since("main")  # or .staged(), or .work_tree()
session.add_notices(outcome)
outcome.findings, session.notices
"""

import contextlib
import functools
import os
from collections.abc import Callable, Iterator

from agentdiet import config
from agentdiet.common import caching, limits
from agentdiet.common.errors import BadFile, UserError
from agentdiet.documents.store import DocumentStore
from agentdiet.engine import baseline, gaps, token_usage
from agentdiet.engine.check import (
    UNUSED_SUPPRESSION,
    Options,
    check,
    open_project,
    variant,
    without_rules_below,
)
from agentdiet.engine.compare import MAX_INCREASE, Outcome, as_before, compare, merged
from agentdiet.project import Project
from agentdiet.repository import cache, checkout, disk, memory, refs
from agentdiet.repository.log import Log
from agentdiet.snapshot.view import Gap, Snapshot

_NO_HISTORY = (
    "no full git history here, so some stale references cannot be proven; "
    "in CI, fetch it (fetch-depth: 0)"
)


class Session:
    def __init__(
        self, path: str = ".", options: Options | None = None, started: Log | None = None
    ) -> None:
        self.options = options or Options()
        stored = cache.Cache(cache.default_folder() if self.options.use_cache else None)
        self.repository = checkout.discover(path, stored, started)
        self.notices: list[str] = []  # what the user should know besides the findings
        self.on_notice: Callable[[str], None] = lambda _: None  # to show each one at once

    @contextlib.contextmanager
    def remembering(self) -> Iterator[None]:
        """Inside, what the last such run worked out from a text is not worked out again."""
        stored = self.repository.cache
        if not stored.folder:
            yield
            return
        key = ("by content", self.repository.root, cache.code_stamp())
        earlier = stored.get(*key) or {}
        with caching.reusing(earlier) as used:
            yield
        if not used.keys() <= earlier.keys():
            stored.put(used, *key)

    def override(self, **settings: object) -> None:
        """Set fields of `Config`, whatever the repository's config says."""
        self.options = self.options._replace(overrides={**self.options.overrides, **settings})

    def leave_out_review(self) -> None:
        """A reader's judgement never stops a commit, or holds up an agent."""
        self.override(ignore=(*self.options.overrides.get("ignore", ()), "review"))

    def project(self, snapshot: Snapshot | None = None) -> Project:
        """The project in a snapshot, by default in the work tree, whose files are read once."""
        try:
            project = open_project(snapshot or self.repository.work_tree().frozen(), self.options)
        except BadFile:
            self.repository.refuse_if_missing()
            raise
        if least := self.options.min_severity:
            project = without_rules_below(project, least)
        self._notice(*self.repository.notices)
        project.snapshot.gaps = [*project.snapshot.gaps, *self._unapplied_settings(project)]
        for gap in project.snapshot.gaps:
            if not (gap.path and project.config.ignored.verdict(gap.path)):
                self._notice(gap.message)
        return project

    def with_personal(self, project: Project) -> Project:
        """The project with the user's git-ignored instruction files."""
        return variant(project, self.repository.with_personal(project.snapshot))

    def work_tree(self) -> Outcome:
        """Check the work tree, and compare it with the baseline if there is one."""
        project, before = self.project(), None
        if self.options.baseline_file:
            before = baseline.loads(disk.named_by_user(self.options.baseline_file))
        elif self.options.use_baseline:
            before = baseline.find(project)
        if before is None and self.options.overrides.get("max_increase") is not None:
            raise UserError("--max-increase needs --staged, --since or a baseline to compare with")
        return compare(check(project), before)

    def staged(self) -> Outcome:
        """Compare the index with the parents of the next commit."""
        self.leave_out_review()
        parents = refs.parents_of_next_commit(self.repository.needs_git())
        return self.against(self.project(self.repository.index()), "HEAD", parents)

    def since(self, ref: str, tip: str | None = None) -> Outcome:
        """Compare the work tree, or the commit `tip`, with where it branched off from `ref`."""
        git = self.repository.needs_git()
        base = refs.merge_base(git, ref, tip or "HEAD")
        snapshot = self.repository.at(refs.commit(git, tip)) if tip else None
        return self.against(self.project(snapshot), ref, [base])

    def against(self, project: Project, name: str, commits: list[str]) -> Outcome:
        """Compare with one commit, with the parents of a merge, or with an empty repository.

        Raises `MissingObjects` if a partial clone lacks a file that either side needs.
        """
        outcome = self._compare(project, name, commits)
        if outcome.before and len(commits) > 1:
            outcome.before.totals()  # reads the commit where the parents branched
        # A file that is unread now adds no finding, so it invents none. It is named as a gap.
        causes = outcome.project.store.unreadable
        unread = (gap for gap in outcome.result.gaps if causes.get(gap.path) == limits.NOT_FETCHED)
        self.repository.refuse_if_missing(sum(not gap.affects_totals for gap in unread))
        return outcome

    def add_notices(self, outcome: Outcome) -> None:
        """Add what limits the outcome: crashed rules, unread files and missing history."""
        project = outcome.project
        self._notice(*(f"error: {crash}" for crash in outcome.result.crashes))
        self._notice(*(gap.message for gap in outcome.result.gaps))
        limits = (project.config.max_increase, *map(project.config.budget, project.counted_agents))
        if (cause := gaps.in_totals(outcome.result.gaps)) and any(n is not None for n in limits):
            self._notice(f"the budget may be exceeded unnoticed, since {cause}")
        history = project.snapshot.history
        if project.documents and not history.complete and not history.failure:
            self._notice(_NO_HISTORY)
        elif outcome.before and not outcome.before.had_history:
            self._notice(
                f"{outcome.before.name} was written without git history, so findings that need "
                "it count as known; write it again here to include them"
            )

    def _notice(self, *messages: str) -> None:
        for message in messages:
            if message not in self.notices:
                self.notices.append(message)
                self.on_notice(message)

    def _unapplied_settings(self, project: Project) -> Iterator[Gap]:
        """Our own files that are on disk but not in the snapshot, as when git ignores them."""
        tree = project.snapshot.tree
        for name in ([] if self.options.config else [config.FILE]) + [config.IGNORE_FILE]:
            is_on_disk = os.path.lexists(disk.location(self.repository.root, name))
            if is_on_disk and name not in tree.files:
                why = f"git ignores it or does not track it; to apply it, run `git add -f {name}`"
                yield Gap(name, why, affects_totals=True)
            elif name in tree.links and not project.snapshot.is_file(name):
                yield Gap(name, "it is a symlink to no file of this repository", True)

    def _compare(self, project: Project, name: str, commits: list[str]) -> Outcome:
        @functools.cache
        def stores() -> list[DocumentStore]:
            snapshots = [self.repository.at(commit) for commit in commits] or [memory.snapshot({})]
            return [DocumentStore(snapshot, project.store.documents) for snapshot in snapshots]

        result, narrowed = check(project, stores), project
        # To save time, the commits are checked only with the rules that found something.
        if least := self.options.min_severity:
            rules = {f.rule for f in result.findings if f.severity >= least}
            if not rules and project.config.max_increase is None:
                return compare(result, None)
            if UNUSED_SUPPRESSION not in rules:  # that rule depends on all the others
                select = (*sorted(rules), MAX_INCREASE)  # never empty, which means all
                narrowed = Project(project.store, project.config._replace(select=select))
        earlier = [check(variant(narrowed, store.snapshot)) for store in stores()]
        unread = {gap.path for gap in result.gaps}
        earlier_gaps = dict.fromkeys(
            gap._replace(reason=f"in {name}, {gap.reason}", affects_totals=False)
            for each in earlier
            for gap in each.gaps
            if gap.path not in unread and (gap.affects_totals or not gap.path)
        )
        result = result._replace(gaps=(*result.gaps, *earlier_gaps))
        crashes = dict.fromkeys(crash for each in (result, *earlier) for crash in each.crashes)

        def at_fork() -> token_usage.Totals | None:
            fork = self.repository.needs_git().value("merge-base", "--octopus", *commits)
            return token_usage.totals(variant(project, self.repository.at(fork))) if fork else None

        before = merged(name, [as_before(name, each) for each in earlier], at_fork)
        if self.options.use_baseline:
            before = baseline.if_rewritten(before, project, [each.project for each in earlier])
        return compare(result._replace(crashes=tuple(crashes)), before)
