"""The targets of a Makefile, a justfile or a Taskfile, through includes, aliases and patterns."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from agentdiet.common import globs, limits, paths
from agentdiet.documents.data import dig, strings, table
from agentdiet.documents.document import Document
from agentdiet.documents.store import DocumentStore

ANY = "*"
_ABOVE = ".."  # if the file that just falls back to is further up, the list counts as incomplete
_VARIABLE = r"\$[({](\w+)[)}]"
_CALL = r"\$[({][^(){}\n]*+[)}]"
_ASSIGNMENT = r"^ *+(?:export |override )?(\w++)\s*+[:?+]*=[ \t]*+([^#\n]*+)"
MAX_FILES, MAX_EXPANSIONS, MAX_CHARACTERS = 100, 3, 5000

Parsed = tuple[list[str], list[tuple[str, str]]]  # names, and includes as (prefix, path)


class Runner(NamedTuple):
    files: tuple[str, ...]
    parse: Callable[[Document], Parsed]
    noun: str


def names(store: DocumentStore, runner: Runner, top: Document) -> list[str]:
    """Names and patterns with `*`. What cannot be read may define anything."""
    found: list[str] = []
    waiting, count = [("", top)], 0
    while waiting and (count := count + 1) <= MAX_FILES:
        prefix, document = waiting.pop()
        own, includes = document.cached(runner.parse)
        # An included Taskfile puts a task in the root namespace by a leading colon.
        found += [name[1:] if name.startswith(":") else prefix + name for name in own]
        for inner, written in includes:
            included = list(_included(store, runner, (top, document), written))
            waiting += [(prefix + inner, each) for each in included]
            found += [] if included else [prefix + inner + ANY]
    return [*found, ANY] if waiting else found


def defines(document: Document, name: str) -> bool:
    """Whether this very file, without its includes, has a target."""
    runners = (runner for runner in RUNNERS.values() if paths.name(document.path) in runner.files)
    return any(name in document.cached(runner.parse)[0] for runner in runners)


def _included(
    store: DocumentStore, runner: Runner, sources: tuple[Document, ...], written: str
) -> Iterator[Document]:
    for folder in dict.fromkeys(paths.parent(source.path) for source in sources):
        path = paths.join(folder, written)
        is_glob = globs.is_glob(path) and "$" not in path
        options = list(store.snapshot.glob(path))[: limits.IMPORTS] if is_glob else [path]
        options += [paths.join(path, name) for name in runner.files]
        yield from filter(None, map(store.get, options))


def phony(document: Document) -> list[str]:
    lines = re.findall(r"(?m)^\.PHONY\s*:([^#\n]*)", document.content.replace("\\\n", " "))
    return " ".join(lines).split()


def _makefile(document: Document) -> Parsed:
    text = document.content.replace("\\\n", " ")
    values: dict[str, str] = {}
    for name, value in re.findall(_ASSIGNMENT, text, re.MULTILINE):
        joined = f"{values.get(name, '')} {value}".strip()
        values[name] = joined if len(joined) < MAX_CHARACTERS else ANY
    # A substitution such as `$(SOURCES:.c=.o)` has a colon that ends no rule's targets.
    heads = re.findall(rf"^(?![\t#])((?:{_CALL}|[^:=#\n])++):(?!:?=)", text, re.MULTILINE)
    found = [name for head in heads for name in _expanded(head, values).split()]
    found += [ANY] * bool(re.search(r"^\.DEFAULT\s*:|^[^\t]*\$\(eval ", text, re.MULTILINE))
    lines = re.findall(r"^[ -]*+s?include[ \t]++([^#\n]++)", text, re.MULTILINE)
    included = [name for line in lines for name in line.split()]
    if "MAKECMDGOALS" in text:  # the goals may be handed on to other files
        included += re.findall(r"MAKE\b.*-f[ \t]++(\S++)", text)
    return found, [
        ("", name) for name in included if ".env" not in name and not name.endswith(".d")
    ]


def _expanded(text: str, values: dict[str, str]) -> str:
    """With `*` for all that only make can work out."""
    for _ in range(MAX_EXPANSIONS):
        text = re.sub(_VARIABLE, lambda found: values.get(found[1], ANY), text)
        if len(text) > MAX_CHARACTERS:
            return ANY
    while (plain := re.sub(r"\$?[({][^(){}]*[)}]", ANY, text)) != text:
        text = plain
    return re.sub(r"[%*]+", ANY, text)


def _justfile(document: Document) -> Parsed:
    text = document.content
    found = re.findall(r"^@?([\w-]++)(?![ \t]*+:=)[^\n]*?:(?!=)", text, re.MULTILINE)
    found += re.findall(r"^(?:alias|mod\??)[ \t]++([\w-]++)", text, re.MULTILINE)
    found += [
        f"{name}::{ANY}" for name in re.findall(r"^mod\??[ \t]++([\w-]++)", text, re.MULTILINE)
    ]
    imports = re.findall(r"""^import\??[ \t]++["']([^"'\n]++)""", text, re.MULTILINE)
    if re.search(r"^set fallback(?! *:= *false)", text, re.MULTILINE):
        imports.append(_ABOVE)
    return found, [("", path) for path in imports]


def _taskfile(document: Document) -> Parsed:
    if document.malformed:
        return [ANY], []
    tasks = table(document.settings, "tasks")
    found = [*tasks, *(alias for task in tasks.values() for alias in strings(dig(task, "aliases")))]
    includes = []
    for name, value in table(document.settings, "includes").items():
        spaces = [name, *strings(dig(value, "aliases"))]
        found += spaces  # a namespace alone runs its default task
        prefixes = [""] if dig(value, "flatten") else [f"{space}:" for space in spaces]
        path = "".join(strings(dig(value, "taskfile") or value))
        includes += [(prefix, path) for prefix in prefixes]
    return found, includes


_TASKFILES = tuple(
    f"{name}{kind}.{suffix}"
    for kind in ("", ".dist")
    for suffix in ("yml", "yaml")
    for name in ("Taskfile", "taskfile")
)
RUNNERS = {
    "make": Runner(("GNUmakefile", "makefile", "Makefile"), _makefile, "target"),
    "just": Runner(("justfile", "Justfile", ".justfile"), _justfile, "recipe"),
    "task": Runner(_TASKFILES, _taskfile, "task"),
}
