"""Break what instruction files name, and report the share that `check` catches.

    python -m tools.break_references [--each 3] [--misses] FOLDER_OF_CLONES

In a scratch clone of each repository, one commit removes named files, renames named identifiers
and scripts, and raises stated versions. It is checked with its history and as a shallow clone.
What to break is chosen by plain patterns that share no code with the rules.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

ROOT_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
SOURCES = [f"*.{end}" for end in ("py", "ts", "tsx", "go", "rs", "java", "cs", "rb", "php", "kt")]
DECLARES = "class|interface|struct|enum|trait|type|function|func|fun|fn|def|const"
MAX_HOLDERS = 30


class Break(NamedTuple):
    name: str
    files: list[str]
    pattern: str = ""  # without one, the files are removed
    replacement: str = ""


class Trial(NamedTuple):
    kind: str
    place: tuple[str, int]
    change: Break


def git(folder: Path, *arguments: str) -> str:
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    command = ["git", *identity, "-C", str(folder), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace").stdout


def read(file: Path) -> str:
    return file.read_text("utf-8", "replace") if file.is_file() else ""


def paths(clone: Path, line: str) -> Iterator[Break]:
    for path in re.findall(r"`(\w[\w./-]*\.[a-z]{1,4})`", line):
        is_the_only = git(clone, "ls-files", "--", path, f"*/{path}").split() == [path]
        if is_the_only and path not in (*ROOT_FILES, "package.json"):
            yield Break(path, [path])


def identifiers(clone: Path, line: str) -> Iterator[Break]:
    for name in re.findall(r"`(\w*(?:[a-z][A-Z]|[A-Za-z]_[A-Za-z])\w*)(?:\(\))?`", line):
        if git(clone, "grep", "-lE", rf"(^| )({DECLARES}) +{name}[ (<:]", "--", *SOURCES):
            holders = git(clone, "grep", "-lzwIF", name, "--", ":!*.md", ":!*.mdc").split("\0")[:-1]
            if len(holders) <= MAX_HOLDERS:
                yield Break(name, holders, rf"\b{name}\b", f"{name}2")


def scripts(clone: Path, line: str) -> Iterator[Break]:
    calls = r"(?:^|`)(make|just|(?:npm|pnpm|yarn|bun)(?: run)?) ([a-z][\w:-]*)"
    for program, name in re.findall(calls, line):
        if (program, name) in (("bun", "test"), ("bun", "build")):  # built in, so they never break
            continue
        file = {"make": "Makefile", "just": "justfile"}.get(program, "package.json")
        pattern = (
            rf'(?<="){name}(?=":)' if file == "package.json" else rf"(?<![\w:./-]){name}(?![\w./-])"
        )
        if re.search(
            rf'^(?:\s*"{name}"|{name}):|[{{,] *"{name}":', read(clone / file), re.MULTILINE
        ):
            yield Break(name, [file], pattern, f"{name}-all")


def versions(clone: Path, line: str) -> Iterator[Break]:
    for name, major, minor in re.findall(r"\b([A-Za-z]+)(?:\.js)?\W{1,4}v?(\d+)(?:\.(\d+))?", line):
        next_minor = str(int(minor or 0) + 1)
        dependency = rf'("{name.lower()}": "[~^>=]*){major}(?=\.)'
        declarations = [("package.json", dependency, str(int(major) + 1))]
        if minor and name == "Python":
            declarations += [
                ("pyproject.toml", rf'(requires-python = ">= ?3\.){minor}', next_minor)
            ]
        if minor and name == "Go":
            declarations += [("go.mod", rf"(^go 1\.){minor}", next_minor)]
        for file, pattern, raised in declarations:
            if re.search(pattern, read(clone / file), re.MULTILINE):
                yield Break(f"{name} {major}", [file], pattern, rf"\g<1>{raised}")


KINDS = {"path": paths, "identifier": identifiers, "script": scripts, "version": versions}


def choose(clone: Path, count: int) -> Iterator[Trial]:
    lines = [
        ((name, number), line)
        for name in ROOT_FILES
        if not (clone / name).is_symlink()
        for number, line in enumerate(read(clone / name).split("\n"), 1)
    ]
    random.Random(0).shuffle(lines)
    for kind, find in KINDS.items():
        seen: set[str] = set()
        for place, line in lines:
            for change in find(clone, line) if len(seen) < count else ():
                if change.name not in seen and len(seen) < count:
                    seen.add(change.name)
                    yield Trial(kind, place, change)


def apply(clone: Path, change: Break) -> None:
    for name in change.files:
        file = clone / name
        if not change.pattern:
            file.unlink(missing_ok=True)
        elif file.is_file():
            pattern = re.compile(change.pattern.encode(), re.MULTILINE)
            file.write_bytes(pattern.sub(change.replacement.encode(), file.read_bytes()))
        git(clone, "add", "--force", "--", f":(literal){name}")


def flagged(clone: Path) -> set[tuple[str, int]]:
    """The lines of the errors and warnings about stale references and contradictions."""
    command = [sys.executable, "-P", "-m", "agentdiet", "check", "--format", "json"]
    report = json.loads(subprocess.run(command, cwd=clone, capture_output=True).stdout)
    return {
        (place["path"], place["line"])
        for finding in report["findings"]
        if finding["severity"] != "info"
        and finding["rule"].startswith(("stale-reference/", "contradiction/"))
        for place in (finding, *finding["related"])
    }


def measure(source: Path, count: int) -> list[tuple[Trial, bool, bool]]:
    """Each trial, and whether it was caught with history and without it."""
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch)
        # Step by step, so that a source that lacks some large files still gives a full index.
        git(clone, "clone", "-q", "--shared", "--no-checkout", str(source.resolve()), ".")
        git(clone, "read-tree", "HEAD")
        git(clone, "checkout-index", "--all", "--index")
        trials = list(choose(clone, count))
        before = flagged(clone) if trials else set()
        trials = [trial for trial in trials if trial.place not in before]
        if not trials:
            return []
        for trial in trials:
            apply(clone, trial.change)
        tree = git(clone, "write-tree", "--missing-ok").strip()
        commit = git(clone, "commit-tree", "-p", "HEAD", "-m", "Break", tree).strip()
        git(clone, "update-ref", "HEAD", commit)
        with_history = flagged(clone)
        (clone / ".git/shallow").write_text(f"{commit}\n")
        without = flagged(clone)
    return [(trial, trial.place in with_history, trial.place in without) for trial in trials]


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER_OF_CLONES")
    add("--each", type=int, default=3, metavar="N", help="breaks of a kind in a repository (3)")
    add("--misses", action="store_true", help="list what is missed even with history")
    args = parser.parse_args(arguments)
    broken, with_history, without = Counter[str](), Counter[str](), Counter[str]()
    for source in sorted(git_folder.parent for git_folder in args.folder.glob("*/.git")):
        for trial, is_caught, is_caught_shallow in measure(source, args.each):
            broken[trial.kind] += 1
            with_history[trial.kind] += is_caught
            without[trial.kind] += is_caught_shallow
            if args.misses and not is_caught:
                path, line = trial.place
                print(f"missed {source.name} {path}:{line} {trial.change.name}", flush=True)
    print("| Kind | Broken | Caught with history | Caught without |\n|---|--:|--:|--:|")
    for kind in filter(broken.get, KINDS):
        shares = (f"{n[kind]} ({n[kind] / broken[kind]:.0%})" for n in (with_history, without))
        print(f"| {kind} | {broken[kind]} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
