"""Up to 0.1.0, a fingerprint held the words in which libyaml refuses a header.

release/broken_yaml/ has what the first release stored for these files. Never edit it.
"""

import pytest

from tests.compatibility.record import RELEASE

SKILL = "---\nname: %s\ndescription: %s\n---\nGo.\n"
FILES = {
    "CLAUDE.md": "Be brief.\n",
    ".claude/rules/docs.md": "---\npaths:\n  - *.md\n  - docs\n---\nWrap lines.\n",
    ".claude/skills/a/SKILL.md": SKILL % ("a", '"x" y\n  z: ['),
    ".claude/skills/b/SKILL.md": SKILL % ("b", "[x] y"),
    ".claude/skills/c/SKILL.md": SKILL % ("c", "`x` y"),
}


@pytest.mark.parametrize("name", ["baseline.json", "report.json"])
def test_what_the_release_stored_accepts_the_same_faults_and_no_other(repo, name):
    stored = ("--baseline", RELEASE / "broken_yaml" / name)
    repo.commit(FILES)
    assert len(repo.findings()) >= 3
    assert repo.findings(*stored) == []
    repo.commit({".claude/rules/more.md": FILES[".claude/rules/docs.md"]})
    assert [finding["path"] for finding in repo.findings(*stored)] == [".claude/rules/more.md"]


def test_the_fingerprint_does_not_depend_on_what_the_parser_says(repo):
    found = [
        finding
        for value in ("- *.md", "- `a`")
        for finding in repo.write(
            {".claude/rules/a.md": f"---\npaths:\n  {value}\n---\n"}
        ).findings()
        if finding["rule"] == "misconfigured/front-matter"
    ]
    assert len({finding["message"] for finding in found}) == 2
    assert len({finding["fingerprint"] for finding in found}) == 1
