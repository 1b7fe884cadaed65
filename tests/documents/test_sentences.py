import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentdiet.documents import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["Use pnpm.", "npm is not supported!", "Why?"],
        ["Run `git add . && git commit` first.", "Then push."],
        ["Write ``a. `b`. c`` there.", "Done."],
        ["Name it well, e.g. Foo, i.e. Bar.", "Nimm z. B. Jest vs. Vitest."],
        ["Lint, test, etc. before you push.", "Or build, etc.", "Then rest."],
        ["Wait... and retry.", "Stop."],
        ["1. Open main.c.", "Use Python 3.12.", "Go."],
        ["**Never do it.**", '(Say "no.")', "Leave; come back."],
        ["A lone ` is text.", "So is this."],
    ],
)
def test_a_text_is_split_where_a_reader_would(expected):
    assert sentences.split(" ".join(expected)) == expected
    assert sentences.split("\n".join(expected)) == expected


def test_full_stops_of_chinese_and_japanese_need_no_space():
    assert sentences.split("使用 pnpm。不要用 npm！「好。」完") == [
        "使用 pnpm。",
        "不要用 npm！",
        "「好。」",
        "完",
    ]


def test_a_blank_line_ends_a_sentence_and_a_wrapped_line_does_not():
    assert sentences.split("Title\n\nOne line\nwrapped") == ["Title", "One line\nwrapped"]


def test_semicolons_split_on_request():
    assert sentences.split("Use `a; b`; never c", at_semicolons=True) == ["Use `a; b`;", "never c"]


@settings(derandomize=True)
@given(st.text(alphabet="aB1 .!`*。;\n\r\t"), st.booleans())
def test_sentences_hold_all_of_the_text(text, at_semicolons):
    found = sentences.split(text, at_semicolons=at_semicolons)
    assert "".join("".join(found).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() for sentence in found)


def test_words_leave_out_markup():
    assert sentences.words("**Don’t** edit `a_b.py`, 日本") == [
        "don't",
        "edit",
        "a",
        "b",
        "py",
        "日",
        "本",
    ]


@pytest.mark.parametrize(
    "forms",
    ["test tests tested testing", "rule rules", "class classes", "copy copies copied", "status"],
)
def test_the_forms_of_a_word_share_a_stem(forms):
    assert len(sentences.stems(forms)) == 1


def test_different_words_keep_different_stems():
    assert len(sentences.stems("is as use us test text build bring red")) == 9
