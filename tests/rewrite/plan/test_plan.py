"""`slim --plan`, `--apply` and `--edit`."""

import json
import sys
import tomllib

import pytest

from agentdiet.agents.pointed_docs import MARK
from agentdiet.common.errors import UserError
from agentdiet.engine.check import check
from agentdiet.output.edits import plan_text
from agentdiet.rewrite.plan import applying, drafting
from agentdiet.rewrite.proof import checks
from tests.helpers import project_of

TOP = "# Ferry\n\nStore every time in UTC.\n"
TIDES = "## Tides\n\nThe table is rebuilt at night. Never edit it. It has **two** parts.\n"
CREW = "## Crew\n\nForbidden:\n\n- Sailing alone.\n- Sailing at night.\n"
STYLE = "## Style\n\n- Indent with two spaces.\n"
TEXT = f"{TOP}\n{TIDES}\n{CREW}\n{STYLE}"
FILES = {"AGENTS.md": TEXT, "CLAUDE.md": "@AGENTS.md\n", "README.md": "# Ferry\n"}
SEA = {"action": "doc", "to": "docs/sea.md", "when": "Before you sail"}


def plan(*steps):
    tables = ("".join(f"{key} = {json.dumps(value)}\n" for key, value in s.items()) for s in steps)
    return "version = 1\n" + "".join(f"[[step]]\n{table}" for table in tables)


def applied(files, *steps):
    result = applying.applied(project_of(FILES | files), "plan.toml", plan(*steps))
    return result, {path: data and data.decode() for path, data in result.plan.changes.items()}


def problems(files, *steps):
    with pytest.raises(applying.PlanError) as raised:
        applied(files, *steps)
    return plan_text.problems(raised.value)


def printed(files):
    project = project_of(FILES | files)
    return plan_text.render(project, drafting.steps(project))


def test_the_plan_has_each_text_once_with_imports_first_and_changes_nothing_by_itself():
    rule = {".cursor/rules/a.mdc": f"---\nalwaysApply: true\n---\n{STYLE}"}
    files = {"CLAUDE.md": "@AGENTS.md\n@README.md\n", "README.md": "# Ferry\n\nA boat.\n"} | rule
    text = printed(files)
    assert [(step["text"], step["action"]) for step in tomllib.loads(text)["step"]] == [
        (address, "keep")
        for address in ("README.md", "AGENTS.md#Tides", "AGENTS.md#Crew", "AGENTS.md#Style", *rule)
    ]
    assert applying.applied(project_of(FILES | files), "plan.toml", text).plan.changes == {}


def test_a_step_that_structure_shows_is_filled_in_and_applies():
    steps = "".join(f"{n}. Go to quay {n} and tell its office.\n" for n in range(1, 40))
    files = {"AGENTS.md": f"{TOP}\n## Cutting a version\n\n{steps}\nNever `skip` one.\n"}
    (step,) = tomllib.loads(text := printed(files))["step"]
    assert (step["action"], step["stays"]) == ("doc", ["Never skip one"])
    after = applying.applied(project_of(FILES | files), "plan.toml", text).plan.after
    assert after.store["AGENTS.md"].content.endswith("here.\n\nNever `skip` one.\n")


def test_a_step_shows_the_closest_text_and_what_refers_to_its_heading():
    spans = "## Tools\n\nUse `a1`, `b2` and `c3`.\n"
    text = printed(
        {
            "AGENTS.md": f"{TEXT}\n{spans}\nSee `docs/dev.md`.\n",
            "docs/dev.md": f"# Dev\n\n{STYLE}\n## Kit\n\n`c3` needs `a1` and `b2`.\n",
            "tools/sync.sh": "sed -n '/## Tides/,$p' AGENTS.md\n",
            "docs/other.md": "[crew](../AGENTS.md#crew)\n",
        }
    )
    assert "Like docs/dev.md#Style: the same heading, 100% of this word for word." in text
    assert "Like docs/dev.md#Kit: 3 code spans in common." in text
    tides, crew = text.split("\n[[step]]")[1:3]
    assert "Referred to by tools/sync.sh;" in tides
    assert "Referred to by docs/other.md;" in crew


