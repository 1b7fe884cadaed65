"""What tools/fuzz.py runs. Each target takes any bytes, and raises only on a bug."""

import contextlib
from collections.abc import Callable

from agentdiet.agents.registry import AGENTS
from agentdiet.common import globs
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.common.text import Text
from agentdiet.documents import cursor_header, data
from agentdiet.documents.front_matter import FrontMatter, YamlError
from agentdiet.documents.markdown import Markdown
from agentdiet.engine.check import Options, open_project
from agentdiet.repository import memory
from agentdiet.rules import RULES

SEEDS = [
    b"# A\n\nRun `npm run build`, see [b](src/a.py#c), @docs/b.md and [d][e].\n\n[e]: f.md\n",
    b"- Use pnpm, not npm.\n  1. b\n\n> c\n\n| a | b |\n|-|-|\n| `c` | d |\n\n```sh\nmake x\n```\n",
    b"<!-- agentdiet-ignore: size-limit -->\nUse tabs. Use Node 18.\n\n    code\n#[[file:a.md]]\n",
    b'---\nname: a\ndescription: Use: it #1\npaths: ["src/**", *.{a,b}]\n---\nText\n',
    b"\xef\xbb\xbf\r\n---\r\nglobs:\n- a\nalwaysApply: True\r\ndescription: >\r\n  b\r\n---\r\n",
    b"---\ninclusion: fileMatch\nfileMatchPattern: 'a,b'\ntrigger: glob\napplyTo: [a]\n---\n",
    b'{"mcpServers": {"a": {"command": "b", "args": ["c"], "env": {"d": "e"},}}, // f\n}',
    b'{"scripts": {"a": "b"}, "instructions": ["*.md"], "context": {"fileName": ["a"]}}',
    b'agents = ["codex"]\nproject_doc_max_bytes = 9\n[mcp_servers.a]\nurl = "b"\n[[suppress]]\n',
    b"read: &a [b, {c: *a}]\n? d\n: |\n  e\n",
    b"**/[!a-c]*.{ts,{c,h}}\n!/src/\\[a\\]/\nsrc/a.py",
    "Caf\u00e9 \u65e5\u672c\u8a9e\u3067\u66f8\u304f\u3002\u202e\n".encode("utf-16"),
]
_INSTRUCTIONS = (
    "AGENTS.md", "pkg/CLAUDE.md", "GEMINI.md", ".claude/rules/a.md", ".claude/skills/a/SKILL.md",
    ".claude/agents/a.md", ".cursor/rules/a.mdc", ".cursor/rules/b.md", ".kiro/steering/a.md",
    ".github/instructions/a.instructions.md", ".windsurf/rules/a.md", ".continue/rules/a.md",
)  # fmt: skip
_SETTINGS = (
    ".mcp.json", ".claude/settings.json", ".gemini/settings.json", "opencode.json", "Makefile",
    ".vscode/settings.json", ".codex/config.toml", ".aider.conf.yml", "package.json", ".gitignore",
    "pyproject.toml", ".agentdietignore", ".editorconfig", "justfile", ".prettierrc",
)  # fmt: skip
_OTHERS = {"src/a.py": b"", "docs/b.md": b"# C\n", "package.json": b'{"scripts": {"test": "a"}}'}


def _content(raw: bytes) -> str:
    return Text(raw.replace(b"\0", b"")).content


def text(raw: bytes) -> None:
    with contextlib.suppress(Unreadable):
        decoded = Text(raw)
        middle = len(decoded.content) // 2
        line, column = decoded.position(middle)
        assert decoded.line_span(line).start + column - 1 == middle
        assert 0 <= decoded.offset_after_bytes(len(raw) // 2) <= len(decoded.content)
        assert decoded.edited([(middle, middle, "")]) == raw


def front_matter(raw: bytes) -> None:
    content = _content(raw)
    cursor_header.parse(content)
    front = FrontMatter(content)
    assert (front.yaml_fault is None) == (front.yaml_error is YamlError.NONE)
    assert all(content[slice(*f.value_span)] == f.written for f in front.fields.values())


def markdown(raw: bytes) -> None:
    content = _content(raw)
    parsed = Markdown(content)
    assert all(0 <= block.start <= block.end <= len(content) for block in parsed.blocks)
    assert all(content[slice(*link.target_span)] == link.target for link in parsed.links)
    assert all(content.startswith("<!--", span.start) for span in parsed.comments)
    assert all(section.start < section.end for section in parsed.sections)


def settings(raw: bytes) -> None:
    parsers: list[Callable[[str], object]] = [data.parse_json, data.parse_toml, data.parse_yaml]
    for parse in parsers:
        with contextlib.suppress(data.Malformed):
            parse(_content(raw))


def patterns(raw: bytes) -> None:
    *lines, path = _content(raw).split("\n")
    IgnoreRules(lines).verdict(path)
    for line in lines[:3]:
        globs.matches(line, path)


def instructions(raw: bytes) -> None:
    _every_rule(_OTHERS | dict.fromkeys(_INSTRUCTIONS, raw))


def configs(raw: bytes) -> None:
    _every_rule(_OTHERS | {"AGENTS.md": b"".join(SEEDS[:3])} | dict.fromkeys(_SETTINGS, raw))
    _every_rule({".agentdiet.toml": raw})


def _every_rule(files: dict[str, bytes]) -> None:
    try:
        project = open_project(memory.snapshot(files), Options(overrides={"agents": tuple(AGENTS)}))
    except UserError:
        return
    for rule in RULES.values():
        for finding in rule.check(project) if rule.check else ():
            assert min(finding.place[1:]) >= 1


TARGETS = {
    target.__name__: target
    for target in (text, front_matter, markdown, settings, patterns, instructions, configs)
}
