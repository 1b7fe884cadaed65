"""Uses the page in Chromium as a visitor does, for the tests and the benchmark."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from agentdiet.engine import baseline, token_usage
from agentdiet.engine.check import check, open_project
from agentdiet.engine.compare import compare
from agentdiet.output.html import page
from agentdiet.output.report import json_format
from agentdiet.output.report.report_data import ReportData, with_advice
from agentdiet.repository import checkout
from agentdiet.rewrite.fix import planner
from agentdiet.snapshot.history import History

_AT_REST = "body[data-state=failed], #later:not([data-state=pending])"
# The page has PyYAML's own parser, which words its errors differently from libyaml.
_YAML_ERROR = re.compile(r"(?<=not valid YAML) \(.*?\)(?=\.)")
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextlib.contextmanager
def chromium_tab(program: str) -> Iterator[Page]:
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=program, args=_FLAGS).new_context()
        context.set_default_timeout(180_000)
        yield context.new_page()


def wait_until_ready(tab: Page) -> None:
    tab.wait_for_selector("body[data-engine=ready]")


def wait_for_first_sight(tab: Page) -> None:
    tab.wait_for_selector("body[data-state=report], body[data-state=failed]")


def wait_for_outcome(tab: Page) -> str:
    """The failure's text, or "" once the last step is done. Agrees to read any number of files."""
    wait_for_first_sight(tab)
    while True:
        tab.wait_for_selector(_AT_REST, state="attached")
        if not tab.is_visible("#read-more"):
            break
        tab.click("#read-more")
    failures = [part for part in ("#failure", "#later-failure") if tab.is_visible(part)]
    return tab.inner_text(failures[0]) if failures else ""


def start_over(tab: Page) -> None:
    tab.dispatch_event("#again", "click")


def type_repository(tab: Page, text: str) -> None:
    tab.fill("#repo", text)
    tab.press("#repo", "Enter")


def drop(tab: Page, *files: Path) -> None:
    session = tab.context.new_cdp_session(tab)
    data = {"items": [], "files": [str(file) for file in files], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 20, "y": 20, "data": data})


def download(tab: Page, selector: str) -> Path:
    with tab.expect_download() as started:
        tab.click(selector)
    return started.value.path()


def shown_report(tab: Page) -> dict[str, Any]:
    saved = (download(tab, link).read_text("utf-8") for link in ("#save-json", "#save-page"))
    return comparable(*saved)


def native_report(folder: Path) -> dict[str, Any]:
    """What the native libraries and git give for a work tree, without its history."""
    snapshot = checkout.discover(str(folder)).work_tree()
    snapshot.history = History()
    project = open_project(snapshot)
    outcome = compare(check(project), baseline.find(project))
    plan = planner.plan(project, outcome.result.findings)
    report = with_advice(ReportData(outcome, token_usage.usage(project)))
    return comparable(json_format.dumps(json_format.report(report)), page.render(report, plan, ""))


def comparable(report_json: str, html: str) -> dict[str, Any]:
    """The figures and findings, and the advice: the patch, the plan, the savings and the route."""
    report_json, html = (_YAML_ERROR.sub("", text) for text in (report_json, html))
    report = json.loads(report_json)
    advice = re.search(r'(?s)<ol class="steps">.*?</section>', html)
    figures = {key: report[key] for key in ("headline", "agents", "files", "findings")}
    return figures | {"advice": advice and advice[0]}
