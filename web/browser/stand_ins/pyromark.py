"""The events that documents/markdown.py reads from pyromark, made with markdown-it-py.

markdown-it knows the lines of a block but no offsets, so its rules are wrapped to note them.
"""

import enum
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.ruler import Ruler
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from agentdiet.common import limits

Event = tuple[Any, dict[str, int]]
_BlockRule = Callable[[StateBlock, int, int, bool], bool]
_InlineRule = Callable[[StateInline, bool], bool]
_CONTAINERS = {
    "bullet_list": "List",
    "ordered_list": "List",
    "list_item": "Item",
    "blockquote": "BlockQuote",
    "table": "Table",
}
_CELL = re.compile(r"(?:\\\||[^|\n])*")


class Options(enum.Flag):
    ENABLE_TABLES = enum.auto()


class _Line(NamedTuple):
    """A line as it looks inside its quotes and list items."""

    start: int  # of its text
    end: int  # after its line break
    indent: int
    is_blank: bool


def events_with_range(text: str, options: Options) -> Iterator[Event]:
    # markdown-it overlooks a last line that has only white space and no line break.
    for event, where in _events(text if text.endswith("\n") else f"{text}\n"):
        yield _event(event, where["start"], min(where["end"], len(text)))


def _events(text: str) -> Iterator[Event]:
    tokens: list[Token] = []
    env: dict[str, Any] = {"references": {}}
    _PARSER.block.parse(text, _PARSER, env, tokens)
    lists: list[dict[int, _Line]] = []
    for token in tokens:
        kind = token.type.removesuffix("_open").removesuffix("_close")
        if token.nesting < 0:
            if kind in _CONTAINERS:
                yield _event({"End": _CONTAINERS[kind]}, 0, 0)
            if kind.endswith("_list"):
                lists.pop()
        elif kind == "list_item":
            yield _item(token, lists[-1], text)
        elif lines := token.meta.get("lines"):
            if kind.endswith("_list"):
                lists.append(lines)
            yield from _block(kind, token, list(lines.values()), text, env)


def _event(event: Any, start: int, end: int) -> Event:
    return event, {"start": start, "end": end}


def _item(token: Token, lines: dict[int, _Line], text: str) -> Event:
    first, last = token.map or (0, 0)
    while last in lines and lines[last].is_blank:
        last += 1
    end = lines[last - 1].end
    is_bare = len(text[lines[first].start : lines[first].end].split()) == 1
    if is_bare and end < len(text) and all(lines[n].is_blank for n in range(first + 1, last)):
        end = lines[first].end
    return _event({"Start": "Item"}, lines[first].start - lines[first].indent, end)


def _block(kind: str, token: Token, lines: list[_Line], text: str, env: Any) -> Iterator[Event]:
    start, end = lines[0].start, lines[-1].end
    if kind in _CONTAINERS:
        start -= lines[0].indent if kind.endswith("_list") else 0
        yield _event({"Start": _CONTAINERS[kind]}, start, end)
        if kind == "table":
            yield from _rows(lines, text, env)
    elif kind == "hr":
        yield _event("Rule", start, end)
    elif kind == "html_block":
        yield _event({"Start": "HtmlBlock"}, start, end)
    elif kind == "code_block":
        while start and text[start - 1] in " \t" and _is_code(text, start - 1, lines[0]):
            start -= 1
        yield _event({"Start": {"CodeBlock": "Indented"}}, start, end)
    elif kind == "fence":
        is_closed = len(lines) - 1 > token.content.count("\n")
        end -= is_closed
        yield _event({"Start": {"CodeBlock": {"Fenced": token.info}}}, start, end)
    elif kind == "heading":
        yield _event({"Start": {"Heading": {"level": token.tag.upper()}}}, start, end)
        yield from _inlines(_unprefixed(lines[:-1] or lines, text), start, env)
    else:
        if not token.hidden:  # as in a tight list
            yield _event({"Start": "Paragraph"}, start, end)
        yield from _inlines(_unprefixed(lines, text), start, env)


def _is_code(text: str, at: int, line: _Line) -> bool:
    """Whether white space before a line's text lies beyond the four columns that make it code."""
    begin = text.rfind("\n", 0, at) + 1
    width = len(text[begin : line.start].expandtabs(4)) - len(text[begin:at].expandtabs(4))
    return width <= line.indent - 4


