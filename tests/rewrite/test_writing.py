"""All or nothing, whichever step fails."""

import errno
import itertools
import os
import signal
import subprocess
import sys

import pytest

from agentdiet.common.errors import UserError
from agentdiet.repository import checkout
from agentdiet.rewrite import writer
from tests.helpers import Repo

FILES = {"AGENTS.md": "kept\nmoved\n", "api/AGENTS.md": "there\n", "rules/old.md": "renamed\n"}
CHANGES = {
    "AGENTS.md": b"kept\n",
    "api/AGENTS.md": b"there\nmoved\n",
    "rules/old.md": None,
    "rules/new.mdc": b"renamed\n",
    "skills/a/SKILL.md": b"new\n",
}
RENAMES = {"rules/old.md": "rules/new.mdc"}
STEPS = ("mkdir", "open", "fsync", "chmod", "link", "replace", "unlink")
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and signals")


def state(root):
    found = (path for path in root.rglob("*") if ".git" not in path.parts)
    return {p.relative_to(root).as_posix(): p.is_file() and p.read_bytes() for p in found}


def prepared(repo):
    repo.write(FILES)
    snapshot = checkout.discover(str(repo.root)).work_tree()
    read = {path: snapshot.read(path) for path in FILES}
    return snapshot.overlay(read)


def write(repo, snapshot):
    writer.write(str(repo.root), snapshot, CHANGES, RENAMES)


def is_written(root):
    now = state(root)
    return all(now.get(path) == data for path, data in CHANGES.items())


def failing(monkeypatch, name, when, error):
    """Make calls of an os function fail, by their number from 0."""
    real, numbers, failed = getattr(os, name), itertools.count(), []

    def step(*arguments, **options):
        is_read = name == "open" and not arguments[1] & os.O_CREAT
        if not is_read and when(next(numbers)):
            failed.append(name)
            raise error
        return real(*arguments, **options)

    monkeypatch.setattr(os, name, step)
    return failed


def test_it_writes_every_change_and_leaves_nothing_else(repo):
    write(repo, prepared(repo))
    assert {path: data for path, data in state(repo.root).items() if data} == {
        path: data for path, data in CHANGES.items() if data
    }


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize("error", [OSError(errno.ENOSPC, "No space left"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_all_or_nothing(tmp_path, monkeypatch, name, error):
    for number in itertools.count():
        repo = Repo(tmp_path / str(number))
        snapshot = prepared(repo)
        before = state(repo.root)
        with monkeypatch.context() as patch:
            failed = failing(patch, name, number.__eq__, error)
            try:
                write(repo, snapshot)
                outcome = "written"
            except UserError as refusal:
                outcome = str(refusal)
            except KeyboardInterrupt:
                outcome = "interrupted"
        assert is_written(repo.root) or state(repo.root) == before, (number, outcome)
        if outcome not in ("written", "interrupted"):
            assert outcome.endswith("no space left; nothing was changed")
            assert state(repo.root) == before
        if not failed:
            break
    assert number > 0


def test_if_undoing_fails_too_no_text_is_lost_and_the_message_says_where_it_is(repo, monkeypatch):
    snapshot = prepared(repo)
    failing(monkeypatch, "replace", lambda number: number >= 1, OSError(errno.EIO, "I/O error"))
    with pytest.raises(UserError, match=r"api/AGENTS.md was changed, .* in \.agentdiet-\w+\.tmp"):
        write(repo, snapshot)
    assert (repo.root / "AGENTS.md").read_text() == FILES["AGENTS.md"]
    assert b"there\n" in state(repo.root).values()


_STOPPED = """
import itertools, os, signal, sys
from agentdiet.repository import checkout
from agentdiet.rewrite import writer
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
snapshot = checkout.discover(".").work_tree()
numbers = itertools.count()
def stopping(real):
    def step(*arguments):
        real(*arguments)
        if next(numbers) == int(sys.argv[1]):
            os.kill(os.getpid(), int(sys.argv[2]))
    return step
os.link, os.replace = stopping(os.link), stopping(os.replace)
writer.write(".", snapshot, {changes}, {renames})
"""


@posix_only
@pytest.mark.parametrize(
    ("name", "step"), [("SIGTERM", 1), ("SIGINT", 2), *(("SIGKILL", step) for step in range(4))]
)
def test_a_process_that_is_stopped_midway_loses_no_line(repo, name, step):
    repo.write(FILES)
    script, number = _STOPPED.format(changes=CHANGES, renames=RENAMES), getattr(signal, name)
    command = [sys.executable, "-c", script, str(step), str(int(number))]
    assert subprocess.run(command, cwd=repo.root, capture_output=True).returncode == -number
    real = [data for path, data in state(repo.root).items() if data and ".tmp" not in path]
    assert set(b"".join(real).split()) >= {b"kept", b"moved", b"there", b"renamed"}
    assert name == "SIGKILL" or is_written(repo.root)


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        ({"api/AGENTS.md": "edited\n"}, "api/AGENTS.md has changed since it was read"),
        ({"rules/old.md": None}, "rules/old.md has changed since it was read"),
        ({"copy.md": FILES["AGENTS.md"], "AGENTS.md": "-> copy.md"}, "AGENTS.md has changed"),
        ({"rules/new.mdc": "mine\n"}, "rules/new.mdc already exists"),
        ({"rules/new.mdc": "-> nowhere"}, "rules/new.mdc already exists"),
        ({"skills": "-> api"}, "skills/a/SKILL.md is behind a symlink"),
    ],
)
def test_nothing_is_written_if_the_disk_has_changed(repo, meanwhile, cause):
    snapshot = prepared(repo)
    before = state(repo.write(meanwhile).root)
    with pytest.raises(UserError, match=cause):
        write(repo, snapshot)
    assert state(repo.root) == before


def test_a_save_while_the_new_files_are_prepared_is_noticed(repo, monkeypatch):
    snapshot = prepared(repo)
    monkeypatch.setattr(os, "fsync", lambda _: (repo.root / "AGENTS.md").write_text("saved\n"))
    with pytest.raises(UserError, match=r"AGENTS\.md has changed"):
        write(repo, snapshot)
    files = {path: data.decode() for path, data in state(repo.root).items() if data}
    assert files == FILES | {"AGENTS.md": "saved\n"}


def test_a_read_only_file_stops_the_whole_run(repo):
    snapshot = prepared(repo)
    (repo.root / "api/AGENTS.md").chmod(0o444)
    before = state(repo.root)
    with pytest.raises(UserError, match=r"api/AGENTS\.md is read-only; nothing was changed"):
        write(repo, snapshot)
    assert state(repo.root) == before


@posix_only
def test_modes_are_kept(repo):
    snapshot = prepared(repo)
    (repo.root / "AGENTS.md").chmod(0o640)
    (repo.root / "rules/old.md").chmod(0o755)
    write(repo, snapshot)
    modes = [(repo.root / path).stat().st_mode & 0o777 for path in ("AGENTS.md", "rules/new.mdc")]
    assert modes == [0o640, 0o755]
