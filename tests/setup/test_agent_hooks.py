import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agentdiet.common.errors import BadFile
from agentdiet.common.text import Text
from agentdiet.documents.document import Document
from agentdiet.setup import json_edit
from agentdiet.setup.agent_hooks import HOOKS

SETTINGS = ".claude/settings.json"


def added(raw):
    return json_edit.with_value(Document("a.json", Text(raw)), ("hooks", "Stop"), [{"a": 1}])


def keeps_every_byte(before, after):
    rest = iter(after)
    return all(byte in rest for byte in before)


def test_each_agent_in_use_gets_the_hook_once(repo):
    marks = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", ".github/copilot-instructions.md")
    repo.commit(dict.fromkeys((*marks, ".cursorrules"), "Be brief.\n"))
    repo.run("init")
    assert not (repo.root / SETTINGS).exists()
    done = repo.run("init", "--agent-hooks")
    assert "type /hooks in Codex" in done.stdout
    for hook in HOOKS.values():
        version = {"version": 1} if hook.version else {}
        wanted = version | {"hooks": {hook.event: [hook.entry]}}
        assert (repo.root / hook.file).read_text() == json.dumps(wanted, indent=2) + "\n"
    assert "wrote" not in repo.run("init", "--agent-hooks", "--force").stdout


def test_other_agents_get_nothing_and_other_settings_stay(repo):
    before = b'{\r\n\t"hooks": {\r\n\t\t"Stop": [\r\n\t\t\t{"hooks": []}\r\n\t\t]\r\n\t}\r\n}'
    repo.commit({"CLAUDE.md": "Be brief.\n", SETTINGS: before})
    repo.run("init", "--agent-hooks")
    after = (repo.root / SETTINGS).read_bytes()
    assert json.loads(after)["hooks"]["Stop"] == [{"hooks": []}, HOOKS["claude-code"].entry]
    assert keeps_every_byte(before, after)
    assert b"\n" not in after.replace(b"\r\n", b"")
    assert b"\n " not in after
    assert not (repo.root / ".codex").exists()


@pytest.mark.parametrize(
    ("theirs", "is_ours"),
    [
        ("./scripts/agent-hooks/notify.sh", False),
        ("other agent-hook claude-code", False),
        ("./my-agentdiet agent-hook", False),
        ("uvx agentdiet@1 agent-hook claude-code --review", True),
        ('"$HOME/bin/agentdiet" agent-hook claude-code', True),
    ],
)
def test_only_a_call_of_agentdiet_counts_as_the_hook(repo, theirs, is_ours):
    entry = {"hooks": [{"type": "command", "command": theirs}]}
    repo.commit({"CLAUDE.md": "Be brief.\n", SETTINGS: json.dumps({"hooks": {"Stop": [entry]}})})
    repo.run("init", "--agent-hooks")
    entries = json.loads((repo.root / SETTINGS).read_text())["hooks"]["Stop"]
    assert entries == ([entry] if is_ours else [entry, HOOKS["claude-code"].entry])


@pytest.mark.parametrize("flags", [(), ("--agent-hooks",)])
def test_entries_that_lost_the_event_of_cursor_are_renewed(repo, flags):
    def settings(agent, line):
        entries = f'[{{"command": "say done; exit 0"}}, {{"command": {json.dumps(line)}}}]'
        return f'{{\r\n"hooks": {{"{HOOKS[agent].event}": {entries}}} // ours\r\n}}'.encode()

    lines = {"claude-code": HOOKS["claude-code"].line, "cursor": "{}", "codex": "{}; exit 0"}
    calls = {agent: f"agentdiet agent-hook {agent} --review" for agent in lines}
    repo.commit({HOOKS[a].file: settings(a, f"{call}; exit 0") for a, call in calls.items()})
    assert repo.run("init", *flags).stdout.count("renews the agent hook") == 2
    for agent, line in lines.items():
        assert (repo.root / HOOKS[agent].file).read_bytes() == settings(
            agent, line.format(calls[agent])
        )
    assert "wrote" not in repo.run("init", *flags).stdout


def test_linked_settings_do_not_stop_a_plain_init(repo):
    repo.commit({"shared/settings.json": "{}", ".claude": "-> shared"})
    assert repo.run("init").returncode == 0


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({SETTINGS: '{\n"a": }'}, f"{SETTINGS}:2: not valid JSON"),
        ({SETTINGS: '{"hooks": []}'}, "by hand"),
        ({".rules": "Be brief.\n"}, "no agent in use that has an end-of-turn hook"),
    ],
)
def test_nothing_is_written_if_the_hook_cannot_be_added(repo, files, message):
    repo.commit(files)
    done = repo.run("init", "--agent-hooks")
    assert done.returncode == 2
    assert message in done.stderr
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "before",
    [
        b'\xef\xbb\xbf// top }\n{\n  "a": "}" // why, "b"\n  // end\n}\n',
        b'{\n  "hooks": { /* none */ },\n}',
        b'{\n  "a": [1,], // why\n}',
        b'{"hooks": {"Stop": [\n  // none\n]}}',
        b'{"hooks": {}, "ho\\u006fks": {"Stop": [2]}, "n": -1.5e+3}',
    ],
)
def test_comments_and_odd_layouts_are_kept(before):
    after = added(before)
    assert keeps_every_byte(before, after)
    assert Document("a.json", Text(after)).settings["hooks"]["Stop"][-1] == {"a": 1}


@pytest.mark.parametrize("before", [b"[]", b"1", b'{"hooks": null}', b'{"hooks": {"Stop": {}}}'])
def test_a_value_in_the_way_is_never_replaced(before):
    with pytest.raises(BadFile, match="by hand"):
        added(before)


_VALUES = st.recursive(
    st.none() | st.integers() | st.text('a"\\/*{]é\n', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab"), inner, max_size=2),
    max_leaves=5,
)


@given(_VALUES, st.lists(_VALUES, max_size=2), st.sampled_from([2, 4, "\t"]))
def test_a_formatted_file_stays_formatted(other, items, indent):
    def formatted(stop):
        return json.dumps({"a": other, "hooks": {"Stop": stop}, "b": other}, indent=indent).encode()

    assert added(formatted(items)) == formatted([*items, {"a": 1}])
