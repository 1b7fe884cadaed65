"""Paths, links, imports, globs and commands that lead nowhere."""

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.findings import Edit, Fix


def replacement(document: Document, span: Span, new: str | None) -> Fix | None:
    """Advice that names an exact edit, as that edit."""
    if not new:
        return None
    old = document.content[span.start : span.end]
    return Fix(f"Change {old} to {new}", (Edit(document.path, *span, new),))
