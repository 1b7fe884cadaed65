"""One pasted or dropped file."""

import pytest

from tests.web.shop import LONG, STEPS, report, text_of, warnings_on
from web import driver

TWICE = f"# Guide\n\n## Build\n\n{STEPS}\n## Style\n\nBe brief.\n\n## Build\n\n{STEPS}"


@pytest.fixture
def drop(tab, tmp_path):
    def dropped(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        driver.drop(tab, tmp_path / name)

    return dropped


def paste(tab, text, name):
    """Through the clipboard, which is all that knows the text's line ends."""
    if not tab.is_visible("#text"):
        tab.click("#open-paste")
    tab.context.grant_permissions(["clipboard-write"])
    tab.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    tab.fill("#text", "")
    tab.press("#text", "ControlOrMeta+v")
    tab.select_option("#name", name)
    tab.click("#paste button")


def test_it_gets_no_stale_references(tab, github):
    paste(tab, f"See [this](gone.md) and `src/gone.py`.\n\n{TWICE}", "CLAUDE.md")
    assert [found["rule"] for found in report(tab)["findings"]] == ["duplicate/within-file"]
    assert github.paths == []


@pytest.mark.parametrize(
    ("name", "header", "path"),
    [
        ("AGENTS (1).md", "", "AGENTS.md"),
        ("claude - Copy.md.txt", "", "CLAUDE.md"),
        ("QWEN copy 2.md", "", "QWEN.md"),
        ("cursorrules", "", ".cursorrules"),
        ("copilot-instructions.md", "", ".github/copilot-instructions.md"),
        ("rule.mdc", "---\nalwaysApply: true\n---\n", ".cursor/rules/rule.mdc"),
        (
            "a.instructions.md",
            "---\napplyTo: '**'\n---\n",
            ".github/instructions/a.instructions.md",
        ),
    ],
)
def test_its_place_is_worked_out_from_its_name(tab, drop, name, header, path):
    drop(name, header + LONG)
    assert f"It was read as {path}," in text_of(tab, ".summary")
    assert tab.inner_text(".badge").split() == ["GRADE", "B"]


@pytest.mark.parametrize(
    ("name", "header", "meaning"),
    [
        ("SKILL.md", "---\nname: ship\ndescription: Ships.\n---\n", "is not sent on every turn"),
        ("SKILL.md", "", "is not sent on every turn"),
        ("rule.mdc", "", "is not sent on every turn"),
        ("CLAUDE.md", "@docs/guide.md\n\n", "without the files that it imports"),
    ],
)
def test_it_gets_its_size_where_a_grade_would_mislead(tab, drop, name, header, meaning):
    drop(name, header + LONG)
    headline = text_of(tab, ".summary h1")
    assert (headline[:2], headline.endswith(meaning)) == ("2,", True)
    assert tab.locator(".grade, .scale").count() == 0
    assert not header or warnings_on(tab) == []


def test_an_empty_file_has_no_grade(tab, drop):
    drop("AGENTS.md", " \n")
    assert text_of(tab, ".badge") == "NO GRADE"


@pytest.mark.parametrize("name", ["notes.md", "README.md"])
def test_the_visitor_is_asked_what_another_file_is(tab, drop, name):
    drop(name, LONG.encode("utf-16"))
    tab.wait_for_selector(f"#kind-question:has-text('{name}')")
    tab.click("#paste button")
    assert tab.get_attribute("body", "data-state") == "start"  # nothing is chosen for them
    tab.select_option("#name", ".claude/rules/rule.md")
    tab.click("#paste button")
    assert ".claude/rules/rule.md" in text_of(tab, ".summary")


def test_a_zip_file_is_refused(tab, drop):
    drop("shop.zip", b"PK\3\4\0\0\0\0\xff\xfe")
    assert "Unpack it" in driver.wait_for_outcome(tab)


@pytest.mark.parametrize("end", ["\r\n", "\n"])
def test_the_corrected_file_keeps_its_line_ends(tab, end):
    paste(tab, TWICE.replace("\n", end), "AGENTS.md")
    assert "Take the corrected file" in text_of(tab, "#next")
    corrected = driver.download(tab, "[download='AGENTS.md']").read_bytes().decode()
    assert corrected == TWICE.removesuffix(f"\n## Build\n\n{STEPS}").replace("\n", end)


def test_back_returns_to_the_form_and_forward_to_the_report(site, tab):
    paste(tab, LONG, "AGENTS.md")
    shown = report(tab)
    tab.go_back()
    assert (tab.url, tab.input_value("#text:visible")) == (f"{site.url}/", LONG)
    tab.go_forward()
    assert report(tab) == shown
    tab.reload()
    tab.wait_for_url(f"{site.url}/")
