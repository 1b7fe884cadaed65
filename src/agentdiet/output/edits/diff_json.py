"""The JSON of `diff`. docs/formats.md is its contract."""

from typing import Any

from agentdiet.rewrite.diff.model import ChangeKind, Comparison, Quotation

VERSION = 1


def document(comparison: Comparison) -> dict[str, Any]:
    return {
        "version": VERSION,
        "compared_with": comparison.name,
        "agents": [
            {"id": row.name, "before": row.before, "after": row.after}
            | {kind.value: comparison.passages(kind, row.name) for kind in ChangeKind}
            for row in comparison.totals
        ],
        "changes": [
            {
                "kind": change.kind.value,
                "agents": list(change.agents),
                "note": change.note,
                "same_words": change.is_regrouped,
                "before": _quote(change.before) if change.before else None,
                "after": _quote(change.after) if change.after else None,
                "closest": list(map(_quote, change.closest)),
            }
            for change in comparison.changes
        ],
        "newly_ignored": list(comparison.newly_ignored),
        "unchecked": [gap._asdict() for gap in comparison.unread],
    }


def _quote(quote: Quotation) -> dict[str, Any]:
    return {
        "path": quote.path,
        "line": quote.line,
        "end_line": quote.end_line,
        "heading": quote.heading,
        "tier": quote.tier.label,
        "folder": quote.scope.folder,
        "globs": list(quote.scope.globs),
        "passages": list(quote.texts),
    }
