"""Weighs the paths and links of all instruction files, asking git once for all of them."""

from collections.abc import Iterator
from functools import partial

from agentdiet.agents.model import ProblemKind
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.store import is_sample
from agentdiet.mentions.path_mentions import Form
from agentdiet.mentions.qualifiers import Qualifier
from agentdiet.mentions.resolver import Resolver, ending_in, is_pattern, resolvers
from agentdiet.project import Project
from agentdiet.rules.stale_reference import corrections
from agentdiet.rules.stale_reference.deleted_paths import DeletedPaths, deleted_paths
from agentdiet.rules.stale_reference.missing_path import MissingPath
from agentdiet.rules.stale_reference.neighbours import Neighbours, is_acknowledged, lists
from agentdiet.rules.stale_reference.path_signals import measure
from agentdiet.rules.verdicts import Observation, Signals, is_warning
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Claim, Quote

MAX_PER_FILE = 2000


def observe(project: Project, links: bool) -> Iterator[Observation]:
    yield from (one for is_link, one in project.cached(_observed) if is_link == links)
    for resolver in project.cached(resolvers).values():
        yield from resolver.cached(_real, deleted_paths(project), links)


def _real(resolver: Resolver, history: DeletedPaths, links: bool) -> list[Observation]:
    lost, holds = {each.mention for each in resolver.cached(_missing, history)}, Signals(holds=True)
    return [
        Observation(resolver.document, mention.span, holds, meant=path)
        for mention, path in resolver.found.items()
        if path and mention.written and (mention.form is Form.LINK) == links and mention not in lost
    ]


def _first_signals(project: Project) -> dict[MissingPath, Signals]:
    """What the list of files and the record of deletions say of each missing path."""
    history, every = deleted_paths(project), project.cached(resolvers).values()
    deleted = [m for each in every for m in each.cached(_missing, history) if m.deleted]
    first: dict[str, set[tuple[Quote, str]]] = {}
    written_first = project.snapshot.history.written_before(set(map(_quote, deleted)))
    for quote in written_first - _made_later(project, deleted):
        first.setdefault(quote[0].document, set()).add(quote)
    return {
        missing: signals
        for each in every
        for missing, signals in each.cached(
            _weighed, history, frozenset(first.get(each.document.path, ()))
        )
        if (any(signals) or missing.mention.form is not Form.WORD)
        and not (any(signals) and _is_for_another_rule(project, missing))
    }


def _observed(project: Project) -> list[tuple[bool, Observation]]:
    history, weighed = deleted_paths(project), _first_signals(project)
    # The slower questions are asked only of what is still in doubt.
    open_cases = [missing for missing, signals in weighed.items() if any(signals)]
    new_paths = history.new_paths(missing.deleted for missing in open_cases if missing.deleted)
    sought = {m: m.spellings_in_code for m in open_cases if is_warning(weighed[m])}
    # A suppression in pyproject.toml quotes a path without making it.
    quoted = " ".join(each.text for each in project.config.suppressions)
    spellings = {text for each in sought.values() for text in each if text not in quoted}
    in_source = project.snapshot.history.in_source(spellings)
    found = []
    for missing, signals in weighed.items():
        new = _successor(missing, new_paths.get(missing.deleted) if missing.deleted else None)
        if missing in sought:
            signals = signals._replace(
                acknowledged=_is_acknowledged(missing, new),
                transient=not in_source.isdisjoint(sought[missing]),
            )
        describe = partial(corrections.finding, missing, new)
        observation = Observation(missing.document, missing.mention.span, signals, describe)
        found.append((missing.is_link, observation))
    return found


def _made_later(project: Project, deleted: list[MissingPath]) -> set[tuple[Quote, str]]:
    """Files that were not there yet when a line said to create them, such as a task's output."""
    claims = {
        Claim(*_quote(each)[0], each.deleted.path, _is_there, ""): _quote(each)
        for each in deleted
        if each.deleted and not each.deleted.is_folder
        if each.qualifiers & (Qualifier.TO_BE_CREATED | Qualifier.CONDITIONAL)
    }
    losses = project.snapshot.history.losses(list(claims))
    return {quote for claim, quote in claims.items() if claim not in losses}


def _is_there(document: Document, key: str) -> bool:
    return True


def _successor(missing: MissingPath, new: str | None) -> str | None:
    """If the old folder has a file of the new name too, git followed a copy."""
    beside = new and missing.deleted and paths.parent(missing.deleted.path)
    return (
        missing.guess if new and missing.guess == paths.join(beside or "", paths.name(new)) else new
    )


def _quote(missing: MissingPath) -> tuple[Quote, str]:
    assert missing.deleted
    return Quote(missing.document.path, missing.mention.written), missing.deleted.commit


def _missing(resolver: Resolver, history: DeletedPaths) -> list[MissingPath]:
    lost = [mention for mention, found in resolver.found.items() if found is None]
    missing = [MissingPath(resolver, mention, history) for mention in lost[:MAX_PER_FILE]]
    return missing + list(_gone_beside_a_namesake(resolver, history))


def _gone_beside_a_namesake(resolver: Resolver, history: DeletedPaths) -> Iterator[MissingPath]:
    """Files that are gone, although another file's path still ends in the same way.

    The text may have come to mean that other file, unless it is a sample or the change is new.
    """
    for mention, found in resolver.found.items():
        is_file = mention.has_suffix or mention.path.startswith(".")
        if found and is_file and mention.form is not Form.TREE and not is_pattern(mention.path):
            is_by_tail = mention.form is not Form.WORD and found not in resolver.candidates(mention)
            missing = MissingPath(resolver, mention, history)
            if is_by_tail and missing.deleted and missing.was_here:
                gone = missing.deleted
                new = "" if gone.commit else history.new_paths([gone]).get(gone, "")
                is_renamed = new and not new.endswith(f"/{mention.path}") and "/" in mention.path
                if is_renamed or all(map(is_sample, ending_in(resolver.snapshot, mention.path))):
                    yield missing


def _weighed(
    resolver: Resolver, history: DeletedPaths, written_first: frozenset[tuple[Quote, str]]
) -> list[tuple[MissingPath, Signals]]:
    around = resolver.cached(neighbours_of, history)
    weighed = [
        (each, measure(each, bool(each.deleted) and _quote(each) in written_first, around))
        for each in resolver.cached(_missing, history)
    ]
    # A diagram's missing folder is reported, but not all that is drawn inside it.
    gone = {(m.mention.block, m.tail) for m, s in weighed if s.absent or is_warning(s)}
    return [
        (missing, signals)
        for missing, signals in weighed
        if missing.mention.form is not Form.TREE
        or gone.isdisjoint((missing.mention.block, up) for up in paths.lineage(missing.tail)[:-1])
    ]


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
    """Text that names the wrong path and the right one is comparing them."""
    resolver, mention, gone = missing.resolver, missing.mention, missing.deleted
    if missing.is_link:
        return False
    successors = {new, missing.guess}
    if identifiers.may_declare(mention.path):  # a module may have become a package
        successors |= {missing.guess.rstrip("/"), gone and gone.path.rpartition(".")[0]}
    line = resolver.document.text.line_at(mention.span.start)
    firsts = resolver.document.cached(lists) if missing.respelt and not gone else {}
    is_compared = any(
        line.start <= other.span.start < line.end
        or firsts.get(other.block, 0) == firsts.get(mention.block)
        for other, path in resolver.found.items()
        if path and path in successors
    )
    if gone is None:
        return is_compared
    is_known = is_acknowledged(resolver, mention.span, mention.block, gone.commit)
    return is_known or (is_compared and bool(gone.commit))
