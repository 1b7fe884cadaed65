"""Every rule. A module in a family's folder defines its rules, and has one line here.

Importing takes most of a short run, so a module is imported only when one of its rules is asked
for, and a check asks only for those whose `needs` the project meets.
"""

import importlib
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from agentdiet.project import Project
from agentdiet.rules import needs
from agentdiet.rules.rule import Rule


class RuleModule(NamedTuple):
    name: str
    rules: str  # their ids without the family, between spaces
    needs: Callable[[Project], object] = bool  # if this is false, they can find nothing


_MODULES = (
    RuleModule("budget.max_increase", "max-increase", needs.call_by_engine),
    RuleModule("budget.max_tokens", "max-tokens", needs.budget),
    RuleModule("contradiction.edited_copy", "edited-copy", needs.call_by_engine),
    RuleModule("contradiction.formatter", "formatter"),
    RuleModule("contradiction.library", "library"),
    RuleModule("contradiction.package_manager", "package-manager"),
    RuleModule("contradiction.quoted_value", "quoted-value"),
    RuleModule("contradiction.statements", "statements"),
    RuleModule("contradiction.version", "version"),
    RuleModule("duplicate.across_files", "across-files", needs.several_texts),
    RuleModule("duplicate.different_instructions", "different-instructions", needs.several_texts),
    RuleModule("duplicate.repeated_import", "import", needs.imported_file),
    RuleModule("duplicate.within_file", "within-file"),
    RuleModule("misconfigured.conflict_marker", "conflict-marker"),
    RuleModule("misconfigured.generated_output", "leftover-output outdated-output", needs.outputs),
    RuleModule("misconfigured.ignored_file", "ignored-file"),
    RuleModule(
        "misconfigured.loading",
        "front-matter hidden-file import-syntax scope settings skill symlink unreadable",
    ),
    RuleModule("misconfigured.unused_suppression", "unused-suppression", needs.call_by_engine),
    RuleModule("non_english.prose", "prose"),
    RuleModule("oversized_section.procedure", "procedure"),
    RuleModule("oversized_section.topic", "topic"),
    RuleModule("review.verdicts", "conflicts false incomplete repeats", needs.stored_review),
    RuleModule("scopable_section.folder", "folder"),
    RuleModule("size_limit.large_file", "large-file"),
    RuleModule("size_limit.loading", "cut description import-depth listing long-file"),
    RuleModule("size_limit.unchecked", "unchecked"),
    RuleModule("stale_reference.anchor", "anchor", needs.anchors),
    RuleModule("stale_reference.command", "command"),
    RuleModule("stale_reference.glob", "glob", needs.globs),
    RuleModule("stale_reference.imports", "import"),
    RuleModule("stale_reference.paths_and_links", "link path"),
    RuleModule("stale_reference.scripts_and_targets", "script target"),
    RuleModule("stale_reference.symbol", "symbol"),
    RuleModule("unsafe.credential", "credential"),
    RuleModule("unsafe.hidden_text", "hidden-text"),
)
_MODULE_OF = {
    f"{module.name.partition('.')[0].replace('_', '-')}/{name}": module
    for module in _MODULES
    for name in module.rules.split()
}


class _Rules(Mapping[str, Rule]):
    """By id. Looking at the ids imports nothing."""

    def __getitem__(self, rule: str) -> Rule:
        defined = vars(importlib.import_module(f"{__name__}.{_MODULE_OF[rule].name}")).values()
        return next(value for value in defined if isinstance(value, Rule) and value.id == rule)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(_MODULE_OF))

    def __len__(self) -> int:
        return len(_MODULE_OF)


RULES: Mapping[str, Rule] = _Rules()
SELECTORS = frozenset(name for rule in RULES for name in (rule, rule.partition("/")[0]))


def is_called_for(project: Project, rule: str) -> bool:
    return project.config.runs(rule) and bool(_MODULE_OF[rule].needs(project))
