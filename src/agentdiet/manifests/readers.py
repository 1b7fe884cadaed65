"""A function for each kind of manifest: in JSON, TOML or YAML, then in code or lines, then XML."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from agentdiet.common import paths
from agentdiet.documents.data import dig, strings, table
from agentdiet.manifests.model import Dependency, Manifest, text

_REQUIREMENT = r"\s*([A-Za-z0-9][\w.-]*+)\s*(?:\[[^\]]*\])?\s*\(?([<>=~!][^;#)\\]*|(?=[;#@]|$))"
_NPM_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_CARGO_SECTIONS = ("dependencies", "dev-dependencies", "build-dependencies")
_JAVA_LEVEL = (
    r"(jvmToolchain|JavaLanguageVersion\.of|sourceCompatibility|options\.release)"
    r"""(?:\.set)?[ =("']++(?:JavaVersion\.VERSION_)?(?:1[._])?(\d+)"""
)
_JAVA_LEVELS = ("java.version", "maven.compiler.release", "maven.compiler.source", "release")
_PACKAGES = ("PackageReference", "PackageVersion", "GlobalPackageReference", "package")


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


def requirements(manifest: Manifest) -> None:
    require(manifest, manifest.document.content.splitlines())


def setup_script(manifest: Manifest) -> None:
    """setup.py, setup.cfg and conda's environment.yml."""
    for (version,) in _find(manifest, r"""python_requires *= *["']?([<>=~][^"'\n]*)"""):
        manifest.need("python", version, is_minimum=True, key="python_requires")
    if manifest.path.endswith(".py"):
        lists = _find(manifest, r"""(?:require\w*+ *=|["']:) *\[((?:[^\[\]]|\[[\w, -]*+\])*+)""")
        require(manifest, (r for (one,) in lists for r in re.findall(r"""["'](.+?)["']""", one)))
    else:
        require(manifest, (line for (line,) in _find(manifest, r"^[ \t]++(?:- )?(.+)")))


def go_mod(manifest: Manifest) -> None:
    manifest.name = _first(manifest, r"^module (\S+)")
    for (version,) in _find(manifest, r"^go (\d[\d.]*)"):
        manifest.need("go", version, operator=">=", is_minimum=True)
    for (version,) in _find(manifest, r"^toolchain go(\d[\d.]*)"):
        manifest.need("go", version, key="toolchain")
    for name, version, rest in _find(manifest, r"^(?:require)?[ \t]++(\S++) v(\d\S*)(.*)"):
        manifest.depend(name, version, is_indirect="// indirect" in rest)


def gradle(manifest: Manifest) -> None:
    for key, level in _find(manifest, _JAVA_LEVEL):
        manifest.need("java", level, is_minimum=True, key=key)
    for name, version in _find(manifest, r"""["'][\w.-]++:([\w.-]++)(?::([^"':]*+))?["']"""):
        manifest.depend(name, version)
    plugin = r"""\b(id|kotlin)[ (]++["']([\w.-]++)["']\)?(?: version[ (]++["']([^"']++))?"""
    for kind, name, version in _find(manifest, plugin):
        if kind == "kotlin" or name.startswith("org.jetbrains.kotlin."):
            manifest.need("kotlin", version, key=name)
        else:
            manifest.depend(name, version)


def gradle_wrapper(manifest: Manifest) -> None:
    for (version,) in _find(manifest, r"/gradle-(\d[\d.]*)-"):
        manifest.need("gradle", version, key="distributionUrl")


def gemfile(manifest: Manifest) -> None:
    """A Gemfile or a gemspec."""
    gem = r"""(?:^[ \t]*+gem|_dependency)[ (]++["']([\w.-]++)["']((?:, *["'][^"'\n]*+["'])*+)"""
    for name, versions in _find(manifest, gem):
        manifest.depend(name, re.sub("[\"']", "", versions).lstrip(", "))
    ruby = r"""(^ruby|required_ruby_version *=)[ \w:.(]*+["']([\d~>=][^"']*)"""
    for key, version in _find(manifest, ruby):
        manifest.need("ruby", version, is_minimum=True, key=key.rstrip(" ="))


def gemfile_lock(manifest: Manifest) -> None:
    direct = {name for (name,) in _find(manifest, r"^  ([\w.-]+)")}
    for name, version in _find(manifest, r"^    ([\w.-]++) \((\d[\d.]*\d)"):
        manifest.depend(name, version, is_indirect=name not in direct and name != "rails")


def mix(manifest: Manifest) -> None:
    manifest.name = _first(manifest, r"\bapp: :(\w+)")
    for (version,) in _find(manifest, r'\belixir: "([^"]+)"'):
        manifest.need("elixir", version, is_minimum=True)
    for name, version in _find(manifest, r'\{:(\w++),\s*+(?:"([^"]*+)"|(?=git|path:|in_umbrella))'):
        manifest.depend(name, version)


def swift_package(manifest: Manifest) -> None:
    if found := re.match(r"// *swift-tools-version: *([\d.]+)", manifest.document.content):
        manifest.need("swift", found[1], operator=">=", is_minimum=True, key="swift-tools-version")
    manifest.name = _first(manifest, r'Package\(\s*+name: *"([^"]+)"')
    for url, rule, version in _find(manifest, r'url: *"([^"]++)",([^")]*+)"?([\d.]*)'):
        operator = "" if "exact" in rule else "^"
        manifest.depend(paths.name(url).removesuffix(".git"), version, operator=operator, key=url)


def tool_versions(manifest: Manifest) -> None:
    for name, versions in _find(manifest, r"^([\w-]++)[ \t]++([^#\n]+)"):
        for version in versions.split():
            manifest.need(name, re.sub(r"^[a-z]+-(?=\d)", "", version), key=name)


def version_file(manifest: Manifest) -> None:
    """A file that holds only the version of one runtime, such as .python-version."""
    name = paths.name(manifest.path).strip(".").partition("-")[0]
    tool = {"nvmrc": "node", "runtime.txt": "python"}.get(name, name)
    for (version,) in _find(manifest, r'^(?:channel *= *"|[a-z]+-|v)?(\d[\d.]*)'):
        manifest.need(tool, version, key=version)


def _find(manifest: Manifest, pattern: str) -> list[tuple[str, ...]]:
    """The groups of each match outside lines that are commented out."""
    code = re.sub(r"(?m)^[ \t]*+(?:#|//).*", "", manifest.document.content)
    return [found.groups("") for found in re.finditer(pattern, code, re.MULTILINE)]


def _first(manifest: Manifest, pattern: str) -> str:
    return next((value for (value,) in _find(manifest, pattern)), "")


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
