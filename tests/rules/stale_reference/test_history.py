"""What real git history proves."""

import pytest

from tests.helpers import Repo

CODE = "".join(f"line {n}\n" for n in range(30))


def stale(repo, *arguments):
    return [f for f in repo.findings(*arguments) if f["rule"].startswith("stale-reference")]


def test_a_deletion_is_named(repo):
    repo.commit({"AGENTS.md": "Jobs live in `lib/jobs.py`.\n", "lib/jobs.py": CODE})
    commit = repo.commit({"lib/jobs.py": None})
    [found] = stale(repo)
    assert found["message"] == f"`lib/jobs.py` does not exist: it was deleted in {commit[:7]}."
    assert (found["severity"], found["fixable"]) == ("warning", False)


def test_a_chain_of_renames_is_followed_to_its_end(repo):
    repo.commit({"AGENTS.md": "See `lib/jobs.py` in `lib/`.\n", "lib/jobs.py": CODE})
    first = repo.commit({"lib/jobs.py": None, "src/jobs.py": CODE})
    repo.commit({"src/jobs.py": None, "app/jobs.py": CODE})
    file, folder = stale(repo)
    assert f"renamed to app/jobs.py in {first[:7]}" in file["message"]
    assert (file["advice"], folder["advice"]) == (
        "Change it to `app/jobs.py`.",
        "Change it to `app/`.",
    )


def test_a_move_that_is_not_staged_is_seen(repo):
    repo.commit({"AGENTS.md": "See `lib/jobs.py`.\n", "lib/jobs.py": CODE})
    repo.write({"lib/jobs.py": None, "lib/tasks.py": CODE})
    assert "renamed to lib/tasks.py by this change" in stale(repo)[0]["message"]


@pytest.mark.parametrize(
    "change",
    [
        {".gitignore": "lib/\n"},
        {"lib/jobs.py.j2": CODE},
        {"pkg/lib/jobs.py": "other"},
        {"AGENTS.md": "We removed `lib/jobs.py`.\n"},
    ],
)
def test_a_file_that_went_is_no_fault_if(repo, change):
    repo.commit({"AGENTS.md": "See `lib/jobs.py`.\n", "lib/jobs.py": CODE})
    repo.commit({"lib/jobs.py": None})
    repo.commit(change)
    assert stale(repo) == []


def test_a_script_that_only_a_workspace_still_has(repo):
    with_lint = '{\n"scripts": {\n"lint": "eslint"\n}}'
    files = {"package.json": with_lint, "ui/package.json": with_lint}
    repo.commit(files | {"AGENTS.md": "Run `pnpm lint`.\n"})
    commit = repo.commit({"package.json": '{\n"scripts": {\n}}'})
    [found] = stale(repo)
    assert (found["severity"], commit[:7] in found["message"]) == ("warning", True)


@pytest.mark.parametrize(("before", "count"), [("", 0), ("The pages are in `ui/`.\n\n", 1)])
def test_a_script_follows_the_text_to_a_folder_that_is_newly_named(repo, before, count):
    with_lint, text = '{"scripts": {"lint": "eslint"}}', "Run `pnpm lint`.\n"
    repo.commit(
        {"AGENTS.md": before + text, "package.json": with_lint, "ui/package.json": with_lint}
    )
    repo.commit(
        {"package.json": "{}", "AGENTS.md": f"Work in `ui/`.\n\n{before}## Checks\n\n{text}"}
    )
    assert len(stale(repo)) == count


def test_a_script_that_came_after_its_line_is_proven_too(repo):
    repo.commit({"AGENTS.md": "Run `npm run lint`.\n", "package.json": "{}"})
    repo.commit({"package.json": '{"scripts": {"lint": "eslint"}}'})
    repo.commit({"package.json": "{}"})
    assert [found["row"] for found in stale(repo)] == ["was-true"]


def test_a_shallow_clone_reports_what_is_certain_under_the_same_name(repo, tmp_path):
    text = "See [jobs](lib/jobs.md) and `old/run.py`.\n"
    repo.commit({"AGENTS.md": text, "lib/jobs.md": CODE, "old/run.py": "x"})
    repo.commit({"lib/jobs.md": None, "old/run.py": None})
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "shallow")
    shallow = Repo(tmp_path / "shallow")
    link, _ = stale(repo)
    assert [(f["rule"], f["fingerprint"]) for f in stale(shallow)] == [
        (link["rule"], link["fingerprint"])
    ]
    assert shallow.run("check").stderr.count("no full git history") == 1


@pytest.mark.parametrize(
    "text", ["Use `lib/new.py`; `lib/old.py` breaks.", "Recommended layout:\n\n- `projects/`"]
)
def test_a_contrast_or_a_suggestion_is_no_warning(repo, text):
    repo.commit({"AGENTS.md": f"{text}\n", "lib/old.py": CODE, "ui/projects/a.py": "a"})
    repo.commit({"lib/old.py": None, "lib/new.py": CODE, "ui/projects/a.py": None})
    assert repo.run("check").returncode == 0


@pytest.mark.parametrize(("new", "status"), [("config/live.yml", 1), ("app/config/deploy.yml", 0)])
def test_a_rename_is_caught_although_a_namesake_remains(repo, new, status):
    files = {"config/deploy.yml": CODE, "saas/config/deploy.yml": "other"}
    repo.commit(files | {"AGENTS.md": "Deploy with `config/deploy.yml`.\n"})
    repo.stage({"config/deploy.yml": None, new: CODE})
    assert repo.run("check", "--staged").returncode == status


def test_a_folder_whose_files_come_and_go_may_be_empty(repo):
    repo.commit(
        {"AGENTS.md": "Specs are in `docs/specs/`.\n"} | {f"docs/specs/{n}": "a" for n in range(4)}
    )
    for number in range(3):
        repo.commit({f"docs/specs/{number}": None})
    repo.stage({"docs/specs/3": None})
    assert repo.run("check", "--staged").returncode == 0
