"""Which files are manifests, and the reader of each."""

import re
from collections.abc import Callable

from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.manifests import elements, patterns, tables
from agentdiet.manifests.model import Manifest, folder_of
from agentdiet.project import Project
from agentdiet.snapshot.view import Snapshot

_READERS: tuple[tuple[str, str, Callable[[Manifest], None]], ...] = (
    (r"package\.(?:json|yaml)", "js", tables.package_json),
    (r"pnpm-workspace\.yaml", "js", tables.pnpm_workspace),
    (r"deno\.jsonc?", "js", tables.deno_json),
    (r"composer\.json", "php", tables.composer_json),
    (r"pyproject\.toml", "python", tables.pyproject),
    (r"Pipfile", "python", tables.pipfile),
    (r"(?:\w+[-_])?requirements(?:[-_./][\w.-]+)?\.(?:txt|in)", "python", patterns.requirements),
    (r"setup\.(?:py|cfg)|environment\.ya?ml", "python", patterns.setup_script),
    (r"Cargo\.toml", "rust", tables.cargo),
    (r"go\.mod", "go", patterns.go_mod),
    (r"pom\.xml", "java", elements.pom),
    (r"[^/]+\.gradle(?:\.kts)?", "java", patterns.gradle),
    (r"[^/]+\.versions\.toml", "java", tables.version_catalog),
    (r"[^/]+\.[cfv][sb]proj|Directory\.\w+\.props|packages\.config", "csharp", elements.msbuild),
    (r"Gemfile|[^/]+\.gemspec", "ruby", patterns.gemfile),
    (r"Gemfile\.lock", "ruby", patterns.gemfile_lock),
    (r"mix\.exs", "elixir", patterns.mix),
    (r"pubspec\.yaml", "dart", tables.pubspec),
    (r"Package\.swift", "swift", patterns.swift_package),
    (r"global\.json", "", tables.global_json),
    (r"gradle-wrapper\.properties", "", patterns.gradle_wrapper),
    (r"rust-toolchain\.toml", "", tables.rust_toolchain),
    (r"\.?mise\.toml", "", tables.mise),
    (r"\.tool-versions", "", patterns.tool_versions),
    (r"\.nvmrc|\.[a-z]+-version|runtime\.txt|rust-toolchain", "", patterns.version_file),
    (r"(?:docker-)?compose(?:[.-][\w.-]+)?\.ya?ml", "", tables.compose),
)
_NAMES = "|".join(f"({pattern})" for pattern, _, _ in _READERS)
# A quick test of every path in the tree, before the pattern.
_ENDINGS = (
    ".json", ".jsonc", ".yaml", ".yml", ".toml", "file", ".txt", ".in", "setup.py", ".cfg", ".mod",
    "pom.xml", ".gradle", ".kts", "proj", ".props", ".config", ".gemspec", ".lock", "mix.exs",
    "Package.swift", "wrapper.properties", "-versions", "-version", ".nvmrc", "-toolchain",
)  # fmt: skip


def parse(document: Document) -> Manifest | None:
    """None if the file is no manifest. One that does not parse is empty, and `is_broken`."""
    return document.cached(_parse)


def named(project: Project, *names: str) -> list[Manifest]:
    """Every manifest with such a file name. A workspace's member may be in a folder of any name."""
    return project.cached(_named, *names)


def _named(project: Project, *names: str) -> list[Manifest]:
    found = (p for name in names for p in project.snapshot.named(name) if "node_modules/" not in p)
    return list(filter(None, map(parse, filter(None, map(project.store.get, found)))))


def in_folder(project: Project, folder: str) -> list[Manifest]:
    documents = filter(None, map(project.store.get, by_folder(project).get(folder, ())))
    return list(filter(None, map(parse, documents)))


def by_folder(project: Project) -> dict[str, list[str]]:
    """The paths of the manifests for each folder, outermost first. This reads none."""
    return project.cached(_searched)


def _searched(project: Project) -> dict[str, list[str]]:
    def keep_searched() -> dict[str, list[str]]:
        found = project.snapshot.cached(_listed).items()
        return {folder: files for folder, files in found if project.store.is_searched(folder)}

    return project.snapshot.latest(_searched, (), keep_searched)  # it rests only on the paths


def _listed(snapshot: Snapshot) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in snapshot.tree.ordered:
        if path.endswith(_ENDINGS) and _kind(path):
            found.setdefault(folder_of(path), []).append(path)
    return dict(sorted(found.items(), key=lambda item: (item[0].count("/"), item[0])))


def _kind(path: str) -> int | None:
    """The number of the file's row in the table, from 1."""
    folder, _, name = path.rpartition("/")
    if paths.name(folder) == "requirements":
        name = f"requirements/{name}"
    found = re.fullmatch(_NAMES, name)
    return found.lastindex if found else None


def _parse(document: Document) -> Manifest | None:
    if not (kind := _kind(document.path)):
        return None
    _, ecosystem, read = _READERS[kind - 1]
    manifest = Manifest(document, ecosystem)
    read(manifest)
    manifest.is_broken = read.__module__ != patterns.__name__ and bool(document.malformed)
    return manifest
