"""Front matter that an agent cannot read, or that is written for another agent."""

import re
from collections.abc import Callable, Collection, Iterable

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind, Scope
from agentdiet.common import globs, limits, paths
from agentdiet.common.wording import shortened
from agentdiet.documents.data import Malformed, strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Field, Opening, YamlError, quoted
from agentdiet.findings import Edit, Fix

SCOPE_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")
_PROSE_KEYS = ("name", "description", "when_to_use", "argument-hint")
_COMMENT = r""""[^"\n]*+"|'[^'\n]*+'|(?<!\S)(#.*+)"""
NOT_YAML = "its front matter is not valid YAML"  # a subject, so without the parser's own words
ALWAYS_LOADED = "This rule is always loaded"
EVERYTHING = frozenset({"**", "**/*", "*", "**/*.*"})


def why_unreadable(
    document: Document, tolerates: YamlError, after_blank: bool = False
) -> Cause | None:
    """Why an agent gets no values from this header."""
    opening = document.front.opening
    if opening is Opening.FIRST_LINE or (opening is Opening.AFTER_BLANK and after_blank):
        return document.cached(_yaml_problem) if document.front.yaml_error > tolerates else None
    return document.cached(_misplacement)


def _misplacement(document: Document) -> Cause:
    front, path = document.front, document.path
    if front.opening is Opening.ABSENT:
        advice = "Start the file with front matter between `---` lines."
        return Cause("it has no front matter", advice, recurs=True)
    if front.opening is Opening.UNCLOSED:
        span = document.text.line_at(front.start)
        reason, most = "its front matter is never closed", limits.FRONT_MATTER_CHARACTERS
        if len(document.content) > most:
            reason = (
                f"its front matter is not closed within agentdiet's limit of {most:,} characters"
            )
        return Cause(reason, "Add a `---` line after the last key.", span)
    if front.opening is Opening.UNOPENED:
        fix = Fix("Open the front matter", (Edit(path, 0, 0, "---\n"),), rescopes=True)
        advice = "Add a `---` line at the top."
        return Cause("its front matter lacks the opening `---`", advice, fix=fix, recurs=True)
    reason = "its front matter does not open on line 1"
    above = document.content[: front.start].strip()
    if above.startswith("```"):
        return Cause(reason, "Remove the code fence around the file.", recurs=True)
    advice = "Move the front matter to the top." if above else "Remove the blank lines above it."
    if not front.end or document.content[front.end - 1] != "\n":
        return Cause(reason, advice, recurs=True)
    edits = [Edit(path, 0, front.start, "")]
    if above:
        edits.append(Edit(path, front.end, front.end, f"{above}\n"))
    fix = Fix("Move the front matter to line 1", tuple(edits), rescopes=True)
    return Cause(reason, advice, fix=fix, recurs=True)


def _yaml_problem(document: Document) -> Cause:
    front = document.front
    broken = front.broken_fields
    if front.yaml_error is YamlError.COLON:
        reason = f'the unquoted ": " in `{broken[0].key}` is not valid YAML'
        return Cause(reason, "Put the value in quotes.", broken[0].span, quote(document, broken))
    fault = front.yaml_fault or Malformed("not YAML")
    span = broken[0].span if broken else document.text.line_at(fault.offset)
    advice, fix = "Correct the YAML. Putting the value in quotes often fixes it.", None
    if broken and all(_is_plain_text(document, field) for field in broken):
        advice, fix = "Put the value in quotes.", quote(document, broken)
    return Cause(f"{NOT_YAML} ({fault.cause})", advice, span, fix, subject=NOT_YAML)


def _is_plain_text(document: Document, field: Field) -> bool:
    """Whether a value that YAML rejects can only have been meant as one string."""
    if field.key in SCOPE_KEYS:  # Cursor would take quotes as part of the pattern
        is_one_glob = field.written.startswith("*") and not {",", "\n"}.intersection(field.written)
        return is_one_glob and not document.path.endswith(".mdc")
    return field.key in _PROSE_KEYS and not field.written.startswith(("'", '"', "|", ">"))


def quote(document: Document, fields: Iterable[Field]) -> Fix:
    edits = []
    rescopes = False
    for field in fields:
        # A value that starts on the next line follows its colon directly.
        gap = "" if document.content[field.value_start - 1] in " \t" else " "
        value = quoted(" ".join(field.written.split()))
        edits.append(Edit(document.path, *field.value_span, gap + value))
        rescopes |= field.key in SCOPE_KEYS
    return Fix("Put the value in quotes", tuple(edits), corrects=not rescopes, rescopes=rescopes)


def rewritten(document: Document, key: str, lines: str) -> Edit:
    """New lines in place of a key's. Its comments are kept, on lines of their own above them."""
    field = document.front.fields[key]
    comments = [] if key in _PROSE_KEYS else filter(None, re.findall(_COMMENT, field.written))
    return Edit(document.path, *field.span, "\n".join([*comments, lines]))


def patterns(document: Document, key: str) -> list[str]:
    """The globs that the author meant by a key, in whichever form they were written."""
    return list(document.cached(_patterns, key))


