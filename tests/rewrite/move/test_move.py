"""`agentdiet move`."""

import pytest

from agentdiet.agents.pointed_docs import MARK
from agentdiet.common.errors import UserError
from agentdiet.findings import Action, Move
from agentdiet.rewrite.fix import planner
from tests.helpers import findings_in, project_of

TOP = "# Ferry\n\nStore every time in UTC.\n"
TIDES = "## Tides\n\nThe tide table is rebuilt at night.\n"
CODE = {"packages/map/a.ts": "", "packages/shop/a.go": "", "docs/a b.md": "# Top\n"}
CODE["README.md"] = "# Ferry\n"
SKILL = ".claude/skills/tides/SKILL.md"
MAP = {"action": Action.SCOPE, "folder": "packages/map"}
DOC = {"action": Action.DOC, "doc": "docs/tides.md"}
GO = {"action": Action.SCOPE, "globs": ("**/*.go", "cmd/**")}


def planned(files, source, *agents, action=Action.SKILL, **how):
    project = project_of(CODE | files, agents=agents)
    path, _, heading = source.partition("#")
    return planner.move(project, Move(path, heading, action, **how))


def moved(*arguments, **how):
    return {path: data.decode() for path, data in planned(*arguments, **how).changes.items()}


def test_a_section_becomes_a_skill_with_the_given_description():
    files = {"CLAUDE.md": f"{TOP}\n{TIDES}\n## Style\n\nBe brief.\n"}
    assert moved(files, "CLAUDE.md#tides", description="Use for tide data.") == {
        "CLAUDE.md": f"{TOP}\n## Tides\n\nUse for tide data: read the `tides` skill, `{SKILL}`.\n"
        "\n## Style\n\nBe brief.\n",
        SKILL: f'---\nname: tides\ndescription: "Use for tide data."\n---\n\n{TIDES}',
    }


def test_each_agent_gets_globs_in_its_own_form_or_else_a_skill():
    files = {"AGENTS.md": f"{TOP}\n{TIDES}", "CLAUDE.md": "@AGENTS.md\n"}
    changes = moved(files, "AGENTS.md#Tides", "claude-code", "codex", "cursor", **GO)
    headers = {path: text.split("---\n")[1] for path, text in changes.items() if "/" in path}
    assert headers == {
        ".claude/rules/tides.md": 'paths: ["**/*.go", "cmd/**"]\n',
        ".cursor/rules/tides.mdc": "globs: **/*.go,cmd/**\nalwaysApply: false\n",
        ".codex/skills/tides/SKILL.md": "name: tides\n"
        'description: "Tides. Use it before you work on `**/*.go` or `cmd/**`."\n',
    }


@pytest.mark.parametrize(
    ("path", "old", "how", "new"),
    [
        (".claude/rules/t.md", "", MAP, 'paths: ["packages/map/**"]\n'),
        (
            ".cursor/rules/t.mdc",
            "globs:\nalwaysApply: true\n",
            GO,
            "globs: **/*.go,cmd/**\nalwaysApply: false\n",
        ),
        (
            ".cursor/rules/t.mdc",
            "description: Sea\nglobs: *\nalwaysApply: true\n",
            {},
            "description: Sea\nalwaysApply: false\n",
        ),
        (
            ".github/instructions/t.instructions.md",
            'applyTo: "**"\n',
            {"description": "Sea: all"},
            'description: "Sea: all"\n',
        ),
        (
            ".windsurf/rules/t.md",
            "trigger: always_on\n",
            {"description": "Sea"},
            "trigger: model_decision\ndescription: Sea\n",
        ),
        (
            ".kiro/steering/t.md",
            "",
            GO,
            'inclusion: fileMatch\nfileMatchPattern: ["**/*.go", "cmd/**"]\n',
        ),
    ],
)
def test_a_whole_rule_is_scoped_where_it_is(path, old, how, new):
    text = TIDES + "It has a row for each harbour and hour.\n" * 9
    plan = planned({path: f"---\n{old}---\n\n" * bool(old) + text}, path, **how)
    assert plan.changes == {path: f"---\n{new}---\n\n{text}".encode()}
    assert plan.saved > 50


