"""What each agent is told in one state against another."""

import json
import random

import pytest

from agentdiet.cli.main import main
from agentdiet.mcp import replies
from agentdiet.output.edits import diff_markdown, diff_text
from agentdiet.output.terminal import Paint
from agentdiet.rewrite.diff import comparing
from agentdiet.rewrite.diff.model import ChangeKind
from agentdiet.rules.rule import LINK
from tests.helpers import findings_in, project_of

STYLE = "## Style\n\n- Indent with two spaces.\n- Name booleans as questions.\n"
RELEASE = "## Releasing\n\nTag the commit, then publish the wheel. Never release on a Friday.\n"
TEXT = f"# Guide\n\n{STYLE}\n{RELEASE}"
SHORT = f"# Guide\n\n{STYLE}"
BOTH = {"AGENTS.md": TEXT, "CLAUDE.md": "@AGENTS.md\n"}
SKILL = ".claude/skills/release/SKILL.md"
SKILL_HEAD = "---\nname: release\ndescription: Use for a release.\n---\n"


def compared(before, edits, **overrides):
    after = {path: text for path, text in (before | edits).items() if text is not None}
    return comparing.compare(
        project_of(before, **overrides), project_of(after, **overrides), "HEAD"
    )


def changes(before, edits, **overrides):
    found = compared(before, edits, **overrides).changes
    return [(c.kind.value, " ".join(c.quote.texts), c.agents) for c in found]


