"""The numbers in a text that may be the version of whatever is named before them."""

import enum
import itertools
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from agentdiet.common import caching
from agentdiet.documents.document import Document
from agentdiet.documents.sentences import words
from agentdiet.manifests import names, ranges
from agentdiet.mentions import phrases
from agentdiet.mentions.phrases import Phrase

_NUMBER = (
    r"[0-9](?<![A-Z0-9_./,$-][0-9])[0-9]{0,3}+(?:\.[0-9]{1,4}+){0,2}+(?:\.[x*]){0,2}+"
    r"(?![A-Za-z0-9_%]|[-‐‑][a-z]|[.,:][0-9])"
)
# What may come between a name and its version. It is written, and matched, back to front.
_GAP = (
    r"(?i)(?:v(?![a-z]))?(?:[ \xa0*`:：|()（>=≥^~@-]|(?:noisrev|tsael ta|muminim|nim|si(?= ))\b"
    r"|ンョジーバ|本版|전버|[は은는])*+"
)
_WORD = r"[\w@.#][\w@.#/-]*+"
_NAME = rf"(?a)(?<![\w@.#/-])(?:{_WORD} ){{0,3}}{_WORD}$"
_OR_NEWER = (
    r"(?i)[*`]*(?:\+| ?以上|以降| ?이상| \(?min(?:imum)?\b"
    r"| ?(?:-|–|to|through) ?[0-9][0-9.]*(?<!\.)"
    r"|\)?,? \(?(?:or|and|oder|ou|o|или|и) (?:later|newer|higher|above|up|greater|höher|neuer"
    r"|sup[ée]rie?[ou]+r|plus|выше|новее))"
)
_ANOTHER = r"[*`]*(?: ?[/,&→]| ->| \|\||,? or|,? and) ?[*`v^]*[0-9]"
_MINIMUM = frozenset(words("minimum min msrv least mindestens"))
_BOUNDS = frozenset(words("from before since until to than below"))
# "React 19 features" names what a release brought, which later releases have too.
_FEATURES = frozenset(words("features feature syntax style structure compatibility support guide"))
_WORDS_BEFORE_A_MINIMUM = 4
MAX_NUMBERS = 3000


class Sense(enum.Enum):
    EXACT = enum.auto()
    MINIMUM = enum.auto()
    FEATURES = enum.auto()


class StatedVersion(NamedTuple):
    key: str
    title: str
    version: ranges.Version
    sense: Sense
    phrase: Phrase
    is_plain: bool  # it declares the version, rather than mention one in passing

    @property
    def release(self) -> ranges.Version:
        """The numbers whose change breaks code."""
        return self.version[: names.depth(self.key) + (self.version[0] == 0)]

    @property
    def words(self) -> str:
        tail = "+" if self.sense is Sense.MINIMUM else ""
        return f"{self.title} {ranges.written(self.version)}{tail}"


def find(document: Document, known: Container[str]) -> Iterator[StatedVersion]:
    """The versions that a file states for the runtimes and for the `known` names."""
    for readings, offsets in document.remembered(_numbers):
        named = next((r for r in readings if r[0] in names.RUNTIMES or r[0] in known), None)
        if named and (stated := document.cached(_read, *named, *offsets)):
            yield stated


def _numbers(document: Document) -> list[tuple[list[tuple[str, int]], tuple[int, int, int]]]:
    """Each as the keys and starts of its possible names, where those end, and its own span."""
    content, found = document.content, []
    for number in itertools.islice(re.finditer(_NUMBER, content), MAX_NUMBERS):
        head = content[max(0, number.start() - 70) : number.start()].rpartition("\n")[2]
        gap, readings = _names_before(head)
        if readings:
            end = number.start() - gap
            found.append(([(key, end - size) for key, size in readings], (end, *number.span())))
    return found


@caching.recent
@caching.remembered
def _names_before(head: str) -> tuple[int, list[tuple[str, int]]]:
    """The length of the gap, and the key and length of each name before it, longest first."""
    gap = re.match(_GAP, head[::-1])
    kept = head[: len(head) - gap.end()] if gap else head
    name = None if kept[-1:] in ("", ".", "/") else re.search(_NAME, kept)
    parts = name[0].split(" ") if name else []
    tails = (" ".join(parts[index:]) for index in range(len(parts)))
    return len(head) - len(kept), [(names.key(tail), len(tail)) for tail in tails]


