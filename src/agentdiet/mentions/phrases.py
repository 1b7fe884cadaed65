"""A few words of an instruction file, and the shape of the sentence around them."""

import itertools
import re
from collections.abc import Iterator
from functools import cached_property

from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents import sentences
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind
from agentdiet.documents.sentences import words
from agentdiet.findings import Place
from agentdiet.mentions.qualifiers import NONE, Qualifier, qualifiers
from agentdiet.mentions.shell import SHELLS

MAX_MENTIONS = 200  # of one kind in one file; more would add time and nothing else
_REACH = 300  # how far a sentence is followed, so that a huge line costs no more than a short one
# A line that opens like an entry or a label starts afresh, though no full stop came before it.
_NEW_ENTRY = r"\n(?=[ >]{0,8}(?:[*-]|[A-Z][\w ]{1,24}:))"
# The start of a release note, or the tag of an entry that Spec Kit copies from a feature's plan.
_RECORD = (
    r"^\W*(?:[v\[]\d+\.\d|\d{4}-\d\d-\d\d|\d{3}-[\w-]+: |(?i:changelog|release notes)\W*$)"
    r"|\(\d{3}-[\w-]+\)\s*$"
)
# A list of what the agent knows, which is seldom the list of what the project uses.
_PERSONA = r"(?i)\W*you are an? (?:[^,]*,){4}"
_CONDITIONS = r"if|unless|when|until|once|unlike|may|might|also|often|except\w*"
# After a name, any other word makes the name describe something else, as in "Jest snapshots".
_ENDS_A_NAME = frozenset(words(
    "with and for is in on as or using via only to not which that exactly required lts edition app "
    "application project monorepo library package service backend frontend server framework "
    "runtime codebase site web api strict mit und für ist im als auf avec et pour comme dans "
    "con y para como en com e per"
))  # fmt: skip


class Phrase:
    def __init__(self, document: Document, span: Span, block: Block) -> None:
        self.document, self.span, self.block = document, span, block
        first, last = block.start, block.end
        if block.is_code or block.kind is BlockKind.HTML:
            first, last = document.text.line_at(span.start)
        self.text = document.content[span.start : span.end]
        self.before = document.content[max(first, span.start - _REACH) : span.start]
        self.after = document.content[span.end : min(last, span.end + _REACH)]
        if not block.is_code and block.kind is not BlockKind.ROW:
            self.before, self.after = _in_one_sentence(self.before, self.after)
        self.sentence = self.before + self.text + self.after

    @cached_property
    def qualifiers(self) -> Qualifier:
        """A version or a tool is not created, so "write tests with Jest" is unqualified."""
        found = qualifiers(self.document, self.span, self.block) & ~Qualifier.TO_BE_CREATED
        said, is_order = _said_earlier(self.before)
        found |= Qualifier(said)
        return found & ~Qualifier.NEGATED if is_order else found

    @property
    def place(self) -> Place:
        return self.document.place(self.span)

    @property
    def line(self) -> str:
        return self.document.content[slice(*self.document.text.line_at(self.span.start))].strip()

    @property
    def in_shell(self) -> bool:
        return self.block.is_code and self.block.language in ("", *SHELLS)

    @property
    def opening(self) -> list[str]:
        """The words before it in its clause, cell or entry."""
        return words(re.split(r"[:：|,、，+·•—–]| - ", self.before)[-1])

    @property
    def sequel(self) -> list[str]:
        """The words that it describes, as in "React 18 concurrent features"."""
        found = re.match(r"[*`]*(?:'s)?(?:[ -]`?[a-zà-ÿ]++(?![.\d]\w)`?){1,3}", self.after)
        said = words(found[0]) if found else []
        return [] if not said or said[0] in _ENDS_A_NAME or said[-1] == "app" else said

    @property
    def is_a_choice(self) -> bool:
        """Whether it is one of several on offer, as in "Jest or Vitest"."""
        near = words(self.before)[-3:] + words(re.sub(r"^(?:, [^,]+)+,", "", self.after))[:3]
        is_slashed = self.before.rstrip(" `").endswith("/") or self.after.lstrip(" `")[:1] == "/"
        return "or" in near or is_slashed

    @property
    def is_stock_or_record(self) -> bool:
        """Whether it is in markup, in a persona, or in a note on one release or feature."""
        is_record = any(re.search(_RECORD, text) for text in (self.sentence, *self.labels))
        is_markup = self.block.kind in (BlockKind.HTML, BlockKind.INDENTED)
        return bool(is_record or is_markup or re.match(_PERSONA, self.sentence))

    @cached_property
    def labels(self) -> list[str]:
        """The lines that introduce it and the headings above it, nearest first."""
        blocks = [*list(self.block.leads())[:4], *self.block.headings()]
        return [self.document.content[max(b.start, b.end - _REACH) : b.end] for b in blocks]


@caching.recent
@caching.remembered
def _in_one_sentence(before: str, after: str) -> tuple[str, str]:
    before, after = sentences.around(
        re.split(_NEW_ENTRY, before)[-1], re.split(_NEW_ENTRY, after)[0]
    )
    return before, after.rstrip().removesuffix(".")


@caching.recent
@caching.remembered
def _said_earlier(before: str) -> tuple[int, bool]:
    """The qualifiers that reach to the end of their clause, and whether a new order ends a ban."""
    found = Qualifier.EXAMPLE if before.count('"') % 2 or before.endswith("~~") else NONE
    if re.search(r"(?i)\b(?:never|not|don.t|avoid)\b[^,:()—–|]*$", before):
        found |= Qualifier.NEGATED
    if re.search(rf"(?i)\b(?:{_CONDITIONS})\b[^,]*$", before):
        found |= Qualifier.CONDITIONAL
    return found.value, bool(re.search(r"(?:[,—–]|but) (?:always )?use \W*$", before))


def at(document: Document, start: int, end: int) -> Phrase | None:
    """None in front matter and in comments."""
    block = document.markdown.block_at(start)
    if block is None or document.markdown.in_comment(start):
        return None
    return Phrase(document, Span(start, end), block)


def occurrences(document: Document, word: str) -> Iterator[Phrase]:
    """Where a lower-case word appears alone: not in a path or a longer name."""
    pattern = rf"{re.escape(word)}(?<![a-z0-9_@.-].{{{len(word)}}})(?![a-z0-9_@-]|\.[a-z0-9])"
    matches = re.finditer(pattern, document.lowered)
    for match in itertools.islice(matches, MAX_MENTIONS):
        if phrase := at(document, *match.span()):
            yield phrase
