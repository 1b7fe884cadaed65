"""Merging the root files into AGENTS.md."""

import pytest

from agentdiet.output.edits import unify_summary
from agentdiet.rewrite.plan import route
from agentdiet.rewrite.unify import planning
from agentdiet.rules.rule import LINK
from tests.helpers import findings_in, project_of
from tools import check_unify

TESTING = "## Testing\n\n- Run the tests before each commit.\n- Use the real database in tests.\n"
STYLE = "## Style\n\n- Indent with two spaces, never with tabs.\n"
AGENTS = f"# Shop\n\n{TESTING}"
OWN = "## For Claude\n\nPlan with a subagent first.\n"
MANY = "".join(
    f"- Keep the price of shelf {n} in the catalogue, and nowhere else.\n" for n in range(40)
)


def unified(files, kept=None, **overrides):
    """The result, and the text of every file afterwards."""
    result = planning.plan(project_of({"README.md": "# Shop\n"} | files, **overrides), kept=kept)
    assert result.refusal == ""
    before, after = result.plan[:2]
    assert list(check_unify.missing_lines(before, after)) == []
    assert planning.plan(after, kept=kept).plan.changes == {}
    changed = {path: data and data.decode() for path, data in result.plan.changes.items()}
    return result, {path: text for path, text in (files | changed).items() if text is not None}


def refusal(files, **overrides):
    result = planning.plan(project_of(files, **overrides))
    assert result.plan.changes == {}
    return result.refusal


def test_sections_merge_and_text_for_one_agent_stays():
    claude = f"# CLAUDE.md\n\n{STYLE}\n{TESTING}- Keep fixtures small.\n\n{OWN}"
    _, files = unified({"AGENTS.md": AGENTS, "CLAUDE.md": claude})
    assert files["AGENTS.md"] == f"{AGENTS}- Keep fixtures small.\n\n{STYLE}"
    assert files["CLAUDE.md"] == f"# CLAUDE.md\n\n@AGENTS.md\n\n{OWN}"


def test_each_agent_gets_the_thinnest_way_in():
    twins = dict.fromkeys(["GEMINI.md", ".cursorrules", ".github/copilot-instructions.md"], STYLE)
    aider = "# Ours\nread: [NOTES.md]\n"
    _, files = unified(twins | {"AGENTS.md": AGENTS, ".aider.conf.yml": aider, "NOTES.md": "Hi.\n"})
    assert files["GEMINI.md"] == "@AGENTS.md\n"
    assert files[".aider.conf.yml"] == "# Ours\nread: [AGENTS.md, NOTES.md]\n"
    assert not {".cursorrules", ".github/copilot-instructions.md"} & files.keys()
    assert {"cursor", "copilot"} < set(project_of(files).in_use)


@pytest.mark.parametrize("config", [".agentdiet.toml", "pyproject.toml"])
def test_an_agent_whose_marker_goes_is_added_to_the_config_that_is_there(config):
    table = "tool.agentdiet.budget" if config == "pyproject.toml" else "budget"
    settings = f"# Ours\n[{table}]\nmax-tokens = 900\n"
    _, files = unified({"AGENTS.md": AGENTS, ".cursorrules": STYLE, config: settings})
    project = project_of(files)
    assert (project.in_use, project.config.budget("cursor")) == (("codex", "cursor"), 900)
    assert "# Ours" in files[config]


def test_a_twin_that_another_file_names_is_kept():
    files = {"AGENTS.md": AGENTS, "CLAUDE.md": AGENTS, ".cursorrules": "Read CLAUDE.md first.\n"}
    assert unified(files)[1]["CLAUDE.md"] == "@AGENTS.md\n"


def test_both_sides_of_a_disagreement_are_kept_together_and_listed():
    result, files = unified(
        {"AGENTS.md": f"{STYLE}- Be brief.\n", "GEMINI.md": STYLE.replace("two", "four")}
    )
    assert "two spaces, never with tabs.\n- Indent with four spaces" in files["AGENTS.md"]
    rows = [row.split("|") for row in unify_summary.render(result, False).split("\n") if "|" in row]
    assert [("two" in left, "four" in right) for left, right in rows] == [
        (False, False),
        (True, True),
    ]


