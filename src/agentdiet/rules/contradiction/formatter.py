import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Finding, Severity
from agentdiet.project import Project
from agentdiet.rules.contradiction import cues, disputes, manifests, reach, styles
from agentdiet.rules.contradiction.disputes import Dispute
from agentdiet.rules.contradiction.manifests import Fact
from agentdiet.rules.contradiction.styles import INDENT, QUOTES, SEMICOLONS, WIDTH, Style
from agentdiet.rules.rule import Rule

DOC = """
When the instructions ask for one style and the formatter enforces another, the agent writes code
that fails the check, or fights the formatter over it. This rule compares what is said about
indentation, quotes, semicolons and line length with what is set for Prettier, Biome, Ruff, Black
or rustfmt, or failing those in `.editorconfig`.

Only settings that are written out count, and only for the language that the statement is about. A
statement that any config in its reach bears out is left alone, and so is one for a special case,
such as quotes in JSX. One that names no language is `info` in a repository of several.
"""
FIRES = (
    {"AGENTS.md": "Use double quotes.\n", ".prettierrc": '{"singleQuote": true}\n'},
    {
        "AGENTS.md": "- Line length: 88\n",
        "pyproject.toml": "[tool.ruff]\nline-length = 100\n",
    },
    {"AGENTS.md": "Indent with tabs.\n", ".editorconfig": "[*]\nindent_style = space\n"},
)
QUIET = (
    {"AGENTS.md": "Use double quotes in Python.\n", ".prettierrc": '{"singleQuote": true}\n'},
    {"AGENTS.md": "Use double quotes for attributes.\n", ".prettierrc": '{"singleQuote": true}\n'},
)
_FILES = {
    "js": (".prettierrc*", "prettier.config*", "biome.json", "biome.jsonc", ".oxfmtrc*"),
    "python": ("ruff.toml", ".ruff.toml", "pyproject.toml"),
    "rust": ("rustfmt.toml", ".rustfmt.toml"),
    "": (".editorconfig",),
}
_KEYS = {
    INDENT: "useTabs|tabWidth|indentStyle|indentWidth|indent[-_](?:style|width|size)|hard_tabs"
    "|tab_spaces",
    QUOTES: "singleQuote|quoteStyle|quote-style",
    SEMICOLONS: "semi|semicolons",
    WIDTH: "printWidth|lineWidth|line[-_]length|max_width|max_line_length",
}
_MEANINGS = {
    INDENT: {"true": "tabs", "tab": "tabs", "false": "spaces", "space": "spaces"},
    QUOTES: {
        "true": "single quotes", "single": "single quotes",
        "false": "double quotes", "double": "double quotes",
    },
    SEMICOLONS: {
        "true": "semicolons", "always": "semicolons",
        "false": "no semicolons", "asneeded": "no semicolons",
    },
    WIDTH: {},
}  # fmt: skip


class Choice(NamedTuple):
    fact: Fact
    value: str
    language: str  # empty for all


def check(project: Project) -> Iterator[Finding]:
    return disputes.findings(project, project.derived(gainsaid))


def gainsaid(project: Project) -> list[Dispute]:
    stated = (s for document in reach.documents(project) for s in document.derived(styles.find))
    return [found for s in stated if s.is_general and (found := _judge(project, s))]


def _judge(project: Project, style: Style) -> Dispute | None:
    languages = reach.languages(project, style.context)
    choices: list[Choice] = []
    for language, names in _FILES.items():
        if language and languages and language not in languages:
            continue
        if not language and languages and choices:
            break
        files = manifests.by_folder(project, names)
        places = reach.places(project, style.context, files)
        for folder in [*places.around, *places.below[:40]] if places else ():
            for document in manifests.read(project, files[folder]):
                choices += _choices(document, style.setting, language, languages)
    if not choices or any(styles.agree(choice.value, style.value) for choice in choices):
        return None
    fact, _, language = choices[0]
    written = " ".join(fact.document.text.line(fact.document.place(fact.span).line).split())
    is_covered = bool(languages) or not language or _ecosystems(project) <= {language}
    return Dispute(
        style.context,
        style.words,
        f"This asks for {style.words}, but {fact.path} sets {_setting(written, fact.value)}.",
        "Remove the statement, since the formatter settles it, or make the two agree.",
        (fact.related("the formatter's setting"),),
        is_covered and "overrides" not in fact.document.content,
    )


def _choices(
    document: Document, setting: str, language: str, about: frozenset[str]
) -> list[Choice]:
    pattern = rf"""(?<![\w-])(?:{_KEYS[setting]})["']?\s*[:=]\s*["']?(\w+)"""
    found = []
    for fact in manifests.search(document, pattern):
        value = _MEANINGS[setting].get(fact.value.lower())
        if fact.value.isdigit():
            value = f"{fact.value} spaces" if setting == INDENT else fact.value
        if value and (language or _covers(fact, about)):
            found.append(Choice(fact, value, language))
    values = {choice.value for choice in found}
    if "tabs" in values and "spaces" not in values:  # a width is then only that of a tab
        return [choice for choice in found if choice.value == "tabs"]
    is_biome = paths.name(document.path).startswith("biome")
    if is_biome and setting == INDENT and "spaces" not in values:  # its default is tabs
        return []
    sized = values - {"spaces", "tabs"}
    return [choice for choice in found if choice.value != "spaces" or not sized]


def _covers(fact: Fact, about: frozenset[str]) -> bool:
    """Whether the section of .editorconfig that holds a setting is for these languages."""
    above = fact.document.content[: fact.span.start if fact.span else 0]
    section = f"\n{above}".rpartition("\n[")[2].partition("\n")[0]
    named = {cues.TOPIC_OF.get("golang" if w == "go" else w) for w in cues.words(section)}
    return not about or not named or bool(named & about)


def _ecosystems(project: Project) -> set[str]:
    kinds = manifests.BY_ECOSYSTEM.items()
    return {kind for kind, names in kinds if manifests.by_folder(project, names)}


def _setting(line: str, value: str) -> str:
    key = re.search(rf"""([\w-]+)["']?\s*[:=]\s*["']?{value}\b""", line[:2000])
    return f"{key[1]} to {value}" if key else value


RULE = Rule(
    "contradiction/formatter",
    Severity.WARNING,
    "The instructions ask for a style that the formatter's config overrules.",
    DOC,
    check,
    FIRES,
    QUIET,
)
