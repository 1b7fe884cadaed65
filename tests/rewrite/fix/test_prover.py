"""What the prover lets through and what it stops, whichever rule proposed it."""

import pytest

from agentdiet.engine.check import check
from agentdiet.findings import Edit, Finding, Fix, Place
from agentdiet.rewrite.fix import planner, trial
from agentdiet.rewrite.proof.harms import Proof
from tests.helpers import project_of

RULES = (
    "- Store every time in UTC, and convert it only for display.\n"
    "- Add a regression test with each bug fix, before changing the code.\n"
    "- Never edit a database migration that has already been merged.\n"
)
ALWAYS = "---\nalwaysApply: true\n---\n"
KEY = "ghp_" + "q4Wn8Yt1Hd6Ks3Fe" * 2 + "Z7uB"
SKILL = "---\nname: tides\ndescription: {}\n---\nRead the tide table.\n"


def planned(files, moves=False, **overrides):
    return planner.plan_all(project_of(files, **overrides), moves)


def proposed(files, proposal, **overrides):
    finding = Finding(Place(next(iter(files))), "", "", "", fix=proposal, rule="duplicate/made-up")
    return planner.alone(project_of(files, **overrides), finding)


def reason(plan):
    assert plan.changes == {}
    (skipped,) = plan.skipped
    return skipped.reason


@pytest.mark.parametrize(
    ("files", "changes"),
    [
        pytest.param(
            {".cursor/rules/a.md": f"{ALWAYS}Be brief.\n"},
            {".cursor/rules/a.md": None, ".cursor/rules/a.mdc": f"{ALWAYS}Be brief.\n"},
            id="suffix",
        ),
        pytest.param(
            {".cursor/rules/a.md": "---\npaths: ['*.py']\n---\nBe brief.\n", "a.py": ""},
            {
                ".cursor/rules/a.md": None,
                ".cursor/rules/a.mdc": "---\nglobs: *.py\n---\nBe brief.\n",
            },
            id="suffix and header, with the globs unquoted",
        ),
        pytest.param(
            {".claude/skills/tides/skill.md": SKILL.format("Tides")},
            {
                ".claude/skills/tides/skill.md": None,
                ".claude/skills/tides/SKILL.md": SKILL.format("Tides"),
            },
            id="letter case",
        ),
        pytest.param(
            {".claude/rules/a.md": "---\nglobs: '*.py'\n---\nBe brief.\n", "a.py": ""},
            {".claude/rules/a.md": '---\npaths: ["*.py"]\n---\nBe brief.\n'},
            id="scope key",
        ),
        pytest.param(
            {".claude/rules/a.md": '\n---\npaths: ["*.py"]\n---\nBe brief.\n', "a.py": ""},
            {".claude/rules/a.md": '---\npaths: ["*.py"]\n---\nBe brief.\n'},
            id="header below line 1",
        ),
        pytest.param(
            {"CLAUDE.md": "See AGENTS.md.\n", "AGENTS.md": RULES},
            {"CLAUDE.md": "See AGENTS.md.\n\n@AGENTS.md\n"},
            id="mention",
        ),
        pytest.param(
            {".claude/skills/tides/SKILL.md": SKILL.format("Use for buoy #12 and tides")},
            {".claude/skills/tides/SKILL.md": SKILL.format('"Use for buoy #12 and tides"')},
            id="description",
        ),
        pytest.param(
            {"AGENTS.md": "See [the guide](docs/Guide.md).\n", "docs/guide.md": ""},
            {"AGENTS.md": "See [the guide](docs/guide.md).\n"},
            id="letter case of a reference",
        ),
        pytest.param(
            {"AGENTS.md": "Be brief.\U000e0068\U000e0069\U000e0021\n"},
            {"AGENTS.md": "Be brief.\n"},
            id="hidden characters",
        ),
    ],
)
def test_each_kind_of_correction_passes(files, changes):
    plan = planned(files)
    assert {path: data and data.decode() for path, data in plan.changes.items()} == changes
    assert planner.plan_all(plan.after).changes == {}


