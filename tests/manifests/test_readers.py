import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet import manifests
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.engine import gaps
from tests.helpers import project_of

POM = """<project xmlns="http://maven.apache.org/POM/4.0.0"><artifactId>ferry</artifactId>
<properties><java.version>1.8</java.version><g.version>33.1</g.version></properties>
<dependencies><!-- <dependency><artifactId>old</artifactId></dependency> -->
<dependency><artifactId>guava</artifactId><version>${g.version}</version></dependency>
</dependencies></project>"""
CSPROJ = """<Project><PropertyGroup><TargetFrameworks>net8.0;net9.0</TargetFrameworks>
</PropertyGroup><ItemGroup>
<PackageReference Version="2.9" Include="xunit" /></ItemGroup></Project>"""
PYPROJECT = """[project]
name = "ferry"
requires-python = ">=3.11"
dependencies = ["Django[argon2] >=5.1; os_name == 'nt'"]
optional-dependencies.pdf = ["pypdf"]
scripts.ferry = "ferry:main"
[dependency-groups]
dev = ["ruff==0.9", {include-group = "x"}]
"""
CATALOG = """[versions]\nkotlin = "2.2"\nok = "4.1"\n[libraries]\na = "g:gson:2.1"
b = {module = "g:okhttp", version.ref = "ok"}\n"""
CASES = [
    ("package.json", '{"devDependencies": {"vue": "^3"}, "packageManager": "pnpm@10.1.0+sha"}',
     {"vue": "^3"}, ["pnpm 10.1.0"]),
    ("pnpm-workspace.yaml", "catalog:\n  vue: ^3\ncatalogs:\n  a:\n    zod: 4.10\n",
     {"vue": "^3", "zod": "4.10"}, []),
    ("composer.json", '{"require": {"php": "^8.3", "a/b": "^1"}}', {"a/b": "^1"}, ["php ^8.3"]),
    ("pyproject.toml", PYPROJECT,
     {"Django": ">=5.1", "pypdf": "", "ruff": "==0.9"}, ["python >=3.11"]),
    ("pyproject.toml", '[tool.poetry.dependencies]\npython = "^3.9"\nrq = {version = "^2"}',
     {"rq": "^2"}, ["python ^3.9"]),
    ("requirements/dev.txt", "-r a.txt\n# old\nblack==24.3  # why\n", {"black": "==24.3"}, []),
    ("setup.py", 'setup(name="x", install_requires=["a[b]>=1", "c"])', {"a": ">=1", "c": ""}, []),
    ("Pipfile", '[packages]\nflask = "*"\n', {"flask": "*"}, []),
    ("Cargo.toml", "[package]\nrust-version = '1.85'\n[dependencies]\nserde = {version = '1'}",
     {"serde": "1"}, ["rust 1.85"]),
    ("go.mod", "module a\n\ngo 1.25\nrequire (\n\ta.io/b/v2 v2.0.1\n)\n",
     {"a.io/b/v2": "2.0.1"}, ["go 1.25"]),
    ("pom.xml", POM, {"guava": "33.1"}, ["java 8"]),
    ("A.csproj", CSPROJ, {"xunit": "2.9"}, ["dotnet 8.0", "dotnet 9.0"]),
    ("global.json", '{"sdk": {"version": "8.0.100"}}', {}, ["dotnet 8.0"]),
    ("build.gradle.kts", 'kotlin("jvm") version "2.1"\napi("g:gson:2.1")\n// api("g:old:1")',
     {"gson": "2.1"}, ["kotlin 2.1"]),
    ("gradle/libs.versions.toml", CATALOG,
     {"gson": "2.1", "okhttp": "4.1", "ok": "4.1"}, ["kotlin 2.2"]),
    ("Gemfile", 'ruby "3.3.1"\ngem "rails", "~> 8.0"\n', {"rails": "~> 8.0"}, ["ruby 3.3.1"]),
    ("mix.exs", 'elixir: "~> 1.15",\n{:plug, "~> 1.0"}', {"plug": "~> 1.0"}, ["elixir ~> 1.15"]),
    ("pubspec.yaml", "environment:\n  sdk: ^3.5.0\ndependencies:\n  dio: ^5.0.0\n",
     {"dio": "^5.0.0"}, ["dart ^3.5.0"]),
    ("Package.swift", '// swift-tools-version: 6.0\n.package(url: "a/nio.git", from: "2.0.0")',
     {"nio": "2.0.0"}, ["swift 6.0"]),
    (".nvmrc", "v22.1.0\n", {}, ["node 22.1.0"]),
    (".tool-versions", "nodejs 22\njava temurin-21.0\n", {}, ["node 22", "java 21.0"]),
    ("mise.toml", '[tools]\n"npm:turbo" = "2"\ngo = ["1.24"]\n', {}, ["turbo 2", "go 1.24"]),
    ("compose.yml", "services:\n  db:\n    image: postgres:17-alpine\n", {}, ["postgresql 17"]),
]  # fmt: skip


