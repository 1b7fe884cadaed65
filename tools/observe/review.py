"""Have real agents ask for a review's task and submit an answer.

An agent passes if the task and the ruling each reach the model, and `check` then has the finding.
Exit status: 0 if every agent passes, and 1 otherwise.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

from tools.observe import scripted_run
from tools.observe.mock import PROMPT, strings
from tools.observe.sandbox import PROJECT_ROOT
from tools.observe.scripted_model import ScriptedModel

FILES = {
    "AGENTS.md": "The server listens on port 3000.\n",
    "CLAUDE.md": "@AGENTS.md\n",
    "server.py": "PORT = 4100\n",
}
ANSWER = {
    "path": "AGENTS.md",
    "line": 1,
    "verdict": "false",
    "words": "port 3000",
    "reason": "The `PORT` is 4100.",
    "evidence": [{"file": "server.py", "quote": "PORT = 4100"}],
}
COMMANDS = ("agentdiet review", f"agentdiet review --submit - <<< '{json.dumps(ANSWER)}'")
REPLIES = ("Review this repository's instructions", "1 answer accepted")
# What a person would approve when asked. The plugin's command brings its own approval.
APPROVALS = {
    "claude-code": ["--allowedTools", "Bash(agentdiet review:*)"],
    "codex": ["--sandbox", "workspace-write"],
}


def observe(agent: str, work: Path, options: argparse.Namespace) -> bool:
    scripted_run.commit(work / "repo", FILES)
    model, flags, prompt = ScriptedModel(*COMMANDS), APPROVALS[agent], PROMPT
    if options.plugin and agent == "claude-code":
        model.prompt, prompt = "and do what it says", "/agentdiet:review"
        flags = ["--plugin-dir", str(PROJECT_ROOT / "plugins/claude-code")]
    status = scripted_run.converse(agent, work, options, model, flags, prompt)
    pairs = zip(REPLIES, model.turns[1:], strict=False)
    arrived = sum(any(reply in text for text in strings(turn)) for reply, turn in pairs)
    check = ["agentdiet", "check", "--format", "json"]
    done = subprocess.run(check, cwd=work / "repo", capture_output=True, check=False)
    rules = [finding["rule"] for finding in json.loads(done.stdout)["findings"]]
    print(f"{arrived} of {len(REPLIES)} replies arrived; findings: {rules}; exit status {status}")
    return arrived == len(REPLIES) and rules == ["review/false"] and status == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    sys.exit(scripted_run.main("tools.observe.review", parser, APPROVALS, observe))