def test_links_are_rewritten_from_the_root():
    twin = {".github/copilot-instructions.md": "Read [the map](../docs/map.md#top) first.\n"}
    _, files = unified(twin | {"AGENTS.md": AGENTS, "docs/map.md": "# Top\n"})
    assert "[the map](docs/map.md#top)" in files["AGENTS.md"]


def test_imports_and_managed_text_stay():
    managed = "<!-- BEGIN tool -->\nUse the tool for every search.\n<!-- END tool -->\n"
    claude = f"{STYLE}\n@docs/team.md\n\n{managed}"
    _, files = unified({"AGENTS.md": AGENTS, "CLAUDE.md": claude, "docs/team.md": "Be kind.\n"})
    assert "@docs/team.md" in files["CLAUDE.md"]
    assert managed in files["CLAUDE.md"]
    assert files["AGENTS.md"] == f"{AGENTS}\n{STYLE}"


@pytest.mark.parametrize("has_shared", [True, False])
def test_a_title_that_limits_its_text_is_kept_over_that_text_only(has_shared):
    files = {"CLAUDE.md": f"# Frontend rules\n\n{STYLE}", "GEMINI.md": TESTING}
    text = unified(files | {"AGENTS.md": AGENTS} if has_shared else files)[1]["AGENTS.md"]
    assert text.endswith(f"# Frontend rules\n\n{STYLE}")


def test_comment_banners_keep_their_order():
    rules = "# ====\n# Logs\n# ====\nStream all output.\n\n# ====\n# Git\n# ====\nRebase first.\n"
    assert rules in unified({"AGENTS.md": AGENTS, ".windsurfrules": rules})[1]["AGENTS.md"]


@pytest.mark.parametrize("end", ["Follow these rules.", "<!-- BEGIN a -->\nGo.\n<!-- END a -->"])
def test_the_closing_words_do_not_come_to_introduce_the_twin(end):
    assert STYLE in unified({"AGENTS.md": f"{AGENTS}\n{end}\n", "GEMINI.md": STYLE})[1]["AGENTS.md"]


def test_a_paragraph_about_its_own_rest_does_not_keep_sections_apart():
    opening = "Mind the following: be brief. Ask first. Then act. Say what you did.\n\n"
    files = {"AGENTS.md": opening + TESTING, "GEMINI.md": f"{TESTING}- Keep fixtures small.\n"}
    assert unified(files)[1]["AGENTS.md"] == opening + files["GEMINI.md"]


def test_a_list_is_not_torn_apart_for_a_mention_of_the_agent():
    steps = "The script does this:\n\n- Install the tools.\n- Register the server with Claude.\n"
    assert (
        steps in unified({"AGENTS.md": AGENTS, "CLAUDE.md": f"## Setup\n\n{steps}"})[1]["AGENTS.md"]
    )


def test_an_agent_that_read_anothers_file_keeps_all_of_it():
    files = {"CLAUDE.md": f"{STYLE}\n{OWN}", "opencode.json": "{}"}
    assert OWN in unified(files)[1]["AGENTS.md"]


def test_an_agent_not_in_use_that_would_lose_text_is_named():
    result, _ = unified({"AGENTS.md": AGENTS, ".cursorrules": f"Read AGENTS.md.\n\n{STYLE}"})
    assert "would lose text: Zed" in unify_summary.render(result, False)


def test_an_agent_that_also_follows_the_import_is_named():
    files = {
        "AGENTS.md": AGENTS,
        "CLAUDE.md": f"{STYLE}\n{OWN}",
        ".github/copilot-instructions.md": STYLE,
    }
    assert "Copilot CLI is sent AGENTS.md twice" in unify_summary.render(unified(files)[0], False)


def test_a_line_that_points_to_a_merged_file_is_named():
    result, _ = unified({"AGENTS.md": "See CLAUDE.md for the rules.\n", "CLAUDE.md": STYLE})
    assert "AGENTS.md:1 still names CLAUDE.md" in unify_summary.render(result, False)


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": f"{LINK}CLAUDE.md", "CLAUDE.md": AGENTS, "GEMINI.md": STYLE},
        {"AGENTS.md": AGENTS, "CLAUDE.md": STYLE, "GEMINI.md": f"{LINK}CLAUDE.md"},
        {"AGENTS.md": "@CLAUDE.md\n", "CLAUDE.md": STYLE},
        {"AGENTS.md": "", ".claude/CLAUDE.md": STYLE},
    ],
)
def test_links_and_imports_between_the_files(files):
    assert STYLE in unified(files)[0].plan.after.store["AGENTS.md"].content