def parsed(path, text):
    return manifests.parse(Document(path, Text(text.encode())))


def every_manifest(project):
    folders = manifests.by_folder(project)
    return [manifest for folder in folders for manifest in manifests.in_folder(project, folder)]


@pytest.mark.parametrize(("path", "text", "dependencies", "tools"), CASES)
def test_reads_dependencies_and_tools(path, text, dependencies, tools):
    [manifest] = every_manifest(project_of({path: text}))
    assert {name: one.version for name, one in manifest.dependencies.items()} == dependencies
    assert [f"{tool.name} {tool.version}" for tool in manifest.tools] == tools
    assert not manifest.is_broken


def test_reads_what_a_command_can_name():
    manifest = parsed("pyproject.toml", PYPROJECT)
    assert (manifest.name, manifest.extras, manifest.groups) == ("ferry", ("pdf",), ("dev",))
    assert manifest.scripts == {"ferry": "ferry:main"}
    assert manifest.dependencies["ruff"].place.line == 8


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("package.json", "{ not json"),
        ("pom.xml", "<project>\n<a></project>"),
        ("A.csproj", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'),
        ("A.csproj", "<a>" * 5000),
    ],
)
def test_a_manifest_that_does_not_parse_is_a_gap(path, text):
    project = project_of({path: text})
    assert [manifest.is_broken for manifest in every_manifest(project)] == [True]
    assert [gap.path for gap in gaps.find(project)] == [path]


@pytest.mark.parametrize(
    "path",
    [
        "package.yaml", "deno.json", "deno.jsonc", "dev-requirements.in", "setup.cfg",
        "environment.yml", "environment.yaml", "build.gradle", "A.fsproj", "Directory.Build.props",
        "packages.config", "a.gemspec", "Gemfile.lock", "gradle/wrapper/gradle-wrapper.properties",
        "rust-toolchain", "rust-toolchain.toml", ".mise.toml", ".python-version", "runtime.txt",
        "docker-compose.dev.yaml",
    ],
)  # fmt: skip
def test_the_other_names_of_manifests_are_found(path):
    assert manifests.by_folder(project_of({path: ""})) == {"": [path]}


def test_other_files_and_test_data_are_no_manifests():
    assert parsed("tsconfig.json", "{}") is None
    assert every_manifest(project_of({"tests/fixtures/a/package.json": "{}"})) == []


@given(
    st.sampled_from(CASES), st.integers(0, 300), st.integers(0, 20), st.text('[]{}"1 ', max_size=3)
)
def test_a_damaged_manifest_still_gives_places(case, at, length, patch):
    path, text = case[:2]
    manifest = parsed(path, text[:at] + patch + text[at + length :])
    assert all(one.place.path == path for one in [*manifest.dependencies.values(), *manifest.tools])