def test_the_repositorys_text_stays_text_in_a_plan():
    text = printed({"AGENTS.md": f'## "@../key" \x1b\u2028 [x]\n\nHi.\n\n{STYLE}'})
    assert not {"@", "\x1b", "\u2028"} & set(text)
    address = tomllib.loads(text)["step"][0]["text"]
    files = {"AGENTS.md": f'## "@../key" \x1b\u2028 [x]\n\nHi.\n\n{STYLE}'}
    assert "Hi." in applied(files, {"text": address, **SEA})[1]["docs/sea.md"]


def test_a_pointer_that_two_sections_need_is_no_duplicate():
    sea = SEA | {"when": "Before you sail, or plan a voyage, or change anything about the boat"}
    result, changes = applied({}, *({"text": f"AGENTS.md#{t}", **sea} for t in ("Tides", "Style")))
    assert changes["AGENTS.md"].count("docs/sea.md") == 2
    assert check(result.plan.after).findings == []


def test_a_warning_that_moves_with_its_line_is_not_new():
    files = {"AGENTS.md": f"{TOP}\n## Tides\n\nSee [the table](tides.md).\n", "src/a.py": ""}
    result, _ = applied(files, {"text": "AGENTS.md#Tides", **SEA})
    assert [f.place.path for f in check(result.plan.after).findings] == ["docs/sea.md"]
    assert checks.new_warnings(result.plan.before, result.plan.after) == []


def test_neighbours_share_a_doc_and_a_pointer():
    _, changes = applied({}, {"text": "AGENTS.md#Tides", **SEA}, {"text": "AGENTS.md#Crew", **SEA})
    assert changes == {
        "AGENTS.md": f"{TOP}\n## Tides / Crew\n\nBefore you sail, read `docs/sea.md`.\n\n{STYLE}",
        "docs/sea.md": f"{MARK}\n\n# Sea\n\n{TIDES}\n{CREW}",
    }


@pytest.mark.parametrize(
    ("heading", "line", "rest"),
    [
        ("Tides", "Never edit it.", "Never edit it.\n"),
        ("Tides", "edit it", "Never edit it.\n"),
        ("Tides", "It has two parts", "It has **two** parts.\n"),
        ("Crew", "- Sailing alone.", "Forbidden:\n\n- Sailing alone.\n"),
    ],
)
def test_a_line_stays_whole_and_with_what_introduces_it(heading, line, rest):
    _, changes = applied({}, {"text": f"AGENTS.md#{heading}", **SEA, "stays": [line]})
    assert f"Some of its lines are repeated here.\n\n{rest}\n## " in changes["AGENTS.md"]


def test_twin_sections_go_to_one_doc_once():
    twin = {"CLAUDE.md": f"{TOP}\n{CREW}- Sailing tired.\n"}
    _, changes = applied(twin, {"text": "AGENTS.md#Crew", **SEA}, {"text": "CLAUDE.md#Crew", **SEA})
    assert changes["docs/sea.md"] == f"{MARK}\n\n{CREW[1:]}- Sailing tired.\n"


def test_a_merge_joins_a_section_of_another_name_and_brings_the_import():
    twin = {"CLAUDE.md": "# Own notes\n\n## Layout\n\n- Indent with two spaces.\n- Wrap at 80.\n"}
    _, changes = applied(
        twin, {"text": "CLAUDE.md#Layout", "action": "merge", "to": "AGENTS.md#Style"}
    )
    assert changes == {"AGENTS.md": f"{TEXT}- Wrap at 80.\n", "CLAUDE.md": "@AGENTS.md\n"}


def test_a_file_that_is_merged_whole_gets_the_import_that_its_agent_needs():
    _, changes = applied(
        {"CLAUDE.md": STYLE}, {"text": "CLAUDE.md", "action": "merge", "to": "AGENTS.md"}
    )
    assert changes == {"CLAUDE.md": "@AGENTS.md\n"}


