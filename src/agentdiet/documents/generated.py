"""Text that a tool writes, and would write again over any edit."""

import re

from agentdiet.common import paths
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore

_OPENING_LINES = 6
_MADE = r"(?:auto(?:matically|-)? ?)?generated"
_HANDS_OFF = r"(?:do not|don't|never) (?:edit|modify)"
# Instructions often speak of generated files, so a notice must be about the file itself.
_NOTICE = (
    rf"@generated\b|\bthis (?:file|document) (?:is|was|has been) (?:\w+ )?{_MADE}"
    rf"|{_HANDS_OFF} this file"
    rf"|^[\W_]{{0,12}}(?:code )?{_MADE}(?: file)?(?: (?:by|from|with)\b| ?[-–—.:;,])"
    rf"|^[\W_]{{0,12}}{_HANDS_OFF}(?: by hand| directly| manually)?"
    rf"(?:[\W_]{{0,12}}$|[.!:] | [-–—] )"
)
_NOTICE_IN_COMMENT = rf"{_MADE}|{_HANDS_OFF}|\bmanaged by\b|\bsynced from\b"
_BOUND = r"(?<![a-z])(?:(begin|start)|end)(?![a-z])"
_TOOL_TAG = r"^<([a-z]+-[a-z-]*guidelines)>$"


def is_generated(store: DocumentStore, document: Document) -> bool:
    """Whether the whole file is marked so, in its first lines or in .gitattributes."""
    if document.cached(_has_notice):
        return True
    for folder in reversed(paths.lineage(paths.parent(document.path))):
        attributes = store.get(paths.join(folder, ".gitattributes"))
        if attributes and "linguist-generated" in attributes.content:
            name = document.path[len(folder) :].lstrip("/")
            verdict = attributes.cached(_generated_patterns).verdict(name, maybe_folder=False)
            if verdict is not None:
                return verdict
    return False


def is_managed(document: Document, start: int, end: int) -> bool:
    """Whether a span reaches between the marks that a tool keeps its own text in."""
    return any(start < part.end and part.start < end for part in document.cached(managed_parts))


def managed_parts(document: Document) -> list[Span]:
    """As from `<!-- BEGIN tool -->` to `<!-- END tool -->`."""
    content = document.content
    parts = []
    opened: list[int] = []
    for comment in document.markdown.comments if "<!--" in content else ():
        words = content[comment.start : min(comment.end, comment.start + 200)].lower()
        bound = None if "agentdiet" in words else re.search(_BOUND, words)
        if bound and bound[1]:
            opened.append(comment.start)
        elif bound and opened:
            parts.append(Span(opened.pop(), comment.end))
    if "guidelines>" in content and (tag := re.search(_TOOL_TAG, content, re.MULTILINE)):
        closing = content.rfind(f"</{tag[1]}>")
        if closing > tag.start():
            parts.append(Span(tag.start(), closing + len(tag[0]) + 1))
    return parts


def _has_notice(document: Document) -> bool:
    header = document.content[: document.body.start].split("\n")
    lines = document.content[document.body.start :][:2000].split("\n")
    opening = [line for line in lines if line.strip()][:_OPENING_LINES]
    text = "\n".join([*(line for line in header if line.startswith("#")), *opening]).lower()
    parts = document.cached(managed_parts)
    if parts and parts[0].start < document.body.start + len(text):
        return False  # the notice is about that part
    comments = re.findall(r"<!--(.*?)(?:-->|\Z)", text, re.DOTALL)
    return bool(re.search(_NOTICE, text, re.MULTILINE)) or any(
        re.search(_NOTICE_IN_COMMENT, comment) for comment in comments
    )


def _generated_patterns(attributes: Document) -> IgnoreRules:
    patterns = []
    for pattern, *words in filter(None, map(str.split, attributes.content.split("\n"))):
        if {"linguist-generated", "linguist-generated=true"}.intersection(words):
            patterns.append(pattern)
        elif {"-linguist-generated", "linguist-generated=false"}.intersection(words):
            patterns.append(f"!{pattern}")
    return IgnoreRules(patterns)
