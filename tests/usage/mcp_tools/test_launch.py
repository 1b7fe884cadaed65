"""How each agent's entry becomes a command or an address."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.agents.model import McpServer
from agentdiet.agents.registry import AGENTS
from agentdiet.common.errors import Unreadable
from agentdiet.usage.home.layouts import HOMES
from agentdiet.usage.mcp_tools.dialects import DIALECTS, dialect_of
from agentdiet.usage.mcp_tools.launch import CannotLaunch, LaunchContext, launch

FILES = {"/repo/.env": "# note\nexport A='from file'\nB=2\n", "/me/key": "secret\n"}


def read(path):
    if path not in FILES:
        raise Unreadable("cannot be read")
    return FILES[path]


def launched(agent, **entry):
    context = LaunchContext("/repo", "/me", {"V": "value", "LOOP": "${V}"}, read)
    return launch(McpServer(agent, "config.json", "name", "", True, entry), context)


def test_the_tables_name_real_agents():
    assert DIALECTS.keys() | HOMES.keys() <= AGENTS.keys()


@pytest.mark.parametrize(
    ("agent", "written", "expanded"),
    [
        ("claude-code", "${V} ${NO:-else} ${V:-else} $V ${env:V}", "value else value $V ${env:V}"),
        ("cursor", "${env:V} ${userHome}${/}${workspaceFolderBasename}", "value /me/repo"),
        ("copilot", "${workspaceFolder} ${env:V}", "/repo value"),
        ("codex", "${V} $V", "${V} $V"),
        ("gemini-cli", "$V ${V} ${LOOP}", "value value ${V}"),
        ("roo-code", "${env:V} ${V}", "value ${V}"),
        ("opencode", "{env:V} {file:~/key} {env:NO}.", "value secret ."),
    ],
)
def test_variables(agent, written, expanded):
    assert launched(agent, command="run", args=[written]).target.command == ("run", expanded)


@pytest.mark.parametrize(
    ("agent", "entry"),
    [
        ("opencode", {"command": ["run", "a"], "environment": {"V": "value"}}),
        ("zed", {"command": {"path": "run", "args": ["a"], "env": {"V": "value"}}}),
        ("cline", {"transport": {"command": "run", "args": ["a"], "env": {"V": "${env:V}"}}}),
        ("codex", {"command": "run", "args": ["a"], "env_vars": ["V", "NO"]}),
        ("goose", {"cmd": "run", "args": ["a"], "envs": {"V": "value"}}),
    ],
)
def test_every_shape_gives_the_same_target(agent, entry):
    usual = launched("claude-code", command="run", args=["a"], env={"V": "value"})
    assert launched(agent, **entry).target == usual.target


def test_env_files_and_folders():
    target = launched("cursor", command="run", envFile=".env", env={"B": 3}, cwd="tools").target
    assert (target.env, target.folder) == ((("A", "from file"), ("B", "3")), "/repo/tools")


def test_codex_names_the_variables_of_its_headers():
    found = launched(
        "codex", url="https://x.example", bearer_token_env_var="V", env_http_headers={"X": "V"}
    )
    assert found.target.headers == (("Authorization", "Bearer value"), ("X", "value"))


@pytest.mark.parametrize(
    ("agent", "entry", "reason"),
    [
        ("copilot", {"command": "run", "env": {"K": "${input:key}"}}, "needs a prompt"),
        ("claude-code", {"type": "sse", "url": "https://x.example"}, "legacy SSE"),
        ("gemini-cli", {"url": "https://x.example"}, "legacy SSE"),
        ("claude-code", {"url": "https://x.example"}, "no `type`"),
        ("claude-code", {"command": "${NO}/run"}, r"needs \$NO, which is not set"),
        ("cursor", {"url": "https://x.example", "headers": {"K": "a\nb"}}, "HTTP does not allow"),
        ("cursor", {"url": "file:///x"}, "not http"),
        ("cursor", {"command": "run", "envFile": "none"}, "needs none, which cannot be read"),
        ("cursor", {"command": "run", "args": "a b"}, "not a list"),
        ("zed", {"settings": {}}, "neither a command nor an address"),
    ],
)
def test_what_is_not_started(agent, entry, reason):
    with pytest.raises(CannotLaunch, match=reason):
        launched(agent, **entry)


def test_what_is_shown_has_no_secret():
    args = ["--api-key", "one111", "--password=two222", "postgres://me:three3@db/x", "${V}"]
    local = launched("claude-code", command="run", args=args, env={"K": "four44"})
    assert local.shown == "K=… run --api-key '***' '--password=***' 'postgres://me:***@db/x' '${V}'"
    assert local.scrubbed("one111 two222 three3 four44") == "*** *** *** ***"
    remote = launched("cursor", url="https://me:five55@x.example/mcp?k=six666")
    assert remote.shown == "https://me:***@x.example/mcp?…"
    in_path = launched("cursor", url=f"https://seven7@x.example/s/{'a1B' * 9}/mcp")
    assert in_path.shown == "https://***@x.example/s/***/mcp"


def test_claude_code_defers_unless_told_not_to():
    defers = dialect_of("claude-code").defers
    assert defers({}, {})
    assert not defers({}, {"ENABLE_TOOL_SEARCH": "false"})
    assert not defers({}, {"ANTHROPIC_BASE_URL": "https://gateway.example"})


KEYS = "command args env cwd url headers type transport envFile env_vars env_http_headers path"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("${}:V-/ ") | st.just("http://x.example"),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=8,
)


@given(st.sampled_from(list(AGENTS)), st.dictionaries(st.sampled_from(KEYS.split()), VALUES))
def test_any_entry_is_launched_or_skipped(agent, entry):
    with contextlib.suppress(CannotLaunch):
        target = launched(agent, **entry).target
        assert bool(target.command) != bool(target.url)