def test_a_pointer_in_another_language_is_used_as_written_and_a_row_can_stay():
    table = "| Ort | Regel |\n|---|---|\n| `a/` | frei |\n| `b/` | gesperrt |\n"
    when = "Lies `docs/sea.md`, bevor du segelst."
    step = {"text": "AGENTS.md#See", **SEA, "when": when, "stays": ["| `b/` | gesperrt |"]}
    _, changes = applied({"AGENTS.md": f"## See\n\n{table}"}, step)
    assert changes["AGENTS.md"] == f"## See\n\n{when}\n\n" + table.replace("| `a/` | frei |\n", "")


def test_a_rule_that_is_merged_whole_is_deleted():
    rule = ".cursor/rules/a.mdc"
    files = {rule: f"---\nalwaysApply: true\n---\n{STYLE}- Wrap at 80.\n"}
    _, changes = applied(files, {"text": rule, "action": "merge", "to": "AGENTS.md"})
    assert changes == {"AGENTS.md": f"{TEXT}- Wrap at 80.\n", rule: None}


def test_only_the_end_state_must_fit():
    def many(word):
        return "".join(f"- Keep the {word} of shelf {n} in the catalogue.\n" for n in range(500))

    files = {
        "AGENTS.md": f"## Prices\n\n{many('price')}",
        "CLAUDE.md": f"## Names\n\n{many('name')}",
    }
    merge = {"text": "CLAUDE.md", "action": "merge", "to": "AGENTS.md"}
    assert "Codex would cut AGENTS.md" in problems(files, merge)
    _, changes = applied(files, merge, {"text": "AGENTS.md#Prices", **SEA})
    assert many("name") in changes["AGENTS.md"]


def test_a_drop_quotes_each_line_with_the_agents_that_lose_it():
    step = {"text": "CLAUDE.md#Crew", "action": "drop", "same_as": "AGENTS.md#Crew"}
    result, changes = applied({"CLAUDE.md": f"@AGENTS.md\n\n{CREW}- Sailing tired.\n"}, step)
    assert changes == {"CLAUDE.md": "@AGENTS.md\n"}
    summary = plan_text.summary(result, False)
    assert (
        "would no longer reach Claude Code in these words:\n      9 | - Sailing tired.\n\n"
        in summary
    )


def test_a_heading_goes_with_the_last_of_its_sections():
    files = {"AGENTS.md": f"{TOP}\n## Sea\n\n#{TIDES}\n#{CREW}\n{STYLE}"}
    steps = ({"text": f"AGENTS.md#{x}", "action": "drop", "why": "Old."} for x in ("Tides", "Crew"))
    assert applied(files, *steps)[1] == {"AGENTS.md": f"{TOP}\n{STYLE}"}


def test_dropping_an_imported_file_removes_only_its_import():
    files = {"CLAUDE.md": "@AGENTS.md\n@README.md\n", "README.md": "# Ferry\n\nA boat.\n"}
    result, changes = applied(files, {"text": "README.md", "action": "drop", "why": "Not needed."})
    assert changes == {"CLAUDE.md": "@AGENTS.md\n"}
    assert [each.text for each in result.dropped] == ["A boat."]


def test_every_wrong_step_is_named_in_one_run_with_its_remedy():
    files = {"CLAUDE.md": "@AGENTS.md\n@README.md\n", "README.md": "# Ferry\n\n## Use\n\nSail.\n"}
    wrong = {
        'did you mean "Tides"': {"text": "AGENTS.md#Tide", **SEA},
        "print the plan again": {"text": "GONE.md", **SEA},
        "did you mean doc": {"text": "AGENTS.md#Tides", "action": "docs"},
        "did you mean when": {"text": "AGENTS.md#Tides", "action": "doc", "wen": ""},
        "must be a list of lines": {"text": "AGENTS.md#Tides", **SEA, "stays": "Hi"},
        "which is not in this text": {"text": "AGENTS.md#Tides", **SEA, "stays": ["Sail."]},
        "or give the reason with `why`": {"text": "AGENTS.md#Tides", "action": "drop"},
        'with "link"': {"text": "README.md#Use", **SEA},
        "only a whole file": {"text": "AGENTS.md#Crew", "action": "link"},
        "must be a folder or globs": {"text": "AGENTS.md#Style", "action": "scope", "to": "a.md"},
        "from the repository's root": {"text": "AGENTS.md#Style", "action": "doc", "to": "../a.md"},
        "covers this text too": {"text": "AGENTS.md#Crew", **SEA},
    }
    lines = problems(files, *wrong.values()).split("\n")[1:]
    assert [line.split()[1] for line in lines] == [str(n + 1) for n in range(len(wrong))]
    for line, remedy in zip(lines, wrong, strict=True):
        assert remedy in line


