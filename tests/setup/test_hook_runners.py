"""After `init`, commits go through the real pre-commit and prek, with the team's hooks."""

import os
import sys

import pytest
import yaml

from agentdiet.setup import hook_python
from agentdiet.setup.pre_commit_config import FILE

FILES = {"AGENTS.md": "Start in `src/main.py`.\n", "src/main.py": "print()\n"}
THEIRS = {"id": "theirs", "name": "theirs", "entry": "touch .git/theirs-ran", "language": "system"}
SETTINGS = {"repos": [{"repo": "local", "hooks": [THEIRS | {"pass_filenames": False}]}]}


def passes_then_blocks(hooked):
    hooked.stage({}).passes()
    assert (hooked.root / ".git/theirs-ran").exists()
    assert "src/main.py" in hooked.stage({"src/main.py": None}).blocks()


def test_an_older_default_python_does_not_reach_the_hook(hooked):
    settings = SETTINGS | {"default_language_version": {"python": "python3.10"}}
    hooked.commit(FILES | {FILE: yaml.safe_dump(settings)})
    assert hooked.run("init", "--source", hooked.source).returncode == 0
    hooked.install()
    passes_then_blocks(hooked)


def test_a_config_that_ends_in_yml_gets_the_hook(hooked):
    name = ".pre-commit-config.yml"
    hooked.commit(FILES | {name: yaml.safe_dump(SETTINGS)})
    said = hooked.run("init", "--source", hooked.source).stdout
    assert not (hooked.root / FILE).exists()
    flags = ["-c", name] if hooked.program == "pre-commit" else []
    assert " ".join([hooked.program, "install", *flags]) in said
    assert hooked.runner("install", *flags).returncode == 0
    passes_then_blocks(hooked)


@pytest.mark.parametrize(
    ("default", "runner", "version"),
    [
        (None, "python3.12", None),
        ("python3", "python3.12", None),
        ("python3.12", "python3.10", None),
        ("3.9", "python3.12", "python3"),
        ("python3.10", "env", "python3"),
        ("python3.10", "python3.10", f"python3.{sys.version_info.minor}"),
        (None, "python3.10", f"python3.{sys.version_info.minor}"),
    ],
)
def test_an_exact_python_is_named_only_where_pre_commit_runs_on_an_older_one(
    tmp_path, monkeypatch, default, runner, version
):
    (tmp_path / "python").symlink_to(runner)
    (tmp_path / "pre-commit").write_text(f"#!{tmp_path}/python\n")
    (tmp_path / "pre-commit").chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), os.path.dirname(sys.executable)]))
    assert hook_python.version({"default_language_version": {"python": default}}) == version
