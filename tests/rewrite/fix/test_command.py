"""`agentdiet fix` on real work trees."""

import codecs
import json
import os
import subprocess
from collections import Counter

import pytest

from tools import check_fixes
from tools.check_fixes import agentdiet

RULES = (
    "- Store every time in UTC, and convert it only for display.\n"
    "- Add a regression test with each bug fix, before changing the code.\n"
    "- Never edit a database migration that has already been merged.\n"
)
COPY = {"AGENTS.md": RULES, "CLAUDE.md": f"@AGENTS.md\n\n{RULES}"}
ALWAYS = "---\nalwaysApply: true\n---\n"
STEPS = "".join(f"{n}. Check harbour {n}, and then report to the office.\n" for n in range(1, 60))


def test_the_preview_is_a_diff_with_a_summary_and_changes_nothing(repo):
    repo.commit(COPY)
    done = repo.run("fix")
    assert done.returncode == 0
    assert done.stdout.startswith("diff --git a/CLAUDE.md b/CLAUDE.md\n")
    assert "claude-code" in done.stderr
    assert "Add `--write`" in done.stderr
    assert repo.git("status", "--porcelain") == ""
    assert repo.run("--fix", "--write").stdout == ""
    assert (repo.root / "CLAUDE.md").read_text() == "@AGENTS.md\n"


def test_the_report_names_the_safe_fixes(repo):
    repo.commit(COPY)
    fixes = json.loads(agentdiet("report", repo.root, "--json")[0])["fixes"]
    assert fixes["count"] == 1
    assert f"1 safe fix saves {fixes['saving']} tokens a turn" in agentdiet("report", repo.root)[0]
    assert fixes["saving"] > 30


