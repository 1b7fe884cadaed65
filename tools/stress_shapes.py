"""Repositories that would show quadratic work. Each takes a size in characters."""

import json
from collections.abc import Callable

Files = dict[str, str]
Shape = Callable[[int], Files]

BASE = {
    "CLAUDE.md": "-> AGENTS.md",
    "GEMINI.md": "-> AGENTS.md",
    "src/a.py": "",
    "docs/a.md": "# A\n",
    "package.json": '{"scripts": {"test": "a"}, "packageManager": "pnpm@9"}',
    "Makefile": "all:\n",
}
# Each is repeated, with a count in place of {n}, to fill AGENTS.md.
UNITS = {
    "one line": "Always use the tool, ",
    "no space": "a",
    "spaces": " ",
    "blank lines": "\n",
    "digits": "1",
    "dots": "a.",
    "slashes": "a/",
    "dashes": "-",
    "open brackets": "[",
    "open links": "[a](",
    "open braces": "{a,",
    "angles": "<a ",
    "open comments": "<!--",
    "at-signs": "@",
    "missing imports": "@a{n}.md ",
    "repeated imports": "@docs/a.md ",
    "glob imports": "@**/*{n} ",
    "stars": "*a ",
    "backticks": "` ``",
    "quotes": "\"a 'b ",
    "backslashes": "\\",
    "paths on a line": "`src/b{n}.py` ",
    "bare paths on a line": "src/b{n}.py ",
    "paths in a list": "- See `src/b{n}.py`.\n",
    "links": "[a](docs/a.md#b{n}) ",
    "fixable links": "- See [part {n}](docs/A.md).\n",
    "fixable imports": "@docs/a.md, ",
    "commands on a line": "`npm run b{n}` and `make c{n}`, ",
    "choices": "- Use npm. Use tabs. Use Node {n}.\n- Never use npm. Use 2 spaces.\n",
    "statements": "- Always wrap call {n} in a guard.\n- Never wrap call {n} in a guard.\n",
    "sentences": "Use pnpm. Never use jest. ",
    "same lines": "- Always run the whole test suite before you commit a change.\n",
    "same sections": "## Tests\n\nAlways run the whole test suite in `src/` before you commit.\n\n",
    "near copies": "Always run the whole test suite number {n} before you commit a change.\n\n",
    "headings": "# {n}\n",
    "nested quotes": ">",
    "nested items": "- ",
    "table": "| a | `src/b.py` |\n|---|---|\n",
    "wide table": "|a",
    "fences": "```sh\nnpm run a\n```\n",
    "suppressions": "<!-- agentdiet-ignore: stale-reference -->\n`src/b{n}.py`\n\n",
    "hidden": "a\u202e",
    "japanese": "必ず実行",
    "credentials": "ghp_",
}


def repeated(unit: str, size: int) -> str:
    count = max(1, size // len(unit.replace("{n}", "0000")))
    return "".join(unit.replace("{n}", str(n)) for n in range(count))


def _filled(unit: str) -> Shape:
    return lambda size: BASE | {"AGENTS.md": f"{repeated(unit, size)}\n"}


def _in(name: str, unit: str, before: str = "", after: str = "") -> Shape:
    text = "Run `npm run b` and `make c`. See `src/b.py`.\n"
    return lambda size: BASE | {"AGENTS.md": text, name: before + repeated(unit, size) + after}


def _many(name: str, text: str) -> Shape:
    def files(size: int) -> Files:
        pairs = ((name, text, str(n)) for n in range(size // 200))
        return BASE | {a.replace("{n}", n): b.replace("{n}", n) for a, b, n in pairs}

    return files


def _ladder(size: int) -> Files:
    """Each file imports the next many times over."""
    rungs = {f"a{n}.md": f"@a{n + 1}.md " * (size // 100) for n in range(12)}
    return BASE | rungs | {"AGENTS.md": "@a0.md\n"}


def _servers(size: int) -> Files:
    return {".mcp.json": json.dumps({"mcpServers": {n: {"url": "u"} for n in range(size // 20)}})}


_SKILL, _RULE = ".claude/skills/a/SKILL.md", ".claude/rules/a.md"
_SAME = "Always run the whole test suite before you commit a change to `src/b{n}.py`.\n"
SHAPES: dict[str, Shape] = {name: _filled(unit) for name, unit in UNITS.items()} | {
    "fenced line": _in("AGENTS.md", "npm run b{n} && ", "```sh\n", "\n```\n"),
    "fenced tree": _in("AGENTS.md", "├── b{n}.py\n", "```\nsrc/\n", "```\n"),
    "header word": _in(_SKILL, "a", "---\nname: a\n", "\n---\n"),
    "header keys": _in(_SKILL, "k{n}: a: b\n", "---\n", "---\n"),
    "header globs": _in(_RULE, "**/{a,b}{a,b}{a,b}{a,b}{a,b}{n}/*,", "---\npaths: ", "\n---\n"),
    "cursor globs": _in(".cursor/rules/a.mdc", "**/a{n}/*,", "---\nglobs: ", "\n---\n"),
    "deep json": _in(".mcp.json", "["),
    "open json strings": _in(".mcp.json", '"\\'),
    "json commas": _in("package.json", ", "),
    "deep yaml": _in(".aider.conf.yml", "[", "read: "),
    "deep toml": _in(".codex/config.toml", "[", "a = "),
    "toml keys": _in(".codex/config.toml", "a.", "", "a = 1"),
    "makefile": _in("Makefile", "a{n} "),
    "ignore lines": _in(".gitignore", "*{n}*\n"),
    "ignore brackets": _in(".gitignore", "["),
    "ignore stars": lambda size: (
        BASE | {"AGENTS.md": f"See `src/{'a' * 80}.py`.\n", ".gitignore": "*a" * 20 + "*[b]\n"}
    ),
    "import ladder": _ladder,
    "servers": _servers,
    "nested copies": _many("p{n}/AGENTS.md", _SAME.replace("{n}", "") * 2),
    "nested files": _many("p{n}/CLAUDE.md", _SAME),
    "rules": _many(".claude/rules/{n}.md", f"Use Node {{n}}. Use npm. {_SAME}"),
    "strays": _many(".cursor/rules/{n}.md", _SAME),
    "skills": _many(".claude/skills/s{n}/SKILL.md", f"---\ndescription: A {{n}}\n---\n{_SAME}"),
    "fixable rules": _many(".cursor/rules/{n}.md", f"---\nalwaysApply: true\n---\n{_SAME}"),
    "link loops": _many("p{n}/AGENTS.md", "-> AGENTS.md"),
}
