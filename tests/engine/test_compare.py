"""What is new or worse, by every way of naming "before"."""

import json
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.cli.main import main
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.engine import baseline
from agentdiet.engine.check import check
from agentdiet.engine.compare import as_before, compare, merged
from agentdiet.engine.grouping import single
from agentdiet.findings import Severity
from agentdiet.rules import RULES
from tests.helpers import Repo, loud, project_of, replace_rule

pytestmark = pytest.mark.usefixtures("short_copies_warn")

FAULT = "Read [the notes](docs/gone.md).\n"
FILLER = "".join(f"Rule {number} holds.\n\n" for number in range(30))


def before(files, **overrides):
    return as_before("then", check(project_of(files, **overrides)))


def new(old, now, **overrides):
    outcome = compare(check(project_of(now, **overrides)), before(old, **overrides))
    found = loud(single(outcome.findings))
    return [(each.rule, each.place.path, each.place.line) for each in found]


@pytest.mark.parametrize(
    "now",
    [
        {"AGENTS.md": FILLER + FAULT},
        {"AGENTS.md": "Always read [these notes](docs/gone.md) first.\n"},
        {"AGENTS.md": FAULT.replace("\n", "\r\n")},
        {"src/AGENTS.md": "Reworded: [notes](docs/gone.md).\n"},
        {"AGENTS.md": "Be brief.\n", "src/AGENTS.md": FAULT},
    ],
    ids=["moved", "reworded", "crlf", "renamed", "moved to another file"],
)
def test_a_fault_stays_known(now):
    assert new({}, now)
    assert new({"AGENTS.md": FAULT}, now) == []


def test_a_second_copy_is_new_and_it_is_the_copy_that_is_shown():
    now = {"AGENTS.md": "Also [this](docs/gone.md).\n\n" + FAULT}
    assert new({"AGENTS.md": FAULT}, now) == [("stale-reference/link", "AGENTS.md", 1)]
    now = {"AGENTS.md": FAULT, "A/AGENTS.md": FAULT}
    assert new({"AGENTS.md": FAULT}, now) == [("stale-reference/link", "A/AGENTS.md", 1)]


def test_mending_one_fault_does_not_pay_for_another():
    assert new({"AGENTS.md": FAULT}, {"AGENTS.md": FAULT.replace("gone", "lost")})


@given(st.lists(st.integers(0, 3), max_size=6), st.lists(st.integers(0, 3), max_size=6))
def test_exactly_the_surplus_is_new(old, now):
    def text(numbers):
        return {"AGENTS.md": "".join(f"See [{i}](docs/{n}.md).\n\n" for i, n in enumerate(numbers))}

    surplus = sum(max(0, now.count(n) - old.count(n)) for n in set(now))
    assert len(new(text(old), text(now))) == surplus


def test_over_budget_may_shrink_but_not_grow():
    old = {"AGENTS.md": FILLER}
    assert new(old, {"AGENTS.md": FILLER[:-20]}, max_tokens=10) == []
    assert new(old, {"AGENTS.md": FILLER + "More.\n"}, max_tokens=10)


def test_over_budget_stays_known_when_another_file_becomes_the_largest():
    old = {"CLAUDE.md": FILLER, ".claude/rules/a.md": "Be brief.\n" * 9}
    now = {"CLAUDE.md": "Hello.\n", ".claude/rules/a.md": "Be brief.\n" * 9}
    assert new(old, now, max_tokens=10) == []


TEAM = (
    "- Store every time in UTC, and convert it only for display.\n"
    "- Add a regression test with each bug fix, before changing the code.\n"
    "- Never edit a database migration that has already been merged.\n"
)


def copies(names):
    rules = {f".claude/rules/{name}.md": f"# {name}\n\n{TEAM}" for name in names}
    return {"CLAUDE.md": TEAM} | rules


