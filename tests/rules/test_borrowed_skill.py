import pytest

from tests.helpers import findings_in


@pytest.mark.parametrize(("folder", "severity"), [(".claude", "info"), (".cursor", "error")])
def test_a_skill_matters_most_to_the_agent_whose_folder_holds_it(folder, severity):
    files = {f"{folder}/skills/ship/SKILL.md": "# Ship\n\nTag the release.\n"}
    [found] = findings_in(files, "misconfigured/skill", agents=("claude-code", "cursor"))
    assert found.severity.label == severity
