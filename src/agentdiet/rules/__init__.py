"""Every rule. A module in a family's folder defines its rules, and has one line here."""

import importlib

from agentdiet.rules.rule import Rule

_MODULES = (
    "budget.max_increase",
    "budget.max_tokens",
    "contradiction.edited_copy",
    "contradiction.formatter",
    "contradiction.library",
    "contradiction.package_manager",
    "contradiction.quoted_value",
    "contradiction.statements",
    "contradiction.version",
    "duplicate.across_files",
    "duplicate.different_instructions",
    "duplicate.repeated_import",
    "duplicate.within_file",
    "misconfigured.conflict_marker",
    "misconfigured.generated_output",
    "misconfigured.ignored_file",
    "misconfigured.loading",
    "misconfigured.skill",
    "misconfigured.unused_suppression",
    "non_english.prose",
    "oversized_section.procedure",
    "oversized_section.topic",
    "review.verdicts",
    "scopable_section.folder",
    "size_limit.large_file",
    "size_limit.listing",
    "size_limit.loading",
    "size_limit.unchecked",
    "stale_reference.anchor",
    "stale_reference.command",
    "stale_reference.glob",
    "stale_reference.imports",
    "stale_reference.link",
    "stale_reference.path",
    "stale_reference.script",
    "stale_reference.symbol",
    "stale_reference.target",
    "unsafe.credential",
    "unsafe.hidden_text",
)
_RULES = [
    value
    for name in _MODULES
    for value in vars(importlib.import_module(f"{__name__}.{name}")).values()
    if isinstance(value, Rule)
]

RULES = {rule.id: rule for rule in sorted(_RULES, key=lambda rule: rule.id)}
SELECTORS = frozenset(name for rule in _RULES for name in (rule.id, rule.family))
