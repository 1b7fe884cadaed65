"""A dropped or chosen folder, whose symlinks the browser hides."""

import shutil

import pytest

from tests.web.shop import COPIED_SECTION, LONG, PATCH, report, text_of, warnings_on
from web import driver


def assert_is_as_native(tab, repo):
    driver.drop(tab, repo.root)
    assert report(tab) == driver.native_report(repo.root)


@pytest.mark.parametrize("way", ["drop", "pick"])
def test_a_folder_with_symlinks_and_ignored_files(tab, github, shop, way):
    shop.write(
        {"out/AGENTS.md": "Ignored.\n", "out/CLAUDE.md": "Tracked.\n", "src/AGENTS.md": "New.\n"}
    )
    shop.git("add", "-f", "out/CLAUDE.md")
    if way == "drop":
        driver.drop(tab, shop.root)
    else:
        with tab.expect_file_chooser() as chooser:
            tab.click("#pick")
        chooser.value.set_files(shop.root)
    assert report(tab) == driver.native_report(shop.root)
    assert github.paths == []
    shop.git("apply", str(driver.download(tab, PATCH)))


def test_a_file_that_the_clone_excludes_is_not_counted(tab, shop):
    files = {"CLAUDE.local.md": LONG, "a/AGENTS.md": "Counted.\n", "a/.gitignore": "!AGENTS.md\n"}
    shop.write(files | {".git/info/exclude": "CLAUDE.local.md\r\nAGENTS.md\r\n"})
    assert_is_as_native(tab, shop)
    assert "CLAUDE.local.md" not in tab.inner_text("#readers")


def test_a_real_file_or_folder_in_the_place_of_a_tracked_symlink(tab, shop):
    shop.commit({".claude/commands": "-> ../docs"})
    shop.write({"GEMINI.md": LONG, ".claude/commands": None, ".claude/commands/go.md": "Go.\n"})
    assert_is_as_native(tab, shop)
    assert "Gemini CLI" in tab.inner_text(".summary h1")


def test_a_clone_that_has_text_files_for_symlinks(tab, shop):
    shop.git("config", "core.symlinks", "false")
    assert_is_as_native(tab, shop.write({"GEMINI.md": "AGENTS.md"}))


def test_the_patch_for_a_clone_with_crlf_applies(tab, repo):
    repo.commit({name: text.replace("\n", "\r\n") for name, text in COPIED_SECTION.items()})
    assert_is_as_native(tab, repo)
    repo.git("apply", str(driver.download(tab, PATCH)))
    assert b"(../AGENTS.md#build).\r\n" in (repo.root / "manual/start.md").read_bytes()


def zip_download(repo):
    shutil.rmtree(repo.root / ".git")
    return repo.root


def worktree(repo):
    repo.git("worktree", "add", "../other")
    return repo.root.with_name("other")


def subfolder(repo):
    shutil.copytree(repo.root, inner := repo.root.with_name("inner"), symlinks=True)
    shutil.rmtree(inner / ".git")
    return inner.rename(repo.root / "inner")


@pytest.mark.parametrize("folder_of", [zip_download, worktree, subfolder])
def test_without_an_index_there_is_no_total_and_no_patch(tab, repo, folder_of):
    files = {
        **COPIED_SECTION,
        ".claude/rules/a.md": "See [this](../../GEMINI.md).\n\nRun `npm run lint`.\n",
        "package.json": '{"scripts": {"build": "tsc"}}',
        ".agentdiet.toml": "[budget]\nmax-tokens = 10\n",
    }
    repo.commit(files | {"GEMINI.md": "-> CLAUDE.md"})
    driver.drop(tab, folder_of(repo))
    assert warnings_on(tab) == ["duplicate/across-files", "stale-reference/script"]
    assert tab.inner_text(".summary h1") == "No total for any agent"
    assert tab.locator(f".grade, .scale, #agents, #route, {PATCH}, #save-json:visible").count() == 0
    assert "Unless a hidden symlink explains it: ../../GEMINI.md" in tab.text_content("#findings")
    assert "No patch is offered" in tab.inner_text("#next")
    assert "AGENTS.md" in tab.inner_text("#files")


def test_without_an_index_there_is_no_all_clear(tab, repo):
    driver.drop(tab, zip_download(repo.write({"AGENTS.md": "Be brief.\n"})))
    assert "The check is incomplete" in text_of(tab)
    assert "no errors or warnings" not in text_of(tab)


@pytest.mark.parametrize("is_staged", [True, False])
def test_a_link_that_cannot_be_followed_costs_only_its_agents_their_figure(tab, repo, is_staged):
    repo.commit(COPIED_SECTION | {"GEMINI.md": "Be brief.\n", ".gitignore": "own\n"})
    (repo.stage if is_staged else repo.write)({"GEMINI.md": "-> own/a.md", "own/a.md": LONG})
    driver.drop(tab, repo.root)
    assert "Gemini CLI" in text_of(tab, ".summary h1")
    figures = tab.inner_text("#agents")
    assert ("Claude Code" in figures, "Gemini CLI" in figures) == (True, False)
    assert tab.locator(f".grade, {PATCH}").count() == 0


def test_no_patch_while_a_markdown_file_may_hold_a_link_unseen(tab, repo):
    repo.commit(COPIED_SECTION)
    repo.git("sparse-checkout", "set", "nothing")
    driver.drop(tab, repo.root)
    assert "would rest on manual/start.md" in text_of(tab, "#next")
    assert (tab.locator(".scale").count(), tab.locator(PATCH).count()) == (1, 0)


def test_a_folder_without_instructions_has_no_grade(tab, repo):
    repo.commit({"main.py": "print()\n"})
    driver.drop(tab, repo.root)
    assert text_of(tab, ".badge") == "NO GRADE"


def test_a_failed_folder_does_not_show_the_repository_typed_before(tab, shop):
    tab.fill("#repo", "acme/shop")
    driver.drop(tab, shop.write({".agentdiet.toml": "max_tokens = [\n"}).root)
    assert ".agentdiet.toml:" in driver.wait_for_outcome(tab)
    assert tab.input_value("#repo") == ""
