import re
from collections.abc import Iterator

from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Link
from agentdiet.findings import Finding
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import missing
from agentdiet.rules.verdicts import Observation, Signals

WHAT = """
Finds a Markdown link, or one of Cursor's `mdc:` links, whose target is not in the repository. A
link that works from the repository root is accepted, since an agent will find the file. Web
addresses, a site's own routes, git-ignored targets and placeholders are not checked. A link into
one person's home folder is reported too.
"""
WHY = "The agent cannot open the file, so it searches for it or works without it."
EXAMPLE = Example(
    {"AGENTS.md": "Follow [the style guide](docs/style.md).\n", "docs/index.md": ""},
    corrected={"AGENTS.md": "Follow [the style guide](docs/index.md).\n"},
)


# Folders of CI runners and containers are the same for everyone.
_IN_A_HOME = re.compile(
    r"(?i)(?:file://)?/?(?:[a-z]:)?/(?:users|home)/"
    r"(?!(?:runner|node|vscode|ubuntu|user|username|you|me|app)/)[\w.%-]+/([^#?]+)"
)


def observe(project: Project) -> Iterator[Observation]:
    yield from missing.observe(project, links=True)
    for document in project.documents:
        for link in document.markdown.links:
            if match := _IN_A_HOME.match(link.target.replace("\\", "/")):
                yield from _into_a_home(project, document, link, paths.unquoted(match[1]))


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


RULE = by_table(
    "stale-reference/link",
    "A link leads to a file that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
    "Follows a rename that git proves, or corrects the letter case.",
)