def test_two_texts_cannot_each_be_dropped_for_the_other():
    pair = ("AGENTS.md#Tides", "AGENTS.md#Crew")
    steps = [{"text": a, "action": "drop", "same_as": b} for a, b in (pair, pair[::-1])]
    assert problems({}, *steps).count("name a text that remains") == 2


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("version = 1\n[[step]\n", "plan.toml:2: the plan is not valid TOML"),
        ("", "lacks `version = 1`"),
        ("version = 2\n", "a later agentdiet"),
        ("version = 1\n[[steps]]\n", "`steps` outside a step"),
        ("version = 1\n[step]\n", "must open with"),
    ],
)
def test_a_file_that_is_no_plan(source, cause):
    with pytest.raises(UserError, match=cause):
        applying.applied(project_of(FILES), "plan.toml", source)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_preview_is_the_patch_that_write_applies(repo, tmp_path, encoding):
    repo.commit(FILES)
    file = tmp_path / "plan.toml"
    file.write_text(plan({"text": "AGENTS.md#Tides", **SEA}), encoding, newline="\r\n")
    preview = repo.run("slim", "--apply", file)
    assert "(grade A)" in preview.stderr
    assert repo.git("status", "--porcelain") == ""
    assert repo.run("slim", "--apply", file, "--write").returncode == 0
    (tmp_path / "patch").write_text(preview.stdout)
    repo.git("apply", "--check", "--reverse", tmp_path / "patch")
    assert repo.run("diff", "--fail-on-loss").returncode == 0


def test_nothing_is_written_if_one_step_is_wrong(repo):
    repo.commit(FILES)
    source = plan({"text": "AGENTS.md#Tides", **SEA}, {"text": "AGENTS.md#Gone", **SEA})
    done = repo.run("slim", "--apply", "-", "--write", given=source)
    assert (done.returncode, repo.git("status", "--porcelain")) == (2, "")
    assert "step 2 (AGENTS.md#Gone)" in done.stderr


def test_the_hook_covers_moved_text(repo):
    repo.commit(FILES | {"AGENTS.md": f"{TEXT}\n## Map\n\nEdit `src/map.py`.\n", "src/map.py": "1"})
    repo.run("slim", "--apply", "-", "--write", given=plan({"text": "AGENTS.md#Map", **SEA}))
    repo.commit()
    assert repo.run("hook").returncode == 0
    done = repo.stage({"src/map.py": None}).run("hook")
    assert (done.returncode, "docs/sea.md" in done.stdout + done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("answers", "is_written"), [("e\ny\n", True), ("e\nn\n", False), ("", False)]
)
def test_edit_opens_the_plan_again_after_a_mistake_and_asks(repo, tmp_path, answers, is_written):
    editor = tmp_path / "my editor.py"
    editor.write_text(
        "import pathlib, sys\n"
        "file = pathlib.Path(sys.argv[1])\n"
        "text = file.read_text()\n"
        "old, new = ('\"docs\"', '\"doc\"') if '\"docs\"' in text else ('\"keep\"', '\"docs\"')\n"
        "file.write_text(text.replace(f'action = {old}', f'action = {new}', 1))\n"
    )
    repo.commit(FILES)
    env = {"GIT_EDITOR": f'"{sys.executable}" "{editor}"', "TMPDIR": str(tmp_path)}
    done = repo.run("slim", "--edit", env=env, given=answers)
    assert "unknown action 'docs'" in done.stderr
    assert (repo.root / "docs/agents/tides.md").exists() == is_written
    assert bool(list(tmp_path.glob("agentdiet-plan-*"))) != is_written
