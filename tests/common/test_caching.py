"""Remembered results are those that would be computed."""

from agentdiet.common import caching
from agentdiet.documents.data import parse_toml, parse_yaml


def test_a_later_run_gets_its_own_copy_and_keeps_only_what_it_used():
    with caching.reusing({}) as first:
        parse_yaml("a: [1]")["a"].append("changed")
        parse_yaml("b: 2")
    with caching.reusing(first) as second:
        assert parse_yaml("a: [1]") == {"a": ["1"]}
    assert (len(first), len(second)) == (2, 1)
    assert second.keys() < first.keys()


def test_a_result_that_cannot_be_stored_is_computed_each_time():
    with caching.reusing({}) as used:
        assert parse_toml("day = 2026-01-02")["day"].month == 1
    assert not used


def test_only_short_texts_are_kept_in_memory():
    calls = []
    measure = caching.recent(lambda text: calls.append(len(text)))
    long = "a" * (caching.MAX_RECENT_CHARACTERS + 1)
    for text in ("a", long, "a", long):
        measure(text)
    assert calls == [1, len(long), len(long)]
