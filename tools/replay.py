"""Replay past commits through the commit gate, and print each finding that would have blocked.

    python -m tools.replay [--commits 30] [--touching] REPOSITORY...

Nothing is checked out or changed. Read each block: the gate should stop only what deserves it.
"""

import argparse
import os
from collections.abc import Iterator

from agentdiet.cli.session import Session
from agentdiet.findings import Severity
from agentdiet.report import findings_text
from agentdiet.report.terminal import Paint, printable


def commits(session: Session, count: int, touching: bool) -> Iterator[tuple[str, list[str], str]]:
    """Each with its parents and its subject, newest first."""
    files = list(session.project().readers) if touching else []
    options = (f"-{count}", "--no-merges") if touching else (f"-{count}",)
    log = session.repository.needs_git().run("log", *options, "--format=%H %P%x00%s", "--", *files)
    for line in log.split("\n")[:-1]:
        ids, _, subject = line.partition("\0")
        commit, *parents = ids.split()
        yield commit, parents, subject


def replay(folder: str, count: int, touching: bool) -> tuple[int, int]:
    """The numbers of commits replayed and blocked."""
    session = Session(argparse.Namespace(), folder)
    replayed = blocked = 0
    for commit, parents, subject in commits(session, count, touching):
        project = session.project(session.repository.at(commit))
        outcome = session.against(project, "its parent", parents)
        blocks = [found for found in outcome.findings if found.severity >= Severity.WARNING]
        replayed += 1
        if blocks or outcome.result.crashes:
            blocked += 1
            name = os.path.basename(session.repository.root)
            print(
                printable(f"== {name} {commit[:10]} {subject}"), *outcome.result.crashes, sep="\n"
            )
            for found in blocks:
                print(findings_text.finding(project, found, Paint(False)), end="", flush=True)
    return replayed, blocked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("repositories", nargs="+", metavar="REPOSITORY")
    add("--commits", type=int, default=30, metavar="N", help="how many of the last commits (30)")
    add("--touching", action="store_true", help="only commits that change an instruction file")
    args = parser.parse_args()
    counts = [replay(folder, args.commits, args.touching) for folder in args.repositories]
    print(f"{sum(b for _, b in counts)} of {sum(n for n, _ in counts)} commits blocked")


if __name__ == "__main__":
    main()
