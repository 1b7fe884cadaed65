"""Faults of the kinds that users have reported, each with the answer that a model gave for it."""

import json
from pathlib import Path

import pytest

from agentdiet.review import stored, submission
from tests.helpers import findings_in, loud, project_of

LINES = Path(__file__).with_name("reader_cases.jsonl").read_text("utf-8").splitlines()
CASES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_the_answer_holds_until_the_repository_agrees_with_the_text(case):
    files, answer = case["files"], json.dumps(case["answer"])
    checked = submission.check(project_of(files), answer)
    assert checked.rejected == []
    review = {stored.FILE: stored.dumps(checked.answers)}
    (found,) = loud(findings_in(files | review, "review"))
    ends = [found.place, *(related.place for related in found.related)]
    assert tuple(case["at"]) in [place[:2] for place in ends]

    agreeing = {path: text for path, text in (files | case["made_true"]).items() if text}
    assert submission.check(project_of(agreeing), answer).rejected
    assert findings_in(agreeing | review, "review") == []
