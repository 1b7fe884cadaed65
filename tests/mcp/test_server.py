"""`agentdiet mcp`, driven by the SDK's client, and the plugin that starts it."""

import json
import os
import shutil
import subprocess
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters

from agentdiet import tokens
from agentdiet.mcp import memory, replies
from agentdiet.usage.mcp_tools.tool_usage import Tool, definition_tokens
from tests.helpers import ROOT
from tests.repository.changes import Changes
from tests.review.samples import lines

PLUGIN = ROOT / "plugins/claude-code"
FILES = {"CLAUDE.md": "Read AGENTS.md first.\n", "AGENTS.md": "Run the tests.\n" * 3}
PLAN = 'version = 1\n[[step]]\ntext = "AGENTS.md"\naction = "doc"\nto = "docs/tests.md"\n'


def state(*folders):
    paths = (path for folder in folders for path in folder.rglob("*"))
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_size) for path in paths}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_session(repo, home, mode):
    marker = {"mcpServers": {"x": {"command": "touch", "args": ["started"]}}}
    repo.commit(FILES | {".mcp.json": json.dumps(marker)})
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("x" * 400)
    before = state(repo.root, home)

    async def session():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "agentdiet", "mcp"], cwd=repo.root
        )
        async with Client(server, mode=mode) as client:

            async def call(name, fails=False, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.is_error is fails, result
                return result.content[0].text

            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == [
                "audit",
                "check",
                "fix_preview",
                "plan",
                "diff",
                "review",
                "home",
            ]
            assert all(tool.annotations.read_only_hint for tool in tools)
            shapes = [Tool(tool.name, tool.description, tool.input_schema) for tool in tools]
            assert definition_tokens(shapes) + tokens.count(client.instructions or "") < 500
            assert "3 AGENTS.md" not in await call("audit")
            assert "12 AGENTS.md" in await call("audit", path="CLAUDE.md")
            assert "CLAUDE.md:1:6: warning [misconfigured/hidden-file]" in await call("check")
            assert "hidden-file" not in await call("check", rule="budget")
            assert "hidden-file" not in await call("check", path=".mcp.json")
            assert "\n+@AGENTS.md" in await call("fix_preview")
            assert 'text = "AGENTS.md"' in await call("plan")
            assert "\n+++ b/docs/tests.md" in await call("plan", toml=PLAN)
            assert "step 1 (GONE.md)" in await call("plan", toml=PLAN.replace("AGENTS", "GONE"))
            assert "no commit named" in await call("diff", fails=True, ref="--absent")
            assert '"AGENTS.md": lines 1-3' in await call("review")
            assert "nothing to review" in await call("review", ref="HEAD")
            assert "only 1 part" in await call("review", fails=True, part=2)
            assert "must be an integer" in await call("review", fails=True, part=True)
            answer = {"line": 1, "words": "tests", "evidence": [{"missing": "tests"}]}
            checked = await call("review", answers=lines(answer, {}))
            assert "1 answer accepted (evidence confirmed), 1 rejected" in checked
            assert "about 100 tokens" in await call("home")
            assert "no such file" in await call("check", fails=True, path="absent")
            assert "unknown rule" in await call("check", fails=True, rule="absent")
            assert "must be a string" in await call("check", fails=True, path=1)
            assert "not mcp" in await call("audit", fails=True, mcp=True)
            assert "unknown tool" in await call("fix", fails=True)

    anyio.run(session)
    assert state(repo.root, home) == before


def test_replies_are_bounded(repo):
    repo.write({"AGENTS.md": "".join(f"See [it](docs/gone{n}.md).\n\n" for n in range(200))})
    reply = replies.check(str(repo.root), info=True)
    assert len(reply) <= replies.MAX_CHARACTERS
    assert "more findings. Give `path` or `rule`" in reply
    assert len(replies.bounded(["x" * 10**6] * 50, "line")) <= replies.MAX_CHARACTERS


def test_no_reply_holds_a_credential(repo):
    secret = "k7Qm2Zx9Lp4Vb8Nc" * 2 + "R5tY"
    repo.write(FILES | {"CLAUDE.md": f"Read AGENTS.md first.\n\nUse ghp_{secret}.\n"})
    repo.write({"AGENTS.md": "".join(f"Run step {n} of the build.\n" for n in range(30))})
    both = replies.fix_preview(str(repo.root)) + replies.check(str(repo.root))
    assert "unsafe/credential" in both
    assert secret not in both


def test_claude_code_validates_installs_and_connects(program, offline, home, tmp_path):
    market = tmp_path / "market"
    shutil.copytree(ROOT / ".claude-plugin", market / ".claude-plugin")
    shutil.copytree(PLUGIN, market / "plugins/claude-code")

    def claude(*arguments):
        path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
        done = subprocess.run(
            [*offline, program("claude-for-tests"), *map(str, arguments)],
            env={"HOME": str(home), "PATH": path, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"},
            cwd=home,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for folder in (market, market / "plugins/claude-code"):
        assert claude("plugin", "validate", folder).strip().endswith("Validation passed")
    claude("plugin", "marketplace", "add", market)
    claude("plugin", "install", "agentdiet@agentdiet")
    assert "Connected" in claude("mcp", "list")


def test_what_the_server_remembers_never_changes_a_reply(repo, monkeypatch):
    changes, kept, seen = Changes(repo, 10), memory.MemoryCache(), set()

    def reply(cache):
        monkeypatch.setattr(memory, "CACHE", cache)
        return cache.remembering(lambda: replies.check(str(repo.root), info=True))

    for _ in range(15):
        changes.step()
        seen.add(text := reply(kept))
        assert text == reply(memory.MemoryCache())
    assert any("stale-reference/" in text for text in seen)
