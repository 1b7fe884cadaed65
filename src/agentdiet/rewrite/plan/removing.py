"""The steps that take a text out of its file for good: `merge` and `drop`."""

from collections.abc import Iterable, Iterator, Sequence

from agentdiet.agents import coverage, probes
from agentdiet.common import paths
from agentdiet.common.text import Span
from agentdiet.documents import passages, pieces
from agentdiet.documents.document import Document, parsed
from agentdiet.documents.markdown import Section
from agentdiet.findings import Action, Edit, Fix
from agentdiet.project import Project
from agentdiet.rewrite import patch
from agentdiet.rewrite.move import imports, moves, stubs
from agentdiet.rewrite.patch import Patch
from agentdiet.rewrite.plan.steps import PlanStep
from agentdiet.rewrite.text import anchors, links, merging, splice
from agentdiet.rewrite.text.splice import Cut
from agentdiet.rules import sections, titles
from agentdiet.rules.excerpts import Excerpt


def fix(project: Project, steps: Sequence[PlanStep]) -> Fix:
    """Their text goes. `joined` then puts what is merged into its new place."""
    cuts: dict[Document, list[Cut]] = {}
    following: list[Edit] = []
    rewordings: list[Edit] = []
    for step in steps:
        excerpt, document = step.excerpt, step.excerpt.document
        if imports.is_imported(project, excerpt) and not sections.is_main(project, document):
            rewordings += imports.removed(project, excerpt)
            if step.move.action is Action.DROP:
                continue  # the file is somebody else's too
        moves.refuse_if_fixed(project, excerpt)
        cuts.setdefault(document, []).append(_cut(step))
        if step.target and step.target.document.path != document.path:
            home = step.target.document.path
            following += anchors.following(project, document, [excerpt.span], home)
    for document, own in cuts.items():
        own += _emptied_headings(document, own)
        own += links.spare_definitions(document, own)
    edits = [edit for document, own in cuts.items() for edit in splice.edits(document, own)]
    rewordings = splice.outside(edits, rewordings)
    targets = (s.target.document.path for s in steps if s.target and s.move.action is Action.MERGE)
    every = (*edits, *rewordings, *splice.outside(edits, following))
    return Fix("", every, rewordings=(*rewordings,), moves_to=tuple(dict.fromkeys(targets)))


def _emptied_headings(document: Document, cuts: list[Cut]) -> list[Cut]:
    """Those below the title, all of whose sections go."""

    def is_cut(offset: int) -> bool:
        return any(cut.start <= offset < cut.end and not cut.paragraph for cut in cuts)

    found = []
    for section in document.markdown.sections:
        below = passages.within(
            document, *pieces.trimmed(document, Span(section.start, section.end))
        )
        texts = [passage.span.start for passage in below if not passage.is_heading]
        is_title = section.heading is document.cached(passages.title_of)
        if texts and not is_title and not is_cut(section.start) and all(map(is_cut, texts)):
            found.append(Cut(section.start, section.body.end))
    return found


def _cut(step: PlanStep) -> Cut:
    """With a rule that closes it, or two of those would meet."""
    excerpt, document = step.excerpt, step.excerpt.document
    start, end = excerpt.span
    if excerpt.section and not document.content[end : excerpt.section.end].strip("-*_ \n"):
        end = excerpt.section.end
    return Cut(start, end, stubs.remaining(excerpt, step.move))


def interchangeable(step: PlanStep) -> tuple[str, ...]:
    """By a merge, the user says that the headings on both sides stand for each other."""
    sides = (step.excerpt, step.target) if step.target else ()
    is_named = bool(step.target and step.target.section)
    return tuple(text for side in sides for text in _headings(side, with_own=is_named))


def _headings(excerpt: Excerpt, with_own: bool) -> Iterator[str]:
    document, own = excerpt.document, excerpt.section.heading if excerpt.section else None
    chain = [own, *own.headings()] if own and with_own else []
    for heading in filter(None, [document.cached(passages.title_of), *chain]):
        yield passages.at(document, heading.start).text


