"""Manifests that are programs or plain lines, for which there is no parser to call."""

import re

from agentdiet.common import paths
from agentdiet.manifests.model import Manifest
from agentdiet.manifests.tables import require

_JAVA_LEVEL = (
    r"(jvmToolchain|JavaLanguageVersion\.of|sourceCompatibility|options\.release)"
    r"""(?:\.set)?[ =("']++(?:JavaVersion\.VERSION_)?(?:1[._])?(\d+)"""
)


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
