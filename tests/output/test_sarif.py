import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

from agentdiet.engine.check import check
from agentdiet.findings import Place, Related
from agentdiet.output.findings import sarif
from agentdiet.output.findings.line_hash import line_hashes
from tests.fixtures.repositories import KEY
from tests.helpers import project_of

SCHEMA = json.loads((Path(__file__).parent / "sarif-schema-2.1.0.json").read_text())
LINKS = {"AGENTS.md": "".join(f"See [it](gone{number}.md).\n\n" for number in range(40))}


def run_of(repo, *flags):
    done = repo.run("check", "--format", "sarif", *flags)
    assert done.returncode in (0, 1), done.stderr
    assert KEY not in done.stdout
    log = json.loads(done.stdout)
    jsonschema.Draft4Validator(SCHEMA).validate(log)
    (run,) = log["runs"]
    return run


def of_rule(run, rule):
    return next(result for result in run["results"] if result["ruleId"] == rule)


def where(result):
    (location,) = result["locations"]
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]


def test_it_has_all_that_github_requires(faulty):
    run = run_of(faulty, "--info")
    rules = run["tool"]["driver"]["rules"]
    for rule in rules:
        assert 0 < len(rule["shortDescription"]["text"]) <= 1024
        assert 0 < len(rule["fullDescription"]["text"]) <= 1024
        assert rule["help"]["text"]
        assert rule["help"]["markdown"].startswith(f"## {rule['id']}")
        assert rule["properties"]["precision"] in ("very-high", "high", "medium")
        is_unsafe = rule["id"].startswith("unsafe/")
        assert ("security" in rule["properties"]["tags"]) == is_unsafe
        assert isinstance(rule["properties"].get("security-severity"), str) == is_unsafe
    assert {result["level"] for result in run["results"]} == {"error", "warning", "note"}
    for result in run["results"]:
        uri, region = where(result)
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert re.fullmatch(r"[\w./%~-]+", uri, re.ASCII)
        assert (faulty.root / unquote(uri)).parent.is_dir()
        assert uri != "CLAUDE.md"  # GitHub shows nothing on a symlink
        assert region["startLine"] == region["endLine"] >= 1
        assert region["endColumn"] >= region["startColumn"] >= 1
        assert re.fullmatch(
            r"[0-9a-f]+:\d+", result["partialFingerprints"]["primaryLocationLineHash"]
        )
        for related in result.get("relatedLocations", []):
            assert f"]({related['id']})" in result["message"]["text"]
    assert any("relatedLocations" in result for result in run["results"])


def test_a_region_and_its_fix_count_utf16_units(faulty):
    result = of_rule(run_of(faulty), "stale-reference/path")
    region = {"startLine": 3, "startColumn": 14, "endLine": 3, "endColumn": 25}
    assert where(result) == ("AGENTS.md", region)
    (change,) = result["fixes"][0]["artifactChanges"]
    inserted = {"text": "src/start.py"}
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": inserted}]


def test_only_a_proven_fix_is_offered():
    result = check(project_of({"AGENTS.md": "Be brief.\U000e0068\U000e0069\U000e0021\n"}))
    (found,) = result.findings
    assert "fixes" not in sarif.render(result, [found], {}).partition('"results"')[2]
    assert sarif.can_hold_fix(found)
    assert not sarif.can_hold_fix(found._replace(fix=found.fix._replace(renames=(("a", "b"),))))


def test_what_is_left_out(faulty):
    assert "note" not in {result["level"] for result in run_of(faulty)["results"]}
    faulty.write({".agentdiet.toml": '[[suppress]]\nrule = "stale-reference"\n'})
    assert not any(r["ruleId"].startswith("stale") for r in run_of(faulty, "--info")["results"])
    faulty.run("baseline")
    assert run_of(faulty)["results"] == []
    assert run_of(faulty, "--no-baseline")["results"]