def test_references_follow_a_renamed_file():
    plan = planned(
        {"AGENTS.md": "Obey `.cursor/rules/a.md`.\n", ".cursor/rules/a.md": ALWAYS + "Hi"}
    )
    assert plan.changes["AGENTS.md"] == b"Obey `.cursor/rules/a.mdc`.\n"


def test_a_fix_that_an_earlier_one_uncovers_is_part_of_the_plan():
    plan = planned(
        {
            ".cursor/rules/a.md": ALWAYS
            + "- Be brief in all that you say, and never say it twice.\n" * 2
        }
    )
    assert [found.family for found in plan.applied] == ["misconfigured", "duplicate"]
    assert plan.renames == {".cursor/rules/a.md": ".cursor/rules/a.mdc"}
    assert plan.changes[".cursor/rules/a.mdc"].count(b"Be brief") == 1


def test_a_lost_line_is_named_with_its_agents():
    plan = proposed(
        {"AGENTS.md": RULES}, Fix("", (Edit("AGENTS.md", 0, 60, ""),)), agents=("codex",)
    )
    assert reason(plan).startswith('Codex would lose "- Store every time in UTC')
    assert plan.skipped[0].agents == ("codex",)


def test_an_import_line_carries_all_that_it_brings():
    files = {"CLAUDE.md": "@a.md\n", "a.md": "Be brief.\n"}
    proposal = Fix("", (Edit("CLAUDE.md", 0, 1, ""),), corrects=True)
    assert "of a.md" in reason(proposed(files, proposal, agents=("claude-code",)))


def test_text_pushed_past_an_agents_limit_is_lost():
    files = {"AGENTS.md": RULES, ".codex/config.toml": f"project_doc_max_bytes = {len(RULES)}\n"}
    plan = proposed(files, Fix("", (Edit("AGENTS.md", 0, 0, "- A new first line.\n"),)))
    assert reason(plan).startswith('Codex would lose "- Never edit')


def test_a_new_file_must_not_hide_another():
    plan = proposed({"CLAUDE.md": RULES}, Fix("", new_files=(("AGENTS.md", "Be brief.\n"),)))
    assert {"zed", "opencode"} <= set(plan.skipped[0].agents)


def test_a_weaker_tier_is_a_loss():
    path = ".cursor/rules/a.mdc"
    plan = proposed({path: ALWAYS + RULES}, Fix("", (Edit(path, 17, 21, "false"),)))
    assert "cursor" in plan.skipped[0].agents


def test_the_proof_covers_every_name_of_a_file():
    files = {
        "AGENTS.md": RULES,
        "docs/team.md": ALWAYS + RULES,
        ".cursor/rules/team.mdc": "-> ../../docs/team.md",
    }
    assert list(planned(files, agents=("cursor",)).changes) == ["docs/team.md"]
    plan = planned(
        files | {"GEMINI.md": "-> docs/team.md"}, agents=("codex", "cursor", "gemini-cli")
    )
    assert reason(plan).startswith("Gemini CLI would lose")


def test_no_new_warning_may_appear_even_of_a_rule_that_is_not_selected():
    addition = Fix("", (Edit("AGENTS.md", 0, 0, "- Hi\U000e0068\U000e0069\n"),))
    plan = proposed({"AGENTS.md": RULES}, addition, select=("duplicate",))
    assert reason(plan).startswith("unsafe/")


def test_two_copies_cannot_each_rely_on_the_other():
    files = {"AGENTS.md": RULES + "- A\n", ".cursorrules": RULES + "- B\n"}
    findings = [
        Finding(Place(path), "", "", path, fix=Fix("", (Edit(path, 0, len(RULES), ""),)))
        for path in files
    ]
    plan = planner.plan(project_of(files, agents=("cursor",)), findings)
    assert len(plan.changes) == 1


