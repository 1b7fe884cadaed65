"""What a file says about indentation, quotes, semicolons and line length."""

import itertools
import re
from typing import NamedTuple

from agentdiet.common import globs, paths
from agentdiet.documents.document import Document
from agentdiet.documents.sentences import words
from agentdiet.mentions import phrases
from agentdiet.mentions.phrases import Phrase
from agentdiet.mentions.qualifiers import Qualifier
from agentdiet.project import Project

INDENT, QUOTES, SEMICOLONS, WIDTH = "indentation", "quotes", "semicolons", "line length"
_STATEMENTS = (
    (INDENT, {"space", "spaces"}, r"(?<![\w.-])(?:([248]|two|four)[ -]spaces?|spaces)\b"),
    (INDENT, {"tab", "tabs"}, r"(tab)(?<!\wtab)s?\b(?![ -](?:width|size|stop))"),
    (QUOTES, {"single", "double"}, r"(single|double)[ -]quote[sd]?\b"),
    (SEMICOLONS, {"semicolon", "semicolons"}, r"semicolons?\b"),
    (
        WIDTH,
        {"length", "width"},
        r"(?:line|print)[ -]?(?:length|width)\b[a-z *:=(`]{0,24}(\d{2,3})\b",
    ),
    (WIDTH, {"line", "lines", "wrap"}, r"(\d(?<![\w.,/-]\d)\d\d?)\**[ -]?(?:char|col(?:umn)?s?\b)"),
)
# All that a rule about code in general says. Any other word may narrow it: "quotes in JSX".
_PLAIN = frozenset(words(
    "use uses using always prefer preferred only must should be is are we the a an all for of in "
    "with and not no never don't do avoid instead rather than over per each every level code files "
    "source style formatting format formatter consistent indent indented indentation space spaces "
    "tab tabs single double quote quotes quoted string strings literals semicolon semicolons end "
    "at statement statements omit required line lines length width max maximum limit char chars "
    "character characters column columns to under keep wrap exceed enforced by default two four"
))  # fmt: skip
_LANGUAGES = {
    "js": "javascript typescript js ts jsx tsx mjs cjs react vue svelte prettier eslint biome",
    "python": "python py pep pep8 ruff black", "go": "golang gofmt", "rust": "rust rs rustfmt",
    "ruby": "ruby rb rubocop", "php": "php psr", "kotlin": "kotlin kt", "csharp": "csharp cs razor",
    "shell": "shell bash sh powershell", "css": "css scss", "html": "html xml xaml",
    "yaml": "yaml yml frontmatter", "make": "makefile makefiles",
    "prose": "markdown md mdx docs documentation commit commits",
} | {name: name for name in words("java swift dart elixir lua cpp sql json toml")}  # fmt: skip
LANGUAGE_OF = {word: language for language, said in _LANGUAGES.items() for word in said.split()}


class Style(NamedTuple):
    setting: str
    value: str
    phrase: Phrase

    @property
    def words(self) -> str:
        if self.setting == WIDTH:
            return f"lines of {self.value} characters"
        return f"indentation with {self.value}" if self.setting == INDENT else self.value


def agree(one: str, other: str) -> bool:
    return one == other or ("spaces" in (one, other) and "tabs" not in (one, other))


def find(document: Document) -> list[Style]:
    """The statements that nothing in their clause narrows, but a language."""
    found = [
        Style(setting, value, phrase)
        for setting, value, span in document.remembered(_all)
        if (phrase := phrases.at(document, *span))
    ]
    # A sentence with two values gives each to something of its own.
    values: dict[tuple[str, str], set[str]] = {}
    for style in found:
        if style.value != "spaces":
            values.setdefault((style.setting, style.phrase.sentence), set()).add(style.value)
    single = (s for s in found if len(values.get((s.setting, s.phrase.sentence), ())) < 2)
    return sorted(single, key=lambda style: style.phrase.span)


