"""The Action's work: fetch, check, and report through the runner's files and a comment."""

import hashlib
import os
from collections.abc import Callable

from agentdiet.common.errors import UserError
from agentdiet.engine import token_usage
from agentdiet.engine.compare import Outcome, compare
from agentdiet.engine.session import Session
from agentdiet.findings import Severity
from agentdiet.github import workflow
from agentdiet.github.comments import ApiError, Thread
from agentdiet.github.fetch import Fetcher, FetchingLog
from agentdiet.github.workflow import Event, PullRequest
from agentdiet.output.findings import annotations, findings_text
from agentdiet.output.report import ci_formats, pr_comment
from agentdiet.output.report.report_data import ReportData
from agentdiet.output.terminal import Paint
from agentdiet.repository import refs
from agentdiet.repository.git import Git
from agentdiet.rewrite.diff import comparing


class ActionRun:
    def __init__(self, event: Event, log: Callable[[str], None]) -> None:
        self.event, self.log = event, log
        self.wants = {name: workflow.switch(name) for name in ("sarif", "annotations", "comment")}
        # Claimed first, so that a use that fails does not hand its category to the next.
        self.category = workflow.category(claim=self.wants["sarif"])

    def run(self, session: Session, shown: Severity, prefix: str) -> Outcome:
        fetcher, base = self._fetch(session)
        name = self.event.base_name if self.event.pull_request else (base or "")[:7]
        data, sarif, report = fetcher.retrying(lambda: _results(session, name, base, shown, prefix))
        outcome, head = data.outcome, refs.commit(fetcher.git, "HEAD")
        upload = self.wants["sarif"] and not outcome.result.crashes and self._may_upload(head)
        outputs = {
            "sarif-file": workflow.write_sarif(sarif),
            "checkout": session.repository.root,
            "upload": str(upload).lower(),
            "category": self.category if upload else "",
            "tokens": data.usage.headline,
            "findings": sum(found.severity >= shown for found in outcome.findings),
        }
        workflow.set_outputs(outputs)
        self.log(findings_text.render(outcome, shown, Paint(False)))
        if self.wants["annotations"]:
            self.log(ci_formats.of_check("github", outcome, shown, prefix))
        workflow.add_summary(report)
        if self.wants["comment"] and self.event.pull_request:
            self._comment(self.event.pull_request, report, _has_news(data))
        return outcome

    def _fetch(self, session: Session) -> tuple[Fetcher, str | None]:
        """Also gives the commit to compare with, if there is one."""
        git = session.repository.git
        if git is None:
            raise UserError("there is no git repository here; run actions/checkout first")
        server = os.environ.get("GITHUB_SERVER_URL", "")
        fetcher = Fetcher(git, server, workflow.text_input("github-token"))
        if not fetcher.deepen():
            self._annotate("warning", "could not fetch the history; check out with fetch-depth: 0")
        base = _base_commit(self.event, git, fetcher)
        fetcher.trees("HEAD", base or "HEAD")
        if base is None:
            session.override(max_increase=None)
        if fetcher.filter:
            session.repository.log = FetchingLog(git, session.repository.cache, fetcher)
        return fetcher, base

    def _may_upload(self, head: str) -> bool:
        """Code scanning files the results under the run's branch, whatever was checked out."""
        is_other_commit = os.environ.get("GITHUB_SHA", head) != head
        if self.event.is_scanned and not self.event.pull_request and is_other_commit:
            reason = "the checkout is not the commit that this run is for"
            self._annotate("notice", f"nothing is uploaded, because {reason}")
            return False
        return self.event.is_scanned

    def _comment(self, pull: PullRequest, body: str, has_news: bool) -> None:
        """A pull request that changes nothing for the agents gets no new comment."""
        api, repository = (os.environ.get(f"GITHUB_{key}") for key in ("API_URL", "REPOSITORY"))
        token = workflow.text_input("github-token")
        if not (api and repository and token):
            self._annotate("notice", "there is no token for a comment; see the job summary")
            return
        marker = pr_comment.MARKER
        if self.category not in ("", workflow.DEFAULT_CATEGORY):  # each has its own comment
            marker = f"<!-- agentdiet {hashlib.sha256(self.category.encode()).hexdigest()[:8]} -->"
            body = body.replace(pr_comment.MARKER, marker, 1)
        try:
            Thread(api, token, repository, pull.number).post(marker, body, may_add=has_news)
        except ApiError as error:
            message = f"no comment was written: {error}. The job summary has the same report."
            if error.is_access_denied:
                hint = "A fork's token is read-only; otherwise grant `pull-requests: write`."
                self._annotate("notice", f"{message} {hint}")
            else:
                self._annotate("warning", message)

    def _annotate(self, level: str, message: str) -> None:
        self.log(annotations.command(level, message, title="agentdiet"))


def _results(
    session: Session, name: str, base: str | None, shown: Severity, prefix: str
) -> tuple[ReportData, str, str]:
    git = session.repository.needs_git()
    outcome = session.against(session.project(), name, [base]) if base else session.work_tree()
    git.refuse_if_missing()
    data = ReportData(
        outcome, token_usage.usage(outcome.project), comparison=comparing.of_outcome(outcome)
    )
    # Known findings too: GitHub does its own comparing, and closes any alert that is left out.
    sarif = ci_formats.of_check("sarif", compare(outcome.result, None), shown, prefix)
    url = workflow.files_url(refs.commit(git, "HEAD"))
    report = ci_formats.of_report("pr-comment", data, prefix, url)
    git.refuse_if_missing()  # proving a fix can read further files
    return data, sarif, report


def _base_commit(event: Event, git: Git, fetcher: Fetcher) -> str | None:
    """The commit to compare with, if there is one."""
    if not (pull := event.pull_request):
        # After a forced push, the commit before it may be gone or unrelated.
        is_here = event.base and fetcher.obtain(event.base)
        found = git.value("merge-base", event.base, "HEAD") if is_here else ""
        return found if found and found != git.commit("HEAD") else None
    # GitHub's trial merge may be based on a later commit of the base branch than the event names.
    if git.commit("HEAD^2") == pull.head:
        return refs.commit(git, "HEAD^1")
    fetcher.obtain(event.base)
    found = refs.merge_base(git, event.base, "HEAD")
    if git.attempt("merge-base", "--is-ancestor", pull.head, "HEAD") is None:
        raise UserError(
            "the checkout does not contain the pull request, so there is nothing to compare; "
            "run on `pull_request`, and leave the `ref` of actions/checkout unset"
        )
    return found


def _has_news(data: ReportData) -> bool:
    outcome, changes = data.outcome, data.outcome.changes()
    if data.comparison and data.comparison.changes:
        return True
    if changes and (changes.files or changes.servers_added or changes.servers_removed):
        return True
    has_grown = changes is not None and any(change.growth for change in changes.agents)
    return has_grown or any(found.severity > Severity.INFO for found in outcome.findings)
