"""A small repository, and what the tests of the page ask of it."""

from web import driver

MARKUP = '"><img src=x onerror=alert(1)><script>alert(2)</script>'
STEPS = "".join(f"Run step {n} of the build, then read its log.\n" for n in range(30))
LONG = "".join(f"Item {n} of the catalogue is kept on shelf {n * 7}.\n" for n in range(200))
FILES = {
    "AGENTS.md": f"# Guide\n\nSee [this](gone.md) and [that](GEMINI.md).\n\n## {MARKUP}\n\n{STEPS}",
    "CLAUDE.md": f"@AGENTS.md\n@docs/a#1%.md\n@docs/über.md\n\n{STEPS}",
    "GEMINI.md": "-> AGENTS.md",
    "docs/über.md": "Écris les messages en français. 日本語も使えます。\n\n@deeper.md\n",
    "docs/deeper.md": "Logs go to `out/build.log`.\n",
    ".claude/rules/<img src=x> #1%?.md": "Name each test for what it shows.\n",
    ".claude/skills/ship/SKILL.md": "---\nname: ship\ndescription:\tUse when: [a\n b\n---\nShip.\n",
    ".gitignore": "out/\n",
    "src/secret.py": "# No rule reads this file.\n",
}
# Its fix removes a heading, which any Markdown file may link to.
COPIED_SECTION = {
    "AGENTS.md": f"# Guide\n\n## Build\n\n{STEPS}",
    "CLAUDE.md": f"@AGENTS.md\n\n## Notes\n\nBe brief.\n\n## Build\n\n{STEPS}",
    "manual/start.md": "See [the build](../CLAUDE.md#build).\n",
}
PATCH = "[download='fix.patch']"


def finish(tab):
    failure = driver.wait_for_outcome(tab)
    assert not failure, failure


def report(tab):
    finish(tab)
    return driver.shown_report(tab)


def text_of(tab, selector="#report"):
    finish(tab)
    return tab.inner_text(selector)


def warnings_on(tab):
    finish(tab)
    return sorted(tab.locator("article.problem > h3 .note").all_text_contents())