def test_links_lead_where_they_led():
    inner = "[a](docs/a%20b.md#top) [b](#style) [c](#neaps) [d](https://example.com/x)"
    text = f"{TOP}\n{TIDES}\n{inner}\n\n### Neaps\n\nLow.\n\n## Style\n\nSee [neaps](#neaps).\n"
    changes = moved({"CLAUDE.md": text}, "CLAUDE.md#Tides")
    assert (
        "[a](../../../docs/a%20b.md#top) [b](../../../CLAUDE.md#style) [c](#neaps) "
        "[d](https://example.com/x)"
    ) in changes[SKILL]
    assert f"See [neaps]({SKILL}#neaps)." in changes["CLAUDE.md"]


def test_an_import_follows_to_a_folder():
    files = {"CLAUDE.md": f"{TOP}\n{TIDES}\n@docs/t.md\n\n## Style\n\nHi.\n", "docs/t.md": "Ebb.\n"}
    assert "@../../docs/t.md" in moved(files, "CLAUDE.md#Tides", **MAP)["packages/map/CLAUDE.md"]


def test_prohibitions_can_stay_with_what_introduces_them():
    more = "\n### Edits\n\nBy hand:\n\n- Read it.\n- Never edit `tides.csv`.\n\nIt never fails.\n"
    changes = moved(
        {"CLAUDE.md": f"{TOP}\n{TIDES}{more}"}, "CLAUDE.md#Tides", keeps_essentials=True
    )
    assert changes["CLAUDE.md"].endswith("### Edits\n\nBy hand:\n\n- Never edit `tides.csv`.\n")
    assert changes[SKILL].endswith(more)


def test_a_paragraph_that_introduces_the_next_section_stays():
    lead = "The following sections are for the old system only."
    changes = moved({"CLAUDE.md": f"{TOP}\n{TIDES}\n{lead}\n\n## Old\n\nHi.\n"}, "CLAUDE.md#Tides")
    assert changes["CLAUDE.md"].endswith(f"{lead}\n\n## Old\n\nHi.\n")


def test_twin_sections_share_one_skill():
    files = dict.fromkeys(("AGENTS.md", "GEMINI.md"), f"{TOP}\n{TIDES}")
    first = moved(files, "AGENTS.md#Tides", "codex", "gemini-cli")
    assert list(moved(files | first, "GEMINI.md#Tides", "codex", "gemini-cli")) == ["GEMINI.md"]


@pytest.mark.parametrize(
    ("more", "source", "agents", "cause"),
    [
        ({}, "CLAUDE.md#Tide", (), 'did you mean "Tides"'),
        ({"CLAUDE.md": f"## A\n\n#{TIDES}\n## B\n\n#{TIDES}"}, "CLAUDE.md#Tides", (), "#B > Tides"),
        (
            {SKILL: "---\ndescription: Mine\n---\nMine.\n"},
            "CLAUDE.md#Tides",
            (),
            "choose another name",
        ),
        ({".gitignore": ".claude/\n"}, "CLAUDE.md#Tides", (), "is ignored by git"),
        ({"AGENTS.md": TIDES}, "AGENTS.md#Tides", ("jules",), "Jules would not find it"),
        ({}, "docs/a b.md", (), "no agent in use is sent"),
    ],
)
def test_a_refusal_says_why(more, source, agents, cause):
    with pytest.raises(UserError, match=cause):
        moved({"CLAUDE.md": f"{TOP}\n{TIDES}"} | more, source, *agents)


