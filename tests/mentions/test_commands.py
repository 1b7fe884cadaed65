"""Shell commands, and the scripts and targets that they ask for."""

import pytest

from agentdiet.documents.document import parsed
from agentdiet.mentions import calls, shell


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("`CI=1 sudo make all`", [["make", "all"]]),
        ("```console\n$ a 'b c' | d  # e; f\n```", [["a", "b c"], ["d"]]),
        ("```\na \\\n  b && (c; d)\n```", [["a", "b"], ["c"], ["d"]]),
        ("```python\nmake (all)\n```", []),
        ("`make`", []),
    ],
)
def test_words(text, expected):
    found = shell.commands(parsed(text), "a")
    assert [[word.text for word in each.words] for each in found] == expected


def test_a_second_cd_may_start_afresh_or_go_on():
    *_, last = shell.running(parsed("```sh\ncd apps\ncd web\nls\n```"), "ls")
    assert last.folders == ("web", "apps/web", "apps")


@pytest.mark.parametrize(
    ("command", "name", "folder", "packages"),
    [
        ("npm run lint -- --fix", "lint", "", []),
        ("npm test", "test", "", []),
        ("npm run dev -w web", "dev", "", ["web"]),
        ("npm --prefix=web run dev", "dev", "web", []),
        ("pnpm -r build", "build", "", ["*"]),
        ("pnpm -w lint", "lint", "/", []),
        ("pnpm lint --filter web", "lint", "", []),
        ("yarn workspace web dev", "dev", "", ["web"]),
        ("make -j4 -C api serve V=1", "serve", "api", []),
        ("pnpm install", None, "", []),
        ("npm run <script>", None, "", []),
        ("just my-recipe", None, "", []),
    ],
)
def test_what_a_call_asks_for(command, name, folder, packages):
    [call] = calls.calls(parsed(f"`{command}`"))
    assert (call.name and call.name.text, call.folder) == (name, folder)
    assert [word.text for word in call.packages] == packages


@pytest.mark.parametrize(
    ("command", "may_be_binary", "is_understood"),
    [("pnpm tsc", True, True), ("pnpm run tsc", False, True), ("make -X all", False, False)],
)
def test_what_leaves_a_call_in_doubt(command, may_be_binary, is_understood):
    [call] = calls.calls(parsed(f"`{command}`"))
    assert (call.may_be_binary, call.is_understood) == (may_be_binary, is_understood)


@pytest.mark.parametrize(
    "line",
    ["make sure the tests pass", "just run the thing again", "make -f other.mk all", "just --list"],
)
def test_sentences_and_other_files_give_no_call(line):
    assert calls.calls(parsed(f"```\n{line}\n```")) == []
