"""Time agentdiet where people wait for it, beside agnix, over a folder of git clones.

    python -m benchmarks.whole_runs FOLDER [--agnix PROGRAM] [--rounds N]

Files in the clones are edited, and then put back. Each time is the median of the rounds.
"""

import argparse
import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import lsp

SOURCE_SUFFIXES = (".py", ".ts", ".js", ".go", ".rs", ".java", ".cs", ".rb", ".php", ".kt", ".ex")
BARE = "import subprocess; subprocess.run(['git', 'ls-files', '-z'], capture_output=True)"
TYPED_IN = ("ruff", "biome", "MTM_Receiving_Application")  # how the clones' names end
# Each row: its title, our run, the run that it is compared with, that one's title, the target.
ROWS = (
    ("`check` after editing an instruction file", "edited", "agnix", "agnix", 1.6),
    ("`check` with no cache", "cold", "agnix", "agnix", 4),
    ("The default report after such an edit", "report", "edited", "`check`", 1.3),
    ("The hook on a code edit", "hook", "bare", "bare Python and `git ls-files`", 3),
)


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float  # with those of git
    megabytes: float
    has_refused: bool = False


def run(
    command: list[str], folder: Path, environment: dict[str, str], may_refuse: bool = False
) -> Run:
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=errors
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        errors.seek(0)
        said = errors.read()
    has_refused = may_refuse and process.returncode == 2 and "crashed" not in said
    if not (process.returncode in (0, 1) or has_refused) or "Traceback" in said:
        sys.exit(f"{' '.join(command)} ended with {process.returncode} in {folder}:\n{said}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, has_refused)


def git(folder: Path, *arguments: str, environment: dict[str, str] | None = None) -> list[str]:
    done = subprocess.run(
        ["git", *arguments], cwd=folder, env=environment, capture_output=True, check=True
    )
    return os.fsdecode(done.stdout).split("\0")[:-1]


@contextlib.contextmanager
def edited(file: Path, line: str, replaces: bool) -> Iterator[None]:
    """Put a line in the middle of a file, for a while."""
    original, status = file.read_bytes(), file.stat()
    lines = original.splitlines(keepends=True)
    lines[len(lines) // 2 : len(lines) // 2 + replaces] = [f"{line}\n".encode()]
    file.write_bytes(b"".join(lines))
    try:
        yield
    finally:
        file.write_bytes(original)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def hook(program: str, folder: Path, source: str, environment: dict[str, str]) -> Run:
    """The hook on a commit that changes one line of code. It is staged in a copy of the index."""
    index = shutil.copy(folder / ".git" / "index", environment["HOME"])
    inside = environment | {"GIT_INDEX_FILE": index}
    with edited(folder / source, "count = 1", replaces=True):
        git(folder, "update-index", "--", source, environment=inside)
        return run([program, "hook"], folder, inside)


def measure(folder: Path, args: argparse.Namespace) -> dict[str, Run]:
    files = [path for path in git(folder, "ls-files", "-z") if (folder / path).is_file()]
    sources = [path for path in files if path.endswith(SOURCE_SUFFIXES)] or files
    instructions = folder / lsp.subject(folder).path
    check = [args.agentdiet, "check", "--format", "json"]
    rounds: list[dict[str, Run]] = []
    for number in range(args.rounds):
        earlier, source = (sources[len(sources) * n // 13 % len(sources)] for n in (4, number + 5))
        with tempfile.TemporaryDirectory() as home:  # so every round starts with an empty cache
            plain = {"PATH": os.environ["PATH"], "HOME": home}
            plain |= {"DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}
            times = {"cold": run(check, folder, plain)}
            sentence = f"- Read `{source}` and run `npm run lint` before you change the parser."
            with edited(instructions, sentence, replaces=False):
                times["edited"] = run(check, folder, plain)
                times["agnix"] = run([args.agnix, "--format", "json", "."], folder, plain)
            run([args.agentdiet], folder, plain)
            with edited(instructions, sentence.replace("parser", "lexer"), replaces=False):
                times["report"] = run([args.agentdiet], folder, plain)
            hook(args.agentdiet, folder, earlier, plain)
            times["hook"] = hook(args.agentdiet, folder, source, plain)
            times["bare"] = run([sys.executable, "-c", BARE], folder, plain)
        rounds.append(times)
    return {
        name: Run(*map(statistics.median, zip(*(each[name] for each in rounds), strict=True)))
        for name in rounds[0]
    }


def rows(results: list[dict[str, Run]], field: str) -> Iterator[list[str]]:
    for title, ours, theirs, other, target in ROWS:
        own, others = ([getattr(runs[name], field) for runs in results] for name in (ours, theirs))
        times = f"{sum(own):.1f} s in all, {statistics.median(own):.2f} s at the median"
        ratio = f"{sum(own) / sum(others):.2f} × {other} ({sum(others):.1f} s)"
        yield [title, times, ratio, f"{target} ×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], help="clones whose name holds these")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    parser.add_argument("--no-server", action="store_true", help="leave out the language server")
    for program in ("agentdiet", "agnix"):
        parser.add_argument(f"--{program}", default=program, metavar="PROGRAM")
    args = parser.parse_args()
    folders = sorted(path.parent for path in args.folder.resolve().glob("*/.git"))
    folders = [folder for folder in folders if any(part in folder.name for part in args.only)]
    field, results = "cpu_seconds" if args.cpu else "seconds", []
    for folder in folders:
        results.append(runs := measure(folder, args))
        times = ", ".join(f"{name} {getattr(each, field):.2f}" for name, each in runs.items())
        print(f"{folder.name}: {times}", file=sys.stderr)
    table = [["Run", "Time", "Compared with", "Target"], ["---"] * 4, *rows(results, field)]
    typed_in = [folder for end in TYPED_IN for folder in folders if folder.name.endswith(end)]
    if typed_in and not args.no_server:
        table += lsp.rows(typed_in, args.rounds, is_cpu=args.cpu)
    print("\n".join(f"| {' | '.join(row)} |" for row in table))


if __name__ == "__main__":
    main()
