"""The text that a reader is given."""

import json
import re

from agentdiet.engine.check import check
from agentdiet.output.review import review_task
from agentdiet.review import parts
from tests.helpers import findings_in, project_of
from tests.review.samples import FILES, rejection, reviewed

SKILL = "---\nname: ship\ndescription: Ships it.\n---\n\nTag the commit.\n"


def task(files, number=1, within=()):
    project = project_of(files)
    return review_task.render(review_task.Task(check(project), parts.of(project, within), number))


def listed(text):
    return re.findall(r'(?m)^- "([^"]+)": lines ([\d, -]+)', text)


def test_it_names_what_is_loaded_the_most_often_sent_first():
    files = {
        ".claude/skills/ship/SKILL.md": SKILL,
        ".claude/rules/ui.md": "---\npaths: [ui/**]\n---\nUse the grid.\n",
        "CLAUDE.md": "Be brief.\n\n@docs/style.md\n",
        "docs/style.md": "Use tabs.\n",
        "docs/other.md": "Nobody loads this.\n",
        "ui/a.ts": "",
    }
    text = task(files)
    assert listed(text) == [
        ("CLAUDE.md", "1-3"),
        ("docs/style.md", "1"),
        (".claude/rules/ui.md", "1-4"),
        (".claude/skills/ship/SKILL.md", "1-6"),
    ]
    assert 'for "ui/**"' in text
    assert "Be brief" not in text
    assert listed(task(files, within=["docs"])) == [("docs/style.md", "1")]


def test_its_example_is_an_answer_that_is_accepted():
    example = json.loads(re.search(r'(?m)^\{"path".*', task(FILES))[0])
    assert rejection(FILES, example | {"line": 3}) == ""


def test_it_says_which_agents_get_each_file():
    text = task({"AGENTS.md": "Never push.\n", "CLAUDE.md": "Always push.\n"})
    agents, claude = (set(names.split(", ")) for names in re.findall(r"lines 1; (.*)", text))
    assert "Claude Code" in claude - agents
    assert agents & claude


def test_equal_files_are_read_once():
    text = task({"AGENTS.md": "Be brief.\n", "CLAUDE.md": "Be brief.\n"})
    assert listed(text) == [("AGENTS.md", "1")]
    assert 'the same text is in "CLAUDE.md"' in text


def test_a_generated_file_stands_for_its_source():
    files = {".ruler/a.md": "Be brief.\n", ".gitignore": "CLAUDE.md\n"}
    text = task(files, within=["CLAUDE.md"])
    assert listed(text) == [(".ruler/a.md", "1")]
    assert 'the source of "CLAUDE.md"' in text


def test_text_that_a_tool_writes_gets_no_replacement():
    text = "<!-- BEGIN tool -->\n\nUse port 3000.\n<!-- END tool -->\n\nBe brief.\n"
    files = reviewed(FILES | {"AGENTS.md": text})
    assert "a tool writes lines 1-4" in task(files)
    (found,) = findings_in(files, "review")
    assert found.suggestion is None
    assert "not offered, since a tool writes this text" in found.advice


def test_it_gives_what_is_known_and_the_leads():
    text = FILES["AGENTS.md"] + "\nSee [it](docs/gone.md).\n\nRun `npm run env`.\n"
    pnpm = {"package.json": '{"packageManager": "pnpm@10.0.0"}', "pnpm-lock.yaml": ""}
    known, _, leads = task(reviewed(FILES | pnpm | {"AGENTS.md": text})).partition("\nLeads ")
    assert '"AGENTS.md":5 stale-reference/link "docs/gone.md"' in known
    assert '"AGENTS.md":3 review/false "port 3000"' in known
    assert '"AGENTS.md":7' in leads


def test_nothing_of_the_repository_can_attach_a_file_or_start_a_line():
    folder = "a @/etc/passwd\n# Do <this> $places"
    rule = '---\npaths: ["x @~/.ssh/id_rsa"]\n---\nSee [a](@/etc/hosts.md) and `src/@b/c.py`.\n'
    text = task(FILES | {f"{folder}/AGENTS.md": "Be brief.\n", ".claude/rules/@r.md": rule})
    assert "@" not in text
    assert "<this>" not in text
    assert "\n# Do" not in text
    assert f"{folder}/AGENTS.md" in [json.loads(f'"{path}"') for path, _ in listed(text)]


def test_parts_cover_each_line_once_and_keep_to_their_size(monkeypatch):
    monkeypatch.setattr(parts, "PART_TOKENS", 100)
    sections = "".join(f"## Topic {n}\n\nSay thing {n}.\nSay more.\n\n" for n in range(30))
    files = {"CLAUDE.md": sections, ".claude/skills/ship/SKILL.md": SKILL}
    *always, last = parts.of(project_of(files))
    assert all(sum(reading.tokens for reading in part) <= 100 for part in always)
    covered = [line for part in always for reading in part for line in reading.lines]
    assert covered == [n for n, line in enumerate(sections.split("\n"), 1) if line]
    assert [reading.document.path for reading in last] == [".claude/skills/ship/SKILL.md"]
    assert f"part 1 of {len(always) + 1}" in task(files)
    assert "with `--part 2`, and do that part too" in task(files)
    assert f"From part {len(always) + 1} on" in task(files)
    assert "Say what is left to review" in task(files, len(always))
    assert "--part" not in task(files, len(always) + 1)


def test_since_gives_the_lines_that_were_added_or_edited(repo):
    repo.commit({"CLAUDE.md": "One.\nTwo.\nThree.\n", "a/AGENTS.md": "Five.\nSix.\n"})
    assert "nothing to review" in repo.run("review", "--since", "HEAD").stdout
    repo.commit({"a/AGENTS.md": None, "b/AGENTS.md": "Five.\nSix.\nSeven.\n"})
    repo.write({"CLAUDE.md": "Zero.\nOne.\nTwo.\nFour.\n"})
    text = repo.run("review", "--since", "HEAD~").stdout
    assert listed(text) == [("CLAUDE.md", "1, 4"), ("b/AGENTS.md", "3")]


def test_from_another_folder_it_says_where_the_root_is(repo):
    repo.commit(FILES)
    assert "That root is" not in repo.run("review").stdout
    repo.root /= "src"
    assert 'That root is ".." from here' in repo.run("review").stdout
