import os
import shutil
import sys

import pytest

from tests.generators.samples import RULES
from tests.helpers import ROOT
from tests.lsp.spread import SPREAD
from tests.review import samples

# A first line for `launcher`: the program fails until the folder has a file named "repaired".
BROKEN = '[ -e "{}/repaired" ] || {{ echo "No module named pygls" >&2; exit 1; }}'
GUIDE = """\
# Guide

😀 é Read `docs/Style.md` first.

See [how to name things](docs/style.md#naming).

The program starts in `src/main.py`.
"""


@pytest.fixture
def project(repo):
    """The repository that both editors' sessions work in."""
    repo.commit(
        {
            "CLAUDE.md": GUIDE,
            "docs/style.md": "# Style\n\nBe brief.\n",
            "src/main.py": "print('hello')\n",
            ".cursor/rules/tabs.md": "---\nalwaysApply: true\n---\nKeep commits small.\n",
            ".gitignore": ".venv/\n",
        }
    )
    return repo


@pytest.fixture
def spread(repo):
    """A repository whose actions reach into other files."""
    repo.commit(SPREAD)
    return repo


@pytest.fixture
def advised(repo):
    """A repository with a refused fix, a suggested edit and a duplicate of several lines."""
    files = {
        "AGENTS.md": f"# Guide\n\n{RULES}",
        ".cursorrules": f"{RULES}\n## Style\n\nUse tabs.\n",
    }
    steps = "".join(f"{n}. Check part {n} of the release and write it down.\n" for n in range(1, 9))
    claude = f"# Notes\n\n## Style\n\nBe brief.\n\n## Releasing\n\n{steps}"
    repo.commit(files | {"CLAUDE.md": claude, "ci.toml": "[budget]\nmax-tokens = 10\n"})
    return repo


@pytest.fixture
def judged(repo):
    """A repository with a reader's finding and its replacement."""
    repo.commit(samples.reviewed(samples.FILES))
    return repo


@pytest.fixture
def program(missing):
    """Finds a program on PATH, or where .ci/setup/editors puts it."""
    tools = os.path.join(os.environ.get("AGENTDIET_TOOLS", ROOT / ".tools"), "bin")

    def find(name):
        found = shutil.which(name, path=tools) or shutil.which(name)
        return found or missing(f"{name} is not installed; .ci/setup/editors installs it")

    return find


@pytest.fixture
def launcher():
    """Writes an `agentdiet` program into a folder."""

    def write(folder, first=""):
        folder.mkdir(parents=True)
        (folder / "agentdiet").write_text(
            f'#!/bin/sh\n{first}\nexec "{sys.executable}" -m agentdiet "$@"\n'
        )
        (folder / "agentdiet").chmod(0o755)
        return folder

    return write
