"""The real Claude Code drops a hook or a key exactly where agentdiet says that it does."""

import json
import os
import subprocess
import sys

import pytest

from agentdiet.findings import Severity
from tests.helpers import ROOT, findings_in, project_of

SETTINGS, EVENT = ".claude/settings.json", "UserPromptSubmit"
# Runs Claude Code beside a model that calls its shell tool once, in a network of their own.
WITH_MODEL = """
import os, subprocess, sys, threading
from tools.observe.scripted_model import ScriptedModel

model = ScriptedModel("touch by-the-model", prompt="Begin")
threading.Thread(target=model.serve_forever, daemon=True).start()
env = os.environ | {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{model.server_port}"}
os._exit(subprocess.run(sys.argv[1:], env=env, stdin=subprocess.DEVNULL).returncode)
"""


def hook(name, **more):
    return {"type": "command", "command": f"touch {name}"} | more


def group(name, **more):
    return {"hooks": [hook(name, **more)]}


GROUPS = {
    "plain": group("plain"),
    "more-keys": group("more-keys", timeout=9.5, note="ours") | {"description": "Ours."},
    "matcher-object": group("matcher-object") | {"matcher": {"tools": ["Edit"]}},
    "matcher-list": group("matcher-list") | {"matcher": ["Edit"]},
    "matcher-null": group("matcher-null") | {"matcher": None},
    "flat": hook("flat"),
    "text": "touch text",
    "hooks-object": {"hooks": hook("hooks-object")},
    "hook-text": {"hooks": ["touch hook-text"]},
    "no-type": {"hooks": [{"command": "touch no-type"}]},
    "other-type": group("other-type", type="shell"),
    "command-list": group("command-list", command=["touch", "command-list"]),
    "timeout-text": group("timeout-text", timeout="30"),
    "timeout-zero": group("timeout-zero", timeout=0),
    "timeout-true": group("timeout-true", timeout=True),
}


@pytest.fixture
def claude(repo, home, program, offline):
    """Gives the files that are in the repository's root after a turn."""

    def run(files, prompt="Begin"):
        repo.write(files)
        trust = {"projects": {str(repo.root): {"hasTrustDialogAccepted": True}}}
        (home / ".claude.json").write_text(json.dumps(trust))
        command = [program("claude-for-tests"), "-p", prompt, "--permission-mode", "default"]
        done = subprocess.run(
            [*offline, sys.executable, "-c", WITH_MODEL, *command],
            cwd=repo.root,
            env={
                "PATH": os.environ["PATH"],
                "PYTHONPATH": str(ROOT),
                "HOME": str(home),
                "ANTHROPIC_API_KEY": "dummy-key-for-the-mock-server",
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            },
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return set(os.listdir(repo.root))

    return run


def settings(hooks, **more):
    return {SETTINGS: json.dumps({"hooks": hooks} | more, indent=2)}


def severities(files):
    return [found.severity for found in findings_in(files, "misconfigured")]


def test_an_entry_is_reported_if_and_only_if_it_is_not_run(claude):
    ran = claude(settings({EVENT: list(GROUPS.values())}))
    assert "plain" in ran
    assert {name: severities(settings({EVENT: [one]})) for name, one in GROUPS.items()} == {
        name: [] if name in ran else [Severity.WARNING] for name in GROUPS
    }


@pytest.mark.parametrize(
    "hooks",
    [
        {EVENT: group("own")},
        {"userPromptSubmit": [group("own")]},
        {"hooks": {EVENT: [group("own")]}},
        {"hooks": {"PreToolUse": [group("own")]}},
        {"PreToolUse": [GROUPS["matcher-object"]]},
        {"PreToolUse": {}},
        {"PermissionRequest": [GROUPS["no-type"]]},
    ],
    ids=range(7),
)
def test_it_is_an_error_where_the_other_hooks_are_lost_too(claude, hooks):
    files = settings(hooks | {"SessionStart": [group("other")]})
    ran = claude(files)
    assert "own" not in ran
    assert severities(files) == [Severity.WARNING if "other" in ran else Severity.ERROR]


@pytest.mark.parametrize("key", ["allowed-tools", "allowed_tools", "allowedTools"])
def test_a_misspelt_key_of_a_command_allows_nothing(claude, key):
    files = {".claude/commands/go.md": f"---\ndescription: Go\n{key}: Bash(touch *)\n---\nBegin\n"}
    is_allowed = "by-the-model" in claude(files, "/go")
    assert is_allowed == (key == "allowed-tools")
    assert severities(files) == ([] if is_allowed else [Severity.WARNING])


@pytest.mark.parametrize(
    "hooks",
    [
        None,
        [],
        {"PreToolUse": None, "Stop": {}, "$comment": "Ours."},
        {"EventOfALaterRelease": [{"hooks": [{"type": "http", "url": "https://example.com"}]}]},
    ],
)
def test_nothing_is_said_where_no_hook_is_known_to_be_lost(hooks):
    assert severities(settings(hooks)) == []


def test_a_file_that_is_ignored_excludes_nothing():
    files = {"CLAUDE.md": "Be brief.\n"} | settings([group("a")], claudeMdExcludes=["**/CLAUDE.md"])
    assert "CLAUDE.md" in project_of(files).always_by_file("claude-code")
    assert severities(files) == [Severity.ERROR]
