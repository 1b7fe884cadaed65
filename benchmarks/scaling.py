"""How time and memory grow with ten times the files, and with ten times the instruction text.

python benchmarks/scaling.py
"""

import os
import random
import subprocess
import tempfile
from pathlib import Path

from whole_runs import Run, run

FILES, INSTRUCTION_FILES, LINES = 5000, 20, 150
WORDS = "keep each test small and run the linter before you change any public module name".split()  # noqa: SIM905


def measure(files: int, instruction_files: int, lines: int) -> Run:
    chance = random.Random(1)
    sources = [f"pkg{n % 500}/part{n % 7}/file{n}.py" for n in range(files)]

    def line(number: int) -> str:
        if number % 15 == 0:
            return f"\n## Topic {number}\n"
        path = chance.choice(sources).replace("file", "gone" if number % 40 == 0 else "file")
        return f"- {' '.join(chance.choices(WORDS, k=9))} in `{path}`."

    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        texts = dict.fromkeys(sources, "")
        for n in range(instruction_files):
            texts[f".claude/rules/rule{n}.md"] = "\n".join(map(line, range(lines))) + "\n"
        for name, text in texts.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        for arguments in (["init", "-q"], ["add", "-A"]):
            subprocess.run(["git", *arguments], cwd=root, check=True)
        command = ["agentdiet", "check", "--no-cache"]
        return min(run(command, root, dict(os.environ)) for _ in range(3))


def main() -> None:
    base = measure(FILES, INSTRUCTION_FILES, LINES)
    size = f"{FILES:,} files, {INSTRUCTION_FILES} of them with {LINES} lines of instructions"
    print(f"{size}: {base.seconds:.2f} s, {base.megabytes:.0f} MB")
    for what, sizes in {
        "files": (FILES * 10, INSTRUCTION_FILES, LINES),
        "instruction files": (FILES, INSTRUCTION_FILES * 10, LINES),
        "lines in each": (FILES, INSTRUCTION_FILES, LINES * 10),
    }.items():
        seconds, megabytes = measure(*sizes)
        time, memory = seconds / base.seconds, megabytes / base.megabytes
        print(f"ten times the {what}: {time:.1f} times the time, {memory:.1f} times the memory")


if __name__ == "__main__":
    main()
