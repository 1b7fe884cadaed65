"""A stored answer is a finding for as long as its words and its evidence stand."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.common.errors import BadFile
from agentdiet.engine.check import check
from agentdiet.findings import Severity
from agentdiet.review import stored, submission, tracked
from agentdiet.rewrite import patch
from tests.helpers import findings_in, project_of
from tests.review.samples import ANSWER, FILES, lines, reviewed

REVIEWED = reviewed(FILES)
LINE = "The server listens on port 3000 by default.\n"


def places(files):
    return [found.place[:2] for found in findings_in(files, "review")]


def test_the_finding():
    (found,) = findings_in(REVIEWED)
    assert (found.rule, found.severity) == ("review/false", Severity.WARNING)
    assert found.place == ("AGENTS.md", 3, 23, 3, 32)
    assert found.message == "A reader judged this false: The default is 4100."
    assert found.related == (
        (("src/server.py", 2, 1, 2, 12), "evidence confirmed: this says `PORT = 4100`"),
    )
    assert found.fix is None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (f"# App\n\nNew.\n\n{LINE}", 5),
        ("The server listens on port\n3000 by default.\n", 1),
        ("# App\n\nOur server uses port 3000.\n", 3),
        (f"The proxy has port 3000.\n\n{LINE}", 3),
        (f"\ufeff# App\n\n{LINE}".replace("\n", "\r\n"), 3),
    ],
)
def test_it_follows_its_words(text, line):
    (found,) = findings_in(REVIEWED | {"AGENTS.md": text}, "review")
    assert found.place.line == line
    assert found.fingerprint == findings_in(REVIEWED, "review")[0].fingerprint


@given(st.lists(st.sampled_from(["\n", "Text.\n", "- port 3000\n", "## A\n"]), max_size=6))
def test_it_stays_on_its_line_whatever_comes_before(before):
    files = REVIEWED | {"AGENTS.md": "".join([*before, LINE])}
    assert places(files) == [("AGENTS.md", len(before) + 1)]


def test_it_follows_its_line_to_another_file():
    assert places(REVIEWED | {"AGENTS.md": "# App\n", "src/AGENTS.md": LINE}) == [
        ("src/AGENTS.md", 1)
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"AGENTS.md": LINE.replace("3000", "4100")},
        {"AGENTS.md": LINE.replace("3000", "30000")},
        {"src/server.py": "PORT = 3000\n"},
        {"src/server.py": "PORT = 41000\n"},
    ],
)
def test_it_ends(change):
    assert places(REVIEWED | change) == []


@pytest.mark.parametrize("other", ["The proxy has port 3000.\n", LINE])
def test_once_corrected_it_does_not_pass_to_the_same_words_elsewhere(other):
    files = FILES | {"AGENTS.md": f"# App\n\n{LINE}\n# Proxy\n\n{other}", "b/AGENTS.md": other}
    done = reviewed(files)
    assert places(done) == [("AGENTS.md", 3)]
    assert places(done | {"AGENTS.md": files["AGENTS.md"].replace("3000", "4100", 1)}) == []


def test_of_equal_lines_that_are_all_wrong_each_stays_until_it_is_corrected():
    text, right = f"# App\n\n{LINE}\n# Again\n\n{LINE}", LINE.replace("3000", "4100")
    done = reviewed(FILES | {"AGENTS.md": text}, {}, {"line": 7})
    assert places(done) == [("AGENTS.md", 3), ("AGENTS.md", 7)]
    assert places(done | {"AGENTS.md": text.replace(LINE, right, 1)}) == [("AGENTS.md", 7)]
    assert places(done | {"AGENTS.md": text.removesuffix(LINE) + right}) == [("AGENTS.md", 3)]


def test_it_does_not_pass_to_a_line_that_gets_its_words_as_it_is_corrected():
    text = f"- {LINE.replace('3000', '4100')}- The proxy listens on port 3000.\n"
    assert places(REVIEWED | {"AGENTS.md": text}) == []


def test_a_replacement_that_keeps_the_words_ends_it():
    done = reviewed(FILES, {"replacement": "port 3000 in tests, and port 4100"})
    assert places(done | {"AGENTS.md": LINE.replace("3000", "3000 in tests, and port 4100")}) == []


@pytest.mark.parametrize(("line", "words"), [(3, "Formats"), (5, "CSV")])
def test_an_incomplete_list_ends_when_it_grows(line, words):
    text = "# App\n\nFormats:\n\n- CSV\n- JSON\n\nBe brief.\n"
    change = {"line": line, "words": words, "verdict": "incomplete", "replacement": None}
    done = reviewed(FILES | {"AGENTS.md": text}, change)
    assert places(done | {"AGENTS.md": f"New.\n{text}More.\n"}) == [("AGENTS.md", line + 1)]
    assert places(done | {"AGENTS.md": text.replace("JSON", "JSON5")}) == [("AGENTS.md", line)]
    assert places(done | {"AGENTS.md": text.replace("JSON\n", "JSON\n- XML\n")}) == []


def test_a_repeat_ends_when_either_copy_goes():
    text = "Be brief.\n\n# More\n\nBe brief.\n"
    quote = {"file": "AGENTS.md", "quote": "Be brief."}
    change = {"line": 5, "words": "Be brief.", "verdict": "repeats", "evidence": [quote]}
    done = reviewed({"AGENTS.md": text}, change | {"replacement": ""})
    assert places(done) == [("AGENTS.md", 5)]
    assert places(done | {"AGENTS.md": "Be brief.\n\n# More\n"}) == []
    assert places(done | {"AGENTS.md": "# More\n\nBe brief.\n"}) == []


def test_it_can_be_suppressed_and_a_suppression_is_no_evidence():
    done = reviewed(FILES, {"evidence": [{"absent": "3000", "in": "**"}]})
    config = '[[suppress]]\nrule = "review"\ntext = "port 3000"\n'
    comment = f"<!-- agentdiet-ignore review/false -->\n{LINE}"
    for change in ({".agentdiet.toml": config}, {"AGENTS.md": comment}):
        result = check(project_of(done | change))
        assert (result.findings, result.suppressed) == ([], 1)


@pytest.mark.parametrize(
    ("before", "words", "after"),
    [
        ("- a\n- Old one.\n- b\n", "Old one.", "- a\n- b\n"),
        ("A.\n\nOld\none.\n\nB.\n", "Old one.", "A.\n\nB.\n"),
        ("A.\nOld one. B.\n", "Old one.", "A.\nB.\n"),
        ("A\nand old one, B.\n", "old one", "A\nand, B.\n"),
        ("A.\n\nOld one.\n", "Old one.", "A.\n"),
        ("A.\nOld one.", "Old one.", "A.\n"),
        ("A.\nNew or old one: B.\n", " or old one", "A.\nNew: B.\n"),
    ],
)
def test_a_deletion_leaves_no_gap(before, words, after):
    line = before.count("\n", 0, before.lower().index("old")) + 1
    change = {"line": line, "words": words, "replacement": ""}
    done = reviewed(FILES | {"AGENTS.md": before}, change)
    (found,) = findings_in(done, "review")
    assert patch.of(project_of(done), [found.suggestion]).changes == {"AGENTS.md": after.encode()}


@pytest.mark.parametrize(
    ("words", "new", "after"),
    [
        (" by default", ", always", "port 3000, always."),
        (" port 3000 ", " port 4100 ", "on port 4100 by"),
        ("  3000\n", "  4100\n", "on port 4100 by"),
    ],
)
def test_blank_space_around_the_words_is_replaced_as_written(words, new, after):
    done = reviewed(FILES, {"words": words, "replacement": new})
    (found,) = findings_in(done, "review")
    assert after in patch.of(project_of(done), [found.suggestion]).changes["AGENTS.md"].decode()


def repeat(path, line, words, file, quote):
    place = {
        "path": path,
        "line": line,
        "words": words,
        "evidence": [{"file": file, "quote": quote}],
    }
    return place | {"verdict": "repeats", "replacement": ""}


def test_no_replacement_takes_the_last_copy_from_an_agent():
    def offered(files, *changes):
        return [bool(f.suggestion) for f in findings_in(reviewed(files, *changes), "review")]

    files = {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Say little.\n"}
    change = repeat("CLAUDE.md", 1, "Say little.", "AGENTS.md", "Be brief.")
    assert offered(files, change) == [False]
    one = {"AGENTS.md": "Be brief.\n\nSay little.\n"}
    second = repeat("AGENTS.md", 3, "Say little.", "AGENTS.md", "Be brief.")
    assert offered(one, second) == [True]
    first = repeat("AGENTS.md", 1, "Be brief.", "AGENTS.md", "Say little.")
    assert offered(one, first, second) == [False, False]


def damaged(answer):
    return json.dumps({"version": 1, "answers": [ANSWER, answer]}, indent=2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n<<<<<<< HEAD\n", "line 2: not valid JSON"),
        ("", "lacks its `version`"),
        ("[]", "lacks its `version`"),
        ('{"version": 2}', "upgrade agentdiet"),
        (damaged(ANSWER | {"line": 0}), "line 19: in answer 2, `line` must be"),
        (damaged(7), "in answer 2"),
        (damaged(ANSWER | {"anchor": {"rank": 2}}), "`anchor` is damaged"),
        (damaged(ANSWER | {"anchor": {"also_in": [[]]}}), "`anchor` is damaged"),
        (damaged(ANSWER | {"anchor": []}), "`anchor` is damaged"),
        (b"\0\0\x01", "binary"),
    ],
)
def test_a_damaged_file_is_named_and_never_written_over(text, cause):
    project = project_of(FILES | {stored.FILE: text})
    (gap,) = check(project).gaps
    assert gap.path == stored.FILE
    assert cause in gap.reason
    with pytest.raises(BadFile):
        submission.check(project, lines())


def test_an_answer_that_cannot_be_checked_is_named_and_kept(monkeypatch):
    done = reviewed(FILES, {"evidence": [{"absent": "3000", "in": "**"}]})
    monkeypatch.setattr(tracked, "MAX_SEARCHED_FILES", 0)
    (gap,) = check(project_of(done)).gaps
    assert "answer on AGENTS.md:3 was not checked" in gap.message
    assert (
        stored.dumps(submission.check(project_of(done), "").answers).decode() == done[stored.FILE]
    )


def test_a_file_of_the_first_version_opens():
    anchor = {
        "context": "The server listens on … by default.",
        "rank": 1,
        "occurrences": 1,
        "alike": 1,
    }
    text = json.dumps({"version": 1, "answers": [ANSWER | {"anchor": anchor}]})
    files = FILES | {stored.FILE: text, "AGENTS.md": f"Not port 3000.\n\n{LINE}"}
    assert places(files) == [("AGENTS.md", 3)]
