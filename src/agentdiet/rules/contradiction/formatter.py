import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.sentences import words
from agentdiet.findings import Related
from agentdiet.manifests.model import settings_in
from agentdiet.mentions import styles
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.styles import INDENT, QUOTES, SEMICOLONS, WIDTH, Style
from agentdiet.project import Project
from agentdiet.rules.contradiction import applicability, conflicts
from agentdiet.rules.contradiction.conflicts import Conflict
from agentdiet.rules.rule import Example
from agentdiet.rules.verdicts import Signals

WHAT = """
Compares what the instructions say about indentation, quotes, semicolons and line length with what
is set for Prettier, Biome, Ruff, Black or rustfmt, or failing those in `.editorconfig`.

Only settings that are written out count, and only for the language that the statement is about. A
statement that any config in its reach bears out is left alone, and so is one for a special case,
such as quotes in JSX, or in a skill or command. One that names no language is only a lead in a
repository of several.
"""
WHY = "The agent writes code that fails the format check, or fights the formatter over it."
EXAMPLE = Example(
    {"AGENTS.md": "Use double quotes.\n", ".prettierrc": '{"singleQuote": true}\n'},
    corrected={"AGENTS.md": "Use single quotes.\n"},
)
MAX_CONFIGS = 40
_SUFFIXES = ("", ".json", ".yml", ".yaml", ".toml", ".js", ".cjs", ".mjs", ".ts")
_PRETTIER = [name + suffix for name in (".prettierrc", "prettier.config") for suffix in _SUFFIXES]
_FILES = {
    "js": (*_PRETTIER, "biome.json", "biome.jsonc", ".oxfmtrc.json"),
    "python": ("ruff.toml", ".ruff.toml", "pyproject.toml"),
    "rust": ("rustfmt.toml", ".rustfmt.toml"),
    "": (".editorconfig",),
}
_KEYS = {
    INDENT: "useTabs|tabWidth|indent[-_]?(?:style|width|size)|hard_tabs|tab_spaces",
    QUOTES: "singleQuote|quote-?style",
    SEMICOLONS: "semi|semicolons",
    WIDTH: "printWidth|lineWidth|max_width|(?:max[-_])?line[-_]length",
}
# What a setting means if it is on, what it means if it is off, and the words for each.
_MEANINGS = {INDENT: ("tabs", "spaces"), QUOTES: ("single quotes", "double quotes")}
_ON, _OFF = ("true", "tab", "single", "always"), ("false", "space", "double", "asneeded")


class Choice(NamedTuple):
    file: Document
    key: str
    written: str
    value: str
    governs: bool  # it holds for all that the statement is about


def overruled(project: Project) -> list[Conflict]:
    stated = (
        s for file in applicability.standing_documents(project) for s in file.cached(styles.find)
    )
    return [found for style in stated if (found := _judge(project, style))]


def _configured(project: Project, style: Style, about: frozenset[str]) -> list[tuple[Choice, str]]:
    """What the formatters' configs around a statement choose, each with its language."""
    choices: list[tuple[Choice, str]] = []
    for language, names in _FILES.items():
        if not about or (language in about if language else not choices):
            choices += [
                (choice._replace(governs=choice.governs and governs), language)
                for file, governs in _configs(project, style.phrase, names)
                for choice in _choices(file, style.setting, about)
            ]
    return choices


def _configs(
    project: Project, phrase: Phrase, names: Iterable[str]
) -> Iterator[tuple[Document, bool]]:
    """Each in a statement's reach, and whether it holds for all of that."""
    held = applicability.by_folder(project, names)
    scope = applicability.folders(project, phrase.document, phrase.block, held)
    is_alone = sum(map(len, held.values())) == 1
    for folder in [*scope.around, *scope.below[:MAX_CONFIGS]]:
        for file in filter(None, map(project.store.get, held[folder])):
            yield file, is_alone or folder in scope.around


def _judge(project: Project, style: Style) -> Conflict | None:
    about = styles.languages(project, style.phrase)
    choices = _configured(project, style, about)
    governing = [(choice, language) for choice, language in choices if choice.governs]
    if not governing or any(styles.agree(choice.value, style.value) for choice, _ in choices):
        return None
    (file, key, written, _, _), language = governing[0]
    present = about or manifests.ecosystems(project)
    # A language's own formatter may pass over .editorconfig.
    covered = {language} if language else {"js", "csharp"}
    is_covered = bool(about and language) or present <= covered
    is_overridden = 0 <= file.content.find("overrides") < file.content.find(key)
    return Conflict(
        style.phrase,
        Signals(refuted=True, uncertain=is_overridden or not is_covered),
        style.words,
        f"This asks for {style.words}, but {file.path} sets {key} to {written}.",
        "Remove the statement, since the formatter settles it, or make the two agree.",
        (Related(file.place(file.span_of(key, written)), "the formatter's setting"),),
    )


def _choices(file: Document, setting: str, about: frozenset[str]) -> list[Choice]:
    found = [
        Choice(file, key, written, value, not section or bool(about))
        for key, written, section in file.cached(_settings)
        if re.fullmatch(_KEYS[setting], key, re.I)
        and not (section and about and not section & about)
        if (value := _meaning(setting, written))
    ]
    return _without_idle_width(found, "biome" in file.path) if setting == INDENT else found


def _meaning(setting: str, written: str) -> str:
    if written.isdigit():
        return f"{written} spaces" if setting == INDENT else written
    on, off = _MEANINGS.get(setting, ("semicolons", "no semicolons"))
    return on if written.lower() in _ON else off if written.lower() in _OFF else ""


def _without_idle_width(found: list[Choice], defaults_to_tabs: bool) -> list[Choice]:
    """Where a config indents with tabs, a width is only that of a tab."""
    values = {choice.value for choice in found}
    if "spaces" not in values and ("tabs" in values or defaults_to_tabs):
        return [choice for choice in found if choice.value == "tabs"]
    return [c for c in found if c.value != "spaces" or values <= {"spaces", "tabs"}]


def _settings(file: Document) -> list[tuple[str, str, set[str]]]:
    """Each key and value, with the languages of its section in .editorconfig."""
    if paths.suffix(file.path) in (".json", ".jsonc", ".toml", ".yml", ".yaml"):
        return [(key, value, set()) for key, value in settings_in(file.settings)]
    # The others are scripts, INI files, or JSON or YAML with no suffix to say which.
    found, section = [], set[str]()
    pattern = r"""(?m)^\[(.*)\]|(?:#|//).*|(?<!\w)(\w++)["']? *[:=] *["']?(\w+)"""
    for header, key, value in re.findall(pattern, file.content):
        if header:
            section = {styles.LANGUAGE_OF.get(word, word) for word in words(header)}
        elif key:
            found.append((key, value, section))
    return found


RULE = conflicts.rule(
    "contradiction/formatter",
    "The instructions ask for a style that the formatter's config overrules.",
    WHAT,
    WHY,
    EXAMPLE,
    lambda project: project.cached(overruled),
)
