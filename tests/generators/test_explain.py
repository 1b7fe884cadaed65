from agentdiet.output.explanation import file_page
from tests.helpers import project_of


def test_an_output_is_said_to_be_loaded_with_the_text_of_its_source():
    files = {
        ".ruler/ruler.toml": 'default_agents = ["codex"]\n',
        ".ruler/style.md": "Be brief.\n",
        "AGENTS.md": "<!-- Source: .ruler/style.md -->\n\nBe brief.\n",
    }
    loaded = file_page(project_of(files), "AGENTS.md").partition("Not loaded by")[0]
    assert "codex" in loaded
    assert "from .ruler/style.md" in loaded
