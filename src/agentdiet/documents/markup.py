"""A block's text without what only shapes it: wrapping, bullets, emphasis and a closing full stop.

Two texts are the same only if this makes them equal. Every word, number and sign stays.
"""

import re
from collections.abc import Mapping

from agentdiet.common import caching
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind

_ITEM_MARK = r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)"
_HEADING_MARKS = r"\A\s*#{1,6}(?:\s+|$)|\s+#+\s*\Z|\n[ \t]*(?:=+|-+)\s*\Z"
_QUOTE_MARKS = r"(?m)^[ \t]*(?:>[ \t]?)+"
_FENCE = r"[ \t]*(?:`{3,}|~{3,})[ \t]*"
_CODE_SPAN = r"(?<!`)(`+)(?!`)(.{1,2000}?)(?<!`)\1(?!`)"
# Not the stars of a glob or a product, nor the underscores of `__init__`.
_EMPHASIS = (
    r"(?a)(?<![\w*/.\\])(\*{1,3}|_|__(?=[^_]*\s[^_]*__))(?![\s*_./])(.{1,2000}?)(?<![\s*_/\\])\1(?![\w*/])"
    r"|(\*\*)(?=[^\x00-\x7f])(.{1,2000}?)\*\*"
)
_ESCAPE = r"\\([*_\[\]<>#|])"
_REFERENCE = r"\[([^\[\]]{1,200})\](?:\[([^\[\]]{0,200})\])?(?![(:])"
_DEFINITION = (
    r"(?m)^ {0,3}\[(\^[^\]\n]{1,200})\]:[ \t]*(.*(?:\n(?! {0,3}\[[^\]\n]+\]:)[ \t]*\S.*)*)"
    r"|^ {0,3}\[([^\]\n]{1,200})\]:[ \t]*(\S+(?:[ \t]+[\"'(].*)?)[ \t]*$"
)
_HELD = "\0"  # stands in for a code span; no text has this character


def plain(document: Document, block: Block) -> str:
    source = document.markdown.source(block)
    if block.is_code or "<pre" in source:
        return _code(document, block)
    if block.nested:
        source = re.sub(_QUOTE_MARKS, "", source)
    if block.kind is BlockKind.HEADING:
        source = re.sub(_HEADING_MARKS, "", source)
    elif block.kind is BlockKind.ITEM:
        source = re.sub(_ITEM_MARK, "", source, count=1)
    elif block.kind is BlockKind.ROW:
        source = " | ".join(source.strip().strip("|").split("|"))
    return prose(source, document.cached(definitions))


def prose(source: str, defined: Mapping[str, str] | None = None) -> str:
    """With each footnote, and the target of each link, written out where it is referred to."""
    return _prose(source, defined) if defined else _prose_alone(source)


@caching.recent
def _prose_alone(source: str) -> str:
    return _prose(source, {})


def _prose(source: str, defined: Mapping[str, str]) -> str:
    text = " ".join(source.split())
    spans = [found[2].strip() for found in re.finditer(_CODE_SPAN, text)] if "`" in text else []
    text = re.sub(_CODE_SPAN, _HELD, text) if spans else text
    for _ in range(2 if "*" in text or "_" in text else 0):  # one kind may hold another
        text = re.sub(_EMPHASIS, lambda found: found[2] or found[4], text)
    text = re.sub(_ESCAPE, r"\1", text) if "\\" in text else text
    if defined:
        text = re.sub(_REFERENCE, lambda found: _written_out(found, defined), text)
    if text.endswith((".", "。")) and not text.endswith(("..", " .")):
        text = text[:-1]
    waiting = iter(spans)
    return re.sub(_HELD, lambda _: next(waiting, ""), text) if spans else text


def _code(document: Document, block: Block) -> str:
    """Its language and its lines."""
    first, *rest = code_lines(document, block)
    if block.kind is BlockKind.FENCE:
        first = re.sub(_FENCE, "", first, count=1)
        rest = rest[:-1] if rest and re.fullmatch(_FENCE, rest[-1]) else rest
    return "\n".join([first, *rest]).strip("\n")


def code_lines(document: Document, block: Block) -> list[str]:
    """Each indented as it is within the block, whatever list or quote that is in."""
    margin = block.start - document.text.line_at(block.start).start
    return _dedented(document.markdown.source(block), margin)


@caching.recent
def _dedented(source: str, margin: int) -> list[str]:
    first, *rest = source.rstrip().split("\n")
    inside = (line[:margin].lstrip(" \t>") + line[margin:] for line in rest)
    return [line.rstrip() for line in (first, *inside)]


def definitions(document: Document) -> dict[str, str]:
    """What each label of a link or a footnote stands for. Of two definitions, the first holds."""
    found = reversed(document.cached(definition_lines))
    return {label_of(each): prose(each[2] or each[4] or "") for each in found}


def definition_lines(document: Document) -> list[re.Match[str]]:
    def is_code(found: re.Match[str]) -> bool:
        block = document.markdown.block_at(found.end() - 1)
        return block is not None and block.is_code

    content = document.content
    every = re.compile(_DEFINITION).finditer(content, document.front.end) if "]:" in content else ()
    return [found for found in every if not is_code(found)]


def label_of(definition: re.Match[str]) -> str:
    return (definition[1] or definition[3]).casefold()


def labels_in(source: str) -> set[str]:
    """The labels that a text may refer to."""
    pairs = (found.groups() for found in re.finditer(_REFERENCE, source))
    return {label.casefold() for pair in pairs for label in pair if label}


def _written_out(found: re.Match[str], defined: Mapping[str, str]) -> str:
    if found[1].startswith("^"):
        notes = filter(None, found.groups())
        return "".join(f"[^]({defined.get(label.casefold(), label)})" for label in notes)
    target = defined.get((found[2] or found[1]).casefold())
    return found[0] if target is None else f"[{found[1]}]({target})"
