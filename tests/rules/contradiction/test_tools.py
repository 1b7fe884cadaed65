"""Package managers, libraries and quoted values against the repository."""

import json

import pytest

from agentdiet.findings import Severity
from tests.helpers import findings_in, leads_in, loud

PNPM = {"package.json": '{"packageManager": "pnpm@10.0.0"}\n', "pnpm-lock.yaml": ""}
NPM = {"package.json": "{}\n", "package-lock.json": "{}\n"}
UV = {"pyproject.toml": '[dependency-groups]\ndev = ["ruff", "pytest"]\n', "uv.lock": ""}
TSCONFIG = {"tsconfig.json": '{"compilerOptions": {\n"strict": true,\n"target": "ES2022"}}\n'}


def having(*names):
    return {"package.json": json.dumps({"dependencies": dict.fromkeys(names, "^1.0.0")}, indent=2)}


def found_in(text, files, **options):
    return findings_in({"AGENTS.md": f"{text}\n", **files}, select=("contradiction",), **options)


@pytest.mark.parametrize(
    ("rule", "text", "files"),
    [
        ("package-manager", "Use npm.", PNPM),
        ("package-manager", "Always use `yarn` for dependencies.", PNPM),
        ("package-manager", "This project uses Yarn as its package manager.", PNPM),
        ("package-manager", "Never use pnpm, use npm.", PNPM),
        ("package-manager", "Use npm instead of pnpm.", PNPM),
        ("package-manager", "**Package manager**: npm", PNPM),
        ("package-manager", "The package manager is yarn.", PNPM),
        ("package-manager", "Install dependencies with npm.", PNPM),
        ("package-manager", "Install dependencies with npm install.", PNPM),
        ("package-manager", "```bash\nnpm ci  # install\nnpm test\n```", PNPM),
        ("package-manager", "- `npm install -D <name>`", PNPM),
        ("package-manager", "Run `yarn test`.", PNPM),
        ("package-manager", "- `npm run dev`\n- `npm run build`\n- `npm test`", PNPM),
        ("package-manager", "Run `npm install`.", PNPM | {"package-lock.json": "{}"}),
        ("package-manager", "Run `npm install`.", PNPM | {"examples/a/package-lock.json": "{}"}),
        ("package-manager", "Run `pnpm install`.", NPM),
        ("package-manager", "Run `cd web && yarn install`.", {"web/bun.lock": "", "yarn.lock": ""}),
        (
            "package-manager",
            "## web\n\nUse npm.",
            {"web/bun.lock": "", "api/package-lock.json": ""},
        ),
        ("package-manager", "Run `poetry install`.", UV),
        ("package-manager", "Run `./mvnw test`.", {"build.gradle.kts": ""}),
        ("library", "Use Jest for unit tests.", having("vitest", "@testing-library/jest-dom")),
        ("library", "Use Jest, not Vitest.", having("vitest")),
        ("library", "- **Testing**: Jest", having("vitest")),
        ("library", "Run `npx jest`.", having("vitest")),
        ("library", "Tests run on Mocha.", having("jest")),
        ("library", "Tests are written in Jest.", having("vitest")),
        ("library", "## Tech stack\n\n- Prisma", having("drizzle-orm")),
        ("library", "Format with Black.", UV),
        ("library", "Build forms with React Hook Form and Zod.", having("react", "zod")),
        ("package-manager", "Run `bun test`.", {"package.json": '{"scripts": {"test": "vitest"}}'}),
        ("quoted-value", 'Size: `opt-level = "s"`', {"Cargo.toml": "[profile.a]\nopt-level = 3\n"}),
        ("library", "Use `python-jose` for tokens.", {"requirements.txt": "PyJWT==2.10\n"}),
        ("quoted-value", "2.9.0 (package.json)", {"package.json": '{"version": "1.0.5"}'}),
        ("quoted-value", '## tsconfig.json\n\n- `"target": "ES2017"`', TSCONFIG),
    ],
)
def test_warns_with_both_ends(rule, text, files):
    [found] = found_in(text, files)
    assert (found.rule, found.severity) == (f"contradiction/{rule}", Severity.WARNING)
    assert found.related[0].place.path in files


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Use pnpm, never npm or yarn.", PNPM),
        ("Do not run `npm install`.", PNPM),
        ("Use `pnpm add` rather than `npm install`.", PNPM),
        ("### NEVER\n\n- Use `npm install`\n- Use yarn", PNPM),
        ("You must not:\n\n- add a lockfile\n  - with `npm install`", PNPM),
        ("```sh\n# ❌ Wrong\nnpm install\n\n# ✅ Right\npnpm install\n```", PNPM),
        ("| Don't | Do |\n|---|---|\n| `npm ci` | `pnpm i` |", PNPM),
        ("```sh\nnpm install\n# or\npnpm install\n```", PNPM),
        ("Run `npm install` or `pnpm install`.", PNPM),
        ("Run `npm i -g vercel` and `yarn global add serve`.", PNPM),
        ("Use npm to publish.", PNPM),
        ("Use npm packages that are well kept.", PNPM),
        ("Use Bun for the sidecar.", PNPM),
        ("Use pnpm. Exception: the docs site uses npm.", PNPM),
        ("Users install it with `npm install ferry`.", PNPM),
        ("Run `cd ../website && npm ci`.", PNPM),
        ("In the docs repository, run `npm ci`.", PNPM),
        ("Run `npm ci --prefix site`.", PNPM | {"site/package-lock.json": "{}"}),
        ("이 저장소에서 `npm install`을 쓰면 안 됩니다.", PNPM),
        ("Run `yarn install`.", NPM | {"yarn.lock": ""}),
        ("Run `npm install`.", {"package.json": "{}"}),
        ("Run `pip install uv`, then `npm install`.", UV),
        ("Use Jest or Vitest.", having("vitest")),
        ("Use Jest, Testing Library, or Playwright.", having("vitest")),
        ("## v2.1.0\n\n- Tests run on Jest.", having("vitest")),
        (
            "A commit message may say, for example, that the unit tests now run on Jest.",
            having("vitest"),
        ),
        ("It looks as the Biome Playground does.", having("eslint")),
        ("- Detected runners: Jest, Vitest, Mocha", having("vitest")),
        ("Pass a ref to the styled components.", having("tailwindcss")),
        ("Use Jest.", having("vitest") | {"app/package.json": "{ not json"}),
        ("From `docs/web`, run `npm ci`.", PNPM),
        ("Do not ever set up a fresh clone with `npm install`.", PNPM),
        ("Run `bun test`.", {"package.json": '{"scripts": {"test": "bun test"}}'}),
        ("Use Jest-style matchers.", having("vitest")),
        ("We replaced Jest with Vitest.", having("vitest")),
        ("Use Vitest (Jest compatible).", having("vitest")),
        ("Use Jest.", having("react")),
        ("Use Prettier.", having("@biomejs/biome") | {".prettierrc": "{}"}),
        ("Format with Black.", UV | {".pre-commit-config.yaml": "- id: black\n"}),
        ("Format with Black.", UV | {"requirements/dev.txt": "black==24.3\n"}),
        ("Draw the logo with black ink.", UV),
        ("Use the `mocha` gem.", having("jest") | {"Gemfile": 'gem "mocha"\n'}),
        ("Current version: 1.2.0", {"package.json": '{"version": "0.0.0-development"}'}),
        ("Current version: 1.2.0", {"pyproject.toml": '[project]\nversion = "1.2.0a4"\n'}),
        ('`tsconfig.json` has `"target": "es2022"`.', TSCONFIG),
        ('Set `"strict": false` in `tsconfig.json` to debug.', TSCONFIG),
    ],
)
def test_stays_quiet(text, files):
    assert found_in(text, files) == []


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Run `npm run lint`.", PNPM),
        ("Run `npm install left-pad`.", PNPM),
        ("Use npm.", NPM | {"package.json": PNPM["package.json"]}),
        ("`npm install` will break the lockfile.", PNPM),
        ("Running `npm install` creates a second lockfile.", PNPM),
        ('We keep `"noEmit": true`.', {"tsconfig.json": '{"noEmit": false}'}),
    ],
)
def test_a_doubtful_case_is_a_lead(text, files):
    assert found_in(text, files) == []
    assert len(leads_in({"AGENTS.md": f"{text}\n", **files}, "contradiction")) == 1


