"""The texts that are most like another, among which a reader finds what to merge or drop."""

from collections import Counter
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.common import paths
from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document
from agentdiet.project import Project
from agentdiet.rules.excerpts import Excerpt, letters

MAX_SHOWN = 2
MIN_SHARE = 0.2  # of its text, word for word
MIN_CODE_SPANS = 3
_MAX_HOLDERS = 40  # of a feature; what is in more sections tells nothing
_MAX_DOCS = 200
_Feature = tuple[str, str]


class Neighbour(NamedTuple):
    excerpt: Excerpt
    has_its_heading: bool
    share: float  # of the text that this has word for word
    code_spans: int  # that both have

    @property
    def score(self) -> float:
        return 3 * self.share + self.has_its_heading + min(self.code_spans, 12) / 8


class Neighbourhood:
    """The sections of the instruction files, and of the docs that those point to."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self._holders: dict[_Feature, list[Excerpt]] = {}
        for document in self._documents():
            every = (Excerpt(document, section) for section in document.markdown.sections)
            for excerpt in (
                Excerpt(document),
                *(e for e in every if e.heading is not Excerpt(document).heading),
            ):
                for feature in _features(excerpt):
                    self._holders.setdefault(feature, []).append(excerpt)

    def _documents(self) -> list[Document]:
        project = self.project
        named = (target.path for d in project.documents for target in mentions.targets(project, d))
        docs = [path for path in dict.fromkeys(named) if paths.suffix(path) in (".md", ".mdc")]
        others = filter(None, map(project.store.get, docs[:_MAX_DOCS]))
        return list(filter(pieces.is_markdown, dict.fromkeys([*project.documents, *others])))

    def closest(self, excerpt: Excerpt) -> list[Neighbour]:
        """At most one from each file: the smallest section that has as much in common as any."""
        own = _features(excerpt)
        shared: dict[Excerpt, Counter[str]] = {}
        for feature, weight in own.items():
            holders = self._holders.get(feature, [])
            for other in holders if len(holders) <= _MAX_HOLDERS else ():
                if not _overlaps(excerpt, other):
                    shared.setdefault(other, Counter())[feature[0]] += weight
        size = sum(weight for (kind, _), weight in own.items() if kind == "text") or 1
        found = (
            Neighbour(e, bool(n["heading"]), n["text"] / size, n["code"]) for e, n in shared.items()
        )
        best: dict[Document, Neighbour] = {}
        for each in sorted(found, key=lambda n: (-n.score, len(n.excerpt.text))):
            is_dense = each.code_spans >= max(MIN_CODE_SPANS, len(each.excerpt.text) // 2000)
            if each.has_its_heading or each.share >= MIN_SHARE or is_dense:
                best.setdefault(each.excerpt.document, each)
        return list(best.values())[:MAX_SHOWN]


def _features(excerpt: Excerpt) -> dict[_Feature, int]:
    """Its heading, its passages and its code spans, each with its weight."""
    document, (start, end) = excerpt.document, excerpt.span
    own = (p for p in passages.within(document, start, end) if not p.is_heading)
    found = {("text", passage.text): len(passage.text) for passage in own}
    spans = document.markdown.code_spans_in(start, end)
    found |= {("code", document.content[code.start : code.end]): 1 for code in spans}
    return found | ({("heading", letters(excerpt.title)): 1} if excerpt.section else {})


def _overlaps(one: Excerpt, other: Excerpt) -> bool:
    is_apart = one.span.end <= other.span.start or other.span.end <= one.span.start
    return one.document is other.document and not is_apart
