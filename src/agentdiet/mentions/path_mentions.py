"""Everything in an instruction file that may name a path. Most of it will turn out not to."""

import bisect
import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet.common import caching, paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind, Link
from agentdiet.mentions import shell, trees
from agentdiet.mentions.names import sample_imports

_PATH = re.compile(r"(?:[\w.@*+-]|\[[\w.]++\]|\(\w++\)(?=/)|\{[\w.,-]+?,[\w.,-]++\}|(?<!/)/)++")
_IN_PROSE = re.compile(
    r"""(?<![^\s("'*>“（：|])@?((?:\.{0,2}/)?[\w.-]++/[\w./-]*+)(?![^\s)"'*<,;:!?|”）。、，])""",
    re.ASCII,
)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")
_LOCATION = re.compile(r"(?::\d+(?:[-:,]\d+)*|#[\w-]+|::?[A-Za-z_][\w:.]*(?:\(\))?)$")
_START = re.compile(
    r"\$\{?(?:CLAUDE_(?:SKILL|PROJECT)_DIR|workspaceFolder)\}?/|\{baseDir\}/|#file:|@"
)
_SCOPED_PACKAGE = re.compile(r"@[\w-]+/[\w-]+")
_INSTALLING = re.compile(
    r"\b(?:npm|pnpm|yarn|bun|pipx?|uv|brew|cargo|gem) (?:i|install|add) [^`]*$"
)
_PLAIN_FENCES = frozenset({"", "text", "txt", "plaintext", "plain", "tree", "ascii"})
# What these are given need not exist yet, or is no path of this repository.
_NOT_READING = frozenset({
    "mkdir", "touch", "rm", "rmdir", "echo", "printf", "tee", "git", "gh", "curl", "wget", "ssh",
    "scp", "docker", "kubectl", "test", "[", "[[", "if", "export", "new-item", "remove-item",
})  # fmt: skip
_WORD = re.compile(
    r"(?<![\w./@:$<>{}~\\*-])(?=[\w-]*+(?:/|\.++[\w/-]))[\w.][\w./-]*+(?![<{*\\@(]|:/)", re.ASCII
)
_SLASH, _SLASH_OR_DOT = re.compile("/"), re.compile(r"/|\.[\w-]")
_PLACEHOLDER = r"""(?x)(?:add|new)[-_](?:feature|thing|table|column)\b
    |(?:^|[^a-z])(?:foo|bar|baz|qux|xyz|abc|x{2,}|y{3,}|n{3,}|my|your|some
    |path[/_-]to|something|placeholder|whatever|other|another|dummy|example|specific|n|x|y)(?![a-z])
    |(?:^|/)(?:file|filename|name|path|dir|folder|feature|module|component|example|thing|new)
    \d?(?:[./]|$)
    |[a-z][-_](?:file)?name(?![a-z])"""
ALIASES = ("@/", "~/", "#/")
MAX_CHARACTERS = 250


class Form(enum.Enum):
    CODE = enum.auto()  # a code span that holds nothing else
    PROSE = enum.auto()
    COMMAND = enum.auto()
    TREE = enum.auto()
    LINK = enum.auto()
    ALIAS = enum.auto()  # an import path such as @/utils/log, or shop.cart in a sample of Python
    WORD = enum.auto()  # any other word with a slash or a suffix, which only history can vouch for


class Mention(NamedTuple):
    written: str  # the text in `span`
    span: Span
    form: Form
    block: Block
    path: str  # what to look for: without "./" or a slash at either end
    folders: tuple[str, ...] = ()  # where a `cd` has led
    anchor: str = ""

    @property
    def is_folder(self) -> bool:
        return self.written.endswith("/")

    @property
    def has_suffix(self) -> bool:
        return not self.is_folder and bool(_SUFFIX.search(self.path))


def mentions(document: Document) -> list[Mention]:
    markdown = document.markdown
    by_span = {link.span: link for link in map(_of_link, markdown.links) if link}
    spans = sorted(link.span for link in markdown.links)
    for found in (
        *_in_code_spans(document),
        *_in_blocks(document),
        *_in_commands(document),
        *_in_imports(document),
        *_words(document),
    ):
        after = bisect.bisect_right(spans, found.span.start, key=lambda span: span.start)
        # A link's text only labels its target.
        if not after or spans[after - 1].end <= found.span.start:
            by_span.setdefault(found.span, found)
    kept: list[Mention] = []
    for span in sorted(by_span, key=lambda span: (span.start, by_span[span].form is Form.WORD)):
        if not (kept and span.start < kept[-1].span.end) and not markdown.in_comment(span.start):
            kept.append(by_span[span])
    return kept


