"""Each entry that `init` writes, run in a shell the way its agent runs it.

Cursor's way is from @cursor/sdk 1.5.3, and VS Code's from its hook reference and Copilot Chat's
source. `tools/observe/end_of_turn.py` runs the other agents themselves.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from agentdiet.setup.agent_hooks import HOOKS
from agentdiet.setup.edits import values_under

SCRIPTS = str(Path(sys.executable).parent)
STOP = {"session_id": "one", "hook_event_name": "Stop", "stop_hook_active": False}
TIMED = STOP | {"timestamp": "2026-01-01T00:00:00Z"}
CURSOR = {"conversation_id": "one", "hook_event_name": "stop", "loop_count": 0}
IN_VS_CODE = ("hookSpecificOutput", "reason")
# The agent whose entry is run, the event, and where the caller looks for the text.
RUNS = {
    "Claude Code": ("claude-code", STOP, ("hookSpecificOutput", "additionalContext")),
    "Codex": ("codex", STOP, ("reason",)),
    "Gemini CLI": ("gemini-cli", TIMED | {"hook_event_name": "AfterAgent"}, ("reason",)),
    "Copilot CLI": ("copilot", {"sessionId": "one", "timestamp": 1}, ("reason",)),
    "Copilot CLI, borrowed": ("claude-code", TIMED | {"stop_reason": "end_turn"}, ("reason",)),
    "VS Code": ("copilot", TIMED, IN_VS_CODE),
    "VS Code, borrowed": ("claude-code", TIMED, IN_VS_CODE),
    "Cursor": ("cursor", CURSOR, ("followup_message",)),
    "Cursor, borrowed": ("claude-code", CURSOR, ("followup_message",)),
}


@pytest.fixture
def broken(repo):
    repo.commit({"AGENTS.md": "Start in `src/main.py`.\n", "src/main.py": "print()\n"})
    repo.run("init", "--agent-hooks", "--agents", ",".join(HOOKS))
    repo.commit()
    repo.git("mv", "src/main.py", "src/start.py")
    return repo


def written_line(repo, agent):
    (line,) = values_under(json.loads((repo.root / HOOKS[agent].file).read_text()), "command")
    return line


def run(repo, shell, line, event, path):
    given = json.dumps(event)
    if event is CURSOR:
        line, given = f"{line} <<'CURSOR_HOOK_EOF'\n{given}\nCURSOR_HOOK_EOF", ""
    env = os.environ | {"PATH": path}
    return subprocess.run(
        [shell, "-c", line], cwd=repo.root, env=env, input=given, capture_output=True, text=True
    )


@pytest.mark.parametrize(("agent", "event", "keys"), RUNS.values(), ids=RUNS)
def test_the_finding_is_where_the_caller_looks(broken, agent, event, keys):
    path = os.pathsep.join([SCRIPTS, os.environ["PATH"]])
    done = run(broken, "/bin/sh", written_line(broken, agent), event, path)
    assert done.returncode == 0, done.stderr
    reply = json.loads(done.stdout)
    for key in keys[:-1]:
        reply = reply[key]
    assert "src/start.py" in reply[keys[-1]]
    assert reply.get("decision") == ("block" if keys[-1] == "reason" else None)


@pytest.mark.parametrize("is_installed", [False, True], ids=["missing", "too old"])
def test_an_agent_that_heeds_the_status_is_never_held_up(broken, tmp_path, is_installed):
    if is_installed:
        (tmp_path / "agentdiet").write_text("#!/bin/sh\nexit 2\n")
        (tmp_path / "agentdiet").chmod(0o755)
    for agent in HOOKS.keys() - {"cursor"}:
        done = run(broken, "/bin/sh", written_line(broken, agent), STOP, str(tmp_path))
        assert (done.returncode, done.stdout) == (0, "")
