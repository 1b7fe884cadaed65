"""The same content gives the same snapshot from the work tree, the index, a commit and a folder."""

import os
import shutil

import pytest

from agentdiet.common.errors import Unreadable, UserError
from agentdiet.engine.check import check, open_project
from agentdiet.repository.checkout import discover
from agentdiet.repository.git import Git
from agentdiet.snapshot.view import Presence
from tests.helpers import Repo

FILES = {
    ".gitignore": "out/\nCLAUDE.local.md\n",
    "docs/agents.md": "Read [a](a.md) and [b](out/b.md).\n",
    "AGENTS.md": "-> docs/agents.md",
    ".claude/rules": "-> ../team rules",
    "team rules/é.md": "See [c](c.md).\n",
    "node_modules/x/AGENTS.md": "See [d](d.md).\n",
}


def findings(snapshot):
    return [(f.place, f.fingerprint) for f in check(open_project(snapshot)).findings]


def test_every_source_gives_the_same_findings(repo, tmp_path):
    commit = repo.commit(FILES | {"out/AGENTS.md": "See [e](e.md).\n"})
    shutil.copytree(repo.root, tmp_path / "plain", True, shutil.ignore_patterns(".git"))
    repository = discover(str(repo.root / "docs"))
    expected = findings(repository.work_tree())
    assert [place.path for place, _ in expected] == ["docs/agents.md", "team rules/é.md"]
    assert findings(repository.index()) == expected
    assert findings(repository.at(commit)) == expected
    assert findings(discover(str(tmp_path / "plain")).work_tree()) == expected


def test_the_work_tree_has_untracked_files_and_the_index_has_not(repo):
    repo.commit({"a.md": "old", "gone.md": ""})
    repo.write({"a.md": "new", "gone.md": None, "b.md": "", "intended.md": ""})
    repo.git("add", "-N", "intended.md")
    repository = discover(str(repo.root))
    work, index = repository.work_tree(), repository.index()
    assert (work.tree.ordered, work.read("a.md")) == (["a.md", "b.md", "intended.md"], b"new")
    assert (index.tree.ordered, index.read("a.md")) == (["a.md", "gone.md"], b"old")


def test_a_link_that_leaves_the_repository_is_never_read(repo, tmp_path):
    (tmp_path / "secret.md").write_text("CANARY")
    repo.commit({"AGENTS.md": "-> ../secret.md", "CLAUDE.md": "@../secret.md\n@up/secret.md\n"})
    repo.write({"up": "-> .."})
    for agent in ("codex", "claude-code"):
        done = repo.run("context", agent)
        assert (done.returncode, "CANARY" in done.stdout) == (0, False)


def test_what_lies_in_a_nested_repository_is_unknown(repo):
    Repo(repo.root / "inner").commit({"AGENTS.md": "x"})
    snapshot = discover(str(repo.root)).work_tree()
    assert snapshot.presence("inner/anything.md") is Presence.UNKNOWN
    assert not snapshot.tree.files


def test_a_sparse_checkout_reads_from_the_index(repo):
    repo.commit({"AGENTS.md": "x", "far/AGENTS.md": "far away"})
    repo.git("sparse-checkout", "set", "near")
    assert discover(str(repo.root)).work_tree().read("far/AGENTS.md") == b"far away"


def test_a_partial_clone_fetches_nothing(repo, tmp_path):
    repo.commit({"AGENTS.md": "x", "far/AGENTS.md": "far away"})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--sparse", "--filter=blob:none", repo.root.as_uri(), tmp_path / "part")
    with pytest.raises(Unreadable, match="partial clone"):
        discover(str(tmp_path / "part")).work_tree().read("far/AGENTS.md")


def test_without_git_the_folder_is_still_checked(repo):
    repo.commit({"AGENTS.md": "Read [a](a.md).\n"})
    done = repo.run("check", env={"PATH": ""})
    assert (done.returncode, "as a plain folder" in done.stderr) == (1, True)
    assert repo.run("check", "--staged", env={"PATH": ""}).returncode == 2


def test_symlinks_that_replace_tracked_paths_before_they_are_staged(repo, tmp_path):
    (tmp_path / "a.md").write_text("CANARY")
    files = {"AGENTS.md": "@a.md @b/a.md @c/a.md\n", "CLAUDE.md": "old", "b/a.md": "", "c/a.md": ""}
    repo.commit(files)
    shutil.rmtree(repo.root / "b")
    repo.write({"CLAUDE.md": "-> AGENTS.md", "b": "-> ..", "c/a.md": "-> ../../a.md"})
    assert repo.run("context", "claude-code").stdout == f"==> CLAUDE.md <==\n{files['AGENTS.md']}"


def test_git_closes_quietly_after_its_pipes_were_collected(repo):
    repo.commit({"a.txt": "a"})
    git = Git(str(repo.root))
    assert git.read_object("HEAD:a.txt", 10) == (1, b"a")
    process = git._blobs
    process.stdin.close()
    git.close()
    assert process.returncode is not None


@pytest.mark.skipif(os.name == "nt", reason="Windows does not delete the current folder")
def test_a_deleted_current_folder_is_named(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tmp_path.rmdir()
    with pytest.raises(UserError, match="current folder has been deleted"):
        discover(".")
