"""Applies readers' plans to copies of clones, and judges each result without the proof.

Usage: python -m tools.check_plans FOLDER_OF_CLONES FOLDER_OF_PLANS

The plan for the clone NAME is NAME.toml. It passes if the preview equals `--write`, no line is lost
that the summary did not quote, `check` has nothing new, and no line gains a copy, except
one that `stays` asks for and what introduces that.
"""

import re
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentdiet.engine import token_usage
from tools.check_fixes import Files, agentdiet, changed_files, copied, findings, git
from tools.check_slim import bare_lines, lost_lines, new_findings, project_at, restore

MIN_WORDS = 5  # shorter lines, such as headings and fences, come again by chance


def faults(root: Path, plan: Path) -> Iterator[str]:
    """What is wrong with applying a plan to a clean work tree. It is left applied."""
    before, found = project_at(root), findings(root, [])
    list(map(before.total, before.counted_agents))  # reads its files while they are as they were
    patch, summary = agentdiet("slim", root, "--apply", plan)
    if not patch:
        return
    git(root, "apply", given=patch)
    previewed = changed_files(root)
    restore(root)
    old = _counts((root / name).read_text() for name in previewed if (root / name).is_file())
    agentdiet("slim", root, "--apply", plan, "--write")
    written = changed_files(root)
    if written != previewed:
        yield "`git apply` of the preview differs from --write"
    yield from new_findings(found, findings(root, []))
    quoted = set(bare_lines("\n".join(re.findall(r"(?m)^ +\d+ \| (.*)", summary))))
    for agent, line in lost_lines(before, project_at(root), list(written)):
        if line not in quoted:
            yield f"{agent} lost {line[:80]!r}"
    steps = tomllib.loads(plan.read_text())["step"]
    asked = bare_lines("\n".join(line for step in steps for line in step.get("stays", ())))
    for line in _counts(data.decode() for data, _ in written.values()) - old:
        may_introduce = asked and (line.endswith(":") or line in _table_heads(written))
        if line in old and not may_introduce and not any(each in line for each in asked):
            yield f"one more copy of {line[:80]!r}"


def _table_heads(files: Files) -> list[str]:
    text = "\n".join(data.decode() for data, _ in files.values())
    return bare_lines("\n".join(re.findall(r"(?m)^(.*)\n[|:\- ]*\|[|:\- ]*$", text)))


def _counts(texts: Iterable[str]) -> Counter[str]:
    prose = (re.sub(r"(?m)^#.*", "", text) for text in texts)
    lines = (line for text in prose for line in bare_lines(text))
    return Counter(line for line in lines if len(line.split()) >= MIN_WORDS)


def main() -> int:
    totals, failed = Counter[str](), 0
    for plan in sorted(Path(sys.argv[2]).resolve().glob("*.toml")):
        with tempfile.TemporaryDirectory() as scratch:
            root = copied(Path(sys.argv[1], plan.stem), scratch)
            start = token_usage.headline(project_at(root))[0]
            found = list(faults(root, plan))
            end = token_usage.headline(project_at(root))[0]
        totals.update(start=start, end=end)
        failed += bool(found)
        head = f"{plan.stem}: {start:,} -> {end:,}, grade {token_usage.grade(end)}"
        print(head, *found[:10], sep="\n  ", flush=True)
    print(f"{totals['start']:,} -> {totals['end']:,} tokens a turn; {failed} with a fault")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