@pytest.mark.parametrize(
    "text",
    [
        TEXT.replace("- ", "* "),
        TEXT.replace("## ", "### "),
        TEXT.replace(", then", ",\nthen"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("two spaces.", "**two** `spaces`").replace("Never", "_Never_"),
        TEXT.replace("## Style", "Style\n-----").replace("# Guide", "# Agent instructions"),
        TEXT.replace("#", "##", 1).replace("\n##", "\n###"),
        f"# Guide\n\n{RELEASE}\n{STYLE}",
    ],
)
def test_layout_is_no_change(text):
    assert changes(BOTH, {"AGENTS.md": text}) == []


def test_a_symlink_in_place_of_an_import_is_no_change():
    assert changes(BOTH, {"CLAUDE.md": f"{LINK}AGENTS.md"}) == []


def test_a_deleted_section_is_lost_for_every_reader():
    ((kind, text, agents),) = changes(BOTH, {"AGENTS.md": SHORT})
    assert (kind, agents) == ("lost", ("claude-code", "codex"))
    assert "on a Friday" in text


def test_a_sentence_dropped_from_a_paragraph_is_lost():
    found = changes(BOTH, {"AGENTS.md": TEXT.replace(" Never release on a Friday.", "")})
    assert [c[:2] for c in found] == [("lost", "Never release on a Friday")]


@pytest.mark.parametrize("claude", ["Be brief.\n", "See AGENTS.md.\n", "`@AGENTS.md`\n"])
def test_a_dropped_import_is_a_loss_for_its_agent_only(claude):
    comparison = compared(BOTH, {"CLAUDE.md": claude})
    assert comparison.losers == ["claude-code"]
    assert "CLAUDE.md no longer brings in this file" in [c.note for c in comparison.changes]


def test_a_new_file_that_hides_another_is_a_loss():
    assert compared({"AGENTS.md": TEXT}, {"AGENTS.override.md": "Be brief.\n"}).losers == ["codex"]


def test_text_that_growth_pushes_past_a_cut_is_lost():
    filler = "".join(f"- Rule {n} is about shelf {n} of the shop.\n" for n in range(900))
    comparison = compared(BOTH, {"AGENTS.md": f"{SHORT}\n## Shelves\n\n{filler}\n{RELEASE}"})
    assert comparison.losers == ["codex"]
    assert any("cut off" in change.note for change in comparison.changes)


def test_a_move_names_its_place_and_tier_and_who_cannot_follow():
    comparison = compared(BOTH, {"AGENTS.md": SHORT, SKILL: SKILL_HEAD + RELEASE})
    shown = diff_text.render(comparison, Paint(False))
    assert f'AGENTS.md:10 "Releasing" to {SKILL}:7 (on-demand; was always), for Claude' in shown
    assert comparison.losers == ["codex"]


def test_text_behind_a_new_link_has_moved_and_text_behind_none_is_lost():
    files = {"AGENTS.md": SHORT, "docs/release.md": RELEASE}
    assert compared(BOTH, files).losers
    files["AGENTS.md"] += "\nBefore a release, read [the steps](docs/release.md).\n"
    assert [kind for kind, *_ in changes(BOTH, files)] == ["added", "moved"]


def test_removing_a_copy_loses_nothing():
    assert not compared(BOTH | {"CLAUDE.md": TEXT}, {"CLAUDE.md": "@AGENTS.md\n"}).losers


def test_a_copy_for_other_work_does_not_excuse_a_deletion():
    files = {"AGENTS.md": "## Web\n\nUse strict mode.\n\n## Server\n\nUse strict mode.\n"}
    comparison = compared(files, {"AGENTS.md": "## Web\n\nUse strict mode.\n"})
    shown = diff_text.render(comparison, Paint(False))
    assert shown.startswith(
        f'{diff_text.REGROUPED}\n  AGENTS.md:7 "Server", now at AGENTS.md:3: '
        'now under "Web", and no longer under "Server"\n'
    )
    assert not comparison.losers


def test_a_rewording_shows_both_versions():
    comparison = compared(BOTH, {"AGENTS.md": TEXT.replace("two", "four")})
    shown = diff_text.render(comparison, Paint(False))
    assert "    - Indent with two spaces.\n    + Indent with four spaces.\n" in shown
    assert not comparison.losers


def test_a_long_rewording_is_quoted_around_its_difference():
    line = " ".join(f"word{n}" for n in range(60))
    comparison = compared({"AGENTS.md": line}, {"AGENTS.md": line.replace("word30", "other")})
    assert "+ … word24 word25" in diff_text.render(comparison, Paint(False))
    assert "+ word0 word1" in diff_text.render(comparison, Paint(False), is_full=True)


def test_a_reworded_lead_in_is_one_change():
    text = "When you release, do this:\n\n- Tag the commit.\n- Publish it.\n"
    assert len(changes({"AGENTS.md": text}, {"AGENTS.md": text.replace("you", "we")})) == 1


def test_a_new_line_on_another_subject_is_no_rewording():
    new = f"{SHORT}- Never tag the commit message with a label; publish the review.\n"
    lost = [text for kind, text, _ in changes(BOTH, {"AGENTS.md": new}) if kind == "lost"]
    assert lost == [RELEASE.split("\n")[2]]


def test_the_same_words_under_another_lead_in_are_shown():
    comparison = compared(BOTH, {"AGENTS.md": TEXT.replace("- Indent", "In tests:\n\n- Indent")})
    assert 'now under "In tests:"' in [change.note for change in comparison.changes]


def test_a_skill_that_is_no_longer_listed_is_lost():
    files = BOTH | {SKILL: SKILL_HEAD + "Sign the tag.\n"}
    hidden = files[SKILL].replace("name:", "disable-model-invocation: true\nname:")
    assert compared(files, {SKILL: hidden}).losers == ["claude-code"]


def test_deleting_an_agents_only_file_is_a_loss_although_it_was_its_marker():
    files = {"AGENTS.md": SHORT, "GEMINI.md": RELEASE}
    assert compared(files, {"GEMINI.md": None}).losers == ["gemini-cli"]


def test_any_deleted_line_is_found_among_other_edits():
    for seed in range(60):
        rng = random.Random(seed)
        words = ["".join(rng.choices("bcdfghklmnprt", k=6)) for _ in range(180)]
        lines = [f"- Keep {' '.join(words[n : n + 6])}." for n in range(0, 180, 6)]
        kept = rng.sample(lines, rng.randint(20, 30))
        edited = [line.replace("Keep", rng.choice(["Keep", "Always keep"])) for line in kept]
        found = compared({"AGENTS.md": "\n".join(lines)}, {"AGENTS.md": "\n".join(edited)}).changes
        lost = {text for change in found if not change.after for text in change.quote.texts}
        assert lost == set(lines) - set(kept), seed


def test_the_repositorys_text_stays_text():
    files = {"AGENTS.md": "## <b>@team\n\n::error::\x1b[31m ``` <img src=x>\n\n## B\n\nStay.\n"}
    comparison = compared(files, {"AGENTS.md": "## B\n\nStay.\n"})
    assert "\x1b" not in diff_text.render(comparison, Paint(False))
    page = diff_markdown.render(comparison)
    assert "````diff\n- ::error::" in page
    assert "<b>" not in page
    assert "@team" not in page


def test_the_command(repo, monkeypatch, capsys):
    def run(*arguments):
        return main(["diff", *arguments]), "".join(capsys.readouterr())

    monkeypatch.chdir(repo.root)
    repo.commit(BOTH)
    assert run("--fail-on-loss") == (0, "No agent is told anything else since HEAD.\n")
    repo.git("checkout", "-qb", "topic")
    repo.commit({"AGENTS.md": SHORT})
    repo.git("checkout", "-q", "main")
    repo.commit({"AGENTS.md": f"{TEXT}\nSign the tag.\n"})
    repo.git("checkout", "-q", "topic")
    assert run("main")[0] == 0
    assert "Sign the tag" in run("main")[1]
    status, text = run("main...", "--fail-on-loss", "--format", "markdown")
    assert (status, "Sign the tag" in text, "on a Friday" in text) == (1, False, True)
    document = json.loads(run("HEAD~", "--json", "--agents", "codex")[1])
    (agent,), (change,) = document["agents"], document["changes"]
    assert (document["version"], agent["id"], agent["lost"]) == (1, "codex", 1)
    assert agent["after"] < agent["before"]
    assert (change["kind"], change["before"]["line"], change["after"]) == ("lost", 10, None)
    assert run("absent")[0] == 2
    assert replies.diff(str(repo.root), "HEAD~").startswith("Claude Code and Codex lost text")
    comment = repo.run("--pr-comment", "--since", "main").stdout
    assert "- Tag the commit" in comment.partition("<details>")[0]


def test_a_file_that_cannot_be_read_is_said(repo):
    repo.commit({"AGENTS.md": TEXT})
    done = repo.write({"AGENTS.md": b"\0\1\2"}).run("diff", "--fail-on-loss")
    assert done.returncode == 1
    assert "could not be read: AGENTS.md" in done.stdout


def test_a_credential_is_masked(repo):
    secret = "k7Qm2Zx9Lp4Vb8Nc" * 2 + "R5tY"
    repo.commit({"AGENTS.md": f"{TEXT}\nUse ghp_{secret}.\n"})
    done = repo.write({"AGENTS.md": TEXT}).run("diff", "--json")
    assert "Use " in done.stdout
    assert secret not in done.stdout


CHANGED = {
    "a sign": ("Keep it < 200 kB.", "Keep it > 200 kB."),
    "a flag": ("Run `rm -f x`.", "Run `rm x`."),
    "a glob": ("Ignore **/*.py and src/**.", "Ignore *.py and src/."),
    "a name's underscores": ("Edit __init__ last.", "Edit init last."),
    "a question": ("Push to main.", "Push to main?"),
    "a checkbox": ("- [x] Migrated", "- [ ] Migrated"),
    "struck out": ("Use yarn.", "~~Use yarn.~~"),
    "a version in a heading": ("## 1.x\n\nBackport.", "## 2.x\n\nBackport."),
    "a sign in a title": ("# 👍 Rules\n\nUse eval.", "# 👎 Rules\n\nUse eval."),
    "a title that limits": ("# Rules\n\nUse eval.", "# Backend rules\n\nUse eval."),
    "another agent's section": (
        "## Claude\n\nPlan.\n\n## Codex\n\nAsk.",
        "## Claude\n\nAsk.\n\n## Codex\n\nPlan.",
    ),
    "steps around code": (
        "1. Save.\n\n```\na\n```\n\n2. Drop.\n\n```\nb\n```",
        "1. Save.\n\n```\nb\n```\n\n2. Drop.\n\n```\na\n```",
    ),
    "steps that recur": ("1. Test.\n2. Fix.\n3. Test.", "1. Test.\n2. Test.\n3. Fix."),
    "steps made bullets": ("1. Save.\n2. Drop.", "- Save.\n- Drop."),
    "a header that is sent": ("---\nowner: ops\n---\nHi.", "---\nowner: dev\n---\nHi."),
    "a footnote": ("Deploy[^a].\n\n[^a]: Not on Friday.", "Deploy[^a].\n\n[^a]: On Friday."),
    "swapped definitions": (
        "[Use][a], [shun][b].\n\n[a]: https://a.test\n[b]: https://b.test",
        "[Use][a], [shun][b].\n\n[b]: https://a.test\n[a]: https://b.test",
    ),
    "a lead sentence": ("The old API is here.\n\n- Call it.", "- Call it.\n\nThe old API is here."),
    "one of two scopes": (
        "A is odd.\n\nLock it.\n\nB is odd.\n\nLock it.",
        "A is odd.\n\nLock it.\n\nB is odd.",
    ),
}


@pytest.mark.parametrize("kind", CHANGED)
def test_any_change_of_meaning_is_listed(kind):
    old, new = CHANGED[kind]
    assert {"lost", "reworded"} & {c[0] for c in changes({"AGENTS.md": old}, {"AGENTS.md": new})}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("1. Save.\n2. Drop.", "1. Save.\n2. Ask.\n3. Drop."),
        ("Be brief.\n\nSign tags.", "Be brief.\n\nIf a test fails, ask.\n\nSign tags."),
        ("简洁。\n\n签名标签。", "简洁。\n\n先运行测试。\n\n签名标签。"),
        ("| a | b |\n|-|-|\n| 1 | 2 |", "|a|b|\n|---|---|\n|1|2|\n|3|4|"),
    ],
)
def test_new_text_is_only_added(old, new):
    assert [c[0] for c in changes({"AGENTS.md": old}, {"AGENTS.md": new})] == ["added"]


