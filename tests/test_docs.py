"""The manual is in step with the code."""

import re

import pytest

from tests.helpers import ROOT, findings_in, loud, project_of
from tools.write_docs import DOCS, pages

PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


@pytest.mark.parametrize(("path", "text"), pages().items(), ids=list(pages()))
def test_generated_pages_are_up_to_date(path, text):
    assert (DOCS / path).read_text("utf-8") == text, "run `python -m tools.write_docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)(`{3,}).*?\1|`[^`\n]*`", "", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in readme] == []


def test_the_example_config_is_valid():
    example = re.search(r"(?s)```toml\n(.*?)```", (DOCS / "config.md").read_text("utf-8"))[1]
    files = {".agentdiet.toml": example, "AGENTS.md": "Be brief.\n"}
    assert project_of(files).config.budget("codex") == 4000
    assert loud(findings_in(files)) == []
