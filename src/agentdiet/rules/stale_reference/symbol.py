import bisect
import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths, wording
from agentdiet.documents.document import Document
from agentdiet.findings import Finding
from agentdiet.mentions import names
from agentdiet.mentions.names import Name, sample_imports
from agentdiet.mentions.path_mentions import Form, Mention, is_placeholder
from agentdiet.mentions.qualifiers import qualifiers
from agentdiet.mentions.resolver import Resolver, ending_in, resolvers
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import neighbours, paths_and_links
from agentdiet.rules.stale_reference.deleted_paths import DeletedPath, DeletedPaths, deleted_paths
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
_PLACED_IN = r"(?:\([^`()]*\))?[`*]+(?: [a-z]+){0,2}?(?: (?:in|from) | \((?:in )?)[`\[]*"
_EXPORTS_ALL = r"(?m)^(?:export \* from|from \S+ import \*|pub use \S+\*)"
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


def _without_namesake(resolver: Resolver) -> list[tuple[Name, Quote]]:
    """A module or a folder of that name is as good as a declaration."""
    document, stems = resolver.document, resolver.snapshot.cached(_module_names)
    found = document.cached(names.identifiers)[:MAX_PER_FILE]
    return [(n, Quote(document.path, n.text)) for n in found if n.text.lower() not in stems]


def _gone(project: Project, every: list[Resolver]) -> Iterator[Doubt]:
    named = [(one, name, quote) for one in every for name, quote in one.cached(_without_namesake)]
    losses = project.snapshot.history.lost_names({quote for _, _, quote in named})
    for resolver, name, quote in named:
        if loss := losses.get(quote):
            # A skill that was copied in speaks of a library, whose code may have been here too.
            around = resolver.cached(paths_and_links.neighbours_of, deleted_paths(project))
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
    history = deleted_paths(project)
    deleted = [(one, *each) for one in every for each in one.cached(_deleted_skills, history)]
    first = project.snapshot.history.written_before([(q, gone.commit) for _, _, q, gone in deleted])
    new_paths = history.new_paths(gone for _, _, _, gone in deleted)
    for resolver, name, quote, gone in deleted:
        new = paths.stem(new_paths.get(gone, "").removesuffix("/SKILL.md"))
        # A skill that was taken out of the repository may be installed from elsewhere now.
        signals = Signals(was_true=bool(new) or not gone.commit)
        if (quote, gone.commit) in first:
            message = f"There is no skill or command `{name.text}`"
            yield Doubt(resolver, name, signals, message, Loss(gone.commit, gone.path, new))


def _deleted_skills(
    resolver: Resolver, history: DeletedPaths
) -> list[tuple[Name, Quote, DeletedPath]]:
    return [
        (name, quote, gone)
        for name, quote in resolver.cached(_without_namesake)
        if "-" in name.text
        for end in (f"skills/{name.text}/SKILL.md", f"commands/{name.text}.md")
        for gone in history.ending_in(end)[:1]
        if not resolver.snapshot.is_ignored(gone.path)
    ]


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
    scoped = [(one, name) for one in every for name in one.document.cached(_scoped_packages)]
    alike = {name.text: project.cached(_listed_like, name.text) for _, name in scoped}
    in_source = project.snapshot.history.in_source([name for name in alike if alike[name]])
    for resolver, name in scoped:
        if (meant := alike[name.text]) and name.text not in in_source:
            one, other = (set(paths.name(each).split("-")) for each in (name.text, meant))
            message = f"This imports `{name.text}`, which no manifest lists"
            yield Doubt(
                resolver, name, Signals(near_miss=one < other or other < one), message, None, meant
            )


def _scoped_packages(document: Document) -> list[Name]:
    found = (
        (name, re.match(r"@[\w.-]+/[\w.-]+", name.text)) for name in document.cached(sample_imports)
    )
    return [name._replace(text=package[0]) for name, package in found if package]


def _listed_like(project: Project, package: str) -> str | None:
    """For a package that no manifest lists, the nearest of its scope that one does."""
    found, scope = manifests.named(project, "package.json"), f"{paths.parent(package)}/"
    listed = {n for one in found for n in (one.name, *one.dependencies) if n.startswith(scope)}
    return None if package in listed or not listed else wording.nearest(package, listed, 0)


def _placed(resolver: Resolver) -> list[tuple[Name, str]]:
    """Each name that is directly followed by the path of one source file."""
    document, placed = resolver.document, []
    files = [
        (mention, path)
        for mention, path in resolver.found.items()
        if path and mention.form is not Form.TREE and identifiers.may_declare(path)
    ]
    for name in document.cached(names.identifiers) if files else ():
        at = bisect.bisect_left(files, name.span.end, key=lambda file: file[0].span.start)
        for mention, path in files[at : at + 1]:
            if name.text.isidentifier() and _is_placed_in(resolver, name, mention):
                placed.append((name, path))
    return placed


def _is_placed_in(resolver: Resolver, name: Name, file: Mention) -> bool:
    """As in "`A` in `b.ts`", where no second file follows and only one path ends like that."""
    content, (start, end) = resolver.document.content, file.span
    return (
        bool(re.compile(_PLACED_IN).fullmatch(content, name.span.end, start))
        and not re.match(r"`?(?:(?:,| and| or) `|['’]s )", content[end : end + 8])
        and len(list(ending_in(resolver.snapshot, file.path))) == 1
    )


def _holds(file: Document, name: str) -> bool:
    return identifiers.has_word(file.text.raw, name.encode())


def _may_hold(file: Document, name: str) -> bool:
    """In any spelling, as a key or a flag derived from a name; or by re-exporting all."""
    if name in file.content:
        is_there = _holds(file, name)
    else:
        letters = re.sub(r"[_-]", "", f"{file.path} {file.content}".lower())
        is_there = name.replace("_", "").lower() in letters
    return is_there or bool(re.search(_EXPORTS_ALL, file.content))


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
