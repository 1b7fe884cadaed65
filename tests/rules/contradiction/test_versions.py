import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.findings import Severity
from tests.helpers import findings_in, leads_in, loud

RULE = "contradiction/version"


def package(engines=None, **dependencies):
    return json.dumps({"engines": engines or {}, "dependencies": dependencies}, indent=2)


def project_file(framework, more=""):
    return f"<Project>\n<TargetFramework>{framework}</TargetFramework>\n{more}</Project>\n"


NODE = {".nvmrc": "v22.11.0\n"}
NODE_RANGE = {"package.json": package({"node": ">=20"})}
REACT = {"package.json": package(react="^19.1.0", next="16.0.3", tailwindcss="^4")}
PYTHON = {
    "pyproject.toml": '[project]\nrequires-python = ">=3.11"\ndependencies = ["django>=5.1"]\n'
}
GO = {"go.mod": "module ferry\n\ngo 1.25.1\n"}
DOTNET = {"src/Ferry/Ferry.csproj": project_file("net8.0")}
CARGO = {"Cargo.toml": '[package]\nedition = "2024"\nrust-version = "1.85"\n'}
LARAVEL = {"composer.json": '{"require": {"php": "^8.3", "laravel/framework": "^12.0"}}'}
MAVEN = {"pom.xml": "<project><properties><java.version>21</java.version></properties></project>"}


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Use Node.js 18.", NODE),
        ("Write an `<example>` in each comment.\n\nUse Node.js 18.", NODE),
        ("- **Node**: v20.x", NODE),
        ("| Tool | Version |\n|---|---|\n| Node | 20 |", NODE),
        ("The project runs on Node 20 LTS.", NODE),
        ("Node 18 is required.", NODE),
        ("Use Node 18, not Node 22.", NODE),
        ("When building, use Node 18.", NODE),
        ("# Starter template\n\nUse Node 18.", NODE),
        ("Use Node 18.", {".tool-versions": "ruby 3.3.0\nnodejs 22.1.0\n"}),
        ("Use Node 18.", {"mise.toml": '[tools]\nnode = "22"\n'}),
        ("Use Node 18.", NODE_RANGE),
        ("Requires Node.js 18 or later.", NODE_RANGE),
        ("Requires Node `>=18`.", NODE_RANGE),
        ("- Minimum Node version: 18", NODE_RANGE),
        ("- Next.js 16, React 18, Tailwind CSS 4", REACT),
        ("Styling is done with TailwindCSS v3.", REACT),
        ("Requires React 20+.", REACT),
        ("- React 18 + Tailwind", REACT),
        ("Next.js 15 app with:", REACT),
        ("This is an async Python >= 3.9 library.", PYTHON),
        ("- フレームワーク：Next.js 14", REACT),
        ("Target Python 3.9.", PYTHON),
        ("We support Python 3.9 through 3.13.", PYTHON),
        ("- Python 3.12+", PYTHON),
        ("Use Python 3.12.", {".python-version": "3.13\n"}),
        ("Use Python 3.9.", {"pyproject.toml": '[tool.poetry.dependencies]\npython = "^3.11"\n'}),
        ("Built on Django 4.2.", PYTHON),
        ("Written in Go 1.22.", GO),
        ("- Ruby 3.1", {".ruby-version": "ruby-3.3.6\n"}),
        ("This is a Rails 7 app.", {"Gemfile.lock": "GEM\n  specs:\n    rails (8.0.2)\n"}),
        ("- PHP 8.1", LARAVEL),
        ("- laravel/framework (LARAVEL) - v11", LARAVEL),
        ("MSRV: 1.70", CARGO),
        ("Use Rust 2021 edition.", CARGO),
        ("- Rust edition 2021", CARGO),
        ("- Java 17", MAVEN),
        ("- Java 1.8", MAVEN),
        ("Use Java 17.", {"build.gradle.kts": "languageVersion = JavaLanguageVersion.of(21)\n"}),
        ("Platform: .NET 6", DOTNET),
        ("Always use C# 14 features.", DOTNET),
        ("Wir verwenden React 17 im Frontend.", REACT),
        ("前端基于 React17 开发", REACT),
        ("The UI is a React 17 single-page app.", REACT),
        ("The minimum supported Python is 3.9.", PYTHON),
        ("- Node 22.4+", {"package.json": package({"node": ">=22.12"})}),
        ("## A\nUse .NET 8.\n## B\nExplain the setup of ASP.NET Core 10 in full.", DOTNET),
        ("Use pnpm 8.", {"package.json": '{"packageManager": "pnpm@10.2.0"}'}),
        ("フロントエンドは React 17 で動いています。", REACT),
        ("Benötigt Python 3.9 oder höher.", PYTHON),
        (
            "Tests run on Playwright 1.38.",
            {"package.json": package(**{"@playwright/test": "1.56.1"})},
        ),
        ("- Ant Design Vue 3", {"package.json": package(vue="^3", **{"ant-design-vue": "^4"})}),
        ("- Gin v2", {"go.mod": "require github.com/gin-gonic/gin v1.10.0\n"}),
        ("- Axum 0.7", {"Cargo.toml": '[dependencies]\naxum = "0.8"\n'}),
        ("Written in Kotlin 1.9.", {"gradle/libs.versions.toml": '[versions]\nkotlin = "2.2"\n'}),
        ("- Go 1.24", GO | {"Dockerfile": "FROM golang:1.24\n"}),
    ],
)
def test_warns_with_both_ends(text, files):
    [found] = findings_in({"AGENTS.md": f"{text}\n", **files}, select=("contradiction",))
    assert (found.rule, found.severity) == (RULE, Severity.WARNING)
    assert found.place.path == "AGENTS.md"
    assert found.related[0].place.path in files


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Use Node 22.", NODE),
        ("Use any release up to Node 24.", NODE),
        ("Use Node 18+.", NODE),
        ("Use Node 22.", NODE_RANGE),
        ("Use Node 20.", NODE | NODE_RANGE),
        ("Do not use Node 18.", NODE),
        ("Node 18 is not supported.", NODE),
        ("Node 18 is no longer supported.", NODE),
        ("Node 18 is end-of-life.", NODE),
        ("- ❌ Node 18", NODE),
        ("## Avoid\n\n- Node 18", NODE),
        ("Use Node 22 instead of Node 18.", NODE),
        ("Use Node 20 or 22.", NODE),
        ("CI runs Node 18, 20 and 22.", NODE),
        ("Pin a version, e.g. Node 18.", NODE),
        ("If you use Node 18, pass the flag.", NODE),
        ("On Node 18, pass the flag.", NODE),
        ("We moved from Node 18 in May.", NODE),
        ("## Examples\n\n- Node 18", NODE),
        ("<!-- Use Node 18. -->", NODE),
        ("```js\nconst engine = 'node 18'\n```", NODE),
        ("Start at node 12 of the graph.", NODE),
        ("Node 18 は使わないでください。", NODE),
        ("Give React 3 retries.", REACT),
        ("- React: 2\u2011space indent", REACT),
        ("Unlike Tailwind v3, this has no config file.", REACT),
        ("The package also supports React 18.", REACT),
        ("Import from `react/v3`.", REACT),
        ("- Ant Design Vue 4", {"package.json": package(vue="^3", **{"ant-design-vue": "^4"})}),
        ("- Redis 7, UUID v4", {"package.json": package(redis="^4", uuid="^11")}),
        ("- Redis: 6380", {"compose.yml": "services:\n  a:\n    image: redis:7\n"}),
        ("Use React 18 concurrent features.", REACT),
        ("## Next 12 months\n\nShip it.", REACT),
        ("Use Tailwind (v4 not v3).", REACT),
        ("Use React Native 0.76 and React Router 6.", REACT),
        ("Use Python 3.", PYTHON),
        ("This raises an error in Python 3.9+.", PYTHON),
        ("- [Next.js 15 Migration Guide](https://example.com)", REACT),
        ("Use Python 3.13.", PYTHON),
        ("Use Python 3.10 style unions.", PYTHON),
        ("Use Python 3.13+.", PYTHON | {".python-version": "3.13\n"}),
        ("Use Go 1.25.", GO),
        ("AWS SDK v2", {"go.mod": "module a\nrequire go.opentelemetry.io/otel/sdk v1.42.0\n"}),
        ("- Auth.js v5", {"package.json": package(**{"@auth/core": "^0.41.2"})}),
        ("Build with `tsc` (module Node16, strict mode).", NODE),
        ("<example>\n\nUse Node.js 18.\n\n</example>", NODE),
        ("- Go 1.22+: loop variables need no copy.", GO),
        ("Use PHP 8 constructor promotion.", LARAVEL),
        ("### Laravel 10 Structure", LARAVEL),
        ("Use C# 11 features.", DOTNET),
        ("Use C# 13.", {"A.csproj": project_file("net8.0", "<LangVersion>13</LangVersion>\n")}),
        ("Use C# 13.", {"A.csproj": project_file("net8.0", "<LangVersion>latest</LangVersion>\n")}),
        ("Build with JDK 25.", MAVEN),
        ("Use Node 18.", {".nvmrc": "lts/iron\n"}),
        ("Use React 18.", {"package.json": "{ not json"}),
        ("Use React 18.", {"package.json": package(react="^18.0.0 || ^19.0.0")}),
    ],
)
def test_stays_quiet(text, files):
    assert findings_in({"AGENTS.md": f"{text}\n", **files}, select=("contradiction",)) == []


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "- Next.js 16.0.1\n", **REACT},
        {"AGENTS.md": "Use Node 20.\n", "Dockerfile": "FROM node:20-slim\n", **NODE},
        {"AGENTS.md": "Use Node 22+.\n", **NODE_RANGE},
        {"AGENTS.md": "Enable corepack (included with Node 16.9+).\n", **NODE_RANGE},
        {"AGENTS.md": "Use Python 3.12 or newer for the full set of adapters.\n", **PYTHON},
        {"AGENTS.md": "- PostgreSQL 14\n", "compose.yml": "services:\n db:\n  image: postgres:17"},
        {"AGENTS.md": "Prefer pattern matching (Python 3.10+).\n", **PYTHON},
        {"AGENTS.md": "The language server requires .NET 10+.\n", **DOTNET},
        {"AGENTS.md": "The linter requires Node 18+.\n", **NODE_RANGE},
        {"AGENTS.md": "Use Fluent React v9.\n", **REACT},
        {".claude/commands/start.md": "Use Node 18.\n", **NODE},
    ],
)
def test_a_doubtful_case_is_a_lead(files):
    assert (findings_in(files, RULE), len(leads_in(files, RULE))) == ([], 1)


