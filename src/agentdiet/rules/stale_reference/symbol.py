import bisect
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths, wording
from agentdiet.documents.document import Document
from agentdiet.findings import Finding
from agentdiet.mentions.names import Name, names, sample_imports
from agentdiet.mentions.path_mentions import Form, is_placeholder
from agentdiet.mentions.qualifiers import qualifiers
from agentdiet.mentions.resolver import Resolver, ending_in, resolvers
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import missing, neighbours
from agentdiet.rules.stale_reference.deleted_paths import deleted_paths
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot import identifiers
from agentdiet.snapshot.history import Claim, Loss, Quote, when
from agentdiet.snapshot.view import Snapshot

WHAT = """
Finds a class, function, constant, environment variable, workspace package or skill that the text
names, that the repository's own code once declared, and that no source file has any more. It names
the commit that removed it, and the new name where the diff shows one. It also finds a name that the
text places in a file that does not hold it, as in "`MAX_SEATS` in `src/limits.py`", and a sample
that imports an unknown package from a scope that the manifests use.

It works for any programming language. It reads names of several words, such as `OrderQueue` or
`load_fares`, in code spans and in bold. Names that a library declares are left alone. Markdown
files and changelogs do not count as source.
"""
WHY = "The agent searches for a name that is gone, or writes code that calls it."
EXAMPLE = Example(
    {"AGENTS.md": "Send all mail through `MailQueue`.\n", "mail.py": "class Outbox:\n    pass\n"},
    corrected={"AGENTS.md": "Send all mail through `Outbox`.\n"},
    earlier={"mail.py": "class MailQueue:\n    pass\n"},
)

# The words between a name and its file: "`A` map in `b.ts`", "`A` (`b.ts`)".
_PLACED_IN = re.compile(
    r"(?:\([^`()]*\))?[`*]+(?: [a-z]+){0,2}?(?: (?:in|from) | \((?:in )?)[`\[]*"
)
MAX_PER_FILE = 1000


class Doubt(NamedTuple):
    resolver: Resolver
    name: Name
    signals: Signals
    message: str = ""
    loss: Loss | None = None
    meant: str | None = None


def observe(project: Project) -> Iterator[Observation]:
    every = list(project.cached(resolvers).values())
    looks = (_gone, _gone_skills, _misplaced, _unknown_packages)
    for doubt in (doubt for look in looks for doubt in look(project, every)):
        resolver, (_, span, block), signals, _, loss, _ = doubt
        is_known = loss and neighbours.is_acknowledged(resolver, span, block, loss.commit)
        signals = signals._replace(
            borrowed=resolver.scope.is_borrowed,
            acknowledged=bool(is_known),
            qualified=bool(qualifiers(resolver.document, span, block)),
            absent=True,
            uncertain=resolver.scope.is_on_request,
        )
        yield Observation(resolver.document, span, signals, partial(_finding, doubt))


def _named(resolver: Resolver) -> list[tuple[Name, Quote]]:
    found = resolver.document.cached(names)[:MAX_PER_FILE]
    return [(name, Quote(resolver.document.path, name.text)) for name in found]


def _without_namesake(resolver: Resolver) -> list[tuple[Name, Quote]]:
    """A module or a folder of that name is as good as a declaration."""
    stems = resolver.snapshot.cached(_module_names)
    return [each for each in resolver.cached(_named) if each[0].text.lower() not in stems]


def _gone(project: Project, every: list[Resolver]) -> Iterator[Doubt]:
    named = [(one, name, quote) for one in every for name, quote in one.cached(_without_namesake)]
    losses = project.snapshot.history.lost_names({quote for _, _, quote in named})
    for resolver, name, quote in named:
        if loss := losses.get(quote):
            # A skill that was copied in speaks of a library, whose code may have been here too.
            around = resolver.cached(missing.neighbours_of, deleted_paths(project))
            is_ours = not resolver.scope.is_on_request or around.real >= max(2, around.missing)
            signals = Signals(was_true=is_ours and not loss.is_older, once_here=loss.is_older)
            yield Doubt(resolver, name, signals, f"`{name.text}` is no longer in the source", loss)


def _module_names(snapshot: Snapshot) -> set[str]:
    return {
        name.partition(".")[0]
        for name in snapshot.tree.by_name
        if "." not in name or name[-3:] == ".md"
    }


def _gone_skills(project: Project, every: list[Resolver]) -> Iterator[Doubt]:
    history, stems = deleted_paths(project), project.snapshot.cached(_module_names)
    deleted = [
        (resolver, name, quote, gone)
        for resolver in every
        for name, quote in resolver.cached(_named)
        if "-" in name.text and name.text not in stems
        for end in (f"skills/{name.text}/SKILL.md", f"commands/{name.text}.md")
        for gone in history.ending_in(end)[:1]
        if not project.snapshot.is_ignored(gone.path)
    ]
    first = project.snapshot.history.written_before([(q, gone.commit) for _, _, q, gone in deleted])
    new_paths = history.new_paths(gone for _, _, _, gone in deleted)
    for resolver, name, quote, gone in deleted:
        new = paths.stem(new_paths.get(gone, "").removesuffix("/SKILL.md"))
        # A skill that was taken out of the repository may be installed from elsewhere now.
        signals = Signals(was_true=bool(new) or not gone.commit)
        if (quote, gone.commit) in first:
            message = f"There is no skill or command `{name.text}`"
            yield Doubt(resolver, name, signals, message, Loss(gone.commit, gone.path, new))


