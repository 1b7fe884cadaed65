"""The real Claude Code does a review, told what to run by a scripted model."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from tests.helpers import ROOT
from tools.observe.review import FILES

MANUAL = (ROOT / "docs/ci.md").read_text("utf-8")
WORKFLOW = re.search(r"(?s)## A scheduled review.*?```yaml\n(.*?)```", MANUAL)[1]
# Runs a shell script beside the model, in a network of their own.
WITH_MODEL = """
import os, subprocess, sys, threading
from tools.observe.review import COMMANDS
from tools.observe.scripted_model import ScriptedModel

model = ScriptedModel(*COMMANDS, prompt="Review this repository")
threading.Thread(target=model.serve_forever, daemon=True).start()
env = os.environ | {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}"}
os._exit(subprocess.run(["bash", "-eo", "pipefail", "-c", sys.argv[1]], env=env).returncode)
"""


@pytest.fixture
def programs(program, tmp_path):
    """A folder of CLIs, as `tools.observe` takes it."""
    folder = tmp_path / "clis/node_modules/.bin"
    folder.mkdir(parents=True)
    (folder / "claude").symlink_to(program("claude-for-tests"))
    return folder


def test_the_scheduled_review_in_the_manual(repo, home, programs, offline, tmp_path):
    hooks = (
        '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}}'
    )
    repo.commit(FILES | {".claude/settings.json": hooks})
    steps = {step.get("name"): step for step in yaml.safe_load(WORKFLOW)["jobs"]["review"]["steps"]}
    done = subprocess.run(
        [
            *offline,
            sys.executable,
            "-c",
            WITH_MODEL,
            f"{steps['Review']['run']}\n{steps['Report']['run']}",
        ],
        cwd=repo.root,
        env={
            "PATH": os.pathsep.join(
                [str(programs), os.path.dirname(sys.executable), os.environ["PATH"]]
            ),
            "PYTHONPATH": str(ROOT),
            "HOME": str(home),
            "ANTHROPIC_API_KEY": "dummy-key-for-the-mock-server",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        },
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stderr
    assert "A reader judged this false" in (tmp_path / "summary").read_text()
    assert repo.git("status", "-s") == "?? .agentdiet-review.json"


def test_actionlint_passes_that_workflow(program):
    done = subprocess.run(
        [program("actionlint"), "-"], input=WORKFLOW, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
