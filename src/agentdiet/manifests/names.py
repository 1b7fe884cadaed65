"""The names by which prose refers to what manifests declare."""

import re
from typing import NamedTuple

from agentdiet.common import caching


class Runtime(NamedTuple):
    """Something whose version can be stated even where no manifest declares it."""

    title: str
    majors: range  # a number outside these is no version of it
    depth: int = 1  # how many leading numbers name a release


RUNTIMES = {
    "python": Runtime("Python", range(3, 4), 2), "go": Runtime("Go", range(1, 2), 2),
    "ruby": Runtime("Ruby", range(2, 6), 2), "php": Runtime("PHP", range(5, 10), 2),
    "rust": Runtime("Rust", range(1, 2), 2), "elixir": Runtime("Elixir", range(1, 3), 2),
    "kotlin": Runtime("Kotlin", range(1, 4), 2), "java": Runtime("Java", range(7, 40)),
    "jdk": Runtime("JDK", range(7, 40)), "node": Runtime("Node.js", range(10, 40)),
    "dotnet": Runtime(".NET", range(5, 20)), "c#": Runtime("C#", range(7, 30)),
    "rustedition": Runtime("Rust edition", range(2015, 2040, 3)),
    "postgresql": Runtime("PostgreSQL", range(9, 30)), "mysql": Runtime("MySQL", range(5, 12)),
}  # fmt: skip
# Each manager's ecosystem, and the files that only it writes or reads, its lock file first.
MANAGERS = {
    "npm": ("js", "package-lock.json", "npm-shrinkwrap.json"),
    "pnpm": ("js", "pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("js", "yarn.lock", ".yarnrc.yml"),
    "bun": ("js", "bun.lock", "bun.lockb"),
    "uv": ("python", "uv.lock"),
    "poetry": ("python", "poetry.lock"),
    "pipenv": ("python", "Pipfile.lock", "Pipfile"),
    "pdm": ("python", "pdm.lock"),
    "maven": ("java", "pom.xml"),
    "gradle": ("java", "build.gradle", "build.gradle.kts", "settings.gradle.kts"),
}
LOCK_FILES = [files[0] for ecosystem, *files in MANAGERS.values() if ecosystem != "java"]
_ALIASES = {
    "golang": "go", "openjdk": "jdk", "msrv": "rust", "edition": "rustedition",
    "postgres": "postgresql", "net": "dotnet", "netcore": "dotnet", "aspnet": "dotnet",
    "aspnetcore": "dotnet", "materialui": "mui", "antdesign": "antd", "tauriapps": "tauri",
    "tanstackreactquery": "reactquery", "tanstackquery": "reactquery", "pestphp": "pest",
    "reactrouterdom": "reactrouter", "sveltejskit": "sveltekit", "drf": "djangorestframework",
    "springbootstarterparent": "springboot", "springbootdependencies": "springboot",
    "orgspringframeworkboot": "springboot", "microsoftentityframeworkcore": "efcore",
    "entityframeworkcore": "efcore", "rubyonrails": "rails",
}  # fmt: skip
# A finding's subject has one spelling, however the text spells the name.
_SPELLINGS = (
    "Next.js,TypeScript,NestJS,ESLint,SvelteKit,MUI,DaisyUI,tRPC,SQLAlchemy,NumPy,PHPUnit,pnpm,npm,"
    "TanStack Query,Ant Design,Chakra UI,Spring Boot,React Router,React Native,Rails,Tauri"
)
# The package of a scope or vendor that goes by the scope's name, as @angular/core does.
_MAIN_PACKAGES = ("core", "framework", "framework-bundle", "client", "server", "material", "test")
_MAIN_PACKAGES_BY_NAME = ("@tauri-apps/api", "@chakra-ui/react")
# These mean a format, a protocol or a service sooner than the package of the same name, whose
# numbers are unrelated.
NAMESAKES = frozenset({
    "redis", "mongodb", "sqlite", "sqlite3", "mysql", "mariadb", "postgresql", "elasticsearch",
    "neo4j", "docker", "kubernetes", "kafka", "uuid", "yaml", "toml", "json", "xml", "http",
    "oauth", "openapi", "swagger", "jsonschema", "jsonrpc", "semver", "graphql", "openai", "stripe",
    "anthropic", "mcp", "git", "vscode", "unicode", "markdown", "openssl", "tls", "version",
    "sdk", "api",
})  # fmt: skip


@caching.recent
def key(name: str) -> str:
    """The same text for "Tailwind CSS", "tailwindcss" and "Tailwind"."""
    plain = re.sub(r"[^a-z0-9#]", "", _without_suffix(name).lower())
    return _ALIASES.get(plain, plain)


@caching.recent
def keys(package: str) -> tuple[str, ...]:
    """The keys of the names that a package goes by."""
    *owners, last = re.sub(r"/v\d+$", "", package).lstrip("@").split("/")
    if owners == ["types"]:
        return ()
    found = [key(package)]
    if owners and (last in _MAIN_PACKAGES or package in _MAIN_PACKAGES_BY_NAME):
        found.append(key(owners[-1]))
    # @sentry/react is not React, but @biomejs/biome is Biome and laravel/sanctum is Sanctum.
    elif owners and (package[0] != "@" or owners[0].startswith(last) or "-" in last):
        found.append(key(last))
    return tuple(dict.fromkeys(one for one in found if one))


@caching.remembered
def keys_of_each(packages: list[str]) -> dict[str, tuple[str, ...]]:
    return {package: keys(package) for package in packages}


def is_no_package(name_key: str) -> bool:
    return name_key in NAMESAKES or name_key in RUNTIMES


def depth(name_key: str) -> int:
    return RUNTIMES[name_key].depth if name_key in RUNTIMES else 1


def title(name_key: str, written: str) -> str:
    if name_key in RUNTIMES:
        return RUNTIMES[name_key].title
    name = written if re.search("[/@-]", written) else _without_suffix(written)
    spelt = (one for one in _SPELLINGS.split(",") if key(one) == name_key)
    return next(spelt, name.capitalize() if name.isalpha() and name.islower() else name)


def _without_suffix(name: str) -> str:
    return re.sub(r"(?i)(?<=\w{3})(?:[ .-]?(?:js|css)|[ -]orm| sdk)$", "", name)
