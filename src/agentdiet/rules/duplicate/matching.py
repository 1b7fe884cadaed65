"""A file as the lines by which it is compared with others."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from agentdiet import tokens
from agentdiet.documents import markup
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind
from agentdiet.documents.passages import is_pointer

MIN_WARNING_TOKENS = 200  # few maintainers would act on less
MIN_PASSAGE_BYTES = 120  # about two sentences
_MARKS = " \t-*+>#0123456789.)"  # a copy is still one with other bullets, numbers or levels
MIN_KEY_LENGTH = 12
_SENTENCE_BYTES = 45
_SENTENCE_WORDS = 6
_RUN_BYTES = 120
_PART_OF_BLOCK_BYTES = 400
# One sentence that ends in the path of a doc, as a move leaves it.
_DOC_POINTER = re.compile(r"\w(?:[^\n.]|\.(?! )){0,300}`[^`\n]{1,300}\.md`[.。]")


class Line(NamedTuple):
    key: str
    whole: str  # the key of its block, which is the same however that is wrapped
    start: int
    end: int
    block: Block


def key_of(text: str) -> str:
    return " ".join(text.split()).lstrip(_MARKS)


def rough_keys(document: Document) -> set[str]:
    """The keys of all but the shortest lines. It does not parse, so it suits many files."""
    lines = document.content[document.front.end :].split("\n")
    keys = {line.lstrip(_MARKS).rstrip() for line in lines}
    return {key for key in keys if len(key) >= MIN_KEY_LENGTH}


def wrapped_keys(document: Document) -> set[str]:
    """The keys of the blocks that take several lines."""
    content = document.content
    sources = (content[block.start : block.end] for block in document.markdown.blocks)
    return {key_of(source) for source in sources if "\n" in source.rstrip()}


def may_be_significant(document: Document, shared: list[str]) -> bool:
    """Whether these keys could make up a significant run. Most pairs need no full comparison."""
    if size("".join(shared)) >= _PART_OF_BLOCK_BYTES:
        return True
    code = document.cached(_code)
    prose = [key for key in shared if key not in code]
    return any(map(is_long, prose)) or size("".join(prose)) >= _RUN_BYTES // 2


def _code(document: Document) -> set[str]:
    content = document.content
    fences = (
        content[b.start : b.end] for b in document.markdown.blocks if b.kind is BlockKind.FENCE
    )
    return {line.lstrip(_MARKS).rstrip() for line in "\n".join(fences).split("\n")}


def keys(document: Document) -> set[str]:
    found = document.cached(lines)
    return {line.key for line in found} | {line.whole for line in found}


def lines(document: Document) -> list[Line]:
    """Every line that says something. Comments, pointers and imports do not."""
    content = document.content
    found = []
    for block in document.markdown.blocks:
        at = block.start
        source = content[at : block.end].rstrip()
        if is_aside(source):
            continue
        whole = key_of(source) if "\n" in source else ""
        exact = source.split("\n")
        if block.is_code:  # where indentation carries meaning
            exact = markup.code_lines(document, block)
            whole = "\n".join(exact)
        for text, indented in zip(source.split("\n"), exact, strict=True):
            if key := text.lstrip(_MARKS).rstrip():
                key = indented if block.is_code else key
                found.append(Line(key, whole or key, at, at + len(text), block))
            at += len(text) + 1
    return found


def is_among(line: Line, others: set[str]) -> bool:
    return line.key in others or line.whole in others


def is_aside(source: str) -> bool:
    """A comment, or a pointer, which each section that moved needs for itself."""
    return source[:4] == "<!--" or is_pointer(source) or bool(_DOC_POINTER.fullmatch(source))


def weight(found: Iterable[Line]) -> int:
    """In bytes, which follow tokens across scripts better than characters do."""
    return size("".join([line.key.lstrip(_MARKS) for line in found]))


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def tokens_of(document: Document, found: Iterable[Line]) -> int:
    content = document.content
    return tokens.count("".join(f"{content[line.start : line.end]}\n" for line in found))


def runs(found: Iterable[Line], is_repeated: Callable[[Line], bool]) -> Iterator[list[Line]]:
    """Repeated lines that follow one another. A heading of their own does not part them."""
    run: list[Line] = []
    for line in found:
        if is_repeated(line):
            run.append(line)
        elif run and line.block.kind is not BlockKind.HEADING:
            yield run
            run = []
    if run:
        yield run


def is_significant(run: list[Line], others: set[str]) -> bool:
    """Whether a run is more than two texts would share by chance, as two examples do."""
    body = [line for line in run if line.block.kind is not BlockKind.HEADING]
    complete = [line for line in body if line.whole in others or is_sentence(line, line.key)]
    return (
        any(is_sentence(line, line.whole) for line in complete)
        or weight(complete) >= _RUN_BYTES
        or weight(body) >= _PART_OF_BLOCK_BYTES
    )


def is_sentence(line: Line, text: str) -> bool:
    return line.block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and is_long(text)


def is_long(text: str) -> bool:
    """Whether prose is a statement of its own, and too long to recur by chance."""
    if text.rstrip("*_").endswith((":", "：")):
        return False
    weighed = size(text)
    has_no_spaces = weighed > len(text) * 2  # as in Chinese
    return weighed >= _SENTENCE_BYTES and (has_no_spaces or text.count(" ") >= _SENTENCE_WORDS - 1)
