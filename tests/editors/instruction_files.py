"""Paths that a plugin must hand to the server."""

from agentdiet.rules import RULES
from tests.helpers import project_of


def of_the_rules_examples():
    """Each file that an agent reads by its own name or place, in any rule's examples."""
    found = set()
    for rule in RULES.values():
        for example in (*rule.fires, *rule.quiet):
            project = project_of(example)
            for path, loads in project.readers.items():
                found.update(load.name for load in loads if not load.via and path in example)
    return sorted(found)
