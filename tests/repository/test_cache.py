"""The cache changes no result."""

import json
import os
import random
import re
import shutil

import pytest

from agentdiet.cli import shortcuts
from agentdiet.cli.main import main
from agentdiet.engine.check import check, open_project
from agentdiet.tokens import counter
from tests.helpers import Repo, findings_in, project_of
from tests.repository.changes import Changes

STEPS = 30
MOCHA = {"package.json": '{"devDependencies": {"mocha": "10"}}'}
FILES = {
    "AGENTS.md": "See `lib/jobs.py` and [a](docs/a.md#top-tips). Run `npm run build`.\n",
    "package.json": '{"scripts": {"build": "tsc"}}',
    "docs/a.md": "# Top tips\n",
    "lib/jobs.py": "jobs\n",
    "lib/other.py": "other\n",
    "CLAUDE.md": "-> AGENTS.md",
}
CHANGES = [
    {"AGENTS.md": FILES["AGENTS.md"].replace("jobs", "jobz")},
    {"docs/a.md": "# Top taps\n"},
    {"package.json": '{"scripts": {"built": "tsc"}}'},
    {"lib/jobs.py": None},
    {"lib/other.py": "edited\n"},
    {"CLAUDE.md": "-> AGENTZ.md"},
    {"CLAUDE.md": "AGENTS.md"},
    {".agentdiet.toml": "[budget]\nmax-tokens = 1\n"},
    {".agentdietignore": "AGENTS.md\n"},
    {".gitignore": "lib/\n"},
    {".cursor/rules/a.md": "Be brief.\n"},
    {"lib/new.py": "new\n"},
    {"lib/jobs.py": None, "lib/jobs.ts": "jobs\n"},
]


@pytest.fixture
def run(repo, monkeypatch, capsys):
    monkeypatch.chdir(repo.root)
    repo.commit(FILES)
    return lambda *arguments: (main(list(arguments)), *capsys.readouterr())


@pytest.mark.parametrize("change", CHANGES)
def test_check_sees_each_change(run, repo, change):
    run("check")
    repo.write(change)
    assert run("check") == run("check", "--no-cache")


