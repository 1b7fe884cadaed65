"""Each answer is accepted or rejected alone, with a reason."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.common.errors import UserError
from agentdiet.review import answers, stored, submission, tracked
from agentdiet.rules.rule import LINK
from tests.helpers import findings_in, project_of
from tests.review.samples import ANSWER, FILES, QUOTE, SECRET, lines, rejection, reviewed

MORE = FILES | {
    "src/checks/wind.py": "def check(): ...\ndef check_more(): ...\n",
    "src/checks/rain.py": "def check(): ...\n",
    "app/[id]/page.tsx": "export default 1\n",
    "logo.png": b"\x89PNG\0\0\x01 3000",
    "wide.txt": "wideWord\n".encode("utf-16"),
    ".gitignore": "dist/\n",
    ".agentdiet.toml": "# 3000\n",
    "notes.txt": "untracked 3000\n",
    "link.py": f"{LINK}src/server.py",
    "outside.py": f"{LINK}/etc/passwd",
}


def evidence_rejection(piece):
    return rejection(MORE, {"evidence": [piece]}, untracked=["notes.txt"])


@pytest.mark.parametrize(
    "piece",
    [
        QUOTE | {"line": 90},
        {"file": "./link.py", "quote": "'localhost' PORT =\n4100"},
        {"absent": "3000", "in": "**"},
        {"absent": "410", "in": "src"},
        {"absent": "P.RT", "in": "src/**/*.{py,ts}"},
        {"exists": "src/checks/"},
        {"exists": "*/checks"},
        {"exists": "app/[id]/page.tsx"},
        {"missing": "src/*.ts"},
        {"missing": "notes.txt"},
        {"count": 2, "of": "src/checks/*.py"},
        {"count": 0, "of": "tests/*"},
        {"count": 3, "of": "src/checks", "matching": "def check"},
        {"lines": 2, "file": "src/server.py"},
    ],
)
def test_evidence_that_holds(piece):
    assert evidence_rejection(piece) == ""


@pytest.mark.parametrize(
    ("piece", "reason"),
    [
        (QUOTE | {"quote": "PORT = 410"}, "is not in that file"),
        (QUOTE | {"quote": "PORT = .*"}, "is not in that file"),
        ({"file": "AGENTS.md", "quote": "on port 3000"}, "the very text that is judged"),
        ({"file": "notes.txt", "quote": "untracked"}, "not a tracked file"),
        ({"file": "outside.py", "quote": "root"}, "not a tracked file"),
        ({"file": ".git/config", "quote": "core"}, "not a tracked file"),
        ({"file": ".agentdiet.toml", "quote": "3000"}, "agentdiet's own"),
        ({"file": "../x", "quote": "a"}, "stay inside"),
        ({"exists": "/etc/*"}, "stay inside"),
        ({"file": "logo.png", "quote": "PNG"}, "binary"),
        ({"absent": "PORT", "in": "src/**"}, '"src/server.py", at line 2'),
        ({"absent": "wideWord", "in": "*.txt"}, '"wide.txt", at line 1'),
        ({"absent": "x", "in": "*.rs"}, "matches no tracked file"),
        ({"absent": "x", "in": "*.md"}, "only instruction files"),
        ({"absent": f"ghp_{SECRET}", "in": "**"}, "holds a credential"),
        ({"exists": "notes.txt"}, "matches no tracked file"),
        ({"missing": "src/*"}, '"src/checks/rain.py"'),
        ({"missing": "app/[id]/page.tsx"}, "is not missing"),
        ({"missing": "dist/app.js"}, "git-ignored"),
        ({"missing": "{a,b}" * 12}, "alternatives"),
        ({"count": 5, "of": "src/checks/*"}, "has 2 tracked files"),
        ({"count": True, "of": "src/*"}, "whole number"),
        ({"lines": 900, "file": "src/server.py"}, "has 2 lines"),
        ({"absent": "x"}, "needs `in`"),
        ({"exists": "src", "missing": "x"}, 'no key "missing"'),
        ("trust me", "is an object"),
    ],
)
def test_evidence_that_does_not_hold(piece, reason):
    assert reason in evidence_rejection(piece)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"line": 1}, "but on line 3"),
        ({"line": "3"}, "whole number"),
        ({"end_line": 2}, "3 or more"),
        ({"words": "port 300"}, 'line 3 is "The server listens'),
        ({"words": " "}, "not empty"),
        ({"verdict": False}, "one of these strings"),
        ({"path": "src/server.py"}, "not an instruction file"),
        ({"reason": None}, "needs `reason`"),
        ({"reason": "x" * 501}, "limit of 500"),
        ({"reason": "\x1b[2J"}, "control character"),
        ({"replacement": "port 3000"}, "already reads"),
        ({"replacement": f"ghp_{SECRET}"}, "holds a credential"),
        ({"evidence": []}, "1 to 10"),
        ({"evidence": [QUOTE] * 11}, "1 to 10"),
        ({"severity": "error"}, 'no key "severity"'),
        ({"verdict": "conflicts"}, "a quote of the other line"),
        ({"verdict": "repeats"}, "a quote of the other line"),
    ],
)
def test_a_rejection_says_what_to_repair(change, reason):
    assert reason in rejection(FILES, change)


def test_words_that_stand_twice_on_a_line_get_no_replacement():
    files = FILES | {"AGENTS.md": "# App\n\nUse port 3000, and only port 3000.\n"}
    assert "2 times" in rejection(files, {})
    assert rejection(files, {"replacement": None}) == ""


def test_a_conflict_gets_a_replacement_only_with_evidence_from_the_code():
    files = FILES | {"AGENTS.md": FILES["AGENTS.md"] + "\nOpen port 5000.\n"}
    other = {"file": "AGENTS.md", "quote": "port 5000"}
    for verdict in ("conflicts", "false"):
        assert "from outside" in rejection(files, {"verdict": verdict, "evidence": [other]})
    conflict = {"verdict": "conflicts", "evidence": [other]}
    assert rejection(files, conflict | {"replacement": None}) == ""
    assert rejection(files, conflict | {"evidence": [other, QUOTE]}) == ""


def test_files_for_different_folders_cannot_conflict():
    files = {"a/AGENTS.md": FILES["AGENTS.md"], "b/AGENTS.md": "Open port 5000.\n"}
    other = {"file": "b/AGENTS.md", "quote": "port 5000"}
    change = {"path": "a/AGENTS.md", "verdict": "conflicts", "evidence": [other]}
    assert "no agent gets both" in rejection(files, change | {"replacement": None})


def test_an_answer_for_a_generated_file_is_sent_to_its_source():
    text = FILES["AGENTS.md"]
    output = f"<!-- Generated by Ruler -->\n\n\n<!-- Source: .ruler/app.md -->\n\n{text}"
    files = FILES | {".ruler/app.md": text, ".ruler/ruler.toml": "", "AGENTS.md": output}
    assert 'its source: ".ruler/app.md"' in rejection(files, {"line": 8})
    assert rejection(files, {"path": ".ruler/app.md"}) == ""


def test_a_wide_glob_is_refused(monkeypatch):
    monkeypatch.setattr(tracked, "MAX_SEARCHED_FILES", 2)
    assert "narrow it" in evidence_rejection({"absent": "3000", "in": "**"})
    monkeypatch.setattr(tracked, "MAX_SEARCHED_BYTES", 20)
    assert "MiB of text" in evidence_rejection({"absent": "3000", "in": "src/checks"})


def test_all_evidence_together_has_a_limit(monkeypatch):
    monkeypatch.setattr(tracked, "MAX_REVIEW_BYTES", 40)
    first, second = submission.check(project_of(FILES), lines({}, {})).rulings
    assert first.accepted
    assert "all evidence together" in second.rejection


def test_an_answer_is_kept_while_its_file_is_left_out():
    done = reviewed(FILES) | {".agentdietignore": "AGENTS.md\n"}
    assert findings_in(done, "review") == []
    assert len(submission.check(project_of(done), "").answers) == 1


def test_a_bad_line_spoils_no_other():
    text = f'{lines()}Here you are:\n\n{"[" * 5}{lines({"line": 9})}{{"a": {"[" * 9999}\n{lines()}'
    rulings = submission.check(project_of(FILES), text).rulings
    assert [(r.line, bool(r.accepted)) for r in rulings] == [
        (1, True), (2, False), (4, False), (5, False), (6, True)
    ]  # fmt: skip


def test_an_array_in_a_fence_is_taken_too():
    text = f"```json\n{json.dumps([ANSWER, ANSWER], indent=2)}\n```\n"
    checked = submission.check(project_of(FILES), text)
    assert (len(checked.rulings), checked.rejected, len(checked.answers)) == (2, [], 1)


def test_too_many_answers_are_refused():
    with pytest.raises(UserError, match="at most 1,000"):
        submission.check(project_of(FILES), "{}\n" * (answers.MAX_ANSWERS + 1))


def test_submitting_again_adds_replaces_and_clears():
    files = FILES | {"AGENTS.md": FILES["AGENTS.md"] + "\nIt binds to 0.0.0.0.\n"}
    host = {"line": 5, "words": "0.0.0.0", "replacement": "localhost"}
    both = reviewed(reviewed(files), host)
    assert both == reviewed(files, host, {})
    again = reviewed(both, {"words": "3000", "replacement": "4100"})
    assert [f.subject for f in findings_in(again, "review")] == ["3000", "0.0.0.0"]
    checked = submission.check(project_of(both | {"AGENTS.md": "It binds to 0.0.0.0.\n"}), "")
    assert (checked.ended, [(a.words, a.line) for a in checked.answers]) == (1, [("0.0.0.0", 1)])


def test_equal_lines_without_an_answer_are_named():
    files = FILES | {"CLAUDE.md": "The server listens on port 3000 by default.\n\nPort 3000.\n"}
    (copy,) = submission.check(project_of(files), lines()).copies
    assert (copy.document.path, copy.lines) == ("CLAUDE.md", (1, 1))


def test_no_credential_is_stored():
    key = f"ghp_{SECRET}"
    files = {"AGENTS.md": f"# App\n\nLog in with {key}.\n", "a.py": f"KEY = '{key}'\n"}
    change = {"words": f"with {key}", "reason": key, "evidence": [{"file": "a.py", "quote": key}]}
    assert "hold a credential" in rejection(files, change)
    done = reviewed(files, change | {"replacement": None})
    assert SECRET not in done[stored.FILE]
    assert len(findings_in(done, "review")) == 1


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["file", "quote", "in", "absent", "count", "of"]), inner)
    ),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from([*ANSWER, "end_line"]), VALUES, max_size=2))
def test_any_answer_is_rejected_or_becomes_a_finding(change):
    if not rejection(FILES, change):
        assert len(findings_in(reviewed(FILES, change), "review")) == 1
