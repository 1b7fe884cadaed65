"""The steps of action.yml, on shallow checkouts of a local remote, against a GitHub on loopback."""

import filecmp
import itertools
import os
from pathlib import Path

import pytest

from agentdiet.output.report.pr_comment import MARKER
from tests.github.fake_github import BOT, GitHub
from tests.github.runner import Job

TEXT = "Start in `src/main.py`.\n\nSee [the old notes](old.md).\n"
BASE = {"AGENTS.md": TEXT, "src/main.py": "print('main')\n", "src/other.py": "print('other')\n"}
RENAME = {"src/main.py": None, "src/start.py": BASE["src/main.py"]}
GROWTH = {"AGENTS.md": TEXT + "\nKeep each function short and plain.\n"}
PERSON = {"login": "someone", "type": "User"}


class Forge:
    """The remote repository, and the events that it sends."""

    def __init__(self, remote, api, folder):
        self.remote, self.api = remote, api
        self._folders = (folder / f"job{number}" for number in itertools.count())
        self.first = remote.commit(BASE)
        remote.git("branch", "topic")
        remote.git("config", "uploadpack.allowFilter", "true")

    def job(self, ref, *clone):
        return Job(next(self._folders), self.remote, ref, self.api.url, *clone)

    def propose(self, files):
        """A commit on the pull request's branch, and GitHub's trial merge of it."""
        git = self.remote.git
        git("checkout", "-q", "topic")
        head = self.remote.commit(files)
        git("checkout", "-q", "--detach", "main")
        git("merge", "-q", "--no-ff", "--no-edit", "topic")
        git("update-ref", "refs/pull/7/merge", "HEAD")
        git("checkout", "-q", "main")
        base = {"sha": self.first, "ref": "main"}
        return {"pull_request": {"number": 7, "base": base, "head": {"sha": head}}}

    def pull(self, files, inputs=(), ref="refs/pull/7/merge", name="pull_request"):
        event = self.propose(files)
        return self.job(ref).run(name, event, dict(inputs))

    def push(self, before, branch="main", name="push"):
        event = {"before": before, "repository": {"default_branch": "main"}}
        return self.job(f"refs/heads/{branch}").run(name, event, {"max-increase": "0"})


