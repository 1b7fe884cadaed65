"""The words beside a mention that make it less than a claim that something exists.

They only ever lower a guess, so a word that is not listed here costs one doubtful warning, and one
that is listed hides no proof. A false warning calls for better evidence, not for one more word.
"""

import enum
import functools
import itertools
import re

from agentdiet.common import caching
from agentdiet.common.text import Span
from agentdiet.documents import sentences
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind


class Qualifier(enum.Flag):
    NEGATED = enum.auto()
    EXAMPLE = enum.auto()
    CONDITIONAL = enum.auto()
    TO_BE_CREATED = enum.auto()
    PAST = enum.auto()


NONE = Qualifier(0)  # private functions give the plain numbers, which can be kept between runs

# For each qualifier: English before the mention, English after it, and other languages on either
# side. A final "*" makes a word a stem.
_TABLE = {
    Qualifier.NEGATED: (
        "no, not, none, never, don't, avoid, without, instead of, rather than, ❌",
        "not supported, unsupported, end of life, forbidden",
        "nicht, kein*, pas, não, nunca, не, 禁止, 不要, 没有, しない, ないで, 금지, 안됩",
    ),
    Qualifier.EXAMPLE: (
        "e g, example*, for instance, such as, like",
        "for example, etc, that repo*, other repo*",
        "z b, beispiel*, exemple*, ejemplo*, exemplo*, пример*, например, 例, 比如, 예시",
    ),
    Qualifier.CONDITIONAL: (
        "optional*, if there, look for, check for, check if",
        "exist, exists, if missing, if present, is present, if any, if available, optional",
        "falls, vorhanden, если, あれば, 如果, 若, 있으면",
    ),
    Qualifier.TO_BE_CREATED: (
        "creat*, generat*, write, writes, written, save*, output*, produce*, add, new, copy to",
        "created, generated, planned, not yet, to build, todo",
        "erstell*, cré*, crear, criar, созда*, 作成, 生成, 出力, 创建, 新建, 생성",
    ),
    Qualifier.PAST: (
        "removed, deleted, former*, previously, old, replace*, migrated from, no longer, is no",
        "removed, deleted, renamed, replaced, retired, deprecated, gone, no longer, not exist",
        "entfernt, gelöscht, supprimé*, eliminad*, removid*, удал*, 削除, 廃止, 删除, 移除, 삭제",
    ),
}
# What is added "to" or "in" a place is new, but the place is not.
_ADDED_TO = r"\b(?:add|create|new)\b(?=[^,:]* (?:to|in|into|under) \W*$)"
_WORDS_BESIDE, _WORDS_OF_A_LEAD = 4, 12
_CHARACTERS_READ = 300
_FIRST_UNSPACED = "\u2000"
# "create/modify" is two words, and no path.
_CODE = r"`[^`\n]*`|\]\([^)\s]*\)|(?<![\w./-])(?![a-z]++/[a-z]++(?![\w./-]))[\w.@-]*+/[\w./-]*+"
_FENCE = r"(?m)^ *```([\w+#-]*)[ \t]*$"
_DESCRIPTION = r"\s[-–—→#]\s|:\s"  # as in "`x.py` - lists deleted rows"


def qualifiers(document: Document, span: Span, block: Block) -> Qualifier:
    """Those within a few words of a mention, or in what introduces its list or section."""
    before = document.content[max(block.start, span.start - _CHARACTERS_READ) : span.start]
    after = document.content[span.end : min(block.end, span.end + _CHARACTERS_READ)]
    beside = _beside(before, after, block.is_code)
    return Qualifier(beside | document.cached(_of_introduction, block))


def qualifiers_around(document: Document, span: Span, block: Block) -> Qualifier:
    """Those anywhere in a mention's paragraph, or its line of code."""
    start, end = document.text.line_at(span.start) if block.is_code else (block.start, block.end)
    start, end = max(start, span.start - _CHARACTERS_READ), min(end, span.end + _CHARACTERS_READ)
    before = re.sub(_ADDED_TO, "", document.content[start : span.start].lower())
    text = before + document.content[span.start : end]
    return Qualifier(_anywhere_in(text) | document.cached(_of_introduction, block))


def is_quoted(document: Document, block: Block) -> bool:
    """Whether a block is part of a sample of text: in <example> tags, or in a Markdown fence."""
    samples = (*document.cached(_tagged_examples), *document.cached(_leaked_examples))
    return any(start < block.end and block.start < end for start, end in samples)