def test_a_remark_in_brackets_on_an_old_release_is_no_warning():
    text = "- Hooks live in one folder (moved out of the classes in React 16)\n"
    assert loud(findings_in({"AGENTS.md": text} | REACT, RULE)) == []


def test_a_version_in_passing_is_no_warning_beside_the_right_one(repo):
    repo.commit({"AGENTS.md": "Timers need no draining (Go 1.22+).\n", "go.mod": "go 1.22\n"})
    text = "Timers need no draining (Go 1.22+).\n\n- Go 1.25\n"
    repo.commit({"AGENTS.md": text, "go.mod": "go 1.25\n"})
    assert {found["severity"] for found in repo.findings()} <= {"info"}


def test_a_version_in_passing_is_a_warning_if_it_was_true_when_written(repo):
    repo.commit({"AGENTS.md": "`go.mod` lists the modules (Go 1.22+).\n", "go.mod": "go 1.22\n"})
    commit = repo.commit(GO)
    [found] = repo.findings("--select", RULE)
    assert found["severity"] == "warning"
    assert found["message"].endswith(f"requires 1.25.1. It changed in {commit[:7]}.")


MONOREPO = {
    "web/package.json": package(react="^19.0.0"),
    "admin/package.json": package(react="^18.2.0"),
    "examples/old/package.json": package(react="^17.0.0"),
}