def test_the_command_prints_a_patch_and_names_the_prohibitions_that_move(repo):
    repo.commit({"CLAUDE.md": f"{TOP}\n{TIDES}\nNever guess a tide.\n", **CODE})
    arguments = ("move", "CLAUDE.md#Tides", "--to", "packages/map")
    preview = repo.run(*arguments)
    assert "+++ b/packages/map/CLAUDE.md" in preview.stdout
    assert "from line 9. `--keep-essentials`" in preview.stderr
    assert repo.git("status", "--porcelain") == ""
    assert repo.run(*arguments, "--write").returncode == 0
    assert "Never guess" in (repo.root / "packages/map/CLAUDE.md").read_text()


@pytest.mark.parametrize(
    ("source", "to", "cause"),
    [
        ("none.md#Tides", "skill", "none.md"),
        ("CLAUDE.md#Tides", "skills", "use --to skill"),
        ("CLAUDE.md#Tides", ".", "below the root"),
        ("CLAUDE.md#Tides", "../*.md", "from the repository's root"),
        ("packages", "skill", "packages"),
    ],
)
def test_bad_arguments(repo, source, to, cause):
    repo.commit({"CLAUDE.md": f"{TOP}\n{TIDES}", **CODE})
    done = repo.run("move", source, "--to", to)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_one_doc_serves_every_agent_and_stays_checked():
    files = {
        "AGENTS.md": f"{TOP}\n{TIDES}\nSee [it](docs/a%20b.md).\n",
        "CLAUDE.md": "@AGENTS.md\n",
    }
    changes = moved(files, "AGENTS.md#Tides", when="before you touch a tide.", **DOC)
    assert changes == {
        "AGENTS.md": f"{TOP}\n## Tides\n\nBefore you touch a tide, read `docs/tides.md`.\n",
        "docs/tides.md": f"{MARK}\n\n{TIDES[1:]}\nSee [it](a%20b.md).\n",
    }
    assert [f.place.path for f in findings_in(files | changes, "stale-reference")] == [
        "docs/tides.md"
    ]


def test_of_a_doc_that_exists_only_the_moved_text_is_checked():
    files = {
        "CLAUDE.md": f"{TOP}\n{TIDES}\n[new](b.md)\n",
        "docs/tides.md": "# Sea\n\n[old](a.md)\n",
    }
    changes = moved(files, "CLAUDE.md#Tides", **DOC)
    assert changes["docs/tides.md"].startswith(f"{files['docs/tides.md']}\n{MARK}\n\n## Tides\n")
    assert [f.subject for f in findings_in(files | changes, "stale-reference")] == ["b.md"]


@pytest.mark.parametrize(("path", "count"), [(".claude/docs/a.md", 1), ("docs/a.md", 0)])
def test_a_doc_that_is_pointed_to_is_checked_only_in_an_agents_folder(path, count):
    files = {"CLAUDE.md": f"Read `{path}` first.\n", path: "See [it](gone.md).\n"}
    assert len(findings_in(files, "stale-reference")) == count
    assert findings_in(files | {"CLAUDE.md": "Hi.\n"}, "stale-reference") == []


def test_text_joins_a_rule_that_exists():
    rule = '---\npaths: ["packages/**"]\n---\n# Packages\n\nBe brief.\n'
    files = {"CLAUDE.md": f"{TOP}\n{TIDES}", ".claude/rules/p.md": rule}
    changes = moved(files, "CLAUDE.md#Tides", action=Action.DOC, doc=".claude/rules/p.md")
    assert changes[".claude/rules/p.md"] == f"{rule}\n{TIDES[1:]}"


@pytest.mark.parametrize(
    ("line", "pointer"),
    [
        ("@README.md", "When you set up, read `README.md`."),
        ("- See @README.md too.", "- See `README.md` (read it when you set up) too."),
    ],
)
def test_an_import_becomes_a_pointer_and_its_file_is_not_touched(line, pointer):
    files = {"CLAUDE.md": f"{TOP}\n{line}\n", "README.md": "Sail.\n\n@b.md\n", "b.md": "Ebb.\n"}
    changes = moved(files, "README.md", action=Action.LINK, when="When you set up")
    assert changes == {"CLAUDE.md": f"{TOP}\n{pointer}\n"}


