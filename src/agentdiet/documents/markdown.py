"""The structure of a Markdown text with exact spans. The only module that uses pyromark."""

import bisect
import enum
import operator
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from agentdiet.common import caching, limits
from agentdiet.common.text import Span

_CONTAINERS = ("List", "Item", "BlockQuote", "Table")
Event = tuple[str, int, int, str]  # its name, its span, and a level, a language or a link's target


class BlockKind(enum.Enum):
    HEADING = enum.auto()
    PARAGRAPH = enum.auto()
    ITEM = enum.auto()  # a list item's own first text, without what is nested in it
    ROW = enum.auto()
    FENCE = enum.auto()
    INDENTED = enum.auto()
    HTML = enum.auto()


_LEAVES = {
    "Heading": BlockKind.HEADING,
    "Paragraph": BlockKind.PARAGRAPH,
    "Item": BlockKind.ITEM,
    "TableHead": BlockKind.ROW,
    "TableRow": BlockKind.ROW,
    "Fence": BlockKind.FENCE,
    "Indented": BlockKind.INDENTED,
    "HtmlBlock": BlockKind.HTML,
}
_CODE_KINDS = (BlockKind.FENCE, BlockKind.INDENTED)
_START = operator.attrgetter("start")


class Block:
    """A run of text that holds no other block."""

    __slots__ = (
        "end",
        "heading",
        "is_code",
        "kind",
        "language",
        "lead",
        "level",
        "nested",
        "outer_end",
        "start",
    )

    def __init__(self, kind: BlockKind, start: int, end: int) -> None:
        self.kind, self.start, self.end = kind, start, end
        self.is_code = kind in _CODE_KINDS
        self.outer_end = end  # for an item, with all that is nested in it
        self.level = 0  # of a heading
        self.language = ""  # of a fence
        self.nested = False  # in a list item or a quote
        self.heading: Block | None = None  # the heading that it is under
        self.lead: Block | None = None  # the item, paragraph or table head that introduces it

    def leads(self) -> Iterator["Block"]:
        """What introduces this block, nearest first."""
        lead = self.lead
        while lead:
            yield lead
            lead = lead.lead

    def headings(self) -> Iterator["Block"]:
        """The headings above this block, nearest first."""
        heading = self.heading
        while heading:
            yield heading
            heading = heading.heading


class Code(NamedTuple):
    """The inside of a code span."""

    start: int
    end: int
    block: Block


class Link(NamedTuple):
    target: str
    target_span: Span
    span: Span
    block: Block


class Section:
    """A heading and all below it, subsections included."""

    __slots__ = ("body", "end", "heading", "start", "subsections", "title")

    def __init__(self, heading: Block, title: str, body: Span) -> None:
        self.heading, self.title = heading, title
        self.start, self.end = heading.start, body.end
        self.body = body  # its own text, down to the next heading
        self.subsections: list[Section] = []  # those directly below it


