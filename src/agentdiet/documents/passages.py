"""A document as passages: each block with all that stands over it.

The same words can mean different things in two places, so the passage, not the line, is the unit
by which a rewrite is proven to lose nothing.
"""

import bisect
import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import lead_ins, markup
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind

POINTER = "Shared instructions are in"  # opens the line that a fix leaves in place of a copy
_TAG = re.compile(r"^[ \t]*+<([A-Za-z][\w:-]*+)(?:\s[^<>]{0,300}+)?>|</([\w:-]++)>", re.MULTILINE)
_SUMMARY = re.compile(r"\s*+<summary\b.{0,300}?</summary>", re.DOTALL)
_VOID_TAGS = frozenset({"br", "hr", "img", "input", "link", "meta", "source", "summary"})
_BREAK = re.compile(r"^ {0,3}(?:[-*_] *){3,}$", re.MULTILINE)
_NUMBER = re.compile(r"\s*(\d{1,9})[.)]")
_ONLY_MARKUP = re.compile(r"</?[A-Za-z][^<>]*>|<!--.*-->")
_MAX_LEAD_INS = 50


class NumberedStep(NamedTuple):
    """A place in a numbered list."""

    texts: list[str]  # of the whole list
    at: int

    @property
    def neighbours(self) -> tuple[str, ...]:
        return *self.texts[max(self.at - 1, 0) : self.at], "", *self.texts[self.at + 1 :][:1]

    def keeps_order(self, new: "NumberedStep") -> bool:
        """Whether the steps before and after it still are, of those that the new list has."""
        if self.neighbours == new.neighbours:
            return True
        before, after = set(self.texts[: self.at]), set(self.texts[self.at + 1 :])
        now_before, now_after = set(new.texts[: new.at]), set(new.texts[new.at + 1 :])
        return before & now_after <= now_before and after & now_before <= now_after


class Passage(NamedTuple):
    text: str  # without markup
    span: Span
    block: Block | None = None  # None for front matter and for definitions of links and footnotes
    context: tuple[str, ...] = ()  # the headings, tags, labels and lead-ins over it
    needs: tuple[int, ...] = ()  # where each of those starts
    step: NumberedStep | None = None
    after: str = ""  # the nearest paragraph above it in its section, which may limit it too

    @property
    def is_heading(self) -> bool:
        return bool(self.block and self.block.kind is BlockKind.HEADING and not self.block.nested)

    @property
    def is_code(self) -> bool:
        return bool(self.block and self.block.is_code)

    def keeps_order(self, new: "Passage") -> bool:
        if self.step and new.step:
            return self.step.keeps_order(new.step)
        return self.step is new.step


def of(document: Document) -> list[Passage]:
    """All the text of a document, in order."""
    return document.cached(_passages)


def by_text(document: Document) -> dict[str, list[Passage]]:
    return group_by(of(document), lambda passage: passage.text)


def within(document: Document, start: int, end: int) -> list[Passage]:
    every = of(document)
    first, last = (bisect.bisect_left(every, at, key=_start) for at in (start, end))
    return every[first:last]


def at(document: Document, offset: int) -> Passage:
    """The one that holds an offset, which must be in some text."""
    every = of(document)
    return every[max(bisect.bisect_right(every, offset, key=_start) - 1, 0)]


def as_written(document: Document, passage: Passage) -> str:
    """To quote it: prose on one line, with its markup."""
    source = document.content[slice(*passage.span)].rstrip() or passage.text
    return source if passage.is_code else " ".join(source.split())


def title_of(document: Document) -> Block | None:
    """The heading that opens the file, if it is of the first level."""
    on_top = (
        b for b in document.markdown.blocks[:3] if b.kind is BlockKind.HEADING and not b.nested
    )
    first = next(on_top, None)
    return first if first and first.level == 1 else None


def sole_title(document: Document) -> Block | None:
    """Beside other headings of its level, the first is a subject like them."""
    return document.cached(title_of) if len(document.markdown.chapters) == 2 else None