def test_footnotes_and_definitions_go_with_their_text():
    own, both = "[^1]: Not at night.\n", "[t]: https://tides.test\n"
    text = f"{TOP}\n{TIDES}Sail[^1] by [it][t].\n\n## Style\n\nSee [t].\n\n{both}\n{own}"
    changes = moved({"CLAUDE.md": text}, "CLAUDE.md#Tides", **DOC)
    assert changes["docs/tides.md"].endswith(f"[it][t].\n\n{both}{own}")
    assert changes["CLAUDE.md"].endswith(f"See [t].\n\n{both}")


def test_a_link_from_any_doc_follows_its_heading():
    files = {"CLAUDE.md": f"{TOP}\n{TIDES}\n### Neaps\n\nLow.\n", "a.md": "[n](CLAUDE.md#neaps)\n"}
    assert moved(files, "CLAUDE.md#Tides", **DOC)["a.md"] == "[n](docs/tides.md#neaps)\n"


def test_a_folder_move_serves_codex_beside_an_import_that_copilot_does_not_follow():
    files = {"AGENTS.md": f"{TOP}\n{TIDES}", "CLAUDE.md": "@AGENTS.md\n"}
    assert (
        TIDES
        in moved(files, "AGENTS.md#Tides", "codex", "copilot", **MAP)["packages/map/AGENTS.md"]
    )


def test_a_skill_goes_to_a_folder_that_git_does_not_ignore():
    files = {"AGENTS.md": f"# Rules of the sea\n\n{TIDES}", ".gitignore": ".agents/\n"}
    assert ".codex/skills/tides/SKILL.md" in moved(files, "AGENTS.md#Tides", "codex")


def test_a_bare_glob_is_for_every_folder():
    changes = moved(
        {"CLAUDE.md": TOP + TIDES}, "CLAUDE.md#Tides", action=Action.SCOPE, globs=("*.go",)
    )
    assert 'paths: ["**/*.go"]' in changes[".claude/rules/tides.md"]


RULESYNC = {"rulesync.jsonc": '{"targets": ["claudecode"], "features": ["*"]}'}


@pytest.mark.parametrize(
    ("files", "source", "how", "home"),
    [
        (
            {".ruler/ruler.toml": 'default_agents = ["claude"]'},
            ".ruler/a.md",
            {},
            ".ruler/skills/tides/SKILL.md",
        ),
        (RULESYNC, ".rulesync/rules/a.md", {}, ".rulesync/skills/tides/SKILL.md"),
        (RULESYNC, ".rulesync/rules/a.md", GO, ".rulesync/rules/tides.md"),
        (
            {"boost.json": '{"agents": ["codex"]}'},
            ".ai/guidelines/a.blade.php",
            DOC,
            "docs/tides.md",
        ),
    ],
)
def test_the_source_of_a_generator_can_be_moved(files, source, how, home):
    text = "---\nroot: true\n---\n" * ("rulesync" in source) + f"{TOP}\n{TIDES}"
    assert set(moved(files | {source: text}, f"{source}#Tides", **how)) == {source, home}


@pytest.mark.parametrize(
    ("more", "folders"),
    [
        ({}, {".agents"}),
        ({"CLAUDE.md": "@AGENTS.md\n"}, {".agents", ".claude"}),
        (
            {
                "CLAUDE.md": "@AGENTS.md\n",
                ".claude/skills": "-> ../.agents/skills",
                ".agents/skills/README.md": "",
            },
            {".agents"},
        ),
    ],
)
def test_every_agent_in_use_lists_a_new_skill(more, folders):
    plan = planned({"AGENTS.md": f"{TOP}\n{TIDES}"} | more, "AGENTS.md#Tides")
    assert {path.split("/")[0] for path in plan.changes if path.endswith("SKILL.md")} == folders
    for agent in plan.after.in_use:
        assert any("tides" in load.entry for load in plan.after.always(agent))
