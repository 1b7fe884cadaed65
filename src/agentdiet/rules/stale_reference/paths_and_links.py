"""The two rules for paths that lead nowhere. Git is asked once for all of them."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from agentdiet.agents.model import ProblemKind
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Link
from agentdiet.documents.store import is_sample
from agentdiet.findings import Finding
from agentdiet.mentions.path_mentions import Form
from agentdiet.mentions.qualifiers import Qualifier
from agentdiet.mentions.resolver import Resolver, ending_in, is_pattern, resolvers
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import corrections, settings_scripts
from agentdiet.rules.stale_reference.deleted_paths import DeletedPath, DeletedPaths, deleted_paths
from agentdiet.rules.stale_reference.missing_path import MissingPath
from agentdiet.rules.stale_reference.neighbours import Neighbours, is_acknowledged, lists
from agentdiet.rules.stale_reference.path_signals import measure
from agentdiet.rules.verdicts import Observation, Signals, is_warning
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Claim, Quote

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
MAX_PER_FILE = 2000

Dated = tuple[Quote, str]  # a mention, and the commit that deleted its path


def _paths(project: Project) -> Iterator[Observation]:
    yield from _doubts(project, links=False)
    yield from settings_scripts.observe(project)


def _links(project: Project) -> Iterator[Observation]:
    yield from _doubts(project, links=True)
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


def _doubts(project: Project, links: bool) -> list[Observation]:
    return [one for is_link, one in project.cached(_observed) if is_link == links]


def _others(project: Project, links: bool) -> Iterator[Observation]:
    """The paths that are real, and what only looks like a path. Only `explain` shows them."""
    history = deleted_paths(project)
    for resolver in project.cached(resolvers).values():
        lost = {each.mention for each in resolver.cached(_missing, history)}
        real = ((m, path) for m, path in resolver.found.items() if path and m not in lost)
        for mention, path in real:
            if mention.written and (mention.form is Form.LINK) == links:
                yield Observation(resolver.document, mention.span, Signals(holds=True), meant=path)
    for missing, signals in _first_signals(project, in_doubt=False):
        if missing.is_link == links and missing.mention.form is not Form.WORD:
            yield _observation(missing, signals, None)


def _first_signals(project: Project, in_doubt: bool) -> Iterator[tuple[MissingPath, Signals]]:
    """What the list of files and the record of deletions say of each missing path."""
    history, every = deleted_paths(project), project.cached(resolvers).values()
    deleted = {m: quote for each in every for m, quote in each.cached(_deleted, history).items()}
    first = project.snapshot.history.written_before(set(deleted.values()))
    first = first - _made_later(project, deleted)
    for resolver in every:
        own = frozenset(first.intersection(resolver.cached(_deleted, history).values()))
        yield from resolver.cached(_weighed, history, own)[in_doubt]


def _observed(project: Project) -> list[tuple[bool, Observation]]:
    first, found = _first_signals(project, in_doubt=True), []
    doubts = {each: signals for each, signals in first if not _is_for_another_rule(project, each)}
    # The slower questions are asked only of what is still in doubt.
    new_paths = deleted_paths(project).new_paths(filter(None, (each.deleted for each in doubts)))
    warned = [missing for missing, signals in doubts.items() if is_warning(signals)]
    transient = _named_in_source(project, warned)
    for missing, signals in doubts.items():
        new = missing.deleted and _successor(missing, missing.deleted, new_paths)
        if is_warning(signals):
            is_known = _is_acknowledged(missing, new)
            signals = signals._replace(acknowledged=is_known, transient=missing in transient)
        found.append((missing.is_link, _observation(missing, signals, new)))
    return found


def _observation(missing: MissingPath, signals: Signals, new: str | None) -> Observation:
    describe = partial(missing.cached, corrections.finding, new)
    return Observation(missing.document, missing.mention.span, signals, describe)


def _named_in_source(project: Project, missing: list[MissingPath]) -> set[MissingPath]:
    # A suppression in pyproject.toml quotes a path without making it.
    quoted = " ".join(each.text for each in project.config.suppressions)
    spellings = {text for each in missing for text in each.spellings_in_code if text not in quoted}
    in_source = project.snapshot.history.in_source(spellings)
    return {each for each in missing if not in_source.isdisjoint(each.spellings_in_code)}


def _made_later(project: Project, deleted: dict[MissingPath, Dated]) -> set[Dated]:
    """Files that were not there yet when a line said to create them, such as a task's output."""
    claims = {
        Claim(*quote, each.deleted.path, _is_there, ""): (quote, commit)
        for each, (quote, commit) in deleted.items()
        if each.deleted and not each.deleted.is_folder
        if each.qualifiers & (Qualifier.TO_BE_CREATED | Qualifier.CONDITIONAL)
    }
    losses = project.snapshot.history.losses(list(claims))
    return {dated for claim, dated in claims.items() if claim not in losses}


def _is_there(document: Document, key: str) -> bool:
    return True


def _successor(
    missing: MissingPath, gone: DeletedPath, moves: dict[DeletedPath, str]
) -> str | None:
    """If the old folder has a file of the new name too, git followed a copy."""
    new = moves.get(gone)
    is_copy = new and missing.guess == paths.join(paths.parent(gone.path), paths.name(new))
    return missing.guess if is_copy else new


def _deleted(resolver: Resolver, history: DeletedPaths) -> dict[MissingPath, Dated]:
    return {
        each: (Quote(resolver.document.path, each.mention.written), each.deleted.commit)
        for each in resolver.cached(_missing, history)
        if each.deleted
    }


