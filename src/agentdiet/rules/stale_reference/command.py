import re
from collections.abc import Container, Iterator
from functools import partial
from typing import NamedTuple

from agentdiet import manifests
from agentdiet.common import paths
from agentdiet.documents.document import Document
from agentdiet.findings import Finding
from agentdiet.manifests.tasks import RUNNERS
from agentdiet.mentions import calls, shell
from agentdiet.mentions.path_mentions import is_placeholder
from agentdiet.mentions.qualifiers import qualifiers
from agentdiet.mentions.resolver import Resolver, resolvers
from agentdiet.mentions.shell import Command, Word
from agentdiet.project import Project
from agentdiet.rules.rule import Example, by_table
from agentdiet.rules.stale_reference import replacement
from agentdiet.rules.stale_reference import scripts_and_targets as tasks
from agentdiet.rules.stale_reference.deleted_paths import deleted_paths, fate
from agentdiet.rules.verdicts import Observation, Signals
from agentdiet.snapshot.history import Quote

WHAT = """
Finds a command that cannot work here, for one of these reasons:

- The `Makefile`, `justfile`, `Taskfile`, `package.json` or Compose file that it needs was deleted,
  or it builds an image and there is no `Dockerfile`.
- `--filter`, `--workspace` or Cargo's `-p` names no package of the workspace.
- `uv --extra` names a dependency group, or `--group` names an extra.
"""
_PROJECT = '[project]\nname = "ferry"\n\n[dependency-groups]\ndev = ["pytest"]\n'
EXAMPLE = Example(
    {"AGENTS.md": "Run `uv sync --extra dev` first.\n", "pyproject.toml": _PROJECT},
    corrected={"AGENTS.md": "Run `uv sync --group dev` first.\n"},
)

_COMPOSE_FILES = ("compose.yaml", "compose.yml", "docker-compose.yml", "docker-compose.yaml")
_CARGO_BUILDS = frozenset({"build", "test", "run", "check", "clippy", "bench", "nextest"})


class _Fault(NamedTuple):
    word: Word
    message: str
    advice: str = "Update or remove the command."
    signals: Signals = Signals(refuted=True)
    meant: str | None = None  # what to write in place of the word


def observe(project: Project) -> Iterator[Observation]:
    for resolver in project.cached(resolvers).values():
        document, scope = resolver.document, resolver.scope
        for command, fault in _faults(project, resolver):
            signals = fault.signals._replace(
                borrowed=scope.is_borrowed,
                qualified=bool(qualifiers(document, command.span, command.block)),
                absent=True,
                uncertain=scope.is_on_request,
            )
            describe = partial(_finding, document, command, fault)
            yield Observation(document, fault.word.span, signals, describe)


def _faults(project: Project, resolver: Resolver) -> Iterator[tuple[Command, _Fault]]:
    for call in resolver.document.cached(calls.calls):
        if tasks.start_folders(resolver, call.command):
            found = (*_no_task_file(project, resolver, call), *_no_workspace(project, call))
            yield from ((call.command, fault) for fault in found)
    for command in resolver.document.cached(shell.running, *_CHECKS):
        if tasks.start_folders(resolver, command):
            look = _CHECKS[command.words[0].text]
            yield from ((command, fault) for fault in look(project, resolver, command))


def _finding(document: Document, command: Command, fault: _Fault) -> Finding:
    return Finding(
        document.place(fault.word.span),
        fault.message,
        fault.advice,
        f"{command.words[0].text} {fault.word.text}",
        groups=(fault.message,),
        suggestion=replacement(document, fault.word.span, fault.meant),
    )


def _no_task_file(project: Project, resolver: Resolver, call: calls.Call) -> Iterator[_Fault]:
    if call.name and not (call.folder or call.may_be_binary):
        runner = RUNNERS.get(call.program)
        names = runner.files if runner else tasks.manifest_names(call.program)
        # The text may have come to mean another package, which has the script.
        if runner or all(call.name.text not in m.scripts for m in manifests.named(project, *names)):
            yield from _deleted_file(project, resolver, call.command, names)


