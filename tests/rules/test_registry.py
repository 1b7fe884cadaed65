"""The list of rules, which imports a module only when its rules are called for."""

import importlib
import pkgutil
import subprocess
import sys

from agentdiet import rules
from agentdiet.rules.rule import Rule
from tests.helpers import Repo


def test_every_rule_that_a_module_defines_is_listed():
    names = [module.name for module in pkgutil.walk_packages(rules.__path__, "agentdiet.rules.")]
    values = [value for name in names for value in vars(importlib.import_module(name)).values()]
    assert {value.id for value in values if isinstance(value, Rule)} == set(rules.RULES)


def test_a_check_leaves_out_the_code_that_no_file_calls_for(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit({"AGENTS.md": "Start in `src/main.py`.\n", "src/main.py": "print()\n"})
    code = "import sys; from agentdiet.cli.main import main; main(['check']); print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=repo.root, capture_output=True, text=True, check=True
    )
    imported = done.stdout.split()
    assert "agentdiet.rules.stale_reference.paths_and_links" in imported
    unwanted = ("agentdiet.rewrite", "agentdiet.review.", "agentdiet.rules.review", "rich")
    assert [name for name in imported if name.startswith(unwanted)] == []
