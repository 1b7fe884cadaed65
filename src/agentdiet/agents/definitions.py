"""Subagents and commands, and those that an agent drops or reads against their author's intent."""

import re
from collections.abc import Callable, Iterable, Iterator

from agentdiet.agents import headers, skills
from agentdiet.agents.loader import Loader, distinct, is_note
from agentdiet.agents.model import Cause, ProblemKind, Role
from agentdiet.agents.skills import ListingEntry
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.documents.front_matter import Opening, YamlError
from agentdiet.findings import Severity

Check = Callable[[Document], Cause | None]


def accepted(
    loader: Loader, documents: Iterable[tuple[str, Document]], level: str, why_skipped: Check
) -> Iterator[ListingEntry]:
    """The subagents that an agent takes. The others are reported."""
    for name, document in documents:
        if cause := why_skipped(document):
            skip(loader, name, document, cause)
        else:
            yield subagent(loader, name, level)


def subagents(loader: Loader, *folders: str) -> Iterator[ListingEntry]:
    """Markdown subagents of an agent that is lenient about them. A linked one counts once."""
    found = (each for folder in folders for each in loader.documents(folder, ".md", deep=False))
    for name, document in distinct(found, set()):
        if document.front.fields:
            yield subagent(loader, name)


def subagent(loader: Loader, name: str, level: str = "", title: str = "") -> ListingEntry:
    document = loader.store[name]
    title = document.front.text("name") or title or paths.name(name).partition(".")[0]
    description = document.front.text("description")
    entry = ListingEntry(title, description, name, document, level, Role.SUBAGENT)
    return skills.on_demand(loader, entry)


def command(loader: Loader, name: str, folder: str, description: str, level: str) -> ListingEntry:
    """One in a subfolder is named `subfolder:name`."""
    title = name[len(folder) + 1 :].removesuffix(".md").replace("/", ":")
    entry = ListingEntry(title, description, name, loader.store[name], level, Role.COMMAND)
    return skills.on_demand(loader, entry)


def skip(
    loader: Loader, name: str, document: Document, cause: Cause, what: str = "subagent"
) -> None:
    loader.pass_over(document.path, cause.reason)
    if not is_note(name) and not document.is_empty:
        effect = f"This {what} is skipped"
        loader.note(ProblemKind.SKILL, document, effect, cause, _severity(document))


def _severity(document: Document) -> Severity:
    """Without a header, or with one that has neither key, it may be a note or reference text."""
    front = document.front
    is_named = front.text("name") or front.text("description") or not front.end
    is_meant = document.path.endswith(".toml") or (front.opening is not Opening.ABSENT and is_named)
    return Severity.WARNING if is_meant else Severity.INFO


def why_incomplete(document: Document, tolerates: YamlError, *keys: str) -> Cause | None:
    """For a definition whose header must be readable, and have these keys."""
    if cause := headers.why_unreadable(document, tolerates):
        return cause
    for key in keys:
        if not document.front.text(key):
            advice = f"Add a `{key}` to the front matter."
            return Cause(f"it has no `{key}`", advice, recurs=True)
    return None


def why_not_toml(document: Document) -> Cause | None:
    if not (error := document.malformed):
        return None
    span, reason = document.text.line_at(error.offset), f"it is not valid TOML ({error.cause})"
    return Cause(reason, "Correct the syntax.", span, subject="syntax")


def ignore_markdown(loader: Loader, folder: str, what: str, key: str) -> None:
    """Definitions in another agent's format, in a folder where this one takes TOML."""
    for name, document in loader.strays(folder, ".md"):
        if document.front.text("description") and not loader.store.get(f"{name[:-3]}.toml"):
            advice = f"Rewrite it as TOML, with its text under `{key}`."
            loader.ignore(name, f"only .toml files are {what}", advice, sure=False)


def wrong(document: Document, key: str, reason: str, advice: str) -> Cause:
    """A key or value that the agent does not accept."""
    span = document.front.span_of(key) or document.span_of(key)
    return Cause(reason, advice, span, recurs=True)


def one_per_name(loader: Loader, entries: Iterable[ListingEntry]) -> list[ListingEntry]:
    """The first subagent of each name."""
    kept: dict[str, ListingEntry] = {}
    for entry in entries:
        first = kept.setdefault(entry.title, entry)
        if first.document is not entry.document:
            is_variant = first.folder != entry.folder
            skills.note_same_name(
                loader, entry.document, first.document, entry.title, "subagent", is_variant
            )
    return list(kept.values())


def note_misspelt(loader: Loader, document: Document, keys: Iterable[str], **aliases: str) -> None:
    """Keys that differ from one of the agent's only in case or punctuation, or are aliases."""
    front = document.front
    spellings = {_letters(key): key for key in keys} | aliases
    for written, field in front.fields.items():
        right = spellings.get(_letters(written), written)
        if right not in front.fields and front.values.get(written):
            reason, advice = f"the key is `{right}`", f"Rename `{written}` to `{right}`."
            cause = Cause(reason, advice, field.span, recurs=True)
            loader.note(ProblemKind.SKILL, document, f"`{written}` is ignored", cause)


def _letters(key: str) -> str:
    return re.sub("[-_]", "", key).lower()


def note_lost_header(loader: Loader, document: Document, tolerates: YamlError, what: str) -> bool:
    """For a definition that is still loaded when its header cannot be read."""
    cause = headers.why_unreadable(document, tolerates)
    if cause and document.front.opening is not Opening.ABSENT:
        effect = f"This {what}'s front matter is ignored"
        loader.note(ProblemKind.SKILL, document, effect, cause, _severity(document))
    return cause is not None
