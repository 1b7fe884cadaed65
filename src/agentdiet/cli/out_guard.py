"""Keeps --out away from instruction files, agents' settings and agentdiet's own config.

The agents' own loaders decide, so there is no list of names to keep in step with them.
"""

import argparse
import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from agentdiet import config
from agentdiet.agents import imports, registry
from agentdiet.agents.model import Role
from agentdiet.agents.registry import AGENTS
from agentdiet.cli import out_file
from agentdiet.common import paths
from agentdiet.common.errors import UserError
from agentdiet.documents.store import DocumentStore
from agentdiet.repository import checkout, disk, memory
from agentdiet.review import stored
from agentdiet.snapshot.view import Snapshot
from agentdiet.usage.home import scan
from agentdiet.usage.home.layouts import HOMES
from agentdiet.usage.home.user_files import UserFiles

_OWN_FILES = (config.FILE, config.IGNORE_FILE, config.PYPROJECT, stored.FILE)
_IMPORT = re.compile(r"(?<!\S)@([^\s\0]+)")
# Replaces the file's text, which may be absent, too large or too broken to be loaded.
_SAMPLE = b"---\nname: sample\ndescription: A sample.\n---\nText.\n"


def check(args: argparse.Namespace) -> None:
    if out_file.is_stream(args.out):
        return
    given = vars(args)
    names = [Path(name) for name in out_file.names(args.out)]
    target = Path(os.path.realpath(args.out))
    checked = given.get("path") or next(iter(given.get("paths", ())), ".")
    is_config = given.get("config") and Path(os.path.realpath(given["config"])) == target
    if is_config or any(name.name in _OWN_FILES for name in names):
        cause = "agentdiet reads its settings from that file"
    elif agent := next(_readers(names, target, Path(os.path.realpath(checked))), None):
        cause = f"{AGENTS[agent].title} reads instructions or settings from that file"
    else:
        return
    raise UserError(f"--out {args.out}: {cause}, so nothing was written; choose another path")


def _readers(names: list[Path], target: Path, checked: Path) -> Iterator[str]:
    """The agents that load the target, or would. The cheapest evidence comes first."""
    for name in names:
        yield from _by_name(name)
    yield from _in_home(target)
    for root in dict.fromkeys(filter(None, map(_project_root, (target, checked)))):
        if target.is_relative_to(root) or target.exists():
            yield from _in_project(root, target)


def _by_name(name: Path) -> Iterator[str]:
    """Any folder above the file could be the one that an agent is started in."""
    if name.name == ".cursorignore":  # it is applied, so no load records it
        yield "cursor"
    for folder in name.parents:
        path = name.relative_to(folder).as_posix()
        yield from _in_snapshot(memory.snapshot({path: _SAMPLE}), path)


def _in_home(target: Path) -> Iterator[str]:
    files = UserFiles()
    for agent, own in HOMES.items():
        places = [*own.reads, *(table.path for table in own.server_tables)]
        places += [path for verbatim in own.verbatim for path in verbatim.paths]
        for place in places:
            where = scan.location(scan.moved(place))
            found = [where, *glob.glob(glob.escape(where).replace("{project}", "*"))]
            found += map(scan.location, files.find(place).values())
            if any(target.is_relative_to(os.path.realpath(each)) for each in found):
                yield agent


def _project_root(place: Path) -> Path | None:
    """The git repository around a place, or else the nearest folder with an agent's files."""
    markers = {marker for agent in AGENTS.values() for marker in agent.markers}
    marked = (
        folder
        for folder in (place, *place.parents)
        if any(os.path.lexists(folder / marker) for marker in markers)
    )
    if root := disk.git_root(str(place)):
        return Path(root)
    # The home folder has such files too, but it is no project, and too large to list.
    own = Path(os.path.realpath(scan.location("~")))
    return next((folder for folder in marked if not own.is_relative_to(folder)), None)


def _in_project(root: Path, target: Path) -> Iterator[str]:
    """Imports, patterns in settings and symlinks can bring in a file of any name."""
    found = checkout.discover(str(root))
    snapshot = found.with_personal(found.work_tree())
    for link in snapshot.tree.links:
        real = os.path.realpath(root / link)
        if target.is_relative_to(real) and not target.is_relative_to(root):
            yield from _with_sample(snapshot, Path(link, target.relative_to(real)), link)
    if target.is_relative_to(root):
        yield from _with_sample(snapshot, target.relative_to(root))
    yield from _imported_from_outside(DocumentStore(snapshot), root, target)


def _imported_from_outside(store: DocumentStore, root: Path, target: Path) -> Iterator[str]:
    """Claude Code follows `@~/a.md` and `@../a.md` out of the project, unlike our loader."""
    for load in registry.load("claude-code", store).loads:
        for found in imports.at_signs(store[load.path], _IMPORT):
            where = root / paths.parent(load.name) / os.path.expanduser(found.target)
            if Path(os.path.realpath(where)) == target:
                yield load.agent


def _with_sample(snapshot: Snapshot, place: Path, link: str = "") -> Iterator[str]:
    """The readers of a sample at `place`, which may be behind a `link` out of the project."""
    path = os.fsencode(place.as_posix()).decode(errors="surrogateescape")
    if link:
        snapshot = snapshot.overlay({link: None})
    return _in_snapshot(snapshot.overlay({path: _SAMPLE}), path)


def _in_snapshot(snapshot: Snapshot, path: str) -> Iterator[str]:
    store = DocumentStore(snapshot)
    for start in dict.fromkeys(("", paths.parent(path))):
        for agent in AGENTS:
            loader = registry.load(agent, store, start)
            # An agent opens the other files of a skill when the skill says so.
            skills = {paths.parent(load.path) for load in loader.loads if load.role is Role.SKILL}
            is_loaded = path in loader.passed_over or any(ld.path == path for ld in loader.loads)
            if is_loaded or not skills.isdisjoint(paths.lineage(path)[1:]):
                yield agent