def named_languages(phrase: Phrase) -> frozenset[str]:
    """The languages that the nearest text to name any is about."""
    for text in (phrase.sentence, *phrase.labels):
        plain = re.sub(r"\bGo\b|\.go\b", " golang", re.sub(r"[A-Z_]{4,30}\.md", "", text))
        said = words(plain.replace("C#", "csharp").replace("C++", "cpp"))
        if found := frozenset(LANGUAGE_OF[word] for word in said if word in LANGUAGE_OF):
            return found
    return frozenset()


def languages(project: Project, phrase: Phrase) -> frozenset[str]:
    """The languages that a statement is about, by its words or else by its file. Empty for any."""
    loads = project.readers[phrase.document.path]
    scoped = (glob for load in loads if load.spans for glob in load.scope.globs)
    said = [paths.suffix(one)[1:] for glob in scoped for one in globs.expand_braces(glob) or ()]
    said = ["golang" if w == "go" else w for w in said or words(paths.stem(phrase.document.path))]
    return named_languages(phrase) or frozenset(LANGUAGE_OF[w] for w in said if w in LANGUAGE_OF)


def _all(document: Document) -> list[tuple[str, str, tuple[int, int]]]:
    found = []
    for setting, needed, pattern in _STATEMENTS:
        matches = re.finditer(pattern, document.lowered) if document.vocabulary & needed else ()
        for match in itertools.islice(matches, phrases.MAX_MENTIONS):
            phrase = phrases.at(document, *(span := match.span(1 if setting == WIDTH else 0)))
            if phrase and (value := _value(setting, "".join(match.groups("")), phrase)):
                found.append((setting, value, span))
    return found


def _is_general(phrase: Phrase) -> bool:
    label = phrase.before.partition(":" if ":" in phrase.before else ",")[0]
    clause = f"{label} {phrase.before.rpartition(',')[2]} {re.split('[,(]', phrase.after)[0]}"
    return all(
        word in _PLAIN or word.isdigit() or LANGUAGE_OF.get(word, "prose") != "prose"
        for word in words(clause)
    )


def _value(setting: str, given: str, phrase: Phrase) -> str:
    if phrase.block.is_code or not _is_general(phrase):
        return ""
    if phrase.qualifiers & ~Qualifier.NEGATED or phrase.is_a_choice:
        return ""
    is_negated = bool(phrase.qualifiers) or words(phrase.before)[-1:] == ["over"]
    return _VALUES[setting](given, phrase, is_negated)


def _width(given: str, phrase: Phrase, is_negated: bool) -> str:
    """ "Do not exceed 100 characters a line" sets the limit all the same."""
    is_of_lines = {"line", "lines", "wrap", "width"}.intersection(words(phrase.sentence))
    return given if is_of_lines and 60 <= int(given) <= 200 else ""


def _quotes(given: str, phrase: Phrase, is_negated: bool) -> str:
    return "" if is_negated else f"{given} quotes"


def _semicolons(given: str, phrase: Phrase, is_negated: bool) -> str:
    if is_negated and "," in phrase.before and not phrase.opening:
        return ""  # in "no `any`, semicolons", the "no" may or may not reach this far
    omits = words(phrase.before)[-1:] == ["omit"] or words(phrase.after)[:1] in (["no"], ["never"])
    return "semicolons" if is_negated == omits else "no semicolons"


def _indentation(given: str, phrase: Phrase, is_negated: bool) -> str:
    said, last = words(phrase.sentence), words(phrase.before)[-1:]
    if given == "tab":
        is_of_code = "indent" in phrase.sentence.lower() or "spaces" in said or last == ["use"]
        return ("spaces" if is_negated else "tabs") if is_of_code else ""
    if is_negated or not (given or "tabs" in said or "indent" in phrase.sentence.lower()):
        return ""
    return f"{given.replace('two', '2').replace('four', '4')} spaces".lstrip()


_VALUES = {INDENT: _indentation, QUOTES: _quotes, SEMICOLONS: _semicolons, WIDTH: _width}
