"""A small repository with one wrong statement, and the answer that a reader gives for it."""

import json

from agentdiet.review import stored, submission
from tests.helpers import project_of

FILES = {
    "AGENTS.md": "# App\n\nThe server listens on port 3000 by default.\n",
    "src/server.py": "HOST = 'localhost'\nPORT = 4100\n",
}
QUOTE = {"file": "src/server.py", "quote": "PORT = 4100"}
ANSWER = {
    "path": "AGENTS.md",
    "line": 3,
    "verdict": "false",
    "words": "port 3000",
    "reason": "The default is 4100.",
    "replacement": "port 4100",
    "evidence": [QUOTE],
}
SECRET = "k7Qm2Zx9Lp4Vb8Nc" * 2 + "R5tY"


def lines(*changes):
    """One answer for each set of changes to `ANSWER`."""
    return "".join(json.dumps(ANSWER | change) + "\n" for change in changes or [{}])


def reviewed(files, *changes):
    """The files, with a stored review that has accepted these answers."""
    checked = submission.check(project_of(files), lines(*changes))
    assert checked.rejected == []
    return files | {stored.FILE: stored.dumps(checked.answers).decode()}


def rejection(files, change, **options):
    (ruling,) = submission.check(project_of(files, **options), lines(change)).rulings
    return ruling.rejection
