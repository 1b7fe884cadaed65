"""Runs one agent in one scenario, in namespaces where it can reach only the mock server."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path

from tools.observe.inside import Job
from tools.observe.mock import strings
from tools.observe.scenario import Result, Scenario, write_files

PROJECT_ROOT = Path(__file__).resolve().parents[2]


class SandboxError(Exception):
    """The agent could not be started, so the run says nothing about it."""


def search_path(clis: Path) -> str:
    """A PATH of only what the agents need, preferring the runtime kept beside them."""
    found = (shutil.which(name) for name in ("node", "git", "rg", "ip", "unshare"))
    folders = [str(clis / "runtime" / "bin"), *(str(Path(p).parent) for p in found if p)]
    return os.pathsep.join(dict.fromkeys([*folders, *os.defpath.split(os.pathsep)]))


@dataclass(frozen=True)
class Sandbox:
    clis: Path
    scratch: Path
    timeout: float
    debug: Path | None = None  # where to keep requests and logs

    def observe(self, agent: str, scenario: Scenario) -> Result | None:
        """What the agent sent, or None if it sent no request."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            work = Path(folder)
            (work / "home").mkdir()
            (work / "tmp").mkdir()
            scenario.build(work / "repo")
            job = Job(
                agent=agent,
                work=folder,
                clis=str(self.clis),
                cache=str(self.scratch / "cache"),
                cwd=scenario.cwd,
                trusted=scenario.trusted,
                timeout=self.timeout,
            )
            process = self._enter(job)
        if process.returncode != 0:
            raise SandboxError(f"could not start {agent}:\n{process.stderr.strip()}")
        request = json.loads(process.stdout)
        sent = "\n".join(strings(request))
        if self.debug:
            kept = {"json": process.stdout, "txt": sent, "log": process.stderr}
            write_files(self.debug, {f"{scenario.name}.{agent}.{k}": v for k, v in kept.items()})
        return None if request is None else scenario.measure(sent)

    def _enter(self, job: Job) -> subprocess.CompletedProcess[str]:
        unshare = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        if os.geteuid() != 0:
            unshare.append("--map-root-user")
        return subprocess.run(
            [*unshare, sys.executable, "-m", "tools.observe.inside", json.dumps(asdict(job))],
            cwd=PROJECT_ROOT,
            env={"PATH": search_path(self.clis), "HOME": str(Path(job.work, "home"))},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
