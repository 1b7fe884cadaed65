"""Odd files, odd git states and an impatient user: a finding or a message, never a traceback."""

import json
import os
import signal
import subprocess
import sys

import pytest

from agentdiet.common import limits
from tests.helpers import Repo

BROKEN = {"GEMINI.md": "See [this](gone.md).\n"}
STILL_CHECKED = ("stale-reference/link", "GEMINI.md")
COMMAND = [sys.executable, "-m", "agentdiet"]
posix = pytest.mark.skipif(os.name != "posix", reason="needs pipes, signals and file modes")


def found(repo, *arguments):
    return {(f["rule"], f["path"]): f["message"] for f in repo.findings(*arguments)}


@pytest.mark.parametrize("staged", [(), ("--staged",)])
@pytest.mark.parametrize(
    ("files", "rule", "words"),
    [
        ({"AGENTS.md": bytes(range(256)) * 4}, "unreadable", "binary"),
        ({"AGENTS.md/a.txt": "Text.\n"}, "unreadable", "folder"),
        ({"AGENTS.md": b"a" * (limits.FILE_BYTES + 1)}, "unreadable", "8 MiB"),
        ({"AGENTS.md": "-> a", "a": "-> AGENTS.md"}, "symlink", "loops"),
        ({"AGENTS.md": "-> /nowhere/AGENTS.md"}, "symlink", "absolute"),
    ],
    ids=["binary", "folder", "huge", "loop", "absolute link"],
)
def test_what_is_no_text_file_is_named(repo, files, rule, words, staged):
    findings = found(repo.stage(BROKEN | files), *staged)
    assert words in findings[f"misconfigured/{rule}", "AGENTS.md"]
    assert STILL_CHECKED in findings


@posix
def test_a_pipe_is_not_waited_for(repo):
    repo.commit(BROKEN | {"AGENTS.md": "Text.\n"})
    repo.write({"AGENTS.md": None})
    os.mkfifo(repo.root / "AGENTS.md")
    findings = found(repo)
    assert "not a regular file" in findings["misconfigured/unreadable", "AGENTS.md"]
    assert STILL_CHECKED in findings


def test_a_file_without_permission(repo, monkeypatch, capsys):
    from agentdiet.cli.main import main

    def refusing(path, *arguments, real=os.open):
        if os.fsdecode(path).endswith("AGENTS.md"):
            raise PermissionError(13, "Permission denied")
        return real(path, *arguments)

    repo.commit(BROKEN | {"AGENTS.md": "Text.\n"})
    monkeypatch.setattr(os, "open", refusing)  # a file mode would not stop root
    assert main(["check", str(repo.root)]) == 1
    output = capsys.readouterr().out
    assert "permission denied" in output
    assert "gone.md" in output


