"""A repository's settings for agentdiet: `.agentdiet.toml`, or a table in `pyproject.toml`."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from agentdiet.agents.registry import AGENTS
from agentdiet.common import wording
from agentdiet.common.errors import BadFile
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.documents.data import dig
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import SEVERITIES, Place, Severity, selects

FILE = ".agentdiet.toml"
PYPROJECT = "pyproject.toml"
IGNORE_FILE = ".agentdietignore"
VERSION = 1
_KEYS = (
    "version", "agents", "languages", "budget", "thresholds", "rules", "per-path-ignores",
    "suppress",
)  # fmt: skip


class Suppression(NamedTuple):
    """Findings to leave out. An empty path or text stands for any."""

    place: Place  # where it is written
    rules: tuple[str, ...]
    path: str = ""
    text: str = ""
    lines: range | None = None


class Config(NamedTuple):
    path: str = ""  # the file that it came from, if any
    agents: tuple[str, ...] = ()
    languages: tuple[str, ...] = ()
    max_tokens: int | None = None
    max_increase: int | None = None
    agent_budgets: Mapping[str, int] = {}
    section_tokens: int = 600
    file_tokens: int = 3000
    severities: Mapping[str, Severity | None] = {}  # by rule or family; None is off
    path_ignores: tuple[tuple[IgnoreRules, tuple[str, ...]], ...] = ()
    suppressions: tuple[Suppression, ...] = ()
    ignored: IgnoreRules = IgnoreRules(())
    # The rest comes from the command line only.
    select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    english: Mapping[str, str] = {}  # an instruction file -> the text of its English version
    applies_replacements: bool = False  # a reader's, which only `fix --select review` approves

    def budget(self, agent: str) -> int | None:
        return self.agent_budgets.get(agent, self.max_tokens)

    def setting(self, rule: str) -> str | None:
        """The key of `severities` that applies to a rule: its id wins over its family."""
        return next((key for key in (rule, rule.partition("/")[0]) if key in self.severities), None)

    def runs(self, rule: str) -> bool:
        if any(selects(selector, rule) for selector in self.ignore):
            return False
        if self.select:
            return any(selects(selector, rule) for selector in self.select)
        key = self.setting(rule)
        return key is None or self.severities[key] is not None


def load(store: DocumentStore, selectors: Collection[str], given: Document | None = None) -> Config:
    """The config in a snapshot, or the one `given`. `selectors` are the rule ids and families."""
    ignored = store.snapshot.ignore_rules(IGNORE_FILE)
    document = given or store.get(FILE)
    if FILE in store.unreadable and not given:
        raise BadFile(FILE, 1, f"it {store.unreadable[FILE]}")
    if document is None:
        document = store.get(PYPROJECT)
        if document is None or not _has_our_table(document):
            return Config(ignored=ignored)
    return _ConfigReader(document, selectors).config()._replace(ignored=ignored)


def _has_our_table(pyproject: Document) -> bool:
    """TOML can spell a table in many ways, so only the parsed file can tell."""
    if not re.search(r"agentdiet|\\[uUx]", pyproject.content):
        return False
    if pyproject.malformed:
        return bool(re.search(r"""agentdiet["']?\s*(?:[.\]]|=\s*\{)""", pyproject.content))
    return dig(pyproject.settings, "tool", "agentdiet") is not None


def _path_rules(glob: str) -> IgnoreRules:
    """A leading "./" means the root, which an ignore file writes as "/"."""
    return IgnoreRules([glob[1:] if glob.startswith("./") else glob])


