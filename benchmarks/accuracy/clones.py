"""Clones of the labelled repositories, and runs of agentdiet in them."""

import csv
import json
import os
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

ROWS = Path(__file__).parent / "rows"
CORPUS = Path(__file__).parent.parent / "repositories.tsv"
FAMILIES = ("stale-reference", "contradiction")

Row = dict[str, str]
Json = dict[str, Any]


def table(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def git(clone: Path, *arguments: str, env: Row | None = None) -> str:
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    command = ["git", *identity, "-C", str(clone), *arguments]
    return os.fsdecode(
        subprocess.run(command, env=os.environ | (env or {}), capture_output=True).stdout
    )


class Clones:
    """A folder of clones named owner+name. Each is made when it is first needed."""

    def __init__(self, folder: Path, source: str) -> None:
        self.folder, self.source = folder.resolve(), source

    def at(self, repo: str, commit: str) -> Path:
        owner, name = repo.split("/")
        clone = self.folder / f"{owner}+{name}"
        if not clone.is_dir():
            self.folder.mkdir(parents=True, exist_ok=True)
            address = self.source.format(owner=owner, name=name)
            git(self.folder, "clone", "-q", "--shared", "--no-checkout", address, str(clone))
        is_there = git(clone, "rev-parse", "HEAD").strip() == commit
        if not is_there or git(clone, "diff-index", "--cached", "--name-only", "HEAD"):
            _check_out(clone, commit)
        if git(clone, "rev-parse", "HEAD").strip() != commit:
            sys.exit(f"{repo} cannot be checked out at {commit}")
        return clone

    def pinned(self, file: Path = CORPUS) -> dict[str, Path]:
        return {row["repo"]: self.at(row["repo"], row["commit"]) for row in table(file)}


def _check_out(clone: Path, commit: str) -> None:
    """Step by step, so that a source that lacks some large files still gives a full index."""
    git(clone, "update-ref", "--no-deref", "HEAD", commit)
    git(clone, "read-tree", "--reset", "-u", "HEAD")
    git(clone, "read-tree", "--reset", "HEAD")
    git(clone, "checkout-index", "--all", "--force", "--index")
    git(clone, "clean", "-fdq")


def findings(clone: Path, *flags: str, env: Row | None = None) -> list[Json]:
    command = [sys.executable, "-P", "-m", "agentdiet", "check", "--format", "json", *flags]
    done = subprocess.run(command, cwd=clone, env=os.environ | (env or {}), capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{done.stderr.decode(errors='replace')}\ncheck failed in {clone}")
    return list(json.loads(done.stdout)["findings"])


def loud(found: Iterable[Json], *families: str) -> list[Json]:
    """The errors and warnings, of some families or of all."""
    chosen = (each for each in found if each["rule"].startswith(families or ""))
    return [each for each in chosen if each["severity"] != "info"]


def places(found: Iterable[Json]) -> set[tuple[str, int]]:
    """The lines at which either end of a finding starts."""
    return {(end["path"], end["line"]) for each in found for end in (each, *each["related"])}
