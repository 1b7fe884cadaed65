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

    def wanted(environment: str) -> list[str]:
        return [agent.package for agent in agents if agent.environment == environment]

    if packages := [f"{package}@latest" for package in wanted("node_modules")]:
        run("npm", "install", "--no-audit", "--no-fund", "--prefix", clis, *packages)
    if packages := wanted("conda"):
        run("micromamba", "create", "-qy", "-p", clis / "conda", "-c", "conda-forge", *packages)
    if packages := wanted("venv"):
        run(sys.executable, "-m", "venv", clis / "venv")
        run(clis / "venv" / "bin" / "pip", "install", "--quiet", "--upgrade", *packages)
