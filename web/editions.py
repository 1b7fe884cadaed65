"""Writes the pages of "State of agent instruction files", one for each folder of editions/."""

import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import urljoin

from markdown_it import MarkdownIt

from agentdiet.output.html.page import document
from agentdiet.output.html.tags import Content, Markup, joined, tag
from agentdiet.survey import formats, model, page

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "editions"
TITLE = "State of agent instruction files"
_DOWNLOADS = {"survey.csv": "CSV", "survey.json": "JSON", "repositories.txt": "List"}
_LINK_TO_FILE = re.compile(r"\[([^\]]+)\]\(([\w./-]+)(?:#[\w-]+)?\)")
_DOC_STYLE = "h2, h3 { margin-top: 1.5rem; } table, pre { display: block; overflow-x: auto; }"


def write(out: Path, source: str, folder: Path = FOLDER) -> None:
    """The newest edition is also the index. `source` is the address of agentdiet's repository."""
    names = sorted(file.parent.name for file in folder.glob("*/survey.json"))
    out.mkdir(parents=True, exist_ok=True)
    method = tag("section.method", _method(out, folder / "README.md", source), id="method")
    for name in names:
        survey = model.load(str(folder / name / "survey.json"))
        shutil.copytree(folder / name, out / name, dirs_exist_ok=True)
        (out / name / "survey.csv").write_text(formats.as_csv(survey), "utf-8")
        text = page.render(survey, TITLE, _lead(name, names), method, site="../")
        (out / f"{name}.html").write_text(text, "utf-8")
    shutil.copy(out / f"{names[-1]}.html", out / "index.html")


def _lead(name: str, names: Sequence[str]) -> Content:
    links = {"../": "Check your own repository"}
    links |= {f"{name}/{file}": title for file, title in _DOWNLOADS.items()}
    links |= {f"{other}.html": other for other in reversed(names) if other != name}
    caveat = f"Edition {name}. The sample is picked, not random, and some warnings are wrong: "
    return (
        tag("p.note", caveat, tag("a", "read the method", href="#method"), "."),
        tag("nav", (tag("a", title, href=address) for address, title in links.items())),
    )


def _method(out: Path, readme: Path, source: str) -> Markup:
    """The README from its first section on. The docs that it links to become pages beside it."""
    text = readme.read_text("utf-8")

    def publish(path: str) -> str:
        doc = ROOT / path
        content = _rendered(doc.read_text("utf-8"), path, partial(_in_source, source))
        back = tag("nav", tag("a", f"Back to {TITLE}", href="./#method"))
        html = document(joined((back, tag("section.method", content))), doc.stem, _DOC_STYLE)
        (out / f"{doc.stem}.html").write_text(html, "utf-8")
        return f"{doc.stem}.html"

    return _rendered(text[text.index("\n## ") :], "editions/README.md", publish)


def _in_source(source: str, path: str) -> str:
    return f"{source}/blob/HEAD/{path}" if source else ""


def _rendered(text: str, path: str, address_of: Callable[[str], str]) -> Markup:
    """A link to a file that has no address names that file instead."""

    def relinked(link: re.Match[str]) -> str:
        target = urljoin(path, link[2])
        address = address_of(target)
        return f"[{link[1]}]({address})" if address else f"{link[1]} (`{target}` in the source)"

    return Markup(MarkdownIt().enable("table").render(_LINK_TO_FILE.sub(relinked, text)))
