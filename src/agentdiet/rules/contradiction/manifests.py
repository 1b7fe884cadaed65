"""Where a repository's manifests and config files are."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentdiet import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Related
from agentdiet.project import Project
from agentdiet.text import Span

_GRADLE = ("build.gradle", "build.gradle.kts", "libs.versions.toml")
DOTNET = ("*.csproj", "*.fsproj", "*.vbproj", "Directory.Build.props")
# The files that list dependencies. A star stands for any start or end of a name.
BY_ECOSYSTEM = {
    "js": ("package.json", "pnpm-workspace.yaml", "deno.json"),
    "python": (
        "pyproject.toml", "requirements*", "*requirements.txt", "Pipfile", "setup.py", "setup.cfg",
        "environment.yml",
    ),
    "go": ("go.mod",),
    "rust": ("Cargo.toml",),
    "ruby": ("Gemfile", "*.gemspec"),
    "php": ("composer.json",),
    "java": ("pom.xml", *_GRADLE),
    "csharp": (*DOTNET, "Directory.Packages.props", "packages.config"),
    "elixir": ("mix.exs",),
    "dart": ("pubspec.yaml",),
    "swift": ("Package.swift",),
}  # fmt: skip


class Fact(NamedTuple):
    """What a file of the repository says, and where."""

    document: Document
    span: Span
    value: str

    @property
    def path(self) -> str:
        return self.document.path

    def related(self, message: str) -> Related:
        return Related(self.document.place(self.span), message)


def by_folder(project: Project, names: Iterable[str]) -> dict[str, list[str]]:
    """The files with these names, outside dependencies and test data."""
    found: dict[str, list[str]] = {}
    for name in names:
        for path in _named(project, name):
            found.setdefault(paths.parent(path), []).append(path)
    return found


def ecosystems(project: Project) -> set[str]:
    return {kind for kind, names in BY_ECOSYSTEM.items() if by_folder(project, names)}


def read(project: Project, files: Iterable[str]) -> Iterator[Document]:
    return filter(None, map(project.library.get, files))


def search(document: Document, pattern: str) -> Iterator[Fact]:
    """Each match that is not commented out. The value is the pattern's first group."""
    for match in re.finditer(pattern, document.content, re.MULTILINE):
        start = document.text.line_at(match.start()).start
        if not document.content[start : start + 80].lstrip().startswith(("#", "//", "<!--")):
            yield Fact(document, Span(*match.span(1)), match[1])


def automation(project: Project) -> Iterator[Document]:
    """The files that install or run tools that no manifest lists."""
    names = (
        "Dockerfile*", "Makefile", "justfile", "Taskfile.yml", ".pre-commit-config.yaml", "tox.ini",
        "noxfile.py", "mise.toml", "lefthook.yml", ".gitlab-ci.yml", "devcontainer.json",
    )  # fmt: skip
    files = [path for found in by_folder(project, names).values() for path in found]
    return read(project, [*files[:60], *project.snapshot.tree.below(".github/workflows")[:100]])


def _named(project: Project, name: str) -> list[str]:
    known = project.derived(_known)
    if name not in known:
        index, stem = project.snapshot.tree.by_name, name.lower().strip("*")
        if name.startswith("*"):
            keys = [key for key in index if key.endswith(stem)]
        elif name.endswith("*"):
            keys = [key for key in index if key.startswith(stem) and not key.endswith(".md")]
        else:
            keys = [stem]
        files = project.snapshot.tree.files
        known[name] = [
            path
            for key in keys
            for path in index.get(key, ())
            if path in files and project.library.is_searched(paths.parent(path))
        ]
    return known[name]


def _known(project: Project) -> dict[str, list[str]]:
    return {}
