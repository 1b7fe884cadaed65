import importlib.metadata
import json
import shutil
import subprocess

import pytest
import tomli
import yaml
from pre_commit.clientlib import load_config

from agentdiet.cli.main import main
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.repository import origin
from agentdiet.repository.origin import Origin
from agentdiet.setup import own_files, pre_commit_config
from agentdiet.setup.github_workflow import FILE as WORKFLOW
from agentdiet.setup.plan import SetupPlan
from tests.helpers import ROOT, Repo

GITHUB = ("--source", "https://github.com/example/agentdiet.git", "--rev", "v1")
ELSEWHERE = ("--source", "https://git.example.com/agentdiet.git", "--rev", "1.10")
FAULTY = {"AGENTS.md": "Read [the notes](docs/gone.md).\n"}
HOOKS, CONFIG, BASELINE = pre_commit_config.FILE, ".agentdiet.toml", ".agentdiet-baseline.json"


def files(repo):
    found = (f for f in repo.root.rglob("*") if f.is_file() and ".git" not in f.parts)
    return {f.relative_to(repo.root).as_posix(): f.read_bytes() for f in found}


def record(monkeypatch, **direct_url):
    """What pip would have noted on installing."""

    class Distribution:
        def read_text(self, name):
            return json.dumps(direct_url) if direct_url else None

    monkeypatch.setattr(importlib.metadata, "distribution", lambda name: Distribution())


def test_it_writes_a_setup_that_passes_and_a_second_run_changes_nothing(repo):
    repo.commit(FAULTY)
    dry = repo.run("init", "--dry-run", *GITHUB)
    assert set(files(repo)) == set(FAULTY)
    assert dry.stdout.count("would write") == 4
    done = repo.run("init", *GITHUB)
    assert "accepts 1 finding, and any info; `check --no-baseline`" in done.stdout
    written = files(repo)
    assert set(written) == {*FAULTY, HOOKS, WORKFLOW, CONFIG, BASELINE}
    assert b'agents = ["codex"]' in written[CONFIG]
    assert repo.run("hook").returncode == 0
    for flags in ([], ["--force"]):
        assert "wrote" not in repo.run("init", *GITHUB, *flags).stdout
        assert files(repo) == written


def test_a_clean_repository_gets_no_baseline(repo):
    repo.commit({"AGENTS.md": "Be brief.\n"})
    repo.run("init", *GITHUB)
    assert BASELINE not in files(repo)


@pytest.mark.parametrize("headline", [0, 1499, 1500, 4546, 52_759])
def test_the_budget_holds_with_room_to_spare(headline):
    assert headline * 1.09 <= own_files.budget(headline) <= max(1500, headline * 1.1 + 500)


def test_existing_files_are_kept_unless_forced(repo):
    repo.commit({"AGENTS.md": "Be brief.\n"})
    repo.run("init", *ELSEWHERE)
    hooks = files(repo)[HOOKS].decode() + "        args: [--max-increase=9] # ours\n"
    repo.write(FAULTY | {WORKFLOW: "# mine\n", CONFIG: "# mine\n", HOOKS: hooks})
    earlier = files(repo)
    repo.run("init", *GITHUB)
    assert {path: files(repo)[path] for path in earlier} == earlier
    repo.run("init", "--force", *GITHUB)
    now = files(repo)
    assert b"example/agentdiet@v1" in now[WORKFLOW]
    assert b"max-tokens" in now[CONFIG]
    assert now[HOOKS].decode() == hooks.replace(ELSEWHERE[1], GITHUB[1]).replace("'1.10'", "v1")


def test_force_never_points_a_shared_hook_at_this_machine(repo, tmp_path):
    clone = Repo(tmp_path / "clone")
    clone.commit({"README.md": "agentdiet\n"})
    repo.commit(FAULTY)
    repo.run("init", *GITHUB)
    shared = files(repo)
    assert repo.run("init", "--force", "--source", str(clone.root)).returncode == 0
    assert files(repo) == shared


def test_settings_in_pyproject_are_not_shadowed(repo):
    repo.commit(FAULTY | {"pyproject.toml": '[tool.agentdiet]\nagents = ["zed"]\n'})
    repo.run("init", "--force", *GITHUB)
    assert CONFIG not in files(repo)