def _deleted_file(
    project: Project, resolver: Resolver, command: Command, names: tuple[str, ...]
) -> Iterator[_Fault]:
    starts, snapshot = tasks.start_folders(resolver, command), project.snapshot
    if tasks.nearest_files(project.store, starts, *names):
        return
    history, is_last = deleted_paths(project), not any(map(snapshot.named, names))
    quote = Quote(resolver.document.path, resolver.document.content[slice(*command.span)])
    for gone in (gone for name in names for gone in history.ending_in(name)):
        if (is_last or paths.parent(gone.path) in starts) and not snapshot.is_ignored(gone.path):
            was_true = bool(snapshot.history.written_before([(quote, gone.commit)]))
            what = f"{gone.path} was {fate(gone, history.new_path(gone))}"
            message = f"`{command.words[0].text}` cannot run here: {what}."
            signals = Signals(was_true=was_true, once_here=is_last)
            yield _Fault(command.words[0], message, signals=signals)
            return


def _docker(project: Project, resolver: Resolver, command: Command) -> Iterator[_Fault]:
    words = " ".join(word.text for word in command.words)
    if re.search(r" (?:-f|--file|--project-directory)\b", words):
        return
    if re.match(r"docker[ -]compose\b.* up\b", words):
        yield from _deleted_file(project, resolver, command, _COMPOSE_FILES)
    elif re.fullmatch(r"docker build .*(?<= )\.", words):
        yield from _deleted_file(project, resolver, command, ("Dockerfile", "Containerfile"))
        has_one = re.search(r"(?i)dockerfile|containerfile", project.snapshot.tree.text)
        if not has_one and not project.snapshot.is_ignored("Dockerfile"):
            message = "`docker build` cannot run here: the repository has no Dockerfile."
            yield _Fault(command.words[0], message)


def _no_workspace(project: Project, call: calls.Call) -> Iterator[_Fault]:
    """Of several filters, one that selects something is enough."""
    if all(tasks.selected(project, call.program, word.text) == [] for word in call.packages):
        for word in call.packages:
            yield from _no_package(project, word, *tasks.manifest_names(call.program))


def _turbo(project: Project, resolver: Resolver, command: Command) -> Iterator[_Fault]:
    filters = tuple(
        word for flag, word in calls.arguments(command, "--filter") if flag == "--filter"
    )
    return _no_workspace(project, calls.Call(command, packages=filters))


def _cargo(project: Project, resolver: Resolver, command: Command) -> Iterator[_Fault]:
    for _, word in _own_options(command, _CARGO_BUILDS, "-p|--package"):
        locks = filter(None, map(project.store.get, project.snapshot.named("Cargo.lock")))
        if all(f'name = "{word.text}"' not in lock.content for lock in locks):
            yield from _no_package(project, word, "Cargo.toml")


def _no_package(project: Project, word: Word, *files: str) -> Iterator[_Fault]:
    is_name = re.fullmatch(r"(?:@[\w.-]+/)?([a-z][\w.-]*)", word.text)
    if is_name and calls.is_name(is_name[1].replace(".", "-")) and not is_placeholder(word.text):
        found = manifests.named(project, *files)
        names = [manifest.name for manifest in found if manifest.name]
        is_known = any(m.is_broken or word.text in (m.name, *m.dependencies) for m in found)
        if names and not is_known:
            message = f"No package of this workspace is named `{word.text}`."
            meant = tasks.guess(word.text, names)
            yield _Fault(word, message, tasks.did_you_mean(meant), meant=meant)


def _uv(project: Project, resolver: Resolver, command: Command) -> Iterator[_Fault]:
    for flag, word in _own_options(command, {"sync", "run", "export"}, "--extra|--group"):
        found = manifests.named(project, "pyproject.toml")
        kinds = {"--extra" for m in found if word.text in m.extras or m.is_broken}
        kinds |= {"--group" for m in found if word.text in m.groups or m.is_broken}
        if kinds and flag not in kinds:
            what = "a dependency group, not an extra"
            what = what if flag == "--extra" else "an extra, not a dependency group"
            yield _Fault(word, f"`{word.text}` is {what}.", f"Write `{kinds.pop()} {word.text}`.")


def _own_options(command: Command, verbs: Container[str], flags: str) -> Iterator[tuple[str, Word]]:
    """What follows the first plain word after `run` is for the program that is run."""
    plain: list[str] = []
    for flag, word in calls.arguments(command, flags):
        plain += [word.text] * (not flag)
        if plain and (plain[0] not in verbs or (plain[0] == "run" and plain[1:])):
            return
        if re.fullmatch(flags, flag):
            yield flag, word


_CHECKS = {
    "cargo": _cargo, "turbo": _turbo, "docker": _docker, "docker-compose": _docker, "uv": _uv,
}  # fmt: skip

RULE = by_table(
    "stale-reference/command",
    "A command needs a file, a package or an extra that does not exist.",
    WHAT,
    tasks.WHY,
    EXAMPLE,
    observe,
)