def _read(
    document: Document, key: str, start: int, name_end: int, at: int, end: int
) -> StatedVersion | None:
    content = document.content
    name, gap, number = content[start:name_end], content[name_end:at], content[at:end]
    key, version = _as_meant(key, ranges.parse(number))
    newer = re.compile(_OR_NEWER).match(content, end)
    phrase = phrases.at(document, start, end)
    whole = phrases.at(document, start, newer.end()) if newer else phrase
    if not (phrase and whole) or _is_a_count(key, version, name, gap, number, whole):
        return None
    if _is_part_of_more(name, gap, whole):
        return None
    said = words(f"{phrase.before}{name}{gap}")
    is_minimum = bool(newer or re.search("[>≥]", gap) or _MINIMUM.intersection(said))
    sense, is_plain = _sense(whole, is_minimum), _is_declaration(whole, is_minimum)
    return StatedVersion(key, names.title(key, name), version, sense, phrase, is_plain)


def _as_meant(key: str, version: ranges.Version) -> tuple[str, ranges.Version]:
    """ "Rust 2021" is an edition, and "Java 1.8" is Java 8."""
    if key in ("java", "jdk") and version[0] == 1:
        return key, version[1:] or version
    return "rustedition" if key == "rust" and version[0] > 2000 else key, version


def _is_a_count(
    key: str, version: ranges.Version, name: str, gap: str, number: str, phrase: Phrase
) -> bool:
    runtime, sequel = names.RUNTIMES.get(key), phrase.sequel
    if runtime and version[0] not in runtime.majors:
        return True
    if "." in number or gap.endswith(("v", "^", "=", "@")):
        return False
    is_a_word = name.islower() and key not in ("pnpm", "npm", "yarn", "java", "php", "python")
    is_plural = not runtime and "".join(sequel[:1]).endswith("s") and _FEATURES.isdisjoint(sequel)
    return is_a_word or is_plural or bool(re.search(r"[-)(]|\|.*\|", gap))


def _is_part_of_more(name: str, gap: str, phrase: Phrase) -> bool:
    """Of a setting's name ("Node16"), of code, of a list of versions or of a bound."""
    return bool(
        (not gap and (name.islower() or re.search(r"[a-z] $", phrase.before)))
        or (
            phrase.block.is_code
            and (phrase.block.language not in ("", "text", "yaml") or "@" in gap)
        )
        or re.match(_ANOTHER, phrase.after)
        or _BOUNDS.intersection(phrase.opening[-1:])
    )


def _sense(phrase: Phrase, is_minimum: bool) -> Sense:
    """ "In React 19, refs are props" and "Go 1.22+: loops need no copy" tell of features."""
    opening = phrase.opening
    is_label = is_minimum and not opening and re.match(r"[*`]*:[*`]* \w+ \w+ ", phrase.after)
    is_setting = opening in (["in"], ["on"]) or (is_minimum and opening[-1:] in (["in"], ["on"]))
    described = [*phrase.sequel, *words(phrase.after)[:2]]
    if is_label or is_setting or opening[-1:] == ["for"] or _FEATURES & {*described}:
        return Sense.FEATURES
    return Sense.MINIMUM if is_minimum else Sense.EXACT


def _is_declaration(phrase: Phrase, is_minimum: bool) -> bool:
    """ "Generics (Go 1.18+)" stays true after an upgrade, and "Fluent React 9" is not React."""
    opening, is_bracketed = phrase.opening, bool(re.search(r"\([^()]*$", phrase.before))
    has_owner = len(opening) > 1 and re.search(r"\b[A-Z]\w* $", phrase.before)
    if is_minimum:
        is_of_a_tool = re.search(r"(?i)(?:`|\bthe ).* (?:requires|needs) $", phrase.before)
        is_aside = is_bracketed or len(opening) > _WORDS_BEFORE_A_MINIMUM or bool(is_of_a_tool)
    else:
        is_aside = len(opening) > 2 and bool(re.search(r"\((?:[^()]* in )?[*`]*$", phrase.before))
    return not (phrase.block.is_code or phrase.sequel or has_owner or is_aside)