@pytest.mark.parametrize("change", CHANGES)
def test_the_hook_sees_each_change(run, repo, change, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    run("hook")
    repo.stage(change)
    assert run("hook") == run("hook") == run("hook", "--no-cache")
    assert run("hook")[0] == run("check", "--staged", "--no-cache")[0]


def test_the_hook_passes_an_edit_elsewhere_from_the_cache(run, repo, monkeypatch):
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    repo.stage({"lib/other.py": "one\n"})
    run("hook")
    repo.commit()
    repo.stage({"lib/jobs.py": "two\n"})
    assert shortcuts.hook_passes(["hook"])


def test_the_hook_looks_closer_only_if_a_file_loses_what_was_sought(run, repo, monkeypatch):
    used = "import 'x'\nimport jest\nclass MailQueue {}\nnew MailQueue()\n"
    files = {"AGENTS.md": "Use `MailQueue`.\n\nWrite tests with Jest.\n", "a.ts": used}
    repo.commit(files | {"package.json": '{"devDependencies": {"vitest": "3"}}'})
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert run("hook")[0] == 0
    repo.stage({"a.ts": used.replace("new MailQueue()\n", "")})
    assert shortcuts.hook_passes(["hook"])
    repo.commit({"b.ts": "new MailQueue()\n"})
    run("hook")
    repo.stage({"b.ts": "\n"})
    assert shortcuts.hook_passes(["hook"])
    for lost in ("MailQueue", "jest"):
        repo.stage({"a.ts": used.replace(lost, "Other")})
        assert not shortcuts.hook_passes(["hook"])
    assert run("hook")[0] == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_cached_run_gives_the_cold_answer_after_any_changes(repo, monkeypatch, capsys, seed):
    def run(*arguments):
        counter._sections.clear()  # as in a new process
        return main(["check", "--format", "json", *arguments]), *capsys.readouterr()

    monkeypatch.chdir(repo.root)
    changes, done, rules = Changes(repo, seed), [], set()
    for step in range(STEPS):
        done.append(changes.step())
        flags = ["--staged"] * (step % 4 == 3)
        cached = run(*flags)
        assert cached == run(*flags, "--no-cache"), done
        rules.update(finding["rule"] for finding in json.loads(cached[1])["findings"])
    assert {"stale-reference/symbol", "stale-reference/path"} < rules


def edited(project, changes):
    """As after a keystroke or a trial fix, which keep what the snapshot has worked out."""
    snapshot = project.snapshot.overlay({path: text.encode() for path, text in changes.items()})
    return open_project(snapshot, known=project.store.documents)


@pytest.mark.parametrize(
    "change",
    [
        {"skills-lock.json": '{"skills": {"mail": {"sourceType": "github"}}}'},
        {".aiexclude": ".claude/\n"},
    ],
)
def test_what_outlasts_an_edit_follows_the_other_files_that_it_rests_on(change):
    skill = "---\nname: mail\ndescription: Sends mail.\n---\nSee [this](docs/gone.md).\n"
    files = {".claude/skills/mail/SKILL.md": skill, "docs/a.md": "", "skills-lock.json": "{}"}
    files |= {".agentdietignore": "-> .aiexclude", ".aiexclude": ""}
    project = project_of(files)
    assert [found.rule for found in check(project).findings] == ["stale-reference/link"]
    assert check(edited(project, change)).findings == findings_in(files | change) == []


def test_an_unreadable_ignore_file_is_still_a_gap_after_an_edit():
    project = project_of({"AGENTS.md": "Be brief.\n", ".agentdietignore": b"\0\0\1" * 9})
    gaps = check(project).gaps
    assert [gap.path for gap in gaps] == [".agentdietignore"]
    assert check(edited(project, {"AGENTS.md": "Be kind.\n"})).gaps == gaps


def test_the_cache_holds_no_credential_and_nothing_of_the_users_own_files(run, repo, home):
    key = "ghp_" + "q7Zr4Lm9Xw2Tb6Nc8Vd3Hs5Jk1Pf0GyAeUiO"
    shared = "".join(
        f"- Store the times of route {n} in UTC, and convert late.\n" for n in range(30)
    )
    said = "Use Node 18 with `lib/{0}.py`, and never [this](https://a.org/{0}).\n".format
    own = f"---\nname: Zebra\n---\n# Zebra\n\n{shared}\n{said('Zebra')}"
    repo.commit({"AGENTS.md": shared + said(key), "compose.yaml": f"services: {key}\n"})
    repo.write({".gitignore": "*.local.md\n", "CLAUDE.local.md": own})
    (home / ".claude").mkdir()
    (home / ".claude" / "CLAUDE.md").write_text(own)
    assert "Findings in your home folder" in run("report", "--include-user", "--format", "html")[1]
    kept = b"".join(entry.read_bytes() for entry in home.rglob("*.agentdiet"))
    assert b"services" in kept
    assert key.encode() not in kept
    assert b"Zebra" not in kept


def test_git_starts_early_only_in_the_repository_that_is_checked(run, tmp_path):
    other = Repo(tmp_path / "other").write({"AGENTS.md": "Be brief.\n"})
    assert shortcuts.start_git("check", ["--no-cache", "docs", "AGENTS.md"])
    for elsewhere in (other.root, other.root / "AGENTS.md", tmp_path):
        assert shortcuts.start_git("check", [str(elsewhere)]) is None


def test_an_edit_parses_and_counts_only_what_changed(run, repo):
    text = "# One\n\n" + "Keep it short. " * 30 + "\n\n# Two\n\nBe kind.\n"
    repo.commit({"AGENTS.md": text, "compose.yaml": "services: {}\n", "Cargo.toml": "[package]\n"})
    arguments, timed = ("check", "--max-tokens", "9"), {"PYTHONPROFILEIMPORTTIME": "1"}
    assert re.search(r"\| +yaml\n", repo.run(*arguments, env=timed).stderr)
    repo.write({"AGENTS.md": f"{text}Be quick.\n"})
    again = repo.run(*arguments, env=timed)
    assert not re.search(r"\| +(?:yaml|tomli)\n", again.stderr)
    assert again.stdout == repo.run(*arguments, "--no-cache").stdout


@pytest.mark.skipif(os.name == "nt", reason="puts a shell script in place of git")
@pytest.mark.parametrize("command", ["cat-file", "diff-tree", "rev-list", "ls-tree", "diff-index"])
def test_nothing_is_kept_of_a_failed_command(repo, tmp_path, command):
    named = "Use `MailQueue` and `load_fares`, see `lib/mail.py`, and write tests with `mocha`.\n"
    repo.commit({"AGENTS.md": named, "lib/mail.py": "class MailQueue:\n    pass\n", **MOCHA})
    repo.commit({"lib/mail.py": None, "lib/new.py": "", "package.json": "{}"})
    script = f'case " $* " in *" {command} "*) exit 1;; esac\nexec {shutil.which("git")} "$@"\n'
    (tmp_path / "git").write_text(f"#!/bin/sh\n{script}")
    (tmp_path / "git").chmod(0o755)
    failed = repo.run("check", env={"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"})
    assert "cannot be proven" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert repo.findings() == repo.findings("--no-cache")
    assert len(repo.findings()) == 3


@pytest.mark.parametrize("damage", [b"", b"\0" * 9, b"garbage" * 50])
def test_a_damaged_cache_is_passed_over(run, repo, home, damage):
    repo.commit({"lib/jobs.py": None})
    expected = run("check")
    entries = list(home.rglob("*.agentdiet"))
    assert entries
    for entry in entries:
        entry.write_bytes(damage)
    assert run("check") == expected


def test_a_cache_that_cannot_be_written_or_is_off(run, home, monkeypatch):
    expected = run("check", "--no-cache")
    assert not list(home.iterdir())
    (home / "file").write_text("")
    monkeypatch.setenv("AGENTDIET_CACHE_DIR", str(home / "file" / "cache"))
    assert run("check") == expected


def test_code_that_an_agent_imports_or_a_rule_reads_is_still_judged(run, repo, monkeypatch):
    repo.commit({"GEMINI.md": "@lib/other.py\n"})
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    repo.stage({"lib/jobs.py": "edited\n"})
    assert run("hook", "--max-increase=5")[0] == 0
    repo.stage({"lib/other.py": "many more words\n" * 9})
    assert run("hook", "--max-increase=5")[0] == 1
    repo.git("reset", "-q", "--hard")
    run("hook")
    repo.stage(CHANGES[2])
    assert run("hook")[0] == 1


@pytest.mark.parametrize("seed", range(3))
def test_the_hook_agrees_with_check_staged(run, repo, monkeypatch, seed):
    chance = random.Random(seed)
    named = "See `lib/util.py`, `lib/jobs.py` and `web/`. Run `make lint`. Use Python 3.11.\n"
    versions = {
        "AGENTS.md": [FILES["AGENTS.md"], named],
        "GEMINI.md": ["@lib/other.py\n", "@lib/new.md\n", None],
        "CLAUDE.md": ["-> AGENTS.md", "-> AGENTZ.md", "AGENTS.md"],
        "lib/Util.py": ["one\n", None],
        "lib/jobs.py": ["one\n", "two\n", None],
        "lib/other.py": ["one\n", "many more words\n" * 30],
        "lib/new.md": ["Be brief.\n", None],
        "Web/app.ts": ["one\n", None],
        "docs/a.md": ["# Top tips\n", "# Top taps\n"],
        "package.json": [FILES["package.json"], '{"scripts": {}}', "{"],
        "Makefile": ["lint:\n", "format:\n"],
        ".python-version": ["3.11\n", "3.13\n"],
        ".gitignore": ["lib/util.py\n", ""],
        ".agentdietignore": ["AGENTS.md\n", ""],
        ".agentdiet.toml": ["[budget]\nmax-increase = 20\n", ""],
    }
    repo.commit({"unread.py": "0"})
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    statuses, early = set(), 0
    for step in range(45):
        change = {name: chance.choice(versions[name]) for name in chance.sample(list(versions), 2)}
        repo.stage({"unread.py": str(step)} if chance.random() < 0.3 else change)
        early += shortcuts.hook_passes(["hook"])
        status = run("hook")[0]
        assert status == run("check", "--staged", "--no-cache")[0], (step, change)
        statuses.add(status)
        if chance.random() < 0.8:
            repo.commit()
    assert statuses == {0, 1}
    assert early
