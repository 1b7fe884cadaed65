"""The report, check, context and explain, as a user runs them."""

import json
import subprocess
import sys

import pytest

from agentdiet import __version__, tokens
from agentdiet.cli.main import main
from agentdiet.engine.token_usage import grade
from agentdiet.rules import RULES
from tests.helpers import replace_rule

TEXT = "# Shop\n\nRead [the guide](docs/guide.md) first.\n"
FILES = {
    "AGENTS.md": TEXT,
    "CLAUDE.md": "-> AGENTS.md",
    "api/AGENTS.md": "Validate input; see [how](how.md).\n",
    "JULES.md": "Be brief.\n",
    ".mcp.json": '{"mcpServers": {"docs": {"command": "docs-server"}}}',
    ".gitignore": "CLAUDE.local.md\n",
}


@pytest.fixture
def shop(repo):
    repo.commit(FILES)
    return repo


def test_grades():
    sizes = (0, 1500, 1501, 4000, 8000, 16000, 16001)
    assert "".join(map(grade, sizes)) == "AABBCDF"


def test_the_report(shop):
    done = shop.run()
    assert done.returncode == 0
    assert done.stdout.startswith(f"{tokens.count(TEXT)} tokens on every turn")
    for words in (
        "grade A",
        "o200k_base",
        "Read by no agent",
        "docs (stdio)",
        "stale-reference/link",
    ):
        assert words in done.stdout


def test_the_report_as_json_and_badge(shop):
    report = json.loads(shop.run("--json", "--price", "10").stdout)
    assert report["headline"]["tokens"] == tokens.count(TEXT)
    assert report["headline"]["cost_per_1000_turns"] == pytest.approx(tokens.count(TEXT) / 100)
    assert [a["id"] for a in report["agents"] if a["in_use"]] == ["claude-code", "codex"]
    assert json.loads(shop.run("--badge").stdout)["message"] == f"{tokens.count(TEXT)} tokens (A)"


def test_only_a_budget_fails_the_report(shop):
    assert shop.run("--max-tokens", "5").returncode == 1
    assert shop.run("--max-tokens", "500").returncode == 0


def test_personal_files_are_shown_but_not_counted(shop):
    shop.write({"CLAUDE.local.md": "My own [note](mine.md).\n"})
    report = json.loads(shop.run("--json").stdout)
    assert report["headline"]["tokens"] == tokens.count(TEXT)
    assert list(report["personal"][0]["adds"]) == ["CLAUDE.local.md"]
    assert "CLAUDE.local.md" not in {finding["path"] for finding in report["findings"]}
    assert "My own" in shop.run("context", "claude-code").stdout


def test_check_marks_the_words_once_for_a_file_with_two_names(shop):
    done = shop.run("check", "CLAUDE.md")
    assert done.returncode == 1
    assert done.stdout.split("\n")[:3] == [
        "AGENTS.md:3:18: warning [stale-reference/link] `docs/guide.md` does not exist.",
        "  3 | Read [the guide](docs/guide.md) first.",
        "    |                  ^^^^^^^^^^^^^",
    ]
    assert done.stdout.count("[stale-reference/link]") == 1


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("--fail-on error", 0),
        ("--ignore stale-reference", 0),
        ("--select stale-reference/link", 1),
        ("--ignore stale-reference --fail-on info", 1),
        ("--fail-on never", 0),
        (".mcp.json", 0),
    ],
)
def test_exit_status(shop, arguments, status):
    assert shop.run("check", *arguments.split()).returncode == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("chekc", "did you mean check?"),
        ("check nowhere.md", "nowhere.md: no such file"),
        ("check --select stale", "unknown rule"),
        ("--agents claude", "did you mean claude-code?"),
        ("--config none.toml", "none.toml: it cannot be read"),
        ("--window 0", "above zero"),
        ("--out no/where.txt", "cannot write no/where.txt"),
        ("context codex --from nowhere", "no such folder"),
        ("explain stale-reference/pth", "did you mean stale-reference/path?"),
    ],
)
def test_a_mistake_gets_a_message(shop, arguments, cause):
    done = shop.run(*arguments.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_context_and_explain(shop):
    assert shop.run("context", "codex").stdout == f"==> AGENTS.md <==\n{TEXT}"
    assert "Validate input" in shop.run("context", "codex", "--from", "api").stdout
    assert "through the symlink CLAUDE.md" in shop.run("explain", "AGENTS.md").stdout
    assert RULES["size-limit/cut"].summary in shop.run("explain", "size-limit").stdout
    assert shop.run("--version").stdout == f"agentdiet {__version__}\n"


@pytest.mark.parametrize("command", ["check", "report"])
def test_a_files_text_cannot_steer_the_terminal(repo, command):
    repo.commit({"\x1b[2J[red]/AGENTS.md": "\x1b]0;title\x07 [a](a.md)\n"})
    shown = repo.run(command).stdout
    assert "\\x1b[2J[red]/AGENTS.md" in shown
    assert "\x1b" not in shown


def test_a_crashed_rule_fails_the_run_and_the_others_still_report(shop, monkeypatch, capsys):
    broken = RULES["size-limit/cut"]._replace(check=lambda project: 1 / 0)
    replace_rule(monkeypatch, broken)
    assert main(["check", str(shop.root)]) == 2
    out, error = capsys.readouterr()
    assert "stale-reference/link" in out
    assert "rule size-limit/cut crashed with ZeroDivisionError" in error
    assert "The check is incomplete: 1 rule crashed." in out


def test_check_imports_nothing_heavy(shop):
    script = "import sys; from agentdiet.cli.main import main; main(['check']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=shop.root, capture_output=True, text=True
    )
    assert "stale-reference/link" in done.stdout
    assert not {"rich", "pygls", "sarif_om", "mcp", "tiktoken", "yaml"} & set(done.stdout.split())
    assert "agentdiet.rewrite" not in done.stdout
    assert "agentdiet.survey" not in done.stdout


def test_a_baseline_that_git_ignores_still_counts(shop):
    shop.write({".gitignore": "*.json\n"})
    assert shop.run("check").returncode == 1
    shop.run("baseline")
    assert shop.run("check").returncode == 0
