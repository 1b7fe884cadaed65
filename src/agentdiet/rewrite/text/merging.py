"""Puts one text into another, section by section. It only ever inserts."""

from collections.abc import Collection, Iterator, Sequence

from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document, parsed
from agentdiet.documents.markdown import BlockKind, Section
from agentdiet.documents.pieces import Piece
from agentdiet.rewrite.text import similarity, splice
from agentdiet.rewrite.text.splice import Cut

GENERAL_TITLE = "General instructions"
_BREAK = "\n---\n\n"  # no label or lead-in reaches past it
_Sourced = tuple[Document, Piece]


def merged(ours: str, theirs: Document, neutral: Collection[str] = ()) -> str:
    """Each section joins the one under the same headings, or else becomes a new one.

    A `neutral` title counts as no title.
    """
    original = parsed(ours)
    titled = _partners(original, original.markdown.chapters[1:], theirs, _chapters(theirs))
    gap = "\n"
    for chapter in _chapters(theirs):
        document = parsed(ours)
        homes = document.markdown.chapters
        if _name(theirs, chapter) in ("", *neutral):
            home = next((c for c in homes[1:] if _name(document, c) in neutral), None)
            home = home or (homes[0] if homes[0] in _chapters(document) or not homes[1:] else None)
        else:
            partner = titled.get(chapter)
            home = partner and homes[original.markdown.chapters.index(partner)]
        if home:
            ours, gap = joined(document, home, theirs, chapter), "\n"
        else:
            ours = f"{ours.rstrip()}\n{gap}{_under_a_title(theirs, chapter, neutral)}".lstrip("\n")
            gap = "\n" * theirs.content[: chapter.end].endswith("\n\n")
    return ours


def appended(ours: str, theirs: Document, neutral: Collection[str]) -> str:
    """All of it follows, under titles of its own."""
    chapters = (_under_a_title(theirs, chapter, neutral) for chapter in _chapters(theirs))
    return ours.rstrip() + "\n" + _BREAK + "\n".join(chapters)


def joined(ours: Document, home: Section, theirs: Document, section: Section) -> str:
    """Our text, with what is below one heading of theirs put below one of ours."""
    return splice.applied(ours, _cuts(ours, home, theirs, section))


def at_level(document: Document, span: Span, level: int) -> str:
    """A text with its highest headings at this level, and the others as far below as they were."""
    sections = [s for s in document.markdown.sections if span.start <= s.start < span.end]
    shift = level - min((section.heading.level for section in sections), default=level)
    text, done = "", span.start
    for section in sections if shift else ():
        marks = "#" * min(section.heading.level + shift, 6)
        text += f"{document.content[done : section.start]}{marks} {section.title}\n"
        done = pieces.after_text(document, section.start, section.body.start)
    return (text + document.content[done : span.end]).strip("\n") + "\n"


def _chapters(document: Document) -> list[Section]:
    return [c for c in document.markdown.chapters if document.content[c.start : c.end].strip()]


def _name(document: Document, section: Section) -> str:
    is_untitled = section.heading.start == section.heading.end
    return "" if is_untitled else passages.at(document, section.start).text


def _under_a_title(document: Document, chapter: Section, neutral: Collection[str]) -> str:
    if _name(document, chapter) not in ("", *neutral):
        return document.content[chapter.start : chapter.end].strip("\n") + "\n"
    body = document.content[chapter.body.start : chapter.end].strip("\n")
    return f"# {GENERAL_TITLE}\n\n{body}\n"


def _partners(
    ours: Document, homes: Sequence[Section], theirs: Document, sections: Sequence[Section]
) -> dict[Section, Section]:
    """Of several sections with one heading, each has the one of the same rank."""
    free = group_by(homes, lambda home: _name(ours, home))
    return {s: same.pop(0) for s in sections if (same := free.get(_name(theirs, s)))}


def _cuts(ours: Document, home: Section, theirs: Document, section: Section) -> Iterator[Cut]:
    body = pieces.trimmed(ours, home.body)
    had = ours.content[slice(*body)].strip("\n")
    text = _merged_body(had, theirs.content[slice(*pieces.trimmed(theirs, section.body))])
    if text != had:
        yield Cut(*body, text)
    partners = _partners(ours, home.subsections, theirs, section.subsections)
    for inner, partner in partners.items():
        yield from _cuts(ours, partner, theirs, inner)
    level = home.subsections[-1].heading.level if home.subsections else home.heading.level + 1
    end = pieces.trimmed(ours, Span(home.start, home.end)).end
    for inner in (inner for inner in section.subsections if inner not in partners):
        span = pieces.trimmed(theirs, Span(inner.start, inner.end))
        yield Cut(end, end, at_level(theirs, span, level).rstrip("\n"))