_SETTINGS = """\
# Ours.
agents = ["zed"] # agreed

[budget]
max-tokens = 7 # tight
max-increase = 50

[budget.agents]
cursor = 9000

# Written by the build.
[[suppress]]
rule = "stale-reference/link"
path = 'AGENTS.md'
"""
_IN_PYPROJECT = """\
[tool.agentdiet]
languages = ["en"] # why

[tool.ruff]
line-length = 80

[tool.agentdiet.rules]
stale-reference = "off"
"""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (CONFIG, _SETTINGS),
        (CONFIG, "\ufeff" + _SETTINGS.replace("\n", "\r\n")),
        (CONFIG, '# Why.\r\n[rules]\r\nstale-reference = "off"'),
        (CONFIG, 'budget.max-increase = 5\nrules.stale-reference = "off"\n'),
        (CONFIG, 'budget = { max-increase = 5 }\nrules = { stale-reference = "off" }\n'),
        (CONFIG, '[budget.agents]\ncursor = 9000\n[rules]\nstale-reference = "off"\n'),
        ("pyproject.toml", _IN_PYPROJECT),
        ("pyproject.toml", '[tool.agentdiet.rules]\nstale-reference = "off"\n\n[tool.x]\na = 1\n'),
        (
            "pyproject.toml",
            _SETTINGS.replace("# Ours.", "[tool.agentdiet]")
            .replace("[b", "[tool.agentdiet.b")
            .replace("[s", "[tool.agentdiet.s"),
        ),
    ],
    ids=range(9),
)
def test_force_adds_the_agents_and_the_budget_and_keeps_the_rest(repo, path, text):
    repo.commit(FAULTY | {path: text})
    assert main(["init", str(repo.root), "--force", *GITHUB]) == 0
    now = files(repo)
    assert now.keys() == {*FAULTY, path, HOOKS, WORKFLOW}  # no baseline: the finding stays off
    edited, wanted = now[path].decode(), tomli.loads(text.lstrip("\ufeff"))
    ours = wanted if path == CONFIG else wanted["tool"]["agentdiet"]
    ours["agents"] = [*ours.get("agents", []), "codex"]
    ours.setdefault("budget", {})["max-tokens"] = 1500
    assert tomli.loads(edited.lstrip("\ufeff")) == wanted
    remaining = iter(edited)
    assert all(character in remaining for character in text.replace("7", ""))
    assert "\r" not in text or edited.count("\n") == edited.count("\r\n")
    assert main(["init", str(repo.root), "--force", *GITHUB]) == 0
    assert files(repo) == now


def test_force_budgets_for_a_configured_agent_that_has_no_marker(repo):
    long = "".join(f"Keep shelf {number} tidy.\n" for number in range(500))
    repo.commit({"AGENTS.md": long, CONFIG: 'agents = ["amp"]\n'})
    repo.commit({"AGENTS.md": None, "AGENT.md": long, "GEMINI.md": "Be brief.\n"})
    repo.run("init", "--force", *GITHUB)
    settings = tomli.loads(files(repo)[CONFIG].decode())
    assert settings["agents"] == ["amp", "gemini-cli"]
    assert settings["budget"]["max-tokens"] > 3000
    repo.run("init", "--force", "--agents", "zed", *GITHUB)
    assert tomli.loads(files(repo)[CONFIG].decode())["agents"] == ["zed"]


@pytest.mark.parametrize("path", [HOOKS, WORKFLOW, CONFIG, BASELINE])
@pytest.mark.parametrize("exists", [False, True])
def test_a_file_saved_after_it_was_read_is_not_written_over(
    repo, monkeypatch, capsys, path, exists
):
    repo.commit(FAULTY)
    if exists:
        main(["init", str(repo.root), *ELSEWHERE])
        repo.write({"GEMINI.md": "Read [this](lost.md).\n"})
    plan, saved = SetupPlan.add, {}

    def save_then_plan(setup, planned, *rest):
        if planned == path:
            saved.update(files(repo.write({path: "# Saved meanwhile.\n"})))
        plan(setup, planned, *rest)

    monkeypatch.setattr(SetupPlan, "add", save_then_plan)
    assert main(["init", str(repo.root), *GITHUB, *["--force"] * exists]) == 2
    assert "nothing was changed" in capsys.readouterr().err
    assert files(repo) == saved


