"""Each sample command is run with its real tool. A warning is due only if that fails."""

import json
import os
import shutil
import subprocess

import pytest

from tests.helpers import Repo, findings_in, loud

# Read before each test gets a scratch home folder.
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))


def package(name, *scripts, **more):
    listed = dict.fromkeys(scripts, "echo ran")
    return json.dumps({"name": name, "version": "1.0.0", "scripts": listed, **more})


JS = {
    "package.json": package("shop", "build", private=True, workspaces=["packages/*"]),
    "pnpm-workspace.yaml": "packages: ['packages/*']\n",
    "packages/web/package.json": package("@shop/web", "serve", dependencies={"@shop/build": "*"}),
    "packages/build/package.json": package("@shop/build", "verify"),
    "packages/fixtures/package.json": package("@shop/fixtures", "verify"),
    "dev.js": "console.log('ran');\n",
    "e2e/index.ts": 'console.log("ran");\n',
    "server.js": "console.log('ran');\n",
    "tsconfig.json": "{}\n",
    ".npmrc": "link-workspace-packages=true\n",
}
YAML = JS | {"packages/docs/package.yaml": "name: docs\nscripts:\n  site: echo ran\n"}
MAKE = {
    "Makefile": "include mk/*.mk\nAPPS = api \\\n  web\nBIN := bin/shop\n.PHONY: all idle\n"
    "all:\n\t@echo ran\n$(APPS) $(BIN):\n\t@echo ran\nfmt-%:\n\t@echo ran\n",
    "mk/docs.mk": "docs:\n\t@echo ran\n",
    "deploy.sh": "echo ran\n",
    "sub/Makefile": "T := $(notdir $(wildcard cmd/*))\n$(T):\n\t@echo ran\n",
    "sub/cmd/migrate/main.go": "",
    "other.mk": "extra:\n\t@echo ran\n",
}
JUST = {
    "justfile": "import 'more.just'\nalias l := lint\nlint:\n  echo ran\n",
    "more.just": "ready:\n  echo ran\n",
    "web/justfile": "set fallback\nbuild:\n  echo ran\n",
    "api/justfile": "serve:\n  echo ran\n",
}
TASK = {
    "Taskfile.yml": "version: '3'\nincludes:\n  ui: ./ui\ntasks:\n  gen:\n    aliases: [g]\n"
    "    cmds: [echo ran]\n  run-*: echo ran\n",
    "ui/Taskfile.yml": "version: '3'\ntasks:\n  watch: echo ran\n  ':init': echo ran\n",
}
UV = {
    "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3"\n'
    "[project.optional-dependencies]\ndocs = []\n[dependency-groups]\nlint = []\n",
    "t.py": "print('ran')\n",
}
CARGO = {
    "Cargo.toml": '[package]\nname = "shop-cli"\nversion = "0.1.0"\nedition = "2021"\n'
    '[workspace]\nmembers = ["build"]\n',
    "src/main.rs": "fn main() {}\n",
    "build/Cargo.toml": '[package]\nname = "builder"\nversion = "0.1.0"\nedition = "2021"\n',
    "build/src/lib.rs": "",
}
COMPOSER = {"composer.json": package("acme/shop", "analyse")}

WORKING = [
    *[(JS, f"bun {name}") for name in ("lint", "fmt", "run build", "run dev", "run e2e")],
    (JS, "npm run --loglevel silent build"),
    (JS, "npm run --script-shell sh build"),
    (JS, "npm run env"),
    (JS, "npm start"),
    (JS, "npm run verify -w packages --if-present"),
    (JS, "npm run verify -w packages/build -w @shop/fixtures"),
    (JS | {"packages/web/package.json": package("web", "verify")}, "npm run verify -w packages"),
    (JS, "pnpm run --reporter silent build"),
    (JS, "pnpm --filter @shop/build verify"),
    (JS, "pnpm --filter @shop/fixtures --filter @shop/web verify"),
    (JS, "pnpm --filter @shop/gone --filter @shop/web serve"),
    (JS, "pnpm --filter @shop/web^... run verify"),
    (JS, "pnpm -r run serve"),
    (YAML, "pnpm --filter docs run site"),
    (YAML, "cd packages/docs && pnpm run site"),
    (JS, "yarn workspace @shop/build run verify"),
    (JS, "yarn run env"),
    *[(MAKE, f"make {name}") for name in ("api", "docs", "fmt-go", "deploy", "idle", "-j4 all")],
    (MAKE, "make -C sub migrate"),
    (MAKE, "make -f other.mk extra"),
    (MAKE, "make -W extra all"),
    (JUST, "just l && just ready"),
    (JUST, "cd web && just lint"),
    (TASK, "task g && task ui:watch && task run-fast"),
    (TASK, "task init"),
    (UV, "uv run python t.py --group docs"),
    (UV, "uv sync --extra docs --group lint"),
    (UV, "uv add --frozen --group docs six"),
    (CARGO, "cargo check -p builder"),
    (CARGO, "cargo run serve -p eighty"),
    (COMPOSER, "composer run --timeout 0 analyse"),
]
FAILING = [
    (JS, "npm run lint"),
    (JS, "npm test"),
    (JS, "npm run --loglevel warn lint"),
    (JS, "npm run serve -w packages/build"),
    (JS, "npm run serve -w site"),
    (JS, "pnpm run lint"),
    (JS, "pnpm --filter @shop/site run serve"),
    (JS, "yarn workspace site run serve"),
    (JS, "yarn lint"),
    (JS, "bun run typecheck"),
    (MAKE, "make check"),
    (JUST, "just build-all"),
    (JUST, "cd api && just lint"),
    (TASK, "task ui:build"),
    (UV, "uv sync --extra lint"),
    (UV, "uv run --group docs python t.py"),
    (CARGO, "cargo check -p shop"),
    (COMPOSER, "composer run dev"),
]


@pytest.fixture
def works(tmp_path, missing):
    tools = os.path.join(os.environ.get("AGENTDIET_TOOLS", ""), "task-runners", "bin")
    path = os.pathsep.join([tools, os.environ["PATH"]])
    quiet = {"UV_OFFLINE": "1", "npm_config_update_notifier": "false", "DO_NOT_TRACK": "1"}
    settings = {"PATH": path, "COMPOSER_ALLOW_SUPERUSER": "1", "RUSTUP_HOME": RUSTUP_HOME, **quiet}

    def run(files, command):
        program = command.split("&& ")[-1].split()[0]
        if not shutil.which(program, path=path):
            missing(f"{program} is not installed; see .ci/setup")
        root = Repo(tmp_path).write(files).root
        done = subprocess.run(
            ["sh", "-c", command],
            cwd=root,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        # pnpm says this with status 0.
        return done.returncode == 0 and "No projects matched the filters in" not in done.stdout

    return run


@pytest.mark.parametrize(
    ("files", "command", "fails"),
    [
        pytest.param(files, command, fails, id=command)
        for samples, fails in ((WORKING, False), (FAILING, True))
        for files, command in samples
    ],
)
def test_a_command_is_a_warning_exactly_if_its_tool_fails(works, files, command, fails):
    found = loud(findings_in(files | {"AGENTS.md": f"```sh\n{command}\n```\n"}, "stale-reference"))
    assert (bool(found), not works(files, command)) == (fails, fails)
