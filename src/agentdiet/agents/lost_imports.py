"""Text that was meant as the import of a real file, and that an agent does not take as one."""

import re

from agentdiet.agents.imports import PUNCTUATION, Dialect, Import, at_signs, in_prose
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, Load, ProblemKind, Role, Tier
from agentdiet.common import limits, paths
from agentdiet.common.text import Span
from agentdiet.documents.document import Document
from agentdiet.documents.markdown import Block, BlockKind
from agentdiet.findings import Edit, Fix, Severity

NOT_EXPANDED = "not expanded"
_OPENERS = "\"'<"
_OWN_LINE = r"(?m)^(?:[-*] )?@([\w./-]++)[ \t]*+$"
_LOOKS_LIKE_IMPORT = r"""@(?<![^\s("':*]@)([\w./-]++)"""
_ANY_MARKDOWN_PATH = r"@(?<!\S@)([^\s@`][^\n@`]{0,200}?\.md)\b"


def note_unexpanded(loader: Loader, *loads: Load) -> None:
    """For an agent without imports: lines that are nothing but the import of a real file."""
    for load in (load for load in loads if load.role is Role.INSTRUCTIONS):
        document = loader.store[load.path]
        for found in document.cached(_alone_on_a_line):
            if target := _unsent(loader, load, found):
                cause = Cause(
                    "imports are not expanded, so that file is not loaded",
                    "Move its text into this file, or say in words when to read it.",
                    Span(found.span.end - len(found.target) - 1, found.span.end),
                    others=((target.path, "the file that was meant"),),
                )._replace(subject=NOT_EXPANDED, doubtful=True, recurs=True)
                effect = f"@{found.target} is taken as plain text"
                loader.note(ProblemKind.IMPORT, document, effect, cause)


def note_near_misses(loader: Loader, dialect: Dialect) -> None:
    """Imports of real files that fail for how, or where, they are written."""
    for load in {load.name: load for load in loader.loads if _may_import(load)}.values():
        document = loader.store[load.path]
        if "@" not in document.content:
            continue
        taken = {found.span.start: found for found in document.cached(dialect.find)}
        for meant in document.cached(in_prose, _LOOKS_LIKE_IMPORT):
            found = taken.get(meant.span.start)
            if not (found and found.target == meant.target) and (
                target := _unsent(loader, load, meant)
            ):
                _note_near_miss(loader, document, meant, target.path, is_misread=bool(found))
        _note_swallowed(loader, load, document)
        for meant in document.cached(in_prose, _ANY_MARKDOWN_PATH):
            if "*" in meant.target:
                _note_pattern(loader, load, document, meant)
            else:
                _note_miswritten(loader, load, meant, dialect.escapes_spaces)


def _note_swallowed(loader: Loader, load: Load, document: Document) -> None:
    """A line that is only an import, in a block that its author did not mean as code."""
    for meant in at_signs(document, _OWN_LINE):
        block = document.markdown.block_at(meant.span.start)
        if not block or not (target := _unsent(loader, load, meant)):
            continue
        if block.kind is BlockKind.FENCE and _is_left_open(document, block, meant.span.end):
            line = document.text.position(block.start)[0]
            reason = "it is inside a code fence that was left open"
            advice = (
                f"Close or remove the fence on line {line}. "
                "A fence around another fence needs more backticks than the inner one."
            )
        elif block.kind is BlockKind.HTML and not document.markdown.in_comment(meant.span.start):
            reason = "the lines directly below a tag are HTML, where imports are not expanded"
            advice = "Put a blank line between the tag and the import."
        else:
            continue
        cause = Cause(reason, advice, meant.span, recurs=True)
        loader.note(ProblemKind.IMPORT, document, f"{target.path} is not imported", cause)


def _is_left_open(document: Document, fence: Block, at: int) -> bool:
    """Whether a fence never ends, or ends only because a later sample does."""
    marks = re.compile(" *+(`{3,}+|~{3,}+)").match(document.content, fence.start)
    if not marks or fence.nested:
        return False
    lines = map(str.strip, document.content[at : fence.end].split("\n"))
    following = next((line for line in lines if line.startswith(marks[1])), None)
    is_sample = fence.language in ("md", "markdown")
    return following is None or (bool(following.strip("`~")) and not is_sample)


