"""Run `agentdiet fix` on copies of real repositories, and check the result without the prover.

    python -m tools.check_fixes FOLDER_OF_CLONES [FLAGS FOR FIX]

For each copy: every line that `context` printed is still there, `git apply` of the preview equals
`--write`, a second run changes nothing, and `check` reports nothing new. A repository with an empty
preview is not copied.
"""

import contextlib
import difflib
import io
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from agentdiet.agents.registry import AGENTS
from agentdiet.cli.main import main as run_command
from agentdiet.common import paths
from agentdiet.documents.store import DocumentStore
from agentdiet.engine.check import open_project
from agentdiet.output import context
from agentdiet.project import Project
from agentdiet.repository import checkout

Files = dict[str, tuple[bytes, int]]  # each with its mode


def agentdiet(*arguments: str | Path) -> tuple[str, str]:
    out, error = io.StringIO(newline=""), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(error):
        status = run_command(list(map(str, arguments)))
    if status > 1:
        raise RuntimeError(error.getvalue())
    return out.getvalue(), error.getvalue()


def git(root: Path, *arguments: str, given: str = "") -> str:
    done = subprocess.run(["git", *arguments], cwd=root, input=given.encode(), capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return done.stdout.decode()


def sent_lines(store: DocumentStore, agent: str, start: str = "") -> set[str]:
    lines = map(str.rstrip, context.first_turn(store, agent, start).split("\n"))
    return {line for line in lines if line and not line.startswith("==> ")}


def changed_files(root: Path) -> Files:
    entries = git(root, "status", "--porcelain", "-z", "-uall", "--no-renames").split("\0")[:-1]
    found = ((entry[3:], root / entry[3:]) for entry in entries)
    return {
        name: (path.read_bytes(), path.stat().st_mode & 0o111) if path.is_file() else (b"", -1)
        for name, path in found
    }


def findings(root: Path, flags: Iterable[str]) -> Counter[tuple[str, str]]:
    document = json.loads(agentdiet("check", root, "--format", "json", *flags)[0])
    return Counter((found["severity"], found["rule"]) for found in document["findings"])


def faults(root: Path, flags: list[str], saved: Counter[str]) -> Iterator[str]:
    """What is wrong with fixing a clean work tree. It is left fixed."""
    naming = flags[flags.index("--agents") :][:2] if "--agents" in flags else []
    agents = naming[1].split(",") if naming else list(AGENTS)
    project = open_project(checkout.discover(str(root)).work_tree())
    starts = {load.scope.folder for loads in project.readers.values() for load in loads} | {""}
    totals = {agent: project.total(agent) for agent in project.in_use}
    old = {(a, start): sent_lines(project.store, a, start) for a in agents for start in starts}
    found, untouched = findings(root, naming), changed_files(root)

    patch, _ = agentdiet("fix", root, *flags)
    if changed_files(root) != untouched:
        yield "the preview changed files"
    previewed = untouched
    if patch:
        git(root, "apply", given=patch)
        previewed = changed_files(root)
        git(root, "checkout", "--", *git(root, "diff", "--name-only", "-z").split("\0")[:-1] or ".")
        git(root, "clean", "-fdq")
    agentdiet("fix", root, "--write", *flags)
    written = changed_files(root)
    if written != previewed:
        yield "`git apply` of the preview differs from --write"
    if agentdiet("fix", root, *flags)[0]:
        yield "a second run would change more"
    for (severity, rule), count in (findings(root, naming) - found).items():
        yield f"{count} more {severity} of {rule}"

    after = open_project(checkout.discover(str(root)).work_tree())
    saved.update({agent: total - after.total(agent) for agent, total in totals.items()})
    added = [line[1:].rstrip() for line in patch.split("\n") if line.startswith("+")]
    for (agent, start), lines in old.items():
        now = sent_lines(after.store, agent, start)
        if agent == "claude-code":  # in a subfolder, it asks before it follows an import from above
            now |= sent_lines(after.store, agent)
        for line in sorted(lines - now - _rescoped(project, after, agent)):
            forms = [line, *difflib.get_close_matches(line, added, 1, 0.8)]  # or corrected too
            has_moved = "--move" in flags and any(
                is_moved(after.store, agent, form, written) for form in forms
            )
            if not has_moved and not _is_corrected(line, now - lines):
                yield f"{agent}, started in {start or 'the root'}, lost {line[:80]!r}"


def _rescoped(before: Project, after: Project, agent: str) -> set[str]:
    """The lines of rules whose front matter was mended, so that their globs now apply."""
    found: set[str] = set()
    for load in after.loads(agent):
        new, old = after.store[load.path], before.store.get(load.path)
        if (
            load.scope.globs
            and old
            and old.content[: old.front.end] != new.content[: new.front.end]
        ):
            found.update(map(str.rstrip, old.content.split("\n")))
    return found


def _is_corrected(line: str, new_lines: set[str]) -> bool:
    is_cut_later = any(new.startswith(line) for new in new_lines)
    return is_cut_later or bool(difflib.get_close_matches(line, new_lines, 1, 0.5))


def is_moved(store: DocumentStore, agent: str, line: str, written: Files) -> bool:
    for name, (data, _) in written.items():
        text = data.decode(errors="replace")
        if line.lstrip("#") in text:
            is_rule = text.startswith("---") and "/**" in text.partition("\n---")[0]
            if name.endswith("/SKILL.md") or is_rule:
                return True
            if line.lstrip("#") in {
                s.lstrip("#") for s in sent_lines(store, agent, paths.parent(name))
            }:
                return True
            if any(name in sent for sent in sent_lines(store, agent)):
                return True
    return False


def copied(clone: Path, scratch: str) -> Path:
    copy = Path(scratch, "copy")
    git(clone.parent, "clone", "-q", "--shared", "--no-checkout", clone.name, str(copy))
    skipped = shutil.ignore_patterns(".git")
    shutil.copytree(clone, copy, symlinks=True, ignore=skipped, dirs_exist_ok=True)
    git(copy, "read-tree", "HEAD")
    absent = git(copy, "ls-files", "-z", "--deleted")
    git(copy, "update-index", "-z", "--assume-unchanged", "--stdin", given=absent)
    git(copy, "update-index", "-q", "--refresh")
    return copy


def main() -> int:
    folder, flags = Path(sys.argv[1]), sys.argv[2:]
    saved: Counter[str] = Counter()
    clones = sorted(path.parent for path in folder.glob("*/.git"))
    failed = 0
    for clone in clones:
        if not agentdiet("fix", clone, *flags)[0]:
            print(f"{clone.name}: nothing to fix", flush=True)
            continue
        with tempfile.TemporaryDirectory() as scratch:
            found = list(faults(copied(clone, scratch), flags, saved))
        failed += bool(found)
        print(f"{clone.name}: {'; '.join(found[:8]) or 'ok'}", flush=True)
    print(
        f"{len(clones) - failed} of {len(clones)} ok. Tokens a turn saved in all, by agent in use:"
    )
    for agent, tokens in saved.most_common():
        print(f"  {agent:<12} {tokens:>7,}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