def _missing(resolver: Resolver, history: DeletedPaths) -> list[MissingPath]:
    lost = [mention for mention, found in resolver.found.items() if found is None]
    missing = [MissingPath(resolver, mention, history) for mention in lost[:MAX_PER_FILE]]
    return missing + list(_gone_beside_a_namesake(resolver, history))


def _gone_beside_a_namesake(resolver: Resolver, history: DeletedPaths) -> Iterator[MissingPath]:
    """Files that are gone, although another file's path still ends in the same way."""
    for mention, found in resolver.found.items():
        if not found or mention.form in (Form.TREE, Form.WORD) or is_pattern(mention.path):
            continue
        is_file = mention.has_suffix or mention.path.startswith(".")
        if is_file and found not in resolver.candidates(mention):
            missing = MissingPath(resolver, mention, history)
            if missing.was_here and _means_the_old_file(missing):
                yield missing


def _means_the_old_file(missing: MissingPath) -> bool:
    """The text may have come to mean the namesake, unless that is a sample or the change is new."""
    gone, path = missing.deleted, missing.mention.path
    new = missing.history.new_path(gone) if gone and not gone.commit else None
    is_renamed = new and not new.endswith(f"/{path}") and "/" in path
    return bool(is_renamed) or all(map(is_sample, ending_in(missing.snapshot, path)))


def _weighed(
    resolver: Resolver, history: DeletedPaths, written_first: frozenset[Dated]
) -> dict[bool, list[tuple[MissingPath, Signals]]]:
    """By whether there is any signal."""
    around, deleted = resolver.cached(neighbours_of, history), resolver.cached(_deleted, history)
    weighed = {
        missing: measure(missing, deleted.get(missing) in written_first, around)
        for missing in resolver.cached(_missing, history)
    }
    # A diagram's missing folder is reported, but not all that is drawn inside it.
    gone = {(m.mention.block, m.tail) for m, s in weighed.items() if s.absent or is_warning(s)}
    found: dict[bool, list[tuple[MissingPath, Signals]]] = {False: [], True: []}
    for missing, signals in weighed.items():
        above = paths.lineage(missing.tail)[:-1] if missing.mention.form is Form.TREE else ()
        if gone.isdisjoint((missing.mention.block, folder) for folder in above):
            found[any(signals)].append((missing, signals))
    return found


def neighbours_of(resolver: Resolver, history: DeletedPaths) -> Neighbours:
    """A path that the repository once had shows, too, that the text is about it."""
    named = [
        (mention.block, mention.path, True)
        for mention, found in resolver.found.items()
        if found and (mention.has_suffix or mention.is_folder or mention.form is Form.ALIAS)
    ]
    named += [
        (each.mention.block, each.mention.path, each.was_here)
        for each in resolver.cached(_missing, history)
        if each.has_slash and (each.is_path_like or each.mention.form is Form.ALIAS)
        if each.was_here or (each.mention.form is not Form.WORD and each.candidates)
    ]
    return Neighbours(resolver.document, named, is_counted=lambda path: "/" in path)


def _is_for_another_rule(project: Project, missing: MissingPath) -> bool:
    """A failed import has its own rule, and so has an instruction file with a wrong name."""
    place = (missing.document.path, missing.mention.span.start)
    return not project.cached(_load_problems).isdisjoint((place, missing.respelt))


def _load_problems(project: Project) -> set[object]:
    found: set[object] = set()
    for problem in (p for agent in project.counted_agents for p in project.loaders[agent].problems):
        if problem.kind is ProblemKind.MISSING and problem.span:
            found.add((problem.path, problem.span.start + 1))
        elif problem.kind is ProblemKind.IGNORED:
            found.add(problem.path)
    return found


def _is_acknowledged(missing: MissingPath, new: str | None) -> bool:
    resolver, mention, gone = missing.resolver, missing.mention, missing.deleted
    if missing.is_link:
        return False
    if gone and is_acknowledged(resolver, mention.span, mention.block, gone.commit):
        return True
    return (gone is None or bool(gone.commit)) and missing.cached(_is_compared, new)


def _is_compared(missing: MissingPath, new: str | None) -> bool:
    """Whether its line, or for a misspelling its list, names the right path too."""
    document, mention, gone = missing.document, missing.mention, missing.deleted
    successors = {new, missing.guess}
    if identifiers.may_declare(mention.path):  # a module may have become a package
        successors |= {missing.guess.rstrip("/"), gone and gone.path.rpartition(".")[0]}
    line = document.text.line_at(mention.span.start)
    firsts = document.cached(lists) if missing.respelt and not gone else {}
    return any(
        line.start <= other.span.start < line.end
        or firsts.get(other.block, 0) == firsts.get(mention.block)
        for other, path in missing.resolver.found.items()
        if path and path in successors
    )


PATH_RULE = by_table(
    "stale-reference/path",
    "The text names a file or folder that does not exist.",
    PATH_WHAT,
    PATH_WHY,
    PATH_EXAMPLE,
    _paths,
    _FIX,
)._replace(observe=lambda project: chain(_paths(project), _others(project, links=False)))
LINK_RULE = by_table(
    "stale-reference/link",
    "A link leads to a file that does not exist.",
    LINK_WHAT,
    LINK_WHY,
    LINK_EXAMPLE,
    _links,
    _FIX,
)._replace(observe=lambda project: chain(_links(project), _others(project, links=True)))