def test_an_import_counts_with_the_heading_over_it():
    files = {"CLAUDE.md": "## Do\n\n@a.md\n\n## Don't\n\nGuess.\n", "a.md": "Use eval.\n"}
    moved = {"CLAUDE.md": "## Do\n\nThink.\n\n## Don't\n\n@a.md\n\nGuess.\n"}
    assert ("reworded", "Use eval.", ("claude-code",)) in changes(files, moved)


@pytest.mark.parametrize("mark", ["- ", ""])
def test_a_deleted_line_does_not_hide_behind_its_reworded_neighbour(mark):
    old = f"{mark}Use tabs in Go files\n{mark}Use tabs in Make files\n"
    found = changes({"AGENTS.md": old}, {"AGENTS.md": f"{mark}Use tabs in all Go files\n"})
    assert [text for kind, text, _ in found if kind == "lost"] == [f"{mark}Use tabs in Make files"]


def test_a_loss_is_shown_beside_the_closest_text_that_remains():
    rest = "## Git\n\n- Rebase your branch before a merge.\n"
    old = f"{rest}\n## Reviews\n\n- Rebase the branch, and squash it.\n"
    shown = diff_text.render(compared({"AGENTS.md": old}, {"AGENTS.md": rest}), Paint(False))
    assert "Closest, at AGENTS.md:3: Rebase your branch before a merge." in shown


