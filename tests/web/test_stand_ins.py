"""Each stand-in gives what the native library gives."""

import sys
from unittest import mock

import pyromark
import pytest
import tiktoken
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

from agentdiet.documents.data import Malformed, parse_yaml
from agentdiet.documents.markdown import Markdown
from agentdiet.tokens.table import RankTable
from tests.helpers import ROOT
from web.browser import stand_ins

MANY = settings(max_examples=400)
PREFIXES = ["", "", "", "- ", "* ", "1. ", "  ", "  - ", "> ", "> - "]
LINES = [
    *("", "text", "é 日本", "a `b` c", "`open", "``a`b``", "# h", "## `h` #", "---", "==="),
    *("```", "~~~sh", "\n    code\n", "<!-- c -->", "x <!-- y --> z", "<div>x</div>\n"),
    *("[l](a/b.md)", "[`l`](<a b> 't')", "[r] [x][r] [r][]", "![i `c`](x.png)", "<https://a.b>"),
    *("\n[r]: a.md\n", "\n| a | `b\\|c` |\n|---|:-:|\n| [l](x) | d | `e` |\n", "a | `b`"),
]
YAML_PARTS = [
    *"a\n\t []{},'\"#*&|>-\\@`é1:",
    "b c",
    ": ",
    "\n  ",
    "- ",
    " #",
    "\nk: ",
    "c?d",
    "!x ",
]


def structure(text, library):
    with mock.patch.dict(sys.modules, pyromark=library):
        markdown = Markdown(text)
    number = {block: index for index, block in enumerate(markdown.blocks)}
    blocks = [
        [number.get(value, value) for value in (getattr(block, name) for name in block.__slots__)]
        for block in markdown.blocks
    ]
    inline = [(*each[:-1], number[each.block]) for each in (*markdown.code_spans, *markdown.links)]
    return blocks, inline, markdown.comments


@MANY
@given(st.lists(st.tuples(st.sampled_from(PREFIXES), st.sampled_from(LINES)), max_size=10))
@example([("- ", "p"), ("  ", "```"), ("", ""), (" ", "")])
def test_markdown(lines):
    text = "\n".join(map("".join, lines))
    assert structure(text, stand_ins.pyromark) == structure(text, pyromark)


def test_markdown_of_the_manual():
    for page in (ROOT / "docs").rglob("*.md"):
        text = page.read_text("utf-8")
        assert structure(text, stand_ins.pyromark) == structure(text, pyromark), page


def parsed(text, loader):
    with mock.patch.object(yaml, "CSafeLoader", loader):
        try:
            return parse_yaml(text)
        except Malformed as error:
            return "an error on line", text.count("\n", 0, error.offset)


@MANY
@given(st.lists(st.sampled_from(YAML_PARTS), max_size=10).map("".join))
@example("\tb\tc\t")
@example("[b, c?d]")
@example("Use when: testing")
@example('"C:\\docs"')
@example("|\n\ta")
def test_yaml_values_and_errors(value):
    text = f"key:{value}\n" if value[:1] == "\t" else f"key: {value}\n"
    assert parsed(text, stand_ins.libyaml.LibyamlLoader) == parsed(text, yaml.CSafeLoader)


@pytest.fixture(scope="module")
def encodings():
    given = {"pat_str": "(?s).+", "mergeable_ranks": RankTable().ranks(), "special_tokens": {}}
    return [library.Encoding("piece", **given) for library in (stand_ins.tiktoken, tiktoken)]


@MANY
@given(st.text(min_size=1) | st.text("aeinrst= ", min_size=1, max_size=300))
def test_merging(encodings, piece):
    ours, native = encodings
    assert ours.encode_ordinary(piece) == native.encode_ordinary(piece)
