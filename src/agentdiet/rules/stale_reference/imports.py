import re
from collections.abc import Iterable, Iterator
from functools import partial

from agentdiet.agents.model import LoadProblem, ProblemKind, Tier
from agentdiet.agents.registry import agent_titles
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.store import is_sample
from agentdiet.findings import Finding, Severity
from agentdiet.mentions.path_mentions import is_placeholder
from agentdiet.mentions.qualifiers import Qualifier, qualifiers
from agentdiet.mentions.resolver import recased
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import replacement
from agentdiet.rules.stale_reference.deleted_paths import deleted_paths, fate
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.view import Presence

WHAT = """
Finds an `@path` import, or a file named in an agent's settings, that does not exist. Imports start
at the importing file, so a path that is right from the root can still be wrong. Handles,
decorators, scoped packages, the home folder and git-ignored files are not faults. If the file that
was meant arrives anyway, it is `info`, unless the import is all that its file holds.
"""
WHY = "The agent carries on without that text, and gives no warning."
EXAMPLE = Example({"CLAUDE.md": "@docs/style.md\n"}, corrected={"docs/style.md": "Use tabs.\n"})

MAX_MARGIN_CHARACTERS = 100
_TEXT_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown", ".txt")


def observe(project: Project) -> Iterator[Observation]:
    lost: dict[tuple[str, Span], dict[str, LoadProblem]] = {}
    for agent in project.counted_agents:
        for problem in project.loaders[agent].problems:
            if problem.kind is ProblemKind.MISSING and problem.span:
                lost.setdefault((problem.path, problem.span), {})[agent] = problem
    for problem in filter(None, (_as_all_of(project, each) for each in project.documents)):
        readers = dict.fromkeys(project.agents_of(problem.path), problem)
        lost.setdefault((problem.path, problem.span or Span(0, 0)), readers)
    for (path, span), group in lost.items():
        document = project.store[path]
        describe = partial(_finding, project, document, span, group)
        yield Observation(document, span, _signals(project, document, span, group), describe)


def _as_all_of(project: Project, document: Document) -> LoadProblem | None:
    """A file that only imports a missing one is lost on every agent, with imports or without."""
    only = re.compile(r"\s*(@([\w.][\w./-]*\.md))\s*").fullmatch(document.content, *document.body)
    target = paths.join(paths.parent(document.path), only[2]) if only else ""
    if not only or project.snapshot.exists(target) or project.snapshot.exists(paths.join(only[2])):
        return None
    effect, span = "Nothing is loaded from this file", Span(*only.span(1))
    return LoadProblem(
        ProblemKind.MISSING, document.path, effect, "", "", span=span, subject=target
    )


def _signals(
    project: Project, document: Document, span: Span, group: dict[str, LoadProblem]
) -> Signals:
    target, written = next(iter(group.values())).subject, document.content[slice(*span)]
    is_all = document.content[slice(*document.body)].strip() == written
    is_file = is_all or written.startswith("@.") or target.lower().endswith(_TEXT_SUFFIXES)
    is_import, block = written.startswith("@"), document.markdown.block_at(span.start)
    if is_import and not is_file:
        return Signals()
    if not is_import or _stands_alone(document, span):
        signals = Signals(broken=True, absent=True)
    elif block and not block.is_code:
        signals = _in_a_sentence(project, written, target, qualifiers(document, span, block))
    else:
        return Signals()
    return signals._replace(
        unseen=project.snapshot.presence(target) is not Presence.NO,
        borrowed=is_sample(document.path),
        broken=signals.broken and (is_all or not _arrives_anyway(project, written, group)),
    )


def _in_a_sentence(project: Project, written: str, target: str, said: Qualifier) -> Signals:
    """There, a bare name points the reader to a file that lies elsewhere."""
    is_pointer = "/" not in written and project.snapshot.named(paths.name(target))
    is_meant = not (is_pointer or is_placeholder(written))
    is_example = bool(said & (Qualifier.EXAMPLE | Qualifier.PAST))
    is_broken = is_meant and (not is_example or bool(deleted_paths(project).at(target)))
    return Signals(broken=is_broken, qualified=is_example, absent=is_meant)


def _arrives_anyway(project: Project, written: str, agents: Iterable[str]) -> bool:
    loads = project.readers.get(paths.join(written.lstrip("@")), ())
    return {*agents} <= {load.agent for load in loads if load.tier is Tier.ALWAYS and load.spans}


def _finding(
    project: Project, document: Document, span: Span, group: dict[str, LoadProblem]
) -> Finding:
    problem, written = next(iter(group.values())), document.content[slice(*span)]
    gone = deleted_paths(project).at(problem.subject)
    new = deleted_paths(project).new_path(gone)
    reason = f"it was {fate(gone, new)}" if gone else f"{problem.subject} does not exist"
    meant = new or recased(project.snapshot, problem.subject, [problem.subject])
    from_root = paths.join(written.lstrip("@"))
    real = meant or (from_root if project.snapshot.is_file(from_root) else None)
    advice, fix, suggestion = "Correct the path, or remove it.", None, None
    if real and written.startswith("@"):
        home = paths.parent(problem.generated or document.path)
        right = "@" + paths.relative(real, home).replace(" ", "\\ ")
        advice = f"Write `{right}`" + ("." if meant else ": an import starts at its own file.")
        suggestion = replacement(document, span, right)
    if suggestion and meant and project.snapshot.is_file(meant):
        fix = suggestion._replace(corrects=True, imports=(meant,))
    return Finding(
        document.place(span),
        f"{problem.effect} by {agent_titles(list(group))}: {reason}.",
        advice,
        written,
        tuple(group),
        Severity.ERROR if problem.reason and _stands_alone(document, span) else Severity.WARNING,
        fix=fix,
        suggestion=suggestion,
    )


def _stands_alone(document: Document, span: Span) -> bool:
    start, end = document.text.line_at(span.start)
    if end - start > span.end - span.start + MAX_MARGIN_CHARACTERS:
        return False
    margins = document.content[start : span.start] + document.content[span.end : end]
    return not margins.strip(" -*")


RULE = by_table(
    "stale-reference/import",
    "An import names a file that does not exist.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
    "Follows a rename that git proves, or corrects the letter case.",
)._replace(severity=Severity.ERROR)