_THEIRS = "repo: meta\n{0}hooks:\n{0}- id: identity"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "fail_fast: true\n",
        "repos: [] # none yet\nfail_fast: true\n",
        "repos:\n",
        "---\nrepos:\n  # first\n  - " + _THEIRS.format("    ") + " # why\n\n# CI\nci: {}\n",
        "repos:\n-   " + _THEIRS.format("    "),
        "\ufeffrepos:\r\n- " + _THEIRS.format("  ").replace("\n", "\r\n") + "\r\n",
        "repos: [{repo: meta, hooks: [{id: identity}]},]\n",
        "repos:\n- " + _THEIRS.format("  ") + "\n    exclude: |+\n      # 😀\n\n# next\nci: {}\n",
        "repos:\n- &one\n  " + _THEIRS.format("  ") + "\n- *one\n...\n",
    ],
)
@pytest.mark.parametrize(
    "source", [Origin("git@example.com:a/b.git", "1234567"), Origin("file:///a.whl"), None]
)
def test_the_hook_is_added_and_every_line_of_the_user_stays(text, source, tmp_path):
    entry = pre_commit_config.hook_entry(source)
    edited = pre_commit_config.with_entry(Document(HOOKS, Text(text.encode())), entry)
    earlier = yaml.safe_load(text) or {}
    assert yaml.safe_load(edited) == earlier | {"repos": [*(earlier.get("repos") or []), entry]}
    remaining = iter(edited.decode())
    assert all(character in remaining for character in text.replace(" []", ""))
    assert "\r" not in text or edited.count(b"\n") == edited.count(b"\r\n")
    assert b"# CI\nci:" in edited or "# CI" not in text
    (tmp_path / HOOKS).write_bytes(edited)
    assert load_config(str(tmp_path / HOOKS))["repos"][-1]["hooks"][0]["id"] == "agentdiet"


def test_the_local_hooks_are_the_published_ones():
    manifest = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    for local, published in zip(pre_commit_config.hook_entry(None)["hooks"], manifest, strict=True):
        assert (local | {"language": "python"}).items() <= published.items()


@pytest.mark.parametrize(("rev", "has_fix_hook"), [("a" * 40, True), ("v0.1.0", False)])
def test_the_fix_hook_is_named_only_where_it_is_sure_to_exist(monkeypatch, rev, has_fix_hook):
    record(monkeypatch, url=GITHUB[1], vcs_info={"commit_id": "a" * 40})
    hooks = pre_commit_config.hook_entry(Origin(GITHUB[1], rev))["hooks"]
    assert ({"id": "agentdiet-fix"} in hooks) == has_fix_hook


