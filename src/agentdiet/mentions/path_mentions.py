"""Everything in an instruction file that may name a path. Most of it will turn out not to."""

import bisect
import enum
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agentdiet.common import caching, paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind, Link
from agentdiet.mentions import shell
from agentdiet.mentions.names import sample_imports

_PATH = r"(?:[\w.@*+-]|\[[\w.]++\]|\(\w++\)(?=/)|\{[\w.,-]+?,[\w.,-]++\}|(?<!/)/)++"
_IN_PROSE = (
    r"""(?a)(?<![^\s("'*>“（：|])@?((?:\.{0,2}/)?[\w.-]++/[\w./-]*+)(?![^\s)"'*<,;:!?|”）。、，])"""
)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")
_LOCATION = r"(?::\d+(?:[-:,]\d+)*|#[\w-]+|::?[A-Za-z_][\w:.]*(?:\(\))?)$"
_START = r"\$\{?(?:CLAUDE_(?:SKILL|PROJECT)_DIR|workspaceFolder)\}?/|\{baseDir\}/|#file:|@"
_SCOPED_PACKAGE = r"@[\w-]+/[\w-]+"
_INSTALLING = r"\b(?:npm|pnpm|yarn|bun|pipx?|uv|brew|cargo|gem) (?:i|install|add) [^`]*$"
_PLAIN = shell.SHELLS | {"", "text", "txt", "plaintext", "plain", "tree", "ascii"}
# What these are given need not exist yet, or is no path of this repository.
_NOT_READING = frozenset({
    "mkdir", "touch", "rm", "rmdir", "echo", "printf", "tee", "git", "gh", "curl", "wget", "ssh",
    "scp", "docker", "kubectl", "test", "[", "[[", "if", "export", "new-item", "remove-item",
})  # fmt: skip
_WORD = r"(?a)(?<![\w./@:$<>{}~\\*-])(?=[\w-]*+(?:/|\.++[\w/-]))[\w.][\w./-]*+(?![<{*\\@(]|:/)"
_PLACEHOLDER = r"""(?x)(?:add|new)[-_](?:feature|thing|table|column)\b
    |(?:^|[^a-z])(?:foo|bar|baz|qux|xyz|abc|x{2,}|y{3,}|n{3,}|my|your|some
    |path[/_-]to|something|placeholder|whatever|other|another|dummy|example|specific|n|x|y)(?![a-z])
    |(?:^|/)(?:file|filename|name|path|dir|folder|feature|module|component|example|thing|new)
    \d?(?:[./]|$)
    |[a-z][-_](?:file)?name(?![a-z])"""
_TREE_ENTRY = r"(?m)^((?:[ \t│┃├└┣┗─━|]|[`+\\]--|--)*+)(?:📁 |📄 |📂 )?([^\s#]++)(.*)"
_DRAWN = r"[├└┣┗][─━]|[|`+]-- "
_FOLDER_LINE = r"(?m)^[ \t]*+[\w.-][\w./-]*/[ \t]*+(?:#.*)?\n[ \t]++[\w.]"
_DEEPEST = 30
ALIASES = ("@/", "~/", "#/")
MAX_CHARACTERS = 250


class Form(enum.IntEnum):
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
    blocks = document.markdown.blocks
    return [
        Mention(written, Span(*span), Form(form), blocks[block], *rest)
        for written, span, form, block, *rest in document.remembered(_as_plain_values)
    ]


def _as_plain_values(document: Document) -> list[tuple[Any, ...]]:
    index = {block: at for at, block in enumerate(document.markdown.blocks)}
    return [(m.written, (*m.span,), int(m.form), index[m.block], *m[4:]) for m in _find(document)]


def _find(document: Document) -> Iterator[Mention]:
    """In order. Of two that overlap, the first is kept, and any other reading before a word."""
    markdown, end = document.markdown, 0
    by_span = {link.span: link for link in map(_of_link, markdown.links) if link}
    links = sorted(link.span for link in markdown.links)
    finders = (_in_code_spans, _in_blocks, _in_commands, _in_imports, _words)
    for found in filter(None, (each for finder in finders for each in finder(document))):
        after = bisect.bisect_right(links, found.span.start, key=lambda span: span.start)
        # A link's text only labels its target.
        if not after or links[after - 1].end <= found.span.start:
            by_span.setdefault(found.span, found)
    for found in sorted(by_span.values(), key=lambda m: (m.span.start, m.form is Form.WORD)):
        if found.span.start >= end and not markdown.in_comment(found.span.start):
            end = found.span.end
            yield found


