"""One pasted or dropped file: where it would lie in a repository, and what may be said of it."""

import re

from agentdiet.agents.model import ProblemKind, Role, Tier
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.common.wording import counted
from agentdiet.documents.document import Document
from agentdiet.engine.check import open_project
from agentdiet.project import Project
from agentdiet.snapshot.view import Snapshot, Tree
from web.browser.files import Files, Source

# What a download, a copy or Notepad adds to a name.
_ADDED = re.compile(r"(?i)(?: ?\(\d+\)|(?: -)? copy(?: \d+)?)+(?=\.|$)|\.txt$")
_FOLDERS = {
    ".mdc": ".cursor/rules",
    "copilot-instructions.md": ".github",
    ".instructions.md": ".github/instructions",
    ".prompt.md": ".github/prompts",
    ".agent.md": ".github/agents",
}


class UnknownKind(Exception):
    """The name does not show which agents read the file, so the visitor must say."""


async def source(name: str, files: Files) -> Source:
    """`name` is the file's own, or the path that the visitor chose for it."""
    await files.fetch([name])
    try:
        data = files.read(name)
        document = Document(name, Text(data))
    except Unreadable as error:
        advice = " Unpack it, and drop its folder." * name.lower().endswith(".zip")
        raise UserError(f"{name} {error}.{advice}") from None
    path = name if "/" in name else _place(_ADDED.sub("", name), document)
    files.known[path] = data
    note = (
        f"It was read as `{path}`, without its repository. So the paths and commands that it "
        "names were not checked, and agents may get other files too."
    )
    return Source(Tree([path], {}), (note,), is_lone_file=True)


def headline(project: Project) -> tuple[str, str] | None:
    """The file's size, where a grade would mislead."""
    [path] = project.snapshot.tree.files
    document = project.store[path]
    if document.is_empty:
        return None
    size = counted(project.tokens_in(document, [document.whole]), "token")
    loads = (x for x in project.readers.get(path, ()) if x.agent in project.counted_agents)
    if not any(load.tier is Tier.ALWAYS and load.spans for load in loads):
        return size, " in this file, which is not sent on every turn"
    problems = (problem for loader in project.checked_loaders for problem in loader.problems)
    if any(problem.kind is ProblemKind.MISSING for problem in problems):
        return size, " in this file, without the files that it imports"
    return None


def _place(name: str, document: Document) -> str:
    if name.lower() == "skill.md":
        skill = re.fullmatch(r"[\w-]+", document.front.text("name"))
        return f".claude/skills/{skill[0] if skill else 'skill'}/SKILL.md"
    for ending, folder in _FOLDERS.items():
        if name.lower().endswith(ending):
            return f"{folder}/{name}"
    # Browsers save a file without the dot that starts its name.
    spellings = (
        f"{name[:-3].upper()}.md" if name.lower().endswith(".md") else name,
        name,
        f".{name}",
    )
    if path := next(filter(_is_read_at_the_root, spellings), None):
        return path
    raise UnknownKind


def _is_read_at_the_root(name: str) -> bool:
    project = open_project(Snapshot(Tree([name], {}), lambda _: b"# Some text\n"))
    return any(
        load.role in (Role.INSTRUCTIONS, Role.RULE) for load in project.readers.get(name, ())
    )
