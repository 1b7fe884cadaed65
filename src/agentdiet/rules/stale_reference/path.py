from collections.abc import Iterator

from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import missing, settings_scripts
from agentdiet.rules.verdicts import Observation

WHAT = """
Reads paths in code spans, prose, commands, folder diagrams and the imports of samples, and resolves
each as a reader would: from the file, the root, the skill, a `cd`, a folder that the text names, a
`tsconfig` alias, or as the end of a real path. It also reads the scripts that agents' hooks and MCP
configs run.

A path that history shows going is a warning, whatever the words around it. So is one in the wrong
letter case. One that was never there is a warning if it is one slip from a real path or is named
among real ones, unless the words beside it make it an example, optional or still to be created.
Without history, fewer can be proven.
"""
WHY = """
An agent that is sent to a file that has moved wastes turns looking for it, or makes a new one.
"""
EXAMPLE = Example(
    {"AGENTS.md": "Start in `src/main.py`.\n", "app/main.py": "print()\n"},
    corrected={"AGENTS.md": "Start in `app/main.py`.\n"},
    earlier={"src/main.py": "print()\n", "app/main.py": None},
)


def observe(project: Project) -> Iterator[Observation]:
    yield from missing.observe(project, links=False)
    yield from settings_scripts.observe(project)


RULE = by_table(
    "stale-reference/path",
    "The text names a file or folder that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
    "Follows a rename that git proves, or corrects the letter case.",
)
