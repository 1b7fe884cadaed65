"""The two rules for paths that lead nowhere. `missing` weighs them together."""

import re
from collections.abc import Iterator
from itertools import chain

from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Link
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import missing, settings_scripts
from agentdiet.rules.verdicts import Observation, Signals

PATH_WHAT = """
Reads paths in code spans, prose, commands, folder diagrams and the imports of samples, and resolves
each as a reader would: from the file, the root, the skill, a `cd`, a folder that the text names, a
`tsconfig` alias, or as the end of a real path. It also reads the scripts that agents' hooks and MCP
configs run.

A path that history shows going is a warning, whatever the words around it. So is one in the wrong
letter case. One that was never there is a warning if it is one slip from a real path or is named
among real ones, unless the words beside it make it an example, optional or still to be created.
Without history, fewer can be proven.
"""
PATH_WHY = """
An agent that is sent to a file that has moved wastes turns looking for it, or makes a new one.
"""
PATH_EXAMPLE = Example(
    {"AGENTS.md": "Start in `src/main.py`.\n", "app/main.py": "print()\n"},
    corrected={"AGENTS.md": "Start in `app/main.py`.\n"},
    earlier={"src/main.py": "print()\n", "app/main.py": None},
)
LINK_WHAT = """
Finds a Markdown link, or one of Cursor's `mdc:` links, whose target is not in the repository. A
link that works from the repository root is accepted, since an agent will find the file. Web
addresses, a site's own routes, git-ignored targets and placeholders are not checked. A link into
one person's home folder is reported too.
"""
LINK_WHY = "The agent cannot open the file, so it searches for it or works without it."
LINK_EXAMPLE = Example(
    {"AGENTS.md": "Follow [the style guide](docs/style.md).\n", "docs/index.md": ""},
    corrected={"AGENTS.md": "Follow [the style guide](docs/index.md).\n"},
)
_FIX = "Follows a rename that git proves, or corrects the letter case."
# Folders of CI runners and containers are the same for everyone.
_IN_A_HOME = (
    r"(?i)(?:file://)?/?(?:[a-z]:)?/(?:users|home)/"
    r"(?!(?:runner|node|vscode|ubuntu|user|username|you|me|app)/)[\w.%-]+/([^#?]+)"
)


def _paths(project: Project) -> Iterator[Observation]:
    yield from missing.doubts(project, links=False)
    yield from settings_scripts.observe(project)


def _links(project: Project) -> Iterator[Observation]:
    yield from missing.doubts(project, links=True)
    for document in project.documents:
        for link, path in document.cached(_in_homes):
            yield from _into_a_home(project, document, link, path)


def _in_homes(document: Document) -> list[tuple[Link, str]]:
    links = document.markdown.links if document.vocabulary & {"users", "home"} else ()
    found = ((link, re.match(_IN_A_HOME, link.target.replace("\\", "/"))) for link in links)
    return [(link, paths.unquoted(match[1])) for link, match in found if match]


def _into_a_home(
    project: Project, document: Document, link: Link, path: str
) -> Iterator[Observation]:
    parts = re.sub(r":\d+$", "", path).split("/")
    ends = ("/".join(parts[start:]) for start in range(len(parts)))
    real = next(filter(project.snapshot.exists, filter(None, ends)), None)
    if real or link.target.startswith("file:"):  # otherwise it may be a site's own route
        right = real and paths.relative(real, paths.parent(document.path))
        finding = Finding(
            document.place(link.target_span),
            "This link leads into one person's home folder, so it works on no other machine.",
            f"Change it to `{right}`." if right else "Link to a file in the repository instead.",
            link.target,
            groups=("home folder",),
        )
        yield Observation(document, link.target_span, Signals(broken=True), lambda: finding)


PATH_RULE = by_table(
    "stale-reference/path",
    "The text names a file or folder that does not exist.",
    PATH_WHAT,
    PATH_WHY,
    PATH_EXAMPLE,
    _paths,
    _FIX,
)._replace(observe=lambda project: chain(_paths(project), missing.others(project, links=False)))
LINK_RULE = by_table(
    "stale-reference/link",
    "A link leads to a file that does not exist.",
    LINK_WHAT,
    LINK_WHY,
    LINK_EXAMPLE,
    _links,
    _FIX,
)._replace(observe=lambda project: chain(_links(project), missing.others(project, links=True)))
