"""Package scripts, and the targets of make, just and task."""

import json

import pytest

from tests.helpers import findings_in, loud


def manifest(name, *scripts):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "true")})


REPOSITORY = {
    "package.json": manifest("shop", "build", "test:unit"),
    "apps/web/package.json": manifest("@shop/web", "dev", "db:seed"),
    "composer.json": manifest("acme/shop", "analyse"),
    "Makefile": "include mk/*.mk\nBIN := shop\n$(BIN): main.c\nbuild lint: deps\nfmt-%:\n",
    "mk/docs.mk": "docs:\n\ttrue\n",
    "api/Makefile": "serve:\n\ttrue\n",
    "justfile": "import 'more.just'\nalias t := test\nmod db\nx := 'a'\ntest *a='a:b':\n  true\n",
    "more.just": "@ready:\n  true\n",
    "Taskfile.yml": "includes:\n  ui: ./ui\ntasks:\n  gen:\n    aliases: [g]\n  run-*: true\n",
    "ui/Taskfile.yml": "tasks:\n  watch: true\n",
}


def stale(command):
    return findings_in(REPOSITORY | {"AGENTS.md": f"```sh\n{command}\n```\n"}, "stale-reference")


@pytest.mark.parametrize(
    "command",
    [
        "CI=1 npm run build -- --watch  # not npm run bild",
        "cd apps/web && npm run dev",
        "cd apps/web\nnpm run dev\ncd ../..\nnpm run build",
        "cd ~/elsewhere && npm run anything",
        "pnpm run --filter @shop/web dev",
        "pnpm -F web dev",
        "pnpm -C apps/web dev",
        "pnpm -r dev",
        "npm run dev -w apps/web",
        "npm --prefix apps/web run dev",
        "yarn workspace @shop/web dev",
        "yarn db:seed",
        "pnpm nx graph",
        "bun test",
        "bun run scripts/go.ts",
        "bun run <script>",
        "npm run lint --if-present",
        "composer install && composer analyse",
        "make build && make -j4 lint VERBOSE=1 && make docs && make fmt-go && make shop",
        "make -C api serve",
        "make -f other.mk anything",
        "just t && just ready && just test fast && just db migrate && just --list",
        "task g && task ui:watch && task run-fast",
    ],
)
def test_commands_that_work(command):
    assert stale(command) == []


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("npm run biuld", "package.json has no script `biuld`."),
        ("npm test", "package.json has no script `test`."),
        ("pnpm lint", "package.json has no script `lint`."),
        ("pnpm --filter @shop/web build", "apps/web/package.json has no script `build`."),
        ("cd apps/web && yarn run e2e", "apps/web/package.json has no script `e2e`."),
        ("composer run dev", "composer.json has no script `dev`."),
        ("make check", "Makefile has no target `check`."),
        ("make -C api build", "api/Makefile has no target `build`."),
        ("just x2", "justfile has no recipe `x2`."),
        ("task ui:build", "Taskfile.yml has no task `ui:build`."),
    ],
)
def test_commands_that_fail(command, message):
    [found] = loud(stale(command))
    assert found.message == message
    assert found.related


def test_the_nearest_name_is_offered():
    assert "`build`" in stale("npm run biuld")[0].advice
    assert "`test:unit`" in stale("npm test")[0].advice


def test_a_script_of_another_package_is_advice():
    [found] = stale("npm run dev")
    assert found.severity.label == "info"
    assert "apps/web" in found.advice


@pytest.mark.parametrize(
    "makefile", ["include $(SDK)/rules.mk\n", "%:\n\t./run $@\n", "$(MAKECMDGOALS):\n\t./x $@\n"]
)
def test_a_makefile_that_may_define_anything(makefile):
    assert findings_in({"Makefile": makefile, "AGENTS.md": "`make it`\n"}, "stale-reference") == []


@pytest.mark.parametrize("rest", ["include $(SDK)/rules.mk\n", ".PHONY: lint\n"])
def test_history_shows_a_target_going_from_a_list_that_is_not_complete(repo, rest):
    repo.commit({"AGENTS.md": "Run `make lint`.\n", "Makefile": f"{rest}lint:\n\ttrue\n"})
    repo.commit({"Makefile": rest})
    assert [found["row"] for found in repo.findings()] == ["was-true"]


def test_sentences_are_no_commands():
    text = "```\nmake sure the tests pass\njust run the thing again\n```\n"
    assert findings_in(REPOSITORY | {"AGENTS.md": text}, "stale-reference") == []


def test_a_file_that_works_in_another_checkout_gives_advice_only():
    text = "1. From `Site/web`, run `npm run preview`.\n2. Then run `npm run verify`.\n"
    found = findings_in(REPOSITORY | {"AGENTS.md": text}, "stale-reference")
    assert [f.severity.label for f in found] == ["info", "info"]
