"""Every rule. A rule is one module in its family's folder and one line here."""

import importlib

from agentdiet.rules.rule import Rule

_MODULES = (
    "budget.max_increase",
    "budget.max_tokens",
    "contradiction.formatter",
    "contradiction.library",
    "contradiction.package_manager",
    "contradiction.quoted_value",
    "contradiction.statements",
    "contradiction.version",
    "duplicate.across_files",
    "duplicate.repeated_import",
    "duplicate.within_file",
    "misconfigured.front_matter",
    "misconfigured.hidden_file",
    "misconfigured.ignored_file",
    "misconfigured.import_syntax",
    "misconfigured.scope",
    "misconfigured.settings",
    "misconfigured.skill",
    "misconfigured.symlink",
    "misconfigured.unreadable",
    "misconfigured.unused_suppression",
    "non_english.prose",
    "oversized_section.procedure",
    "oversized_section.topic",
    "scopable_section.folder",
    "size_limit.cut",
    "size_limit.description",
    "size_limit.import_depth",
    "size_limit.large_file",
    "size_limit.listing",
    "size_limit.long_file",
    "size_limit.unchecked",
    "stale_reference.anchor",
    "stale_reference.glob",
    "stale_reference.imports",
    "stale_reference.link",
    "stale_reference.path",
    "stale_reference.script",
    "stale_reference.target",
    "unsafe.credential",
    "unsafe.hidden_text",
)
_RULES: list[Rule] = [importlib.import_module(f"{__name__}.{name}").RULE for name in _MODULES]

RULES = {rule.id: rule for rule in _RULES}
SELECTORS = frozenset(name for rule in _RULES for name in (rule.id, rule.family))
