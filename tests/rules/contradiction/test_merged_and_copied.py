"""Neither merging files nor copying text hides that two places disagree."""

import pytest

from agentdiet.findings import Severity
from tests.helpers import findings_in, loud

IN_COMMIT = {"GIT_INDEX_FILE": ".git/index"}
RULE = "contradiction/edited-copy"


def warnings(repo, *flags):
    found = repo.findings("--select", "contradiction", *flags)
    return [each for each in found if each["severity"] == "warning"]


@pytest.mark.parametrize("other_file", ["CLAUDE.md", ".github/copilot-instructions.md"])
@pytest.mark.parametrize(
    ("sentence", "one", "other"),
    [
        ("Keep the coverage of new code above {}%.", "80", "90"),
        ("- Open every pull request against {}.", "`trunk`", "`develop`"),
        ("Be brief. Every release goes out through {}.", "`make ship`", "`just release`"),
    ],
)
def test_a_contradiction_outlasts_the_merge_of_its_files(repo, other_file, sentence, one, other):
    page = f"# Shop\n\n## Working here\n\n{sentence}\n"
    repo.commit({"AGENTS.md": page.format(one)})
    repo.commit({other_file: page.format(other)})
    [before] = warnings(repo)
    assert repo.run("unify", "--write").returncode == 0
    for _ in ("in the work tree", "committed"):
        [after] = warnings(repo)
        assert (after["path"], after["fingerprint"]) == ("AGENTS.md", before["fingerprint"])
        repo.commit()


def test_two_names_that_were_written_as_a_list_are_no_warning(repo):
    both = "- [ ] `yarn lint` passes with zero errors\n- [ ] `tsc -b` passes with zero errors\n"
    repo.commit({"AGENTS.md": both, "CLAUDE.md": both})
    repo.commit({"CLAUDE.md": "@AGENTS.md\n"})
    assert warnings(repo) == []


@pytest.mark.parametrize(
    "text",
    [
        "## Web\n\nThe server listens on port 1.\n\n## API\n\nThe server listens on port 2.\n",
        "- Web\n  - The server listens on port 1.\n- API\n  - The server listens on port 2.\n",
        "Web is first. The server listens on port 1.\n\nAPI next. The server listens on port 2.\n",
        "".join(f"- The firewall leaves open port {port}.\n" for port in (22, 80, 443, 8080)),
    ],
)
def test_numbers_with_a_context_of_their_own_are_no_warning(text):
    assert loud(findings_in({"AGENTS.md": text}, "contradiction")) == []


def test_two_numbers_in_one_file_need_no_history():
    text = "A request times out after 30 seconds.\n\nA request times out after 60 seconds.\n"
    [found] = findings_in({"AGENTS.md": text}, "contradiction")
    assert (found.severity, found.place.line, found.related[0].place.line) == (
        Severity.WARNING,
        3,
        1,
    )


PAGE = """# Shop

Be brief.

## Payments

### Refunds

- Round every refund down to the cent, as [the ledger](pay/ledger.py) does.
- Never refund more than was charged.

## Other

Write tests.
"""


def moved(repo, to, agents, **files):
    """The files that hold the section after `move`."""
    config = {
        ".agentdiet.toml": f"agents = {agents}\n",
        "pay/ledger.py": "",
        "CLAUDE.md": "@AGENTS.md\n",
    }
    repo.commit({"AGENTS.md": PAGE, **config, **files})
    done = repo.run("move", "AGENTS.md#Refunds", "--to", to, "--write")
    assert done.returncode == 0, done.stdout + done.stderr
    repo.stage({})
    assert repo.run("hook", env=IN_COMMIT).returncode == 0
    repo.commit()
    copies = repo.git("grep", "-l", "Never refund").split("\n")
    assert len(copies) > 1
    return copies


def edited(repo, paths, old, new):
    return repo.stage({p: (repo.root / p).read_text().replace(old, new) for p in paths})


