"""Fetches the history that a CI checkout lacks. Only the GitHub Action calls this."""

import base64
import os
import subprocess

from agentdiet.sources.git import Git, program

_SECONDS = 900


class Fetcher:
    def __init__(self, root: str, server: str, token: str) -> None:
        self.root, self.server, self.token = root, server, token

    def deepen(self) -> bool:
        """Whether the clone has the whole history of HEAD now."""
        git = Git(self.root)
        return not git.is_shallow or self._fetch("--unshallow", git.commit("HEAD") or "HEAD")

    def obtain(self, commit: str) -> bool:
        """Whether the clone has this commit now."""
        return bool(Git(self.root).commit(commit)) or self._fetch(commit)

    def _fetch(self, *wanted: str) -> bool:
        # The checkout's own credentials go first: GitHub refuses a request that carries two.
        attempts = [{}, self._credentials()] if self.token and self.server else [{}]
        command = [program(), "fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "origin"]
        for extra in attempts:
            environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0", **extra}
            try:
                subprocess.run(
                    [*command, *wanted],
                    cwd=self.root,
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    capture_output=True,
                    timeout=_SECONDS,
                    check=True,
                )
            except (OSError, subprocess.SubprocessError):
                continue
            return True
        return False

    def _credentials(self) -> dict[str, str]:
        """In the environment, so that they reach neither the process list nor the disk."""
        basic = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
        return {
            "GIT_CONFIG_COUNT": str(index + 1),
            f"GIT_CONFIG_KEY_{index}": f"http.{self.server.rstrip('/')}/.extraheader",
            f"GIT_CONFIG_VALUE_{index}": f"Authorization: basic {basic}",
        }
