"""The other files that may depend on a text staying where it is."""

import re
from collections.abc import Iterator

from agentdiet.common import limits, paths
from agentdiet.common.errors import Unreadable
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
    for path, text in _naming(project, document.path) if title else ():
        is_copy = path.endswith(".md") and f"# {title}\n" in text
        if not is_copy and any(each in text for each in quoted):
            yield path


def scripts_naming(project: Project, path: str) -> list[str]:
    return [holder for holder, _ in _naming(project, path) if not holder.endswith(".md")]


def _naming(project: Project, path: str) -> Iterator[tuple[str, str]]:
    found = project.cached(_holders).items()
    # A bare name may be this file's. One in another folder is not.
    named = re.compile(rf"(?<![\w./-]){re.escape(paths.name(path))}|{re.escape(path)}")
    return ((holder, text) for holder, text in found if holder != path and named.search(text))


def _holders(project: Project) -> dict[str, str]:
    """The scripts and docs that name an always-loaded file, with their text."""
    snapshot = project.snapshot
    loads = (load for agent in project.counted_agents for load in project.always(agent))
    names = {paths.name(load.path).encode(errors="replace") for load in loads if load.spans}
    found = {}
    for path in snapshot.tree.ordered:
        is_script = paths.suffix(path) in _SCRIPTS and not paths.name(path).startswith(".")
        if (is_script or path.endswith(".md")) and path not in snapshot.tree.links:
            try:
                data = snapshot.read(path)
            except Unreadable:
                continue
            if len(data) <= limits.SEARCHED_FILE_BYTES and any(name in data for name in names):
                found[path] = data.decode(errors="replace")
    return found
