"""The record covers the scenarios, and the tool that updates it reports what changed."""

import shutil
from pathlib import Path

import pytest

from agentdiet.agents import registry
from agentdiet.documents.data import parse_yaml
from tests.helpers import ROOT
from tools.observe.__main__ import main
from tools.observe.agents import AGENTS
from tools.observe.record import RECORD_PATH, Record
from tools.observe.sandbox import Sandbox
from tools.observe.scenario import PARTLY_OBSERVED, Result, Scenario, write_files
from tools.observe.scenarios import SCENARIOS

RECORD = Record.load()
AGENTS_ONLY = next(scenario for scenario in SCENARIOS if scenario.name == "agents-only")


def test_every_scenario_is_recorded_for_its_agents() -> None:
    assert len({scenario.name for scenario in SCENARIOS}) == len(SCENARIOS)
    for scenario in SCENARIOS:
        lacking = set(filter(scenario.applies_to, AGENTS)) - set(RECORD.of(scenario))
        assert not lacking, scenario.name


def test_an_agent_is_called_observed_only_with_its_recorded_version() -> None:
    claimed = {agent.id: agent.checked for agent in registry.AGENTS.values() if agent.observed}
    whole = RECORD.releases.keys() - PARTLY_OBSERVED
    assert claimed == {agent: RECORD.releases[agent].version for agent in whole}


def test_the_scheduled_workflow_observes_every_agent() -> None:
    workflow = ROOT / ".github/workflows/observe.yml"
    job = parse_yaml(workflow.read_text("utf-8"))["jobs"]["observe"]
    assert job["strategy"]["matrix"]["agent"] == sorted(AGENTS)


def test_saving_changes_nothing(tmp_path: Path) -> None:
    RECORD.save(SCENARIOS, tmp_path / "copy.json")
    assert (tmp_path / "copy.json").read_text("utf-8") == RECORD_PATH.read_text("utf-8")


def test_an_edited_scenario_loses_its_runs() -> None:
    assert not RECORD.of(Scenario(AGENTS_ONLY.name, {"AGENTS.md": "Other text.\n"}))


@pytest.mark.parametrize(
    ("version", "sent", "scenario", "status", "recorded"),
    [
        pytest.param(None, Result({"CANARY_AGENTS_BODY": 1}), True, 0, True, id="same"),
        pytest.param(None, Result({}), True, 1, True, id="changed"),
        pytest.param("99.0", Result({}), False, 1, True, id="new-release"),
        pytest.param("99.0", Result({}), True, 1, False, id="part-of-new-release"),
        pytest.param("99.0", None, False, 2, False, id="never-starts"),
    ],
)
def test_checking_a_release(
    version: str | None,
    sent: Result | None,
    scenario: bool,
    status: int,
    recorded: bool,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    codex, version = AGENTS["codex"], version or RECORD.releases["codex"].version
    manifest = f"node_modules/{codex.package}/package.json"
    write_files(tmp_path, {codex.program: "", manifest: f'{{"version": "{version}"}}'})
    path = Path(shutil.copy(RECORD_PATH, tmp_path))
    monkeypatch.setattr(Sandbox, "observe", lambda *_: sent)

    only = ["--scenario", AGENTS_ONLY.name] if scenario else []
    assert main([str(tmp_path), "--record", str(path), *only]) == status

    after = Record.load(path)
    if recorded:
        assert (after.releases["codex"].version, after.of(AGENTS_ONLY)["codex"]) == (version, sent)
    else:
        assert after == RECORD
