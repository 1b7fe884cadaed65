"""What the server keeps from one keystroke to the next must never change a finding."""

import gc
import random
import re
import time
import weakref

import pytest

from agentdiet.engine.check import check, open_project
from agentdiet.engine.grouping import single
from agentdiet.engine.session import Session
from agentdiet.lsp.server import AgentdietServer
from agentdiet.lsp.workspace import Workspace
from agentdiet.repository import memory
from agentdiet.repository.cache import Cache
from agentdiet.rules import RULES
from agentdiet.snapshot.view import Snapshot, Tree
from tests.repository.changes import Changes

EXAMPLES = [rule.example.files for rule in RULES.values()]
LINES = [
    *(line for files in EXAMPLES for text in files.values() for line in text.split("\n")[:8]),
    *["@docs/style.md", "Read `docs/Style.md` and [this](docs/style.md#a).", "docs/", "*.md"] * 9,
]


@pytest.fixture
def opened(repo):
    workspace = Workspace(Cache(), lambda: None)

    def open_all(files):
        repo.commit(files)
        workspace.change_folders([repo.root.as_uri()], [])
        return workspace, workspace.root_of(None)

    yield open_all
    for root in workspace.roots.values():
        root.disk.close()


@pytest.mark.parametrize("seed", range(6))
def test_findings_after_any_edits_are_those_of_a_fresh_run(repo, opened, seed):
    chance = random.Random(seed)
    files = {"CLAUDE.md": "", "docs/style.md": "", ".gitignore": "", ".agentdietignore": ""}
    for example in chance.sample(EXAMPLES, 10):
        plain = {path: text for path, text in example.items() if not text.startswith("-> ")}
        if all(path.count(".md") < 2 and ".md/" not in path for path in plain):
            files |= {
                path: text for path, text in plain.items() if not re.search("agentdiet[.-]", path)
            }
    workspace, root = opened(files)
    seen = set()
    for version in range(40):
        path = chance.choice([*files, "CLAUDE.md", "CLAUDE.md"])
        lines = files[path].split("\n")
        at = chance.randrange(len(lines))
        lines[at : at + chance.randrange(2)] = [chance.choice(LINES)]
        files[path] = "\n".join(lines)
        workspace.write((repo.root / path).as_uri(), version, files[path])
        analysis = root.analysis()
        tree = Tree(analysis.project.snapshot.tree.files, {})
        fresh = check(open_project(Snapshot(tree, memory.snapshot(files).read)))
        found = sorted(analysis.findings, key=lambda f: (f.place, f.rule, f.subject))
        assert (found, analysis.notices) == (fresh.findings, [])
        seen.update(finding.rule for finding in fresh.findings)
    assert len(seen) > 2


def settled(root):
    """The findings once the disk has been looked at and history has answered."""
    root.disk.refresh()
    while True:
        analysis = root.analysis()
        root.history.catch_up()
        if not root.history.is_busy and root.is_current:
            return sorted(analysis.findings, key=lambda finding: finding.fingerprint)
        time.sleep(0.005)


@pytest.mark.parametrize("seed", range(10, 13))
def test_findings_after_any_changes_on_disk_are_those_of_a_cold_run(repo, home, seed):
    changes, done, rules = Changes(repo, seed), [], set()
    workspace = Workspace(Cache(str(home / "cache")), lambda: None)
    workspace.change_folders([repo.root.as_uri()], [])
    root = workspace.root_of(None)
    root.disk.close()  # its thread, so that the test decides when it looks
    for _ in range(30):
        done.append(changes.step())
        cold = single(Session(str(repo.root)).work_tree().findings)
        assert settled(root) == sorted(cold, key=lambda finding: finding.fingerprint), done
        rules.update(finding.rule for finding in cold)
    assert {"stale-reference/symbol", "stale-reference/path"} < rules


def test_a_name_that_a_saved_source_file_loses_is_reported(repo, opened):
    _, root = opened({"CLAUDE.md": "Use `MailQueue`.\n", "a.py": "class MailQueue:\n    pass\n"})
    assert settled(root) == []
    (repo.root / "a.py").write_text("class Outbox:\n    pass\n")
    assert [finding.rule for finding in settled(root)] == ["stale-reference/symbol"]


def test_no_old_analysis_is_kept_alive(repo, opened):
    text = "# Guide\n\nRead `docs/Style.md` and run `npm run lint` before you commit anything.\n"
    workspace, root = opened({"CLAUDE.md": text, "AGENTS.md": text, "docs/style.md": ""})
    earlier = []
    for version in range(20):
        workspace.write((repo.root / "CLAUDE.md").as_uri(), version, f"{text}\n{version}\n")
        project = root.analysis().project
        earlier += [weakref.ref(project), weakref.ref(project.store["CLAUDE.md"])]
    gc.collect()
    assert sum(reference() is not None for reference in earlier) <= 4


def test_a_file_saved_with_no_bearing_on_the_findings_causes_no_work(repo, opened):
    _, root = opened({"CLAUDE.md": "See `src/a.py`.\n", "src/a.py": ""})
    analysis, history = root.analysis(), root.disk.snapshot.history
    repo.write({"src/a.py": "x = 1\n"})
    root.disk.refresh()
    assert root.analysis() is analysis
    assert root.disk.snapshot.history is history


def test_nothing_is_kept_of_notifications():
    server = AgentdietServer()
    notification = {"jsonrpc": "2.0", "method": "$/setTrace", "params": {"value": "off"}}
    for _ in range(5):
        server.protocol.handle_message(server.protocol.structure_message(notification))
    server.sweep()
    assert server.protocol._request_futures == {}
