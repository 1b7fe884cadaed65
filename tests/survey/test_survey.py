"""The command, on real clones and on addresses that git's settings lead to local folders."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from agentdiet.cli.main import main
from tests.helpers import Repo

STEPS = "".join(f"Run step {n} of the build, then read its log.\n" for n in range(100))
SHOP = {
    "AGENTS.md": f"See [this](gone.md).\n\n# Build\n\n{STEPS}",
    "CLAUDE.md": f"@AGENTS.md\n\n# Build\n\n{STEPS}",
}
posix_only = pytest.mark.skipif(os.name == "nt", reason="needs signals and named pipes")


@pytest.fixture
def clones(tmp_path, monkeypatch):
    folder = tmp_path / "clones"
    Repo(folder / "acme" / "shop").commit(SHOP)
    Repo(folder / "plain").commit({"main.py": "pass\n"})
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
    monkeypatch.setenv("GIT_CONFIG_KEY_0", f"url.{folder.as_uri()}/.insteadOf")
    monkeypatch.setenv("GIT_CONFIG_VALUE_0", "https://user:hunter2@example.test/")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    return folder


@pytest.fixture
def survey(capsys):
    def run(*arguments, status=0):
        assert main(["survey", *map(str, arguments), "--format", "json"]) == status
        run.out, run.err = capsys.readouterr()
        return (
            {row["name"]: row for row in json.loads(run.out)["repositories"]} if run.out else None
        )

    return run


def test_a_row_agrees_with_the_report_and_with_slim(clones, survey):
    rows, shop = survey(clones), Repo(clones / "acme" / "shop")
    row, report = rows["acme/shop"], json.loads(shop.run("--json").stdout)
    assert (row["headline"], row["grade"]) == (report["headline"]["tokens"], "B")
    assert row["agents"] == {a["id"]: a["always"] for a in report["agents"] if a["in_use"]}
    assert row["families"] == {"duplicate": 1, "stale-reference": 1}
    assert row["commit"] == shop.git("rev-parse", "HEAD")
    assert (rows["plain"]["files"], rows["plain"]["grade"]) == (0, "")
    assert json.loads(survey.out)["summary"]["percentiles"]["headline"]["min"] == row["headline"]
    assert "[2/2]" in survey.err
    assert shop.git("status", "--porcelain") == ""
    shop.run("slim", "--write")
    after = json.loads(shop.run("--json").stdout)["headline"]["tokens"]
    assert row["saving"] == row["headline"] - after > 0


def test_addresses_are_fetched_at_their_pins_with_history(clones, survey, tmp_path):
    shop = Repo(clones / "acme" / "shop")
    shop.commit({"AGENTS.md": "Start at `src/app.py`.\n", "CLAUDE.md": None, "src/app.py": "1\n"})
    pinned = shop.commit({"src/app.py": None})
    shop.commit({"AGENTS.md": "Be brief.\n"})
    address = "https://user:hunter2@example.test"
    lines = f"# Ours\n{address}/acme/shop {pinned}  # old\r\n\nclones/acme/shop\n{address}/gone\n"
    (tmp_path / "list.txt").write_text(lines)
    rows = survey("list.txt", status=1)
    old, new = rows["example.test/acme/shop"], rows["clones/acme/shop"]
    assert (old["commit"], old["rules"]) == (pinned, {"stale-reference/path": 1})
    assert old["history"]
    assert old["address"] == "https://example.test/acme/shop"
    assert (new["commit"], new["rules"]) == (shop.git("rev-parse", "HEAD"), {})
    assert "git fetch failed" in rows["example.test/gone"]["error"]
    assert "hunter2" not in survey.out + survey.err


def test_bare_and_shallow_clones(clones, survey):
    shop = Repo(clones / "acme" / "shop")
    shop.commit()
    shop.git("clone", "-q", "--bare", ".", str(clones / "bare.git"))
    shop.git("clone", "-q", "--depth=1", shop.root.as_uri(), str(clones / ".github"))
    (clones / "notes").mkdir()
    rows = survey(clones)
    assert rows["bare.git"] | {"name": "acme/shop"} == rows["acme/shop"]
    assert not rows[".github"]["history"]
    assert f"folders of {clones}: notes" in survey.err


def test_a_bare_clone_shows_a_name_that_the_source_lost(clones, survey):
    plain = Repo(clones / "plain")
    code = "class OrderStore:\n    pass\n\n\nclass PriceList:\n    pass\n"
    plain.commit({"AGENTS.md": "Use `OrderStore` and `PriceList`.\n", "main.py": code})
    plain.commit({"main.py": code.replace("OrderStore", "OrderBook")})
    plain.git("clone", "-q", "--bare", ".", str(clones / "bare.git"))
    row = survey(clones)["bare.git"]
    assert (row["history"], row["rules"]) == (True, {"stale-reference/symbol": 1})


def test_a_broken_repository_is_a_row_with_its_reason(clones, survey, tmp_path):
    Repo(tmp_path).commit({"AGENTS.md": "The outer repository.\n", ".gitignore": "clones\n"})
    (clones / "damaged" / ".git").mkdir(parents=True)
    Repo(clones / "config").commit({".agentdiet.toml": "max_tokens = [\n"})
    Repo(clones / "large").commit({"AGENTS.md": "x" * (9 << 20)})
    rows = survey(clones, status=1)
    assert rows["damaged"]["error"] == "its .git folder is damaged"
    assert rows["config"]["error"].startswith(".agentdiet.toml:")
    assert (rows["large"]["grade"], rows["large"]["unchecked"]) == ("", 1)
    assert rows["acme/shop"]["grade"] == "B"
    assert "2 repositories could not be surveyed" in survey.err


def test_one_config_replaces_those_of_the_repositories(clones, survey, tmp_path):
    Repo(clones / "acme" / "shop").commit({".agentdiet.toml": "max_tokens = [\n"})
    (tmp_path / "policy.toml").write_text("[budget]\nmax-tokens = 2000\n")
    rows = survey(clones, "--config", "policy.toml", "--ignore", "duplicate")
    assert rows["acme/shop"]["families"] == {"budget": 1, "stale-reference": 1}
    (tmp_path / "policy.toml").write_text("max_tokns = 2000\n")
    survey(clones, "--config", "policy.toml", status=2)
    assert "policy.toml:1:" in survey.err


def test_ignoring_credentials_leaves_no_trace_of_one(clones, survey):
    shop = Repo(clones / "acme" / "shop")
    key = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYzC1d"
    shop.commit({"AGENTS.md": f"The token is {key}\n", "CLAUDE.md": None})
    assert survey(shop.root)["shop"]["rules"] == {"unsafe/credential": 1}
    row = survey(shop.root, "--ignore", "unsafe/credential")["shop"]
    assert (row["rules"], row["errors"], row["warnings"], row["info"]) == ({}, 0, 0, 0)


def test_merged_shards_equal_one_run(clones, survey, tmp_path):
    survey(clones)
    whole = json.loads(survey.out)
    for number in (1, 2, 3):
        survey(clones, "--shard", f"{number}/3", "--out", f"{number}.json")
    survey("--merge", "3.json", "1.json", "2.json")
    assert json.loads(survey.out) == whole | {"shards": [1, 2, 3], "shard_count": 3}
    survey("--merge", "1.json", "3.json", status=1)
    assert "it lacks 2/3" in survey.err
    survey("--merge", "1.json", "1.json", status=2)
    assert "acme/shop is in the survey twice" in survey.err
    survey(clones, "--shard", "3/3", "--select", "unsafe", "--out", "3.json")
    survey("--merge", "1.json", "2.json", "3.json", status=2)
    assert "differ in 'settings'" in survey.err


def test_code_in_the_current_folder_is_not_imported(clones, survey, monkeypatch):
    shop = Repo(clones / "acme" / "shop").write({"agentdiet/__init__.py": "raise SystemExit(9)\n"})
    monkeypatch.chdir(shop.root)
    assert survey(".")["shop"]["error"] == ""


def hang(clone):
    """git waits for a writer when its index is a named pipe. The result undoes that."""
    index = clone / ".git" / "index"
    kept = index.rename(index.with_name("kept"))
    os.mkfifo(index)
    return lambda: kept.replace(index)


@posix_only
def test_a_repository_that_hangs_is_given_up(clones, survey):
    hang(clones / "plain")
    row = survey(clones / "plain", "--timeout", "1", status=1)["plain"]
    assert row["error"] == "it took more than 1 second; --timeout allows more"


@posix_only
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_survey_cleans_up_and_resumes(clones, survey, tmp_path, home, stop):
    undo, scratch = hang(clones / "plain"), tmp_path / "scratch"
    command = [sys.executable, "-m", "agentdiet", "survey", str(clones), "--jobs", "1"]

    def allow_interrupts():  # a shell's background job inherits SIGINT as ignored
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=allow_interrupts
    ) as process:
        assert "[1/2] acme/shop" in process.stderr.readline()
        while not list(scratch.glob("*/log")):
            time.sleep(0.05)
        process.send_signal(stop)
        assert process.stderr.read() == "agentdiet: interrupted\n"
    assert (process.returncode, list(scratch.iterdir())) == (130, [])
    undo()
    [journal] = home.rglob("*.jsonl")
    with journal.open("a") as file:
        file.write('\n{"name": "pla')
    resumed = survey(clones)
    assert "resuming after 1 of 2" in survey.err
    assert "acme/shop" not in survey.err
    assert survey(clones) == resumed
    assert "resuming" not in survey.err


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"", ["nowhere"], "nowhere: no such file or folder"),
        (
            b"",
            ["https://me:pw@example.test/a"],
            "https://example.test/a: no such file or folder; put",
        ),
        (b"# none\n", ["given"], "given holds no git clones or addresses"),
        (b"\xff\xfe", ["given"], "given: it is not UTF-8 text"),
        (b"a\nb c d\n", ["given"], "given:2: expected a git address"),
        (b"--help\n", ["given"], "given:1: expected a git address"),
        (b"a main:other\n", ["given"], "given:1: expected a git address"),
        (b"a one\na.git two\n", ["given"], "would both be named a"),
        (b"{\n", ["given"], "add --merge"),
        (b"a\n", ["given", "--out", "given"], "that is what is being surveyed"),
        (b"a\n", ["given", "--out", "no/such.json"], "its folder does not exist"),
        (b"a\n", ["given", "--shard", "0/2"], "write it like 2/4"),
        (b"a\n", ["given", "--merge"], "given is not from `agentdiet survey --format json`"),
        (b'{"version": 2}', ["given", "--merge"], "it has version 2"),
        (b"[" * 100_000, ["given", "--merge"], "given is not from"),
        (b"{}", ["given", "--merge", "--ignore", "unsafe"], "takes no --ignore"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(survey, tmp_path, monkeypatch, content, arguments, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "given").write_bytes(content)
    survey(*arguments, status=2)
    assert message in survey.err


@pytest.mark.parametrize(
    "address",
    [
        "https://example.test/acme/shop.git?access_token={}",
        "file:///absent/shop.git?a=b&sig={}",
        "https://{}@example.test/acme/shop.git",
        "https://me:a/{}@example.test/acme/shop.git",
        "me:{}@example.test:acme/shop.git",
        "https://example.test/glpat-{}/shop.git",
        "absent/shop.git?key={}",
    ],
)
def test_no_secret_in_an_address_is_shown(clones, survey, tmp_path, address):
    secret = "Zr7mW2xV5bN8k3J9aLq0"
    (tmp_path / "list.txt").write_text(address.format(secret))
    [name] = survey("list.txt", status=1)
    assert name.endswith("/shop")
    assert secret not in survey.out + survey.err
