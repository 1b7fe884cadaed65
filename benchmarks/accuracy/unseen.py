"""The trial on repositories that the rules had never seen."""

import random
from collections.abc import Iterator

from benchmarks.accuracy.clones import CORPUS, ROWS, Clones, findings, loud, table
from benchmarks.accuracy.labelled import Trial

REPOSITORIES = CORPUS.with_name("unseen_repositories.tsv")
MOST_FROM_ONE = 4


def sample(clones: Clones) -> Iterator[str]:
    """A seeded sample of errors and warnings for a reader to judge, as rows."""
    for repo, clone in clones.pinned(REPOSITORIES).items():
        found = loud(findings(clone))
        for one in random.Random(repo).sample(found, min(MOST_FROM_ONE, len(found))):
            keys = ("path", "line", "rule", "row", "fingerprint", "message", "advice")
            yield "\t".join([repo, *(str(one[key]) for key in keys)])


def unseen(clones: Clones) -> Iterator[Trial]:
    """The judged findings that were worth fixing: all of them, and those still reported."""
    rows, pinned = table(ROWS / "unseen.tsv"), clones.pinned(REPOSITORIES)
    today = {
        (repo, each["fingerprint"])
        for repo in {row["repo"] for row in rows}
        for each in loud(findings(pinned[repo]))
    }
    for row in rows:
        name, is_worth = f"{row['repo']} {row['path']}:{row['line']}", row["verdict"] == "fix"
        yield "worth fixing in the trial", name, is_worth
        if (row["repo"], row["fingerprint"]) in today:
            yield "worth fixing, of those still reported", name, is_worth
