"""A scenario is a small repository whose files hold canary words."""

import hashlib
import json
import os
import re
import subprocess
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

PARTS = ("BODY", "DESC", "COMMENT", "FRONT", "TAIL")
CANARY = re.compile(rf"CANARY_[A-Z0-9_]+?_(?:{'|'.join(PARTS)})(?![A-Z0-9_])")
# The build that can be installed is far older than the source that the model follows, so it runs
# only the scenarios that name it.
PARTLY_OBSERVED = ("crush",)


@dataclass(frozen=True)
class Result:
    """What one text holds of a scenario."""

    canaries: Mapping[str, int]  # occurrences, without the zeros
    skills: tuple[str, ...] = ()  # names listed; some agents send no descriptions

    def differences(self, expected: "Result") -> list[str]:
        counts = [
            f"{canary} x{got}, not x{wanted}"
            for canary in {**expected.canaries, **self.canaries}
            if (got := self.canaries.get(canary, 0)) != (wanted := expected.canaries.get(canary, 0))
        ]
        return counts + [
            f"skill {name} {'listed' if name in self.skills else 'not listed'}"
            for name in sorted(set(self.skills) ^ set(expected.skills))
        ]


@dataclass(frozen=True)
class Scenario:
    name: str
    files: Mapping[str, str]
    cwd: str = ""
    symlinks: Mapping[str, str] = field(default_factory=dict)
    trusted: bool = True  # whether the user has marked the repository as trusted
    only: tuple[str, ...] = ()  # the agents it is about; empty for all
    unstable: tuple[str, ...] = ()  # agents whose result differs from run to run

    def applies_to(self, agent: str) -> bool:
        is_meant = agent in self.only if self.only else agent not in PARTLY_OBSERVED
        return is_meant and agent not in self.unstable

    def digest(self) -> str:
        """Changes whenever a recorded result may no longer hold."""
        setup = json.dumps([self.files, self.symlinks, self.cwd, self.trusted], sort_keys=True)
        return hashlib.sha256(setup.encode()).hexdigest()[:12]

    def canaries(self) -> list[str]:
        return sorted({canary for text in self.files.values() for canary in CANARY.findall(text)})

    def skill_names(self) -> list[str]:
        """Every name a skill could be listed under: its folder and its `name:` field."""
        names: set[str] = set()
        for path, text in self.files.items():
            if "skill" in path and path.endswith(".md"):
                names.update(re.findall(r"^name: ([^\r\n]+)", text, re.MULTILINE))
                if Path(path).name == "SKILL.md":
                    names.add(Path(path).parent.name)
        return sorted(names | {name.replace(" ", "-") for name in names})

    def measure(self, sent: str) -> Result:
        counts = {canary: count for canary in self.canaries() if (count := sent.count(canary))}
        # A name inside a path is not a listing: several agents send a file tree or git status.
        listed = tuple(
            name
            for name in self.skill_names()
            if re.search(rf"(?<![\w/-]){re.escape(name)}(?![\w/-]|\.md)", sent)
        )
        return Result(counts, listed)

    def build(self, repo: Path) -> None:
        """Create the git repository, with every file that is not ignored staged."""
        (repo / self.cwd).mkdir(parents=True, exist_ok=True)
        write_files(repo, self.files)
        for name, target in self.symlinks.items():
            (repo / name).parent.mkdir(parents=True, exist_ok=True)
            (repo / name).symlink_to(target, (repo / name).parent.joinpath(target).is_dir())
        # Neither the user's git settings nor a calling hook's variables may shape the repository.
        hidden = ("GIT_", "HOME", "XDG_CONFIG_HOME")
        env = {key: value for key, value in os.environ.items() if not key.startswith(hidden)}
        env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        for step in (["init", "-q", "-b", "main"], ["add", "-A"]):
            subprocess.run(["git", *step], cwd=repo, env=env, check=True)


def write_files(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
