"""The titles that only say whose file it is. Any other title may limit or reverse its text."""

import re

from agentdiet import manifests
from agentdiet.agents.registry import AGENTS
from agentdiet.common import paths
from agentdiet.documents import lead_ins, passages, sentences
from agentdiet.documents.document import Document
from agentdiet.project import Project

# A word that is missing here only keeps a title in place.
NEUTRAL_WORDS = frozenset(
    """
    agent agents ai and assistant assistants coding context conventions development for general
    guidance guide guidelines instructions md project repository rules the
    """.split()  # noqa: SIM905 - a word list reads best as text
)
_AGENT_WORDS = frozenset(
    word for agent in AGENTS.values() for word in sentences.words(agent.title)
) - {"cli", "continue"}
_SIGN = re.compile(r"[^\w\s.,:()|/&–—-]")
_SUBTITLE = re.compile(r":\s|\s[-–—|]\s|\s\[?!\[")
_MAX_NAME_CHARACTERS = 100


def neutral(project: Project, document: Document) -> frozenset[str]:
    """The titles of a file that may be dropped. Only the first may name an agent."""
    found = passages.within(document, document.front.end, len(document.content))
    opening = next((p for p in found if not p.text.startswith("<!--")), None)
    titles = [p for p in found if p.is_heading and p.block and p.block.level == 1]
    if opening and lead_ins.is_label(opening.text) and not opening.is_heading:
        # A bare first line, such as "Windsurf rules".
        is_named = not _AGENT_WORDS.isdisjoint(sentences.words(opening.text))
        titles += [opening] * (is_named and " " in opening.text and ":" not in opening.text)
    return frozenset(
        title.text
        for title in titles
        if is_neutral(project, title.text, document.path, names_agents=title is opening)
    )


def is_neutral(project: Project, title: str, path: str, *, names_agents: bool) -> bool:
    """Whether all its words are the file's, an agent's or the project's name, or neutral."""
    if paths.suffix(path) or paths.name(path).startswith("."):
        title = title.replace(paths.name(path), " ")
    for name in project.cached(_project_names):
        title = name.sub(" ", title)
    known = NEUTRAL_WORDS | _AGENT_WORDS if names_agents else NEUTRAL_WORDS
    return not _SIGN.search(title) and known.issuperset(sentences.words(title))


def _project_names(project: Project) -> list[re.Pattern[str]]:
    """By its README's title and its manifests, each as a whole, however its words are joined."""
    names = [paths.name(manifest.name) for manifest in manifests.in_folder(project, "")]
    readme = project.store.get("README.md") if project.snapshot.is_file("README.md") else None
    if readme and (heading := readme.cached(passages.title_of)):
        title = re.sub(r"(?<!!)\[(.*?)\]\(.*?\)", r"\1", passages.at(readme, heading.start).text)
        names += [title, _SUBTITLE.split(title)[0]]
    spelt = {"".join(filter(str.isalnum, name.lower())) for name in names}
    return [
        re.compile(rf"(?<!\w){'[-_. :–—]*'.join(letters)}(?!\w)", re.IGNORECASE)
        for letters in sorted(spelt, key=lambda letters: (-len(letters), letters))
        if 0 < len(letters) <= _MAX_NAME_CHARACTERS
    ]
