"""The built site in Chromium, with a loopback server in GitHub's place."""

import json
import threading
import time
import urllib.error
import urllib.request

import pytest

from agentdiet.common import limits
from tests.helpers import Repo
from tests.web.github import LIMIT
from tests.web.shop import COPIED_SECTION, LONG, MARKUP, PATCH, report, text_of, warnings_on
from web import driver, servers
from web.build import download_size
from web.servers import ClonesServer, Reply, serve_site


@pytest.fixture
def copied(tmp_path):
    repo = Repo(tmp_path / "acme" / "shop")
    repo.commit(COPIED_SECTION)
    return repo


def test_the_download_is_under_ten_megabytes(site):
    assert 10**6 < download_size(site.out) < 10**7


def test_a_repository_on_github(tab, github, shop):
    driver.type_repository(tab, "acme/shop")
    shown = report(tab)
    assert shown == driver.native_report(shop.root)
    assert {"duplicate/across-files", "stale-reference/link"} <= {
        f["rule"] for f in shown["findings"]
    }
    assert tab.url.endswith("/?repo=acme/shop")
    assert "cannot see git history" in tab.inner_text(".summary")
    assert sum(path.startswith("/api/") for path in github.paths) == 2
    assert len(set(github.paths)) == len(github.paths)
    assert not any(path.endswith("secret.py") for path in github.paths)
    assert MARKUP in tab.text_content(".sent")
    assert tab.locator("#report :is(img, script)").count() == 0
    assert "agentdiet report for" in driver.download(tab, "#save-page").read_text("utf-8")
    shop.git("apply", str(driver.download(tab, PATCH)))
    assert shop.git("status", "--short")


@pytest.mark.parametrize(
    ("address", "name"),
    [
        (" https://github.com/acme/shop.git ", "acme/shop"),
        ("git@github.com:acme/shop.git", "acme/shop"),
        ("github.com/acme/shop/issues/1?q=a#b", "acme/shop"),
        ("https://github.com/acme/shop/blob/topic/one/AGENTS.md", "acme/shop@topic/one"),
        ("acme/shop@topic/one", "acme/shop@topic/one"),
    ],
)
def test_addresses(tab, tmp_path, address, name):
    repo = Repo(tmp_path / "acme+shop")
    repo.commit({"AGENTS.md": "Be brief.\n"})
    repo.git("branch", "topic/one")
    driver.type_repository(tab, address)
    assert driver.wait_for_outcome(tab) == ""
    assert tab.inner_text(".title strong") == name


def test_a_link_opens_its_report_and_back_returns_to_the_start(site, tab, shop):
    tab.goto(f"{site.url}/?repo=acme/shop")
    assert report(tab) == driver.native_report(shop.root)
    tab.click("#again")
    tab.go_back()
    assert driver.wait_for_outcome(tab) == ""
    tab.click("nav a[href='#findings']")
    assert tab.is_visible("#findings")


def test_a_renamed_repository(tab, github, shop):
    github.renamed["acme/old"] = "acme/shop"
    driver.type_repository(tab, "acme/old")
    assert report(tab) == driver.native_report(shop.root)
    assert (tab.inner_text(".title strong"), github.used) == ("acme/shop", 3)
    assert tab.url.endswith("/?repo=acme/shop")


def test_back_leaves_a_link_that_the_page_spells_differently(site, tab, shop):
    tab.goto(f"{site.url}/?repo=https://github.com/acme/shop")
    assert driver.wait_for_outcome(tab) == ""
    tab.go_back()
    assert tab.url == f"{site.url}/"


def test_the_worst_finding_and_the_largest_saving_are_on_a_phones_first_screen(tab, repo):
    links = "".join(f"See [the {name} guide](docs/{name}.md).\n\n" for name in "abcde")
    repo.commit({"AGENTS.md": f"# Guide\n\n{links}## Stock\n\n{LONG}"})
    tab.set_viewport_size({"width": 390, "height": 740})
    driver.type_repository(tab, "any/repo")
    assert '"Stock"' in text_of(tab, "#savings")
    for first in ("#worst li", "#savings li"):
        box = tab.locator(first).first.bounding_box()
        assert box["y"] + box["height"] < 740
    tab.click("#savings a")
    assert tab.is_visible("article.info:target")


def test_the_plan_is_one_that_slim_takes(tab, repo):
    repo.commit({"AGENTS.md": f"# Guide\n\nBe brief.\n\n## Stock\n\n{LONG}"})
    driver.type_repository(tab, "any/repo")
    assert "agentdiet review" in text_of(tab, "#next")
    plan = driver.download(tab, "[download='plan.toml']")
    assert plan.read_text("utf-8") == repo.run("slim", "--plan").stdout
    assert repo.run("slim", "--apply", plan).returncode == 0