def _note_miswritten(loader: Loader, load: Load, meant: Import, escapes_spaces: bool) -> None:
    """A path that leads nowhere as the agent reads it, although it is plain which file it means."""
    document, folder, written = loader.store[load.path], paths.parent(load.name), meant.target
    name, reason = _as_meant(written, folder)
    target = loader.store.get(name) if reason else None
    if not target or loader.has_sent(target, load.tier) or target is document:
        return
    right = "@" + paths.relative(name, folder).replace(" ", "\\ ")
    if right == f"@{written}" and escapes_spaces:
        return
    advice, fix = f"Write `{right}`.", None
    if " " in right and not escapes_spaces:
        advice = "Give the file a path without spaces."
    elif " " in written and written[0] not in _OPENERS and load.name == load.path:
        edit = Edit(document.path, *meant.span, right)
        fix = Fix("Escape the spaces", (edit,), corrects=True, imports=(target.path,))
    cause = Cause(reason, advice, meant.span, fix, recurs=True)
    loader.note(ProblemKind.IMPORT, document, f"{target.path} is not imported", cause)


def _as_meant(written: str, folder: str) -> tuple[str, str]:
    """The file that a path means, and why an agent does not find it, if it does not."""
    path = re.sub(r"\\ |%20", " ", written.lstrip(_OPENERS)).replace("\\", "/")
    name = paths.join(folder, path.lstrip("/"))
    if path.startswith("/"):
        return paths.join(path[1:]), "a leading slash means the root of the disk"
    if paths.is_outside(name):
        return re.sub(r"^(?:\.\./)+", "", name), "the path leads out of the repository"
    if " " in path:
        return name, "an import ends at the first space"
    if "\\" in written:
        return name, "a backslash does not separate folders"
    return name, f"the `{written[0]}` is taken as part of the path" * (written[0] in _OPENERS)


def _note_pattern(loader: Loader, load: Load, document: Document, meant: Import) -> None:
    start, end = document.text.line_at(meant.span.start)
    if document.content[start:end].strip("- \t") != f"@{meant.target}":
        return  # in a sentence, it only tells the model where to look
    names = loader.glob(paths.join(paths.parent(load.name), meant.target), load.path)
    targets = filter(None, map(loader.store.get, names))
    if any(not loader.has_sent(target, Tier.SCOPED) for target in targets):
        reason, advice = "an import names one file, not a pattern", "Import each file by its name."
        cause = Cause(reason, advice, meant.span, recurs=True)
        loader.note(ProblemKind.IMPORT, document, f"@{meant.target} is not imported", cause)


def _note_near_miss(
    loader: Loader, document: Document, meant: Import, target: str, is_misread: bool
) -> None:
    start, end = meant.span
    before, after = document.content[start - 1 : start].strip(), document.content[end : end + 1]
    advice, fix = "Put spaces around the import, or give it a line of its own.", None
    if is_misread:
        reason = f"the `{after}` after it is taken into the path"
        if after in PUNCTUATION:
            space = Edit(document.path, end, end, " ")
            fix = Fix("Put a space after the import", (space,), corrects=True, imports=(target,))
    elif before:
        reason = f"an at-sign directly after `{before}` starts no import"
    else:
        reason, advice = "a path must start with a letter or a dot", f"Write `@./{meant.target}`."
        dot = Edit(document.path, start + 1, start + 1, "./")
        fix = Fix("Start the path with ./", (dot,), corrects=True, imports=(target,))
    effect = f"{meant.target} is not imported"
    severity = Severity.WARNING if before and not is_misread else Severity.ERROR
    cause = Cause(reason, advice, meant.span, fix, recurs=True)
    loader.note(ProblemKind.IMPORT, document, effect, cause, severity)


def _alone_on_a_line(document: Document) -> list[Import]:
    skipped = (BlockKind.FENCE, BlockKind.INDENTED, BlockKind.HTML)
    return list(at_signs(document, _OWN_LINE, *skipped)) if "@" in document.content else []


def _may_import(load: Load) -> bool:
    is_prose = load.role is not Role.IMPORT or load.path.endswith(".md")
    return bool(load.spans) and load.tier <= Tier.SCOPED and is_prose


def _unsent(loader: Loader, load: Load, found: Import) -> Document | None:
    if len(found.target) > limits.PATH_CHARACTERS:
        return None
    target = loader.store.get(paths.join(paths.parent(load.name), found.target))
    return target if target and not loader.has_sent(target, load.tier) else None
