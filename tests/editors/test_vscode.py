import json
import os
import shutil
import subprocess

import pytest
from filelock import FileLock

from agentdiet.agents.registry import AGENTS
from agentdiet.common import globs
from tests.editors import instruction_files
from tests.editors.conftest import BROKEN
from tests.helpers import ROOT

EXTENSION = ROOT / "editors/vscode"
# With only loopback, neither the editor nor the browser can call home.
OFFLINE = ["unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def can_go_offline():
    return shutil.which("unshare") and not subprocess.run([*OFFLINE, "true"]).returncode


@pytest.fixture
def work(program, missing, tmp_path, tmp_path_factory):
    """Runs a script of the extension's tests in a repository."""
    node, npm, browser, editor = map(program, ("node", "npm", "chromium", "code-server"))
    if not (EXTENSION / "node_modules").exists():
        missing("the extension's packages are not installed; run `npm ci` in editors/vscode")
    # Other workers pack it into the same file.
    with FileLock(tmp_path_factory.getbasetemp().parent / "vsix.lock"):
        subprocess.run([npm, "run", "--silent", "package"], cwd=EXTENSION, check=True)
        vsix = shutil.copy(EXTENSION / "agentdiet.vsix", tmp_path)

    folders = [os.path.dirname(editor), *os.get_exec_path()]
    path = os.pathsep.join(f for f in folders if not shutil.which("agentdiet", path=f))

    def run(script, repository):
        session = [node, script, vsix, browser, tmp_path]
        done = subprocess.run(
            [*(OFFLINE if can_go_offline() else ()), *session, repository.root],
            cwd=EXTENSION,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.stdout == "done\n", f"{done.stderr}\nSee {tmp_path}/failure.png"

    return run


def test_a_session(work, project, launcher, tmp_path):
    launcher(project.root / ".venv/bin", f'echo >> "{tmp_path}/starts"')
    work("test/session.mjs", project)


def test_other_files_reach_the_disk(work, spread, launcher, tmp_path):
    launcher(tmp_path / "bin")
    work("test/saving.mjs", spread)


def test_failures_settings_and_explanations(work, advised, launcher, tmp_path):
    launcher(tmp_path / "bin", BROKEN.format(tmp_path))
    work("test/advice.mjs", advised)


def test_a_readers_finding(work, judged, launcher, tmp_path):
    launcher(tmp_path / "bin")
    work("test/review.mjs", judged)


def test_the_setting_offers_every_agent():
    settings = json.loads((EXTENSION / "package.json").read_text())["contributes"]["configuration"]
    assert settings["properties"]["agentdiet.agents"]["items"]["enum"] == list(AGENTS)


def test_every_instruction_file_is_handed_to_the_server():
    groups = json.loads((EXTENSION / "src/files.json").read_text())
    patterns = [pattern for group in groups.values() for pattern in group]
    files = [*instruction_files.of_the_rules_examples(), "src/main.py"]
    assert [f for f in files if not any(globs.matches(p, f) for p in patterns)] == ["src/main.py"]