def is_placeholder(text: str) -> bool:
    """Whether a name is a slot for the reader to fill, such as `path/to/MyThing.ts`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", text).lower()
    has_slot = re.search(r"\[|\{[^,]*\}|YYYY|[<>$]|\.\.\.|…", text)
    return bool(has_slot or re.search(_PLACEHOLDER, words))


def is_a_choice(document: Document, mention: Mention) -> bool:
    """As in "`a/` or `b/`"."""
    start, end = mention.span
    return document.content.endswith("` or `", 0, start) or document.content.startswith(
        "` or `", end
    )


def _mention(text: str, at: int, form: Form, block: Block) -> Mention | None:
    if len(text) > MAX_CHARACTERS or ("/" not in text and "." not in text):
        return None
    if text.startswith(ALIASES) and form is Form.CODE:
        alias = Mention(text, Span(at, at + len(text)), Form.ALIAS, block, text)
        return None if "*" in text else alias  # with a star it is the alias's own definition
    if not (reading := _as_path(text, form)):
        return None
    skipped, written, path = reading
    return Mention(written, Span(at + skipped, at + skipped + len(written)), form, block, path)


@caching.recent
def _as_path(text: str, form: Form) -> tuple[int, str, str] | None:
    """Where in a text the path starts, how it is written, and what to look for."""
    at = 0
    if form is not Form.TREE and _SCOPED_PACKAGE.fullmatch(text):
        return None
    if form is not Form.TREE and (start := _START.match(text)):
        text, at = text[start.end() :], start.end()
    if (":" in text or "#" in text) and (location := _LOCATION.search(text)):
        text = text[: location.start()]
    is_name = "/" in text or text[:1] == "." or _SUFFIX.search(text)
    spaced = form is Form.TREE or (form is Form.CODE and text.count("/") > 1)
    shape = re.sub(r"(?<=\w) (?=[A-Z])", "_", text) if spaced and " " in text else text
    path = paths.join(text.lstrip("/"))
    if (
        not is_name
        or not _PATH.fullmatch(shape)
        or "..." in path.split("/")
        or not path.strip("./*")
    ):
        return None
    return at, text, path


def _of_link(link: Link) -> Mention | None:
    written = link.target.removeprefix("mdc:").removeprefix("@")
    at = link.target_span.end - len(written)
    written, _, anchor = written.partition("#")
    written = written.partition("?")[0]
    if re.match(r"[A-Za-z][\w+.-]*:|//|~|www\.", written) or len(written) > MAX_CHARACTERS:
        return None
    path = re.sub(r":\d+(?:[-:]\d+)?$", "", written).replace("\\", "")
    if "%" in path:
        from urllib.parse import unquote

        path = unquote(path)
    span = Span(at, at + len(written))
    return Mention(written, span, Form.LINK, link.block, paths.join(path.lstrip("/")), (), anchor)


def _in_code_spans(document: Document) -> Iterator[Mention]:
    for start, end, block in document.markdown.code_spans:
        if found := _mention(document.content[start:end], start, Form.CODE, block):
            yield found


def _in_blocks(document: Document) -> Iterator[Mention]:
    content, markdown = document.content, document.markdown
    for block in markdown.blocks:
        if block.kind is BlockKind.FENCE:
            span = shell.inside(document, block)
            may_be_tree = block.language in _PLAIN_FENCES or block.language in shell.SHELLS
            if may_be_tree and trees.is_tree(content, span):
                yield from _in_tree(content, span, block)
        elif content.find("/", block.start, block.end) >= 0:
            for match in _IN_PROSE.finditer(content, block.start, block.end):
                if not markdown.code_span_at(match.start(1)):
                    found = _mention(match[1].rstrip("."), match.start(1), Form.PROSE, block)
                    if found and (found.has_suffix or found.is_folder):
                        yield found


def _in_tree(content: str, span: Span, block: Block) -> Iterator[Mention]:
    for entry in trees.entries(content, span):
        if found := _mention(entry.name, entry.span.start, Form.TREE, block):
            yield found._replace(path=paths.join(*entry.parents, found.path))


def _in_commands(document: Document) -> Iterator[Mention]:
    for command in document.cached(shell.commands):
        words = command.words
        program = words[0].text.lower()
        if program in _NOT_READING:
            continue
        for index, word in enumerate(words[:-1] if program in ("cp", "mv", "ln") else words):
            if word.text.startswith((">", "2>", "<<")) or word.text in ("-o", "--out", "--output"):
                break
            if "/" in word.text and (
                index or not words[1:] or word.text[0] in "./" or "." in word.text
            ):
                found = _mention(word.text, word.span.start, Form.COMMAND, command.block)
                if found:
                    yield found._replace(folders=command.folders)


def _in_imports(document: Document) -> Iterator[Mention]:
    for module, span, block in document.cached(sample_imports):
        if module.startswith(ALIASES):
            yield Mention(module, span, Form.ALIAS, block, module)
        elif block.language.startswith("py"):
            yield Mention(module, span, Form.ALIAS, block, module.replace(".", "/"))


def _line_before(content: str, at: int) -> str:
    return content[max(0, at - 200) : at].rpartition("\n")[2]


def _is_in_comment_or_import(content: str, at: int) -> bool:
    return bool(re.search(r"(?:^|\s)(?://|#|--|/?\*|from|import)\s", _line_before(content, at)))


def _is_package(content: str, at: int) -> bool:
    """As in `npm install chart.js`, but not `pip install -r requirements.txt`."""
    before = _line_before(content, at)
    return bool(_INSTALLING.search(before)) and not before.endswith((" -r ", " -c "))


def _lines_with(sign: re.Pattern[str], content: str, block: Block) -> Iterator[tuple[int, int]]:
    """Most lines have no sign of a path, and are spared the slow search for words."""
    at = block.start
    while found := sign.search(content, at, block.end):
        start = max(at, content.rfind("\n", at, found.start()))
        at = content.find("\n", found.end(), block.end) + 1 or block.end
        yield start, at


def _words(document: Document) -> Iterator[Mention]:
    """In code of a named language a dot is syntax, and a string is often made-up data."""
    content = document.content
    for block in document.markdown.blocks:
        if block.level == 1:  # a file's title, which often is its own former name
            continue
        is_plain = not block.language or block.language in shell.SHELLS | _PLAIN_FENCES
        lines = _lines_with(_SLASH_OR_DOT if is_plain else _SLASH, content, block)
        for match in (match for line in lines for match in _WORD.finditer(content, *line)):
            text = match[0].rstrip(".")
            is_path = "/" in text and (is_plain or _is_in_comment_or_import(content, match.start()))
            if is_path or (is_plain and "." in text and not _is_package(content, match.start())):
                found = _mention(text, match.start(), Form.WORD, block)
                if found and (found.has_suffix or (found.is_folder and is_plain)):
                    yield found