@pytest.fixture
def reviewed(repo):
    repo.commit({"AGENTS.md": "It listens on port 3000.\n", "src/server.py": "PORT = 4100\n"})
    answer = {"path": "AGENTS.md", "line": 1, "verdict": "false", "words": "port 3000"}
    answer |= {"reason": "It is 4100.", "evidence": [{"absent": "3000", "in": "src/**"}]}
    assert repo.run("review", "--submit", "-", given=json.dumps(answer)).returncode == 0
    repo.commit()
    return repo


def test_a_stored_review(tab, reviewed):
    driver.type_repository(tab, "any/repo")
    assert report(tab) == driver.native_report(reviewed.root)
    assert "has 1 answer. Still standing: 1." in tab.inner_text("#review")
    assert "It is 4100." in tab.inner_text("#review")


def test_a_review_that_could_not_be_checked_leaves_no_all_clear(tab, github, reviewed):
    github.interfere = lambda path: path.endswith("server.py") and Reply(429, b"")
    driver.type_repository(tab, "any/repo")
    assert "rate limit" in driver.wait_for_outcome(tab)
    assert "The stored review is not checked" in tab.inner_text(".summary")
    assert "The check is incomplete" in tab.inner_text("#next")


def test_a_failure_in_a_later_step_keeps_the_report_and_can_be_retried(tab, github, copied):
    github.interfere = lambda path: path.endswith("start.md") and Reply(429, b"")
    driver.type_repository(tab, "acme/shop")
    assert "rate limit" in driver.wait_for_outcome(tab)
    assert tab.is_visible(".scale")
    assert not tab.is_visible(PATCH)
    assert driver.shown_report(tab)["findings"] == driver.native_report(copied.root)["findings"]
    tab.click("#map0 summary:has-text('is sent')")
    github.reset(github.folder)
    tab.click("#resume")
    assert report(tab) == driver.native_report(copied.root)
    assert [path.rpartition("/")[2] for path in github.paths] == ["start.md"]
    assert tab.locator(".sent:visible").count() == 1
    copied.git("apply", str(driver.download(tab, PATCH)))
    assert "../AGENTS.md#build" in (copied.root / "manual/start.md").read_text("utf-8")


def test_many_files_are_read_only_if_the_visitor_agrees(tab, github, copied):
    copied.commit({f"manual/{n}.md": "A page.\n" for n in range(200)})
    driver.type_repository(tab, "acme/shop")
    assert tab.wait_for_selector("#read-more").inner_text() == "Read 201 more files from GitHub"
    assert tab.is_visible(".scale")
    assert len(github.paths) < 10
    assert report(tab) == driver.native_report(copied.root)


def test_no_patch_rests_on_a_file_that_is_too_large_to_read(tab, copied):
    copied.commit({"manual/large.md": "x" * (limits.FILE_BYTES + 1)})
    driver.type_repository(tab, "acme/shop")
    assert "would rest on manual/large.md" in text_of(tab, "#next")
    assert not tab.is_visible(PATCH)


def test_the_example_by_keyboard_and_on_a_phone(tab, github):
    for key in ("Tab", "Tab", "Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    assert len(warnings_on(tab)) >= 5
    assert github.paths == []
    assert "Reach grade A" in tab.inner_text("#route")
    assert " saves " in " ".join(tab.locator(".advice").all_text_contents())
    tab.set_viewport_size({"width": 360, "height": 740})
    tab.evaluate("document.querySelectorAll('details').forEach((each) => { each.open = true; })")
    width = tab.evaluate("document.documentElement.scrollWidth")
    assert width == 360


def hang_up():
    raise ConnectionResetError


def test_the_rate_limit_says_when_it_ends(tab, github, shop):
    github.used, github.resets_at = LIMIT - 1, int(time.time()) + 1790
    driver.type_repository(tab, "acme/shop")
    assert "Try again in 30 minutes" in driver.wait_for_outcome(tab)
    assert len(github.paths) == 2


@pytest.mark.parametrize(
    ("where", "reply", "message"),
    [
        ("/trees/", lambda: Reply(403, {}, {"retry-after": "60"}), "Try again in a minute"),
        ("/commits/", lambda: Reply(429, {}, {"retry-after": "300"}), "Try again in 5 minutes"),
        ("/trees/", lambda: Reply(403, {"message": "A secondary rate limit"}), "in a minute"),
        ("/deeper.md", lambda: Reply(429, b""), "rate limit was reached"),
        ("/deeper.md", lambda: Reply(404, b""), "error 404"),
        ("/trees/", lambda: Reply(502, b""), "error 502"),
        ("/deeper.md", hang_up, "connection to GitHub was lost"),
    ],
)
def test_a_failure_gives_no_report_and_can_be_retried(tab, github, shop, where, reply, message):
    github.interfere = lambda path: where in path and reply()
    driver.type_repository(tab, "acme/shop")
    assert message in driver.wait_for_outcome(tab)
    assert tab.inner_html("#report") == ""
    github.interfere = lambda _: None
    tab.click("#retry")
    assert report(tab) == driver.native_report(shop.root)


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("acme/private", "no public repository named acme/private"),
        ("acme/empty", "acme/empty is empty"),
        ("acme/shop@nowhere", "no branch, tag or commit named nowhere"),
        ("acme/shop", "too large to read from GitHub"),
        ("https://example.com/acme/shop", "not a GitHub repository"),
        ("acme/..", "not a GitHub repository"),
        (MARKUP, "not a GitHub repository"),
    ],
)
def test_a_repository_that_cannot_be_read(tab, shop, monkeypatch, address, message):
    Repo(shop.root.with_name("empty"))
    monkeypatch.setattr(servers, "MAX_TREE_ENTRIES", 3)
    driver.type_repository(tab, address)
    assert message in driver.wait_for_outcome(tab)
    assert tab.is_visible("#pick-instead")


