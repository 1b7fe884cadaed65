"""What could not be read is said, and never counted as fine."""

import json
import os
import shutil

import pytest

from agentdiet import tokens
from agentdiet.common import limits
from agentdiet.common.errors import BadFile, UserError
from agentdiet.repository.checkout import discover
from agentdiet.tokens import pieces
from tests.helpers import findings_in, project_of
from tests.repository.test_partial_clones import cloned

STALE = {
    "AGENTS.md": "Parsing lives in `src/old.py`, see `src/gone.py`. Run `npm run build`.\n",
    "src/old.py": "".join(f"line {n}\n" for n in range(50)),
    "src/gone.py": "gone\n",
    "package.json": '{"scripts": {\n"build": "tsc",\n"test": "jest"}}\n',
}
CHANGE = {
    "src/old.py": None,
    "src/gone.py": None,
    "src/new.py": STALE["src/old.py"] + "more\n",
    "package.json": '{"scripts": {\n"test": "jest"}}\n',
}


def unchecked(repo, *arguments):
    done = repo.run("check", "--format", "json", *arguments)
    gaps = json.loads(done.stdout)["unchecked"]
    assert all(done.stderr.count(gap["reason"]) == 1 for gap in gaps)
    return {gap["path"]: gap for gap in gaps}


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("AGENTS.md", b"x" * (limits.FILE_BYTES + 1)),
        ("docs/style.md", b"\0\0\1"),
        (".agentdiet.toml", "[budget]\nmax-tokens = 1\n"),
        (".agentdietignore", "CLAUDE.md\n"),
    ],
    ids=["too large", "binary import", "ignored config", "ignored ignore file"],
)
def test_totals_that_leave_something_out_earn_no_grade(repo, path, content):
    files = {"AGENTS.md": "Be brief.\n", "CLAUDE.md": "@AGENTS.md\n@docs/style.md\n"}
    repo.commit(files | {".gitignore": ".agent*\n", "docs/style.md": "Use tabs.\n", path: content})
    assert unchecked(repo)[path]["affects_totals"]
    assert path in unchecked(repo, "--staged")
    report = repo.run("--max-tokens=1000")
    assert "no grade" in report.stdout
    assert "the budget may be exceeded" in report.stderr
    assert json.loads(repo.run("--json").stdout)["headline"]["complete"] is False
    assert json.loads(repo.run("--badge").stdout)["color"] == "lightgrey"
    for form in ("markdown", "html"):
        said = repo.run("--format", form).stdout
        assert ("no grade" in said, path in said) == (True, True)


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("package.json", '{"scripts": {'),
        ("Taskfile.yml", "tasks: [\n"),
        ("package.json", b" " * (limits.FILE_BYTES + 1)),
        (".gitignore", b"\0\0\1"),
    ],
    ids=["json", "yaml", "too large", "binary"],
)
def test_a_file_that_a_rule_could_not_use_is_named(repo, path, content):
    text = "Run `npm run build` and `task lint`. Read [this](a.md).\n"
    repo.commit({"AGENTS.md": text, path: content})
    assert not unchecked(repo)[path]["affects_totals"]
    assert "The check is incomplete" in repo.run("check").stdout


def test_nothing_is_said_when_all_was_read(repo):
    repo.commit(STALE | {"CLAUDE.md": "See [it](a.png#top).\n", "a.png": b"\0\0\1"})
    assert unchecked(repo) == {}
    assert json.loads(repo.run("--json").stdout)["headline"]["complete"] is True


@pytest.mark.parametrize("kind", ["tree:0", "blob:none"])
def test_history_that_failed_is_said_and_asked_again(repo, kind):
    repo.commit(STALE)
    repo.commit(CHANGE)
    repo.commit({"src/new.py": "changed\n"})
    clone = cloned(repo, f"--filter={kind}")
    assert "failed" in unchecked(clone)[""]["reason"]
    clone.git("log", "-p")
    assert unchecked(clone) == {}
    assert clone.findings() == repo.findings()


