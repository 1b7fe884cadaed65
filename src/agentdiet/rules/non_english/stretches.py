"""The stretches of a file that are not in English."""

import itertools
import re
from typing import Any, NamedTuple

from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind, Markdown
from agentdiet.rules.non_english import languages

# Code spans, link targets, addresses, tags, and words with a mark inside, such as file names.
_NOT_PROSE = (
    r"`[^`\n]{0,400}+`|\]\([^)\s]{0,400}+\)|https?://[!-~]++|<[^<>\n]{1,200}+>"
    r"|(?<![A-Za-z0-9])[A-Za-z0-9]++(?:[./_\\][A-Za-z0-9]++)++"
)
MIN_WORDS = 12
_THROUGHOUT = 0.85


class Stretch(NamedTuple):
    """Sections in a row that are in one language."""

    language: str
    span: Span
    openings: list[int]  # where the first block of each section starts
    is_whole_file: bool = False


class _Section(NamedTuple):
    blocks: list[Block]
    prose: str
    weight: languages.Weight

    @property
    def is_foreign(self) -> bool:
        return self.weight.foreign > self.weight.english


def find(document: Document) -> list[Stretch]:
    found = document.remembered(_plain)
    return [Stretch(language, Span(*span), *rest) for language, span, *rest in found]


def _plain(document: Document) -> list[tuple[Any, ...]]:
    return [(language, tuple(span), *rest) for language, span, *rest in _find(document)]


def _find(document: Document) -> list[Stretch]:
    if not languages.may_be_foreign(document):
        return []
    sections = _sections(document)
    foreign = [section for section in sections if section.is_foreign]
    if not foreign:
        return []
    overall = languages.weigh("\n".join(section.prose for section in foreign))
    all_prose = "\n".join(section.prose for section in sections)
    # Terse lists have few telling words, so a file may show what none of its sections does.
    english = sum(section.weight.english for section in sections if not section.is_foreign)
    is_one = len({section.weight.language for section in foreign if _is_long([section])}) <= 1
    if is_one and overall.foreign >= max(MIN_WORDS, _THROUGHOUT * (overall.foreign + english)):
        language = languages.refined(overall.language, all_prose)
        return [
            Stretch(language, document.whole, [sections[0].blocks[0].start], is_whole_file=True)
        ]
    return _runs(sections)


def _runs(sections: list[_Section]) -> list[Stretch]:
    """A section of only code or names neither starts one nor ends one."""
    prose = (section for section in sections if section.is_foreign or section.weight.english > 3)
    found = []
    for main, group in itertools.groupby(prose, lambda s: s.is_foreign and s.weight.language):
        run = list(group)
        if main and _is_long(run):
            language = languages.refined(main, "\n".join(section.prose for section in run))
            span = Span(run[0].blocks[0].start, run[-1].blocks[-1].end)
            found.append(Stretch(language, span, [section.blocks[0].start for section in run]))
    return found


def _is_long(sections: list[_Section]) -> bool:
    return sum(section.weight.foreign for section in sections) >= MIN_WORDS


def _sections(document: Document) -> list[_Section]:
    """Each heading with the blocks up to the next heading of any level."""
    markdown = document.markdown
    groups: list[list[Block]] = []
    for block in markdown.blocks:
        if block.kind is BlockKind.HEADING or not groups:
            groups.append([])
        groups[-1].append(block)
    sections = []
    for blocks in groups:
        written = "\n".join(markdown.source(b) for b in blocks if _is_prose(markdown, b))
        prose = re.sub(_NOT_PROSE, " ", written)
        sections.append(_Section(blocks, prose, languages.weigh(prose)))
    return sections


def _is_prose(markdown: Markdown, block: Block) -> bool:
    if block.kind is not BlockKind.ROW:
        return not block.is_code
    # Under an English head, cells in another language are data, as in a glossary.
    head = block.lead if block.lead and block.lead.kind is BlockKind.ROW else block
    return not markdown.source(head).isascii()
