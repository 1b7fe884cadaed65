"""A suppression or a baseline entry covers its own place, and a new member of a group is new."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.engine import baseline, parts
from agentdiet.engine.check import check
from agentdiet.engine.compare import as_before, compare
from agentdiet.output.report import json_format
from tests.helpers import findings_in, loud, project_of

pytestmark = pytest.mark.usefixtures("short_copies_warn")

SHARED = "".join(f"- Keep part {n} of the shop free of business logic, always.\n" for n in range(4))
BASE = {"CLAUDE.md": SHARED, "src/a.py": ""}
# By rule: the path and the text of one member of a group.
MEMBERS = {
    "misconfigured": (".claude/rules/{}.md", "---\napplyTo: src/**\n---\nMind {}.\n"),
    "misconfigured/ignored-file": (
        ".cursor/rules/{}.md",
        "---\nalwaysApply: true\n---\nMind {}.\n",
    ),
    "duplicate/across-files": (".claude/rules/{}.md", SHARED + "\nMind {}.\n"),
}
every_group = pytest.mark.parametrize("rule", MEMBERS)
YARN = {"package.json": '{"packageManager": "yarn@4.0.0"}', "yarn.lock": ""}


def group(rule, names):
    path, text = MEMBERS[rule]
    return BASE | {path.format(name): text.format(name) for name in names}


def names(findings):
    return "".join(sorted(part.place.path[-4] for part in parts.of(loud(findings))))


def stored(text):
    return baseline.loads(Document("saved.json", Text(text.encode())))


def as_baseline(result):
    return stored(baseline.dumps(result))


def as_one_entry(result):
    """As a saved report has a group, and as earlier baselines have."""
    found = [json_format.finding(result.project, each) for each in result.findings]
    return stored(json.dumps({"version": 1, **baseline.state(result.project), "findings": found}))


WAYS = [lambda result: as_before("then", result), as_baseline, as_one_entry]


@every_group
@pytest.mark.parametrize("name", "af")
@pytest.mark.parametrize("way", ["table", "per path", "comment", "ignore file"])
def test_one_member_is_left_out_and_the_rest_remain(rule, name, way):
    files, path = group(rule, "abcdef"), MEMBERS[rule][0].format(name)
    assert any(found.parts for found in findings_in(files, rule)) or "ignored" in rule
    files |= {
        "table": {".agentdiet.toml": f'[[suppress]]\nrule = "{rule}"\npath = "{path}"\n'},
        "per path": {".agentdiet.toml": f'[per-path-ignores]\n"{path}" = ["{rule}"]\n'},
        "comment": {path: f"{files[path]}\n<!-- agentdiet-ignore-file: {rule} -->\n"},
        "ignore file": {".agentdietignore": path},
    }[way]
    found = findings_in(files, rule)
    assert names(found) == "abcdef".replace(name, "")
    assert not any(path in each.fix.paths for each in found if each.fix)


@pytest.mark.parametrize("rule", ["misconfigured", "duplicate/across-files"])
@pytest.mark.parametrize("way", WAYS)
@given(old=st.sets(st.sampled_from("abcdefg"), min_size=1), now=st.sets(st.sampled_from("abcdefg")))
def test_exactly_the_new_members_are_new(rule, way, old, now):
    mended = dict.fromkeys(group(rule, old), "Be kind.\n")
    before = way(check(project_of(group(rule, old), select=(rule,))))
    outcome = compare(check(project_of(mended | group(rule, now), select=(rule,))), before)
    if rule == "misconfigured" or not old - now:  # a copy may move to another file as it is
        assert names(outcome.findings) == "".join(sorted(now - old))
    assert len(names(outcome.findings)) >= len(now) - len(old)


@pytest.mark.parametrize("way", WAYS)
def test_a_group_with_more_files_than_it_lists_stays_known(way):
    result = check(project_of(group("misconfigured", map(str, range(120)))))
    assert compare(result, way(result)).findings == []


def test_a_deleted_file_passes_its_entry_on_only_to_its_new_name(repo):
    repo.commit(group("misconfigured", "ab"))
    repo.run("baseline")
    repo.commit()
    repo.git("mv", ".claude/rules/a.md", ".claude/rules/renamed.md")
    repo.commit({".claude/rules/b.md": None})
    assert repo.findings() == []
    repo.commit(group("misconfigured", "c"))
    assert [found["path"] for found in repo.findings()] == [".claude/rules/c.md"]


@pytest.mark.parametrize("line", [0, 1, 2])
def test_a_comment_covers_its_own_mention_of_a_contradiction(line):
    lines = [
        "Install with `pnpm install`.",
        "Add one with `pnpm add x`.",
        "Run `pnpm install` again.",
    ]
    lines[line] += " <!-- agentdiet-ignore: contradiction -->"
    found = findings_in(YARN | {"AGENTS.md": "\n\n".join(lines)}, "contradiction")
    assert {part.place.line for part in parts.of(found)} == {1, 3, 5} - {line * 2 + 1}


def test_a_comment_covers_its_own_repeat():
    other = SHARED.replace("business logic", "database calls")
    text = (
        f"{SHARED}\nOne.\n\n{other}\nTwo.\n\n<!-- agentdiet-ignore -->\n{SHARED}\nThree.\n\n{other}"
    )
    [found] = findings_in({"AGENTS.md": text}, "duplicate/within-file")
    assert "database calls" in text.split("\n")[found.place.line - 1]


def test_the_other_end_is_enough_only_for_one_finding_of_a_named_rule():
    rule = "duplicate/across-files"
    config = {".agentdiet.toml": f'[[suppress]]\nrule = "{rule}"\npath = "CLAUDE.md"\n'}
    assert findings_in(group(rule, "a") | config, rule) == []
    assert "b" in names(findings_in(group(rule, "ab") | config, rule))
    blanket = {"CLAUDE.md": f"{SHARED}\n<!-- agentdiet-ignore-file -->\n"}
    assert names(findings_in(group(rule, "a") | blanket, rule)) == "a"


def test_the_rest_of_a_warning_stays_a_warning():
    text = "Install with `npm ci`. <!-- agentdiet-ignore -->\n\nCheck it with `npm run lint`.\n"
    [found] = loud(findings_in(YARN | {"AGENTS.md": text}, "contradiction"))
    assert found.place.line == 3
