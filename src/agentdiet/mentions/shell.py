"""The shell commands in a file's fences and code spans, each with the folder that it runs in."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind

SHELLS = frozenset({
    "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "shell-session", "powershell",
    "pwsh", "ps1", "cmd", "bat",
})  # fmt: skip
_TOKEN = r"""(?:"[^"\n]{0,500}+"|'[^'\n]{0,500}+'|\\\n|[^\s;&|()])++|&&?|\|\|?|[;()\n]"""
_WRAPPERS = frozenset({"$", ">", "%", "sudo", "time", "env", "corepack", "exec", "then", "do"})
MAX_SPAN_CHARACTERS = 1000


class Word(NamedTuple):
    text: str
    span: Span


class Command(NamedTuple):
    words: list[Word]
    folders: tuple[str, ...]  # where earlier `cd`s may have led, likeliest first
    block: Block

    @property
    def span(self) -> Span:
        return Span(self.words[0].span.start, self.words[-1].span.end)


def running(document: Document, *programs: str) -> list[Command]:
    return [each for each in commands(document, *programs) if each.words[0].text in programs]


def commands(document: Document, *signs: str) -> list[Command]:
    """Splitting is slow, so only code that holds one of the signs is looked at."""
    return [
        command
        for text, span, block in document.cached(_code)
        if any(map(text.__contains__, signs))
        for command in _commands(document.content, span, block)
    ]


def _code(document: Document) -> list[tuple[str, Span, Block]]:
    content, markdown = document.content, document.markdown
    fences = (block for block in markdown.blocks if block.kind is BlockKind.FENCE)
    found = [(inside(document, b), b) for b in fences if b.language in SHELLS or not b.language]
    found += [
        (Span(start, end), block)
        for start, end, block in markdown.code_spans
        if end - start < MAX_SPAN_CHARACTERS and content[start:end].split()[1:]
    ]
    return [(content[span.start : span.end], span, block) for span, block in found]


def inside(document: Document, fence: Block) -> Span:
    """A fence without its first line."""
    start = document.content.find("\n", fence.start, fence.end) + 1
    return Span(start or fence.end, fence.end)


def _commands(content: str, span: Span, block: Block) -> Iterator[Command]:
    folders: tuple[str, ...] = ()
    for words in _simple_commands(content, span):
        while words and (words[0].text in _WRAPPERS or "=" in words[0].text):
            del words[0]
        if not words:
            continue
        yield Command(words, folders, block)
        if words[0].text in ("cd", "pushd") and len(words) > 1:
            # A list of commands is as often one recipe as several that each start afresh.
            target = words[1].text
            onward = [paths.join(folder, target)[:300] for folder in folders[:1]]
            folders = tuple(dict.fromkeys([paths.join(target), *onward, *folders[:2]]))


def _simple_commands(content: str, span: Span) -> Iterator[list[Word]]:
    words: list[Word] = []
    in_comment = False
    for match in re.compile(_TOKEN).finditer(content, *span):
        text = match[0]
        if text == "\n" or (text[0] in "&|;()" and not in_comment):
            yield words
            words, in_comment = [], False
        elif in_comment or text[0] == "#" or text.startswith("```"):
            in_comment = True
        elif text != "\\\n":
            quoted = len(text) > 1 and text[0] in "\"'" and text[0] == text[-1]
            start, end = match.start() + quoted, match.end() - quoted
            words.append(Word(content[start:end], Span(start, end)))
    yield words
