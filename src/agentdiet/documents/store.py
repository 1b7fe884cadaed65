"""The documents of one snapshot, and where instruction files are looked for."""

import re
from collections.abc import Mapping

from agentdiet.common import caching, paths
from agentdiet.common.caching import Memo
from agentdiet.common.errors import Unreadable
from agentdiet.common.groups import group_by
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.snapshot.view import Snapshot

_NOT_SEARCHED = frozenset({
    "node_modules", "bower_components", "vendor", "third_party", "third-party", "site-packages",
    "dist", "build", "target", ".venv", "venv", ".tox", ".git", "Pods",
    "fixtures", "fixture", "__fixtures__", "testdata", "test-data", "test_data", "__snapshots__",
    "test-fixtures", "test_fixtures", "testfixtures", ".ruler", ".rulesync",
})  # fmt: skip
_TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "e2e", "testing"})
_DATA_IN_TESTS = frozenset({
    "data", "resources", "specs", "cases", "samples", "snapshots", "projects", "inputs", "assets",
    "examples", "golden", "mocks", "repos", "files",
})  # fmt: skip
# What lies in an agent's own folder is found from that folder, never as a nested file.
AGENT_FOLDERS = frozenset({
    ".agents", ".amp", ".claude", ".cline", ".clinerules", ".codex", ".continue", ".cursor",
    ".devin", ".gemini", ".goose", ".grok", ".junie", ".kiro", ".opencode", ".roo", ".windsurf",
    ".crush", ".kilo", ".kilocode", ".pi", ".qwen",
})  # fmt: skip
_SAMPLE_FOLDER = re.compile(
    r"(?i)(?:^|[-_./])(?:templates?|examples?|samples?|demos?|fixtures?|testdata|starters?"
    r"|vendor|third[-_]party|node_modules)_*(?:/|$)"
)


@caching.recent
def is_sample(path: str) -> bool:
    """Samples, fixtures and vendored projects do not speak for the repository."""
    outside_agent_folders = f"/{paths.parent(path)}".partition("/.")[0]
    return bool(_SAMPLE_FOLDER.search(outside_agent_folders))


class DocumentStore(Memo):
    def __init__(self, snapshot: Snapshot, known: Mapping[str, Document] | None = None) -> None:
        """Documents in `known` are reused where their bytes are unchanged."""
        self.snapshot = snapshot
        self.documents: dict[str, Document] = {}
        self.unreadable: dict[str, str] = {}
        self._known = known or {}
        self._holders = snapshot.cached(_holders_found)

    def get(self, path: str) -> Document | None:
        """The document that a path leads to, through any symlinks."""
        if path in self.documents:
            return self.documents[path]
        real = self.snapshot.resolve(path)
        if real is None or real not in self.snapshot.tree.files or real in self.unreadable:
            return None
        if real not in self.documents:
            try:
                raw = self.snapshot.read(real)
                known = self._known.get(real)
                reusable = known and known.text.raw == raw and type(known.text.raw) is type(raw)
                self.documents[real] = known if known and reusable else Document(real, Text(raw))
            except Unreadable as error:
                self.unreadable[real] = str(error)
                return None
        return self.documents[real]

    def plain_file(self, path: str) -> Document | None:
        """As `get`, but not through a linked folder."""
        return self.get(path) if path in self.snapshot.tree.files else None

    def __getitem__(self, path: str) -> Document:
        """A document that is known to be there, such as one that a load names."""
        document = self.get(path)
        if document is None:
            raise KeyError(path)
        return document

    def holders(self, name: str) -> list[str]:
        """The searched folders that hold this file, folder or relative path, outermost first."""
        if name not in self._holders:
            first = name.partition("/")[0]
            snapshot = self.snapshot
            folders = [paths.parent(p) for p in snapshot.named(first) if paths.name(p) == first]
            self._holders[name] = sorted(
                folder
                for folder in folders
                if (first == name or self._is_there(paths.join(folder, name)))
                and self.is_searched(folder)
            )
        return self._holders[name]

    def spellings(self, path: str) -> list[str]:
        """The paths in the same folder whose name differs from this one's in letter case only."""
        return self.snapshot.cached(_misspelt, paths.name(path)).get(paths.parent(path), [])

    def _is_there(self, path: str) -> bool:
        return self.snapshot.exists(path) or path in self.snapshot.tree.links

    def is_searched(self, folder: str) -> bool:
        """Not a dependency, build output, a virtualenv, test data, a submodule or a skill."""
        if self.snapshot.tree.is_in_submodule(folder):
            return False
        parts = folder.split("/")
        if _NOT_SEARCHED.intersection(parts) or AGENT_FOLDERS.intersection(parts):
            return False
        first_test = next((i for i, part in enumerate(parts) if part in _TEST_FOLDERS), len(parts))
        if _DATA_IN_TESTS.intersection(parts[first_test:]):
            return False
        files = self.snapshot.tree.files
        steps = paths.lineage(folder)[1:]
        return not any(
            f"{step}/{name}" in files for step in steps for name in ("pyvenv.cfg", "SKILL.md")
        )


def _holders_found(snapshot: Snapshot) -> dict[str, list[str]]:
    return {}


def _misspelt(snapshot: Snapshot, name: str) -> dict[str, list[str]]:
    return group_by(
        (path for path in snapshot.named(name) if paths.name(path) != name), paths.parent
    )
