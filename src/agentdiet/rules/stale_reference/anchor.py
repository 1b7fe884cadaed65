import re
from collections.abc import Iterator
from functools import partial

from agentdiet.common import paths, wording
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind
from agentdiet.findings import Finding
from agentdiet.mentions.path_mentions import Mention
from agentdiet.mentions.qualifiers import is_quoted
from agentdiet.mentions.resolver import Resolver, resolvers
from agentdiet.project import Project
from agentdiet.rules.excerpts import letters
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import replacement
from agentdiet.rules.verdicts import Observation, Signals

WHAT = """
Finds a link to a heading that the target file does not have. Anchors are compared by their letters
and digits alone, so the differences between Markdown renderers never count. Explicit `id`, `name`
and `{#id}` anchors are honoured.
"""
WHY = "The agent looks for a section that was renamed or removed, and may miss its instructions."
EXAMPLE = Example(
    {"AGENTS.md": "See [releases](#releasing).\n\n## Releases\n\nTag it.\n"},
    corrected={"AGENTS.md": "See [releases](#releases).\n\n## Releases\n\nTag it.\n"},
)

MAX_PER_FILE = 500


def observe(project: Project) -> Iterator[Observation]:
    for resolver in project.cached(resolvers).values():
        for mention, path in resolver.cached(_to_headings):
            if target := project.store.get(path):
                document, holds = resolver.document, _has(target, mention.anchor)
                span = Span(mention.span.end, mention.span.end + len(mention.anchor) + 1)
                is_sample = resolver.scope.is_borrowed or is_quoted(document, mention.block)
                signals = Signals(holds=holds, borrowed=is_sample, broken=not holds)
                describe = partial(_finding, document, mention, span, target)
                yield Observation(document, span, signals, describe, f"a heading of {path}")


def _to_headings(resolver: Resolver) -> list[tuple[Mention, str]]:
    linked = [(m, path) for m, path in resolver.found.items() if m.anchor and path][:MAX_PER_FILE]
    exact = ((m, path) for m, path in linked if not m.path or path in resolver.candidates(m))
    return [(mention, path) for mention, path in exact if path.endswith((".md", ".mdc"))]


def _finding(document: Document, mention: Mention, span: Span, target: Document) -> Finding:
    guess = wording.nearest(mention.anchor, list(target.cached(_anchors).values())[:500], 0.7)
    return Finding(
        document.place(span),
        f"{'This file' if target is document else target.path} has no heading #{mention.anchor}.",
        f"Did you mean #{guess}?" if guess else "Point the link at a heading that exists.",
        f"{mention.written}#{mention.anchor}",
        suggestion=replacement(document, span, guess and f"#{guess}"),
    )


def _has(document: Document, anchor: str) -> bool:
    anchor = paths.unquoted(anchor)
    if re.fullmatch(r"top|L\d+.*|\d+(?:-\d+)?", anchor):
        return True
    forms = (anchor, re.sub(r"-\d{1,2}$", "", anchor), anchor.removeprefix("user-content-"))
    return any(letters(form) in document.cached(_anchors) for form in forms)


def _anchors(document: Document) -> dict[str, str]:
    """Each anchor's usual spelling, by its letters."""
    markdown = document.markdown
    titles = (markdown.title(b)[:300] for b in markdown.blocks if b.kind is BlockKind.HEADING)
    names = [
        re.sub(r"\]\([^)]*\)|</?[a-z]+(?: [^>]*)?>(?![^`]*`)|&\w+;", "", title) for title in titles
    ]
    if any(mark in document.content for mark in ("id=", "name=", "{#")):
        names += re.findall(r"""(?:\b(?:id|name)=["']?|\{#)([\w.:-]+)""", document.content)
    return {letters(n): re.sub(r"[^\w -]", "", n.lower()).replace(" ", "-") for n in names}


RULE = by_table(
    "stale-reference/anchor",
    "A link leads to a heading that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
