"""The versions, package managers and styles that a text states."""

import pytest

from agentdiet.documents.document import parsed
from agentdiet.mentions import managers, styles, versions


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Built on Next.js 14.", [("Next.js 14", "EXACT", True)]),
        ("- **Node**: v22.1", [("Node.js 22.1", "EXACT", True)]),
        ("Python 3.10 or later", [("Python 3.10+", "MINIMUM", True)]),
        ("Generics (Go 1.18+) are fine.", [("Go 1.18+", "MINIMUM", False)]),
        ("In React 19, refs are props.", [("React 19", "FEATURES", True)]),
        ("Java 1.8; Rust 2021", [("Java 8", "EXACT", True), ("Rust edition 2021", "EXACT", True)]),
        ("Vue 3, Python 99 and React 18/19", []),
        ("It has React 12 components, since Node 18.", []),
        ("```js\nReact 18\n```", []),
    ],
)
def test_versions(text, expected):
    found = versions.find(parsed(text), {"next", "react"})
    assert [(each.words, each.sense.name, each.is_plain) for each in found] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Always use pnpm.", ["pnpm ORDERS"]),
        ("Package manager: Poetry", ["poetry ORDERS"]),
        ("Run `uv sync`, then `./gradlew test`.", ["uv INSTALLS", "gradle RUNS"]),
        ("```terminal\nyarn add zod\nyarn add -D tsx\n```", ["yarn ADDS", "yarn INSTALLS"]),
        ("Run `npm install -g tsx`. Use npm packages.", []),
        ("```js\nnpm install\n```", []),
    ],
)
def test_package_managers(text, expected):
    assert [f"{m.manager} {m.use.name}" for m in managers.find(parsed(text))] == expected


@pytest.mark.parametrize(
    ("text", "is_meant", "is_banned", "folder"),
    [
        ("Run `cd web && npm ci`.", True, False, "web"),
        ("Never use npm.", False, True, ""),
        ("Run `npm ci` or `yarn install`.", False, False, ""),
    ],
)
def test_how_a_package_manager_is_named(text, is_meant, is_banned, folder):
    found = managers.find(parsed(text))[0]
    assert (found.is_meant, found.is_banned, found.working_folder) == (is_meant, is_banned, folder)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Indent with two spaces.", ["2 spaces"]),
        ("Never use tabs.", ["spaces"]),
        ("Prefer single quotes over double quotes.", ["single quotes"]),
        ("No semicolons.", ["no semicolons"]),
        ("Do not exceed 100 characters per line.", ["100"]),
        ("Use double quotes in JSX attributes.", []),
        ("Use 2 spaces or 4 spaces.", []),
    ],
)
def test_styles(text, expected):
    assert [style.value for style in styles.find(parsed(text))] == expected
