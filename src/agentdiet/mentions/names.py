"""The identifiers, package names and skill names that an instruction file has."""

import re
from typing import NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block

# A name, or a call, a generic type or an assignment of it: `Cart.add_item(x)`, `Box<T>`, `KEY=1`.
_REFERENCE = re.compile(r"[$@#]?([A-Za-z_]\w*+(?:(?:\.|::|#|->)\w++)*+)(?:[(<=].*|[!?])?", re.A)
_PACKAGE = re.compile(r"/?((?:@[a-z][\w.-]*/[a-z][\w.]*|[a-z][a-z\d]*(?=-))(?:-[a-z\d]+)*)")
_SEVERAL_WORDS = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]")
_MODULE = re.compile(r"(?:[A-Z]\w*(?:\.|::))+[A-Z][a-z]+")  # whose last part alone says too little
_BOLD = re.compile(r"\*\*([A-Za-z_]\w{5,})(?:\(\))?:?\*\*", re.A)
_FILE_NAME = re.compile(r"\.[a-z]{1,4}$")
_IMPORTS = dict.fromkeys(
    ("js", "jsx", "javascript", "ts", "tsx", "typescript", "vue", "svelte"),
    r"""(?m)^[ \t]*(?:import|\})[^'"\n]{0,200} ["']([@~#][\w./-]{1,200})["']""",
) | dict.fromkeys(("py", "python"), r"(?m)^[ \t]*(?:from|import) (\w+(?:\.\w+)+)")
MIN_CHARACTERS, MAX_CHARACTERS = 6, 80


class Name(NamedTuple):
    text: str
    span: Span
    block: Block


def names(document: Document) -> list[Name]:
    """A single plain word is left out: it occurs everywhere, and so proves nothing."""
    content, markdown, found = document.content, document.markdown, []
    for start, end, block in markdown.code_spans:
        if package := _PACKAGE.fullmatch(content, start, end):
            found.append(Name(package[1], Span(*package.span(1)), block))
        elif reference := _REFERENCE.fullmatch(content, start, end):
            is_file = _FILE_NAME.search(reference[1]) and reference.end(1) == end
            parts = () if is_file else re.compile(r"\w+").finditer(content, *reference.span(1))
            if _MODULE.fullmatch(reference[1]):
                found.append(Name(reference[1], Span(*reference.span(1)), block))
            found += [
                Name(p[0], Span(*p.span()), block) for p in parts if _SEVERAL_WORDS.search(p[0])
            ]
    for match in _BOLD.finditer(content):
        holder = markdown.block_at(match.start())
        if holder and not holder.is_code and _SEVERAL_WORDS.search(match[1]):
            found.append(Name(match[1], Span(*match.span(1)), holder))
    return [
        name
        for name in sorted(found, key=lambda name: name.span)
        if MIN_CHARACTERS <= len(name.text) <= MAX_CHARACTERS
        and not markdown.in_comment(name.span.start)
        and not re.match(r"(?i)(?:my|your|foo|some)(?:[-_]|(?-i:[A-Z]))", name.text)
    ]


def sample_imports(document: Document) -> list[Name]:
    """The dotted, aliased and scoped modules that samples of code import."""
    return [
        Name(match[1], Span(*match.span(1)), block)
        for block in document.markdown.blocks
        if block.language in _IMPORTS
        for match in re.compile(_IMPORTS[block.language]).finditer(
            document.content, block.start, block.end
        )
    ]
