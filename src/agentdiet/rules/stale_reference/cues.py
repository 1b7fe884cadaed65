"""What the words around a reference say about whether its target should exist."""

import enum
import functools
import re

from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, Kind
from agentdiet.text import Span


class Cue(enum.Flag):
    NONE = 0
    GONE = enum.auto()  # said to be removed or absent
    DENIED = enum.auto()  # near a negation, which may or may not be about it
    EXAMPLE = enum.auto()
    FUTURE = enum.auto()  # to be created, or generated
    OPTIONAL = enum.auto()
    ELSEWHERE = enum.auto()  # in another repository, or in a user's project


_WORDS = {
    Cue.GONE: r"""\b(?:removed|deleted|dropped|retired|no\ longer|formerly|previously|used\ to\ be
        |(?:was|were|been)\ (?:renamed|moved|replaced|merged|split)|(?:renamed|moved|migrated)\ from
        |(?:is|are)\ (?:no|gone)|there's\ no|(?:not|n't|never)\ exist|non-?existent|obsolete
        |supersede[sd]|entfernt|gelöscht|nicht\ mehr|supprimée?s?|eliminad[oa]s?|removid[oa]s?)\b
        |n't\ exist|удал[её]н|больше\ не|削除|廃止|存在しない|删除|移除|不存在|废弃|삭제|제거|없[다음습]""",
    Cue.DENIED: r"""\b(?:no|not|never|nor|without|avoid|instead\ of|rather\ than|old|legacy|former
        |deprecated|replace[sd]|wrong|bad|incorrect|forbidden|missing|delete|remove|nicht|kein\w*|nie
        |pas|não|nunca|не|нет)\b|n['’]t\b|[❌✗🚫]|禁止|不要|ない|않|금지""",
    Cue.EXAMPLE: r"""\b(?:e\.?g\b|examples?\b|for\ instance|such\ as|like\b|samples?\b|template
        |typical|usually|common(?:ly)?\b|similar|equivalent|etc\b|naming|convention|named\b|pattern
        |suggest|recommend|propos|imagine|suppose|specific\b|single\b|each\b|z\.\ ?b\.|beispiel
        |exemple|ejemplo|exemplo|ex[.:]|пример|например)|例|比如|如：|예:|예시|예를""",
    Cue.FUTURE: r"""\b(?:creat|generat|writ(?:e|ten|ing)|sav(?:e|ing)|output|produc|emit|scaffold
        |stor(?:e|ing)\b|new\b|add\ (?:a|an|the|one)\b|put\b|place[ds]?\b|cop(?:y|ies|ied)|renam|mov(?:e|ing)\b
        |will\b|planned|future|todo|yet\b|build(?:s)?\ (?:to|into)|built|compil|download|install
        |cache|logs?\b|logged|temp|runtime|artifacts?\b|export|append|record|ignored|untracked
        |erstell|anleg|cré|génér|cria|созда|генер|сохран)|作成|生成|出力|保存|创建|新建|输出|생성|저장""",
    Cue.OPTIONAL: r"""\b(?:if|when(?:ever)?\ (?:present|available|it|there)|unless|optional|may|might
        |whether|any|either|or|exists?|present|available|look\ for|search|check\ for|detect|fallback
        |falls|wenn|oder|si|если|или)\b|あれば|場合|如果|若|있으면""",
    Cue.ELSEWHERE: r"""\b(?:(?:that|other|another|separate|sibling|upstream|external|its|their|own)
        \ (?:\S+\ )?(?:repo|project|package)|upstream|consum(?:er|ing)|downstream|cloned?\b|submodule
        |(?:your|user's|users'|target|host|client)\ (?:\S+\ )?(?:project|repo|app|workspace|machine)
        |container|on\ the\ server|bucket|branch|home\ (?:dir|folder))|github\.com/|별도|別の""",
}
_PLACEHOLDER = r"""(?:^|[^a-z])(?:foo|bar|baz|qux|xyz|abc|x{3,}|y{3,}|n{3,}|my|your|some|path/to|todo
    |something|placeholder|whatever|other|another|dummy|specific|n|x|y)(?![a-z])
    |(?:^|/)(?:file|filename|name|path|dir|folder|feature|module|component|example|thing|new)\d?(?:[./]|$)
    |(?:file|feature|module|component|package|project|skill|rule|plugin|service|class|test|app|task
    |provider|model|entity|domain|command|tool|crate|resource|agent|use.?case|event)[-_]?name"""
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!\d)[.!?]\**\s|[。！]")
_NOT_PROSE = re.compile(r"`[^`\n]*`|\]\([^)\s]*\)|(?<![\w./-])[\w.-]*+/[\w./-]*+")
_REACH = 300


def near(document: Document, span: Span, block: Block) -> Cue:
    """The cues in a reference's own sentence, table row or line of code."""
    start, end = max(block.start, span.start - _REACH), min(block.end, span.end + _REACH)
    before, after = document.content[start : span.start], document.content[span.end : end]
    if block.is_code or block.kind is Kind.HTML:
        *earlier, before = before.split("\n")
        comment = next((line for line in reversed(earlier[-3:]) if "#" in line[:4]), "")
        return _cues(f"{comment} {before} _/_ {after.partition(chr(10))[0]}")
    if block.kind is not Kind.ROW:
        before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after, 1)[0]
    return _cues(f"{before}_/_{after}")


def above(document: Document, block: Block) -> Cue:
    """The cues in what introduces a block: its lead-ins, and the heading over it."""
    cues = Cue.NONE
    for lead in [*block.leads()][:4]:
        text = document.content[max(lead.start, lead.end - _REACH) : lead.end].strip()
        cues |= _cues(_SENTENCE_END.split(text)[-1])
    for heading in block.headings():
        found = _cues(document.markdown.source(heading)[:_REACH])
        # A file's title says what the whole file is for, not what one reference is.
        if heading.heading or heading.level > 1:
            cues |= found if heading is block.heading else found & (Cue.EXAMPLE | Cue.GONE)
    return cues


def is_placeholder(path: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", path).lower()
    has_slot = re.search(r"\[|\{[^,]*\}|YYYY|[<>$]|\.\.\.|…", path)
    return bool(has_slot or _pattern(_PLACEHOLDER).search(words))


@functools.lru_cache(maxsize=4096)
def _cues(text: str) -> Cue:
    prose = " ".join(_NOT_PROSE.sub(" _ ", text).lower().split())
    cues = Cue.ELSEWHERE if "github.com/" in text else Cue.NONE
    for cue, words in _WORDS.items():
        if _pattern(words).search(prose):
            cues |= cue
    return cues


@functools.cache
def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.VERBOSE)
