"""Our shortcut must give what tiktoken's full o200k_base encoding gives."""

import base64
import hashlib
import random
from unittest import mock

import pytest
import regex
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from agentdiet import tokens
from agentdiet.tokens import counter, pieces
from agentdiet.tokens.table import RankTable
from tests.helpers import ROOT

SAMPLES = [
    "",
    "Run `npm test` before you commit. Don't skip it; THEY'RE checked in CI/CD.\n\n\n  - one\t\n",
    "<|endoftext|> and <|endofprompt|> are ordinary text <|im_start|>",
    "コミットする前に必ずテストを実行。提交之前请运行测试。커밋하기 전에 테스트.",
    "Перед коммитом запустите ТЕСТЫ. Εκτελέστε τις δοκιμές. Führe die Prüfungen aus, ǅ ſ İ.",
    "شغّل الاختبارات قبل الإيداع ١٢٣٤ הרץ את הבדיקות कमिट से पहले परीक्षण चलाएँ ทดสอบก่อนคอมมิต",
    "⚠️ Warn️ing ✅👩‍🔧 🇳🇴 → ── │ “quoted” — 1️⃣ e\u0301 ½ Ⅷ",
    "a\u00a0b\u2028c\u3000d\x1c\x1d\x1f \x85e\x0b\x0c\r\n\ufeff",
    "1234567 3.14159 0x1F " + "=" * 300 + " " * 300 + "\n" * 70 + "a" * 500,
    "half a pair \ud83d here",
]
ALPHABETS = [
    st.characters(codec="ascii"),
    st.sampled_from(" \n\r\t'/sStTaZ19.-—→✅\ufe0f"),
    # Scripts that every Unicode version since 14 agrees on.
    st.characters(max_codepoint=0x058F),
    st.characters(min_codepoint=0x0900, max_codepoint=0x097F) | st.sampled_from(" \n1a"),
    st.characters(min_codepoint=0x3000, max_codepoint=0x9FA5, categories=["L", "P", "N", "Z"]),
]


@pytest.fixture(scope="module")
def ranks():
    """The table leaves out the two bytes that UTF-8 never holds."""
    found = RankTable().ranks()
    return found | dict(
        zip((b"\xfe", b"\xff"), sorted(set(range(256)) - set(found.values())), strict=True)
    )


@pytest.fixture(scope="module")
def vendor(ranks):
    """tiktoken's own definition of the encoding, and the hash that it pins for the vocabulary."""
    with mock.patch.object(openai_public, "load_tiktoken_bpe", return_value=ranks) as download:
        definition = openai_public.o200k_base()
    return tiktoken.Encoding(**definition), download.call_args.kwargs["expected_hash"]


def afresh(text):
    counter._merged.cache_clear()
    counter._whole_encoder.cache_clear()
    counter._sections.clear()
    return counter.count(text)


def test_the_table_is_the_vocabulary_that_tiktoken_pins(ranks, vendor):
    lines = (b"%b %d\n" % (base64.b64encode(t), ranks[t]) for t in sorted(ranks, key=ranks.get))
    assert hashlib.sha256(b"".join(lines)).hexdigest() == vendor[1]


@pytest.mark.parametrize("text", SAMPLES, ids=range(len(SAMPLES)))
def test_samples(vendor, text):
    assert afresh(text) == len(vendor[0].encode_ordinary(text))


@settings(max_examples=400)
@given(st.lists(st.one_of(*map(st.text, ALPHABETS), st.sampled_from(SAMPLES[:8])), max_size=4))
def test_any_text(vendor, parts):
    text = "".join(parts)
    assert afresh(text) == len(vendor[0].encode_ordinary(text))


@settings(max_examples=400)
# Not the unassigned characters: `regex` may know a later Unicode than Python does.
@given(st.text(st.characters(exclude_categories=["Cn"]) | st.sampled_from("aZs'1 \n/ſ\x1c\x85")))
def test_the_pieces_are_those_of_the_vendors_pattern(vendor, text):
    assert list(pieces.split(text)) == regex.findall(vendor[0]._pat_str, text)


def test_splitting_into_chunks_changes_nothing(vendor, monkeypatch):
    monkeypatch.setattr(pieces, "CHUNK", 7)
    text = "\n".join(SAMPLES[:8]) + (ROOT / "LICENSE").read_text()
    assert afresh(text) == len(vendor[0].encode_ordinary(text))


def test_a_text_too_varied_to_search_goes_to_the_whole_encoding(vendor):
    text = "".join(random.Random(1).choices("abcdefghijklmnopqrstuvwxyz ", k=400_000))
    assert afresh(text) == len(vendor[0].encode_ordinary(text))
    assert counter._whole_encoder.cache_info().currsize
    counter._whole_encoder.cache_clear()


def test_a_known_count():
    assert tokens.count("hello world") == 2


@pytest.mark.parametrize("filler", [" ", "-", "=", "─", "\t ", "\n"])
def test_padding_of_every_length(vendor, filler):
    text = "".join(f"|a {filler * length}|\n" for length in range(20, 400, 7))
    assert afresh(text) == len(vendor[0].encode_ordinary(text))