@pytest.mark.parametrize("left", ["abcd", "bcdef", "cd"])
def test_mending_a_part_of_a_fault_in_many_files_blocks_nothing(left):
    assert len(new({}, copies("abcdef"))) == 1
    assert new({}, copies(left))
    emptied = dict.fromkeys(copies("abcdef"), "Hello.\n") | copies(left)
    assert new(copies("abcdef"), emptied) == new(copies("abcdef"), copies(left)) == []
    saved = Text(baseline.dumps(check(project_of(copies("abcdef")))).encode())
    then = baseline.loads(Document(baseline.FILE, saved))
    assert loud(single(compare(check(project_of(emptied)), then).findings)) == []


def test_a_file_that_is_cut_may_be_reworded_but_not_added_to():
    text = "".join(f"- Keep rule {number} in mind.\n" for number in range(1500))
    old = {"AGENTS.md": text}
    assert new(old, {"AGENTS.md": text.replace("rule 7 ", "the longer rule 7 ")}) == []
    for grown in (f"- More.\n{text}", text.replace("rule 7 ", "word " * 150)):
        assert [rule for rule, _, _ in new(old, {"AGENTS.md": grown})] == ["size-limit/cut"]


def test_old_copies_may_be_reworded_in_step():
    now = {path: text.replace("UTC", "UTC, always") for path, text in copies("a").items()}
    assert new(copies("a"), now) == []


def test_spreading_a_fault_to_one_more_file_is_worse():
    assert new(copies("ab"), copies("abc"))
    assert new(copies("abcdef"), copies("abcdefg"))


def test_renamed_files_each_keep_their_own_size():
    def files(small, large):
        more = TEAM.replace("- ", "- Also: ").replace("e", "é")
        return {"CLAUDE.md": TEAM + more, small: TEAM, large: more + TEAM}

    old = files(".claude/rules/a.md", ".claude/rules/b.md")
    now = files(".claude/rules/c.md", ".claude/rules/d.md")
    assert len(new({}, old)) == 2
    assert new(old, {path: text.replace("- ", "* ") for path, text in now.items()}) == []


def test_max_increase_allows_exactly_its_figure():
    old, now = {"AGENTS.md": "Hello.\n"}, {"AGENTS.md": "Hello.\n" + FILLER}
    growth = project_of(now).total("codex") - project_of(old).total("codex")
    assert new(old, now, max_increase=growth) == []
    assert new(old, now, max_increase=growth - 1) == [("budget/max-increase", "AGENTS.md", 1)]


def test_a_fault_in_both_parents_of_a_merge_is_one_fault():
    parents = merged("HEAD", [before({"AGENTS.md": FAULT})] * 2, lambda: None)
    outcome = compare(check(project_of({"AGENTS.md": f"{FAULT}\n{FAULT}"})), parents)
    assert [found.family for found in loud(outcome.findings)] == ["stale-reference"]


def test_a_merge_is_not_charged_for_the_growth_of_its_parents(repo):
    repo.commit({"CLAUDE.md": "Hello.\n"})
    repo.git("checkout", "-qb", "side")
    repo.commit({".claude/rules/side.md": FILLER.replace("Rule", "Law")})
    repo.git("checkout", "-q", "main")
    repo.commit({"CLAUDE.md": "Hello.\n" + FILLER})
    repo.git("merge", "--no-commit", "side")
    assert repo.findings("--staged", "--max-increase", "0") == []
    repo.stage({".claude/rules/more.md": "One more.\n"})
    assert repo.findings("--staged", "--max-increase", "0")[0]["rule"] == "budget/max-increase"


def test_since_compares_with_the_merge_base_and_reports_the_change(repo):
    def servers(name):
        return {".mcp.json": json.dumps({"mcpServers": {name: {"command": "server"}}})}

    repo.commit({"CLAUDE.md": FAULT} | servers("old"))
    repo.git("checkout", "-qb", "side")
    repo.git("checkout", "-q", "main")
    repo.commit({"CLAUDE.md": "Mended on main.\n"})
    repo.git("checkout", "-q", "side")
    repo.write({"CLAUDE.md": FILLER + FAULT} | servers("new"))
    assert repo.findings("--compare", "main") == []
    change = json.loads(repo.run("--json", "--since", "main").stdout)["comparison"]
    (agent,), (file,) = change["agents"], change["files"]
    assert agent["after"] - agent["before"] == file["after"] - file["before"] > 100
    assert change["servers_added"] == [{"path": ".mcp.json", "name": "new"}]
    assert change["servers_removed"] == [{"path": ".mcp.json", "name": "old"}]