def closing_import(document: Document) -> Block | None:
    """An import below the text of the last section may close the file, and not that section."""
    blocks = document.markdown.blocks
    if len(blocks) < 2 or blocks[-1].kind is not BlockKind.PARAGRAPH or blocks[-1].nested:
        return None
    is_closing = is_import(document.markdown.source(blocks[-1])) and not blocks[-2].level
    return blocks[-1] if is_closing else None


def step_number(document: Document, block: Block) -> int | None:
    """For an item of a numbered list."""
    found = _NUMBER.match(document.content, block.start) if block.kind is BlockKind.ITEM else None
    return int(found[1]) if found else None


def is_import(text: str) -> bool:
    """Whether a block holds nothing but imports."""
    return text.startswith("@") and all(word[0] == "@" for word in text.split())


def is_pointer(text: str) -> bool:
    """Whether a block only sends the reader elsewhere."""
    return is_import(text) or text.startswith(POINTER)


def _start(passage: Passage) -> int:
    return passage.span.start


def _passages(document: Document) -> list[Passage]:
    defined = document.cached(markup.definition_lines)
    starts = {found.start() for found in defined}
    reader, found, done = _PassageReader(document), list[Passage](), 0
    for block in document.markdown.blocks:
        found += _loose_lines(document, done, block.start, starts)
        if block.start not in starts or document.content[block.start + 1] != "^":
            found.append(reader.read(block, done))
        done = max(done, block.end)
    found += _loose_lines(document, done, len(document.content), starts)
    # A label means nothing by itself, so one that was renamed is no change.
    found += (
        Passage(markup.prose(each[2] or each[4] or ""), Span(*each.span())) for each in defined
    )
    return sorted(found, key=_start)


def _loose_lines(document: Document, start: int, end: int, skipped: set[int]) -> Iterator[Passage]:
    for line in document.content[start:end].split("\n"):
        if line.strip(" \t>|:-*_") and start not in skipped:
            yield Passage(line.rstrip(), Span(start, start + len(line)))
        start += len(line) + 1


class _Over(NamedTuple):
    """Something that stands over a block."""

    text: str
    start: int


@functools.lru_cache(maxsize=1)  # most blocks stand under the same as the one before
def _unzipped(*over: _Over) -> tuple[tuple[str, ...], tuple[int, ...]]:
    unique = dict.fromkeys(over)
    return tuple(each.text for each in unique), tuple(each.start for each in unique)


