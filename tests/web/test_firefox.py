"""The main path in Debian's Firefox, which Playwright cannot drive."""

import pytest
from marionette_driver import Wait
from marionette_driver.marionette import Marionette

from tests.web.shop import LONG, PATCH
from web import driver


@pytest.fixture
def firefox(program, tmp_path):
    prefs = {
        "network.dns.disabled": True,  # so that it reaches only the loopback addresses of the test
        "network.proxy.type": 0,
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "browser.download.alwaysOpenPanel": False,
    }
    log = str(tmp_path / "firefox.log")
    browser = Marionette(
        bin=program("firefox-esr"), port=0, headless=True, prefs=prefs, gecko_log=log
    )
    browser.start_session()
    yield browser
    browser.quit(in_app=False)
    browser.cleanup()
    browser.instance = None  # or its profile is cleaned up again while Python exits


def test_a_repository_its_downloads_and_a_pasted_file(site, github, shop, firefox, tmp_path):
    wait = Wait(firefox, timeout=180)

    def find(selector):
        return wait.until(lambda _: firefox.find_elements("css selector", selector))[0]

    def download(selector, name):
        find(selector).click()
        file = tmp_path / name
        wait.until(lambda _: file.exists() and file.stat().st_size)
        return file

    firefox.navigate(site.url)
    github.renamed["acme/old"] = "acme/shop"
    find("#repo").send_keys("acme/old")
    find("#github button").click()
    assert find("#later[data-state=done], body[data-state=failed]").tag_name == "div"
    saved = [
        download(f"#save-{kind}", f"agentdiet-report.{ending}").read_text("utf-8")
        for kind, ending in (("json", "json"), ("page", "html"))
    ]
    assert driver.comparable(*saved) == driver.native_report(shop.root)
    shop.git("apply", str(download(PATCH, "fix.patch")))

    firefox.go_back()
    find("#open-paste").click()
    firefox.execute_script("arguments[0].value = arguments[1]", [find("#text"), LONG])
    find("#paste button").click()
    assert find(".badge").text.split() == ["GRADE", "B"]
