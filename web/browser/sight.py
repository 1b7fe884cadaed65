"""A project as far as a browser can see it, and what may not be said of it."""

from collections.abc import Collection, Mapping
from functools import partial

from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.common.errors import Unreadable
from agentdiet.common.text import ConvertedToCrlf
from agentdiet.common.wording import listed
from agentdiet.documents.document import Document
from agentdiet.engine.check import Result, open_project
from agentdiet.findings import Severity
from agentdiet.output.html.model import Caveats
from agentdiet.output.report.report_data import ReportData
from agentdiet.project import Project
from agentdiet.repository import submodules
from agentdiet.repository.submodules import SubmoduleSource
from agentdiet.rules import RULES
from agentdiet.snapshot.view import Snapshot
from web.browser import lone_file
from web.browser.files import Files, Source
from web.browser.git_entries import blob_id

_SUBMODULE = "it is a submodule, or a folder that this page does not open; use the command line"
_HIDDEN = "git tracks it, but it is deleted, or a symlink that the browser cannot follow"
_ANY_PATH_MAY_BE_A_LINK = (
    "Browsers hide symlinks, and this folder has no git index to list them: it may be a ZIP "
    "download, a git worktree or a subfolder. Any agent may read more, such as a `CLAUDE.md` that "
    "links to `AGENTS.md`. For totals and a grade, choose the root of a clone, type the "
    "repository's name, or use the command line."
)
_DOUBT = "Unless a hidden symlink explains it:"
# They may link to a heading that a fix removes. A sparse index names a folder with a closing slash.
_MAY_HOLD_LINKS = (".md", ".mdc", ".mdx", "/")
_SOME_ARE_HIDDEN = "Stage your changes and choose the folder again, or use the command line."
# A file that an agent reads through a hidden symlink could explain what these rules find.
_ABOUT_LOADING = (
    "misconfigured/hidden-file",
    "misconfigured/ignored-file",
    "misconfigured/import-syntax",
    "misconfigured/leftover-output",
    "misconfigured/outdated-output",
    "misconfigured/unused-suppression",
)
# These find a name missing from a file that was read. The other stale references miss a path.
_ABOUT_CONTENT = ("stale-reference/anchor", "stale-reference/script", "stale-reference/target")
_ABOUT_PATHS = [r for r in RULES if r.startswith("stale-reference/") and r not in _ABOUT_CONTENT]


def project(
    source: Source, files: Files, known: Mapping[str, Document], ignored: tuple[str, ...]
) -> tuple[Project, Caveats]:
    """Without the warnings that rest on what was not seen, and without the `ignored` rules."""
    seen = Snapshot(source.tree, partial(_read, source, files))
    reasons = dict.fromkeys(source.hidden, _HIDDEN)
    whole = SubmoduleSource(seen, lambda path: (None, reasons.get(path, _SUBMODULE)))
    opened = open_project(submodules.with_needed_files(whole), known=known)
    unknown = _unknown_agents(source, opened)
    ignored += ("budget",) * bool(unknown) + ("stale-reference",) * source.is_lone_file
    config = opened.config
    lowered = {rule: Severity.INFO for rule in _doubtful(source, unknown) if config.runs(rule)}
    config = config._replace(
        ignore=(*config.ignore, *ignored), severities={**config.severities, **lowered}
    )
    limited = Project(opened.store, config)
    why = _SOME_ARE_HIDDEN if source.lists_links else _ANY_PATH_MAY_BE_A_LINK
    headline = lone_file.headline(limited) if source.is_lone_file else None
    return limited, Caveats(source.notes, unknown, why, headline)


def with_doubts(result: Result, source: Source, caveats: Caveats) -> Result:
    """A finding that a hidden symlink could explain says so."""
    rules = _doubtful(source, caveats.unknown_agents)
    findings = [
        f._replace(message=f"{_DOUBT} {f.message}", fix=None) if f.rule in rules else f
        for f in result.findings
    ]
    return result._replace(findings=findings)


def _doubtful(source: Source, unknown_agents: Collection[str]) -> list[str]:
    return [*_ABOUT_LOADING] * bool(unknown_agents) + _ABOUT_PATHS * (not source.lists_links)


def why_unproven(source: Source, report: ReportData, refused: Collection[str]) -> str:
    """What a proof would need and the page has not seen, or "" if there is no such thing."""
    if not source.lists_links:
        return "any symlinks in this folder"
    result = report.outcome.result
    gaps = (*result.gaps, *result.project.snapshot.gaps)  # also those that the user ignores
    unseen = {gap.path for gap in gaps if gap.affects_totals}
    unseen.update(path for path in (*source.absent, *refused) if path.endswith(_MAY_HOLD_LINKS))
    return listed(sorted(unseen))


def _unknown_agents(source: Source, opened: Project) -> frozenset[str]:
    if not source.lists_links:
        return frozenset(AGENTS)

    def meets_one(agent: str) -> bool:
        asked = submodules.asked_for(opened.snapshot, [agent], dict(opened.store.documents))
        pairs = ((one, other) for one in asked for other in source.hidden)
        return any(paths.is_within(a, b) or paths.is_within(b, a) for a, b in pairs)

    is_any_met = any(gap.path in source.hidden for gap in opened.snapshot.gaps)
    return frozenset(filter(meets_one, AGENTS) if is_any_met else ())


def _read(source: Source, files: Files, path: str) -> bytes:
    if path not in source.tree.files:
        raise Unreadable("does not exist")
    data = files.read(path)
    stored = source.checksums.get(path)
    if stored and b"\r\n" in data and blob_id(data.replace(b"\r\n", b"\n")) == stored:
        return ConvertedToCrlf(data)
    return data
