"""A repository with faults of many kinds, and one whose names and text try to break out."""

import json

import pytest

HOSTILE = "@octocat <img src=x> #12 [a](https:evil.example) {0} %0A,\x1b[31m ##[group] `|` $(id)"
KEY = "ghp_" + "Zq8Lm3Vx7Rt2Bn6Kw9Yd4Hs1Fj5Pc0GaUeIo"


@pytest.fixture
def faulty(repo):
    first = {
        "AGENTS.md": "# Guide\n\n😀 Start in `src/main.py`.\n\nRun `npm run lint` first.\n",
        "package.json": json.dumps({"scripts": {"lint": "eslint", "test": "jest"}}, indent=2),
        "src/main.py": "print('main')\n",
    }
    repo.commit(first)
    repo.commit(
        {
            "src/main.py": None,
            "src/start.py": first["src/main.py"],
            "package.json": json.dumps({"scripts": {"test": "jest"}}, indent=2),
            "my app/é/AGENTS.md": "\ufeffSee [it](a{0}.md).\r\n\r\nAnd [this](gone.md).\r\n",
            "CLAUDE.md": "-> AGENTS.md",
            "GEMINI.md": "-> nowhere.md",
            ".claude/skills/empty/SKILL.md": "",
            ".claude/rules/long.md": "".join(f"- Keep rule {n} in mind.\n" for n in range(600)),
            ".mcp.json": json.dumps({"mcpServers": {"a": {"command": "a", "env": {"T": KEY}}}}),
        }
    )
    return repo


@pytest.fixture
def hostile(repo):
    repo.commit({"AGENTS.md": "Hello.\n"})
    text = "::stop-commands::x\n```` `\n</details>\n\n"
    text += f"See [it](gone.md) and\U000e0068\U000e0069 {HOSTILE}\n"
    return repo.write(
        {
            f"::error::{HOSTILE}\n::warning::x/AGENTS.md": "See [it](gone.md).\n",
            "AGENTS.md": text,
            ".claude/rules/x.md": f"---\npaths: {json.dumps([HOSTILE + '/*.py'])}\n---\nHi.\n",
            f".claude/rules/{HOSTILE}.md": "Be brief.\n",
            ".mcp.json": json.dumps({"mcpServers": {HOSTILE: {"command": "server"}}}),
        }
    )
