"""Rerun a figure of docs/accuracy.md.

    python -m benchmarks.accuracy [--misses] [--source ADDRESS] MEASURE FOLDER_OF_CLONES

The folder is filled with clones as they are needed, and their work trees are overwritten.
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.accuracy import labelled, unseen
from benchmarks.accuracy.clones import Clones

MEASURES = {
    "cases": labelled.cases,
    "labels": labelled.labels,
    "audit": labelled.audit,
    "corrected-later": labelled.corrected_later,
    "corrected-at-once": labelled.corrected_at_once,
    "unseen": unseen.unseen,
}


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("measure", choices=[*MEASURES, "sample"])
    add("folder", type=Path, metavar="FOLDER_OF_CLONES")
    add("--source", default="https://github.com/{owner}/{name}", metavar="ADDRESS")
    add("--misses", action="store_true", help="list each trial that went wrong")
    args = parser.parse_args(arguments)
    clones = Clones(args.folder, args.source)
    if args.measure == "sample":
        print(*unseen.sample(clones), sep="\n")
        return
    tried, right = Counter[str](), Counter[str]()
    for group, name, is_right in MEASURES[args.measure](clones):
        tried[group] += 1
        right[group] += is_right
        if args.misses and not is_right:
            print(f"missed ({group}) {name}", flush=True)
    for group, count in tried.items():
        print(f"{right[group]} of {count} ({right[group] / count:.0%}) {group}")


if __name__ == "__main__":
    main()