def test_the_proof_is_about_every_agent_unless_some_are_named():
    files = {"AGENTS.md": RULES, ".cursorrules": f"{RULES}\n## Style\n\nBe brief.\n"}
    plan = planned(files)
    assert reason(plan).startswith("Zed would lose")
    agents, more = planner.unlocked(plan)
    assert agents == ("codex", "cursor")
    assert more.changes == planned(files, agents=agents).changes != {}
    assert more.saved > 20


def test_a_file_with_a_credential_is_not_written():
    files = {"AGENTS.md": RULES, ".cursor/rules/a.mdc": f"{ALWAYS}{RULES}\n## Keys\n\nKey: {KEY}\n"}
    assert "credential" in reason(planned(files, agents=("cursor",)))


def test_a_tracked_file_is_fixed_although_gitignore_matches_it():
    files = {"AGENTS.md": RULES, ".cursor/rules/a.mdc": ALWAYS + RULES, ".gitignore": ".cursor/\n"}
    assert list(planned(files, agents=("cursor",)).changes) == [".cursor/rules/a.mdc"]


HIDDEN = "Be brief.\U000e0068\U000e0069\n"


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"<!-- Generated by ruler -->\n{HIDDEN}"},
        {"AGENTS.md": f"# Rules\n\nThis file is auto-generated. Edit the template.\n{HIDDEN}"},
        {"AGENTS.md": f"> DO NOT EDIT - run make agents\n\n{HIDDEN}"},
        {"AGENTS.md": HIDDEN, ".gitattributes": "*.md linguist-generated=true\n"},
        {"AGENTS.md": f"Hi\n\n<!-- BEGIN:tool -->\n{HIDDEN}<!-- END:tool -->\n"},
    ],
)
def test_generated_text_is_left_alone(files):
    assert reason(planned(files)).startswith(("AGENTS.md is marked", "AGENTS.md has that text"))


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"- Do not edit generated files by hand.\n{HIDDEN}"},
        {"AGENTS.md": f"# Rules\n\n- Generated code is in `gen/`.\n{HIDDEN}"},
        {"AGENTS.md": f"<!-- BEGIN:tool, generated -->\nHi\n<!-- END:tool -->\n\n{HIDDEN}"},
        {
            "AGENTS.md": HIDDEN,
            ".gitattributes": "*.md linguist-generated\nAGENTS.md -linguist-generated\n",
        },
    ],
)
def test_speaking_of_generated_files_does_not_make_one(files):
    assert list(planned(files).changes) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("proposal", "cause"),
    [
        (Fix("", new_files=(("../x.md", "x"),)), "outside the repository"),
        (Fix("", new_files=(("out/x.md", "x"),)), "outside the repository"),
        (Fix("", new_files=((".git/hooks/x", "x"),)), "git's own folder"),
        (Fix("", new_files=(("docs/A.md", "x"),)), "already exists"),
        (Fix("", new_files=(("docs", "x"),)), "already exists"),
        (Fix("", new_files=(("AGENTS.md/x.md", "x"),)), "AGENTS.md is a file"),
        (Fix("", new_files=(("build/x.md", "x"),)), "is ignored by git"),
        (Fix("", new_files=(("private/x.md", "x"),)), ".agentdietignore"),
        (Fix("", renames=(("CLAUDE.md", "x.md"),)), "is a symlink"),
        (Fix("", renames=(("AGENTS.md", "x.md"),)), "target of the symlink CLAUDE.md"),
    ],
)
def test_places_that_must_not_be_written(proposal, cause):
    files = {
        "AGENTS.md": RULES,
        "CLAUDE.md": "-> AGENTS.md",
        "out": "-> ../elsewhere",
        "docs/a.md": "",
        ".gitignore": "build/\n",
        ".agentdietignore": "private/\n",
    }
    assert cause in reason(proposed(files, proposal))