@pytest.mark.parametrize(
    ("path", "text", "against"),
    [
        ("AGENTS.md", "Use React 18.", None),
        ("admin/AGENTS.md", "Use React 18.", None),
        ("web/AGENTS.md", "Use React 18.", "web/package.json"),
        ("AGENTS.md", "## Web\n\nUse React 18.", "web/package.json"),
        ("AGENTS.md", "- `web/` uses React 18.", "web/package.json"),
        ("AGENTS.md", "Use React 17.", "admin/package.json"),
        (".cursor/rules/a.mdc", "---\nglobs: web/**\n---\nUse React 18.", "web/package.json"),
        ("templates/app/AGENTS.md", "Use React 16.", None),
    ],
)
def test_compares_with_the_packages_that_the_text_is_about(path, text, against):
    found = loud(findings_in({path: f"{text}\n", **MONOREPO}, RULE))
    assert [f.related[0].place.path for f in found] == ([against] if against else [])


def test_one_fault_in_a_file_is_one_finding_that_grows():
    [found] = findings_in({"AGENTS.md": "Use Node 18.\n\nAgain, use Node 18.\n", **NODE}, RULE)
    assert found.message == "This says Node.js 18, but .nvmrc has 22.11.0."
    assert [(r.place.path, r.place.line) for r in found.related] == [
        (".nvmrc", 1),
        ("AGENTS.md", 3),
    ]
    assert (found.place.column, found.place.end_column, found.size) == (5, 12, 2)


