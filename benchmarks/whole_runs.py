"""Time whole processes over a folder of git repositories, in turn with other linters.

    python benchmarks/whole_runs.py FOLDER [--agnix PROGRAM] [--skillsaw PROGRAM]

The repositories are only read: the hook's commit is staged in a copy of the index.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

LARGE = 5000
SOURCE_SUFFIXES = (".py", ".ts", ".js", ".go", ".rs", ".java", ".cs", ".rb", ".php", ".kt", ".ex")
BARE = "import subprocess; subprocess.run(['git', 'ls-files', '-z'], capture_output=True)"


class Run(NamedTuple):
    seconds: float
    megabytes: float


def run(command: list[str], folder: Path, environment: dict[str, str]) -> Run:
    quiet = subprocess.DEVNULL
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, env=environment, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1):
        sys.exit(f"{' '.join(command)} ended with {process.returncode} in {folder}")
    return Run(time.perf_counter() - started, usage.ru_maxrss / 1024)


def git(folder: Path, *arguments: str, environment: dict[str, str] | None = None) -> list[str]:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=environment, capture_output=True, check=True
    )
    return os.fsdecode(done.stdout).split("\0")[:-1]


def staged_edit(folder: Path, scratch: str, environment: dict[str, str]) -> dict[str, str]:
    """The environment of a commit that gives one source file the content of another."""
    inside = environment | {"GIT_INDEX_FILE": shutil.copy(folder / ".git" / "index", scratch)}
    entries = [entry.split(None, 3) for entry in git(folder, "ls-files", "-s", "-z")]
    sources = [e for e in entries if e[3].endswith(SOURCE_SUFFIXES) and "/" in e[3]] or entries
    (mode, _, _, path), (_, blob, _, _) = sources[len(sources) // 2], sources[-1]
    git(folder, "update-index", "--cacheinfo", mode, blob, path, environment=inside)
    return inside


def measure(folder: Path, args: argparse.Namespace) -> dict[str, Run]:
    """The median of each kind of run. Every round starts with an empty cache."""
    rounds: list[dict[str, Run]] = []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as home:
            plain = {"PATH": os.environ["PATH"], "HOME": home, "DO_NOT_TRACK": "1"}
            plain["AGNIX_TELEMETRY"] = "0"
            commit = staged_edit(folder, home, plain | {"AGENTDIET_CACHE_DIR": f"{home}/hook"})
            skillsaw = [args.skillsaw, "lint", "--no-custom-rules", "--no-plugins"]
            work = {
                "bare": ([sys.executable, "-c", BARE], plain),
                "agnix": ([args.agnix, "."], plain),
                "skillsaw": (skillsaw, plain),
                "first": ([args.agentdiet, "check"], plain),
                "second": ([args.agentdiet, "check"], plain),
                "first hook": ([args.agentdiet, "hook"], commit),
                "hook": ([args.agentdiet, "hook"], commit),
            }
            rounds.append({name: run(line, folder, env) for name, (line, env) in work.items()})
    return {name: sorted(each[name] for each in rounds)[len(rounds) // 2] for name in rounds[0]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    for program in ("agentdiet", "agnix", "skillsaw"):
        parser.add_argument(f"--{program}", default=program, metavar="PROGRAM")
    args = parser.parse_args()
    results, large = [], []
    for folder in sorted(path.parent for path in args.folder.glob("*/.git")):
        results.append(runs := measure(folder, args))
        if len(git(folder, "ls-files", "-z")) > LARGE:
            large.append(runs)
        times = " ".join(f"{name} {each.seconds:.2f}" for name, each in runs.items())
        print(f"{folder.name}: {times}, {runs['first'].megabytes:.0f} MB", file=sys.stderr)
    report(results, large)


def report(results: list[dict[str, Run]], large: list[dict[str, Run]]) -> None:
    def figure(how: Callable[[list[float]], float], name: str, rows: list[dict[str, Run]]) -> float:
        return how([row[name].seconds for row in rows])

    above = f"The {len(large)} above {LARGE:,} files"
    print(f"| Run | All {len(results)} | Median | {above} | Peak memory |")
    print("|---|---|---|---|---|")
    for name in results[0]:
        total, median = figure(sum, name, results), figure(statistics.median, name, results)
        memory = max(row[name].megabytes for row in results)
        in_large = figure(sum, name, large)
        print(f"| {name} | {total:.2f} s | {median:.3f} s | {in_large:.2f} s | {memory:.0f} MB |")
    print()
    for ours, theirs, how, rows, over in (
        ("second", "skillsaw", sum, results, "in all"),
        ("second", "agnix", sum, results, "in all"),
        ("second", "agnix", sum, large, "in the large repositories"),
        ("first", "skillsaw", sum, results, "in all"),
        ("hook", "bare", statistics.median, results, "by medians"),
    ):
        if rows:
            ratio = figure(how, ours, rows) / figure(how, theirs, rows)
            print(f"{ours} / {theirs}, {over}: {ratio:.2f}")


if __name__ == "__main__":
    main()
