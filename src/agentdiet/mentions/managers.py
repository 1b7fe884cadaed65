"""The package managers that a file tells the reader to use."""

import enum
import re
from typing import NamedTuple

from agentdiet.documents.document import Document
from agentdiet.documents.sentences import words
from agentdiet.manifests.names import MANAGERS
from agentdiet.mentions import phrases
from agentdiet.mentions.phrases import Phrase

_COMMANDS = {"mvn": "maven", "mvnw": "maven", "gradlew": "gradle"} | {m: m for m in MANAGERS}
_INSTALLS = words("install i ci add sync remove uninstall lock")
_RUNS = words("run test start dev build lint typecheck format check clean verify package shell")
_GLOBAL = {"-g", "--global", "--location=global", "--no-save", "--dry-run"}
_ROLE = r"(?:package|dependency) manage(?:r|ment)|build tool"
_CHOSEN = (
    rf"(?:(?:{_ROLE})\W*(?:is )?|\b(?:uses?|prefer|(?:dependencies|packages|managed) with) )\W*$"
)
# "Use npm packages" and "use Bun for the sidecar" choose no manager.
_FOR_ALL = (
    r"[*`']*(?:$|\s*[^\w\s*`']| (?:only|exclusively|instead|not|and|over|workspaces|v?\d)"
    r"| (?:for|to|as) (?:\w+ ){0,2}(?:all|package|dependenc|install|project|repo|everything))"
)
_CHANGE_FOLDER = (
    r"(?:\bcd|--prefix|--cwd|--dir|--directory|--project| -C)[ =]+[\"']?([^\s;&|`\"')]+)"
)


class Use(enum.IntEnum):
    RUNS = 1  # a script, which any manager may be able to run
    ADDS = 2  # a named package, as the users of a library are also told to
    INSTALLS = 3
    ORDERS = 4  # "use npm"


class ManagerMention(NamedTuple):
    manager: str
    use: Use
    phrase: Phrase

    @property
    def ecosystem(self) -> str:
        return MANAGERS[self.manager][0]

    @property
    def working_folder(self) -> str:
        """Where a `cd` or an option puts the command, as written."""
        phrase, text = self.phrase, self.phrase.sentence
        if phrase.block.is_code:
            start = max(phrase.block.start, phrase.span.start - 1200)
            text = phrase.document.content[start : phrase.span.end] + phrase.after.split("&&")[0]
        return str(["", *re.findall(_CHANGE_FOLDER, text)][-1])

    @property
    def is_meant(self) -> bool:
        """Unqualified, and not the same command for each manager in turn."""
        phrase, block = self.phrase, self.phrase.block
        others = {m for m in MANAGERS if MANAGERS[m][0] == self.ecosystem and m != self.manager}
        if phrase.qualifiers or re.search(r"(?i)\bin the \S+ repo|\busers\b|global", phrase.before):
            return False
        if block.is_code:
            start, end = max(block.start, phrase.span.start - 120), phrase.span.end + 120
            near = phrase.document.content[start : min(block.end, end)]
            verb = "".join(words(phrase.after)[:1])
            return "# or" not in near and not any(f"{other} {verb}" in near for other in others)
        rivals = (p for m in others for p in phrases.occurrences(phrase.document, m))
        if others.isdisjoint(words(phrase.sentence)):
            return True
        return all(p.qualifiers for p in rivals if p.sentence == phrase.sentence)

    @property
    def is_banned(self) -> bool:
        """Whether the manager is forbidden outright, as in "Never use npm"."""
        is_denied = words(self.phrase.before)[:-1] in (["never"], ["do", "not"], ["don't"])
        return self.use is Use.ORDERS and is_denied and not words(self.phrase.after)


def named_in(document: Document) -> set[str]:
    return {_COMMANDS[word] for word in document.vocabulary.intersection(_COMMANDS)}


def find(document: Document) -> list[ManagerMention]:
    found = [
        ManagerMention(_COMMANDS[command], use, phrase)
        for command in document.vocabulary.intersection(_COMMANDS)
        for phrase in phrases.occurrences(document, command)
        if not phrase.after.startswith(("/", ":")) and (use := _use(phrase))
    ]
    return sorted(found, key=lambda mention: mention.phrase.span)


def _use(phrase: Phrase) -> Use | None:
    before, after = phrase.before.lower(), phrase.after.lower()
    arguments = re.split(r"[`#;&|\n]", after, maxsplit=1)[0].split()
    if phrase.block.is_code:
        return _command(arguments) if phrase.in_shell and "#" not in before else None
    if arguments and phrase.document.markdown.code_span_at(phrase.span.start):
        return _command(arguments)
    if words(after)[:1] in (["install"], ["ci"], ["run"]):
        return _command([word.rstrip(".,*") for word in arguments[:3]])
    is_chosen = re.search(_CHOSEN, before[-60:]) and re.match(_FOR_ALL, after)
    return Use.ORDERS if is_chosen or re.match(rf"\W*(?:is )?(?:the )?(?:{_ROLE})", after) else None


def _command(arguments: list[str]) -> Use | None:
    if _GLOBAL.intersection(arguments):
        return None
    if arguments[:1] in (["--prefix"], ["--cwd"], ["--dir"], ["-c"], ["--filter"]):
        arguments = arguments[2:]
    verb, *rest = [word for word in arguments if not word.startswith("-")] or [""]
    if verb in _INSTALLS:
        for_development = {"-d", "--save-dev", "--dev", "--prefix"}.intersection(arguments)
        return Use.INSTALLS if not rest or rest[0][0] in "<[{" or for_development else Use.ADDS
    return Use.RUNS if verb.partition(":")[0] in _RUNS else None
