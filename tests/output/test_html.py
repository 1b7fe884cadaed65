import itertools
import json
import re
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.output.html import treemap
from agentdiet.output.html.tags import prose, tag
from tests.helpers import ROOT, project_of

MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script>'
STEPS = "".join(f"Run step {n} of the build.\n" for n in range(30))
FILES = {
    "CLAUDE.md": f"Read AGENTS.md first. {MARKUP}\n",
    "AGENTS.md": f"# Guide\n\n## {MARKUP}\n\n{STEPS}\n## Style\n\n[Use](gone.md) {'long' * 200}.\n",
    ".agentdiet.toml": '[rules]\n"stale-reference" = "info"\n',
    '.claude/rules/"><img src=x>.md': "Name each test for what it shows.\n" * 3,
}


def test_in_chromium(repo, tmp_path, program, missing, offline):
    if not (ROOT / "editors/vscode/node_modules/playwright-core").exists():
        missing("Playwright is not installed; see .ci/setup/editors")
    page = tmp_path / "report.html"
    repo.write(FILES).run("--format", "html", "--model", "gpt-6-luna", "--out", page)
    script = Path(__file__).with_name("page.mjs")
    command = [*offline, program("node"), script, program("chromium"), page, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert (seen["requests"], seen["dialogs"], seen["active"]) == (["file"], 0, 0)
    assert seen["text"].count(MARKUP) >= 3  # in the treemap, a finding and the diff
    assert [title.rpartition(" of ")[2] for title in seen["chosen"]] == ["Codex", "Claude Code"]
    assert [title.partition(":")[0] for title, area in seen["areas"] if area] == ["AGENTS.md"]
    assert [set(levels) for levels in seen["levels"]] == [{"warning"}, {"info"}]
    assert "CLAUDE.md" in seen["bars"]
    assert seen["patchTop"] < 740  # on a phone's first screen
    light, dark = (int(re.search(r"\d+", colour)[0]) for colour in seen["backgrounds"])
    assert dark < 50 < 200 < light
    assert seen["phoneWidth"] == 360
    repo.git("apply", str(tmp_path / "fix.patch"))
    assert (repo.root / "CLAUDE.md").read_text().endswith("\n@AGENTS.md\n")


def test_the_same_input_gives_the_same_page_without_machine_paths(repo):
    page = repo.write(FILES).run("--format", "html").stdout
    assert page == repo.run("--format", "html").stdout
    assert str(repo.root) not in page


def test_neither_the_page_nor_its_diff_holds_a_credential(repo):
    secret = "k7Qm2Zx9Lp4Vb8Nc" * 2 + "R5tY"
    repo.write({"CLAUDE.md": f"Read AGENTS.md first.\n\nUse ghp_{secret}.\n", "AGENTS.md": STEPS})
    page = repo.run("--format", "html").stdout
    assert "unsafe/credential" in page
    assert secret not in page
    assert "base64" not in page


def test_an_empty_repository(repo):
    assert "No instruction files were found" in repo.run("--format", "html").stdout


def test_a_duplicate_is_marked_whole(repo):
    files = {"CLAUDE.md": f"@AGENTS.md\n\n{STEPS}", "AGENTS.md": STEPS}
    page = repo.write(files).run("--format", "html").stdout
    assert set(STEPS.splitlines()) <= set(re.findall("<mark>(.*?)</mark>", page))


def test_a_path_wraps_after_its_slashes():
    assert prose("See `a/b<c/d.md`.") == "See <code>a/<wbr>b&lt;c/<wbr>d.md</code>."


def test_sections_hold_only_what_is_sent():
    text = (
        "# Guide\n\n<!-- a note that is not sent -->\n\n## A\n\nOne.\n\n### Deep\n\n## B\n\nTwo.\n"
    )
    project = project_of({"CLAUDE.md": text})
    [file] = treemap.parts_of(project, "claude-code")
    assert sorted(part.title for part in file.parts) == ["A", "B", "Guide"]
    assert sum(part.tokens for part in file.parts) == file.tokens == project.total("claude-code")


def test_many_files_share_a_box():
    project = project_of({f".claude/rules/{n}.md": "Be brief.\n" for n in range(100)})
    parts = treemap.parts_of(project, "claude-code")
    assert (len(parts), parts[-1].title) == (40, "61 more files")
    assert sum(part.tokens for part in parts) == project.total("claude-code")


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=40))
def test_boxes_are_in_proportion_and_do_not_overlap(sizes):
    sizes.sort(reverse=True)
    boxes = treemap.squarified(sizes, treemap.Box(0, 0, 16, 9))
    assert [b.width * b.height for b in boxes] == pytest.approx(
        [144 * s / sum(sizes) for s in sizes]
    )
    assert all(b.left + b.width < 16.001 and b.top + b.height < 9.001 for b in boxes)
    for a, b in itertools.combinations(boxes, 2):
        assert a.left + a.width < b.left + 0.001 or a.top + a.height < b.top + 0.001


@given(st.text())
def test_any_text_stays_text(text):
    assert re.fullmatch(r'<b( title="[^"<>]+")?>[^<>]*</b>', tag("b", text, title=text))


def test_no_patch_is_offered_that_git_could_not_apply(repo):
    text = "Read [it](docs/Guide.md).\nUse postgres://ferry:k7Qm2Zx9@localhost/ferry\n"
    repo.commit({"AGENTS.md": text, "docs/guide.md": "Be brief.\n"})
    page = repo.run("--format", "html").stdout
    assert "A patch would show a password." in page
    assert "fix.patch" not in page
    assert "k7Qm2Zx9" not in page
