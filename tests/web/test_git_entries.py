import pytest

from web.browser.git_entries import LINK, link_targets, parse_index

LINKS = {
    "CLAUDE.md": "AGENTS.md",
    "a/b/é.md": "../../AGENTS.md",
    "a/near.md": "./b/é.md",
    ".claude/skills": "../a/b/",
}


def index_of(repo):
    return parse_index((repo.root / ".git/index").read_bytes())


@pytest.mark.parametrize("version", ["2", "3", "4"])
def test_the_index_gives_the_paths_and_where_links_lead(repo, version):
    files = {"AGENTS.md": "x", f"a/{'long' * 50}": "", "broken": "-> nowhere"}
    repo.stage(files | {path: f"-> {target}" for path, target in LINKS.items()})
    if version != "2":
        repo.write({"intended": ""}).git("add", "-N", "intended")
    repo.git("update-index", "--index-version", version)
    entries = index_of(repo)
    paths = [entry.path for entry in entries]
    assert paths == repo.git("ls-files", "-z").split("\0")[:-1]
    assert link_targets([e for e in entries if e.mode == LINK], [*paths, "a", "a/b"]) == LINKS


def test_links_are_found_in_an_index_without_sizes(repo):
    repo.commit({path: f"-> {target}" for path, target in LINKS.items()})
    repo.git("read-tree", "HEAD")
    entries = index_of(repo)
    assert {entry.size for entry in entries} == {0}
    assert link_targets(entries, [*LINKS, "AGENTS.md", "a", "a/b"]) == LINKS


def test_an_index_that_is_not_whole_is_not_used(repo):
    data = (repo.stage({"a": "", "b": ""}).root / ".git/index").read_bytes()
    assert [size for size in range(len(data)) if parse_index(data[:size])] == []
    repo.git("update-index", "--split-index")
    assert index_of(repo) is None
