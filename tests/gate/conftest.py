"""A git clone of this project, and the hook installed from it once for all tests."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

from tests.helpers import ROOT, Repo

_IDENTITY = ("-c", "user.name=Test", "-c", "user.email=test@example.com")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One folder for the whole run, however many processes run it."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "shared"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def clone(shared, missing):
    """With what is not yet committed here added on top, so that a test sees today's code."""
    if not (ROOT / ".git").exists():
        missing("the project is not a git clone")
    folder = shared / "agentdiet"
    with FileLock(shared / "clone.lock"):
        if not folder.exists():
            draft = shared / "draft"
            subprocess.run(["git", "clone", "-q", ROOT, draft], check=True)
            git = ["git", "-C", draft, *_IDENTITY]
            subprocess.run([*git, f"--work-tree={ROOT}", "add", "-A"], check=True)
            subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "today"], check=True)
            subprocess.run([*git, "reset", "-q", "--hard"], check=True)
            draft.rename(folder)
    return folder


class Hooked(Repo):
    """A repository whose commits go through a real hook runner."""

    def __init__(self, root, program, source):
        super().__init__(root)
        self.program, self.source = program, source

    def config(self, *arguments):
        rev = self.git("-C", str(self.source), "rev-parse", "HEAD")
        hook = f"    hooks:\n      - id: agentdiet\n        args: {list(arguments)}\n"
        return {
            ".pre-commit-config.yaml": f"repos:\n  - repo: {self.source}\n    rev: {rev}\n{hook}"
        }

    def start(self, files, *arguments):
        """A first commit that no hook sees."""
        first = self.commit(files | self.config(*arguments))
        self.install()
        return first

    def install(self):
        done = self.runner("install", "-t", "pre-commit", "-t", "pre-merge-commit")
        assert done.returncode == 0, done.stdout

    def runner(self, *arguments):
        return self._call(self.program, *arguments)

    def attempt(self, *arguments):
        """A git command that runs the hook, which must not be skipped."""
        done = self._call("git", *arguments)
        assert "Passed" in done.stdout or "Failed" in done.stdout, done.stdout
        assert "Traceback" not in done.stdout, done.stdout
        return done

    def passes(self, *arguments):
        done = self.attempt("commit", "-m", "change", *arguments)
        assert done.returncode == 0, done.stdout

    def blocks(self, *arguments):
        before = self.git("rev-parse", "-q", "--verify", "HEAD", check=False).stdout
        done = self.attempt("commit", "-m", "change", *arguments)
        assert "exit code: 1" in done.stdout, done.stdout
        assert self.git("rev-parse", "-q", "--verify", "HEAD", check=False).stdout == before
        return done.stdout

    def sneak(self, files):
        self.stage(files).git("commit", "-q", "--no-verify", "-m", "unchecked")

    def _call(self, *command):
        return subprocess.run(
            command, cwd=self.root, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )


@pytest.fixture(params=["pre-commit", "prek"])
def hooked(request, tmp_path, shared, clone, monkeypatch, missing):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(shared / "pre-commit"))
    monkeypatch.setenv("PREK_HOME", str(shared / "prek"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    for program in (request.param, "uv"):
        if not shutil.which(program):
            missing(f"{program} is not installed")
    return Hooked(tmp_path / "repo", request.param, clone)