class Markdown:
    def __init__(self, content: str, start: int = 0) -> None:
        self.content, self._start = content, start
        self.blocks: list[Block] = []
        self.code_spans: list[Code] = []
        self.links: list[Link] = []
        self.inline_comments: list[Span] = []
        self.too_deep: int | None = None  # where lists or quotes first pass the limit on nesting
        self._titles: dict[Block, str] = {}
        _Builder(self, start).run()

    def source(self, block: Block) -> str:
        return self.content[block.start : block.end]

    def title(self, heading: Block) -> str:
        if heading not in self._titles:
            first = self.source(heading).strip().split("\n")[0]
            self._titles[heading] = first.lstrip("#").strip().removesuffix(" #").rstrip()
        return self._titles[heading]

    def block_at(self, offset: int) -> Block | None:
        index = bisect.bisect_right(self.blocks, offset, key=_START)
        return self.blocks[index - 1] if index and offset < self.blocks[index - 1].end else None

    def blocks_in(self, start: int, end: int) -> list[Block]:
        first, last = (bisect.bisect_left(self.blocks, at, key=_START) for at in (start, end))
        return self.blocks[first:last]

    def code_spans_in(self, start: int, end: int) -> list[Code]:
        first, last = (bisect.bisect_left(self.code_spans, at, key=_START) for at in (start, end))
        return self.code_spans[first:last]

    def code_span_at(self, offset: int) -> Code | None:
        index = bisect.bisect_right(self.code_spans, offset, key=_START)
        found = self.code_spans[index - 1] if index else None
        return found if found and offset < found.end else None

    def in_comment(self, offset: int) -> bool:
        index = bisect.bisect_right(self.comments, offset, key=_START)
        return bool(index) and offset < self.comments[index - 1].end

    @cached_property
    def comments(self) -> list[Span]:
        """Every HTML comment outside code."""
        found = list(self.inline_comments)
        for block in self.blocks:
            if block.kind is BlockKind.HTML:
                found += self._comments_in(block)
        return sorted(found)

    @cached_property
    def block_comments(self) -> list[Span]:
        """The HTML comments in blocks that open with one."""
        opening = (b for b in self.blocks if b.kind is BlockKind.HTML and not b.nested)
        return [
            span
            for block in opening
            if self.source(block).lstrip().startswith("<!--")
            for span in self._comments_in(block)
        ]

    def _comments_in(self, block: Block) -> Iterator[Span]:
        at = block.start
        while (start := self.content.find("<!--", at, block.end)) >= 0:
            at = self.content.find("-->", start + 2, block.end) + 3
            if at < start + 5:
                return
            yield Span(start, at)

    @cached_property
    def sections(self) -> list[Section]:
        """All of them, in order."""
        headings = [b for b in self.blocks if b.kind is BlockKind.HEADING and not b.nested]
        ends = [*(heading.start for heading in headings[1:]), len(self.content)]
        found: list[Section] = []
        opened: list[Section] = []
        for heading, end in zip(headings, ends, strict=False):
            found.append(Section(heading, self.title(heading), Span(heading.end, end)))
            opened = [outer for outer in opened if outer.heading.level < heading.level]
            for outer in opened:
                outer.end = end
            if opened:
                opened[-1].subsections.append(found[-1])
            opened.append(found[-1])
        return found

    @cached_property
    def chapters(self) -> list[Section]:
        """The sections that are in no other. The first holds what comes before any title.

        Its heading is empty, so that a file without a title is a section like any other.
        """
        first = next((s.start for s in self.sections), len(self.content))
        nothing = Block(BlockKind.HEADING, self._start, self._start)
        nothing.level = 1
        untitled = Section(nothing, "", Span(self._start, first))
        titled = [section for section in self.sections if section.heading.level == 1]
        untitled.end = titled[0].start if titled else len(self.content)
        for section in self.sections:
            last = untitled.subsections[-1].end if untitled.subsections else 0
            if last <= section.start < untitled.end:
                untitled.subsections.append(section)
        return [untitled, *titled]


@caching.remembered
def _events(text: str) -> list[Event]:
    """Those of pyromark's events that matter here. The text is ASCII, since it counts bytes."""
    import pyromark

    found: list[Event] = []
    events: Any = pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES)
    for event, where in events:
        if "Text" not in event and (kept := _named(event)):
            found.append((kept[0], where["start"], where["end"], kept[1]))
    return found


def _named(event: Any) -> tuple[str, str] | None:
    if isinstance(event, str):
        return (event, "") if event == "Rule" else None
    [(kind, tag)] = event.items()
    if kind not in ("Start", "End"):
        is_comment = kind == "InlineHtml" and tag.startswith("<!--")
        return (kind, "") if kind == "Code" or is_comment else None
    name, detail = (tag, None) if isinstance(tag, str) else next(iter(tag.items()))
    if kind == "End":
        return (kind, "") if name in _CONTAINERS else None
    return _opened(name, detail)