@caching.recent
@caching.remembered
def _beside(before: str, after: str, is_code: bool) -> int:
    found = 0
    if is_code:
        *above, before = before.split("\n")
        comments = [line for line in above[-3:] if line.lstrip().startswith(("#", "//"))]
        found |= _in(_words("".join(comments[-1:]))[:_WORDS_OF_A_LEAD], side=0)
        after = after.partition("\n")[0].replace("#", "")
    before, _, after = _without_code(f"{before}\0{after}").partition("\0")
    before, after = sentences.around(before.rpartition("|")[2], after.partition("|")[0])
    before = re.sub(_ADDED_TO, "", re.sub(r"\([^()]*\)", " ", before))
    claim, *description = re.split(_DESCRIPTION, after, maxsplit=1)
    following = _words(claim) or _words("".join(description))[:1]
    return found | _in(_words(before)[-_WORDS_BESIDE:], 0) | _in(following[:_WORDS_BESIDE], 1)


@caching.recent
@caching.remembered
def _anywhere_in(text: str) -> int:
    words = _words(_without_code(text))
    return _in(words, 0) | _in(words, 1)


def _of_introduction(document: Document, block: Block) -> int:
    """What the line above a list or a code block says, and the headings above that."""
    found = Qualifier.EXAMPLE.value if is_quoted(document, block) else 0
    for lead in itertools.islice(block.leads(), 3):
        text = document.content[max(lead.start, lead.end - _CHARACTERS_READ) : lead.end].strip()
        if lead.kind is BlockKind.ROW or text.rstrip("*_").endswith((":", "：")) or block.is_code:
            found |= _of_lead(text)
    return found | document.cached(_of_heading, block.heading)


def _of_heading(document: Document, heading: Block | None) -> int:
    # A file's title says what the whole file is for, not what one mention is.
    if heading is None or (heading.level == 1 and not heading.heading):
        return 0
    outer = document.cached(_of_heading, heading.heading) & Qualifier.EXAMPLE.value
    return outer | _in(_words(_without_code(document.markdown.title(heading)[:200])), 0)


def _tagged_examples(document: Document) -> list[Span]:
    """What lies between <example> and its closing tag. A tag that is only named opens nothing."""
    found, opened = [], []
    for tag in re.finditer(r"<(?<!`<)(/?)example", document.content):
        if not tag[1]:
            opened.append(tag.start())
        elif opened:
            found.append(Span(opened.pop(), tag.end()))
    return found


def _leaked_examples(document: Document) -> list[Span]:
    """The rest of each sample of Markdown whose fence a code block inside it closed too early."""
    found, depth, start = [], 0, 0
    has_sample = "```markdown" in document.content or "```md" in document.content
    for fence in re.finditer(_FENCE, document.content) if has_sample else ():
        if not depth and fence[1] in ("markdown", "md"):
            depth, start = 1, 0
        elif depth and fence[1]:
            depth += 1
        elif depth:
            depth, start = depth - 1, start or fence.end()
            if not depth and start < fence.start():
                found.append(Span(start, fence.start()))
    return found


@caching.recent
@caching.remembered
def _of_lead(text: str) -> int:
    last = "".join(sentences.split(_without_code(text), at_semicolons=True)[-1:])
    return _in(_words(last)[-_WORDS_OF_A_LEAD:], 0)


def _without_code(text: str) -> str:
    """Code, link targets and paths say nothing, and do not count as words. A NUL is kept."""
    return re.sub(
        _CODE, lambda code: "\0" if "\0" in code[0] else " ", text.lower().replace("’", "'")
    )


def _words(text: str) -> list[str]:
    """Three characters of Chinese or Japanese count as one word."""
    found = re.findall(r"[^\x00-\u2fff]{1,3}|❌|[\w']+", text.lower())
    return [word.strip("'_") for word in found if word.strip("'_") not in ("", "and", "or")]


def _in(words: list[str], side: int) -> int:
    text = f" {' '.join(words)} \0{''.join(words)}"
    sought = _phrases(side, text.isascii())
    return sum(bit for bit, phrases in sought if any(map(text.__contains__, phrases)))


@functools.cache
def _phrases(side: int, only_ascii: bool) -> list[tuple[int, list[str]]]:
    """Those of scripts with spaces have a space on each side, so they match only whole words."""

    def sought(phrases: str) -> list[str]:
        kept = (p for p in phrases.split(", ") if p and (p.isascii() or not only_ascii))
        return [p if p[0] >= _FIRST_UNSPACED else f" {p} ".replace("* ", "") for p in kept]

    return [(q.value, sought(f"{sides[side]}, {sides[2]}")) for q, sides in _TABLE.items()]