def test_comparing_changes_neither_the_work_tree_nor_the_index(repo):
    def state():
        return {
            f: (f.read_bytes(), f.stat().st_mtime_ns) for f in repo.root.rglob("*") if f.is_file()
        }

    repo.commit({"AGENTS.md": "Start in `src/a.py`.\n", "src/a.py": "a\n"})
    repo.stage({"src/a.py": None, "src/b.py": "a\n"}).write({"AGENTS.md": FAULT})
    earlier = state()
    assert repo.findings("--staged")
    assert repo.findings("--since", "HEAD")
    assert state() == earlier


def test_the_baseline_is_picked_up_and_a_saved_report_serves_as_one(repo, tmp_path):
    repo.commit({"AGENTS.md": FAULT})
    saved = tmp_path / "saved.json"
    repo.run("--json", "--out", saved)
    assert repo.findings("--baseline", saved) == []
    assert "accepted 1 finding" in repo.run("baseline").stderr
    assert repo.findings() == []
    assert len(repo.findings("--no-baseline")) == 1
    repo.write({"AGENTS.md": FILLER + FAULT + "\nAnd [more](more.md).\n"})
    for flags in ([], ["--baseline", saved]):
        (found,) = repo.findings(*flags)
        assert "more.md" in found["message"]
    assert "budget/max-increase" in [f["rule"] for f in repo.findings("--max-increase", "10")]


def test_a_commit_is_excused_only_by_a_baseline_that_it_writes(repo):
    repo.commit({"AGENTS.md": "Hello.\n"})
    repo.write({"AGENTS.md": FAULT}).run("baseline")
    assert repo.stage({}).findings("--staged") == []
    assert repo.findings("--staged", "--no-baseline")
    repo.commit()
    repo.commit({"AGENTS.md": "Mended.\n"})
    assert repo.stage({"AGENTS.md": FAULT}).findings("--staged")


def test_accepting_hidden_text_is_pointed_out(repo):
    repo.commit({"AGENTS.md": "Be brief.\U000e0068\U000e0069\U000e0021\n"})
    assert "1 unsafe finding" in repo.run("baseline").stderr


@pytest.fixture
def shallow(repo, tmp_path):
    repo.commit({"AGENTS.md": "Start in `main.py`, in `src/app/`.\n", "src/app/main.py": "a\n"})
    repo.commit({"src/app/main.py": None, "other.py": "b\n"})
    folder = tmp_path / "shallow"
    subprocess.run(["git", "clone", "-q", "--depth=1", repo.root.as_uri(), folder], check=True)
    return Repo(folder)


def test_a_baseline_from_a_shallow_clone_brings_no_surprise_in_a_full_one(shallow):
    def warnings(*flags):
        return [f for f in shallow.findings(*flags) if f["severity"] != "info"]

    seen = len(warnings())
    shallow.run("baseline")
    shallow.git("fetch", "-q", "--unshallow")
    assert len(warnings("--no-baseline")) > seen
    done = shallow.run("check")
    assert done.returncode == 0
    assert "without git history" in done.stderr


def refusal(repo, *arguments):
    done = repo.run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_shallow_clone_without_the_base(shallow):
    assert "git fetch --unshallow" in refusal(shallow, "check", "--since", "HEAD^")


def test_refs_that_cannot_be_compared_with(repo):
    repo.commit({"AGENTS.md": FAULT})
    assert "check the spelling" in refusal(repo, "check", "--since", "mian")
    assert "no commit named" in refusal(repo, "check", "--since=--output=x")
    assert "needs --staged" in refusal(repo, "check", "--max-increase", "5")
    repo.git("checkout", "-q", "--orphan", "apart")
    repo.commit({"other": "x"})
    assert "no commit in common" in refusal(repo, "check", "--since", "main")


