"""`init` joins husky and lefthook, and commits go through the real programs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = ("--source", "https://git.example.com/agentdiet.git", "--rev", "v1")
FILES = {"AGENTS.md": "Start in `src/main.py`.\n", "src/main.py": "print()\n"}
THEIRS = "touch .git/theirs-ran"
SCRIPTS = str(Path(sys.executable).parent)


def join(repo, monkeypatch, files, *install):
    monkeypatch.setenv("PATH", SCRIPTS, prepend=os.pathsep)
    repo.commit(FILES | files)
    subprocess.run(install, cwd=repo.root, check=True, capture_output=True)
    done = repo.run("init", *SOURCE)
    assert done.returncode == 0, done.stderr
    assert "pre-commit install" not in done.stdout
    assert not (repo.root / ".pre-commit-config.yaml").exists()
    for path, before in files.items():
        rest = iter((repo.root / path).read_bytes().decode())
        assert all(character in rest for character in before)
    assert "wrote" not in repo.run("init", *SOURCE).stdout


def passes_then_blocks(repo, has_own_step=True):
    repo.commit()
    assert (repo.root / ".git/theirs-ran").exists() == has_own_step
    done = repo.stage({"src/main.py": None}).git("commit", "-m", "delete", check=False)
    assert done.returncode == 1
    assert "stale-reference/path" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("folder", "script"),
    [
        (".husky", f"{THEIRS}\nexit 0"),
        (".husky", f'#!/bin/sh\n. "$(dirname -- "$0")/_/husky.sh"\n\ncd . && {THEIRS}\n'),
        ("web/.husky", f"# agentdiet hook comes later\n{THEIRS}\n"),
        ("hooks", None),
        (".husky", f"#!/bin/sh\r\n{THEIRS} # saved on Windows\r\n"),
    ],
    ids=["plain", "older", "subfolder", "no script", "CRLF"],
)
def test_husky(repo, monkeypatch, program, folder, script):
    files = {f"{folder}/pre-commit": script} if script else {}
    join(repo, monkeypatch, files, program("husky"), folder)
    passes_then_blocks(repo, bool(script))


LEFTHOOK = {
    "commands": ("lefthook.yml", f"pre-commit: # a\n   commands:\n      a: {{run: {THEIRS}}}"),
    "jobs": (".lefthook.yaml", f"pre-commit:\n  piped: true\n  jobs:\n  - run: {THEIRS}\n# end\n"),
    "flow": ("lefthook.yml", f"pre-commit: {{commands: {{a: {{run: {THEIRS}}}}}}}\n"),
    "json": ("lefthook.json", f'{{"pre-commit": {{"jobs": [{{"run": "{THEIRS}"}}]}}}}'),
    "toml": (".config/lefthook.toml", f'# a\n[pre-commit.commands.a]\nrun = "{THEIRS}"\n'),
    "other hook": ("lefthook.yml", "pre-push:\n  jobs:\n    - run: |\n        true\n"),
    "exclude": ("lefthook.yml", f"pre-commit:\n  exclude: [src/**]\n  jobs: [run: {THEIRS}]\n"),
    "files": ("lefthook.yml", "source_dir: tools/hooks\npre-commit:\n  files: 'true'\n"),
    "comments only": ("lefthook.yml", "# pre-commit:\n#   commands:\n"),
}


@pytest.mark.parametrize(("path", "text"), LEFTHOOK.values(), ids=LEFTHOOK)
def test_lefthook(repo, monkeypatch, program, path, text):
    install = (program("lefthook"), "install")
    join(repo, monkeypatch, {path: text}, *install)
    subprocess.run(install, cwd=repo.root, check=True, capture_output=True)
    passes_then_blocks(repo, THEIRS in text)


def test_lefthook_with_an_exclude_in_a_file_that_it_extends(repo, monkeypatch, program):
    install = (program("lefthook"), "install")
    files = {"lefthook.yml": "extends: [base.yml]\n", "base.yml": "pre-commit: {exclude: [src/**]}"}
    join(repo, monkeypatch, files, *install)
    subprocess.run(install, cwd=repo.root, check=True, capture_output=True)
    passes_then_blocks(repo, has_own_step=False)


def test_a_lefthook_command_that_an_exclude_skips_is_pointed_out(repo):
    repo.commit({"lefthook.yml": "pre-commit: {exclude: [a], jobs: [run: agentdiet hook]}\n"})
    assert "lets commits past it" in repo.run("init", *SOURCE).stdout


def test_a_teammate_without_agentdiet_is_told_and_can_commit(repo, monkeypatch, program):
    join(repo, monkeypatch, {".husky/pre-commit": THEIRS}, program("husky"))
    lacking = (each for each in os.get_exec_path() if not shutil.which("agentdiet", path=each))
    monkeypatch.setenv("PATH", os.pathsep.join(lacking))
    done = repo.stage({"src/main.py": None}).git("commit", "-m", "delete", check=False)
    assert done.returncode == 0
    assert "pipx install git+https://git.example.com/agentdiet.git@v1" in done.stderr


def test_a_fresh_clone_with_husky_is_told_to_activate_it(repo):
    repo.commit(FILES | {".husky/commit-msg": "true\n"})
    assert "husky is not active" in repo.run("init", *SOURCE).stdout
    assert os.access(repo.root / ".husky/pre-commit", os.X_OK)


def test_a_script_in_another_language_is_left(repo):
    repo.commit(FILES | {".husky/pre-commit": "#!/usr/bin/env node\nmain()\n"})
    assert "left .husky/pre-commit (it is not a shell script" in repo.run("init", *SOURCE).stdout


def test_merged_commands_are_not_hidden(repo):
    text = "base: &base\n  commands: {a: {run: a}}\npre-commit:\n  <<: *base\n"
    repo.commit(FILES | {"lefthook.yml": text})
    assert "lefthook.yml:1: it cannot be edited safely" in repo.run("init", *SOURCE).stderr
    assert repo.git("status", "--porcelain") == ""


def test_another_hooks_path_gets_advice_that_works(repo):
    repo.commit(FILES | {".husky/pre-commit": "echo no longer in use\n"})
    repo.git("config", "core.hooksPath", ".githooks")
    assert "`pre-commit run` to .githooks/pre-commit" in repo.run("init", *SOURCE).stdout


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": '{"simple-git-hooks": {"pre-commit": "npm test"}}'},
        {".simple-git-hooks.cjs": 'module.exports = {"pre-commit": "npm test"}'},
    ],
)
def test_simple_git_hooks_is_not_given_a_rival(repo, files):
    repo.commit(FILES | files)
    assert "start its pre-commit command with `agentdiet hook &&`" in repo.run("init").stdout
    assert not (repo.root / ".pre-commit-config.yaml").exists()
    repo.write({path: text.replace("npm", "agentdiet hook && npm") for path, text in files.items()})
    assert "it has the hook" in repo.run("init").stdout
