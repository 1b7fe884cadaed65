"""The least that each agent needs to get AGENTS.md: nothing, an import or a setting."""

import re
from collections.abc import Iterator

from agentdiet.agents import probes
from agentdiet.agents.builtin import aider
from agentdiet.common import paths
from agentdiet.common.groups import group_by
from agentdiet.common.text import Span
from agentdiet.documents import passages
from agentdiet.documents.document import Document, parsed
from agentdiet.findings import Edit
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.patch import Patch, Texts
from agentdiet.rewrite.text import anchors, splice
from agentdiet.rewrite.unify.drafting import Remainder
from agentdiet.rules import titles
from agentdiet.rules.duplicate import root_files
from agentdiet.rules.duplicate.root_files import OWNERS, SHARED, RootFile
from agentdiet.rules.excerpts import letters

_FOR_PEOPLE = ("README.md", "CONTRIBUTING.md")


def wired(project: Project, shared: str, remainders: list[Remainder]) -> Texts:
    changed = [left for left in remainders if left.has_changed]
    texts: Texts = {root_files.shared_path(project): shared}
    for left in changed:
        pointer = "" if SHARED in left.text else f"{passages.POINTER} `{SHARED}`."
        texts[left.root.document.path] = _text(project, left, pointer)
    for path, edits in following(project, remainders).items():
        texts[path] = splice.edited(project.store[path], edits)
    for left in changed:
        if not (left.text or _is_needed(project, left.root, texts)):
            texts[left.root.document.path] = None
    owners = (left.root.agent for left in changed if left.root.agent == "claude-code")
    for agent in dict.fromkeys([*project.in_use, *owners]):
        texts |= _way_in(project, texts, agent, remainders)
    return {path: text for path, text in texts.items() if text != _content(project, path)}


def _way_in(project: Project, texts: Texts, agent: str, remainders: list[Remainder]) -> Texts:
    """The first that gets AGENTS.md to an agent, if it needs any."""
    is_merged = any(left.has_changed for left in remainders)
    if _is_sure_of_shared(applied(project, texts), agent, is_merged):
        return {}
    ways = _ways_in(project, agent, remainders)
    return next((way for way in ways if gets_shared(applied(project, texts | way), agent)), {})


def following(project: Project, remainders: list[Remainder]) -> dict[str, list[Edit]]:
    """In other files, the links and the pointers of `fix` that follow text to AGENTS.md."""
    own = {project.snapshot.resolve(SHARED), *(left.root.document.path for left in remainders)}
    edits = (edit for left in remainders if left.has_changed for edit in _following(project, left))
    return group_by(sorted(e for e in edits if e.path not in own), lambda edit: edit.path)


def _following(project: Project, left: Remainder) -> Iterator[Edit]:
    document, staying = left.root.document, anchors.of(parsed(left.text))
    gone = (s for s in document.markdown.sections if letters(s.title) not in staying)
    yield from anchors.following(
        project, document, [Span(s.start, s.body.start) for s in gone], SHARED
    )
    pointer = re.compile(rf"(?m)(?<=^{passages.POINTER} `){re.escape(document.path)}(?=`)")
    for other in project.documents:
        yield from (Edit(other.path, *m.span(), SHARED) for m in pointer.finditer(other.content))


def _is_sure_of_shared(project: Project, agent: str, is_merged: bool) -> bool:
    """Claude Code's own look at AGENTS.md ends with any CLAUDE.local.md, or a CLAUDE.md above.

    A new CLAUDE.md would end it too, and so is not made where that would hide nested files.
    """
    if agent == "claude-code" and is_merged:
        shared = project.store[SHARED].path
        unaided = [x for x in project.loads(agent) if paths.name(x.name) == SHARED and not x.via]
        if [load.path for load in unaided] == [shared]:
            return False
    return gets_shared(project, agent)


def applied(project: Project, texts: Texts) -> Project:
    """The last state is kept, since most agents need no further change."""
    changes = Patch(patch.encoded(project, texts), {})
    return project.latest(applied, changes, lambda: patch.applied(project, changes))


def gets_shared(project: Project, agent: str) -> bool:
    shared = project.store.get(SHARED)
    return shared is not None and any(
        load.path == shared.path and not load.entry for load in project.always(agent)
    )


def _content(project: Project, path: str) -> str | None:
    document = project.store.get(path)
    return document.content if document else None


def _text(project: Project, left: Remainder, opening: str) -> str:
    """What stays of a file, with a line on top. That is below the title only if it is neutral."""
    document, rest = left.root.document, parsed(left.text, left.root.document.path)
    title = rest.cached(passages.sole_title)
    at = title.end if title and titles.neutral(project, rest) else 0
    parts = (document.content[: document.front.end], left.text[:at], opening, left.text[at:])
    return "\n\n".join(part.strip("\n") for part in parts if part.strip()) + "\n"


def _is_needed(project: Project, root: RootFile, texts: Texts) -> bool:
    """Whether something would break if a root file with no text of its own were deleted."""
    snapshot, path = project.snapshot, root.document.path
    if any(snapshot.resolve(link) == path for link in snapshot.tree.links):
        return True
    if root.agent == "claude-code" or root.document.front.end:
        return True
    if root.agent == "gemini-cli" and not gets_shared(applied(project, texts), root.agent):
        return True
    holders = {*(d.path for d in (*project.documents, *project.settings_documents)), *_FOR_PEOPLE}
    name = paths.name(path)
    return any(
        name in (texts.get(holder, _content(project, holder)) or "")
        for holder in (holders | texts.keys()) - {path}
    )


def _ways_in(project: Project, agent: str, remainders: list[Remainder]) -> Iterator[Texts]:
    by_name = {left.root.name: left for left in remainders}
    if agent == "aider":
        yield {aider.CONFIG: _with_read(project.store.get(aider.CONFIG))}
    names = [name for name, owner in OWNERS.items() if owner == agent]
    for name in sorted(names, key=lambda name: not project.snapshot.exists(name)):
        if not probes.follows_imports(agent, name):
            continue
        line = f"@{paths.relative(SHARED, paths.parent(name))}"
        document = project.store.get(name)
        if left := by_name.get(document.path if document else ""):
            yield {left.root.document.path: _text(project, left, line)}
        elif document is None:
            yield {name: f"{line}\n"}
        elif document.path == name:
            at = document.front.end
            yield {name: f"{document.content[:at]}{line}\n\n{document.content[at:]}"}


def _with_read(config: Document | None) -> str:
    """Aider's settings with AGENTS.md first in `read`. Comments and layout stay."""
    content = config.content if config else ""
    key = re.search(r"(?m)^read:[ \t]*", content)
    if key is None:
        return f"{content.rstrip()}\nread: {SHARED}\n".lstrip("\n")
    head, rest = content[: key.end()], content[key.end() :]
    if rest.startswith("["):
        return f"{head}[{SHARED}, {rest[1:]}"
    if item := re.match(r"(?:(?:#.*)?\n[ \t]*?)+?([ \t]*- )", rest):
        return f"{head}{rest[: item.start(1)]}{item[1]}{SHARED}\n{rest[item.start(1) :]}"
    bullet = "" if rest[:1] in "#\n" else "  - "
    return f"{head.rstrip()}\n  - {SHARED}\n{bullet}{rest}"