class _PassageReader:
    """Walks down a document, and keeps what applies to the next block."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.texts: dict[Block, str] = {}
        self.tags: list[tuple[str, _Over]] = []  # each with its name
        self.headings: dict[int, _Over] = {}  # by level
        self.announcers: dict[int, _Over] = {}  # by the level of the sections that they announce
        self.label: list[_Over] = []  # lasts until the next label
        self.sentences: list[_Over] = []  # last until the section ends
        self.paragraph = ""
        self.last: Block | None = None
        self.last_prose = ""  # its source, if it is a paragraph
        self.lists: dict[Block | None, tuple[int, list[str]]] = {}  # by outer item; last number

    def read(self, block: Block, previous_end: int) -> Passage:
        text = self.texts[block] = markup.plain(self.document, block)
        is_heading = block.kind is BlockKind.HEADING and not block.nested
        is_parted = bool(_BREAK.search(self.document.content, previous_end, block.start))
        if is_heading:
            self._open_section(block.level, is_parted)
        elif is_parted:
            self.label, self.sentences, self.paragraph, self.last = [], [], "", None
        else:
            self._settle(following=block)
        step = self._step(block)
        prose = self._source(block) if not step and self._is_paragraph(block) else ""
        if prose and lead_ins.is_label(prose):
            self.label = []
        context, needs = _unzipped(*self._over(block))
        span = Span(block.start, block.end)
        passage = Passage(text, span, block, context, needs, step, self.paragraph)
        if is_heading:
            self.headings[block.level] = _Over(text, block.start)
        if prose or text.startswith("<!--"):
            self.paragraph = text
        self._follow_tags(block)
        self.last, self.last_prose = block, prose
        return passage

    def _over(self, block: Block) -> list[_Over]:
        leads = list(block.leads())[::-1] if block.lead else []
        if block.is_code and not leads and self.last and self.last.kind is BlockKind.ITEM:
            leads = [self.last]  # a step's code, which was not indented
        over = [*self.headings.values(), *[tag for _, tag in self.tags[-_MAX_LEAD_INS:]]]
        over += [*self.announcers.values(), *self.sentences, *self.label]
        for lead in leads:
            if lead in self.texts and not is_pointer(self.texts[lead]):
                over.append(_Over(self.texts[lead], lead.start))
        return over

    def _source(self, block: Block) -> str:
        return " ".join(self.document.markdown.source(block).split())

    def _is_paragraph(self, block: Block) -> bool:
        """Whether it is prose outside a list, or a bullet that labels the bullets beside it."""
        text = self.texts[block]
        if block.kind is BlockKind.ITEM:
            is_bare = not block.nested and block.end == block.outer_end
            return is_bare and (text.endswith((":", "：")) or self._is_bold_label(block))
        if block.kind not in (BlockKind.PARAGRAPH, BlockKind.HTML) or is_pointer(text):
            return False
        return not _ONLY_MARKUP.fullmatch(text) and not (
            block.lead and block.lead.kind is BlockKind.ITEM
        )

    def _is_bold_label(self, bullet: Block) -> bool:
        source = self._source(bullet)[2:]
        return source[:2] == source[-2:] == "**" and lead_ins.is_label(source)

    def _settle(self, following: Block) -> None:
        """Decide how far the last paragraph reaches, now that the block after it is known."""
        last, source = self.last, self.last_prose
        if not (last and source):
            return
        over = _Over(self.texts[last], last.start)
        if last.kind is BlockKind.ITEM or lead_ins.is_label(source):
            self.label = [over]
        elif following.lead is not last and lead_ins.looks_ahead(source):
            self.sentences = [*self.sentences[-_MAX_LEAD_INS:], over]

    def _open_section(self, rank: int, is_parted: bool) -> None:
        """A paragraph that announces sections stands over those of the level that follows it."""
        self.headings = {level: over for level, over in self.headings.items() if level < rank}
        self.announcers = {level: over for level, over in self.announcers.items() if level <= rank}
        if is_parted and rank == 1:
            self.announcers = {}
        elif self.last and self.last_prose and lead_ins.announces_sections(self.last_prose):
            self.announcers[rank] = _Over(self.texts[self.last], self.last.start)
        self.label, self.sentences, self.paragraph, self.lists = [], [], "", {}

    def _step(self, block: Block) -> NumberedStep | None:
        """A list goes on past the paragraphs and code between its steps, until it starts again."""
        if (number := step_number(self.document, block)) is None:
            return None
        outer = next((lead for lead in block.leads() if lead.kind is BlockKind.ITEM), None)
        last, texts = self.lists.get(outer, (number, []))
        texts = [] if number < last else texts
        texts.append(self.texts[block])
        self.lists[outer] = number, texts
        return NumberedStep(texts, len(texts) - 1)

    def _follow_tags(self, block: Block) -> None:
        content = self.document.content
        if block.is_code or content.find("<", block.start, block.end) < 0:
            return
        for match in _TAG.finditer(content, block.start, block.end):
            names = [name for name, _ in self.tags[-_MAX_LEAD_INS:]]
            if self.document.markdown.code_span_at(match.end() - 1):
                continue
            if match[2] and match[2] in names:
                del self.tags[-1 - names[::-1].index(match[2]) :]
            elif match[1] and match[1].lower() not in _VOID_TAGS and match[0][-2] != "/":
                summary = _SUMMARY.match(content, match.end())
                text = " ".join(content[match.start() : (summary or match).end()].split())
                self.tags.append((match[1], _Over(text, block.start)))
