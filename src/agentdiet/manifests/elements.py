"""Manifests in XML: Maven's and MSBuild's."""

import re
from collections.abc import Iterator
from typing import Any

from agentdiet.common import paths
from agentdiet.manifests.model import Manifest

_JAVA_LEVELS = ("java.version", "maven.compiler.release", "maven.compiler.source", "release")
_PACKAGES = ("PackageReference", "PackageVersion", "GlobalPackageReference", "package")


def pom(manifest: Manifest) -> None:
    for project in manifest.document.settings.get("project", ()):
        properties = {
            tag: element[""] for one in project.get("properties", ()) for tag, element in _all(one)
        }
        manifest.name, manifest.version = _child(project, "artifactId"), _child(project, "version")
        for tag, element in _all(project):
            if tag in ("dependency", "plugin", "parent", "path"):
                version = _filled(_child(element, "version"), properties)
                manifest.depend(_child(element, "artifactId"), version)
            elif tag in _JAVA_LEVELS:
                level = _filled(element[""], properties).removeprefix("1.")
                manifest.need("java", level, is_minimum=True, key=tag)
            elif tag == "kotlin.version":
                manifest.need("kotlin", element[""], key=tag)


def msbuild(manifest: Manifest) -> None:
    if manifest.path.endswith("proj"):
        manifest.name = paths.stem(manifest.path)
    elements = list(_all(manifest.document.settings))
    properties = {tag: element[""] for tag, element in elements}
    for tag, element in elements:
        if tag in _PACKAGES:
            version = element.get("@Version") or element.get("@version")
            version = _filled(version or _child(element, "Version"), properties)
            manifest.depend(element.get("@Include") or element.get("@id", ""), version)
        elif tag in ("TargetFramework", "TargetFrameworks"):
            for version in re.findall(r"\bnet(?:coreapp)?(\d+\.\d)", element[""]):
                manifest.need("dotnet", version, key=tag)
        elif tag == "LangVersion":
            manifest.need("c#", element[""], key=tag)


def _all(element: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    for tag, children in element.items():
        for child in children if isinstance(children, list) else ():
            yield tag, child
            yield from _all(child)


def _child(element: dict[str, Any], tag: str) -> str:
    return str(element[tag][0][""]) if tag in element else ""


def _filled(value: str, properties: dict[str, str]) -> str:
    """The value of `${name}` or `$(name)`."""
    return properties.get(value[2:-1], "") if value.startswith("$") else value
