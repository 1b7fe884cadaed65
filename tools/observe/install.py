"""Installs the latest agent CLIs into a scratch folder."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tools.observe.agents import Agent


def install(clis: Path, agents: Sequence[Agent]) -> None:
    clis.mkdir(parents=True, exist_ok=True)
    # Install scripts need the same Node.js that will run the agents.
    path = os.pathsep.join([str(clis / "runtime" / "bin"), *os.get_exec_path()])

    def run(*command: str | Path) -> None:
        subprocess.run(command, env={**os.environ, "PATH": path}, stdout=sys.stderr, check=True)

    if packages := [f"{agent.package}@latest" for agent in agents if agent.from_npm]:
        run("npm", "install", "--no-audit", "--no-fund", "--prefix", clis, *packages)
    if packages := [agent.package for agent in agents if not agent.from_npm]:
        run(sys.executable, "-m", "venv", clis / "venv")
        run(clis / "venv" / "bin" / "pip", "install", "--quiet", "--upgrade", *packages)
