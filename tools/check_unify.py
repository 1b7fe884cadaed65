"""Runs `agentdiet unify --write` on copies of clones, and judges it without the proof.

Usage: python -m tools.check_unify FOLDER...

By what `agentdiet context` prints, each agent in use must get every line that it got before, and
every line of AGENTS.md. Clones with fewer than two different root files are skipped.
"""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentdiet.engine.check import open_project
from agentdiet.output import context
from agentdiet.project import Project
from agentdiet.repository import checkout
from agentdiet.rules.duplicate.root_files import OWNERS, SHARED
from tools.check_fixes import agentdiet, changed_files, copied, findings, git

_MAY_CHANGE = re.compile(r"(?m)^[ \t]*(?:[-*+]|\d+[.)]) |\]\([^)]*\)|^@\S+$|^==> .*")


def missing_lines(before: Project, after: Project) -> Iterator[tuple[str, str]]:
    """Each agent in use, with each line that it had or that is shared, and does not get."""
    shared = re.sub(r"(?s)<!--.*?-->", "", after.store[SHARED].content)
    for agent in before.counted_agents:
        now = " ".join(_MAY_CHANGE.sub("", context.first_turn(after.store, agent, "")).split())
        had = context.first_turn(before.store, agent, "")
        for line in (*_lines(had), *_lines(shared)):
            if line not in now:
                yield agent, line


def _lines(text: str) -> Iterator[str]:
    """Without headings and rulers, which merge, and without bullets and the targets of links."""
    is_code = False
    for line in _MAY_CHANGE.sub("", text).split("\n"):
        is_code ^= line.lstrip().startswith("```")
        if is_code or (re.search(r"\w", line) and not line.startswith("#")):
            yield " ".join(line.split())


def faults(root: Path, flags: list[str]) -> Iterator[str]:
    """What is wrong with unifying a clean work tree. A refusal is a `RuntimeError`."""
    before = _project(root)
    for agent in before.counted_agents:  # reads its files while they are as they were
        context.first_turn(before.store, agent, "")
    patch, _ = agentdiet("unify", root, *flags)
    if changed_files(root):
        yield "the preview changed files"
    if not patch:
        return
    git(root, "apply", given=patch)
    previewed = changed_files(root)
    git(root, "apply", "--reverse", given=patch)
    agentdiet("unify", root, "--write", *flags)
    if changed_files(root) != previewed:
        yield "`git apply` of the preview differs from --write"
    if agentdiet("unify", root, *flags)[0]:
        yield "a second run would change more"
    for agent, line in missing_lines(before, _project(root)):
        yield f"{agent} lacks {line[:80]!r}"


def _project(root: Path) -> Project:
    return open_project(checkout.discover(str(root)).work_tree().frozen())


def _judged(clone: Path) -> tuple[str, list[str]]:
    try:
        if not agentdiet("unify", clone)[0]:
            return "nothing to merge", []
    except RuntimeError as error:
        return "refused", [str(error).strip()]
    with tempfile.TemporaryDirectory() as scratch:
        root = copied(clone, scratch)
        known, found = findings(root, []), list(faults(root, []))
        more = findings(root, []) - known
    notes = [f"{count} more {level} of {rule}" for (level, rule), count in more.items()]
    return "faulty" if found else "merged", [*found, *notes]


def main() -> int:
    tally: Counter[str] = Counter()
    for clone in sorted(p.parent for folder in sys.argv[1:] for p in Path(folder).glob("*/.git")):
        files = (clone / name for name in (SHARED, *OWNERS))
        if len({path.read_bytes() for path in files if path.is_file()}) < 2:
            continue
        outcome, notes = _judged(clone)
        tally[outcome] += 1
        print(f"{clone.name}: {outcome}", *notes[:10], sep="\n  ", flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    return int(tally["faulty"] > 0)


if __name__ == "__main__":
    sys.exit(main())