def _merged_body(ours: str, theirs: str) -> str:
    """Interleaved if nothing comes under a paragraph that it lacked; else one after the other."""
    theirs = theirs.strip("\n")
    if not (ours and theirs):
        return ours or theirs
    mine, others = _pieces(ours), _pieces(theirs)
    own, new = _only_in(mine, others), _only_in(others, mine)
    versions = _versions(own, new)
    order = _interleaved(mine, others, versions)
    text = _joined(order) if new else ours
    is_intact = set(map(_key, _pieces(text))) == set(map(_key, mine + others))
    is_in_order = all(_gains_no_paragraph(order, side, versions) for side in (mine, others))
    if is_intact and is_in_order and not (_has_steps(own) and _has_steps(new)):
        return text
    return f"{ours}\n{_BREAK}{theirs}"


def _only_in(side: list[_Sourced], other: list[_Sourced]) -> list[_Sourced]:
    shared = set(map(_key, other))
    return [piece for piece in side if _key(piece) not in shared]


def _versions(own: list[_Sourced], new: list[_Sourced]) -> dict[object, object]:
    """For each new piece that resembles one of ours, that one."""
    texts = ([(" ".join(piece.texts), "") for _, piece in side] for side in (new, own))
    return {_key(new[at]): _key(own[n]) for at, n in similarity.pairs(*texts).items()}


def _has_steps(side: list[_Sourced]) -> bool:
    return any(piece.passages[0].step for _, piece in side)


def _pieces(body: str) -> list[_Sourced]:
    # Between two headings, the first line is no front matter and the last closes no file.
    document = parsed(f"# Notes\n\n{body}\n\n# Notes\n")
    return [(document, p) for p in pieces.within(document, document.markdown.sections[0].body)]


def _key(sourced: _Sourced) -> object:
    document, piece = sourced
    if piece.kind is None:  # a definition, whose label counts
        return document.content[slice(*piece.span)].strip()
    return tuple((p.text, p.context, bool(p.step)) for p in piece.passages)


def _interleaved(
    mine: list[_Sourced], others: list[_Sourced], versions: dict[object, object]
) -> list[_Sourced]:
    """Each new piece follows its other version, or else stays beside the pieces that it was."""
    places = {_key(piece): at for at, piece in enumerate(mine)}
    anchors = [places.get(versions.get(key, key)) for key in map(_key, others)]
    known = [n for n, anchor in enumerate(anchors) if anchor is not None]
    first = anchors[known[0]] if known else None
    ranked, at = list(enumerate(mine)), (first or 0) - 1
    for number, (piece, anchor) in enumerate(zip(others, anchors, strict=True)):
        is_last = (not known or number > known[-1]) and piece[1].kind is not BlockKind.ROW
        at = anchor if anchor is not None else len(mine) if is_last else at
        ranked += [(at, piece)] * (_key(piece) not in places)
    return [piece for _, piece in sorted(ranked, key=lambda entry: entry[0])]


def _gains_no_paragraph(
    order: list[_Sourced], side: list[_Sourced], versions: dict[object, object]
) -> bool:
    """Any paragraph may limit what is below it. Another version of one's own does not count."""
    own = {_key(piece): at for at, piece in enumerate(side)}
    paired = {*versions, *versions.values()}
    lowest = -1  # the place in `side` that a piece must have below the paragraphs so far
    for piece in order:
        key = _key(piece)
        if own.get(key, lowest) < lowest:
            return False
        if piece[1].kind in (BlockKind.PARAGRAPH, BlockKind.HTML) and key not in paired:
            lowest = max(lowest, own.get(key, len(side)))
    return True


def _joined(order: list[_Sourced]) -> str:
    text, last = "", None
    for document, piece in order:
        if last:
            gap = document.content[last[1].span.end : piece.span.start]
            is_next = last[0] is document and last[1].span.end <= piece.span.start
            text += gap if is_next and not gap.strip() else pieces.gap_between(last[1], piece)
        text += document.content[slice(*piece.span)]
        last = document, piece
    return text.rstrip("\n")