def test_git_settings_change_nothing(repo):
    repo.commit(STALE)
    repo.git("checkout", "-q", "-b", "side")
    repo.commit(CHANGE)
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "merge", "side")
    expected = repo.run("check", "--no-cache")
    assert "renamed to src/new.py" in expected.stdout
    assert "3 warnings" in expected.stdout
    settings = """
        diff.noprefix=true diff.mnemonicPrefix=true diff.orderFile=nowhere diff.renames=copies
        diff.external=false diff.renameLimit=1 diff.relative=true log.follow=true log.showRoot=false
        log.diffMerges=off log.decorate=full log.abbrevCommit=true color.ui=always color.diff=always
        format.pretty=oneline core.abbrev=5 i18n.logOutputEncoding=UTF-16 i18n.commitEncoding=UTF-16
    """
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    (repo.root / ".git/info/attributes").write_text("*.json -diff\n")
    done = repo.run("check", "--no-cache")
    assert (done.stdout, done.stderr) == (expected.stdout, "")


@pytest.mark.parametrize("command", ["rev-list", "diff-tree", "diff-index", "ls-files"])
def test_any_git_command_that_fails_is_said_and_not_kept(repo, tmp_path, command):
    repo.commit(STALE)
    repo.commit(CHANGE)
    wrapper = tmp_path / "git"
    wrapper.write_text(
        f'#!/bin/sh\ncase "$*" in *" {command} "*) echo "fatal: no" >&2; exit 128;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    wrapper.chmod(0o755)
    done = repo.run("--json", env={"PATH": str(tmp_path)})
    assert f"git {command} failed: no" in json.loads(done.stdout)["unchecked"][0]["reason"]
    assert f"git {command} failed: no" in done.stderr
    assert repo.findings() == repo.findings("--no-cache")


def test_a_damaged_object_stops_a_comparison(repo):
    repo.commit(STALE)
    blob = repo.git("rev-parse", "HEAD:AGENTS.md")
    repo.write({"AGENTS.md": "Be brief.\n", f".git/objects/{blob[:2]}/{blob[2:]}": None})
    done = repo.run("check", "--since", "HEAD")
    assert (done.returncode, "git fsck" in done.stderr) == (2, True)


def test_a_lost_source_file_is_named_and_does_not_stop_a_comparison(repo):
    repo.commit({"AGENTS.md": "See `MAX_SEATS` in `src/big.c`.\n", "src/big.c": "int MAX_SEATS;\n"})
    blob = repo.git("rev-parse", "HEAD:src/big.c")
    repo.write({f".git/objects/{blob[:2]}/{blob[2:]}": None})
    done = repo.run("check", "--staged")
    assert (done.returncode, "src/big.c" in done.stderr) == (0, True)


def test_a_path_on_another_drive_is_outside(repo, monkeypatch):
    def relpath(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    repository = discover(str(repo.root))
    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", relpath)
        with pytest.raises(UserError, match="outside the repository"):
            repository.relative("AGENTS.md")


@pytest.mark.parametrize(
    ("version", "advice"), [('"1"', "without quotes"), ("0", "the number 1"), ("2", "upgrade")]
)
def test_a_wrong_version_gets_the_advice_that_fits(version, advice):
    with pytest.raises(BadFile, match=advice):
        project_of({".agentdiet.toml": f"version = {version}\n"})


@pytest.mark.parametrize("glob", ["./pkg/", "./pkg/AGENTS.md", "./pkg/**"])
def test_a_leading_dot_in_per_path_ignores_means_the_root(glob):
    files = dict.fromkeys(["pkg/AGENTS.md", "web/pkg/AGENTS.md"], "Read [this](a.md).\n")
    files[".agentdiet.toml"] = f'[per-path-ignores]\n"{glob}" = ["stale-reference"]\n'
    assert [f.place.path for f in findings_in(files, "stale-reference")] == ["web/pkg/AGENTS.md"]


def test_a_very_long_text_is_counted_once(monkeypatch):
    text = "word " * 500_000
    first = tokens.count(text)
    monkeypatch.setattr(pieces, "split", None)
    assert tokens.count(text) == first
