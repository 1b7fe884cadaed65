import re
from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from agentdiet.agents.model import Tier
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Finding, Place, Related, Severity
from agentdiet.project import Project
from agentdiet.rules.rule import Example, Rule

WHAT = """
Agents look for skills and scoped rules in different places, so `agentdiet move` may write the same
text to several files, and leave a pointer to one of them. This reports a change after which such
copies differ, in their text, description or globs. It needs a commit to compare with, as the hook,
`--staged` and `--since` have.

Two files count as copies if different agents read them, instructions point to one of them, and
before the change they agreed in the whole text of either, or in the section that the pointer stands
for. Wrapping, relative links and the keys that only one agent knows may differ. Once the change is
committed, the two no longer count as copies.
"""
WHY = "The agents that read the other copy go on following the old text, and nobody sees it."
_SKILL = "---\nname: release\ndescription: Use when making a release.\n---\nTag the commit{}.\n"
_FOR_CODEX, _FOR_CLAUDE = ".agents/skills/release/SKILL.md", ".claude/skills/release/SKILL.md"
EXAMPLE = Example(
    {
        "AGENTS.md": f"When making a release, first read `{_FOR_CODEX}`.\n",
        _FOR_CODEX: _SKILL.format(", and sign the tag"),
        _FOR_CLAUDE: _SKILL.format(""),
    },
    corrected={_FOR_CLAUDE: _SKILL.format(", and sign the tag")},
    earlier={_FOR_CODEX: _SKILL.format("")},
    flags=("--since", "HEAD~1"),
)
_SCOPE_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")
_MIN_LINE_LENGTH = 20  # shorter lines, such as fences, are shared by chance


class _Content(NamedTuple):
    """What a file says, without what depends on its folder or its agent."""

    body: str
    sections: dict[str, list[str]]  # by title
    header: dict[str, str]


def findings(project: Project, earlier: Callable[[], Sequence[DocumentStore]]) -> Iterator[Finding]:
    """`earlier` opens the commits that the change starts from."""
    for one, other, titles in _possible_copies(project):
        olds = [(store.get(one.path), store.get(other.path)) for store in earlier()]
        parted = (a and b and _have_parted((a, b), (one, other), titles) for a, b in olds)
        if olds and all(parted):
            a, b = (old.content if old else "" for old in olds[0])
            yield _finding(one, other, a) if a != one.content else _finding(other, one, b)


def _possible_copies(project: Project) -> Iterator[tuple[Document, Document, set[str]]]:
    """A file that is pointed to, one that is like it, and the headings over the pointers."""
    done = set()
    for path, titles in _pointers(project).items():
        one, readers = project.store[path], project.agents_of(path)
        done.add(path)
        for other in project.documents:
            is_for_others = other.path not in done and project.agents_of(other.path) != readers
            if is_for_others and not one.cached(_traits).isdisjoint(other.cached(_traits)):
                yield one, other, titles


def _pointers(project: Project) -> dict[str, set[str]]:
    """The files that standing text names and that load later, each with the headings there."""
    tiers = {d.path: _tier_of_text(project, d) for d in project.documents}
    found: dict[str, set[str]] = {}
    for document in (project.store[p] for p, tier in tiers.items() if tier < Tier.ON_DEMAND):
        for name, title in document.cached(_files_named):
            path = project.snapshot.resolve(name) or ""
            if tiers.get(path, Tier.ALWAYS) > Tier.ALWAYS:
                found.setdefault(path, set()).add(title)
    return found


def _tier_of_text(project: Project, document: Document) -> Tier:
    loads = project.readers[document.path]
    return min((load.tier for load in loads if load.spans), default=Tier.ON_DEMAND)


def _files_named(document: Document) -> list[tuple[str, str]]:
    markdown = document.markdown
    return [
        (name, markdown.title(code.block.heading) if code.block.heading else "")
        for code in markdown.code_spans
        if (name := document.content[code.start : code.end]).endswith((".md", ".mdc"))
    ]


def _traits(document: Document) -> set[str]:
    """Copies still share one of these after an edit: a heading, a line, or their name."""
    lines = document.content[document.body.start :].split("\n")
    name = paths.name(document.path.removesuffix("/SKILL.md")).partition(".")[0]
    return {name, *(line for line in lines if len(line) >= _MIN_LINE_LENGTH or line[:1] == "#")}


def _have_parted(
    before: tuple[Document, Document], after: tuple[Document, Document], titles: set[str]
) -> bool:
    if all(old.content == new.content for old, new in zip(before, after, strict=True)):
        return False
    (a, b), (one, other) = _contents(*before), _contents(*after)
    same = {title for title in a.sections if a.sections[title] == b.sections.get(title)}
    wholes = _whole_agreements(a, b)
    if not wholes and same.isdisjoint(titles):
        return False
    keys = {key for key in a.header if a.header[key] == b.header.get(key)} if wholes else set()
    return (
        not wholes <= _whole_agreements(one, other)
        or any(one.sections.get(t) != other.sections.get(t) for t in same & titles)
        or any(one.header.get(key) != other.header.get(key) for key in keys)
    )


def _whole_agreements(one: _Content, other: _Content) -> set[str]:
    """In which ways all the text of one file is in the other."""
    ways = {
        "the first is within": one.body in other.body,
        "the second is within": other.body in one.body,
        "the first is a section": any(one.body in texts for texts in other.sections.values()),
        "the second is a section": any(other.body in texts for texts in one.sections.values()),
    }
    if not (one.body and other.body):
        return set()
    return {way for way, holds in ways.items() if holds}


def _contents(*pair: Document) -> list[_Content]:
    # A link to one file is written differently from each folder, but only at its start.
    folders = {"..", *(part for document in pair for part in document.path.split("/")[:-1])}
    start = re.compile(rf"(?<![\w./-])(?:(?:{'|'.join(map(re.escape, sorted(folders)))})/)+")
    return [_content(document, start) for document in pair]


def _content(document: Document, link_start: re.Pattern[str]) -> _Content:
    def plain(start: int, end: int) -> str:
        return " ".join(link_start.sub("", document.content[start:end]).split())

    sections: dict[str, list[str]] = {}
    for section in document.markdown.sections:
        sections.setdefault(section.title, []).append(plain(section.start, section.end))
    fields, header = document.front.fields, {}
    for key in fields.keys() & {"description", *_SCOPE_KEYS}:
        written = document.content[fields[key].start : fields[key].end].partition(":")[2]
        words = re.findall(r"[^\s,\"'\[\]-]+", written)
        header["scope" if key in _SCOPE_KEYS else key] = " ".join(words)
    return _Content(plain(*document.body), sections, header)


def _finding(edited: Document, other: Document, was: str) -> Finding:
    return Finding(
        _first_change(edited, was),
        f"This was the same as its copy in {other.path}, and now the two differ.",
        f"Make the same change in {other.path}, so that every agent gets it.",
        " and ".join(sorted((edited.path, other.path))),
        related=(Related(other.place(), "the other copy"),),
    )


def _first_change(document: Document, was: str) -> Place:
    lines = zip_longest(document.content.split("\n"), was.split("\n"))
    number = next((number for number, (new, old) in enumerate(lines, 1) if new != old), 1)
    return document.place(document.text.line_span(min(number, document.text.line_count or 1)))


RULE = Rule(
    "contradiction/edited-copy",
    Severity.WARNING,
    "A change edits only one of the copies that different agents read.",
    WHAT,
    WHY,
    EXAMPLE,
    None,
)
