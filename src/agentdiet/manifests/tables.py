"""Manifests in JSON, TOML and YAML."""

import re
from collections.abc import Iterable
from typing import Any

from agentdiet.documents.data import dig, strings, table
from agentdiet.manifests.model import Dependency, Manifest, text

_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*+)\s*(?:\[[^\]]*\])?\s*\(?([<>=~!][^;#)\\]*|(?=[;#@]|$))"
_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")


def package_json(manifest: Manifest) -> None:
    settings = _named(manifest, manifest.document.settings)
    for section in _NPM_SECTIONS:
        _depend(manifest, table(settings, section))
    manifest.peers = [
        Dependency(name, text(version), manifest.document)
        for name, version in table(settings, "peerDependencies").items()
    ]
    _catalogs(manifest, settings)
    _catalogs(manifest, table(settings, "workspaces"))
    manifest.scripts = _commands(table(settings, "scripts"))
    for tool, version in table(settings, "engines").items():
        manifest.need(tool, version, is_minimum=True)
    for tool, version in table(settings, "volta").items():
        manifest.need(tool, version)
    tool, _, version = text(settings.get("packageManager")).partition("@")
    manifest.need(tool, version.partition("+")[0])
    allowed = re.findall(r"only-allow (\w+)", manifest.scripts.get("preinstall", ""))
    manifest.managers = [
        Dependency(name, "", manifest.document) for name in [tool, *allowed] if name
    ]


def pnpm_workspace(manifest: Manifest) -> None:
    _catalogs(manifest, manifest.document.settings)


def deno_json(manifest: Manifest) -> None:
    settings = _named(manifest, manifest.document.settings)
    manifest.scripts = _commands(table(settings, "tasks"))
    for name, source in table(settings, "imports").items():
        manifest.depend(name, text(source).rpartition("@")[2])


def composer_json(manifest: Manifest) -> None:
    settings = _named(manifest, manifest.document.settings)
    required = table(settings, "require-dev") | table(settings, "require")
    manifest.need("php", required.pop("php", ""), is_minimum=True)
    _depend(manifest, required)
    manifest.scripts = _commands(table(settings, "scripts"))


def pyproject(manifest: Manifest) -> None:
    settings = manifest.document.settings
    tools, poetry = table(settings, "tool"), table(settings, "tool", "poetry")
    project = _named(manifest, poetry | table(settings, "project"))
    extras, groups = table(project, "optional-dependencies"), table(settings, "dependency-groups")
    groups = groups | table(tools, "pdm", "dev-dependencies")
    if older := dig(tools, "uv", "dev-dependencies"):
        groups["dev"] = [*strings(groups.get("dev")), *strings(older)]
    environments = [dig(one, "dependencies") for one in table(tools, "hatch", "envs").values()]
    built_with = dig(settings, "build-system", "requires")
    for listed in (project.get("dependencies"), *extras.values(), *groups.values(), *environments):
        require(manifest, strings(listed))
    require(manifest, strings(built_with))
    for group in (poetry, *table(poetry, "group").values()):
        _depend(manifest, table(group, "dependencies") | table(group, "dev-dependencies"))
    manifest.need("python", project.get("requires-python"), is_minimum=True, key="requires-python")
    if python := manifest.dependencies.pop("python", None):
        manifest.need("python", python.version, is_minimum=True)
    manifest.extras = (*extras, *table(poetry, "extras"))
    manifest.groups = (*groups, *table(poetry, "group"))
    manifest.scripts = _commands(table(project, "scripts") | table(tools, "pdm", "scripts"))
    manifest.managers = [
        Dependency(name, "", manifest.document, key=f"tool.{name}")
        for name in ("uv", "poetry", "pdm")
        if name in tools
    ]


def pipfile(manifest: Manifest) -> None:
    settings = manifest.document.settings
    _depend(manifest, table(settings, "dev-packages") | table(settings, "packages"))
    manifest.need("python", dig(settings, "requires", "python_version"), key="python_version")
    manifest.scripts = _commands(table(settings, "scripts"))


def require(manifest: Manifest, requirements: Iterable[str]) -> None:
    """Add Python requirements, such as `django[argon2]>=5.1`."""
    for requirement in requirements:
        if found := re.match(_REQUIREMENT, requirement):
            manifest.depend(found[1], found[2])


def cargo(manifest: Manifest) -> None:
    settings, workspace = manifest.document.settings, table(manifest.document.settings, "workspace")
    packages = (table(settings, "package"), table(workspace, "package"))
    manifest.name = text(packages[0].get("name"))
    for package in packages:
        manifest.version = manifest.version or text(package.get("version"))
        manifest.need("rust edition", package.get("edition"), key="edition")
        minimum = package.get("rust-version")
        manifest.need("rust", minimum, operator=">=", is_minimum=True, key="rust-version")
    for holder in (workspace, settings, *table(settings, "target").values()):
        for section in _CARGO_SECTIONS:
            for name, entry in table(holder, section).items():
                manifest.depend(name, entry, operator="^")
                manifest.depend(text(dig(entry, "package")), entry, operator="^")


def rust_toolchain(manifest: Manifest) -> None:
    manifest.need("rust", dig(manifest.document.settings, "toolchain", "channel"), key="channel")


def pubspec(manifest: Manifest) -> None:
    settings = _named(manifest, manifest.document.settings)
    _depend(manifest, table(settings, "dev_dependencies") | table(settings, "dependencies"))
    for key, version in table(settings, "environment").items():
        manifest.need("dart" if key == "sdk" else key, version, is_minimum=True, key=key)


def global_json(manifest: Manifest) -> None:
    version = text(manifest.document.settings.get("sdk"))
    manifest.need("dotnet", ".".join(version.split(".")[:2]), key="version")


def version_catalog(manifest: Manifest) -> None:
    settings = manifest.document.settings
    versions = table(settings, "versions")
    for entry in (*table(settings, "libraries").values(), *table(settings, "plugins").values()):
        _, name, version, *_ = f"{dig(entry, 'module') or entry}::".split(":")
        if isinstance(entry, dict):
            name = text(entry.get("name") or entry.get("id")) or name * ("module" in entry)
            version = text(versions.get(text(dig(entry, "version", "ref")), entry))
        manifest.depend(name, version)
    for name, version in versions.items():
        if name in ("kotlin", "java"):
            manifest.need(name, version)
        else:
            manifest.depend(name, version)


def mise(manifest: Manifest) -> None:
    for name, versions in table(manifest.document.settings, "tools").items():
        for version in versions if isinstance(versions, list) else [versions]:
            manifest.need(re.split("[:/]", name)[-1], version, key=name)


def compose(manifest: Manifest) -> None:
    for service in table(manifest.document.settings, "services").values():
        image = text(dig(service, "image"))
        name, _, tag = image.rpartition("/")[2].partition(":")
        name = "postgres" if name in ("postgis", "pgvector") else name
        manifest.need(name, tag.removeprefix("pg").partition("-")[0], key=image, is_indirect=True)


def _named(manifest: Manifest, package: dict[str, Any]) -> dict[str, Any]:
    manifest.name, manifest.version = text(package.get("name")), text(package.get("version"))
    return package


def _depend(manifest: Manifest, versions: dict[str, Any]) -> None:
    for name, version in versions.items():
        manifest.depend(name, version)


def _catalogs(manifest: Manifest, settings: dict[str, Any]) -> None:
    for catalog in (table(settings, "catalog"), *table(settings, "catalogs").values()):
        _depend(manifest, table(catalog))


def _commands(scripts: dict[str, Any]) -> dict[str, str]:
    return {name: " && ".join(strings(command)) for name, command in scripts.items()}
