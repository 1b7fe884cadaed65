"""Runs `agentdiet slim --target B --write` on copies of clones, and judges it without the proof.

Usage: python -m tools.check_slim FOLDER [--no-script]

It reads what `agentdiet context` prints, before and after. A line that is gone from there must be
in a changed file that the agent is told of, or that it loads for some files.
"""

import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from agentdiet.agents.model import Tier
from agentdiet.common import paths
from agentdiet.engine import token_usage
from agentdiet.engine.check import open_project
from agentdiet.output import context
from agentdiet.project import Project
from agentdiet.repository import checkout
from tools.check_fixes import agentdiet, changed_files, copied, findings, git

TARGET = "B"


def lost_lines(before: Project, after: Project, changed: list[str]) -> Iterator[tuple[str, str]]:
    """Each agent in use, with each line that it can no longer get."""
    for agent in before.counted_agents:
        sent = context.first_turn(after.store, agent, "")
        later = {load.path for load in after.loads(agent) if load.tier is not Tier.ALWAYS}
        scoped = {load.path for load in after.loads(agent) if load.tier is Tier.SCOPED}
        known = (
            path
            for path in later
            if (path in changed and _name(path) in sent) or path in scoped or path in sent
        )
        now = set(bare_lines("\n".join([sent, *(after.store[path].content for path in known)])))
        for load in before.always(agent):
            document = before.store[load.path]
            spans = ((max(start, document.body.start), end) for start, end in load.spans)
            lines = set(bare_lines("".join(document.content[start:end] for start, end in spans)))
            # Where an agent cuts a file, the last line that it got is the start of a longer one.
            gone = (line for line in lines - now if not any(n.startswith(line) for n in now))
            yield from ((agent, line) for line in sorted(gone))


def _name(path: str) -> str:
    """As a listing gives it."""
    is_skill = path.endswith("/SKILL.md")
    return paths.name(paths.parent(path)) if is_skill else paths.name(path).partition(".")[0]


def bare_lines(text: str) -> list[str]:
    """Without imports, backticks, heading levels, bullets and links' targets, which may change."""
    text = re.sub(r"\]\([^)]*\)|(?:\.\./)+|^@\S+$|[@`]", "", text, flags=re.MULTILINE)
    return [line for each in text.split("\n") if (line := each.strip().lstrip("#-*+ "))]


def faults(root: Path, flags: list[str], runs_script: bool = True) -> Iterator[str]:
    """What is wrong with slimming a clean work tree. It is left slimmed."""
    before, found = project_at(root), findings(root, [])
    list(map(before.total, before.counted_agents))  # reads its files while they are as they were
    script, _ = agentdiet("slim", root, *flags) if runs_script else ("", "")
    if changed_files(root):
        yield "the preview changed files"
    if script:
        command = f'agentdiet() {{ "{sys.executable}" -m agentdiet "$@"; }}\n{script}'
        if subprocess.run(["sh", "-c", command], cwd=root, capture_output=True).returncode:
            yield "the script failed"
    by_script = changed_files(root)
    restore(root)
    agentdiet("slim", root, "--write", *flags)
    written = changed_files(root)
    if runs_script and written != by_script:
        yield "the script and --write differ"
    if agentdiet("slim", root, *flags)[0]:
        yield "a second run would change more"
    yield from new_findings(found, findings(root, []))
    for agent, line in lost_lines(before, project_at(root), list(written)):
        yield f"{agent} lost {line[:80]!r}"


def restore(root: Path) -> None:
    for name in git(root, "diff", "--name-only", "-z").split("\0")[:-1]:
        git(root, "checkout", "--", name)
    git(root, "clean", "-fdq")


def new_findings(found: Counter[tuple[str, str]], now: Counter[tuple[str, str]]) -> Iterator[str]:
    for (severity, rule), count in (now - found).items():
        milder = (found - now)["warning", rule] * (severity == "info")  # it was a warning before
        if count > milder:
            yield f"{count - milder} more {severity} of {rule}"


def project_at(root: Path) -> Project:
    return open_project(checkout.discover(str(root)).work_tree().frozen())


def main() -> int:
    totals, failed = [0, 0], 0
    for clone in sorted(path.parent for path in Path(sys.argv[1]).glob("*/.git")):
        start = token_usage.headline(project_at(clone))[0]
        if token_usage.grade(start) <= TARGET:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            root = copied(clone, scratch)
            found = list(faults(root, ["--target", TARGET], "--no-script" not in sys.argv))
            end = token_usage.headline(project_at(root))[0]
        totals, failed = [totals[0] + start, totals[1] + end], failed + bool(found)
        print(f"{clone.name}: {start:,} -> {end:,}", *found[:10], sep="\n  ", flush=True)
    print(f"{totals[0]:,} -> {totals[1]:,} tokens a turn; {failed} with a fault")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
