"""A block's text without what only shapes it: wrapping, bullets, emphasis and a closing full stop.

Two texts are the same only if this makes them equal. Every word, number and sign stays.
"""

import re
from collections.abc import Mapping

from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind

_ITEM_MARK = re.compile(r"\s*(?:[-*+]|\d{1,9}[.)])(?:\s+|$)")
_HEADING_MARKS = re.compile(r"\A\s*#{1,6}(?:\s+|$)|\s+#+\s*\Z|\n[ \t]*(?:=+|-+)\s*\Z")
_QUOTE_MARKS = re.compile(r"(?m)^[ \t]*(?:>[ \t]?)+")
_FENCE = re.compile(r"[ \t]*(?:`{3,}|~{3,})[ \t]*")
_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.{1,2000}?)(?<!`)\1(?!`)")
# Not the stars of a glob or a product, nor the underscores of `__init__`.
_EMPHASIS = re.compile(
    r"(?<![\w*/.\\])(\*{1,3}|_|__(?=[^_]*\s[^_]*__))(?![\s*_./])(.{1,2000}?)(?<![\s*_/\\])\1(?![\w*/])"
    r"|(\*\*)(?=[^\x00-\x7f])(.{1,2000}?)\*\*",
    re.ASCII,
)
_ESCAPE = re.compile(r"\\([*_\[\]<>#|])")
_REFERENCE = re.compile(r"\[([^\[\]]{1,200})\](?:\[([^\[\]]{0,200})\])?(?![(:])")
DEFINITION = re.compile(
    r"(?m)^ {0,3}\[(\^[^\]\n]{1,200})\]:[ \t]*(.*(?:\n(?! {0,3}\[[^\]\n]+\]:)[ \t]*\S.*)*)"
    r"|^ {0,3}\[([^\]\n]{1,200})\]:[ \t]*(\S+(?:[ \t]+[\"'(].*)?)[ \t]*$"
)
_HELD = "\0"  # stands in for a code span; no text has this character


def plain(document: Document, block: Block) -> str:
    source = document.markdown.source(block)
    if block.is_code or "<pre" in source:
        return _code(document, block)
    if block.nested:
        source = _QUOTE_MARKS.sub("", source)
    if block.kind is BlockKind.HEADING:
        source = _HEADING_MARKS.sub("", source)
    elif block.kind is BlockKind.ITEM:
        source = _ITEM_MARK.sub("", source, count=1)
    elif block.kind is BlockKind.ROW:
        source = " | ".join(source.strip().strip("|").split("|"))
    return prose(source, document.cached(definitions))


def prose(source: str, defined: Mapping[str, str] | None = None) -> str:
    """With each footnote, and the target of each link, written out where it is referred to."""
    text = " ".join(source.split())
    spans = [found[2].strip() for found in _CODE_SPAN.finditer(text)] if "`" in text else []
    text = _CODE_SPAN.sub(_HELD, text) if spans else text
    for _ in range(2 if "*" in text or "_" in text else 0):  # one kind may hold another
        text = _EMPHASIS.sub(lambda found: found[2] or found[4], text)
    text = _ESCAPE.sub(r"\1", text) if "\\" in text else text
    if defined:
        text = _REFERENCE.sub(lambda found: _written_out(found, defined), text)
    if text.endswith((".", "。")) and not text.endswith(("..", " .")):
        text = text[:-1]
    waiting = iter(spans)
    return re.sub(_HELD, lambda _: next(waiting, ""), text) if spans else text


def _code(document: Document, block: Block) -> str:
    """Its language and its lines."""
    first, *rest = code_lines(document, block)
    if block.kind is BlockKind.FENCE:
        first = _FENCE.sub("", first, count=1)
        rest = rest[:-1] if rest and _FENCE.fullmatch(rest[-1]) else rest
    return "\n".join([first, *rest]).strip("\n")


def code_lines(document: Document, block: Block) -> list[str]:
    """Each indented as it is within the block, whatever list or quote that is in."""
    margin = block.start - document.text.line_at(block.start).start
    first, *rest = document.markdown.source(block).rstrip().split("\n")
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
    every = DEFINITION.finditer(content, document.front.end) if "]:" in content else ()
    return [found for found in every if not is_code(found)]


def label_of(definition: re.Match[str]) -> str:
    return (definition[1] or definition[3]).casefold()


def labels_in(source: str) -> set[str]:
    """The labels that a text may refer to."""
    pairs = (found.groups() for found in _REFERENCE.finditer(source))
    return {label.casefold() for pair in pairs for label in pair if label}


def _written_out(found: re.Match[str], defined: Mapping[str, str]) -> str:
    if found[1].startswith("^"):
        notes = filter(None, found.groups())
        return "".join(f"[^]({defined.get(label.casefold(), label)})" for label in notes)
    target = defined.get((found[2] or found[1]).casefold())
    return found[0] if target is None else f"[{found[1]}]({target})"