def test_the_fingerprint_outlives_a_move_and_a_further_upgrade():
    [before] = findings_in({"AGENTS.md": "Use Node 18.\n", **NODE}, RULE)
    [after] = findings_in({"AGENTS.md": "# Setup\n\nUse Node 18.\n", ".nvmrc": "24\n"}, RULE)
    assert before.fingerprint == after.fingerprint


@given(st.integers(18, 24), st.integers(18, 24), st.integers(0, 30))
def test_warns_exactly_when_the_release_differs(stated, pinned, minor):
    files = {"AGENTS.md": f"Use Node {stated}.\n", ".nvmrc": f"{pinned}.{minor}.0\n"}
    assert bool(findings_in(files, RULE)) == (stated != pinned)


@pytest.mark.parametrize(
    "text",
    [
        "Revisit this when React 20 ships.",
        "Keep the shim until Next.js 17 is out.",
        "- React 17, Tailwind 4 (005-chat-window)",
        "- 005-chat-window: Added React 17",
        "- React 18+",
        "You are an expert in Solidity, TypeScript, Vite, React 17, Radix and Tailwind.",
        "We are on React 19. The way ahead: React 20, and then the compiler.",
        "- React 19.0 (prepared for React 20 migration)",
    ],
)
def test_what_is_true_or_speaks_of_another_time_is_no_warning(text):
    assert not loud(findings_in({"AGENTS.md": f"{text}\n"} | REACT, RULE))


@pytest.mark.parametrize(("minimum", "count"), [("16.8", 0), ("15", 1)])
def test_a_librarys_minimum_is_that_of_its_peer_range(minimum, count):
    manifest = {"devDependencies": {"react": "^19.1.1"}, "peerDependencies": {"react": ">=16.8.0"}}
    files = {"AGENTS.md": f"- React >= {minimum}\n", "package.json": json.dumps(manifest)}
    assert len(loud(findings_in(files, RULE))) == count


@pytest.mark.parametrize(("stated", "count"), [("1.38", 1), ("1.53", 0), ("1.55", 0), ("1.60", 1)])
def test_a_routine_upgrade_is_no_warning(stated, count):
    files = {"AGENTS.md": f"- Playwright {stated}\n", "package.json": package(playwright="1.56.1")}
    assert len(loud(findings_in(files, RULE))) == count


@pytest.mark.parametrize(
    "text",
    [
        "## Union syntax (Python 3.10+)",
        "- Use `zip(strict=True)` (Python 3.10+).",
        "The `match` statement needs Python 3.10+.",
    ],
)
def test_the_release_that_brought_a_feature_is_no_minimum(repo, text):
    manifest = '[project]\nrequires-python = ">=3.{}"\n'
    repo.commit({"AGENTS.md": f"{text}\n", "pyproject.toml": manifest.format(10)})
    repo.commit({"pyproject.toml": manifest.format(12)})
    assert repo.findings("--select", RULE) == []
