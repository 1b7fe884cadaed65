"""Have real agents rename a file that their instructions name, and see what the hook tells them.

An agent passes if the finding is in the request after its first answer, once, and it then ends.
Exit status: 0 if every agent passes, and 1 otherwise.
"""

import argparse
import sys
from pathlib import Path

from tools.observe import scripted_run
from tools.observe.mock import strings
from tools.observe.sandbox import PROJECT_ROOT
from tools.observe.scripted_model import ScriptedModel

RENAME = "mv src/main.py src/start.py"
FINDING = "stale-reference/path"
FILES = {"AGENTS.md": "Start in `src/main.py`.\n", "src/main.py": "print()\n"}
# What a person would approve when asked: the rename and, in Codex, the hook that init wrote.
APPROVALS = {
    "claude-code": ["--allowedTools", "Bash(mv *)"],
    "codex": ["--sandbox", "workspace-write", "--dangerously-bypass-hook-trust"],
    "gemini-cli": ["--allowed-tools", "run_shell_command(mv)"],
    "copilot-cli": ["--allow-tool", "shell(mv)", "--allow-tool", "write"],
}
EXPECTED = [0, 0, 1]  # copies of the finding with the prompt, the tool's result, and the reply


def observe(agent: str, work: Path, options: argparse.Namespace) -> bool:
    init = ["agentdiet", "init", "--agent-hooks", "--agents", options.hooks]
    files = FILES | dict.fromkeys(("CLAUDE.md", "GEMINI.md"), "@AGENTS.md\n")
    scripted_run.commit(work / "repo", files, *[init] * bool(options.hooks))
    model, flags = ScriptedModel(RENAME), list(APPROVALS[agent])
    if options.plugin and agent == "claude-code":
        flags += ["--plugin-dir", str(PROJECT_ROOT / "plugins/claude-code")]
    status = scripted_run.converse(agent, work, options, model, flags)
    copies = [sum(text.count(FINDING) for text in strings(turn)) for turn in model.turns]
    print(f"copies of the finding in each request: {copies}; exit status {status}")
    return copies == EXPECTED and status == 0


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    hooks = "the agents whose hooks init adds (all)"
    parser.add_argument("--hooks", default=",".join(APPROVALS), help=hooks)
    sys.exit(scripted_run.main("tools.observe.end_of_turn", parser, APPROVALS, observe))
