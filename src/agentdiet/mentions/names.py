"""The identifiers, packages, skills and libraries that an instruction file names."""

import itertools
import re
from typing import NamedTuple

from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block
from agentdiet.mentions.phrases import MAX_MENTIONS

# A name, or a call, a generic type or an assignment of it: `Cart.add_item(x)`, `Box<T>`, `KEY=1`.
_REFERENCE = r"(?a)[$@#]?([A-Za-z_]\w*+(?:(?:\.|::|#|->)\w++)*+)(?:[(<=].*|[!?])?"
_PACKAGE = r"/?((?:@[a-z][\w.-]*/[a-z][\w.]*|[a-z][a-z\d]*(?=-))(?:-[a-z\d]+)*)"
_SEVERAL_WORDS = r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|[A-Za-z\d]_[A-Za-z]"
_MODULE = r"(?:[A-Z]\w*(?:\.|::))+[A-Z][a-z]+"  # whose last part alone says too little
_BOLD = r"(?a)\*\*([A-Za-z_]\w{5,})(?:\(\))?:?\*\*"
_FILE_NAME = r"\.[a-z]{1,4}$"
_IMPORTS = dict.fromkeys(
    ("js", "jsx", "javascript", "ts", "tsx", "typescript", "vue", "svelte"),
    r"""(?m)^[ \t]*(?:import|\})[^'"\n]{0,200} ["']([@~#][\w./-]{1,200})["']""",
) | dict.fromkeys(("py", "python"), r"(?m)^[ \t]*(?:from|import) (\w+(?:\.\w+)+)")
MIN_CHARACTERS, MAX_CHARACTERS = 6, 80
_LIBRARY = r"(?:@[a-z0-9-]+/)?[a-z][a-z0-9]*(?:[-_][a-z0-9]+){0,5}"
_PRODUCT = r"[A-Z][A-Za-z0-9]++(?:\.js|(?:\.[A-Z][A-Za-z]++)++|(?:-[A-Za-z]++)++)?"
# A name with a capital, in the middle of a sentence or as an entry of a list.
_IN_PROSE = (
    rf"(?m)(?:(?:[a-z,:+(] |[(：])\**|^[ \t]*+[-*] \**(?={_PRODUCT}\**(?: \(| [-–—] | for |$)))"
    rf"({_PRODUCT}(?: {_PRODUCT}){{0,2}}+)(?![\w/]|\.\w|\**:| [A-Z])"
)
_USED = rf"(?m)\b(?:[Uu]ses?|using|with|via) \**({_LIBRARY})\**(?=[,.)]?\s*$|, | for )"


class Name(NamedTuple):
    text: str
    span: Span
    block: Block


def identifiers(document: Document) -> list[Name]:
    """A single plain word is left out: it occurs everywhere, and so proves nothing."""
    blocks, found = document.markdown.blocks, document.remembered(_identifiers)
    return [Name(text, Span(at, at + len(text)), blocks[block]) for at, text, block in found]


def _identifiers(document: Document) -> list[tuple[int, str, int]]:
    """Each after its offset, and with the index of its block."""
    content, markdown = document.content, document.markdown
    index = {block: at for at, block in enumerate(markdown.blocks)}
    found = [
        (start + at, name, index[block])
        for start, end, block in markdown.code_spans
        for name, at in _in_code(content[start:end])
    ]
    for match in re.finditer(_BOLD, content):
        holder = markdown.block_at(match.start())
        is_name = re.search(_SEVERAL_WORDS, match[1]) and _is_telling(match[1])
        if is_name and holder and not holder.is_code:
            found.append((match.start(1), match[1], index[holder]))
    return sorted(each for each in found if not markdown.in_comment(each[0]))


@caching.recent
def _in_code(code: str) -> list[tuple[str, int]]:
    """The names in a code span, each with its offset."""
    found = []
    if package := re.fullmatch(_PACKAGE, code):
        found = [(package[1], package.start(1))]
    elif reference := re.fullmatch(_REFERENCE, code):
        whole, at = reference[1], reference.start(1)
        is_file = re.search(_FILE_NAME, whole) and reference.end(1) == len(code)
        parts = () if is_file else re.finditer(r"\w+", whole)
        found = [(p[0], at + p.start()) for p in parts if re.search(_SEVERAL_WORDS, p[0])]
        found += [(whole, at)] if re.fullmatch(_MODULE, whole) else []
    return [(name, at) for name, at in found if _is_telling(name)]


def _is_telling(name: str) -> bool:
    is_made_up = re.match(r"(?i)(?:my|your|foo|some)(?:[-_]|(?-i:[A-Z]))", name)
    return MIN_CHARACTERS <= len(name) <= MAX_CHARACTERS and not is_made_up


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


def libraries(document: Document) -> dict[str, list[Span]]:
    """Where each name that may be a library's appears: as a whole code span, or in prose."""
    found: dict[str, list[Span]] = {}
    content, markdown = document.content, document.markdown
    for start, end, _ in markdown.code_spans:
        if 2 < end - start < 60 and re.compile(_LIBRARY).fullmatch(content, start, end):
            found.setdefault(content[start:end], []).append(Span(start, end))
    for block in markdown.blocks:
        if not block.is_code and not block.level:
            start = document.text.line_at(block.start).start
            for name, at in _in_prose(content[start : block.end]):
                found.setdefault(name, []).append(Span(start + at, start + at + len(name)))
    return dict(itertools.islice(found.items(), 2 * MAX_MENTIONS))


@caching.recent
@caching.remembered
def _in_prose(text: str) -> list[tuple[str, int]]:
    matches = (match for pattern in (_IN_PROSE, _USED) for match in re.finditer(pattern, text))
    return [(m[1], m.start(1)) for m in matches if len(m[1]) > 2 and not m[1].isupper()]