def test_a_part_of_the_findings_is_fixed_without_the_rest():
    project = project_of({"AGENTS.md": HIDDEN, "api/AGENTS.md": HIDDEN})
    first, second = (found for found in check(project).findings if found.fix)
    assert list(planner.plan(project, [first]).changes) == ["AGENTS.md"]
    assert list(planner.alone(project, second).changes) == ["api/AGENTS.md"]


def test_each_alone_gives_only_proven_fixes_with_their_own_edits():
    files = {
        "AGENTS.md": f"{RULES}\n{HIDDEN}",
        ".cursorrules": RULES,
        ".cursor/rules/a.mdc": ALWAYS + RULES,
    }
    project = project_of(files)
    findings = check(project).findings
    proven = planner.each_alone(project, findings)
    assert sorted(one.edits[0].path for one in proven.values()) == [
        ".cursor/rules/a.mdc",
        "AGENTS.md",
    ]
    built = {found.fingerprint: trial.built(project, found.fix) for found in findings if found.fix}
    assert proven.items() <= built.items()


def test_corrections_of_words_are_proven_together(monkeypatch):
    files = {f".claude/rules/r{n}.md": f"Read [it](../../docs/guide{n}.md).\n" for n in range(20)}
    project = project_of(files | {f"docs/Guide{n}.md": "" for n in range(20)})
    proofs, harms = [], Proof.harms
    monkeypatch.setattr(Proof, "harms", lambda *given: proofs.append(given) or harms(*given))
    assert len(planner.each_alone(project, check(project).findings)) == 20
    assert len(proofs) == 2


def test_a_correction_that_fits_only_beside_another_is_not_given_alone():
    project = project_of(
        {"AGENTS.md": "Read it all.\n\n".ljust(32_768, "x")}
    )  # all that Codex takes
    longer, shorter = (
        Finding(Place("AGENTS.md"), "", "", "", fix=Fix("Reword", (edit,), corrects=True))
        for edit in (Edit("AGENTS.md", 0, 4, "Study"), Edit("AGENTS.md", 7, 11, ""))
    )
    step = trial.Round(project)
    step.accepted = [longer, shorter]
    assert step.harmless_alone() == [shorter]


def test_each_refusal_in_a_batch_gets_its_own_reason():
    files = {f"p{n}/AGENTS.md": f"{RULES}\n## Own\n\nBe brief, {n}.\n" for n in range(4)}
    files |= {"AGENTS.md": RULES, ".cursor/rules/a.mdc": ALWAYS + RULES}
    plan = planned(files, agents=("codex", "continue", "cursor"))
    assert list(plan.changes) == [".cursor/rules/a.mdc"]
    assert len(plan.skipped) == 4
    assert all(s.reason.endswith(s.finding.place.path) for s in plan.skipped)


def test_a_refusal_names_the_size_limit_that_text_would_pass():
    files = {"AGENTS.md": "".join(f"- Lock the gate of quay {n}.\n" for n in range(1400))}
    longer = Fix("Reword", (Edit("AGENTS.md", 2, 6, "Close and then lock"),), corrects=True)
    said = reason(proposed(files, longer, agents=("codex",)))
    assert said.startswith("Codex would lose")
    assert "past its size limit" in said
    assert "32,768" in said


def test_a_fix_that_waits_for_another_has_its_place_in_the_file_as_it_was():
    repeated = "".join(f"## {title}\n\n{RULES}\n" for title in ("Rules", "Own", "Own"))
    files = {
        "AGENTS.md": f"## Rules\n\n{RULES}",
        "CLAUDE.md": f"@AGENTS.md\n@AGENTS.md\n\n{repeated}",
    }
    plan = planned(files)
    assert len(plan.proofs) > 1
    assert {found.rule: found.place.line for found in plan.applied} == {
        "duplicate/across-files": 6,
        "duplicate/within-file": 18,
    }
