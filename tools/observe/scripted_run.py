"""Runs real agents, each in a sandbox, against a model that follows a script."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Collection, Mapping
from pathlib import Path

from tools.observe.agents import AGENTS, Run
from tools.observe.mock import PROMPT
from tools.observe.sandbox import search_path
from tools.observe.scenario import write_files
from tools.observe.scripted_model import ScriptedModel

# Takes an agent, a scratch folder and the options, and says whether the agent passed.
Observation = Callable[[str, Path, argparse.Namespace], bool]


def commit(repo: Path, files: Mapping[str, str], *commands: list[str]) -> None:
    """Makes a repository of these files, and of what the commands add."""
    write_files(repo, dict(files))
    save = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm."]
    for command in (["git", "init", "-q"], *commands, ["git", "add", "-A"], save):
        subprocess.run(command, cwd=repo, stdout=sys.stderr, check=True)


def converse(
    agent: str,
    work: Path,
    options: argparse.Namespace,
    model: ScriptedModel,
    flags: list[str],
    prompt: str = PROMPT,
) -> int:
    """Runs the agent in the repository below `work`, and gives its exit status."""
    threading.Thread(target=model.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{model.server_port}"
    run = Run(work / "home", work / "repo", work / "cache", url, trusted=True)
    launch = AGENTS[agent].launch(run)
    profile = f"export PATH={shlex.quote(os.environ['PATH'])}\n"  # Codex starts a login shell
    write_files(run.home, launch.home_files | {".profile": profile})
    arguments = [prompt if word == PROMPT else word for word in launch.args]
    done = subprocess.run(
        [options.clis / AGENTS[agent].program, *arguments, *flags],
        cwd=run.repo,
        env=os.environ | launch.env,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        timeout=options.timeout,
        check=False,
    )
    if options.debug:
        write_files(options.debug, {f"{agent}.json": json.dumps(model.turns, indent=1)})
    return done.returncode


def _in_sandbox(agent: str, options: argparse.Namespace, name: str) -> bool:
    unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
    unshare += ["--map-root-user"] * (os.geteuid() != 0)
    module = [sys.executable, "-m", name, *sys.argv[1:]]
    with tempfile.TemporaryDirectory(prefix="observe-") as work:
        for name in ("home", "tmp"):
            Path(work, name).mkdir()
        env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), search_path(options.clis)]),
            "HOME": f"{work}/home",
            "TMPDIR": f"{work}/tmp",
            "LANG": "C.UTF-8",
            "TERM": "dumb",
            "DO_NOT_TRACK": "1",
        }
        command = [*unshare, *module, "--inside", agent, work]
        done = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    verdict = "failed" if done.returncode else "passed"
    print(f"{agent} {AGENTS[agent].version(options.clis)} {verdict}: {done.stdout.strip()}")
    if done.returncode:
        print(done.stderr, file=sys.stderr)
    return done.returncode == 0


def main(
    name: str, parser: argparse.ArgumentParser, agents: Collection[str], observe: Observation
) -> int:
    """`name` is the module to start again as process 1 of each sandbox."""
    add = parser.add_argument
    add("clis", type=lambda text: Path(text).resolve(), help="scratch folder holding the CLIs")
    add("--agent", action="append", choices=agents, help="only this agent (repeatable)")
    add("--plugin", action="store_true", help="give Claude Code the plugin")
    add("--timeout", type=float, default=180, help="seconds to wait for an agent to end")
    add("--debug", type=Path, help="keep the requests here (they hold vendors' prompts)")
    add("--inside", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside and os.getpid() == 1:  # so leaving ends everything that the agent started
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        passed = observe(options.inside[0], Path(options.inside[1]), options)
        sys.stdout.flush()
        os._exit(not passed)  # a normal exit can crash on a lock that a server thread holds
    verdicts = [_in_sandbox(agent, options, name) for agent in options.agent or agents]
    return int(not all(verdicts))