def _patterns(document: Document, key: str) -> list[str]:
    values = strings(document.front.values.get(key))
    if document.front.yaml_error:  # then a value may be its written text, comments and all
        values = [re.sub(_COMMENT, lambda found: "" if found[1] else found[0], v) for v in values]
    parts = (part for value in values for part in globs.split_commas(_unbracketed(value)))
    return [pattern for part in parts if (pattern := part.strip("\"' "))]


def _unbracketed(value: str) -> str:
    """A list that YAML rejects, such as [*.ts, *.js], arrives as its written text."""
    return value[1:].removesuffix("]") if re.match(r"""\[\s*["'*]""", value) else value


def anchored(folder: str, key: str, written: Iterable[str], anywhere: bool = False) -> Scope:
    """A scope from globs that start at `folder` or, if `anywhere`, at any depth below it."""

    def anchor(pattern: str) -> str:
        floats = anywhere and not pattern.startswith(("/", "./", "../", "**/"))
        whole = paths.join(folder, "**" if floats else "", pattern.lstrip("/"))
        return f"{whole}/**" if pattern.endswith("/") else whole

    return Scope(folder, tuple(anchor(p) for p in written if not p.startswith("!")), key)


def scope_of(document: Document, folder: str, key: str, anywhere: bool = False) -> Scope:
    """The globs under a key, or else the whole folder."""
    meant = patterns(document, key)
    return anchored(folder, key, meant, anywhere) if meant else Scope(folder)


def note_foreign_scope(
    loader: Loader,
    document: Document,
    own_key: str,
    effect: str,
    written: Callable[[list[str]], str] | None = None,
) -> bool:
    """A rule scoped with another agent's key. `written` gives this agent's lines, if no list."""
    front = document.front
    if front.values.get("alwaysApply") is True or patterns(document, own_key):
        return False
    if not (key := foreign_key(document, own_key)):
        return False
    meant = patterns(document, key)
    field, lines = front.fields[key], written(meant) if written else as_list(own_key, meant)
    clashes = any(line.partition(":")[0] in front.fields for line in lines.split("\n"))
    edit = rewritten(document, key, lines)
    cause = Cause(
        f"it is scoped with `{key}`, another agent's key, in place of `{own_key}`",
        f"Write `{shortened(lines.replace(chr(10), '` and `'), 200)}`.",
        field.span,
        None if clashes else Fix(f"Turn `{key}` into `{own_key}`", (edit,), rescopes=True),
        recurs=True,
    )
    loader.note(ProblemKind.SCOPE, document, effect, cause)
    return True


def note_lost_paths(loader: Loader, document: Document, tolerates: YamlError) -> bool:
    """Whether a rule's header cannot be read. That is a mistake if it has `paths`."""
    cause = why_unreadable(document, tolerates)
    has_header = document.front.opening is not Opening.ABSENT
    if cause and has_header and "paths:" in document.content[:2000]:
        loader.note(ProblemKind.HEADER, document, ALWAYS_LOADED, cause)
    return cause is not None


def why_not_triggered(
    document: Document, triggers: Collection[str], has_globs: bool, advice: str
) -> Cause | None:
    """For a rule with a `trigger`, as Windsurf and Antigravity have them."""
    trigger, span = document.front.text("trigger"), document.front.span_of("trigger")
    if trigger not in triggers:
        reason = f"`{shortened(trigger)}` is not a trigger" if trigger else "it has no `trigger`"
        return Cause(reason, advice, span, recurs=True)
    needs = {
        "glob": ("globs", has_globs),
        "model_decision": ("description", bool(document.front.text("description"))),
    }
    key, is_there = needs.get(trigger, ("", True))
    reason, advice = f"`trigger: {trigger}` needs `{key}`", f"Add `{key}` to the front matter."
    return None if is_there else Cause(reason, advice, span)


def note_commas(loader: Loader, document: Document, key: str, effect: str) -> None:
    """For an agent that takes several patterns only as a list."""
    span, written = document.front.span_of(key), strings(document.front.values.get(key))
    if span and any(len(globs.split_commas(pattern)) > 1 for pattern in written):
        line = as_list(key, patterns(document, key))
        fix = Fix("Write the patterns as a list", (rewritten(document, key, line),), rescopes=True)
        advice = f"Write `{shortened(line, 200)}`."
        cause = Cause("a string with commas is one pattern", advice, span, fix, recurs=True)
        loader.note(ProblemKind.SCOPE, document, effect, cause)


def foreign_key(document: Document, own_key: str) -> str:
    """Another agent's key with which a rule is limited to some files, if it has one."""
    for key in SCOPE_KEYS:
        meant = patterns(document, key) if key != own_key and key in document.front.fields else []
        if meant and not EVERYTHING.intersection(meant):
            return key
    return ""


def as_list(key: str, meant: list[str]) -> str:
    return f"{key}: [{', '.join(map(quoted, meant))}]"


def key_added(document: Document, line: str) -> Fix:
    """The edit that puts a line at the top of the front matter, or opens one for it."""
    has_header = document.front.opening is Opening.FIRST_LINE
    at = document.text.line_span(2).start if has_header else 0
    text = f"{line}\n" if has_header else f"---\n{line}\n---\n"
    return Fix(f"Add `{line}` to the front matter", (Edit(document.path, at, at, text),))
