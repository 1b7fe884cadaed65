import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.common.errors import Unreadable
from agentdiet.common.text import Text, units

SAMPLE = "# Café\n\nUse “tabs”.\n"


@pytest.mark.parametrize(
    ("raw", "encoding"),
    [
        (SAMPLE.encode(), "UTF-8"),
        (SAMPLE.encode("utf-8-sig"), "UTF-8"),
        (SAMPLE.replace("\n", "\r\n").encode(), "UTF-8"),
        (SAMPLE.replace("\n", "\r").encode(), "UTF-8"),
        (codecs.BOM_UTF16_LE + SAMPLE.encode("utf-16-le"), "UTF-16LE"),
        (SAMPLE.encode("utf-16-be"), "UTF-16BE"),
        (SAMPLE.encode("cp1252"), "Windows-1252"),
    ],
)
def test_every_saved_form_has_the_same_content_and_keeps_its_form(raw, encoding):
    text = Text(raw)
    assert (text.content, text.encoding, text.line_count) == (SAMPLE, encoding, 3)
    assert text.edited([]) == raw
    edited = Text(text.edited([(2, 6, "A\nB")]))
    assert edited.content == "# A\nB\n\nUse “tabs”.\n"
    assert (edited.encoding, edited.mark, edited.newline) == (encoding, text.mark, text.newline)


def test_binary_is_refused():
    with pytest.raises(Unreadable, match="binary"):
        Text(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))


def test_only_real_line_ends_end_a_line():
    text = Text("a\u2028b\x0cc\x85d\ne".encode())
    assert text.position(text.content.index("d")) == (1, 7)
    assert (text.line(2), text.line(3)) == ("e", "")


def test_a_cut_counts_the_bytes_as_saved():
    text = Text("\ufeffé\r\nab".encode())
    assert [text.offset_after_bytes(count) for count in (3, 4, 5, 7, 8)] == [0, 0, 1, 2, 3]


def test_units():
    assert [units("a😀é", name) for name in ("utf-8", "utf-16", "utf-32")] == [7, 4, 3]


@given(st.text("ab é\r\n\u2028"), st.data())
def test_positions_lead_back_to_their_offset(saved, data):
    text = Text(saved.encode())
    offset = data.draw(st.integers(0, len(text.content)))
    line, column = text.position(offset)
    assert text.line_span(line).start + column - 1 == offset
    marked = Text(text.edited([(offset, offset, "X")]))
    assert marked.content == f"{text.content[:offset]}X{text.content[offset:]}"
