import fnmatch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agentdiet.common import globs, ignore_rules
from agentdiet.common.ignore_rules import IgnoreRules


@pytest.mark.parametrize(
    ("pattern", "yes", "no"),
    [
        ("*.ts", "a.ts", "src/a.ts"),
        ("**/*.ts", "a.ts", "a.tsx"),
        ("src/**", "src/a/b", "src"),
        ("a/**/b/**/c", "a/x/b/b/c", "a/c/b"),
        ("*.{c,{h,hpp}}", "a.hpp", "a.cpp"),
        ("[!a-c]?", "dx", "bx"),
        (r"app/\[id\]/*", "app/[id]/a", "app/i/a"),
        ("a[", "a[", "a"),
    ],
)
def test_matches(pattern, yes, no):
    assert globs.matches(pattern, yes)
    assert not globs.matches(pattern, no)


def slowly(segments, parts):
    if not segments:
        return not parts
    if segments[0] == "**":
        least = 0 if segments[1:] else 1
        return any(slowly(segments[1:], parts[n:]) for n in range(least, len(parts) + 1))
    return (
        bool(parts)
        and fnmatch.fnmatchcase(parts[0], segments[0])
        and slowly(segments[1:], parts[1:])
    )


@settings(max_examples=500)
@given(
    st.lists(st.just("**") | st.text("ab*?", min_size=1, max_size=4), min_size=1, max_size=4),
    st.lists(st.text("ab", min_size=1, max_size=3), min_size=1, max_size=4),
)
def test_never_backing_up_loses_no_match(segments, parts):
    assert globs.matches("/".join(segments), "/".join(parts)) == slowly(segments, parts)


def test_patterns_that_would_explode():
    assert globs.expand_braces("{a,b}" * 30) is None
    assert not globs.matches("*a" * 200 + "b", "a" * 250)
    assert not globs.matches("**/a/" * 100 + "b", "a/" * 150 + "c")


def test_commas_inside_braces_do_not_split():
    assert globs.split_commas("a/*.ts, b/*.{c,h},") == ["a/*.ts", "b/*.{c,h}"]


def test_ignore_rules():
    rules = IgnoreRules(["# note", "*.log", "!keep.log", "/out/", "café/", "[", "\\"])
    asked = ["a/b.log", "keep.log", "out/a", "src/out/a", "cafe\u0301/a"]
    assert [rules.verdict(path) for path in asked] == [True, False, True, None, True]


PIECES = st.sampled_from([*"ab//.*?! \\", "**", "[ab]", "[!/]"])
NAMES = st.text("ab. !", min_size=1, max_size=2).filter(lambda name: name.strip("."))


@given(
    st.lists(PIECES, min_size=1, max_size=5).map("".join), st.lists(NAMES, min_size=1, max_size=3)
)
def test_no_ignore_pattern_that_matches_is_passed_over(pattern, names):
    path = "/".join(names)
    if pattern.strip() and ignore_rules._verdict([pattern], path, True) is not None:
        assert IgnoreRules([pattern]).verdict(path) is not None
