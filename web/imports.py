"""What the browser needs, worked out from the imports in the source."""

import ast
import re
import sys
from collections.abc import Iterator
from importlib import metadata, resources
from pathlib import Path

_ROOTS = {"agentdiet": Path(str(resources.files("agentdiet"))), "web": Path(__file__).parent}
_STAND_INS = {file.stem for file in (_ROOTS["web"] / "browser" / "stand_ins").glob("*.py")}
_ONLY_FOR_HISTORY = {"ahocorasick_rs"}  # compiled, and a browser has no history to search


def reached() -> set[str]:
    """Every name that the browser's code can import, inside a function too."""
    found: set[str] = set()
    waiting = list(_modules_in("web.browser"))
    while waiting:
        name = waiting.pop()
        if name and name not in found:
            found.add(name)
            waiting += [name.rpartition(".")[0], *_imported_by(name)]
    return found


def own_files(names: set[str]) -> Iterator[tuple[str, Path]]:
    """Those of our modules, and the data beside them, each with its path in the archive."""
    for name in names:
        if source := _source(name):
            top = name.partition(".")[0]
            is_package = source.stem == "__init__" and name != "web"
            beside = source.parent.iterdir() if is_package else ()
            for file in (source, *(f for f in beside if f.is_file() and f.suffix != ".py")):
                yield f"{top}/{file.relative_to(_ROOTS[top]).as_posix()}", file


def libraries(names: set[str]) -> set[str]:
    """The distributions that provide the other modules, and those that they require in turn."""
    left_out = {*_ROOTS, *sys.stdlib_module_names, *_STAND_INS, *_ONLY_FOR_HISTORY}
    providers = metadata.packages_distributions()
    modules = {name.partition(".")[0] for name in names} - left_out
    waiting = [providers.get(module, [module])[0] for module in modules]
    for library in waiting:
        always = (line for line in metadata.requires(library) or () if ";" not in line)
        waiting += {re.split(r"[^\w.-]", line)[0] for line in always}.difference(waiting)
    return set(waiting)


def library_files(library: str) -> Iterator[tuple[str, Path]]:
    """Its Python files. A library that cannot do without its compiled part needs a stand-in."""
    for file in metadata.files(library) or ():
        if file.suffix == ".py" and ".." not in file.parts:
            yield file.as_posix(), Path(file.locate())


def _source(name: str) -> Path | None:
    top, *rest = name.split(".")
    if top not in _ROOTS:
        return None
    path = _ROOTS[top].joinpath(*rest)
    # By listing, since the class `Project` must not find project.py on a disk that ignores case.
    files = (path / "__init__.py", path.with_suffix(".py"))
    return next((f for f in files if f.exists() and f in f.parent.iterdir()), None)


def _modules_in(package: str) -> Iterator[str]:
    top, *rest = package.split(".")
    for file in _ROOTS[top].joinpath(*rest).rglob("*.py"):
        parts = file.relative_to(_ROOTS[top]).with_suffix("").parts
        yield ".".join((top, *parts)).removesuffix(".__init__")


def _imported_by(name: str) -> Iterator[str]:
    if not (source := _source(name)):
        return
    for node in ast.walk(ast.parse(source.read_bytes())):
        match node:
            case ast.Import():
                yield from (alias.name for alias in node.names)
            case ast.ImportFrom():
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            case ast.Attribute(attr="import_module"):  # a registry, which loads its own package
                is_package = source.stem == "__init__"
                yield from _modules_in(name if is_package else name.rpartition(".")[0])
