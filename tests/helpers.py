"""Small repositories, in memory and on disk."""

import json
import os
import subprocess
import sys
from pathlib import Path

from agentdiet.engine.check import Options, check, leads, open_project
from agentdiet.findings import Severity, selects
from agentdiet.repository import memory
from agentdiet.rules import RULES
from agentdiet.rules.rule import LINK

ROOT = Path(__file__).parent.parent


def project_of(files, history=None, untracked=(), **overrides):
    snapshot = memory.snapshot(files, history)
    snapshot.tree.untracked = snapshot.tree.files.intersection(untracked)
    return open_project(snapshot, Options(overrides=overrides))


def findings_in(files, rule=None, history=None, **overrides):
    """The findings of a rule or family in a repository given as {path: text}."""
    result = check(project_of(files, history, **overrides))
    assert result.crashes == ()
    return [found for found in result.findings if rule is None or selects(rule, found.rule)]


def leads_in(files, rule=None):
    """What only `review` is given, and the findings that are `info` and leads too."""
    return [one for one in leads(project_of(files)) if rule is None or selects(rule, one.rule)]


def loud(findings):
    return [found for found in findings if found.severity > Severity.INFO]


class Repo:
    """A real git repository."""

    def __init__(self, root):
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")

    def git(self, *arguments, check=True):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done.stdout.strip() if check else done

    def write(self, files):
        """Text, bytes, a symlink (LINK and its target), or None to delete."""
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if isinstance(content, str) and content.startswith(LINK):
                os.symlink(content.removeprefix(LINK), path)
            elif content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self

    def stage(self, files):
        self.write(files).git("add", "-A")
        return self

    def commit(self, files=None):
        self.stage(files or {}).git("commit", "-q", "--allow-empty", "-m", "change")
        return self.git("rev-parse", "HEAD")

    def run(self, *arguments, env=None, given=None):
        """agentdiet, as a process of its own."""
        return subprocess.run(
            [sys.executable, "-m", "agentdiet", *map(str, arguments)],
            cwd=self.root,
            input=given,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
        )

    def findings(self, *arguments):
        done = self.run("check", "--format", "json", *arguments)
        assert done.returncode in (0, 1), done.stderr
        return json.loads(done.stdout)["findings"]


def replace_rule(monkeypatch, rule):
    """Puts a changed rule in the place of the one with its id."""
    old = RULES[rule.id]
    for module in [m for name, m in sys.modules.items() if name.startswith("agentdiet.rules.")]:
        for name in [name for name, value in vars(module).items() if value is old]:
            monkeypatch.setattr(module, name, rule)