class _ConfigReader:
    def __init__(self, document: Document, selectors: Collection[str]) -> None:
        self.document = document
        self.selectors = selectors
        self.in_pyproject = document.path.endswith(PYPROJECT)

    def config(self) -> Config:
        if error := self.document.malformed:
            raise BadFile(
                self.document.path, self.document.text.position(error.offset)[0], error.cause
            )
        settings = self.document.settings
        top = dig(settings, "tool", "agentdiet") if self.in_pyproject else settings
        if (version := dig(top, "version")) not in (None, VERSION):
            cause = f"version must be the number {VERSION}, without quotes, not {version!r}"
            if type(version) is int and version > VERSION:
                cause = f"version {version} is not known; upgrade agentdiet, which reads {VERSION}"
            raise self.error(cause, "version")
        top = self.table(top, _KEYS)
        budget = self.table(top.get("budget"), ("max-tokens", "max-increase", "agents"), "budget")
        limits = self.table(top.get("thresholds"), ("section-tokens", "file-tokens"), "thresholds")
        per_agent = self.table(budget.get("agents"), AGENTS, "budget", "agents", what="agent")
        numbers: dict[str, Any] = {
            key.replace("-", "_"): self.number(value, key)
            for key, value in (budget | limits).items()
            if key != "agents"
        }
        return Config(
            path=self.document.path,
            agents=self.names(top.get("agents"), AGENTS, "agent", "agents"),
            languages=self.names(top.get("languages"), None, "language", "languages"),
            agent_budgets={key: self.number(value, key) for key, value in per_agent.items()},
            severities=self.severities(top.get("rules")),
            path_ignores=tuple(
                (_path_rules(glob), self.names(rules, self.selectors, "rule", glob))
                for glob, rules in self.table(
                    top.get("per-path-ignores"), None, "per-path-ignores"
                ).items()
            ),
            suppressions=self.suppressions(top.get("suppress", [])),
            **numbers,
        )

    def severities(self, value: Any) -> dict[str, Severity | None]:
        levels = {**SEVERITIES, "off": None}
        table = self.table(value, self.selectors, "rules", what="rule")
        for rule, level in table.items():
            if not isinstance(level, str) or level not in levels:
                raise self.error(wording.unknown("severity", str(level), levels), "rules", rule)
        return {rule: levels[level] for rule, level in table.items()}

    def suppressions(self, entries: Any) -> tuple[Suppression, ...]:
        if not isinstance(entries, list):
            raise self.error("write each suppression as a [[suppress]] table", "suppress")
        found = []
        for count, entry in enumerate(entries, 1):
            where = ("suppress]]",) * count
            entry = self.table(entry, ("rule", "path", "text", "reason"), *where)
            if "rule" not in entry or not all(isinstance(v, str) for v in entry.values()):
                raise self.error("a suppression needs a rule, and takes only strings", *where)
            rules = self.names(entry["rule"], self.selectors, "rule", *where)
            path = entry.get("path", "").removeprefix("./")
            line = self.place(*where).line
            place = self.document.place(self.document.text.line_span(line))
            found.append(Suppression(place, rules, path, entry.get("text", "")))
        return tuple(found)

    def table(
        self, value: Any, keys: Collection[str] | None, *where: str, what: str = "key"
    ) -> dict[str, Any]:
        if value is None:
            return {}
        if not isinstance(value, dict):
            raise self.error(f"{'.'.join(where[:2]) or 'agentdiet'} must be a table", *where)
        for key in value:
            if keys is not None and key not in keys:
                raise self.error(wording.unknown(what, key, keys), *where, key)
        return value

    def names(
        self, value: Any, choices: Collection[str] | None, what: str, *where: str
    ) -> tuple[str, ...]:
        names = [] if value is None else value if isinstance(value, list) else [value]
        for name in names:
            if not isinstance(name, str):
                raise self.error(f"each {what} must be a string, not {name!r}", *where)
            if choices is not None and name not in choices:
                raise self.error(wording.unknown(what, name, choices), *where, name)
        return tuple(dict.fromkeys(names))

    def number(self, value: Any, key: str) -> int:
        if type(value) is not int or value < 0:
            raise self.error(f"{key} must be a whole number of tokens, not {value!r}", key)
        return value

    def place(self, *words: str) -> Place:
        start = ("agentdiet",) if self.in_pyproject else ()
        span = self.document.span_of(*start, *words) or self.document.span_of(*start, *words[-1:])
        return self.document.place(span)

    def error(self, cause: str, *words: str) -> BadFile:
        return BadFile(self.document.path, self.place(*words).line, cause)
