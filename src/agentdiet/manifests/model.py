"""What a manifest declares, in the same terms for every ecosystem."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Place
from agentdiet.manifests import names

_TOOL_NAMES = {"nodejs": "node", "golang": "go", "dotnet-core": "dotnet", "postgres": "postgresql"}


class Dependency(NamedTuple):
    """A package, a runtime or a tool."""

    name: str
    version: str  # as written; "" if none is
    document: Document
    operator: str = ""  # what a bare version means here, such as "^" in Cargo; "" for exactly it
    is_minimum: bool = False  # it declares the oldest version that is supported
    is_indirect: bool = False  # only another dependency needs it
    key: str = ""  # the text that declares it, where that is not its name

    @property
    def place(self) -> Place:
        return self.document.cached(_place, self.key or self.name, self.version)


class Manifest:
    def __init__(self, document: Document, ecosystem: str) -> None:
        self.document = document
        self.ecosystem = ecosystem  # "" for a file that pins tools of any kind
        self.folder = folder_of(document.path)
        self.name = ""
        self.version = ""
        self.dependencies: dict[str, Dependency] = {}
        self.peers: list[Dependency] = []  # what its users may have, which is often a wider range
        self.tools: list[Dependency] = []  # runtimes, languages, package managers
        self.scripts: dict[str, str] = {}
        self.extras: tuple[str, ...] = ()
        self.groups: tuple[str, ...] = ()
        self.managers: list[Dependency] = []  # the package managers that it names
        self.is_broken = False  # it does not parse, so nothing is known to be absent from it

    @property
    def path(self) -> str:
        return self.document.path

    @cached_property
    def keys(self) -> dict[str, tuple[str, ...]]:
        """For each dependency, the keys of the names that it goes by."""
        return names.keys_of_each(list(self.dependencies))

    def depend(self, name: str, version: Any = "", **how: Any) -> None:
        """Of several entries for one package, the first with a version is kept."""
        if name and (name not in self.dependencies or not self.dependencies[name].version):
            self.dependencies[name] = Dependency(name, text(version), self.document, **how)

    def need(self, tool: str, version: Any, **how: Any) -> None:
        if text(version):
            how.setdefault("key", tool)
            name = _TOOL_NAMES.get(tool, tool)
            self.tools.append(Dependency(name, text(version), self.document, **how))


def _place(document: Document, key: str, version: str) -> Place:
    pattern = rf"(?<![\w/.-]){re.escape(key)}(?![\w/-])"
    content, line_at = document.content, document.text.line_at
    spans = [Span(*found.span()) for found in re.finditer(pattern, content)]
    exact = (s for s in spans if version in content[slice(*line_at(s.start))])
    return document.place(next(exact, spans[0] if spans else None))


def folder_of(path: str) -> str:
    """The folder that a manifest speaks for: its own, unless that only holds such files."""
    return re.sub(r"(?:^|/)(?:gradle(?:/wrapper)?|requirements)$", "", paths.parent(path))


def text(value: Any) -> str:
    """A string, or the `version` of a table that stands for one."""
    value = value.get("version") if isinstance(value, dict) else value
    return value.strip() if isinstance(value, str) else ""


def settings_in(value: Any) -> Iterator[tuple[str, str]]:
    """Each key of nested tables that has a plain value, with that value as a config writes it."""
    for name, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, dict | list):
            for each in inner if isinstance(inner, list) else [inner]:
                yield from settings_in(each)
        else:
            yield name, str(inner).lower() if isinstance(inner, bool) else str(inner)