MOVES = [
    ("skill", ["claude-code", "codex"]),
    ("pay/**/*.py", ["claude-code", "cursor"]),
    ("pay/**/*.py", ["claude-code", "codex", "copilot"]),
]
LAST = "- Never refund more than was charged.\n"
EDITS = [
    ("down", "up"),
    (LAST, ""),
    (LAST, f"{LAST}- Log each one.\n"),
    ("### Refunds", "### Returns"),
]


@pytest.mark.parametrize(("to", "agents"), MOVES)
def test_the_commit_that_edits_only_one_copy_is_stopped(repo, to, agents):
    copies = moved(repo, to, agents)
    for number, edit in enumerate(EDITS):
        path = copies[number % len(copies)]
        done = edited(repo, [path], *edit).run("hook", env=IN_COMMIT)
        assert done.returncode == 1, (path, edit)
        assert RULE in done.stdout
        assert done.stdout.startswith(path)
        rest = [copy for copy in copies if copy != path]
        assert warnings(edited(repo, rest, *edit), "--staged") == []
        repo.git("reset", "--hard")


def test_the_description_counts_but_not_wrapping_or_the_keys_of_one_agent(repo):
    path = moved(repo, *MOVES[0])[-1]
    edited(repo, [path], "\ndescription:", "\nallowed-tools: Read\ndescription:")
    assert warnings(edited(repo, [path], " down to", "\n  down to"), "--staged") == []
    [found] = warnings(edited(repo, [path], "Use it when", "Never use it when"), "--staged")
    assert found["rule"] == RULE


def test_the_globs_count(repo):
    path = moved(repo, *MOVES[1])[0]
    [found] = warnings(edited(repo, [path], "pay/**/*.py", "pay/*.py"), "--staged")
    assert (found["rule"], found["path"]) == (RULE, path)


def test_a_difference_that_is_meant_is_suppressed_once(repo):
    path = moved(repo, *MOVES[0])[0]
    config = (repo.root / ".agentdiet.toml").read_text()
    edited(repo, [path], "down", "up")
    repo.stage({".agentdiet.toml": f'{config}[[suppress]]\nrule = "{RULE}"\npath = "{path}"\n'})
    assert warnings(repo, "--staged") == []
    repo.commit({".agentdiet.toml": config})
    assert warnings(edited(repo, [path], "cent", "euro"), "--staged") == []


def test_skills_that_only_share_a_section_are_not_copies(repo):
    def skill(name):
        header = f"---\nname: {name}\ndescription: Use it to {name}.\n---\n"
        return f"{header}## Steps\n\nNow {name}.\n\n## Output\n\nReply with one short table.\n"

    one, other = ".agents/skills/ship/SKILL.md", ".claude/skills/triage/SKILL.md"
    repo.commit(
        {"AGENTS.md": f"To ship, read `{one}`.\n", one: skill("ship"), other: skill("triage")}
    )
    assert warnings(edited(repo, [one], "table", "list"), "--staged") == []


def test_general_headings_do_not_set_two_statements_apart():
    text = "# Shop\n\n## Style\n\nIndent with tabs.\n\n## Conventions\n\nIndent with 2 spaces.\n"
    assert len(loud(findings_in({"AGENTS.md": text}, "contradiction"))) == 1


@pytest.mark.parametrize("is_merged", [True, False])
def test_headings_that_a_merge_brought_do_not_set_two_statements_apart(repo, is_merged):
    setup, packages = "## Setup\n\nUse pnpm to install.\n", "## Packages\n\nUse yarn to install.\n"
    earlier = {"CLAUDE.md": packages} if is_merged else {}
    repo.commit({"package.json": "{}", "AGENTS.md": setup} | earlier)
    repo.write({"AGENTS.md": f"{setup}\n{packages}", "CLAUDE.md": "@AGENTS.md\n"})
    assert ("contradiction/statements" in repo.run("check").stdout) is is_merged
    repo.commit({})
    assert ("contradiction/statements" in repo.run("check").stdout) is is_merged