def test_line_ends_are_kept():
    _, files = unified({"AGENTS.md": AGENTS.replace("\n", "\r\n"), "GEMINI.md": STYLE})
    assert files["AGENTS.md"] == f"{AGENTS}\n{STYLE}".replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (
            {"CLAUDE.md": "".join(MANY.replace("shelf", f"shelf {n}") for n in range(14))},
            "Codex would cut",
        ),
        ({"CLAUDE.md": f"<!-- Generated by mktool. DO NOT EDIT. -->\n\n{STYLE}"}, "generated"),
        (
            {
                "CLAUDE.md": STYLE,
                "AGENTS.md": f"<!-- Generated by mktool. DO NOT EDIT. -->\n\n{AGENTS}",
            },
            "generated",
        ),
        ({"CLAUDE.md": f"{LINK}CONTRIBUTING.md", "CONTRIBUTING.md": STYLE}, "symlink"),
        ({"CLAUDE.md": MANY * 110}, "characters in all"),
        ({"CLAUDE.md": b"\0\1\2"}, "cannot be merged"),
        ({"CLAUDE.md": f"Use ghp_{'k7Qm2Zx9Lp4Vb8Nc' * 2}R5tY.\n"}, "credential"),
        ({"CLAUDE.md": STYLE, "AGENTS.override.md": "Hi.\n"}, "Codex would not load"),
    ],
)
def test_refusals_say_why(files, reason):
    assert reason in refusal({"AGENTS.md": AGENTS} | files)


@pytest.mark.parametrize("name", ["AGENTS.md", "CLAUDE.md"])
def test_untracked_files_are_refused(name):
    assert "git add" in refusal({"AGENTS.md": AGENTS, "CLAUDE.md": AGENTS}, untracked=[name])


def test_the_files_that_it_made_do_not_stop_a_second_run():
    files = {"AGENTS.md": AGENTS, "GEMINI.md": "@AGENTS.md\n"}
    assert refusal(files, untracked=list(files)) == ""


def test_another_letter_case_is_refused():
    assert "Rename it" in refusal({"Agents.md": AGENTS, "CLAUDE.md": STYLE})


def test_the_command(repo):
    repo.commit(
        {
            "AGENTS.md": AGENTS,
            "CLAUDE.md": f"{STYLE}\n## Plans\n\nPlan first.\n",
            ".cursorrules": MANY,
        }
    )
    assert "did you mean Plans?" in repo.run("unify", "--keep", "CLAUDE.md#Plan").stderr
    assert repo.run("unify", "--keep", "absent.md").returncode == 2
    assert list(check_unify.faults(repo.root, ["--keep", "CLAUDE.md#plans"])) == []
    assert (repo.root / "CLAUDE.md").read_text() == "@AGENTS.md\n\n## Plans\n\nPlan first.\n"
    assert repo.run("diff", "--fail-on-loss").returncode == 0
    done = repo.write({"GEMINI.md": "Be brief.\n"}).run("unify", "--write")
    assert (done.returncode, "GEMINI.md is untracked" in done.stderr) == (2, True)


def test_slim_unifies_what_fix_cannot_trim():
    files = {
        "AGENTS.md": f"## Prices\n\n{MANY}",
        ".cursorrules": f"## Prices\n\n{MANY}",
        ".github/copilot-instructions.md": f"## Prices\n\n{MANY}\n{STYLE}",
    }
    found = route.to(project_of(files), 800)
    assert [step.command for step in found.steps] == ["agentdiet unify"]
    assert found.is_reached


def test_slim_does_not_unify_files_that_only_add_up():
    files = {"AGENTS.md": MANY, "CLAUDE.md": MANY.replace("price", "name")}
    assert route.to(project_of(files), 100).steps == []


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"CLAUDE.md": MANY}, 1),
        ({"CLAUDE.md": MANY, "GEMINI.md": MANY}, 1),
        ({"CLAUDE.md": STYLE}, 0),
        ({"CLAUDE.md": f"@AGENTS.md\n\n{MANY}"}, 0),
        ({"CLAUDE.md": MANY + STYLE, "AGENTS.md": MANY}, 0),
        ({"CLAUDE.md": MANY, "AGENTS.md": "Read CLAUDE.md first.\n"}, 0),
        ({"CLAUDE.md": f"<!-- Generated by mktool. DO NOT EDIT. -->\n\n{MANY}"}, 0),
    ],
)
def test_the_finding_that_points_to_it(files, count):
    found = findings_in({"AGENTS.md": AGENTS} | files, "duplicate/different-instructions")
    assert len(found) == count