def _misplaced(project: Project, every: list[Resolver]) -> Iterator[Doubt]:
    absent = {
        (resolver, name): Claim(resolver.document.path, name.text, path, _holds, name.text)
        for resolver in every
        for name, path in resolver.cached(_placed)
        if (file := project.store.get(path)) and not file.cached(_may_hold, name.text)
    }
    losses = project.snapshot.history.losses(list(absent.values()))
    for (resolver, name), claim in absent.items():
        loss = losses.get(claim)
        # Prose may shorten a name, so only history shows that a longer one is not what it means.
        is_shortened = name.text in project.store[claim.path].content
        if loss or not (is_placeholder(name.text) or is_shortened):
            signals = Signals(was_true=bool(loss), refuted=True)
            yield Doubt(resolver, name, signals, f"{claim.path} does not have `{name.text}`", loss)


def _unknown_packages(project: Project, every: list[Resolver]) -> Iterator[Doubt]:
    """Any sample may import a library that is not here, but not a misspelling of one that is."""
    scoped = [
        (resolver, name._replace(text=package[0]))
        for resolver in every
        for name in resolver.document.cached(sample_imports)
        if (package := re.match(r"@[\w.-]+/[\w.-]+", name.text))
    ]
    found = manifests.named(project, "package.json") if scoped else []
    listed = {name for one in found for name in (one.name, *one.dependencies)}
    unknown = {name.text for _, name in scoped} - listed
    alike = {
        name: wording.nearest(name, [p for p in listed if paths.parent(p) == paths.parent(name)], 0)
        for name in unknown
    }
    in_source = project.snapshot.history.in_source([name for name in unknown if alike[name]])
    for resolver, name in scoped:
        if (meant := alike.get(name.text)) and name.text not in in_source:
            parts = [set(paths.name(each).split("-")) for each in (name.text, meant)]
            signals = Signals(near_miss=parts[0] < parts[1] or parts[1] < parts[0])
            message = f"This imports `{name.text}`, which no manifest lists"
            yield Doubt(resolver, name, signals, message, meant=meant)


def _placed(resolver: Resolver) -> list[tuple[Name, str]]:
    """Each name that is directly followed by the path of one source file."""
    document, placed = resolver.document, []
    files = [
        (mention, path)
        for mention, path in resolver.found.items()
        if path and mention.form is not Form.TREE and identifiers.may_declare(path)
    ]
    for name in document.cached(names) if files else ():
        at = bisect.bisect_left(files, name.span.end, key=lambda file: file[0].span.start)
        for mention, path in files[at : at + 1]:
            is_beside = _PLACED_IN.fullmatch(document.content, name.span.end, mention.span.start)
            is_the_only = is_beside and len(list(ending_in(resolver.snapshot, mention.path))) == 1
            is_one_file = not re.match(
                r"`?(?:(?:,| and| or) `|['’]s )", document.content[mention.span.end :][:8]
            )
            if is_the_only and is_one_file and name.text.isidentifier():
                placed.append((name, path))
    return placed


def _holds(file: Document, name: str) -> bool:
    return identifiers.has_word(file.text.raw, name.encode())


def _may_hold(file: Document, name: str) -> bool:
    """In any spelling, as a key or a flag derived from a name; or by re-exporting all."""
    letters = re.sub(r"[_-]", "", f"{file.path} {file.content}".lower())
    exports_all = re.search(
        r"(?m)^(?:export \* from|from \S+ import \*|pub use \S+\*)", file.content
    )
    is_longer_now = name in file.content and not _holds(file, name)
    return (name.replace("_", "").lower() in letters and not is_longer_now) or bool(exports_all)


def _finding(doubt: Doubt) -> Finding:
    resolver, name, _, message, loss, meant = doubt
    advice = f"Did you mean `{meant}`?" if meant else "Update the text, or remove it."
    if loss:
        what = f"renamed to `{loss.new_name}`" if loss.new_name else f"removed from {loss.path}"
        message += f": it was {what} {when(loss.commit)}"
        advice = f"Change it to `{loss.new_name}`." if loss.new_name else advice
    groups = neighbours.group_of(resolver.document, name.block, name.text)
    return Finding(
        resolver.document.place(name.span), f"{message}.", advice, name.text, groups=groups
    )


RULE = by_table(
    "stale-reference/symbol",
    "The text names a class, function, variable, package or skill that is gone.",
    WHAT,
    WHY,
    EXAMPLE,
    observe,
)
