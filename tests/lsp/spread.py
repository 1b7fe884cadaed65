"""A repository whose actions create, edit and rename files other than AGENTS.md."""


def _section(folder):
    rules = "".join(
        f"- In `{folder}/part{n % 6}.py`, {folder} counter {n} must stay below {n * 13}.\n"
        for n in range(1, 25)
    )
    return f"## Working in {folder}/\n\n{rules}\n"


FOLDERS = ("api", "web", "jobs")
SPREAD = {
    ".agentdiet.toml": 'agents = ["cursor"]\n',  # which reads a nested file when it is needed
    "AGENTS.md": "# Guide\n\nRead `docs/Style.md` first.\n\nThen read `docs/Tests.md`.\n\n"
    + "".join(map(_section, FOLDERS))
    + "## Last\n\nBe brief.\n",
    **{f"{folder}/part{n}.py": "pass\n" for folder in FOLDERS for n in range(6)},
    "web/AGENTS.md": "# Web\n\nUse semantic markup, as `docs/STYLE.md` says.\n",
    "jobs/AGENTS.md": "# Jobs\n\nRetry twice, as `docs/STYLE.md` says.\n",
    "docs/AGENTS.md": "# Docs\n\nFollow `docs/TESTS.md`.\n\nExamples come from `tools/run.py`.\n",
    "docs/style.md": "Be brief.\n",
    "docs/tests.md": "Test it.\n",
    "tools/run.py": "print('run')\n",
    ".cursor/rules/tabs.md": "---\nalwaysApply: true\n---\nIndent as `docs/stylE.md` says.\n",
}
