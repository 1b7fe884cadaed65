"""The files that declare a repository's packages, dependencies and tools, behind one lookup."""

import re
from collections.abc import Callable, Iterable

from agentdiet.common import caching, paths
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore, is_sample
from agentdiet.manifests import readers
from agentdiet.manifests.model import Manifest, folder_of
from agentdiet.project import Project
from agentdiet.snapshot.view import Snapshot

_REQUIREMENTS = r"(?:\w+[-_])?requirements(?:[-_./][\w.-]+)?"
_COMPOSE = r"(?:docker-)?compose(?:[.-][\w.-]+)?"
# Each row has patterns for file names. Each ends in plain text, which is quicker to test for.
_READERS: tuple[tuple[str, str, Callable[[Manifest], None]], ...] = (
    (r"package\.json|package\.yaml", "js", readers.package_json),
    (r"pnpm-workspace\.yaml", "js", readers.pnpm_workspace),
    (r"deno\.json|deno\.jsonc", "js", readers.deno_json),
    (r"composer\.json", "php", readers.composer_json),
    (r"pyproject\.toml", "python", readers.pyproject),
    (r"Pipfile", "python", readers.pipfile),
    (rf"{_REQUIREMENTS}\.txt|{_REQUIREMENTS}\.in", "python", readers.requirements),
    (r"setup\.py|setup\.cfg|environment\.yml|environment\.yaml", "python", readers.setup_script),
    (r"Cargo\.toml", "rust", readers.cargo),
    (r"go\.mod", "go", readers.go_mod),
    (r"pom\.xml", "java", readers.pom),
    (r"[^/]+\.gradle|[^/]+\.gradle\.kts", "java", readers.gradle),
    (r"[^/]+\.versions\.toml", "java", readers.version_catalog),
    (r"[^/]+\.[cfv][sb]proj|Directory\.\w+\.props|packages\.config", "csharp", readers.msbuild),
    (r"Gemfile|[^/]+\.gemspec", "ruby", readers.gemfile),
    (r"Gemfile\.lock", "ruby", readers.gemfile_lock),
    (r"mix\.exs", "elixir", readers.mix),
    (r"pubspec\.yaml", "dart", readers.pubspec),
    (r"Package\.swift", "swift", readers.swift_package),
    (r"global\.json", "", readers.global_json),
    (r"gradle-wrapper\.properties", "", readers.gradle_wrapper),
    (r"rust-toolchain\.toml", "", readers.rust_toolchain),
    (r"\.?mise\.toml", "", readers.mise),
    (r"\.tool-versions", "", readers.tool_versions),
    (r"\.nvmrc|\.[a-z]+-version|runtime\.txt|rust-toolchain", "", readers.version_file),
    (rf"{_COMPOSE}\.yml|{_COMPOSE}\.yaml", "", readers.compose),
)
_NAMES = "|".join(f"({pattern})" for pattern, _, _ in _READERS)


def parse(document: Document) -> Manifest | None:
    """None if the file is no manifest. One that does not parse is empty, and `is_broken`."""
    return document.cached(_parse)


def named(project: Project, *names: str) -> list[Manifest]:
    """Every manifest with such a file name. A workspace's member may be in a folder of any name."""
    return project.cached(_named, *names)


def _named(project: Project, *names: str) -> list[Manifest]:
    found = (p for name in names for p in project.snapshot.named(name) if "node_modules/" not in p)
    return _at(project, found)


def _at(project: Project, found: Iterable[str]) -> list[Manifest]:
    return list(filter(None, map(parse, filter(None, map(project.store.get, found)))))


def in_folder(project: Project, folder: str) -> list[Manifest]:
    return _at(project, by_folder(project).get(folder, ()))


def own(project: Project) -> list[Manifest]:
    """All but those of samples."""
    return project.cached(_own)


def _own(project: Project) -> list[Manifest]:
    folders = (folder for folder in by_folder(project) if not is_sample(f"{folder}/"))
    return [manifest for folder in folders for manifest in in_folder(project, folder)]


def ecosystems(project: Project) -> set[str]:
    return {manifest.ecosystem for manifest in own(project)} - {""}


def by_folder(project: Project) -> dict[str, list[str]]:
    """The paths of the manifests for each folder, outermost first. This reads none."""
    return project.snapshot.remembered(_listed)


def _listed(snapshot: Snapshot) -> dict[str, list[str]]:
    endings = tuple(re.findall(r"([\w.-]+)\)?(?:\||$)", _NAMES.replace("\\.", ".")))
    found: dict[str, list[str]] = {}
    for path in snapshot.tree.ordered:
        if path.endswith(endings) and _kind(path):
            found.setdefault(folder_of(path), []).append(path)
    searched = filter(DocumentStore(snapshot).is_searched, found)
    return {folder: found[folder] for folder in sorted(searched, key=lambda f: (f.count("/"), f))}


def _kind(path: str) -> int | None:
    """The number of the file's row in the table, from 1."""
    folder, _, name = path.rpartition("/")
    if paths.name(folder) == "requirements":
        name = f"requirements/{name}"
    found = re.fullmatch(_NAMES, name)
    return found.lastindex if found else None


def _parse(document: Document) -> Manifest | None:
    if not (kind := caching.remembered(_kind)(document.path)):
        return None
    _, ecosystem, read = _READERS[kind - 1]
    manifest = Manifest(document, ecosystem)
    read(manifest)
    manifest.is_broken = document.was_parsed and bool(document.malformed)
    return manifest