def test_a_wrong_config_is_named(tab, shop):
    shop.commit({".agentdiet.toml": "max_tokens = [\n"})
    driver.type_repository(tab, "acme/shop")
    assert ".agentdiet.toml:" in driver.wait_for_outcome(tab)


def test_a_submodule_that_agents_need_leaves_no_grade(tab, shop):
    commit = shop.stage({"CLAUDE.md": "@shared/rules.md\n"}).git("rev-parse", "HEAD")
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{commit},shared")
    shop.git("commit", "-m", "submodule")
    driver.type_repository(tab, "acme/shop")
    assert not report(tab)["headline"]["complete"]
    assert "shared was not read" in tab.inner_text(".summary")


def test_a_file_that_a_local_clone_lacks_is_named_and_not_asked_for(tab, github, shop):
    blob = shop.git("rev-parse", "HEAD:docs/deeper.md")
    (shop.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    driver.type_repository(tab, "acme/shop")
    assert not report(tab)["headline"]["complete"]
    assert "docs/deeper.md was not read" in tab.inner_text(".summary")
    assert not any(path.endswith("deeper.md") for path in github.paths)


def test_the_survey_is_a_click_away(site, tab):
    tab.click(".top a:text('Survey')")
    assert tab.locator("#repositories tbody tr").count() == 100
    tab.click("text=the accuracy page")
    tab.click("text=Back to State")
    tab.click("text=Check your own repository")
    driver.wait_until_ready(tab)
    assert tab.url == f"{site.url}/"


def test_a_row_of_the_survey_leads_to_its_report(site, tab, github):
    tab.click(".top a:text('Survey')")
    name = tab.inner_text("#repositories tbody a >> nth=0")
    tab.click("#repositories tbody a >> nth=0")
    assert f"no public repository named {name}" in driver.wait_for_outcome(tab)
    [asked] = github.paths
    listed = max(site.out.glob("state/*/repositories.txt")).read_text("utf-8")
    assert f"github.com/{name} {asked.rpartition('/')[2]}\n" in listed


def test_cancelling(tab, github, shop):
    released = threading.Event()
    github.interfere = lambda path: path.endswith("deeper.md") and not released.wait(180)
    driver.type_repository(tab, "acme/shop")
    while not any(path.endswith("deeper.md") for path in github.paths):
        tab.wait_for_timeout(50)
    assert "Reading from GitHub" in tab.inner_text("#step")
    tab.click("#cancel")
    released.set()
    assert tab.get_attribute("body", "data-state") == "start"
    tab.click("#example")
    assert driver.wait_for_outcome(tab) == ""
    assert tab.inner_text(".title strong") == "plant-shop"


def test_a_failed_download_of_the_engine_can_be_retried(site, tab):
    archive = site.out / "engine" / "agentdiet.bin"
    hidden = archive.rename(archive.with_suffix(".hidden"))
    try:
        tab.context.new_cdp_session(tab).send("Network.clearBrowserCache")
        tab.goto(f"{site.url}/?example")
        assert "could not be loaded" in driver.wait_for_outcome(tab)
    finally:
        hidden.rename(archive)
    tab.click("#retry")
    assert driver.wait_for_outcome(tab) == ""


def test_the_policy_binds_the_worker_too(site, tab):
    driver.wait_until_ready(tab)
    with serve_site(site.out) as elsewhere:
        code = "(url) => WorkerGlobalScope.prototype.fetch.call(self, url, {mode: 'no-cors'})"
        attempt = f"(url) => ({code})(url).then(() => 'sent', () => 'refused')"
        answers = [tab.workers[-1].evaluate(attempt, url) for url in (site.url, elsewhere.url)]
    assert answers == ["sent", "refused"]
    site.alarms.clear()
    site.urls.clear()


def test_local_clones_are_served_to_the_page_alone(tmp_path, shop):
    with ClonesServer(tmp_path, "http://127.0.0.1:8000") as clones:
        address = f"{clones.hosts.api}repos/acme/shop/commits/HEAD"
        with urllib.request.urlopen(address) as answer:
            assert answer.headers["access-control-allow-origin"] == clones.origin
        with pytest.raises(urllib.error.HTTPError, match="404"):
            urllib.request.urlopen(urllib.request.Request(address, headers={"host": "other.test"}))
