"""A reader's findings in an editor."""

import pytest

from agentdiet.review.stored import FILE
from tests.review.samples import FILES, lines, reviewed

pytestmark = pytest.mark.asyncio


async def test_a_finding_has_its_evidence_and_a_quick_fix_that_fix_all_leaves(repo, start):
    repo.commit(reviewed(FILES))
    editor = await start()
    editor.open("AGENTS.md")
    editor.type("AGENTS.md", f"New.\n\n{FILES['AGENTS.md']}")
    await editor.settle()
    (found,) = editor.diagnostics("AGENTS.md")
    assert editor.words("AGENTS.md", found.range) == "port 3000"
    assert found.related_information[0].location.uri == editor.uri("src/server.py")
    assert not await editor.command({"job": "fix-repository", "uri": editor.uri("")})
    offered = await editor.actions("AGENTS.md", "port 3000")
    assert not any("Fix all" in title or each.is_preferred for title, each in offered.items())
    assert await editor.run(offered["Replace these words with “port 4100”"])
    await editor.settle()
    assert "on port 4100 by" in editor.text("AGENTS.md")
    assert editor.codes("AGENTS.md") == []


@pytest.mark.parametrize("ignored", ["", "*.json\n"])
async def test_it_comes_with_a_submission_and_goes_with_its_evidence(repo, start, ignored):
    repo.commit(FILES | {".gitignore": ignored})
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    repo.run("review", "--submit", "-", given=lines({"evidence": [{"absent": "3000", "in": "**"}]}))
    await editor.until(lambda: editor.codes("AGENTS.md") == ["review/false"])
    repo.write({"src/server.py": "PORT = 3000\n"})
    await editor.until(lambda: editor.codes("AGENTS.md") == [])


async def test_a_damaged_review_is_marked(repo, start):
    repo.commit(FILES | {FILE: "{\n<<<<<<<\n"})
    editor = await start()
    editor.open("AGENTS.md")
    await editor.settle()
    assert "Not valid JSON" in editor.diagnostics(FILE)[0].message