def test_a_plain_folder_has_nothing_to_compare(repo, tmp_path):
    (tmp_path / "plain").mkdir()
    assert "not a git repository" in refusal(repo, "check", "--staged", tmp_path / "plain")


@pytest.mark.parametrize(
    ("damage", "way_out"),
    [
        (lambda text: text[:-40], "agentdiet baseline"),
        (lambda text: f"<<<<<<< HEAD\n{text}", "agentdiet baseline"),
        (lambda text: "", "agentdiet baseline"),
        (lambda text: "[]", "agentdiet baseline"),
        (lambda text: text.replace('"size": 0', '"size": "0"'), "agentdiet baseline"),
        (lambda text: text.replace('"warning"', '"grave"'), "agentdiet baseline"),
        (lambda text: text.replace('"totals"', '"other"'), "agentdiet baseline"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "upgrade agentdiet"),
    ],
)
def test_a_damaged_or_newer_baseline(repo, damage, way_out):
    repo.commit({"AGENTS.md": FAULT})
    repo.write({baseline.FILE: damage(baseline.dumps(check(project_of({"AGENTS.md": FAULT}))))})
    said = refusal(repo, "check")
    assert baseline.FILE in said
    assert way_out in said
    assert repo.run("baseline").returncode == 0
    assert repo.findings() == []


@pytest.mark.parametrize("output", ["text", "json", "sarif", "markdown", "github"])
def test_a_crash_in_one_rule_fails_the_run_and_the_others_report(repo, monkeypatch, capsys, output):
    rule = RULES["size-limit/cut"]
    replace_rule(monkeypatch, rule._replace(check=lambda project: 1 / 0))
    repo.commit({"AGENTS.md": FAULT})
    assert main(["check", str(repo.root), "--format", output, "--no-cache"]) == 2
    said = capsys.readouterr()
    assert "docs/gone.md" in said.out
    assert "rule size-limit/cut crashed" in said.err


def test_a_finding_that_becomes_more_severe_is_worse():
    result = check(project_of({"AGENTS.md": FAULT}))
    then = as_before("then", result)
    milder = then._replace(findings=[k._replace(severity=Severity.INFO) for k in then.findings])
    assert compare(result, milder).findings == result.findings


@pytest.mark.parametrize("config", [{}, {"pyproject.toml": "[tool.agentdiet]\nversion = 1\n"}])
def test_the_suppression_that_the_hook_prints_works_and_hides_no_other_fault(repo, config):
    repo.commit({"AGENTS.md": FAULT + "\nAnd [more](more.md).\n"} | config)
    advice = repo.run("hook").stdout.partition("suppress it in ")[2].split("\n")
    path = advice[0].partition(",")[0]
    repo.write({path: config.get(path, "") + "\n".join(advice[1:5])})
    assert path == next(iter(config), ".agentdiet.toml")
    (left,) = repo.findings()
    assert "more.md" in left["message"]


@pytest.mark.parametrize(
    "flags", [[], ["--fail-on=info"], ["--fail-on=error"], ["--max-increase=3"]]
)
def test_the_hooks_shorter_way_gives_the_verdict_of_check(repo, monkeypatch, flags):
    unused = {".agentdiet.toml": '[[suppress]]\nrule = "stale-reference"\ntext = "spare"\n'}
    repo.commit({"AGENTS.md": "Hello.\n"})
    monkeypatch.chdir(repo.root)
    verdicts = set()
    steps = [{"a": "a"}, {"AGENTS.md": FAULT + FILLER}, {"b": "b"}, unused, {"c": "c"}]
    for files in [*steps, {"CLAUDE.md": "-> nowhere.md"}, {"d": "d"}]:
        repo.stage(files)
        wanted = main(["check", "--staged", "--no-cache", *flags])
        with monkeypatch.context() as inside:
            inside.setenv("GIT_INDEX_FILE", ".git/index")
            assert main(["hook", "--no-cache", *flags]) == wanted, files
        verdicts.add(wanted)
        repo.commit()
    assert verdicts == {0, 1}
