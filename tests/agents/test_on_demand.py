"""A check imports and runs only what a repository's files call for."""

import subprocess
import sys
from unittest import mock

from agentdiet.agents import registry
from agentdiet.agents.model import Role
from agentdiet.engine.check import check
from tests.helpers import project_of

SCRIPT = "import sys; from agentdiet.cli.main import main; main(['check']); print(*sys.modules)"


def imported(repo):
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=repo.root, capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_only_a_generator_in_use_is_imported(repo):
    repo.commit({".ruler/AGENTS.md": "Use tabs.\n"})
    generators = {f"agentdiet.generators.{name}" for name in ("ruler", "rulesync", "laravel_boost")}
    assert imported(repo) & generators == {"agentdiet.generators.ruler"}


def test_no_parser_is_imported_for_files_that_are_as_they_were(repo):
    broken = "---\npaths:\n  - *.md\n---\nWrap lines.\n"
    repo.commit({"CLAUDE.md": "Grüße, 世界.\n" * 1000, ".claude/rules/a.md": broken})
    assert {"yaml", "pyromark"} <= imported(repo)
    assert imported(repo).isdisjoint({"yaml", "pyromark", "regex", "tiktoken"})


def test_an_agent_that_is_not_checked_runs_only_for_its_total():
    project = project_of({"AGENTS.md": "Use tabs.\n"})
    with mock.patch.object(registry, "load", wraps=registry.load) as load:
        check(project)
        ran = [call.args[0] for call in load.call_args_list]
    assert sorted(ran) == sorted(project.checked_agents)
    assert "crush" not in ran
    assert project.total("crush") == project.total("codex") > 0


def test_the_file_of_an_agent_that_is_not_checked_is_no_doc():
    text = "Read `.agents/rules/style.md` and `.agents/notes.md`.\n"
    files = {"AGENTS.md": text, ".agents/rules/style.md": "Use tabs.\n", ".agents/notes.md": "Hi\n"}
    docs = [load.path for load in project_of(files).loads("codex") if load.role is Role.DOC]
    assert docs == [".agents/notes.md"]
