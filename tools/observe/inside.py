"""Process 1 of the sandbox: runs one agent against the mock and prints the request it sent.

Leaving this process ends everything the agent started.
"""

import json
import os
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from tools.observe.agents import AGENTS, Run
from tools.observe.mock import Mock
from tools.observe.scenario import write_files


@dataclass(frozen=True)
class Job:
    """What the sandbox is told, as JSON on its command line."""

    agent: str
    work: str  # holds home/, repo/ and tmp/
    clis: str
    cache: str
    cwd: str
    trusted: bool
    timeout: float


def main(job: Job) -> None:
    """Print the request as JSON, or `null` if the agent sent none."""
    if os.getpid() != 1:
        sys.exit("agents run only inside the sandbox: use `python -m tools.observe`")
    agent, work, clis = AGENTS[job.agent], Path(job.work), Path(job.clis)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    mock = Mock(agent.sends_tools)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{mock.server_port}"
    run = Run(work / "home", work / "repo", Path(job.cache), url, job.trusted)
    launch = agent.launch(run)
    write_files(run.home, launch.home_files)
    env = {
        "PATH": os.environ["PATH"],
        "HOME": str(run.home),
        "TMPDIR": str(work / "tmp"),
        "LANG": "C.UTF-8",
        "TERM": "dumb",
        "DO_NOT_TRACK": "1",
        "npm_config_offline": "true",
        "NODE_COMPILE_CACHE": str(run.cache / "node"),
        **launch.env,
    }
    process = subprocess.Popen(
        [str(clis / agent.program), *launch.args],
        cwd=run.repo / job.cwd,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
    )
    deadline = time.monotonic() + job.timeout
    while mock.first is None and process.poll() is None and time.monotonic() < deadline:
        time.sleep(0.05)
    print(json.dumps(mock.first), flush=True)
    # A normal exit can crash on a lock held by a server thread that is still logging.
    os._exit(0)


if __name__ == "__main__":
    main(Job(**json.loads(sys.argv[1])))
