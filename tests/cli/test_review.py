"""`agentdiet review --submit`, and what the other commands then do."""

import json

import pytest

from agentdiet.review.stored import FILE
from tests.review.samples import FILES, lines, reviewed


def submit(repo, text):
    return repo.run("review", "--submit", "-", given=text)


def test_each_answer_is_ruled_on_and_the_accepted_are_stored(repo):
    repo.commit(FILES)
    assert (submit(repo, lines({"line": 1})).returncode, repo.git("status", "-s")) == (1, "")
    done = submit(repo, lines({"line": 1}, {}))
    assert done.returncode == 1
    assert done.stdout.startswith("1: rejected: `words` do not start on line 1")
    assert '2: accepted: "AGENTS.md":3 false' in done.stdout
    assert repo.git("status", "-s") == f"?? {FILE}"
    assert [found["rule"] for found in repo.findings()] == ["review/false"]
    first = (repo.root / FILE).read_bytes()
    assert submit(repo, lines()).returncode == 0
    assert repo.run("check", "--out", FILE).returncode == 2
    assert (repo.root / FILE).read_bytes() == first


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_answers_as_a_shell_on_windows_saves_them(repo, tmp_path, encoding):
    repo.commit(FILES)
    (tmp_path / "answers").write_bytes(lines().replace("\n", "\r\n").encode(encoding))
    assert repo.run("review", "--submit", tmp_path / "answers").returncode == 0
    assert len(repo.findings()) == 1


def test_a_review_that_git_ignores_counts_and_grows(repo):
    repo.commit(FILES | {".gitignore": "*.json\n"})
    assert "git add -f" in submit(repo, lines()).stderr
    assert submit(repo, lines({"words": "server", "replacement": None})).returncode == 0
    assert len(repo.findings()) == 2


def test_a_symlink_is_not_written_through(repo):
    repo.commit(FILES | {"other.json": reviewed(FILES)[FILE], FILE: "-> other.json"})
    assert submit(repo, lines({"reason": "Other."})).returncode == 2
    assert repo.git("status", "-s") == ""


def test_a_damaged_review_is_named_and_kept(repo):
    repo.commit(FILES | {FILE: '{"version": 1,'})
    assert f"{FILE} was not read" in repo.run("check").stderr
    done = submit(repo, lines())
    assert (done.returncode, FILE in done.stderr, repo.git("status", "-s")) == (2, True, "")


@pytest.mark.parametrize("review", [reviewed(FILES)[FILE], "{"])
def test_it_never_stops_a_commit(repo, review):
    repo.commit(FILES | {".agentdiet.toml": '[rules]\nreview = "error"\n'})
    repo.stage({FILE: review})
    in_commit = {"GIT_INDEX_FILE": ".git/index"}
    assert repo.run("hook", "--fail-on", "info", env=in_commit).returncode == 0
    assert repo.run("hook").returncode == 0
    assert repo.run("check", "--staged").returncode == 0


def test_a_name_that_only_the_review_has_is_still_gone(repo):
    files = {"AGENTS.md": "# App\n\nCall `load_settings()` for port 3000.\n"}
    repo.commit(FILES | files | {"src/a.py": "def load_settings(): ...\n"})
    repo.commit(reviewed(FILES | files, {"reason": "See load_settings."}) | {"src/a.py": ""})
    assert {found["rule"] for found in repo.findings()} == {
        "review/false",
        "stale-reference/symbol",
    }


def test_every_format_has_the_judgement_and_its_evidence_as_text(repo):
    reason = "No. <img src=x> [a](http://b.example) @team {0} \u202e ##[error]"
    repo.commit(reviewed(FILES, {"reason": reason}))
    forms = ("text", "json", "sarif", "github", "gitlab", "markdown")
    shown = {form: repo.run("check", "--format", form).stdout for form in forms}
    shown |= {form: repo.run("--format", form).stdout for form in ("html", "pr-comment")}
    shown["report"] = repo.run().stdout
    for form, text in shown.items():
        assert "A reader judged this false" in text, form
        assert "PORT = 4100" in text, form
        assert "\u202e" not in text, form
    assert "<img src=x>" not in shown["html"]
    for form in ("markdown", "pr-comment"):
        assert not any(part in shown[form] for part in (" <img", "[a](", "@team"))
    (result,) = json.loads(shown["sarif"])["runs"][0]["results"]
    assert "fixes" not in result
    assert "\\[a\\]" in result["message"]["text"]


@pytest.mark.parametrize(
    "arguments", [["check"], [], ["--format", "html"], ["--format", "markdown"]]
)
def test_a_clean_result_says_what_it_covers(repo, arguments):
    repo.commit(FILES)
    assert "Names, paths, commands and versions were checked" in repo.run(*arguments).stdout
    assert "were checked" not in repo.run(*arguments, "--select", "budget").stdout


@pytest.mark.parametrize("verdict", ["false", "incomplete"])
def test_only_fix_select_review_makes_a_replacement(repo, verdict):
    repo.commit(reviewed(FILES, {"verdict": verdict}))
    for arguments in (["fix"], ["fix", "--move"], ["slim"]):
        assert repo.run(*arguments, "--write").returncode == 0
    preview = repo.run("fix", "--select", "review")
    assert "\n+The server listens on port 4100 by default." in preview.stdout
    assert "The default is 4100." in preview.stderr
    assert "see src/server.py:2: evidence confirmed: this says `PORT = 4100`" in preview.stderr
    assert repo.git("status", "-s") == ""
    assert repo.run("fix", "--select", "review", "--write").returncode == 0
    assert (repo.root / "AGENTS.md").read_text() == FILES["AGENTS.md"].replace("3000", "4100")
    assert repo.findings() == []


def test_the_agent_hook_asks_once_about_the_lines_that_were_written(repo):
    def end_turn(*flags, **event):
        given = json.dumps({"session_id": "one"} | event)
        return json.loads(repo.run("agent-hook", "codex", *flags, given=given).stdout)

    repo.commit(FILES)
    repo.write(reviewed(FILES))
    assert end_turn("--review") == {}
    repo.write({"AGENTS.md": FILES["AGENTS.md"] + "\nOne.\nTwo.\n", "@a/AGENTS.md": "Three.\n"})
    assert end_turn() == {}
    asked = end_turn("--review")["reason"]
    assert '"\\u0040a/AGENTS.md" 1; "AGENTS.md" 5-6.' in asked
    repo.write({"AGENTS.md": FILES["AGENTS.md"] + "\nOne, corrected.\nTwo.\n"})
    assert end_turn("--review", stop_hook_active=True) == end_turn("--review") == {}
    repo.write({"@a/AGENTS.md": "Four.\nThree.\n"})
    assert ': "\\u0040a/AGENTS.md" 1.' in end_turn("--review")["reason"]


def test_a_correction_is_made_although_the_right_text_is_a_duplicate(repo):
    right = " ".join(f"Service {n} listens on port {4100 + n} by default." for n in range(40))
    files = FILES | {"AGENTS.md": f"{right}\n", "CLAUDE.md": "@AGENTS.md\n\nport 3000\n"}
    repo.commit(reviewed(files, {"path": "CLAUDE.md", "replacement": right}))
    assert repo.run("fix", "--select", "review", "--write").returncode == 0
    assert [found["rule"] for found in repo.findings()] == ["duplicate/across-files"]