@pytest.mark.parametrize(
    ("manifest", "name", "before", "after"),
    [
        ("package.json", "react-dnd", '{"dependencies": {\n"react-dnd": "^16.0.0"\n}}\n', "{}\n"),
        ("go.mod", "go-mock", "require (\n\texample.com/a/go-mock/v2 v2.0.1\n)\n", "go 1.25\n"),
        (
            "pyproject.toml",
            "django-rq",
            '[project]\ndependencies = [\n"django-rq>=2",\n]\n',
            "[project]\n",
        ),
        ("package.json", "Framer Motion", '{"dependencies": {"framer-motion": "1"}}', "{}"),
        ("package.json", "@acme/agents", '{"dependencies": {"@acme/agents": "1"}}', "{}"),
        ("requirements.txt", "django-rq", "django-rq\nflask\n", "flask\n"),
        ("Cargo.toml", "ferry-rs", '[dependencies]\nferry-rs = "1"\n', "[dependencies]\n"),
        ("Gemfile", "sass-rails", 'gem "sass-rails"\n', 'gem "rake"\n'),
    ],
)
def test_history_shows_a_dropped_library(repo, manifest, name, before, after):
    written = f"`{name}`" if name.islower() else name
    repo.commit({"AGENTS.md": f"Use {written} for this.\n", manifest: before})
    assert repo.findings("--select", "contradiction") == []
    commit = repo.commit({manifest: after})
    [found] = repo.findings("--select", "contradiction")
    assert found["severity"] == "warning"
    assert found["message"] == f"This prescribes {name}, but {manifest} dropped it in {commit[:7]}."


