"""Past a limit, a finding names it and the rest is checked. Below it, work grows in step.

The runs are capped in memory and processor time, at many times what they need.
"""

import json
import os
import subprocess
import sys

import pytest

from agentdiet.common import limits
from agentdiet.common.errors import UserError
from agentdiet.repository import checkout
from tests.helpers import findings_in
from tools import fuzz_targets
from tools.stress_shapes import SHAPES

resource = pytest.importorskip("resource")

BROKEN = {"pkg/AGENTS.md": "See [this](gone.md).\n"}
SKILL = ".agents/skills/a/SKILL.md"
LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
PATTERNS = [f"*{n}" for n in range(999)]


def capped(*arguments, cwd, seconds=120):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        if sys.platform == "linux":
            resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    return subprocess.run(
        [sys.executable, *arguments], cwd=cwd, capture_output=True, text=True, preexec_fn=cap
    )


PAST = {
    "8 MiB": lambda: {"AGENTS.md": "a\n" * (limits.FILE_BYTES // 2 + 1)},
    "2,097,152 characters": lambda: {".roo/commands/a.md": f"{' ' * 999}\n" * 2200},
    "65,536 characters": lambda: {SKILL: f"---\nname: {'a' * 70_000}\n---\n"},
    "100 levels, so": lambda: {"AGENTS.md": "- " * 5000 + "a\n"},
    "limit of 100 levels.": lambda: {".mcp.json": "[" * 101 + "]" * 101},
    "of 100 levels.": lambda: {".mcp.json": "[" * 1_000_000},
    "100 levels.": lambda: {".codex/config.toml": "a = " + "[" * 1_000_000},
    "100 levels)": lambda: {SKILL: f"---\nname: a\nb:\n  {'[' * 150}\n---\n"},
    "50,000 values": lambda: {".aider.conf.yml": LAUGHS},
    "20,000 imports": lambda: {"GEMINI.md": "@a0.md\n"}
    | {f"a{n}.md": f"@a{n + 1}.md " * 100 for n in range(6)},
    "200 patterns": lambda: {"opencode.json": json.dumps({"instructions": PATTERNS})},
    "1,000 alternatives": lambda: {".claude/rules/a.md": f"---\npaths: a{'{a,b}' * 40}\n---\nA.\n"},
}  # fmt: skip


@pytest.mark.parametrize("words", PAST)
def test_past_a_limit(repo, words):
    repo.write(BROKEN | PAST[words]())
    done = capped("-m", "agentdiet", "check", "--format", "json", cwd=repo.root)
    assert done.returncode == 1, done.stderr
    findings = json.loads(done.stdout)["findings"]
    assert any(words in finding["message"] for finding in findings)
    assert any(finding["rule"] == "stale-reference/link" for finding in findings)


@pytest.mark.parametrize("with_git", [True, False])
def test_too_many_files(repo, tmp_path, monkeypatch, with_git):
    monkeypatch.setattr(limits, "FILES", 2)
    repo.write(dict.fromkeys("abc", ""))
    if not with_git:
        os.rename(repo.root / ".git", tmp_path / "away")
    with pytest.raises(UserError, match="more files than the limit of 2"):
        checkout.discover(str(repo.root)).work_tree()


def test_an_ignore_pattern_that_would_explode():
    stars = "*a" * 30
    link = f"See [this]({'a' * 80}/b.md).\n"
    assert findings_in({"AGENTS.md": link, ".gitignore": f"{stars}[b]\n"})
    assert not findings_in({"AGENTS.md": link, ".gitignore": f"{stars}/\n"})


@pytest.mark.parametrize("shape", SHAPES)
def test_odd_shapes_crash_nothing(shape):
    findings_in(SHAPES[shape](2000))  # asserts that no rule crashed


@pytest.mark.parametrize("shape", ["one line", "no space", "open brackets", "at-signs"])
def test_a_megabyte_on_one_line(repo, shape):
    repo.write(BROKEN | SHAPES[shape](1_000_000))
    done = capped("-m", "agentdiet", "check", cwd=repo.root)
    assert done.returncode == 1, done.stderr
    assert "gone.md" in done.stdout


@pytest.mark.parametrize("target", fuzz_targets.TARGETS)
def test_fuzz_targets_pass_on_their_seeds(target):
    for seed in fuzz_targets.SEEDS:
        fuzz_targets.TARGETS[target](seed)