@pytest.fixture
def forge(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with GitHub(repo.root) as api:
        yield Forge(repo, api, tmp_path)
        api.shutdown()


def test_a_pull_request_from_installing_to_uploading(forge):
    trap = dict.fromkeys(("venv.py", "pip.py"), "raise SystemExit('ran the checked code')\n")
    event = forge.propose(RENAME | GROWTH | trap)
    job = forge.job("refs/pull/7/merge").run("pull_request", event, {}, installs=True)
    assert job.status == 1, job.log
    assert job.checkout.git("rev-parse", "--is-shallow-repository") == "false"
    assert job.checkout.git("status", "--porcelain", "--ignored") == ""
    (annotation,) = (line for line in job.log.split("\n") if line.startswith("::"))
    assert "file=AGENTS.md,line=1" in annotation
    assert "src/start.py" in annotation
    assert job.uploaded == ["stale-reference/path", "stale-reference/link"]
    assert job.upload["checkout_path"] == str(job.checkout.root)
    (comment,) = forge.api.comments
    assert comment["body"] == job.summary
    assert f"/example/app/blob/{job.checkout.git('rev-parse', 'HEAD')}/AGENTS.md" in job.summary
    assert f"**{job.output('tokens')} tokens**" in job.summary
    assert job.output("findings") == "1"


def test_one_comment_is_kept_up_to_date_on_any_page(forge):
    forge.api.add(f"{MARKER}\npasted by a person", PERSON)
    for _ in range(229):
        forge.api.add("another bot's", BOT)
    forge.pull(RENAME)
    forge.pull({"AGENTS.md": TEXT.replace("main.py", "start.py")})
    assert forge.api.writes == ["POST", "PATCH"]
    assert len(forge.api.comments) == 231
    assert "No errors or warnings" in forge.api.comments[-1]["body"]
    assert forge.api.comments[0]["body"].endswith("pasted by a person")


def test_a_persons_token_finds_their_comment(forge):
    forge.api.user = PERSON
    forge.api.add(f"{MARKER}\nold", PERSON)
    forge.pull(GROWTH)
    assert forge.api.writes == ["PATCH"]


def test_a_pull_request_that_changes_nothing_for_agents_passes_without_a_comment(forge):
    job = forge.pull({"src/other.py": "changed\n"})
    assert (job.status, forge.api.writes) == (0, [])
    assert job.uploaded == ["stale-reference/link"]


def test_text_that_a_skill_loses_gets_a_comment(forge):
    path, skill = (
        ".agents/skills/ship/SKILL.md",
        "---\nname: ship\ndescription: Ship it.\n---\nTag it.\n",
    )
    forge.first = forge.remote.commit({path: f"{skill}\nNever ship on a Friday.\n"})
    forge.remote.git("branch", "-f", "topic")
    assert forge.pull({path: skill}).status == 0
    (comment,) = forge.api.comments
    assert "- Never ship on a Friday." in comment["body"]


@pytest.mark.parametrize(("status", "command"), [(403, "::notice"), (502, "::warning")])
def test_it_carries_on_when_the_comment_is_refused(forge, status, command):
    forge.api.write_status = status
    job = forge.pull(GROWTH)
    assert job.status == 0
    assert f"{command} title=agentdiet::no comment was written" in job.log
    assert "Change since" in job.summary
    assert job.upload


def test_what_the_base_branch_did_meanwhile_is_not_charged_to_the_pull_request(forge):
    forge.remote.commit(RENAME)
    assert forge.pull({"src/other.py": "changed\n"}).status == 0


def test_a_checkout_of_the_head_is_compared_with_the_merge_base(forge):
    forge.first = forge.remote.commit({"AGENTS.md": "Mended on main.\n"})
    assert forge.pull({"src/other.py": "changed\n"}, ref="refs/heads/topic").status == 0
    assert forge.pull(RENAME, ref="refs/heads/topic").status == 1


def test_a_checkout_without_the_pull_request_does_not_pass(forge):
    job = forge.pull(RENAME, ref="refs/heads/main", name="pull_request_target")
    assert (job.status, job.upload) == (2, None)
    assert "nothing to compare" in job.log


def test_a_private_repository_is_fetched_with_the_token_which_is_not_stored(forge):
    event = forge.propose(RENAME)
    job = forge.job("refs/pull/7/merge")
    job.checkout.git("remote", "set-url", "origin", f"{forge.api.url}/example/app")
    settings = job.checkout.git("config", "--list")
    assert job.run("pull_request", event, {}).status == 1, job.log
    assert job.checkout.git("config", "--list") == settings


def test_history_that_cannot_be_fetched(forge):
    event = forge.propose(GROWTH)
    job = forge.job("refs/pull/7/merge")
    job.checkout.git("remote", "remove", "origin")
    assert job.run("pull_request", event, {}).status == 2
    assert "fetch-depth: 0" in job.log


CLONES = {
    "blobless": ("blob:none",),
    "treeless": ("tree:0",),
    "sparse": ("blob:none", ["src"]),
    "sparse without instructions": ("blob:none", ["--no-cone", "/src/other.py"]),
}
MOVED = "".join(f"step({number})\n" for number in range(30))
HISTORY = [
    {
        ".agentdiet.toml": 'agents = ["claude-code", "codex"]\n',
        "CLAUDE.md": "@AGENTS.md\n@docs/a.md\n",
        "docs/a.md": "@b.md\n",
        "docs/b.md": "Run `npm run lint`, then `npm run docs`. See `lib/old.py`.\n",
        "web/AGENTS.md": "-> ../docs/web.md",
        "web/index.js": "start()\n",
        "docs/web.md": "Start in `web/index.js`.\n",
        "lib/old.py": MOVED,
        "package.json": '{"scripts": {\n"docs": "a",\n"lint": "b",\n"test": "c"\n}}\n',
        "assets/large.bin": "never needed",
    },
    {
        "lib/old.py": None,
        "lib/new.py": MOVED + "done()\n",
        "package.json": '{"scripts": {\n"lint": "b",\n"test": "c"\n}}\n',
        "assets/large.bin": "nor this",
    },
]
HARMFUL = {
    "web/index.js": None,
    "package.json": '{"scripts": {\n"test": "c"\n}}\n',
    "docs/a.md": "@b.md\n\nRead [this](lost.md).\n",
}


@pytest.mark.parametrize(("change", "status"), [(GROWTH, 0), (HARMFUL, 1)], ids=["good", "bad"])
def test_a_partial_clone_gives_what_a_full_one_does(forge, change, status):
    for files in HISTORY:
        forge.first = forge.remote.commit(files)
    forge.remote.git("branch", "-f", "topic")
    event = forge.propose(change)
    full = forge.job("refs/pull/7/merge").run("pull_request", event, {})
    assert (full.status, full.output("findings")) == (status, str(3 * status)), full.log
    assert "lib/new.py" in Path(full.upload["sarif_file"]).read_text()
    for name, clone in CLONES.items():
        job = forge.job("refs/pull/7/merge", *clone)
        # A private repository, and a checkout that kept no credentials.
        job.checkout.git("remote", "set-url", "origin", f"{forge.api.url}/example/app")
        settings = job.checkout.git("config", "--list")
        job.run("pull_request", event, {})
        assert (job.status, job.log, job.summary) == (status, full.log, full.summary), name
        assert filecmp.cmp(job.upload["sarif_file"], full.upload["sarif_file"], False), name
        assert job.checkout.git("config", "--list") == settings
        assert job.checkout.git("status", "--porcelain") == ""
        unneeded = forge.remote.git("rev-parse", "main~1:assets/large.bin")
        assert f"?{unneeded}" in job.checkout.git(
            "rev-list", "--objects", "--missing=print", "HEAD"
        )


def test_a_sparse_checkout_is_checked_whole_when_there_is_nothing_to_compare(forge):
    job = forge.job("refs/heads/main", *CLONES["sparse without instructions"])
    assert (job.run("schedule", {}, {}).status, job.uploaded) == (1, ["stale-reference/link"])


@pytest.mark.parametrize("clone", ["blobless", "treeless"])
def test_a_partial_clone_that_cannot_fetch_gives_no_verdict(forge, tmp_path, clone):
    event = forge.propose(GROWTH)
    job = forge.job("refs/pull/7/merge", *CLONES[clone])
    job.checkout.git("fetch", "-q", "--unshallow", "origin", "refs/pull/7/merge")
    job.checkout.git("remote", "set-url", "origin", str(tmp_path / "gone"))
    assert (job.run("pull_request", event, {}).status, job.upload) == (2, None)
    assert "could not fetch the files" in job.log


def test_budgets_args_and_switches(forge):
    off = {"sarif": "false", "annotations": "false", "comment": "false"}
    job = forge.pull(GROWTH, off | {"max-tokens": "20", "max-increase": "2"})
    assert (job.status, job.upload, forge.api.writes) == (1, None, [])
    assert "::error" not in job.log
    assert "budget/max-tokens" in job.log
    assert "budget/max-increase" in job.log
    assert forge.pull(RENAME, {"args": "--fail-on 'error'\n--agents codex"}).status == 0


@pytest.mark.parametrize(
    "inputs",
    [
        {"max-tokens": "many"},
        {"comment": "yes"},
        {"args": "'"},
        {"args": "$(touch x); y"},
        {"category": "a\nupload=true"},
    ],
)
def test_a_wrong_input_is_named(forge, inputs):
    job = forge.pull(GROWTH, inputs)
    assert job.status == 2
    assert "::error title=agentdiet::" in job.log
    assert job.checkout.git("status", "--porcelain") == ""


def test_a_push_to_the_default_branch_uploads_baselined_findings_too(forge):
    forge.remote.run("baseline")
    before = forge.remote.commit()
    forge.remote.commit({"src/other.py": "changed\n"})
    job = forge.push(before)
    assert (job.status, job.uploaded, forge.api.writes) == (0, ["stale-reference/link"], [])
    forge.remote.commit(RENAME)
    job = forge.push(before)
    assert (job.status, len(job.uploaded)) == (1, 2)


@pytest.mark.parametrize("before", ["0" * 40, "f" * 40], ids=["new branch", "forced"])
def test_a_push_with_no_known_start_checks_everything(forge, before):
    job = forge.push(before, "topic")
    assert (job.status, job.upload) == (1, None)
    assert "`agentdiet baseline`" in job.log


@pytest.mark.parametrize(
    "name", ["issue_comment", "workflow_run", "workflow_dispatch", "schedule", "push"]
)
def test_another_checkout_is_not_uploaded_as_the_default_branch(forge, name):
    forge.propose(RENAME)
    event = {"repository": {"default_branch": "main"}}
    job = forge.job("refs/heads/main")
    assert job.run(name, event, {}).uploaded == ["stale-reference/link"]
    job.checkout.git("fetch", "-q", "origin", "refs/pull/7/merge")
    job.checkout.git("checkout", "-q", "FETCH_HEAD")
    assert (job.run(name, event, {}).status, job.upload) == (1, None)
    assert "nothing is uploaded" in job.log


def test_a_comment_on_a_pull_request_uploads_nothing(forge):
    event = {"repository": {"default_branch": "main"}, "issue": {"pull_request": {}}}
    job = forge.job("refs/heads/main")
    job.checkout.write(RENAME)
    assert job.run("issue_comment", event, {}).upload is None


def test_a_merge_queue_fails_only_on_what_is_new(forge):
    event = {"merge_group": {"base_sha": forge.first}, "repository": {"default_branch": "main"}}
    for files, status in ((GROWTH, 0), (RENAME, 1)):
        forge.propose(files)
        job = forge.job("refs/pull/7/merge").run("merge_group", event, {})
        assert (job.status, job.upload) == (status, None)


def test_each_use_in_a_job_has_its_own_category_and_comment(forge):
    event = forge.propose(GROWTH)
    for _ in range(2):
        job = forge.job("refs/pull/7/merge")
        uses = ({}, {"category": "web"}, {"args": "--agents codex"})
        categories = [job.run("pull_request", event, use).upload["category"] for use in uses]
        assert categories == ["agentdiet", "web", "agentdiet-2"]
        assert len(forge.api.comments) == 3


def test_python_is_given_its_libraries_in_every_step(forge, tmp_path, monkeypatch):
    """This stand-in says what it was given, and installs itself as agentdiet."""
    monkeypatch.setenv("LD_LIBRARY_PATH", "/theirs")
    job = forge.job("refs/heads/main")
    job.python = str(tmp_path / "tool cache/bin/python")
    script = """#!/bin/sh
        echo "$LD_LIBRARY_PATH"
        bin="$RUNNER_TEMP/agentdiet/bin"
        [ -d "$bin" ] || { mkdir -p "$bin"; cp "$0" "$bin/agentdiet"; }
    """
    job.checkout.write({job.python: script})
    os.chmod(job.python, 0o755)
    job.run("push", {}, {}, installs=True)
    assert job.log.splitlines() == [f"{tmp_path}/tool cache/lib:/theirs"] * 3


def test_outside_a_workflow_it_says_what_to_use(repo):
    done = repo.run("action")
    assert done.returncode == 2
    assert "agentdiet check" in done.stderr
