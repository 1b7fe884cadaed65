"""Fuzz a parser with atheris (`pip install atheris`), outside CI.

    python -m tools.fuzz TARGET -max_total_time=120

Further arguments go to libFuzzer. A failing input is saved as crash-* or timeout-*; pass that file
to run it again. tests/robustness runs every target on its seeds and on past finds.
"""

import contextlib
import importlib
import sys
import tempfile
from pathlib import Path


def main(arguments: list[str]) -> str | None:
    atheris = importlib.import_module("atheris")
    with atheris.instrument_imports(include=["agentdiet"]):
        from tools.fuzz_targets import SEEDS, TARGETS

    if not arguments or arguments[0] not in TARGETS:
        return f"{__doc__}\nTargets: {', '.join(TARGETS)}"
    with contextlib.ExitStack() as stack:
        given = arguments[1:]
        if all(argument.startswith("-") for argument in given):
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            for number, seed in enumerate(SEEDS):
                Path(folder, str(number)).write_bytes(seed)
            given.append(folder)
        atheris.Setup(["fuzz", "-timeout=10", "-max_len=2000", *given], TARGETS[arguments[0]])
        atheris.Fuzz()
    return None


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
