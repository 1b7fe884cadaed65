"""The moves that a repository's structure shows. Every other choice takes a reader."""

import bisect
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdiet import mentions
from agentdiet.agents import headers
from agentdiet.agents.model import Role, Tier
from agentdiet.common import globs, paths, wording
from agentdiet.documents import generated, passages
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import BlockKind, Section
from agentdiet.findings import Action, Move
from agentdiet.project import Project
from agentdiet.rules import homes, sections
from agentdiet.rules.excerpts import Excerpt

MIN_TOKENS = 300  # less is not worth a pointer and another file
MIN_IMPORT_TOKENS = 1000
MIN_STEPS = 4
MIN_PATHS, MIN_PATHS_IF_NAMED = 5, 2  # in a section's folder; fewer if its heading has that name
MAX_CHARACTERS_PER_PATH = 300  # one path in a long section says little about the rest of it
MAX_SHARE, MAX_SHARE_IF_NAMED = 0.5, 0.9  # of the files
_RARE_TASK = re.compile(
    r"(?i)\b(?:releas(?:e|es|ing)|deploy(?:ing|ments?)?|set(?:ting)?[ -]?up)\b(?!-)"
)
# These words only withhold a guess, so one that is missing costs a glance at the preview.
_STANDING = re.compile(
    r"(?i)\b(?:rules?|principles|conventions|guidelines|standards|workflow|critical|mandatory"
    r"|important|always|never|must|every|before|do not|don't)\b"
)


class Proposal(NamedTuple):
    move: Move
    reason: str  # a sentence
    tokens: int


def find(project: Project) -> list[Proposal]:
    """For the text that agents in use are sent on every turn, the largest first."""
    found: list[Proposal] = []
    for document, _ in project.cached(sections.always_sent):
        found += _within(project, Excerpt(document))
    return sorted(found, key=lambda proposal: -proposal.tokens)


def _within(project: Project, excerpt: Excerpt) -> Iterator[Proposal]:
    if proposal := of(project, excerpt):
        yield proposal
    elif excerpt.tokens(project) >= MIN_TOKENS and not is_standing(excerpt):
        for part in excerpt.parts():
            yield from _within(project, part)


def of(project: Project, excerpt: Excerpt) -> Proposal | None:
    tokens = excerpt.tokens(project)
    loads = [load for load in excerpt.loads(project) if load.tier is Tier.ALWAYS]
    if not any(load.spans[-1].end > excerpt.span.start for load in loads):
        return None
    if tokens >= MIN_IMPORT_TOKENS and _is_side_import(project, excerpt):
        return Proposal(excerpt.move(Action.LINK), "It is a large import.", tokens)
    least = min(MIN_TOKENS, project.config.section_tokens)
    is_part = excerpt.section or all(load.role is Role.RULE for load in loads)
    if tokens < least or not is_part or not may_change(project, excerpt):
        return None
    return _by_structure(project, excerpt, tokens)


def _by_structure(project: Project, excerpt: Excerpt, tokens: int) -> Proposal | None:
    if patterns := own_globs(project, excerpt):
        reason = f"It is always on, although it has globs of its own, {wording.listed(patterns)}."
        return Proposal(excerpt.move(Action.SCOPE, globs=patterns), reason, tokens)
    if move := to_folder(project, excerpt):
        return Proposal(move, f"Every path that it names is in {move.folder}/.", tokens)
    if is_procedure(excerpt):
        return Proposal(
            to_doc(project, excerpt), "It is a long procedure. Its prohibitions stay.", tokens
        )
    return None


def to_doc(project: Project, excerpt: Excerpt) -> Move:
    return excerpt.move(Action.DOC, doc=homes.default_doc(project, excerpt), keeps_essentials=True)


def may_change(project: Project, excerpt: Excerpt) -> bool:
    return not (is_written_by_tool(project, excerpt) or has_other_readers(project, excerpt))


def is_written_by_tool(project: Project, excerpt: Excerpt) -> bool:
    document, span = excerpt.document, excerpt.span
    return generated.is_generated(project.store, document) or generated.is_managed(document, *span)


def has_other_readers(project: Project, excerpt: Excerpt) -> bool:
    document, loads = excerpt.document, excerpt.loads(project)
    return sections.is_for_people(document.path) or sections.is_run_alone(document, loads)


def is_standing(excerpt: Excerpt) -> bool:
    """Whether its own heading may announce what every task needs."""
    return bool(excerpt.section and _STANDING.search(excerpt.title))


def is_procedure(excerpt: Excerpt) -> bool:
    """Mostly numbered steps, or headed release, deploy or set-up."""
    return not _STANDING.search(excerpt.title) and excerpt.document.cached(
        _has_steps, excerpt.section
    )


