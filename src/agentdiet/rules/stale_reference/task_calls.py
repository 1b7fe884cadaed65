"""What the rules for commands share: where a call runs, and the signals on the name it asks for."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from agentdiet.common import paths, wording
from agentdiet.documents import generated
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Finding, Related
from agentdiet.mentions.calls import Call, calls
from agentdiet.mentions.qualifiers import qualifiers
from agentdiet.mentions.resolver import Resolver, ending_in, resolvers
from agentdiet.mentions.shell import Command, Word
from agentdiet.project import Project
from agentdiet.rules.stale_reference import neighbours, replacement
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.history import Claim, Loss, Quote, when


class Lookup(NamedTuple):
    """What the files that a call may use say of its name."""

    file: Document  # the likeliest
    is_defined: bool
    is_complete: bool = True  # nothing that we cannot read may define it
    noun: str = "script"
    known: Collection[str] = ()
    owners: Collection[str] = ()  # the other folders whose files do have the name


Defines = Callable[[Document, str], bool]  # whether a version of a file has a name
LookUp = Callable[[Project, Resolver, Call, str], Lookup | None]


def start_folders(resolver: Resolver, command: Command, flag_folder: str = "") -> list[str]:
    """The folders that a command may run in, likeliest first. None if that is not here."""
    if flag_folder == "/":
        return [""]
    if not command.folders and not flag_folder:
        return [resolver.home, *resolver.bases, *resolver.scope.named_folders(command.block)]
    reached = [_folders(resolver, paths.join(to, flag_folder)) for to in command.folders or ("",)]
    return [path for found in reached for path in found] if any(reached[:2]) else []


def _folders(resolver: Resolver, written: str) -> list[str]:
    exact = filter(resolver.snapshot.is_folder, (paths.join(b, written) for b in resolver.bases))
    return list(exact) or list(ending_in(resolver.snapshot, written))[:5]


def nearest_files(store: DocumentStore, starts: list[str], *names: str) -> list[Document]:
    return list(dict.fromkeys(filter(None, (store.cached(_nearest, s, *names) for s in starts))))


def _nearest(store: DocumentStore, start: str, *names: str) -> Document | None:
    above = (paths.join(up, name) for up in reversed(paths.lineage(start)) for name in names)
    return next(filter(None, map(store.get, above)), None)


def observe(project: Project, look_up: LookUp, defines: Defines) -> Iterator[Observation]:
    by_file: dict[Resolver, list[tuple[Call, Word, Lookup, Claim]]] = {}
    for path, resolver in project.cached(resolvers).items():
        for call in resolver.document.cached(calls):
            if (word := call.name) and (found := look_up(project, resolver, call, word.text)):
                claim = Claim(path, word.text, found.file.path, defines, word.text, True)
                by_file.setdefault(resolver, []).append((call, word, found, claim))
    absent = [claim for own in by_file.values() for *_, found, claim in own if not found.is_defined]
    losses = project.snapshot.history.losses(absent)
    for resolver, own in by_file.items():
        yield from _in_file(resolver, own, losses)


def _in_file(
    resolver: Resolver, own: list[tuple[Call, Word, Lookup, Claim]], losses: dict[Claim, Loss]
) -> Iterator[Observation]:
    named = (
        (call.command.block, word.text, found.is_defined)
        for call, word, found, _ in own
        if found.is_defined or (found.is_complete and not found.owners)
    )
    around = neighbours.Neighbours(resolver.document, named)
    for call, word, found, claim in own:
        loss = None if found.is_defined else losses.get(claim)
        signals = _signals(resolver, call, found, loss, around)
        describe = partial(_finding, resolver.document, call, word, found, loss)
        meant = f"a {found.noun} of {next(iter(found.owners), found.file.path) or 'the root'}"
        yield Observation(resolver.document, word.span, signals, describe, meant)


def _signals(
    resolver: Resolver, call: Call, found: Lookup, loss: Loss | None, around: neighbours.Neighbours
) -> Signals:
    document, span, block = resolver.document, call.command.span, call.command.block
    if found.is_defined or _is_placed(resolver, call, found, loss):
        return Signals(holds=True)
    # Commands of which none works, or that run in an absent folder, are for another project.
    is_ours = around.real > 0 or around.missing == 1
    is_ours = around.outnumber(2) if resolver.scope.is_on_request else is_ours
    is_stock = generated.is_managed(document, *span)
    is_absent = call.is_understood and found.is_complete
    return Signals(
        borrowed=resolver.scope.is_borrowed,
        acknowledged=bool(loss and neighbours.is_acknowledged(resolver, span, block, loss.commit)),
        was_true=bool(loss),
        qualified=bool(qualifiers(document, span, block)),
        refuted=is_absent and not found.owners,
        absent=is_absent,
        uncertain=not is_ours or is_stock or neighbours.is_beside_absent_folder(resolver, block),
    )


def _is_placed(resolver: Resolver, call: Call, found: Lookup, loss: Loss | None) -> bool:
    """Whether the text names a folder in which the call works.

    Against history, it must do so in the call's section, or only since the name went.
    """
    document, heading = resolver.document, call.command.block.heading
    named = {name for name in map(paths.name, found.owners) if name in document.content}
    if not loss or not loss.commit:
        return bool(named) and not loss
    section = document.content[heading.start if heading else 0 : call.command.span.start]
    asked = [(Quote(document.path, name), loss.commit) for name in named if name not in section]
    return len(resolver.snapshot.history.written_before(asked)) < len(named)


def _finding(
    document: Document, call: Call, word: Word, found: Lookup, loss: Loss | None
) -> Finding:
    file, name = found.file, word.text
    new = loss.new_name if loss and loss.new_name in found.known else ""
    meant = new or guess(name, found.known)
    cause, advice, fix = "", did_you_mean(meant), None
    suggestion = replacement(document, word.span, meant)
    if loss:
        cause = f": it was {f'renamed to `{new}`' if new else 'removed'} {when(loss.commit)}"
    if new:
        advice = f"Change it to `{new}`."
        fix = suggestion and suggestion._replace(corrects=True)
    owners = wording.listed([folder or "the root" for folder in found.owners], 3)
    where = file.place(file.span_of('"scripts"') if found.noun == "script" else None)
    return Finding(
        document.place(word.span),
        f"{file.path} has no {found.noun} `{name}`{cause}.",
        f"{advice} It is a {found.noun} of {owners}." if owners else advice,
        f"{call.program} {name}",
        related=(Related(where, f"the {found.noun}s are here"),),
        fix=fix,
        suggestion=fix or suggestion,
        groups=neighbours.group_of(document, call.command.block, name),
    )


def guess(name: str, known: Collection[str]) -> str | None:
    wider = [o for o in known if name in re.split("[:_/-]", o) or o.endswith(f":{name}")]
    return wording.nearest(name, known, cutoff=0.75) or min(wider, key=len, default=None)


def did_you_mean(meant: str | None) -> str:
    return f"Did you mean `{meant}`?" if meant else "Update the command, or remove it."