def test_nothing_outside_the_repository_is_read(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a.md").write_text("PRIVATE, and see [this](gone.md).\n")
    repo.commit(
        {
            "AGENTS.md": "-> ../outside/a.md",
            "CLAUDE.md": f"@../outside/a.md\n@{tmp_path}/outside/a.md\n@link/a.md\n",
            "link": "-> ../outside",
            ".claude/rules": "-> ../../outside",
            ".aider.conf.yml": "read: [../outside, link]\n",
            "opencode.json": '{"instructions": ["../outside/*.md", "link/*.md"]}',
        }
    )
    for agent in ("claude-code", "codex", "aider", "opencode"):
        done = repo.run("context", agent)
        assert done.returncode == 0, done.stderr
        assert "PRIVATE" not in done.stdout
    assert found(repo) == {}


def test_a_tracked_folder_that_became_a_link_out_is_not_read(repo, tmp_path):
    repo.commit({"pkg/AGENTS.md": "Text.\n"})
    (repo.root / "pkg").rename(tmp_path / "outside")
    (tmp_path / "outside/AGENTS.md").write_text("See [this](gone.md).\n")
    (repo.root / "pkg").symlink_to(tmp_path / "outside")
    assert found(repo) == {}


@posix
def test_names_with_line_ends_and_bytes_that_are_not_utf_8(repo):
    repo.commit({os.fsdecode(b"a\n\x1b[31m\xff/AGENTS.md"): "See [this](gone.md).\n"})
    for form in ("text", "json", "sarif", "github", "markdown"):
        done = repo.run("check", "--format", form)
        assert done.returncode == 1, done.stderr
        assert "\x1b" not in done.stdout
    assert repo.run().returncode == 0


def test_a_folder_that_links_to_itself(repo):
    repo.commit(BROKEN | {".claude/rules/again": "-> .", ".claude/rules/up": "-> ../.."})
    assert STILL_CHECKED in found(repo)


def test_no_commit_yet(repo):
    assert STILL_CHECKED in found(repo.write(BROKEN))
    assert STILL_CHECKED in found(repo.stage({}), "--staged")


def test_git_missing(repo):
    repo.commit(BROKEN)
    done = repo.run("check", "--format", "json", env={"PATH": ""})
    assert [f["rule"] for f in json.loads(done.stdout)["findings"]] == [STILL_CHECKED[0]]
    done = repo.run("check", "--staged", env={"PATH": ""})
    assert done.returncode == 2
    assert "git" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_damaged_index(repo):
    repo.commit(BROKEN)
    (repo.root / ".git/index").write_bytes(b"damaged")
    assert STILL_CHECKED in found(repo)


def test_a_merge_conflict(repo):
    repo.commit(BROKEN | {"AGENTS.md": "One.\n"})
    repo.git("checkout", "-q", "-b", "other")
    repo.commit({"AGENTS.md": "Two.\n"})
    repo.git("checkout", "-q", "main")
    repo.commit({"AGENTS.md": "Three.\n"})
    assert repo.git("merge", "other", check=False).returncode
    assert STILL_CHECKED in found(repo)
    assert found(repo, "--staged") == {}


def test_a_submodule_is_neither_searched_nor_missed(repo):
    commit = repo.commit({"AGENTS.md": "See [this](lib/guide.md).\n\n@lib/AGENTS.md\n"})
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{commit},lib")
    (repo.root / "lib").mkdir()
    assert found(repo) == {}
    Repo(repo.root / "lib").commit(BROKEN)
    assert found(repo) == {}


def cloned(repo, folder, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.root.as_uri(), str(folder))
    return Repo(folder)


NESTED = {"AGENTS.md": "See [this](pkg/a.md).\n", "pkg/a.md": "", "pkg/GEMINI.md": "[a](gone.md)\n"}


def test_a_sparse_clone_gives_the_same_findings(repo, tmp_path):
    repo.commit(NESTED)
    clone = cloned(repo, tmp_path / "clone", "--sparse")
    assert not (clone.root / "pkg").exists()
    assert found(clone) == found(repo) != {}


def test_a_partial_clone_fetches_nothing_and_blames_no_file(repo, tmp_path):
    repo.commit(NESTED | {"old.py": "a\n" * 50, "CLAUDE.md": "@AGENTS.md\nSee `old.py`.\n"})
    repo.commit({"old.py": None, "new.py": "a\n" * 51})
    clone = cloned(repo, tmp_path / "clone", "--sparse", "--filter=blob:none")
    before = clone.git("count-objects", "-v")
    loud = [f["path"] for f in clone.findings() if f["severity"] != "info"]
    assert loud == ["CLAUDE.md"]
    compared = clone.run("check", "--since", "HEAD~1")
    assert (compared.returncode, "Fetch them" in compared.stderr) == (2, True)
    assert clone.git("count-objects", "-v") == before


@posix
@pytest.mark.parametrize("arguments", [[], ["check"], ["context", "gemini-cli"]])
def test_closed_output(repo, arguments):
    repo.commit(BROKEN)
    reader, writer = os.pipe()
    os.close(reader)
    for how in ({"stdout": writer}, {"preexec_fn": lambda: os.close(1)}):
        done = subprocess.run([*COMMAND, *arguments], cwd=repo.root, stderr=subprocess.PIPE, **how)
        assert b"Traceback" not in done.stderr
        assert b"Exception" not in done.stderr
        assert b"bug" not in done.stderr
    os.close(writer)


@posix
def test_ctrl_c(repo, tmp_path):
    repo.commit(BROKEN)
    slow = tmp_path / "git"  # stands in for a git that takes its time
    slow.write_text(f"#!/bin/sh\nkill -{signal.SIGINT.value} $PPID\n")
    slow.chmod(0o755)
    done = subprocess.run(
        [*COMMAND, "check"],
        cwd=repo.root,
        capture_output=True,
        env=os.environ | {"PATH": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert done.returncode in (130, -signal.SIGINT)
    assert b"Traceback" not in done.stderr