def test_a_path_prefix(faulty):
    run = run_of(faulty, "--path-prefix", "./sub dir/")
    assert all(where(result)[0].startswith("sub%20dir/") for result in run["results"])
    assert faulty.run("check", "--path-prefix", "../up").returncode == 2


def test_a_message_holds_no_placeholder_link_or_escape_from_the_repository(hostile):
    texts = [result["message"]["text"] for result in run_of(hostile, "--info")["results"]]
    assert any("@octocat" in text for text in texts)
    for text in texts:
        bare = re.sub(r"\\.|\{\{|\}\}", "", text)
        assert not re.search(r"[{}\x1b]|\]\((?!\d+\))", bare), text


def test_githubs_limits(monkeypatch):
    result = check(project_of(LINKS))

    def run(findings):
        return json.loads(sarif.render(result, findings, {}))["runs"][0]

    crowded = result.findings[0]._replace(related=(Related(Place("AGENTS.md"), "here"),) * 2000)
    assert len(run([crowded])["results"][0]["relatedLocations"]) == 10
    monkeypatch.setattr(sarif, "MAX_RESULTS", 30)
    cut = run(result.findings)
    assert len(cut["results"]) == 30
    (note,) = cut["invocations"][0]["toolExecutionNotifications"]
    assert "10 lesser findings" in note["message"]["text"]
    monkeypatch.setattr(sarif, "MAX_GZIPPED_BYTES", 100)
    assert run(result.findings)["results"] == []


def test_line_hashes_are_githubs():
    assert line_hashes(b"a\n", {1}) == {1: "243cbaa4685aab12:1"}
    assert line_hashes(b" \ta \r\n", {1}) == line_hashes(b"a\r", {1}) == {1: "243cbaa4685aab12:1"}
    repeated = line_hashes(b"same line\n" * 40, {1, 3, 40})
    assert repeated[3] == repeated[1].replace(":1", ":3")
    assert repeated[40].endswith(":1")
    halves = (0xD83D * 37**99 + 0xDE00 * 37**98 + 0xFFFF * 37**97) % 2**64
    assert line_hashes("😀".encode(), {1}) == {1: f"{halves:x}:1"}


def test_microsofts_multitool_reports_nothing(faulty, tmp_path, missing):
    if not shutil.which("sarif-multitool"):
        missing("sarif-multitool is not installed")
    logs = []
    for name, flags in (("all", ["--info"]), ("none", ["--select", "budget"])):
        logs.append(tmp_path / f"{name}.sarif")
        run = run_of(faulty, *flags)
        # Known only when agentdiet is installed from a web address.
        run["tool"]["driver"].setdefault("informationUri", "https://example.com/agentdiet")
        logs[-1].write_text(
            json.dumps({"$schema": sarif.SCHEMA, "version": "2.1.0", "runs": [run]})
        )
    del run["tool"]["driver"]["rules"][0]["help"]
    logs.append(tmp_path / "control.sarif")
    logs[-1].write_text(json.dumps({"$schema": sarif.SCHEMA, "version": "2.1.0", "runs": [run]}))
    report = tmp_path / "report.out"
    command = ["sarif-multitool", "validate", *logs, "--rule-kind", "Sarif;Gh", "-o", report]
    subprocess.run(command, check=True, capture_output=True)  # it exits 0 whatever it finds
    results = json.loads(report.read_text("utf-8-sig"))["runs"][0]["results"]
    assert [(where(r)[0].rpartition("/")[2], r["ruleId"]) for r in results] == [
        ("control.sarif", "GH2012")
    ]


@pytest.mark.parametrize("flags", [[], ["--fail-on", "never"]])
def test_it_is_written_in_full_whatever_the_status(faulty, tmp_path, flags):
    done = faulty.run("check", "--format", "sarif", "--out", tmp_path / "out.sarif", *flags)
    assert done.returncode == (0 if flags else 1)
    assert json.loads((tmp_path / "out.sarif").read_text())["runs"][0] == run_of(faulty)
