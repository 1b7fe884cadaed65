"""What the other commands make of text that a plan has moved."""

import pytest

from agentdiet.agents.pointed_docs import MARK

RULE, DOC = ".cursor/rules/project.mdc", "docs/agents/design.md"
TEXT = (
    "The tables are in [the schema](mdc:db/schema.rb), and each answer is a `FareTable`.\n\n"
    "## Fares\n\n" + "".join(f"- Round the fare of zone {n} up to a cent.\n" for n in range(250))
)
FILES = {RULE: f"---\nalwaysApply: true\n---\n\n{TEXT}", "db/schema.rb": "tables\n"}
PLAN = f"""version = 1
[[step]]
text = "{RULE}"
action = "doc"
to = "{DOC}"
when = "Before you change fares"
"""


@pytest.fixture
def slim(repo, tmp_path):
    def run():
        (tmp_path / "plan.toml").write_text(PLAN)
        done = repo.run("slim", "--apply", tmp_path / "plan.toml", "--write")
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    return run


def test_diff_accepts_the_title_of_the_new_doc_and_no_other(repo, slim):
    repo.commit(FILES)
    slim()
    assert repo.run("diff", "--fail-on-loss").returncode == 0
    repo.write({DOC: (repo.root / DOC).read_text().replace("# Design", "# Never do this")})
    assert repo.run("diff", "--fail-on-loss").returncode == 1


@pytest.mark.parametrize(
    ("before", "after"), [("## Forbidden\n\n", ""), ("", "## Forbidden\n\n"), ("", "")]
)
def test_the_name_of_a_doc_excuses_no_heading_but_its_title(repo, before, after):
    order = "- Push to main.\n"
    repo.commit({"AGENTS.md": f"# Git\n\n{before}{order}"})
    repo.write(
        {
            "AGENTS.md": "# Git\n\nTo push, read `docs/forbidden.md`.\n",
            "docs/forbidden.md": f"{MARK}\n\n# Git\n\n{after}{order}",
        }
    )
    repo.git("add", ".")
    assert repo.run("diff", "--fail-on-loss").returncode == (before != after)


def test_a_link_that_only_cursor_knows_becomes_a_plain_one(repo, slim):
    repo.commit(FILES)
    slim()
    assert "[the schema](../../db/schema.rb)" in (repo.root / DOC).read_text()


def test_history_follows_the_text_into_the_doc(repo, slim):
    repo.commit(FILES | {"fares.py": "class FareTable:\n    rows = 1\n"})
    repo.commit({"fares.py": "rows = 1\n"})
    slim()
    repo.commit()
    [found] = [f for f in repo.findings() if f["rule"] == "stale-reference/symbol"]
    assert (found["path"], found["severity"]) == (DOC, "warning")
    assert "Row      was-true" in repo.run("explain", f"{DOC}:{found['line']}").stdout


def test_a_budget_that_has_become_loose_is_named(repo, slim):
    repo.commit(FILES | {".agentdiet.toml": "[budget]\nmax-tokens = 9500\n"})
    assert "lower `max-tokens` in the config, which is 9,500" in slim()


@pytest.mark.parametrize("written", ["`@/`", "`@/db`", "[it](/db)", "@/db/schema.rb"])
def test_a_path_that_starts_at_the_root_moves_as_it_is(repo, slim, written):
    line = f"\nImport from {written} only.\n"
    repo.commit(FILES | {RULE: FILES[RULE] + line, "docs/agents/db/notes.txt": "notes\n"})
    slim()
    assert (repo.root / DOC).read_text().endswith(line)
