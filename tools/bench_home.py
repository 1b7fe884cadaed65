"""Time `agentdiet home` on a made-up home folder of 100,000 files: python -m tools.bench_home"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FOLDERS, FILES_IN_EACH = 2_000, 50


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        for number in range(FOLDERS):
            folder = Path(home, ".claude", "projects", str(number))
            folder.mkdir(parents=True)
            for name in range(FILES_IN_EACH):
                (folder / f"{name}.jsonl").touch()
        command = [sys.executable, "-m", "agentdiet", "home"]
        env = {"HOME": home, "USERPROFILE": home}
        listed = json.loads(subprocess.check_output([*command, "--json"], env=env))
        for _ in range(3):
            start, before = time.perf_counter(), os.times()
            subprocess.check_output(command, env=env)
            cpu = sum(os.times()[2:4]) - sum(before[2:4])
            wall = time.perf_counter() - start
            print(f"{listed['files']:,} files: {wall:.2f} s, {cpu:.2f} s of CPU")


if __name__ == "__main__":
    main()
