"""The names in a text that may be those of packages."""

import itertools
import re

from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.mentions.phrases import MAX_MENTIONS

_PACKAGE = re.compile(r"(?:@[a-z0-9-]+/)?[a-z][a-z0-9]*(?:[-_][a-z0-9]+){0,5}")
_PRODUCT = r"[A-Z][A-Za-z0-9]++(?:\.js|(?:\.[A-Z][A-Za-z]++)++|(?:-[A-Za-z]++)++)?"
# A name with a capital, in the middle of a sentence or as an entry of a list.
_IN_PROSE = re.compile(
    rf"(?:(?:[a-z,:+(] |[(：])\**|^[ \t]*+[-*] \**(?={_PRODUCT}\**(?: \(| [-–—] | for |$)))"
    rf"({_PRODUCT}(?: {_PRODUCT}){{0,2}}+)(?![\w/]|\.\w|\**:| [A-Z])",
    re.MULTILINE,
)


_USED = re.compile(
    rf"\b(?:[Uu]ses?|using|with|via) \**({_PACKAGE.pattern})\**(?=[,.)]?\s*$|, | for )", re.M
)


def find(document: Document) -> dict[str, list[Span]]:
    """Where each name appears: as a whole code span, or as a name in prose."""
    found: dict[str, list[Span]] = {}
    content, markdown = document.content, document.markdown
    for start, end, _ in markdown.code_spans:
        if 2 < end - start < 60 and _PACKAGE.fullmatch(content, start, end):
            found.setdefault(content[start:end], []).append(Span(start, end))
    for block in markdown.blocks:
        if not block.is_code and not block.level:
            start = document.text.line_at(block.start).start
            for name, at in _in_prose(content[start : block.end]):
                found.setdefault(name, []).append(Span(start + at, start + at + len(name)))
    return dict(itertools.islice(found.items(), 2 * MAX_MENTIONS))


@caching.recent
def _in_prose(text: str) -> list[tuple[str, int]]:
    matches = (match for pattern in (_IN_PROSE, _USED) for match in pattern.finditer(text))
    return [(m[1], m.start(1)) for m in matches if len(m[1]) > 2 and not m[1].isupper()]
