"""Builds markup. A plain string is always text, so that nothing can be left unescaped."""

import html
import re
from collections.abc import Iterable
from typing import TypeAlias

from agentdiet.output.markup import CODE_SPAN
from agentdiet.output.table import TextTable
from agentdiet.output.terminal import printable


class Markup(str):
    """Finished HTML."""


Content: TypeAlias = str | Iterable["Content"] | None
_EMPTY = frozenset({"meta", "input", "link", "wbr"})
_BLOCKS = frozenset({"section", "article", "tr", "p", "h1", "h2", "h3", "div", "li", "meta"})


def tag(kind: str, /, *content: Content, **attributes: str | bool | None) -> Markup:
    """`kind` is a name and classes, as in "p.note". In attributes, `_` stands for `-`."""
    name, *classes = kind.split(".")
    given = {"class": " ".join(filter(None, classes)) or None, **attributes}
    written = "".join(
        f" {key.rstrip('_').replace('_', '-')}" + ("" if value is True else f'="{_text(value)}"')
        for key, value in given.items()
        if value
    )
    inside = "" if name in _EMPTY else f"{joined(content)}</{name}>"
    return Markup(f"<{name}{written}>{inside}" + "\n" * (name in _BLOCKS))


def joined(content: Content) -> Markup:
    if content is None or isinstance(content, Markup):
        return content or Markup()
    return Markup(_text(content) if isinstance(content, str) else "".join(map(joined, content)))


def breakable(text: str) -> Markup:
    """Text in which a long path wraps after a slash, and not in the middle of a name."""
    first, *others = re.split(r"(?<=\w/)(?=\S)", text)
    return joined([first, *((tag("wbr"), part) for part in others)])


def path(text: str) -> Markup:
    return tag("code.path", breakable(text))


def prose(message: str) -> Markup:
    """A message, with what it has between backticks as code."""
    parts = map(breakable, CODE_SPAN.split(message))
    return joined(tag("code", part) if index % 2 else part for index, part in enumerate(parts))


def section(title: str, subtitle: str, *content: Content, id: str | None = None) -> Markup:
    note = tag("p.note", subtitle) if subtitle else None
    return tag("section", tag("h2", title), note, content, id=id)


def step(title: str, *content: Content, id: str | None = None) -> Markup:
    return tag("li", tag("h3", title), content, id=id)


def scrolling(label: str, *content: Content) -> Markup:
    """For what may be wider than a phone. It takes the focus, so that arrow keys scroll it."""
    return tag("div.scroll", content, role="region", aria_label=label, tabindex="0")


def table(label: str, columns: Iterable[str], rows: Iterable[Iterable[Content]]) -> Markup:
    """A column whose title starts with ">" holds numbers. A row's first cell is its heading."""
    titles = list(columns)
    styles = [".number" * title.startswith(">") for title in titles]
    head = (tag(f"th{s}", t.lstrip(">"), scope="col") for s, t in zip(styles, titles, strict=True))
    body = (
        tag(
            "tr",
            (
                tag(f"td{styles[index]}", cell) if index else tag("th", cell, scope="row")
                for index, cell in enumerate(row)
            ),
        )
        for row in rows
    )
    return scrolling(label, tag("table", tag("thead", tag("tr", head)), tag("tbody", body)))


def table_section(shown: TextTable) -> Markup:
    grid = table(shown.title, shown.columns, shown.rows) if shown.rows else None
    return section(shown.title, shown.subtitle, grid, (tag("p.note", n) for n in shown.notes))


def _text(text: str) -> str:
    return html.escape(printable(text))