def joined(project: Project, step: PlanStep, there: Document, section: Section | None) -> str:
    """The target's file as it is by now, with a merged text in it."""
    excerpt, document = step.excerpt, step.excerpt.document
    moved = dict.fromkeys(anchors.of(document, excerpt.span), there.path)
    text = links.text_at(project, document, excerpt.span, there.path, moved)
    own = parsed(links.relabelled(parsed(text), there))
    if section:
        whole = own.markdown.sections[0] if excerpt.heading else own.markdown.chapters[0]
        return merging.joined(there, section, own, whole)
    title = document.cached(passages.title_of)
    above = (
        [h for h in excerpt.section.heading.headings() if h is not title] if excerpt.section else []
    )
    outer = "".join(f"{document.markdown.source(h).strip()}\n\n" for h in reversed(above))
    return merging.merged(there.content, parsed(outer + own.content), interchangeable(step))


def rewired(before: Project, after: Project, steps: Sequence[PlanStep]) -> dict[str, str | None]:
    """The files that text has left: each leads its readers to that text, or goes if it is empty."""
    texts: dict[str, str | None] = {}
    for path in dict.fromkeys(step.move.path for step in steps):
        homes = (s.target for s in steps if s.move.path == path and s.move.action is Action.MERGE)
        targets = dict.fromkeys(target.document.path for target in homes if target)
        texts[path] = _rewired(before, after, path, [home for home in targets if home != path])
    return {path: text for path, text in texts.items() if text != after.store[path].content}


def _rewired(before: Project, after: Project, path: str, homes: list[str]) -> str | None:
    old, new = before.store[path], after.store[path]
    rest = passages.within(new, new.front.end, len(new.content))
    is_empty = new.content != old.content and all(passage.is_heading for passage in rest)
    if not homes:
        return None if is_empty else new.content
    title = new.cached(passages.sole_title)
    at = title.end if title and titles.neutral(after, new) else new.front.end

    def with_lines(lines: Iterable[str]) -> str:
        cut = Cut(at, len(new.content) if is_empty else at, "\n\n".join(filter(None, lines)))
        return splice.applied(new, [cut]) if cut.paragraph else new.content

    # An agent may read another file in place of an empty one, but not once that has a line.
    pointing = patch.encoded(after, {path: with_lines(map(_pointer, homes))})
    trial = patch.applied(after, Patch(pointing, {}))
    is_wanted = is_empty and sections.is_main(before, old)
    ways = [_way(before, trial, path, home, is_wanted) for home in homes]
    return None if is_empty and not any(ways) else with_lines(ways)


def _way(before: Project, after: Project, path: str, home: str, is_wanted: bool) -> str:
    """An import or a pointer, unless each reader of a file is sure to get the other anyway."""
    now = after.readers.get(home, ())
    own = [x for x in before.readers[path] if x.spans and x.agent in before.counted_agents]
    lacking = [x for x in own if not any(n.agent == x.agent and coverage.covers(n, x) for n in now)]
    is_central = sections.is_main(after, after.store[home]) and " " not in home
    if is_central and any(probes.follows_imports(x.agent, x.name) for x in lacking):
        return f"@{paths.relative(home, paths.parent(path))}"
    return _pointer(home) if lacking or is_wanted else ""


def _pointer(home: str) -> str:
    return f"{passages.POINTER} `{home}`."


def found_again(excerpt: Excerpt, now: Document, steps: Sequence[PlanStep]) -> Excerpt:
    """The same section, after these steps have taken their text out of its file."""
    if not excerpt.section:
        return Excerpt(now)
    chain = _chain(excerpt.document, excerpt.section)
    earlier = (
        Excerpt(excerpt.document, section)
        for section in excerpt.document.markdown.sections
        if section.start < excerpt.section.start and _chain(excerpt.document, section) == chain
    )
    rank = sum(not any(step.holds(other) for step in steps) for other in earlier)
    return Excerpt(now, [s for s in now.markdown.sections if _chain(now, s) == chain][rank])


def _chain(document: Document, section: Section) -> list[str]:
    """Without any link's target, which an edit may have changed."""
    headings = (section.heading, *section.heading.headings())
    return [document.markdown.title(heading).partition("](")[0] for heading in headings]