@pytest.mark.parametrize(
    "title",
    ["What agents must avoid", "GEMINI.md ⛔", "Rules for v2", "Backend rules", "Shop legacy"],
)
def test_a_title_that_says_more_than_whose_file_it_is_stays_over_its_text(title):
    _, files = unified({"AGENTS.md": AGENTS, "GEMINI.md": f"# {title}\n\n{TESTING}"})
    assert files["AGENTS.md"] == f"{AGENTS}\n# {title}\n\n{TESTING}"


@pytest.mark.parametrize("title", ["GEMINI.md", "Shop: Gemini guidelines", "Project rules"])
def test_a_neutral_title_is_dropped_and_named(title):
    result, files = unified({"AGENTS.md": AGENTS, "GEMINI.md": f"# {title}\n\n{STYLE}"})
    assert files["AGENTS.md"] == f"{AGENTS}\n{STYLE}"
    assert f'Its title "{title}" is dropped' in unify_summary.render(result, False)


def test_no_text_lands_under_a_title_that_limits_it():
    shared = f"# Backend rules\n\n{TESTING}"
    result, files = unified({"AGENTS.md": shared, "GEMINI.md": TESTING})
    assert files["AGENTS.md"] == f"{shared}\n# General instructions\n\n{TESTING}"
    assert "give both files one title" in unify_summary.render(result, False)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Only the old service is meant here.\n\nMock it.", "Mock it."),
        ("Der alte Dienst ist anders.", "Mock it."),
        ("1. Build.\n2. Sign.\n3. Ship.", "1. Build.\n2. Ship.\n3. Sign."),
        ("**Old**\n\n- Mock it.", "- Run it."),
    ],
)
def test_two_versions_of_a_section_stay_apart_where_one_could_limit_the_other(ours, theirs):
    _, files = unified(
        {"AGENTS.md": f"## Tests\n\n{ours}\n", "GEMINI.md": f"## Tests\n\n{theirs}\n"}
    )
    assert files["AGENTS.md"] == f"## Tests\n\n{ours}\n\n---\n\n{theirs}\n"


def test_labels_that_clash_are_renamed():
    text = "## {0}\n\nRead [it][1] first[^n].\n\n[1]: https://{0}.test\n\n[^n]: For {0} only.\n"
    files = {"AGENTS.md": text.format("a"), "GEMINI.md": text.format("b")}
    merged = planning.plan(project_of(files)).plan.after.store["AGENTS.md"].content
    assert merged.endswith(text.format("b").replace("[1]", "[1-2]").replace("^n", "^n-2"))


def test_links_and_pointers_follow_the_text():
    files = {"AGENTS.md": AGENTS, "GEMINI.md": STYLE, "docs/a.md": "[s](../GEMINI.md#style)\n"}
    files[".cursor/rules/a.mdc"] = "---\nglobs: *\n---\nShared instructions are in `GEMINI.md`.\n"
    after = planning.plan(project_of(files | {"README.md": "# Shop\n"})).plan.after.store
    assert after["docs/a.md"].content == "[s](../AGENTS.md#style)\n"
    assert after[".cursor/rules/a.mdc"].content.endswith("are in `AGENTS.md`.\n")


def test_a_header_that_is_sent_stays():
    _, files = unified(
        {"AGENTS.md": AGENTS, ".cursorrules": f"---\nnote: no deploys\n---\n{STYLE}"}
    )
    assert files[".cursorrules"].startswith("---\nnote: no deploys\n---\n")


@pytest.mark.parametrize("own", [{"CLAUDE.md": STYLE}, {".claude/settings.json": "{}"}])
def test_claude_code_gets_an_import_and_the_summary_says_when_that_fails(own):
    result, files = unified({"AGENTS.md": AGENTS, "GEMINI.md": STYLE} | own)
    assert files["CLAUDE.md"] == "@AGENTS.md\n"
    assert "without a terminal, it skips the import" in unify_summary.render(result, False)
