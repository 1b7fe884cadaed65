"""Every rule's own examples."""

import pytest

from agentdiet.findings import Severity
from agentdiet.rules import RULES
from tests.helpers import findings_in


def examples(kind):
    return [
        pytest.param(rule, files, id=f"{rule.id}-{number}")
        for rule in RULES.values()
        for number, files in enumerate(getattr(rule, kind))
    ]


@pytest.mark.parametrize(("rule", "files"), examples("fires"))
def test_fires(rule, files):
    found = findings_in(files, rule.id)
    assert found
    assert min(rule.severity, Severity.WARNING) <= max(f.severity for f in found) <= rule.severity
    assert all(f.message and f.advice and f.subject for f in found)


@pytest.mark.parametrize(("rule", "files"), examples("quiet"))
def test_stays_quiet(rule, files):
    assert findings_in(files, rule.id) == []


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES.values() if rule.check], ids=lambda r: r.id
)
def test_has_examples_of_both_kinds(rule):
    assert rule.fires
    assert rule.quiet