def is_placeholder(text: str) -> bool:
    """Whether a name is a slot for the reader to fill, such as `path/to/MyThing.ts`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", text).lower()
    has_slot = re.search(r"\[|\{[^,]*\}|YYYY|[<>$]|\.\.\.|…", text)
    return bool(has_slot or re.search(_PLACEHOLDER, words))


def is_a_choice(document: Document, mention: Mention) -> bool:
    """As in "`a/` or `b/`"."""
    content, (start, end) = document.content, mention.span
    return content.endswith("` or `", 0, start) or content.startswith("` or `", end)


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
    if form is not Form.TREE and text[0] in "@${#":
        if re.fullmatch(_SCOPED_PACKAGE, text):
            return None
        if start := re.match(_START, text):
            text, at = text[start.end() :], start.end()
    if ":" in text or "#" in text:
        text = re.sub(_LOCATION, "", text)
    path = paths.join(text.lstrip("/"))
    is_path = _is_shaped(text, form) and "..." not in path.split("/") and path.strip("./*")
    return (at, text, path) if is_path else None


def _is_shaped(text: str, form: Form) -> bool:
    is_name = "/" in text or text[:1] == "." or _SUFFIX.search(text)
    if " " in text and (form is Form.TREE or (form is Form.CODE and text.count("/") > 1)):
        text = re.sub(r"(?<=\w) (?=[A-Z])", "_", text)
    return bool(is_name and re.fullmatch(_PATH, text))


def _of_link(link: Link) -> Mention | None:
    written = link.target.removeprefix("mdc:").removeprefix("@")
    at = link.target_span.end - len(written)
    written, _, anchor = written.partition("#")
    written = written.partition("?")[0]
    if re.match(r"[A-Za-z][\w+.-]*:|//|~|www\.", written) or len(written) > MAX_CHARACTERS:
        return None
    path = paths.unquoted(re.sub(r":\d+(?:[-:]\d+)?$", "", written).replace("\\", ""))
    span = Span(at, at + len(written))
    return Mention(written, span, Form.LINK, link.block, paths.join(path.lstrip("/")), (), anchor)


def _in_code_spans(document: Document) -> Iterator[Mention | None]:
    for start, end, block in document.markdown.code_spans:
        yield _mention(document.content[start:end], start, Form.CODE, block)


def _in_blocks(document: Document) -> Iterator[Mention | None]:
    for block in document.markdown.blocks:
        if block.kind is not BlockKind.FENCE:
            yield from _in_prose(document, block)
        elif block.language in _PLAIN and _is_tree(document.content, shell.inside(document, block)):
            yield from _in_tree(document.content, shell.inside(document, block), block)


def _in_prose(document: Document, block: Block) -> Iterator[Mention]:
    if document.content.find("/", block.start, block.end) < 0:
        return
    for match in re.compile(_IN_PROSE).finditer(document.content, block.start, block.end):
        if not document.markdown.code_span_at(match.start(1)):
            found = _mention(match[1].rstrip("."), match.start(1), Form.PROSE, block)
            if found and (found.has_suffix or found.is_folder):
                yield found


def _is_tree(content: str, span: Span) -> bool:
    """A diagram of folders, drawn with box characters or by indenting."""
    return any(re.compile(sign).search(content, *span) for sign in (_DRAWN, _FOLDER_LINE))


def _in_tree(content: str, span: Span, block: Block) -> Iterator[Mention | None]:
    opened: list[tuple[int, str]] = []
    for match in re.compile(_TREE_ENTRY).finditer(content, *span):
        depth, name = len(match[1]), match[2]
        if name.startswith("```"):
            continue
        opened = [outer for outer in opened if outer[0] < depth]
        if re.match(r" \w[\w .-]{0,40}/(?:\s|$)", match[3]) and not name.endswith("/"):
            name += match[3].partition("/")[0] + "/"  # a folder with a space in its name
        if len(opened) < _DEEPEST:
            found = _mention(name, match.start(2), Form.TREE, block)
            yield found and found._replace(path=paths.join(*(up for _, up in opened), found.path))
            opened.append((depth, name.strip("/")))


def _in_commands(document: Document) -> Iterator[Mention | None]:
    for command in shell.commands(document, "/"):
        for text, span in _words_read(command.words):
            found = _mention(text, span.start, Form.COMMAND, command.block) if "/" in text else None
            yield found and found._replace(folders=command.folders)


def _words_read(words: list[shell.Word]) -> Iterator[shell.Word]:
    """Those that may name what a command reads, rather than what it writes."""
    program = words[0].text.lower()
    if program in _NOT_READING:
        return
    is_file = not words[1:] or "." in program or program.startswith("/")
    for word in words[:-1] if program in ("cp", "mv", "ln") else words:
        if word.text.startswith((">", "2>", "<<")) or word.text in ("-o", "--out", "--output"):
            return
        if is_file or word is not words[0]:
            yield word


def _in_imports(document: Document) -> Iterator[Mention]:
    for module, span, block in document.cached(sample_imports):
        if module.startswith(ALIASES):
            yield Mention(module, span, Form.ALIAS, block, module)
        elif block.language.startswith("py"):
            yield Mention(module, span, Form.ALIAS, block, module.replace(".", "/"))


def _words(document: Document) -> Iterator[Mention]:
    # A file's title often is its own former name.
    for block in (block for block in document.markdown.blocks if block.level != 1):
        is_plain = block.language in _PLAIN
        for word, at in _dotted_words(document.markdown.source(block), is_plain):
            found = _mention(word, block.start + at, Form.WORD, block)
            if found and (found.has_suffix or (found.is_folder and is_plain)):
                yield found


@caching.recent
def _dotted_words(text: str, is_plain: bool) -> list[tuple[str, int]]:
    found, start = [], 0
    for line in text.split("\n"):
        # Most lines have no sign of a path, and are spared the slow search for words.
        if "/" in line or (is_plain and re.search(r"\.[\w-]", line)):
            words = ((match[0].rstrip("."), match.start()) for match in re.finditer(_WORD, line))
            found += [
                (w, start + at)
                for w, at in words
                if _may_be_path(w, line[max(0, at - 200) : at], is_plain)
            ]
        start += len(line) + 1
    return found


def _may_be_path(word: str, before: str, is_plain: bool) -> bool:
    """In code of a named language a dot is syntax, and a string is often made-up data."""
    if not is_plain:
        return "/" in word and bool(re.search(r"(?:^|\s)(?://|#|--|/?\*|from|import)\s", before))
    # `npm install chart.js` names a package, but `pip install -r requirements.txt` a file.
    return "/" in word or before.endswith((" -r ", " -c ")) or not re.search(_INSTALLING, before)
