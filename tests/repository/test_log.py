"""Questions to committed history."""

import itertools
import random

from agentdiet.repository.cache import Cache
from agentdiet.repository.git import Git
from agentdiet.repository.log import Log


def test_changes_between_several_commits_are_those_between_each_two(repo):
    chance, present = random.Random(0), set()
    for step in range(12):
        files = {"step": str(step)}
        for path in chance.sample(["a.py", "a/b.py", "a-b.py", "c.py"], 2):
            is_removed = path in present and chance.random() < 0.4
            files[path] = None if is_removed else chance.choice(["one\n", "two\n"])
            (present.discard if is_removed else present.add)(path)
        repo.commit(files)
    log = Log(Git(str(repo.root)), Cache())
    commits = log.timeline(log.git.commit("HEAD")).commits
    for starts in (commits, commits[1:9:3], commits[-1:]):
        line = [commits[-1], *reversed(starts)]
        expected = [log.changes(old, new) for new, old in itertools.pairwise(line)]
        assert log.changes_between(line) == expected
