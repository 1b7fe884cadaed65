"""Every scenario, a module per topic."""

from tools.observe.scenarios import imports, listings, names, rules, settings, skills

SCENARIOS = [
    *names.scenarios(),
    *imports.scenarios(),
    *rules.scenarios(),
    *skills.scenarios(),
    *listings.scenarios(),
    *settings.scenarios(),
]