@pytest.mark.parametrize("source", [GITHUB, ELSEWHERE, (*GITHUB[:3], "abc1234")])
def test_actionlint_passes_the_workflow(repo, source, missing):
    if not shutil.which("actionlint"):
        missing("actionlint is not installed")
    repo.git("checkout", "-qb", "c++/trunk")
    repo.commit(FAULTY)
    repo.run("init", *source)
    # With the Action in place, actionlint checks its metadata as well.
    repo.write({".agentdiet-action/action.yml": (ROOT / "action.yml").read_text()})
    done = subprocess.run(["actionlint", WORKFLOW], cwd=repo.root, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    events = yaml.safe_load(files(repo)[WORKFLOW])[True]
    assert events.keys() == {"pull_request", "merge_group", "push"}
    assert events["push"]["branches"] == [r"c\+\+/trunk"]


@pytest.mark.parametrize("source", [(), GITHUB[:2]])
@pytest.mark.parametrize("installed_from", ["github", "clone"])
def test_a_short_commit_is_written_in_full(repo, tmp_path, monkeypatch, source, installed_from):
    clone = Repo(tmp_path / "clone")
    commit = clone.commit({"a": "a"})
    clone.git("remote", "add", "origin", GITHUB[1])
    clone.git("update-ref", "refs/remotes/origin/main", clone.commit({"a": "b"}))
    if installed_from == "clone":
        record(monkeypatch, url=clone.root.as_uri(), dir_info={})
    else:
        record(monkeypatch, url=GITHUB[1], vcs_info={"commit_id": commit})
    assert main(["init", str(repo.root), *source, "--rev", commit[:7]]) == 0
    assert f"uses: example/agentdiet@{commit}\n".encode() in files(repo)[WORKFLOW]


def test_a_short_commit_that_is_not_known_here_is_left_to_git(repo, monkeypatch):
    record(monkeypatch)
    source = "git@github.com:example/x.git"
    assert main(["init", str(repo.root), "--source", source, "--rev", "abc1234"]) == 0
    workflow = files(repo)[WORKFLOW].decode()
    assert "@abc1234" not in workflow
    assert "--no-checkout https://github.com/example/x " in workflow
    assert "checkout --quiet abc1234" in workflow


def test_the_source_is_where_it_was_installed_from_less_any_token(repo, monkeypatch):
    commit = "ab" * 20
    record(monkeypatch, url="https://secret@github.com/example/x", vcs_info={"commit_id": commit})
    assert main(["init", str(repo.root)]) == 0
    assert f"uses: example/x@{commit}".encode() in files(repo)[WORKFLOW]
    assert b"repo: https://github.com/example/x\n" in files(repo)[HOOKS]


def test_a_clone_stands_for_its_remote_only_if_that_has_the_commit(tmp_path, monkeypatch):
    clone = Repo(tmp_path / "a clone")
    commit = clone.commit({"a": "a"})
    clone.git("remote", "add", "origin", "git@github.com:example/x.git")
    record(monkeypatch, url=clone.root.as_uri(), dir_info={})
    assert origin.installed() == (str(clone.root), commit)
    clone.git("update-ref", "refs/remotes/origin/main", commit)
    assert origin.installed().on_github == "example/x"


def test_no_address_is_invented(repo, monkeypatch, capsys):
    record(monkeypatch)
    assert main(["init", str(repo.root)]) == 0
    assert set(files(repo)) == {HOOKS, CONFIG}
    assert b"language: system" in files(repo)[HOOKS]
    assert "give it with --source" in capsys.readouterr().out
    assert main(["init", str(repo.root), *GITHUB[:2]]) == 2
    assert "needs --rev" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("there", "flags", "cause"),
    [
        ({HOOKS: "repos: [\n"}, GITHUB, "not valid YAML"),
        ({HOOKS: "repos: 3\n"}, GITHUB, "by hand"),
        ({HOOKS: "- a list\n"}, GITHUB, "by hand"),
        ({CONFIG: "agents = 3\n"}, GITHUB, ".agentdiet.toml:1"),
        ({CONFIG: "[[suppress]\n"}, (*GITHUB, "--force"), "not valid TOML"),
        ({CONFIG: "budget = 3\n"}, (*GITHUB, "--force"), "by hand"),
        ({".github": "-> ../elsewhere"}, GITHUB, "symlink"),
        ({}, ("--source", "nowhere"), "no git repository"),
        ({}, ("--source", "https://token@example.com/x", "--rev", "v1"), "without a user name"),
        ({}, (*GITHUB[:3], "${{ secrets.X }}"), "not the name of a tag"),
    ],
)
def test_a_refusal_writes_nothing(repo, capsys, there, flags, cause):
    earlier = files(repo.write(FAULTY | there))
    assert main(["init", str(repo.root), *flags]) == 2
    assert cause in capsys.readouterr().err
    assert files(repo) == earlier


@pytest.mark.parametrize(
    ("before", "after"),
    [("/srv/agentdiet", GITHUB[1]), ("https://example.com/a.git", "https://example.com/a.git")],
)
def test_a_source_replaces_a_folder_on_this_machine_and_no_other_address(repo, before, after):
    entry = {"repo": before, "rev": "v0", "hooks": [{"id": "agentdiet"}]}
    repo.commit({HOOKS: yaml.safe_dump({"repos": [entry]})})
    repo.run("init", *GITHUB)
    assert yaml.safe_load((repo.root / HOOKS).read_text())["repos"][0]["repo"] == after
