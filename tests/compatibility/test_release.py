"""What the release promised still holds. Additions are allowed; removals and renames are not."""

import argparse
import json
from datetime import date
from unittest import mock

import pytest
import yaml

from agentdiet.cli.main import main
from agentdiet.rules import RULES
from tests.compatibility.record import EVERY_CONFIG_KEY, RELEASE, build, key_paths
from tests.helpers import ROOT

INTERFACE = json.loads((RELEASE / "interface.json").read_text())


@pytest.fixture
def sample(repo, monkeypatch):
    monkeypatch.chdir(repo.root)
    return build(repo)


def identities(findings):
    return {(f["rule"], f["path"], f["fingerprint"]) for f in findings}


def stored(name):
    """Without the doubtful contradictions, which are now leads for `review`."""
    found = json.loads((RELEASE / name).read_text(encoding="utf-8"))["findings"]
    return [f for f in found if f["severity"] != "info" or "contradiction/" not in f["rule"]]


@pytest.mark.parametrize("command", INTERFACE["flags"])
def test_every_flag_is_still_parsed(command, monkeypatch):
    parse, parsed = argparse.ArgumentParser.parse_intermixed_args, []

    def parse_and_stop(parser, words):
        parsed.append(parse(parser, words))
        raise SystemExit(0)

    monkeypatch.setattr(argparse.ArgumentParser, "parse_intermixed_args", parse_and_stop)
    start = {"": [], "context": ["context", "codex"]}.get(command, [command])
    for flag, value in INTERFACE["flags"][command].items():
        choices = value.strip("{}").split(",") if value.startswith("{") else ["1"]
        for words in [[flag, choice] for choice in choices] if value else [[flag]]:
            parsed.clear()
            assert main([*start, *words]) == 0, words
            assert parsed or flag == "--version"


def test_rule_ids():
    assert set(INTERFACE["rules"]) <= RULES.keys()


@pytest.mark.parametrize("command", INTERFACE["keys"])
def test_json_keys(sample, capsys, monkeypatch, command):
    # A price has "from" only until that day.
    monkeypatch.setattr("agentdiet.cli.models.date", mock.Mock(today=lambda: date(2026, 12, 25)))
    main(command.split())
    assert set(INTERFACE["keys"][command]) <= key_paths(json.loads(capsys.readouterr().out))


def test_exit_codes(sample):
    assert {line: main(line.split()) for line in INTERFACE["exit_codes"]} == INTERFACE["exit_codes"]


def test_config_keys(sample):
    findings = sample.write({".agentdiet.toml": EVERY_CONFIG_KEY}).findings()
    severities = {finding["rule"]: finding["severity"] for finding in findings}
    assert severities["stale-reference/anchor"] == "info"
    assert "budget/max-tokens" in severities
    assert not {"stale-reference/link", "non-english/prose"} & severities.keys()


def test_fingerprints(sample):
    released = stored("report.json")
    assert len({finding["rule"].partition("/")[0] for finding in released}) >= 7
    assert identities(released) <= identities(sample.findings())


def test_a_saved_report_still_accepts_its_findings(sample):
    new = sample.findings("--baseline", RELEASE / "report.json")
    assert identities(new).isdisjoint(identities(stored("report.json")))


def test_the_config_and_baseline_from_init_still_accept_their_findings(sample):
    sample.commit({".agentdiet.toml": (RELEASE / "config.toml").read_bytes()})
    sample.commit({".agentdiet-baseline.json": (RELEASE / "baseline.json").read_bytes()})
    accepted = identities(stored("baseline.json"))
    assert accepted <= identities(sample.findings("--no-baseline"))
    assert accepted.isdisjoint(identities(sample.findings()))


def test_hook_id():
    hooks = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert ("agentdiet", "agentdiet hook") in [(hook["id"], hook["entry"]) for hook in hooks]


def test_action_inputs_and_outputs():
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    released = dict.fromkeys(("max-tokens", "max-increase", "args"), "")
    released |= dict.fromkeys(("sarif", "annotations", "comment"), "true")
    released |= {"working-directory": ".", "github-token": "${{ github.token }}"}
    assert released.items() <= {name: v["default"] for name, v in action["inputs"].items()}.items()
    assert {"tokens", "findings", "sarif-file"} <= action["outputs"].keys()