@pytest.mark.parametrize(
    ("mark", "encoding", "newline"),
    [
        (b"", "utf-8", "\r\n"),
        (b"", "utf-8", "\r"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (b"", "cp1252", "\n"),
    ],
)
def test_every_byte_outside_the_edit_is_kept(repo, mark, encoding, newline):
    def saved(text):
        return mark + text.replace("\n", newline).encode(encoding)

    repo.commit({"AGENTS.md": saved(f"Café  \n\n{RULES}{RULES}\nVoilà")})
    assert list(check_fixes.faults(repo.root, [], Counter())) == []
    assert (repo.root / "AGENTS.md").read_bytes() == saved(f"Café  \n\n{RULES}\nVoilà")


@pytest.mark.parametrize("name", ["a b", "größe", 'say "hi"'][: 2 if os.name == "nt" else 3])
def test_a_rename_with_an_awkward_name_and_an_edit_applies(repo, name):
    old = f".cursor/rules/{name}.md"
    repo.commit({old: "---\npaths: ['*.py']\n---\nBe brief.", "a.py": ""})
    assert list(check_fixes.faults(repo.root, [], Counter())) == []
    assert os.listdir(repo.root / ".cursor/rules") == [f"{name}.mdc"]


def test_a_rename_that_git_proves_is_followed(repo):
    repo.commit({"AGENTS.md": "The entry point is `src/main.py`.\n", "src/main.py": "start()\n"})
    repo.commit({"src/main.py": None, "src/app.py": "start()\n"})
    assert list(check_fixes.faults(repo.root, [], Counter())) == []
    assert (repo.root / "AGENTS.md").read_text() == "The entry point is `src/app.py`.\n"


def test_a_symlink_stays_and_its_target_is_edited(repo):
    repo.commit({"docs/ai.md": RULES * 2, "CLAUDE.md": "-> docs/ai.md"})
    agentdiet("fix", repo.root, "--write")
    assert (repo.root / "CLAUDE.md").is_symlink()
    assert (repo.root / "docs/ai.md").read_text() == RULES


def test_moves_wait_for_the_flag_or_to_be_selected(repo):
    repo.commit({"CLAUDE.md": f"# Ferry\n\nBe brief.\n\n## Releasing\n\n{STEPS}"})
    patch, summary = agentdiet("fix", repo.root)
    assert patch == ""
    assert "`--move` also tries to move 1 section" in summary
    patch, _ = agentdiet("fix", repo.root, "--move")
    assert "+++ b/docs/agents/releasing.md" in patch
    assert agentdiet("fix", repo.root, "--select", "oversized-section")[0] == patch


def test_select_and_paths_narrow_it(repo):
    repo.commit(COPY | {".cursor/rules/a.md": f"{ALWAYS}Be brief.\n"})
    assert agentdiet("fix", repo.root)[0].count("diff --git") == 2
    renaming = agentdiet("fix", repo.root, "--select", "misconfigured")[0]
    assert "CLAUDE.md" not in renaming
    assert agentdiet("fix", repo.root / ".cursor")[0] == renaming != ""


def test_the_summary_says_who_would_lose_what_and_what_unlocks_it(repo):
    repo.commit({"AGENTS.md": RULES, ".cursorrules": f"{RULES}\n## Style\n\nBe brief.\n"})
    _, summary = agentdiet("fix", repo.root)
    assert "Zed would lose" in summary
    assert "`--agents codex,cursor`" in summary


@pytest.mark.parametrize(("there", "cause"), [(True, "already exists"), (False, "ignored by git")])
def test_what_only_this_clone_ignores_is_respected(repo, there, cause):
    repo.commit({".cursor/rules/a.md": f"{ALWAYS}Be brief.\n"})
    repo.write({".git/info/exclude": "*.mdc\n"} | ({".cursor/rules/a.mdc": "x"} if there else {}))
    patch, summary = agentdiet("fix", repo.root)
    assert patch == ""
    assert cause in summary


def test_a_hard_link_is_not_broken(repo):
    repo.commit(COPY)
    os.link(repo.root / "CLAUDE.md", repo.root.parent / "elsewhere.md")
    assert "hard links" in agentdiet("fix", repo.root, "--write")[1]
    assert repo.git("status", "--porcelain") == ""


def test_a_plain_folder_can_be_fixed(tmp_path):
    for name, text in COPY.items():
        (tmp_path / name).write_text(text)
    agentdiet("fix", tmp_path, "--write")
    assert (tmp_path / "CLAUDE.md").read_text() == "@AGENTS.md\n"


def test_lines_are_cited_as_the_user_will_find_them(repo):
    """The header is mended first, and the copies can only go after that."""
    rule = f"---\nalwaysApply: true\n---\n## Rules\n\n{RULES}"
    claude = f"@AGENTS.md\n\n## Rules\n\n{RULES}\n## Ours\n\nBe brief.\n"
    repo.commit(
        {"AGENTS.md": f"## Rules\n\n{RULES}", "CLAUDE.md": claude, ".cursor/rules/a.md": rule}
    )
    assert ".cursor/rules/a.md:6: Remove what AGENTS.md" in repo.run("fix").stderr


ADDRESS = "postgres://ferry:k7Qm2Zx9@localhost/ferry"
DATABASE = f"## Database\n\nConnect to `{ADDRESS}`.\n"


@pytest.mark.parametrize("command", ["fix", "unify"])
def test_a_sample_password_stays_where_it_is_and_is_never_shown(repo, command):
    shared = f"## Rules\n\n{RULES}"
    repo.commit({"AGENTS.md": shared, "CLAUDE.md": f"{shared}\n{DATABASE}"})
    preview = repo.run(command)
    assert preview.stdout.startswith("# A password is shown as stars")
    assert "k7Qm2Zx9" not in preview.stdout + preview.stderr
    assert repo.run(command, "--write").returncode == 0
    assert (repo.root / "CLAUDE.md").read_text() == f"@AGENTS.md\n\n{DATABASE}"
    assert (repo.root / "AGENTS.md").read_text() == shared


def test_a_merge_keeps_the_password_of_the_file_that_gains_text(repo):
    repo.commit({"AGENTS.md": DATABASE, "CLAUDE.md": f"## Rules\n\n{RULES}"})
    assert repo.run("unify", "--write").returncode == 0
    assert (repo.root / "AGENTS.md").read_text() == f"{DATABASE}\n## Rules\n\n{RULES}"


def test_text_with_a_password_is_neither_removed_as_a_copy_nor_moved(repo):
    other = DATABASE.replace("k7Qm2Zx9", "p3Lw8Vb4")  # with stars, the two look the same
    repo.commit({"AGENTS.md": DATABASE + RULES, "CLAUDE.md": f"@AGENTS.md\n\n{other}{RULES}"})
    for command in (["fix"], ["move", "AGENTS.md#Database"]):
        assert "may have a password in that text" in repo.run(*command, "--write").stderr
    assert repo.git("status", "--porcelain") == ""


def test_a_link_with_a_password_is_not_copied_along_with_moved_text(repo):
    text = f"## Data\n\nSee [it][db].\n\n## Rest\n\nUse [it][db].\n\n[db]: {ADDRESS}\n"
    repo.commit({"AGENTS.md": text})
    assert "may have a password" in repo.run("move", "AGENTS.md#Data").stderr


def test_a_merge_never_writes_the_stars_that_stand_for_a_password(repo):
    steps = f"## Database\n\nWith `{ADDRESS}`, do this:\n\n- Migrate first.\n"
    repo.commit({"AGENTS.md": "Be brief.\n", "CLAUDE.md": f"## Rules\n\n{RULES}\n{steps}"})
    assert repo.run("unify", "--write").returncode == 0
    assert (repo.root / "CLAUDE.md").read_text() == f"@AGENTS.md\n\n{steps}"
    assert "*" not in (repo.root / "AGENTS.md").read_text()
    linked = f"## Data\n\nSee [it][db].\n\n[db]: {ADDRESS}\n"
    repo.commit({"CLAUDE.md": linked})
    assert repo.run("unify", "--write").returncode == 0
    assert linked in (repo.root / "CLAUDE.md").read_text()
    assert "*" not in (repo.root / "AGENTS.md").read_text()


STATUS = "https://ci.ferry.io/status?token=k7Qm2Zx9"
WATCH = f"Watch [the build][ci] after each migration.\n\n[ci]: {STATUS}\n"
OTHER_WATCH = WATCH.replace("k7Qm2Zx9", "p3Lw8Vb4")


def test_a_heading_with_a_password_is_not_copied_over_moved_text(repo):
    repo.commit({"AGENTS.md": f"# Ferry\n\n## On {STATUS}  \n\nTake care.\n\n### Rules\n\n{RULES}"})
    assert "may have a password" in repo.run("move", "AGENTS.md#Rules", "--write").stderr
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("flags", [[], ["--agents", "codex"]])
def test_a_merge_never_gives_a_link_another_password(repo, flags):
    own = WATCH.replace("after each migration", "on Mondays")
    repo.commit({"AGENTS.md": own, "CLAUDE.md": f"{RULES}\n{OTHER_WATCH}"})
    assert repo.run("unify", "--write", *flags).returncode == 0
    assert OTHER_WATCH in (repo.root / "CLAUDE.md").read_text()
    assert "after each migration" not in (repo.root / "AGENTS.md").read_text()


@pytest.mark.parametrize(("left", "status"), [(WATCH, 0), (OTHER_WATCH, 1)])
def test_a_text_stands_for_another_only_with_the_same_password(repo, left, status):
    repo.commit({"AGENTS.md": left, "CLAUDE.md": f"@AGENTS.md\n\n{WATCH}"})
    repo.write({"CLAUDE.md": "@AGENTS.md\n"})
    done = repo.run("diff", "--fail-on-loss")
    assert done.returncode == status
    assert "k7Qm2Zx9" not in done.stdout + done.stderr


def test_a_file_with_a_password_in_its_header_is_not_deleted(repo, tmp_path):
    rule = ".cursor/rules/a.mdc"
    header = f"---\ndescription: For {STATUS}\nalwaysApply: true\n---\n"
    repo.commit({"AGENTS.md": "Be brief.\n", rule: header + RULES})
    plan = tmp_path / "plan.toml"
    plan.write_text(f'version = 1\n[[step]]\ntext = "{rule}"\naction = "merge"\nto = "AGENTS.md"\n')
    assert "may have a password" in repo.run("slim", "--apply", plan, "--write").stderr
    assert repo.git("status", "--porcelain") == ""


def test_git_refuses_a_patch_whose_only_stars_are_in_new_lines(repo):
    repo.commit({"AGENTS.md": f"## Rules\n\n{RULES}\n## Rest\n\nBe brief.\n"})
    patch = repo.run("move", "AGENTS.md#Rules", "--when", f"Before you call {STATUS}").stdout
    assert "token=****" in patch
    done = subprocess.run(["git", "apply"], input=patch.encode(), cwd=repo.root, check=False)
    assert done.returncode != 0
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("flags", [[], ["--agents", "codex"]])
@pytest.mark.parametrize("target", ["https://ferry.io/guide#setup", "gone.md#a", "mdc:gone.md#a"])
def test_a_merge_keeps_a_link_to_a_heading_outside_the_repository(repo, target, flags):
    line = f"Read [the guide]({target}) first.\n"
    repo.commit({"AGENTS.md": "Be brief.\n", "CLAUDE.md": line})
    assert repo.run("unify", "--write", *flags).returncode == 0
    assert line in (repo.root / "AGENTS.md").read_text()