@pytest.mark.parametrize(
    ("code", "count"), [("import { z } from 'zod'\n", 0), ("// as zod would\n", 1)]
)
def test_a_library_that_the_source_imports_is_present(repo, code, count):
    repo.commit({"AGENTS.md": "Validate forms with Zod.\n", "form.ts": code} | having("yup"))
    assert len(repo.findings("--select", "contradiction")) == count


def test_a_library_that_another_brings_in_is_no_warning():
    files = {"AGENTS.md": "Validate forms with Zod.\n"} | having("yup")
    assert len(loud(findings_in(files, "contradiction"))) == 1
    files["package-lock.json"] = '{"packages": {"node_modules/zod": {}}}'
    assert loud(findings_in(files, "contradiction")) == []


def test_the_hook_stops_the_commit_that_removes_the_last_import(repo):
    in_a_commit = {"GIT_INDEX_FILE": ".git/index"}
    files = {"AGENTS.md": "Validate forms with Zod.\n", "form.ts": "import { z } from 'zod'\n"}
    repo.commit(files | having("yup"))
    assert repo.run("hook", env=in_a_commit).returncode == 0
    assert repo.stage({"form.ts": "\n"}).run("hook", env=in_a_commit).returncode == 1


def test_a_dropped_script_is_no_dropped_library(repo):
    scripts = '{"scripts": {\n"ts-check": "tsc --noEmit"\n}}\n'
    repo.commit({"AGENTS.md": "Use `ts-check` for this.\n", "package.json": scripts})
    repo.commit({"package.json": "{}\n"})
    assert repo.findings("--select", "contradiction") == []


def test_a_library_that_was_gone_when_the_line_was_written_is_not_reported(repo):
    repo.commit(having("left-pad"))
    repo.commit(having("react"))
    repo.commit({"AGENTS.md": "Pad as `left-pad` does.\n"})
    assert repo.findings("--select", "contradiction") == []


def test_a_line_that_was_edited_once_its_library_had_gone_is_doubtful(repo):
    repo.commit({"AGENTS.md": "Use `left-pad` for this.\n"} | having("left-pad"))
    repo.commit({"AGENTS.md": "Use `pad`, our fork of `left-pad`, for this.\n"} | having("pad"))
    assert repo.findings("--select", "contradiction") == []
    assert "This prescribes left-pad" in repo.run("review").stdout


@pytest.mark.parametrize("text", ["- Tests: `vitest` / `jest`", "- Tests: Jest / Vitest"])
def test_libraries_with_a_slash_between_them_are_a_choice(text):
    assert not found_in(text, having("vitest"))


def test_an_order_for_one_package_is_not_refuted_by_the_roots_lockfile():
    files = PNPM | {"packages/bot/package.json": "{}\n"}
    assert loud(found_in("The bot stands alone. Use npm.", files))
    assert not loud(found_in("`packages/bot` stands alone. Use npm.", files))


def test_a_command_deep_in_a_sentence_is_described_and_not_given():
    assert loud(found_in("Set it all up with `npm install`.", PNPM))
    text = "The binding is fetched on each user's first start through `npm install` into its cache."
    assert not loud(found_in(text, PNPM))


@pytest.mark.parametrize(("heading", "count"), [("Tests", 1), ("Vitest", 0)])
def test_a_section_on_the_library_in_use_may_name_its_rival(heading, count):
    text = f"# Shop\n\n## {heading}\n\n- Write each test with Jest\n"
    assert len(loud(found_in(text, having("vitest")))) == count


def test_a_paragraph_may_go_through_the_libraries_that_a_tool_supports():
    assert loud(found_in("For Jest, it goes to the root.", having("vitest")))
    text = "For Vitest, it goes to the package. For Jest, it goes to the root."
    assert not loud(found_in(text, having("vitest")))