def _opened(name: str, detail: Any) -> tuple[str, str] | None:
    if name in ("Link", "Image"):
        target = detail["dest_url"]
        is_inline = detail["link_type"] == "Inline"
        return ("Link", target) if is_inline else ("Reference", f"{detail['id']}\0{target}")
    if name == "Heading":
        return name, detail["level"][1]
    if name == "CodeBlock":
        return ("Indented", "") if detail == "Indented" else ("Fence", detail["Fenced"])
    return (name, "") if name in _LEAVES or name in _CONTAINERS else None


class _Builder:
    """Turns events into blocks."""

    def __init__(self, markdown: Markdown, start: int) -> None:
        self.markdown, self.blocks = markdown, markdown.blocks
        # With one byte standing in for each character, the parser's counts of bytes are offsets.
        body = markdown.content[start : limits.MARKDOWN_CHARACTERS].encode("ascii", "replace")
        self.ascii = " " * (start - 1) + "\n" * bool(start) + body.decode()
        self.containers: list[tuple[str, Block | None]] = []  # each with what introduces its blocks
        self.heading: Block | None = None
        self.previous: Block | None = None  # the paragraph just before, at this level
        self.bare_item: Block | None = None  # an item whose text has not begun

    def run(self) -> None:
        for name, start, end, detail in _events(self.ascii):
            if name == "Code":
                self._code_span(start, end)
            elif name == "End":
                self.containers.pop()
                self.previous = self.bare_item = None
            elif name == "Paragraph" and self.bare_item:
                self.bare_item.end, self.bare_item = end, None
            elif name == "Link":
                self._link(detail, self.ascii.rfind(detail, start, end), Span(start, end))
            elif name == "Reference":
                label, _, target = detail.rpartition("\0")
                self._link(target, self._definitions.get(label.lower(), -1), Span(start, end))
            elif name == "InlineHtml":
                self.markdown.inline_comments.append(Span(start, end))
            elif name == "Rule":
                self.previous = None
            else:
                self._start(name, start, end, detail)

    def _start(self, name: str, start: int, end: int, detail: str) -> None:
        self.bare_item = None
        if self.blocks and self.blocks[-1].end > start:
            self.blocks[-1].end = start
        outer = self.containers[-1][1] if self.containers else None
        if len(self.containers) > 2 * limits.NESTING:  # a list and its item are one level
            outer = self.previous = None
            self.markdown.too_deep = self.markdown.too_deep or start
        if name in _LEAVES:
            self._add(Block(_LEAVES[name], start, end), name, outer, detail)
        else:
            self.containers.append((name, self.previous or outer))
        self.previous = self.blocks[-1] if name == "Paragraph" else None

    def _add(self, block: Block, name: str, outer: Block | None, detail: str) -> None:
        inside = self.containers  # a list or a table alone does not nest its own parts
        block.nested = len(inside) > 1 or (len(inside) == 1 and inside[0][0] == "BlockQuote")
        block.heading, block.lead = self.heading, outer
        self.blocks.append(block)
        if name == "Heading":
            block.level, self.heading = int(detail), block
            block.heading = next((h for h in block.headings() if h.level < block.level), None)
        elif name == "Item":
            self.containers.append((name, block))
            self.bare_item = block
        elif name == "TableHead":
            self.containers[-1] = ("Table", block)
        elif block.is_code:
            block.lead = self.previous or outer
            block.language = re.split(r"[\s{:,]", detail.strip().lower(), maxsplit=1)[0]

    def _code_span(self, start: int, end: int) -> None:
        written = self.ascii[start:end]
        inside = written.strip("`").strip()
        at = start + written.find(inside)
        self.markdown.code_spans.append(Code(at, at + len(inside), self.blocks[-1]))

    def _link(self, target: str, at: int, span: Span) -> None:
        if at >= 0 and target and self.ascii.startswith(target, at):
            where = Span(at, at + len(target))
            written = self.markdown.content[where.start : where.end]
            self.markdown.links.append(Link(written, where, span, self.blocks[-1]))

    @cached_property
    def _definitions(self) -> dict[str, int]:
        found = re.finditer(r"^ {0,3}\[([^\]\n]{1,200})\]:[ \t]*<?", self.ascii, re.MULTILINE)
        return {match[1].lower(): match.end() for match in reversed(list(found))}
