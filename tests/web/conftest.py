import os
import shutil
from types import SimpleNamespace

import pytest

from tests.helpers import Repo
from tests.web.github import MockGitHub
from tests.web.shop import FILES
from web import driver
from web.build import PYODIDE, build
from web.servers import serve_site


def installed(name):
    if not (PYODIDE.exists() and (program := shutil.which(name))):
        missing = pytest.fail if os.environ.get("AGENTDIET_NO_SKIPS") else pytest.skip
        missing(f"{name} or Pyodide is not installed; see .ci/setup")
    return program


@pytest.fixture(scope="module")
def chromium():
    return installed("chromium")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The built site, and a mock in GitHub's place."""
    installed("npm")
    out = tmp_path_factory.mktemp("site")
    with serve_site(out) as server, MockGitHub(out, server.url) as github:
        build(out, github.hosts)
        yield SimpleNamespace(out=out, url=server.url, github=github, alarms=[], urls=[])


@pytest.fixture(scope="module")
def shared_tab(site, chromium):
    with driver.chromium_tab(chromium) as tab:
        tab.on("dialog", lambda dialog: (site.alarms.append(dialog.message), dialog.dismiss()))
        tab.on("pageerror", lambda error: site.alarms.append(error))
        tab.on(
            "console", lambda m: "Security SurveyPolicy" in m.text and site.alarms.append(m.text)
        )
        tab.context.on("request", lambda request: site.urls.append(request.url))
        tab.goto(site.url)
        yield tab


@pytest.fixture
def github(site, tmp_path):
    site.github.reset(tmp_path)
    return site.github


@pytest.fixture
def tab(site, shared_tab, github):
    driver.start_over(shared_tab)
    shared_tab.set_viewport_size({"width": 1280, "height": 720})
    site.alarms.clear()
    yield shared_tab
    assert site.alarms == []
    ours = (site.url, github.url)
    assert [url for url in site.urls if not url.removeprefix("blob:").startswith(ours)] == []


@pytest.fixture
def shop(tmp_path):
    repo = Repo(tmp_path / "acme" / "shop")
    repo.commit(FILES)
    return repo