def _rows(lines: list[_Line], text: str, env: Any) -> Iterator[Event]:
    columns = len(re.findall("-+", text[lines[1].start : lines[1].end]))
    for line in (lines[0], *lines[2:]):
        yield _event({"Start": "TableHead" if line is lines[0] else "TableRow"}, *line[:2])
        at = line.start + (text[line.start] == "|")
        for _ in range(columns):
            if at < line.end and (cell := _CELL.match(text, at)):
                yield from _inlines(cell[0], at, env)
                at = cell.end() + 1


def _unprefixed(lines: list[_Line], text: str) -> str:
    """The text of some lines, with spaces in place of the quote marks before them."""
    ends = [lines[0].start, *(line.end for line in lines)]
    pairs = zip(ends, lines, strict=False)
    return "".join(" " * (line.start - end) + text[line.start : line.end] for end, line in pairs)


def _inlines(source: str, offset: int, env: Any) -> list[Event]:
    events: list[Event] = []
    if re.search(r"[`\[<]", source):
        env.update(events=events, offset=offset)
        _PARSER.inline.parse(source, _PARSER, env, [])
    return events


def _noting_lines(rule: _BlockRule) -> _BlockRule:
    def noting(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        count = len(state.tokens)
        if not rule(state, first, last, silent):
            return False
        if len(state.tokens) > count:
            end = state.line
            while rule is rules_block.list_block and end < last and state.isEmpty(end):
                end += 1
            state.tokens[count].meta["lines"] = {n: _line(state, n) for n in range(first, end)}
        return True

    return noting


def _line(state: StateBlock, n: int) -> _Line:
    end = min(state.eMarks[n] + 1, len(state.src))
    indent = state.sCount[n] - state.blkIndent
    return _Line(state.bMarks[n] + state.tShift[n], end, indent, state.isEmpty(n))


def _table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Only a table that opens with a pipe interrupts a paragraph."""
    if first + 2 > last or (silent and state.src[_line(state, first).start] != "|"):
        return False
    has_pipe = "|" in state.src[state.bMarks[first + 1] : state.eMarks[first + 1]]
    return has_pipe and rules_block.table(state, first, last, silent)


def _noting_events(rule: _InlineRule) -> _InlineRule:
    def noting(state: StateInline, silent: bool) -> bool:
        env, start, count = state.env, state.pos, len(state.tokens)
        offset, events = env["offset"], env["events"]
        place = len(events)
        if rule is rules_inline.image:  # its label is parsed as a text of its own
            env["offset"] += start + 2
        matched = rule(state, silent)
        env["offset"] = offset
        if matched and (token := next((t for t in state.tokens[count:] if t.type != "text"), None)):
            written = state.src[start : state.pos]
            end = state.pos - 2 * written.endswith("][]")
            events.insert(place, _event(_inline(token), offset + start, offset + end))
        return matched

    return noting


def _inline(token: Token) -> dict[str, Any]:
    if token.type in ("code_inline", "html_inline"):
        return {"Code" if token.type == "code_inline" else "InlineHtml": token.content}
    label = token.meta.get("label", "")
    target = token.attrs.get("href") or token.attrs.get("src", "")
    link = {"link_type": "Reference" if label else "Inline", "dest_url": target, "id": label}
    return {"Start": {"Link": link}}


class _Parser(MarkdownIt):
    def __init__(self) -> None:
        super().__init__("zero", {"html": True, "store_labels": True})
        self.options["maxNesting"] = 2 * limits.NESTING + 4
        interrupts = ["paragraph", "reference", "blockquote"]
        # In pyromark's order, each with the blocks that it ends.
        blocks: list[tuple[_BlockRule, list[str]]] = [
            (rules_block.code, []),
            (rules_block.fence, [*interrupts, "list"]),
            (rules_block.blockquote, [*interrupts, "list"]),
            (rules_block.hr, [*interrupts, "list"]),
            (rules_block.list_block, interrupts),
            (rules_block.html_block, interrupts),
            (rules_block.heading, interrupts),
            (rules_block.reference, []),
            (_table, ["paragraph", "reference"]),
            (rules_block.lheading, []),
            (rules_block.paragraph, []),
        ]
        self.block.ruler = Ruler()
        for rule, ends in blocks:
            self.block.ruler.push(rule.__name__, _noting_lines(rule), {"alt": ends})
        self.enable(["code", "escape", "autolink"], ignoreInvalid=True)
        inline = rules_inline
        for noted in (inline.backtick, inline.link, inline.image, inline.html_inline):
            self.inline.ruler.push(f"noted {noted.__name__}", _noting_events(noted))

    def normalizeLink(self, url: str) -> str:
        return url

    def validateLink(self, url: str) -> bool:
        return True


_PARSER = _Parser()
