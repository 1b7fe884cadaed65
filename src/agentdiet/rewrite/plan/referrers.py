"""The other files that may depend on a text staying where it is."""

import re
from collections.abc import Iterator

from agentdiet.common import limits, paths
from agentdiet.project import Project
from agentdiet.rewrite.text import anchors
from agentdiet.rules.excerpts import Excerpt, letters

_SCRIPTS = (".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".yml", ".yaml", "")


def of_heading(project: Project, excerpt: Excerpt) -> Iterator[str]:
    """Those that link to its headings, or that name its file and quote its heading."""
    document, own = excerpt.document, anchors.of(excerpt.document, excerpt.span)
    links = project.cached(anchors.links_to, document.path)
    yield from (link.holder.path for link in links if letters(link.anchor) in own)
    title = excerpt.section.title if excerpt.section else ""
    quoted = [f"# {title}", *(f"{a}{title}{b}" for a, b in ('""', "''", "“”", "``"))]
    for path, text in project.cached(_naming, document.path).items() if title else ():
        if title in text and any(each in text for each in quoted):
            is_copy = path.endswith(".md") and f"# {title}\n" in text
            yield from () if is_copy else [path]


def scripts_naming(project: Project, path: str) -> list[str]:
    return [holder for holder in project.cached(_naming, path) if not holder.endswith(".md")]


def _naming(project: Project, path: str) -> dict[str, str]:
    """The other files that name this one, with their text."""
    name = re.escape(paths.name(path))
    # A bare name may be this file's. One in another folder is not.
    bare = re.compile(rf"{name}(?<![\w./-]{name})")
    found = project.cached(_holders).items()
    return {p: text for p, text in found if p != path and (path in text or bare.search(text))}


def _holders(project: Project) -> dict[str, str]:
    """The scripts and docs that name an always-loaded file, with their text."""
    loads = (load for agent in project.counted_agents for load in project.always(agent))
    names = {paths.name(load.path).encode(errors="replace") for load in loads if load.spans}
    return {
        path: data.decode(errors="replace")
        for path, data in anchors.contents(project.snapshot, _is_script_or_doc)
        if len(data) <= limits.SEARCHED_FILE_BYTES and any(name in data for name in names)
    }


def _is_script_or_doc(path: str) -> bool:
    is_script = paths.suffix(path) in _SCRIPTS and not paths.name(path).startswith(".")
    return is_script or path.endswith(".md")
