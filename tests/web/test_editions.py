"""The committed editions, their pages, and the workflow that makes the next one."""

import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest
import yaml

from agentdiet.survey import model, sources
from tests.helpers import ROOT, Repo
from web import editions

EDITIONS = sorted(file.parent for file in editions.FOLDER.glob("*/repositories.txt"))


def assert_is_an_edition(folder):
    survey = model.load(str(folder / "survey.json"))
    listed = sources.find([str(folder / "repositories.txt")], print)
    assert [(s.location, s.ref) for s in listed] == [
        (row.address, row.commit or "HEAD") for row in survey.rows
    ]
    assert (survey.settings, survey.missing) == ({"ignore": "unsafe/credential"}, "")
    assert not any("unsafe/credential" in row.rules for row in survey.rows)
    return survey


@pytest.mark.parametrize("folder", EDITIONS, ids=lambda folder: folder.name)
def test_an_edition_matches_its_list_and_names_no_credential(folder):
    assert len(assert_is_an_edition(folder).rows) == 100


@pytest.mark.parametrize("source", ["", "https://example.test/agentdiet"])
def test_every_link_of_the_pages_leads_somewhere(tmp_path, source):
    editions.write(tmp_path / "state", source)
    index = (tmp_path / "state" / "index.html").read_text("utf-8")
    assert f"Edition {EDITIONS[-1].name}." in index
    assert '<a href="accuracy.html">the accuracy page</a>' in index
    assert len(re.findall(r'"\.\./\?repo=[\w-]+/[\w.-]+@[0-9a-f]{40}"', index)) == 100
    text = "".join(page.read_text("utf-8") for page in tmp_path.glob("state/*.html"))
    assert "<a>" not in text
    links = [urlsplit(link) for link in re.findall(r'<a href="([^"]*)"', text)]
    in_source = [x.path.split("/blob/HEAD/")[1] for x in links if x.netloc == "example.test"]
    assert bool(in_source) == bool(source)
    assert all((ROOT / path).exists() for path in in_source)
    assert all((tmp_path / "state" / link.path).exists() for link in links if not link.netloc)


def test_actionlint_passes_the_workflows(missing):
    program = shutil.which("actionlint") or missing("actionlint is not installed")
    workflows = (ROOT / ".github" / "workflows").glob("*.yml")
    done = subprocess.run([program, *workflows], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_monthly_steps_make_the_next_edition(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("the workflow runs on Linux")
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    shop = Repo(tmp_path / "host" / "shop")
    old, new = (shop.commit({"AGENTS.md": text}) for text in ("Old.\n", "New.\n"))
    lines = f"https://example.test/gone {old}\nhttps://example.test/shop {old}\n"
    work = Repo(tmp_path / "work").write({"editions/2000-01/repositories.txt": lines})
    leading_home = {"COUNT": "1", "KEY_0": f"url.{shop.root.parent.as_uri()}.insteadOf"}
    for name, value in (leading_home | {"VALUE_0": "https://example.test"}).items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", value)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setenv("GITHUB_ENV", str(tmp_path / "variables"))
    jobs = yaml.safe_load((ROOT / ".github/workflows/edition.yml").read_text("utf-8"))["jobs"]
    steps = {step.get("name"): step.get("run") for job in jobs.values() for step in job["steps"]}
    shards = jobs["survey"]["strategy"]["matrix"]["shard"]
    for script in [*(f"SHARD={shard}\n{steps['Survey']}" for shard in shards), steps["Merge"]]:
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=work.root, check=True)
    survey = assert_is_an_edition(max((work.root / "editions").iterdir()))
    assert [(row.commit, bool(row.error)) for row in survey.rows] == [("", True), (new, False)]
