"""Front matter that an agent cannot read, or that is written for another agent."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentdiet import globs, paths
from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Scope, Snag, Trouble
from agentdiet.documents.data import strings
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Damage, Field, Opening, quoted
from agentdiet.findings import Edit, Fix, Severity
from agentdiet.text import Span

SCOPE_KEYS = ("paths", "globs", "applyTo", "fileMatchPattern")
EVERYTHING = frozenset({"**", "**/*", "*", "**/*.*"})


class Fault(NamedTuple):
    reason: str
    advice: str
    span: Span | None = None
    fix: Fix | None = None
    trouble: Trouble | None = None

    def snag(
        self,
        trouble: Trouble,
        document: Document,
        effect: str,
        severity: Severity = Severity.WARNING,
    ) -> Snag:
        trouble = self.trouble or trouble
        return Snag(
            trouble,
            document.path,
            effect,
            self.reason,
            self.advice,
            severity,
            self.span,
            subject=self.reason,
            fix=self.fix,
        )


def is_readable(document: Document, tolerates: Damage, after_blank: bool = False) -> bool:
    return fault(document, tolerates, after_blank) is None


def fault(document: Document, tolerates: Damage, after_blank: bool = False) -> Fault | None:
    """Why an agent gets no values from this header."""
    front = document.front
    if front.opening is Opening.ABSENT:
        return Fault(
            "it has no front matter", "Start the file with front matter between `---` lines."
        )
    if front.opening is Opening.UNCLOSED:
        span = document.text.line_at(front.start)
        return Fault(
            "its front matter is never closed", "Add a `---` line after the last key.", span
        )
    if front.opening is Opening.AFTER_COMMENT or (
        front.opening is Opening.AFTER_BLANK and not after_blank
    ):
        above = document.content[: front.start].strip()
        edits = [Edit(document.path, 0, front.start, "")]
        if above:
            edits.append(Edit(document.path, front.end, front.end, f"{above}\n"))
        fix = Fix("Move the front matter to line 1", tuple(edits), corrects=True)
        return Fault(
            "its front matter does not open on line 1",
            "Move what stands above it below it.",
            fix=fix,
        )
    if front.damage <= tolerates or front.complaint is None:
        return None
    broken = front.broken_fields
    if front.damage is Damage.COLON:
        reason = f'the unquoted ": " in `{broken[0].key}` is not valid YAML'
        return Fault(reason, "Put the value in quotes.", broken[0].span, quote(document, broken))
    span = broken[0].span if broken else document.text.line_at(front.complaint.offset)
    return Fault(
        f"its front matter is not valid YAML ({front.complaint.cause})",
        "Correct it; quoting the value often does.",
        span,
    )


def quote(document: Document, fields: Iterable[Field]) -> Fix:
    edits = (
        Edit(document.path, *f.value_span, quoted(" ".join(f.written.split()))) for f in fields
    )
    return Fix("Put the value in quotes", tuple(edits), corrects=True)


def patterns(document: Document, key: str) -> list[str]:
    """The globs that the author meant by a key, in whichever form they were written."""
    values = strings(document.front.values.get(key))
    parts = (part.strip("[]\"' ") if part[0] in "[\"'" or part[-1] in "\"'" else part
             for value in values for part in globs.split_commas(value))  # fmt: skip
    return [part for part in parts if part]


def anchored(folder: str, key: str, written: Iterable[str], anywhere: bool = False) -> Scope:
    """A scope from globs that start at `folder` or, if `anywhere`, at any depth below it."""

    def anchor(pattern: str) -> str:
        floats = anywhere and not pattern.startswith(("/", "./", "../", "**/"))
        whole = paths.join(folder, "**" if floats else "", pattern.lstrip("/"))
        return f"{whole}/**" if pattern.endswith("/") else whole

    return Scope(folder, tuple(anchor(p) for p in written if not p.startswith("!")), key)


def note_foreign_scope(
    loader: Loader,
    document: Document,
    own_key: str,
    effect: str,
    written: Callable[[list[str]], str],
) -> bool:
    """A rule scoped with another agent's key. `written` gives this agent's lines for the globs."""
    front = document.front
    if front.values.get("alwaysApply") is True or patterns(document, own_key):
        return False
    for key in SCOPE_KEYS:
        meant = patterns(document, key) if key != own_key and key in front.fields else []
        if meant and not EVERYTHING.intersection(meant):
            field, lines = front.fields[key], written(meant)
            clashes = any(line.partition(":")[0] in front.fields for line in lines.split("\n"))
            edit = Edit(document.path, *field.span, lines)
            loader.snag(
                Snag(
                    Trouble.SCOPE,
                    document.path,
                    effect,
                    f"`{key}` is another agent's key; only `{own_key}` sets the files that it is for",
                    f"Write `{lines.replace(chr(10), '` and `')}`.",
                    span=field.span,
                    subject=key,
                    fix=None
                    if clashes
                    else Fix(f"Turn `{key}` into `{own_key}`", (edit,), rescopes=True),
                )
            )
            return True
    return False


def as_list(key: str) -> Callable[[list[str]], str]:
    return lambda meant: f"{key}: [{', '.join(map(quoted, meant))}]"