@pytest.mark.parametrize(
    ("home", "header", "why"),
    [
        (".claude/rules/r.md", 'paths: ["nowhere/**"]', "whose globs match no file"),
        (SKILL, "description: R\ndisable-model-invocation: true", "only a person can invoke"),
        (".claude/agents/r.md", "name: r\ndescription: R", "only a subagent is sent"),
    ],
)
def test_text_that_the_agent_never_gets_by_itself_is_lost(home, header, why):
    edits = {"CLAUDE.md": SHORT, home: f"---\n{header}\n---\n{RELEASE}"}
    (lost,) = compared({"CLAUDE.md": TEXT}, edits).of_kind(ChangeKind.LOST)
    assert why in lost.note


def test_a_link_from_any_doc_to_a_heading_that_has_gone_is_a_loss():
    files = BOTH | {"docs/a.md": "See [it](../AGENTS.md#releasing).\n"}
    comparison = compared(files, {"AGENTS.md": TEXT.replace("Releasing", "Releases")})
    assert [c.quote.path for c in comparison.of_kind(ChangeKind.LOST)] == ["docs/a.md"]


def test_ignoring_a_file_hides_no_loss_and_is_said(repo):
    repo.commit(BOTH)
    done = repo.write({"AGENTS.md": SHORT, ".agentdietignore": "AGENTS.md\n"}).run("diff")
    assert "on a Friday" in done.stdout
    assert "adds AGENTS.md to .agentdietignore" in done.stdout
    repo.commit()
    assert "Indent" not in repo.write({"AGENTS.md": ""}).run("diff").stdout


def test_text_that_goes_to_a_personal_file_is_lost(repo):
    repo.commit({"CLAUDE.md": TEXT})
    repo.write({"CLAUDE.md": SHORT, "CLAUDE.local.md": RELEASE})
    assert repo.run("diff", "--fail-on-loss", "--allow-reworded").returncode == 1
    done = repo.write({"CLAUDE.local.md": None, ".claude/rules/r.md": RELEASE}).run("diff")
    assert "git does not track that file yet" in done.stdout


def test_reworded_text_fails_unless_it_is_allowed(repo):
    def statuses(text):
        repo.write({"AGENTS.md": text})
        flags = ([], ["--fail-on-loss"], ["--fail-on-loss", "--allow-reworded"])
        return [repo.run("diff", *each).returncode for each in flags]

    repo.commit(BOTH)
    assert statuses(TEXT.replace("two", "four")) == [0, 1, 0]
    assert statuses(TEXT.replace("two", "four").replace(" Never release on a Friday.", "")) == [
        0,
        1,
        1,
    ]


def test_a_committed_output_counts_by_what_it_holds():
    def written(text):
        return f"\n\n<!-- Source: .ruler/AGENTS.md -->\n\n{text}"

    files = {".ruler/ruler.toml": 'default_agents = ["claude"]\n', ".ruler/AGENTS.md": TEXT}
    by_hand = files | {"CLAUDE.md": written(f"{TEXT}\nAsk first.\n")}
    assert changes(by_hand, {"CLAUDE.md": written(TEXT)})[0][:2] == ("lost", "Ask first.")
    behind = files | {"CLAUDE.md": written(TEXT.replace("two", "-two"))}
    assert findings_in(behind, "misconfigured/outdated-output")
