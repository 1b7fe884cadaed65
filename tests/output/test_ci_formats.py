"""Workflow annotations, Markdown and the comment."""

import html
import re
from html.parser import HTMLParser

import pyromark
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.engine import token_usage
from agentdiet.engine.check import check
from agentdiet.engine.compare import as_before, compare
from agentdiet.output import markup
from agentdiet.output.findings.findings_markdown import Site
from agentdiet.output.report import ci_formats, pr_comment
from agentdiet.output.report.report_data import ReportData
from tests.fixtures.repositories import KEY
from tests.helpers import project_of

OUR_TAGS = {
    "h2", "h3", "p", "strong", "code", "pre", "ul", "li", "br", "details", "summary",
    "table", "thead", "tbody", "tr", "th", "td",
}  # fmt: skip
_EXTENSIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH
_PIECES = st.sampled_from([*"`\\|*_[]()<>&@#~$!: a\n", "<b>", "```", "www.", "#1", "&amp;"])


class Page(HTMLParser):
    """Rendered Markdown: its tags, and its text outside code, where GitHub looks for mentions."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.depth = [], "", 0
        self.feed(pyromark.html(markdown, options=_EXTENSIONS))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.depth += tag == "code"

    def handle_endtag(self, tag):
        self.tags.append(f"/{tag}")
        self.depth -= tag == "code"

    def handle_data(self, data):
        self.prose += " " if self.depth else data


def report(now, old):
    project = project_of(now)
    outcome = compare(check(project), as_before("main", check(project_of(old))))
    return ReportData(outcome, token_usage.usage(project))


def test_annotations(faulty):
    done = faulty.run("check", "--format", "github", "--path-prefix", "sub")
    assert done.returncode == 1
    assert done.stdout.startswith("::error ")
    assert "::notice" not in done.stdout
    assert (
        "::warning title=agentdiet stale-reference/path,file=sub/AGENTS.md,line=3,endLine=3,"
        "col=13,endColumn=23::sub/AGENTS.md:3: "
    ) in done.stdout
    assert faulty.run("--annotations", "--path-prefix", "sub").stdout == done.stdout


def test_each_annotation_is_one_command_whatever_the_names(hostile):
    lines = hostile.run("check", "--format", "github", "--info").stdout.split("\n")[:-1]
    assert len(lines) == len(hostile.findings())
    shape = r"::\w+ title=[^,:]+,file=[^,:]+(,\w+=\d+)+::([^%\x00-\x1f]|%25|%0A)+"
    assert all(re.fullmatch(shape, line) and "##[" not in line for line in lines)


@pytest.mark.parametrize(
    "command",
    [["check"], ["hook"], [], ["check", "--format", "markdown"], ["--md"], ["--pr-comment"]],
)
def test_no_output_steers_a_terminal_or_a_runner(hostile, command):
    done = hostile.run(*command)
    assert "octocat" in done.stdout
    assert not re.search(r"\x1b|##\[|^\s*::", done.stdout + done.stderr, re.MULTILINE)


@pytest.mark.parametrize("command", [["check", "--format", "markdown"], ["--md"], ["--pr-comment"]])
def test_markdown_holds_no_html_link_or_mention_from_the_repository(hostile, command):
    page = Page(hostile.run(*command, "--since", "HEAD").stdout)
    assert {tag.lstrip("/") for tag in page.tags} <= OUR_TAGS
    assert page.tags.count("details") == page.tags.count("/details")
    assert not re.search(r"@\w|#\d", page.prose)


@given(st.lists(_PIECES, min_size=1, max_size=12).map("".join))
def test_any_text_stays_one_inert_cell(words):
    for write in (markup.text, markup.code, markup.prose):
        markdown = markup.table(["A", "B"], [[f"<br>{write(words)}", "end"]])
        page = Page(markdown)
        assert set(page.tags) - {"code", "/code"} == set(Page("|A|\n|-|\n|<br>|").tags)
        assert page.prose.rstrip().endswith("end")
        assert not re.search(r"@\w|#\d", page.prose)
    shown = html.unescape(pyromark.html(f"a{markup.text(words)}a")).replace("\u200b", "")
    assert shown == "<p>a" + words.replace("\n", "\\n") + "a</p>\n"


def test_the_report_in_markdown(faulty):
    text = faulty.run("--md", "--path-prefix", "sub").stdout
    tokens = faulty.run("--badge").stdout
    assert re.search(r"grade \*\*(\w)", text)[1] in tokens
    assert re.search(r"\| `sub/AGENTS.md` \| always \| \d+ \|", text)
    assert "`sub/AGENTS.md:3` `stale-reference/path`" in text
    assert KEY not in text


def test_the_comment_gives_the_change_then_new_findings_then_fixes_then_the_rest(repo):
    repo.commit({"AGENTS.md": "Use `src/a.py`. See [old](old.md).\n", "src/a.py": "a\n"})
    repo.git("mv", "src/a.py", "src/b.py")
    repo.write({"AGENTS.md": "Use `src/a.py`. See [old](old.md).\n\nBe brief.\n"})
    text = repo.run("--pr-comment", "--since", "HEAD").stdout
    parts = [
        pr_comment.MARKER,
        "| codex | ",
        "| `AGENTS.md` | ",
        "### New findings",
        "stale-reference/path",
        "<summary>1 safe fix is ready</summary>",
        "+Use `src/b.py`.",
        "<summary>Full report</summary>",
        "stale-reference/link",
    ]
    offsets = [text.index(part) for part in parts]
    assert offsets == sorted(offsets)


def test_the_diff_of_a_file_with_a_credential_is_not_shown():
    now = {"AGENTS.md": f"Use {KEY}.\nBe brief.\U000e0068\U000e0069\U000e0021\n"}
    text = ci_formats.of_report("pr-comment", report(now, {}))
    assert "unsafe/hidden-text" in text
    assert KEY not in text


def test_a_huge_comment_fits_and_stays_whole():
    folder = "/".join(["é" * 200] * 6)
    now = {f"{folder}{n}/AGENTS.md": f"See [it](gone{n}.md).\n" for n in range(60)}
    offer = pr_comment.FixOffer(3, 1200, f"+{'x' * 5000}\n" * 900)
    text = pr_comment.render(report(now, {}), Site(url="https://example.com"), offer)
    assert 10_000 < len(text.encode()) < 65_536
    assert "3 safe fixes save 1,200 tokens a turn" in text
    assert "60 warnings" in text
    assert Page(text).tags.count("/details") == 2
