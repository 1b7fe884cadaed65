"""The manual is in step with the code."""

import re

import pytest

from tests.helpers import ROOT, findings_in, loud, project_of
from tools.run_guide import GUIDE, with_fresh_output
from tools.write_docs import DOCS, pages

PAGES = [
    *(ROOT / name for name in ("README.md", "CHANGELOG.md", "editions/README.md")),
    *sorted(DOCS.rglob("*.md")),
]


@pytest.mark.parametrize(("path", "text"), pages().items(), ids=list(pages()))
def test_generated_pages_are_up_to_date(path, text):
    assert (DOCS / path).read_text("utf-8") == text, "run `python -m tools.write_docs`"


def test_the_guide_shows_what_its_commands_print(tmp_path):
    guide = GUIDE.read_text("utf-8")
    assert with_fresh_output(guide, tmp_path) == guide, "run `python -m tools.run_guide`"


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)(`{3,}).*?\1|`[^`\n]*`", "", page.read_text("utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", ["architecture.md", "contributing.md"])
def test_the_files_named_for_contributors_exist(page):
    prose = re.sub(r"(?s)```.*?```", "", (DOCS / page).read_text("utf-8"))
    named = set(re.findall(r"`(\w+/[\w/.]*)`", prose))
    named.discard("rules/misconfigured/placeholder.py")  # the reader writes it
    folders = (ROOT, ROOT / "src/agentdiet")
    assert [path for path in named if not any((top / path).exists() for top in folders)] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in readme] == []


def test_the_example_config_is_valid():
    example = re.search(r"(?s)```toml\n(.*?)```", (DOCS / "config.md").read_text("utf-8"))[1]
    files = {".agentdiet.toml": example, "AGENTS.md": "Be brief.\n"}
    assert project_of(files).config.budget("codex") == 4000
    assert loud(findings_in(files)) == []
