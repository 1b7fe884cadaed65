"""The site as its docs say to run it: from `pip install .`, without the libraries of the tests."""

import os
import subprocess
import sys
import venv
import zipfile
from gzip import GzipFile

from tests.helpers import ROOT, Repo
from tests.web.shop import LONG, STEPS, report
from web import driver, imports

# Its route tries `unify`, which imports a library that nothing before it needs.
TWO_ROOT_FILES = {
    "AGENTS.md": f"# Guide\n\n## Build\n\n{STEPS}\n## Stock\n\n{LONG}",
    "CLAUDE.md": f"# Guide\n\n## Build\n\n{STEPS}\n## Style\n\nBe brief.\n",
    ".github/copilot-instructions.md": f"# Guide\n\n## Stock\n\n{LONG}",
    ".codex/config.toml": "model = 'any'\n",
}


def test_it_is_built_and_served(tmp_path, chromium):
    venv.create(tmp_path / "venv", with_pip=True)
    python = tmp_path / "venv" / ("Scripts" if os.name == "nt" else "bin") / "python"
    subprocess.run([python, "-m", "pip", "install", "--quiet", ROOT], check=True)
    repo = Repo(tmp_path / "acme" / "shop")
    repo.commit(TWO_ROOT_FILES)
    command = [python, "-E", "-m", "web", "--port", "0", "--clones", tmp_path]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[4]
            with driver.chromium_tab(chromium) as tab:
                tab.goto(f"{address}?repo=acme/shop")
                assert report(tab) == driver.native_report(repo.root)
                assert tab.is_visible("#route")
        finally:
            server.terminate()


def test_every_module_of_the_archive_can_be_imported_from_it_alone(site, tmp_path):
    with GzipFile(site.out / "engine" / "agentdiet.bin") as data, zipfile.ZipFile(data) as archive:
        archive.extractall(tmp_path)
        files = [name for name in archive.namelist() if name.endswith(".py")]
    ours = [file[:-3].replace("/", ".") for file in files if file.startswith(("agentdiet", "web"))]
    others = {name.partition(".")[0] for name in imports.reached()} - {"ahocorasick_rs"}
    assert {"tomlkit", "yaml"} <= others
    modules = [*(name.removesuffix(".__init__") for name in ours), *others]
    script = f"from web.browser import stand_ins; stand_ins.install(); import {', '.join(modules)}"
    subprocess.run([sys.executable, "-E", "-S", "-c", script], cwd=tmp_path, check=True)
