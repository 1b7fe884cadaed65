"""One file, parsed on demand and once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from agentdiet.common import caching, paths
from agentdiet.common.text import Span, Text
from agentdiet.documents import data
from agentdiet.documents.front_matter import FrontMatter, Opening
from agentdiet.documents.markdown import Markdown
from agentdiet.findings import Place

T = TypeVar("T")
_ASCII = bytes(range(128))
_LOWER_OR_SPACE = bytes(c | 32 if chr(c).isalnum() else 32 for c in _ASCII).ljust(256)
_XML_SUFFIXES = (".xml", ".csproj", ".fsproj", ".vbproj", ".props", ".config")


class Document(caching.Memo):
    def __init__(self, path: str, text: Text) -> None:
        self.path = path  # real, never a symlink
        self.text = text
        self.content = text.content

    def remembered(self, compute: Callable[["Document"], T]) -> T:
        """Like `cached`, and kept between runs: for plain values that rest only on the content."""
        found: T = self.cached(_remembered, compute)
        return found

    @cached_property
    def front(self) -> FrontMatter:
        return FrontMatter(self.content)

    @cached_property
    def markdown(self) -> Markdown:
        return Markdown(self.content, self.front.end)

    @cached_property
    def is_empty(self) -> bool:
        return not self.content or self.content.isspace()

    @cached_property
    def lowered(self) -> str:
        """The content in lower case, at the same offsets."""
        return self.content.replace("İ", "I").lower()

    @cached_property
    def vocabulary(self) -> frozenset[str]:
        """Its runs of ASCII letters and digits, in lower case. They let a rule skip most files."""
        plain = self.content.encode("ascii", "replace").translate(_LOWER_OR_SPACE)
        return frozenset(plain.decode().split())

    @cached_property
    def beyond_ascii(self) -> str:
        """Its other characters, in order."""
        return self.content.encode(errors="replace").translate(None, _ASCII).decode()

    @property
    def whole(self) -> Span:
        return Span(0, len(self.content))

    @cached_property
    def body(self) -> Span:
        """All but a header that opens on the first line."""
        on_top = self.front.opening is Opening.FIRST_LINE
        return Span(self.front.end if on_top else 0, len(self.content))

    @cached_property
    def _settings(self) -> Any:
        suffix = paths.suffix(self.path)
        try:
            if suffix == ".toml" or paths.name(self.path) == "Pipfile":
                return data.parse_toml(self.content)
            if suffix in (".yml", ".yaml"):
                return data.parse_yaml(self.content)
            if suffix in _XML_SUFFIXES:
                return None if self.is_empty else data.parse_xml(self.content)
            return None if self.is_empty else data.parse_json(self.content)
        except data.Malformed as error:
            return error

    @property
    def settings(self) -> dict[str, Any]:
        """The file as TOML, YAML, XML or JSON, by its suffix. Empty if it is malformed."""
        return data.table(self._settings)

    @property
    def malformed(self) -> data.Malformed | None:
        return self._settings if isinstance(self._settings, data.Malformed) else None

    @property
    def was_parsed(self) -> bool:
        """Whether anything has asked for the file's settings."""
        return "_settings" in vars(self)

    def span_of(self, *words: str) -> Span | None:
        """Where the last word is, each searched for after the one before, as a nested key is."""
        at = end = 0
        for word in words:
            at = self.content.find(word, end)
            if at < 0:
                return None
            end = at + len(word)
        return Span(at, end)

    def place(self, span: Span | None = None) -> Place:
        """The place of a span, kept to its first line. Without one, the file's first line."""
        start, end = span or self.text.line_span(1)
        start = min(start, len(self.content))
        line, column = self.text.position(start)
        end = min(end, self.text.line_span(line).end)
        return Place(self.path, line, column, line, column + max(0, end - start))

    def ranges(self, spans: Iterable[Span]) -> tuple[Place, ...]:
        """The whole of each span. Those with only blank space between them are joined."""
        joined: list[Span] = []
        for start, end in sorted(spans):
            end = start + len(self.content[start:end].rstrip())
            if joined and not self.content[joined[-1].end : start].strip():
                joined[-1] = Span(joined[-1].start, max(joined[-1].end, end))
            else:
                joined.append(Span(start, end))
        position = self.text.position
        return tuple(Place(self.path, *position(start), *position(end)) for start, end in joined)


def parsed(content: str, path: str = "") -> Document:
    """A text that is in no file yet."""
    return Document(path, Text(content.encode(errors="replace")))


def _remembered(document: Document, compute: Callable[[Document], T]) -> T:
    return caching.result_of(compute, document.content, lambda: compute(document))
