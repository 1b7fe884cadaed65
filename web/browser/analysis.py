"""From a visitor's choice to the finished report, which is shown after each step."""

import json
from collections import ChainMap
from collections.abc import Awaitable, Callable, MutableMapping
from functools import partial
from typing import Any

from agentdiet.common.errors import UserError
from agentdiet.documents.document import Document
from agentdiet.engine import baseline, token_usage
from agentdiet.engine.check import check
from agentdiet.engine.compare import compare
from agentdiet.output.html import page as html
from agentdiet.output.html.model import Caveats, Remedies
from agentdiet.output.report import json_format
from agentdiet.output.report.report_data import ReportData
from agentdiet.review import stored
from agentdiet.snapshot.view import Gap
from web.browser import folder, lone_file, remedies, sight, sources
from web.browser.files import Files, Page, Source
from web.browser.remedies import Draft

_UNCHECKED_REVIEW = Gap("", "The stored review is not checked yet.")


async def analyse(choice: str, ask: Callable[[str], Awaitable[Any]]) -> str:
    """The worker's entry point. It takes JSON, and gives JSON on why there is no report."""
    request, page = json.loads(choice), Page(ask)
    files = Files(page)
    try:
        await _Run(await _source(request, page, files), files, page, request["name"]).finish()
    except lone_file.UnknownKind:
        return json.dumps({"needsKind": True})
    except UserError as error:
        return json.dumps({"error": str(error)})
    return "{}"


async def _source(request: dict[str, Any], page: Page, files: Files) -> Source:
    match request["kind"]:
        case "github":
            return await sources.on_github(request["tree"], files)
        case "folder":
            return await folder.dropped(page, files)
        case "file":
            return await lone_file.source(request["name"], files)
    return sources.example(files)


class _Run:
    def __init__(self, source: Source, files: Files, page: Page, name: str) -> None:
        self.source, self.files, self.page, self.name = source, files, page, name
        # Its evidence can lie in thousands of files, so the report does not wait for it.
        self.defers_review = stored.FILE in source.tree.files
        self.documents: MutableMapping[str, Document] = {}  # parsed in an earlier attempt
        self.checked: tuple[ReportData, Caveats] | None = None
        self.draft: Draft | None = None

    async def finish(self) -> None:
        """The steps that need the fewest files come first."""
        await self._take("Checking the instructions", remedies.with_slim_plan)
        if self.defers_review:
            self.defers_review, self.checked = False, None
            await self._take("Checking the stored review", lambda draft: draft)
        await self._take("Proving the fixes", self._if_all_is_seen(remedies.with_fixes))
        await self._take("Working out the savings", self._if_all_is_seen(remedies.with_savings))

    def _if_all_is_seen(self, step: Callable[[Draft], Draft]) -> Callable[[Draft], Draft]:
        """A proof passes over what it cannot read, so it holds only if there was no such file."""

        def guarded(draft: Draft) -> Draft:
            unseen = partial(sight.why_unproven, self.source, draft.report, self.files.refused)
            done = draft if unseen() else step(draft)
            return remedies.withheld(draft, unseen()) if unseen() else done

        return guarded

    async def _take(self, title: str, step: Callable[[Draft], Draft]) -> None:
        """Repeat a step until it misses no file, and show its result."""
        await self.page.progress(title)
        while not (shown := self._attempt(step)):
            self.checked = None  # it remembers the missed files as unreadable
            await self.files.fetch(self.files.missed)
            await self.page.progress(title)
        await self.page.show(shown)

    def _attempt(self, step: Callable[[Draft], Draft]) -> dict[str, str] | None:
        """None as soon as a file was missed. Whatever was done without it counts for nothing."""
        try:
            self.checked = self.checked or self._check()
            draft = step(self._draft(*self.checked))
            self.files.stop_if_missed()
            shown = self._shown(draft)
            self.files.stop_if_missed()
        except Exception:
            if self.files.missed:
                return None
            raise
        self.draft = draft
        return shown

    def _check(self) -> tuple[ReportData, Caveats]:
        ignored = ("review",) * self.defers_review
        project, caveats = sight.project(self.source, self.files, self.documents, ignored)
        self.documents = ChainMap(project.store.documents, self.documents)
        before, usage = baseline.find(project), token_usage.usage(project)
        self.files.stop_if_missed()
        result = sight.with_doubts(check(project), self.source, caveats)
        self.files.stop_if_missed()
        result = result._replace(gaps=result.gaps + (_UNCHECKED_REVIEW,) * self.defers_review)
        return ReportData(compare(result, before), usage), caveats

    def _draft(self, report: ReportData, caveats: Caveats) -> Draft:
        """What the earlier steps found, on top of the latest check."""
        if not self.draft:
            return Draft(report, caveats, Remedies(is_lone_file=self.source.is_lone_file))
        return self.draft._replace(report=self.draft.report._replace(outcome=report.outcome))

    def _shown(self, draft: Draft) -> dict[str, str]:
        content = html.content(draft.report, draft.remedies, self.name, draft.caveats)
        shown = {"content": content, "page": html.document(content, self.name)}
        if not draft.caveats.unknown_agents:  # the JSON has a figure for every agent
            shown["json"] = json_format.dumps(json_format.report(draft.report))
        return shown
