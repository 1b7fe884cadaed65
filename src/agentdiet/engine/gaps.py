"""What a check needed and could not read. It is always said, and never counted as fine."""

from collections.abc import Iterator, Sequence

from agentdiet.agents.model import ProblemKind
from agentdiet.common import limits
from agentdiet.common.wording import counted
from agentdiet.generators import generation
from agentdiet.project import Project
from agentdiet.rules import RULES, is_called_for
from agentdiet.snapshot.view import Gap


def find(project: Project) -> tuple[Gap, ...]:
    """Call this after the rules have run, so that it includes what they tried to read."""
    found: dict[str, Gap] = {}
    for gap in _all(project):
        if not (gap.path and project.config.ignored.verdict(gap.path)):
            found.setdefault(gap.path or gap.reason, gap)
    return tuple(sorted(found.values()))


def in_totals(gaps: Sequence[Gap]) -> str:
    """Why the token totals cannot be relied on, or "" if they can."""
    count = sum(gap.affects_totals for gap in gaps)
    return f"{counted(count, 'path')} could not be read" if count else ""


def _all(project: Project) -> Iterator[Gap]:
    store, snapshot = project.store, project.snapshot
    yield from snapshot.gaps
    if failure := snapshot.history.failure:
        yield Gap("", f"some stale references cannot be proven, since {failure}")
    for agent in project.counted_agents:
        for problem in project.loaders[agent].problems:
            if problem.kind is ProblemKind.LIMIT:
                reason = f"what it refers to is left out, since {problem.reason}"
                yield Gap(problem.path, reason, affects_totals=True)
            elif problem.kind is ProblemKind.UNREADABLE and problem.path in store.unreadable:
                yield Gap(problem.path, problem.reason, affects_totals=True)
    for path, output in generation.of(store).outputs.items():
        if output.omits:
            yield Gap(path, f"it is not committed, so totals leave out {output.omits}", True)
    if any(is_called_for(project, rule) for rule in RULES if rule.startswith("review/")):
        from agentdiet.review import standing

        yield from standing.of(project).gaps
    for path, cause in snapshot.unreadable_ignore_files.items():
        yield Gap(path, f"it {cause}")
    for path, cause in store.unreadable.items():
        if cause != limits.BINARY:  # such as an image that a link leads to
            yield Gap(path, f"it {cause}")
    # An agent skips settings that do not parse, as we do, and a rule reports that.
    of_agents = {document.path for document in project.settings_documents}
    for path, document in store.documents.items():
        if document.was_parsed and (error := document.malformed) and path not in of_agents:
            line = document.text.position(error.offset)[0]
            yield Gap(path, f"it cannot be parsed (line {line}: {error.cause})")
