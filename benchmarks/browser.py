"""Time the web page on public repositories, and compare its reports with native ones.

Usage: python -m benchmarks.browser CLONES [--way github|drop|zip] [--only TEXT] [--source ADDRESS]

The repositories are those of repositories.tsv and web_repositories.tsv. Each is in
CLONES/owner+name, and is cloned there if it is missing. The exit status is 1 if a report differs.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from tests.web.github import MockGitHub
from web import driver
from web.build import build, download_size
from web.servers import serve_site

LISTS = [Path(__file__).with_name(name) for name in ("repositories.tsv", "web_repositories.tsv")]


class Measured(NamedTuple):
    shown: float  # seconds
    complete: float
    processor: float
    requests: int
    difference: str


def clone_of(repo, commit, folder, source):
    clone = folder / repo.replace("/", "+")
    if not clone.exists():
        subprocess.run(["git", "clone", "-qn", source.format(repo=repo), clone], check=True)
        subprocess.run(["git", "-C", clone, "checkout", "-q", commit], check=True)
    return clone


def processor_seconds(tab):
    """Of all its processes. Other load on the machine changes this less than the clock."""
    session = tab.context.browser.new_browser_cdp_session()
    processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
    session.detach()
    return sum(process["cpuTime"] for process in processes)


def measure(tab, github, clone, way):
    github.reset(clone.parent)
    driver.start_over(tab)
    driver.wait_until_ready(tab)
    with tempfile.TemporaryDirectory() as copy:
        if way == "zip":
            ignore = shutil.ignore_patterns(".git")
            shutil.copytree(clone, copy, symlinks=True, ignore=ignore, dirs_exist_ok=True)
        used, start = processor_seconds(tab), time.perf_counter()
        if way == "github":
            driver.type_repository(tab, clone.name.replace("+", "/"))
        else:
            driver.drop(tab, Path(copy) if way == "zip" else clone.resolve())
        driver.wait_for_first_sight(tab)
        first = time.perf_counter() - start
        failure = driver.wait_for_outcome(tab)
    seconds = first, time.perf_counter() - start, processor_seconds(tab) - used
    compare = false_warnings if way == "zip" else differences
    return Measured(*seconds, len(github.paths), " ".join(failure.split()) or compare(tab, clone))


def differences(tab, clone):
    if not tab.is_visible("#save-json"):
        return " ".join(tab.inner_text(".summary .remarks").split())
    shown, native = driver.shown_report(tab), driver.native_report(clone)
    keys = [key for key in native if shown[key] != native[key]]
    notes = tab.locator("#next .caveat").all_inner_texts()
    return " ".join([f"Different: {', '.join(keys)}.", *notes]) if keys else ""


def false_warnings(tab, clone):
    """A copy without git has no totals to compare, but it must raise no warning of its own."""
    found = driver.native_report(clone)["findings"]
    native = {(f["rule"], f"{f['path']}:{f['line']}") for f in found if f["severity"] != "info"}
    parts = (tab.locator(f"article.problem > h3 > {part}") for part in (".note", ".path"))
    shown = set(zip(*(part.all_text_contents() for part in parts), strict=True))
    return ", ".join(map(" ".join, sorted(shown - native)))


def summarise(rows):
    titles = ("The report is shown", "The last step ends", "Chromium's processor time", "Requests")
    for title, values in zip(titles, zip(*rows, strict=True), strict=False):
        print(f"{title}: median {statistics.median(values):.1f}, most {max(values):.1f}.")
    same = sum(not row.difference for row in rows)
    print(f"In agreement with a native run without history: {same} of {len(rows)}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--way", choices=["github", "drop", "zip"], default="github")
    parser.add_argument("--only", default="", help="only the repositories whose name holds this")
    parser.add_argument("--source", default="https://github.com/{repo}", help="where to clone from")
    args = parser.parse_args()
    listed = (line.split() for file in LISTS for line in file.read_text("utf-8").splitlines()[1:])
    folder = args.clones.resolve()
    clones = [clone_of(*row, folder, args.source) for row in listed if args.only in row[0]]
    if not clones:
        parser.error(f"no listed repository's name holds {args.only}")
    with (
        tempfile.TemporaryDirectory() as out,
        serve_site(Path(out)) as site,
        MockGitHub(folder, site.url) as github,
        driver.chromium_tab(shutil.which("chromium")) as tab,
    ):
        build(Path(out), github.hosts)
        size, start = download_size(Path(out)), time.perf_counter()
        tab.goto(site.url)
        driver.wait_until_ready(tab)
        print(f"The download is {size / 1e6:.2f} MB. Ready in {time.perf_counter() - start:.1f} s.")
        rows = []
        for clone in clones:
            rows.append(measure(tab, github, clone, args.way))
            line = "{:6.1f} s {:6.1f} s {:6.1f} s {:5}  {name}  {}"
            print(line.format(*rows[-1], name=clone.name), flush=True)
    summarise(rows)
    return int(any(row.difference for row in rows))


if __name__ == "__main__":
    sys.exit(main())
