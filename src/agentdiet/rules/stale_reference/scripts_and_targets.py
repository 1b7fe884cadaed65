"""The two rules for a command that asks for a script or a target by name."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import globs, paths, wording
from agentdiet.documents import generated
from agentdiet.documents.data import strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore
from agentdiet.findings import Finding, Related
from agentdiet.manifests import tasks
from agentdiet.manifests.model import Manifest
from agentdiet.manifests.tasks import ANY, RUNNERS, Runner
from agentdiet.mentions.calls import MANAGERS, Call, calls
from agentdiet.mentions.qualifiers import qualifiers
from agentdiet.mentions.resolver import Resolver, ending_in, resolvers
from agentdiet.mentions.shell import Command, Word
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import neighbours, replacement
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.history import Claim, Loss, Quote, when

SCRIPT_WHAT = """
Finds a command such as `npm run lint` whose script is not in the manifest. npm, pnpm, yarn, bun and
composer are understood, with `cd`, workspaces and filters. It is a warning if history shows the
script going, or if every flag is known and nothing else could run under that name: a built-in
command, an installed tool (`pnpm tsc`) or, for Bun, a file. A script that only another package has
is `info`, or is left alone if the text names that package.
"""
WHY = "The command fails, and the agent then improvises or skips the step."
_MANIFEST = '{"scripts": {"lint:js": "eslint ."}, "devDependencies": {"typescript": "5"}}\n'
SCRIPT_EXAMPLE = Example(
    {"AGENTS.md": "Run `npm run lint` before a commit.\n", "package.json": _MANIFEST},
    corrected={"AGENTS.md": "Run `npm run lint:js` before a commit.\n"},
)
TARGET_WHAT = """
Finds a `make`, `just` or `task` command whose target is not defined. Includes, variables, aliases,
namespaces, pattern rules and just's `fallback` are followed. It is a warning if history shows the
target going, or if every flag is known and the list of targets is complete. The list is incomplete
if an include cannot be read, a target's name is computed, or make could build it from a file.
"""
TARGET_EXAMPLE = Example(
    {"AGENTS.md": "Run `make tests` first.\n", "Makefile": "test:\n\tpytest\n"},
    corrected={"AGENTS.md": "Run `make test` first.\n"},
)

# Without `run`, only these are surely scripts rather than tools that some dependency brings.
_USUAL = r".+:.+|(?:build|dev|start|test|lint|format|fmt|type-?check|check|e2e)(?:-.+)?"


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


def _observe(project: Project, look_up: LookUp, defines: Defines) -> Iterator[Observation]:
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


def manifest_names(program: str) -> tuple[str, ...]:
    return ("composer.json",) if program == "composer" else ("package.json", "package.yaml")


def selected(project: Project, program: str, wanted: str) -> list[Manifest] | None:
    """The packages that a filter names. None if it is a pattern, or follows dependencies."""
    every = manifests.named(project, *manifest_names(program))
    if not re.fullmatch(r"(?:\./|@)?\w[\w/-]*(?:\.\w+)*", wanted):
        return every if wanted == "*" else None
    folder = paths.join(wanted)
    return [
        one
        for one in every
        if f"/{one.name}".endswith(f"/{wanted}") or f"/{folder}/" in f"/{one.folder}/"
    ]


def _has_script(document: Document, name: str) -> bool:
    manifest = manifests.parse(document)
    return manifest is not None and name in manifest.scripts


def _look_up_script(project: Project, resolver: Resolver, call: Call, name: str) -> Lookup | None:
    found = _manifests(project, resolver, call) if call.program in MANAGERS else []
    if not found or any(manifest.is_broken for manifest in found):
        return None
    if runs := next((each for each in found if _runs(project, each, call, name)), None):
        return Lookup(runs.document, True)
    others = manifests.named(project, *manifest_names(call.program))
    owners = [other.folder for other in others if name in other.scripts]
    return Lookup(
        found[0].document,
        is_defined=bool(owners) and call.program == "yarn" and ":" in name,  # it runs from anywhere
        is_complete=not call.may_be_binary or bool(re.fullmatch(_USUAL, name)),
        known=found[0].scripts,
        owners=[] if call.packages or call.folder else owners,
    )


def _manifests(project: Project, resolver: Resolver, call: Call) -> list[Manifest]:
    """The manifests that the command may be meant for, likeliest first."""
    if call.packages:
        chosen = [selected(project, call.program, word.text) for word in call.packages]
        return [] if None in chosen else [one for each in chosen for one in each or ()]
    starts = start_folders(resolver, call.command, call.folder)
    files = nearest_files(project.store, starts, *manifest_names(call.program))
    return list(filter(None, map(manifests.parse, files)))


def _runs(project: Project, manifest: Manifest, call: Call, name: str) -> bool:
    aliases = table(manifest.document.settings, "scripts-aliases").values()
    built_in = ("env", "restart") if call.program in ("npm", "yarn", "pnpm") else ()
    if name in (*manifest.scripts, *built_in) or any(name in strings(each) for each in aliases):
        return True
    files = ["server.js"] * (name == "start")
    files += [f"{name}.", f"{name}/index."] * (call.program == "bun")
    has_file = any(project.snapshot.tree.starting(paths.join(manifest.folder, f)) for f in files)
    return has_file or (call.may_be_binary and name in manifest.dependencies)


def _look_up_target(project: Project, resolver: Resolver, call: Call, name: str) -> Lookup | None:
    if not (runner := RUNNERS.get(call.program)):
        return None
    store, starts = project.store, start_folders(resolver, call.command, call.folder)
    files = nearest_files(store, starts, *runner.files)
    for file in files:
        if _defines(store, runner, file, name):
            return Lookup(file, True, noun=runner.noun)
    if not files:
        return None
    return Lookup(
        files[0],
        is_defined=False,
        is_complete=not any(_may_define(store, call.program, file, name) for file in files),
        noun=runner.noun,
        known=[each for each in store.cached(tasks.names, runner, files[0]) if ANY not in each],
        owners=[] if call.folder or call.command.folders else _owners(store, runner, name),
    )


def _owners(store: DocumentStore, runner: Runner, name: str) -> list[str]:
    held = (paths.join(folder, file) for file in runner.files for folder in store.holders(file))
    files = filter(None, map(store.get, held))
    return [paths.parent(file.path) for file in files if _defines(store, runner, file, name)]


def _defines(store: DocumentStore, runner: Runner, file: Document, target: str) -> bool:
    names = store.cached(tasks.names, runner, file)
    patterns = (name for name in names if ANY in name and name.strip(ANY))
    return target in names or any(globs.matches(pattern, target) for pattern in patterns)


def _may_define(store: DocumentStore, program: str, file: Document, target: str) -> bool:
    """make also accepts a name that is only `.PHONY`, a file, or the stem of a source file."""
    beside, tree = paths.join(paths.parent(file.path), target), store.snapshot.tree
    is_file = store.snapshot.exists(beside) or tree.starting(f"{beside}.")
    is_accepted = program == "make" and (is_file or target in file.cached(tasks.phony))
    return bool(is_accepted) or ANY in store.cached(tasks.names, RUNNERS[program], file)


SCRIPT_RULE = by_table(
    "stale-reference/script",
    "A command runs a package script that does not exist.",
    SCRIPT_WHAT,
    WHY,
    SCRIPT_EXAMPLE,
    lambda project: _observe(project, _look_up_script, _has_script),
    "Follows a rename that the manifest's history proves.",
)
TARGET_RULE = by_table(
    "stale-reference/target",
    "A command runs a make, just or task target that does not exist.",
    TARGET_WHAT,
    WHY,
    TARGET_EXAMPLE,
    lambda project: _observe(project, _look_up_target, tasks.defines),
    "Follows a rename that the file's history proves.",
)