def _has_steps(document: Document, section: Section | None) -> bool:
    excerpt = Excerpt(document, section)
    blocks = document.markdown.blocks_in(*excerpt.span)
    steps = [b for b in blocks if not b.nested and passages.step_number(document, b) is not None]
    in_steps = sum(block.outer_end - block.start for block in steps)
    is_stepwise = len(steps) >= MIN_STEPS and in_steps * 3 > len(excerpt.text) * 2
    has_actions = bool(steps) or any(block.is_code for block in blocks)
    return is_stepwise or (has_actions and bool(_RARE_TASK.search(excerpt.title)))


def own_globs(project: Project, excerpt: Excerpt) -> tuple[str, ...]:
    """The globs of a rule that is always on in spite of them, if it names no file outside them."""
    document, tree = excerpt.document, project.snapshot.tree
    keys = () if excerpt.section else ("globs", "fileMatchPattern")
    written = [glob for key in keys for glob in headers.patterns(document, key)]
    matched = {path for glob in written for path in project.snapshot.glob(anchored(glob))}
    if not 0 < len(matched) < len(tree.files) * MAX_SHARE:
        return ()
    named = tree.files.intersection(_named(project, excerpt))
    is_confirmed = len(named & matched) >= 4 * len(named - matched)
    return tuple(written) if is_confirmed and all(map(globs.expand_braces, written)) else ()


def anchored(glob: str) -> str:
    """A bare pattern is meant for every folder, and some agents would try it only at the root."""
    return glob if "/" in glob else f"**/{glob}"


def to_folder(project: Project, excerpt: Excerpt) -> Move | None:
    """Only where one file serves every agent: copies would drift apart."""
    path = folder(project, excerpt)
    found = homes.scoped(project, excerpt, path, [f"{path}/**"], "trial") if path else []
    has_one_home = len(found) == 1 and found[0].readers.issuperset(excerpt.agents(project))
    return excerpt.move(Action.SCOPE, folder=path) if has_one_home else None


def folder(project: Project, excerpt: Excerpt) -> str:
    """The one that holds every path that a section names, if it is a small part of the code."""
    tree = project.snapshot.tree
    named = [path for path in _named(project, excerpt) if "/" in path or path in tree.folders]
    if len(named) < MIN_PATHS_IF_NAMED:
        return ""
    common = posixpath.commonpath([p if p in tree.folders else paths.parent(p) for p in named])
    called = _called(excerpt, common)
    found = called or common
    least, most = (MIN_PATHS_IF_NAMED, MAX_SHARE_IF_NAMED) if called else (MIN_PATHS, MAX_SHARE)
    if len(named) < least or len(tree.below(found)) >= len(tree.files) * most:
        return ""
    is_code = "/." not in f"/{found}" and project.store.is_searched(found)
    return found if is_code and _is_about_its_paths(project, excerpt, len(named)) else ""


def _is_about_its_paths(project: Project, excerpt: Excerpt, count: int) -> bool:
    """It is mostly prose, which names them throughout and not in just one section."""
    texts = (b for b in excerpt.blocks() if b.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM))
    prose = sum(block.end - block.start for block in texts)
    is_dense = len(excerpt.text) / 2 < prose <= count * MAX_CHARACTERS_PER_PATH
    return is_dense and _named(project, excerpt) not in (
        _named(project, p) for p in excerpt.parts()
    )


def _called(excerpt: Excerpt, folder: str) -> str:
    """The innermost of a folder and those above it whose name is in the heading."""
    words = set(sections.slug(excerpt.title).split("-"))
    outward = reversed(paths.lineage(folder)[1:])
    return next((f for f in outward if {*sections.slug(paths.name(f)).split("-")} <= words), "")


def _named(project: Project, excerpt: Excerpt) -> list[str]:
    """The files and folders that it names, other than documents to read."""
    targets = mentions.targets(project, excerpt.document)
    first, last = (
        bisect.bisect_left(targets, at, key=lambda t: t.span.start) for at in excerpt.span
    )
    found = dict.fromkeys(target.path for target in targets[first:last])
    return [path for path in found if not path.endswith((".md", ".mdc"))]


def _is_side_import(project: Project, excerpt: Excerpt) -> bool:
    """A whole file that is imported beside an agent's instructions, and is not those themselves."""
    loads = project.readers[excerpt.document.path]
    is_rule = any(load.role is Role.RULE for load in loads)
    if excerpt.section or is_rule or sections.is_main(project, excerpt.document):
        return False
    importers = [
        project.store[x.via] for x in excerpt.loads(project) if x.tier is Tier.ALWAYS and x.via
    ]
    return bool(importers) and all(
        _has_own_text(importer) and may_change(project, Excerpt(importer)) for importer in importers
    )


def _has_own_text(document: Document) -> bool:
    return any(not p.is_heading and not passages.is_import(p.text) for p in passages.of(document))
