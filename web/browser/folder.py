"""A folder that the visitor dropped or picked, as git would see it."""

from agentdiet.common import paths
from agentdiet.common.ignore_rules import IgnoreRules
from agentdiet.common.wording import listed
from agentdiet.repository import folders
from agentdiet.review import stored
from agentdiet.snapshot.view import Tree
from web.browser.files import Files, Page, Source
from web.browser.git_entries import LINK, SUBMODULE, GitEntry, blob_id, link_targets, parse_index
from web.browser.sources import NO_HISTORY

MAX_INDEX_BYTES = 256 * 1024 * 1024
_EXCLUDE = ".git/info/exclude"


async def dropped(page: Page, files: Files) -> Source:
    [data] = await page.read([".git/index"], MAX_INDEX_BYTES)
    index = parse_index(data) if isinstance(data, bytes) else None
    found, opaque = await _walk(page, files, index or [])
    if index is None:
        return Source(Tree(found, {}, opaque), (NO_HISTORY,), lists_links=False)
    seen = Tree(found, {}, opaque)
    unseen = [entry for entry in index if not _has(seen, entry.path)]
    symlinks = [entry for entry in unseen if entry.mode == LINK]
    present = Tree([*found, *(link.path for link in symlinks)], {}, opaque)
    links = link_targets(symlinks, present.files | present.folders)
    links |= await _links_as_text(
        files, [e for e in index if e.mode == LINK and e.path in seen.files]
    )
    absent = [entry.path for entry in unseen if entry.path not in links]
    hidden = {_outermost_absent(present, path) for path in absent}
    checksums = {entry.path: entry.object_id for entry in index}
    tree = Tree([*found, *links], links, [*opaque, *hidden], seen.files - checksums.keys())
    notes = (NO_HISTORY, _what_is_hidden(hidden))
    return Source(tree, notes, absent=absent, hidden=hidden, checksums=checksums)


def _has(tree: Tree, path: str) -> bool:
    return path in tree.files or path.rstrip("/") in tree.folders


def _outermost_absent(tree: Tree, path: str) -> str:
    """A folder stands for all that was in it, since it may have become a symlink itself."""
    steps = paths.lineage(path.rstrip("/"))
    return next((step for step in steps if not _has(tree, step)), steps[-1])


async def _links_as_text(files: Files, shown: list[GitEntry]) -> dict[str, str]:
    """On Windows, git may check out a symlink as a file that holds its target.

    Any other file in a symlink's place is a real one.
    """
    await files.fetch(entry.path for entry in shown)
    return {
        entry.path: data.decode(errors="surrogateescape")
        for entry in shown
        if isinstance(data := files.known[entry.path], bytes) and blob_id(data) == entry.object_id
    }


def _what_is_hidden(hidden: set[str]) -> str:
    note = "Nor can it see your global git ignore file, or symlinks other than the staged ones."
    return note + f" Tracked, but not seen: {listed(sorted(hidden))}." * bool(hidden)


def _rules(files: Files, folder: str, path: str) -> folders.IgnoreFiles:
    if not isinstance(data := files.known.get(path), bytes):
        return ()
    return ((folder, IgnoreRules(data.decode("utf-8-sig", "replace").splitlines())),)


async def _walk(page: Page, files: Files, index: list[GitEntry]) -> tuple[list[str], list[str]]:
    """The files, and the folders whose content is unknown. An ignored folder is never listed."""
    modes = {entry.path.rstrip("/"): entry.mode for entry in index}
    tracked_folders = Tree(modes, {}).folders
    opaque = [path for path, mode in modes.items() if mode == SUBMODULE]
    found: list[str] = []
    await files.fetch([_EXCLUDE])
    level = {"": _rules(files, "", _EXCLUDE)}
    while level:
        listings = dict(zip(level, await page.list_folders(list(level)), strict=True))
        ignore_files = {
            f: paths.join(f, ".gitignore") for f in level if ".gitignore" in listings[f]
        }
        await files.fetch(ignore_files.values())
        deeper = {}
        for folder, entries in listings.items():
            is_tracked = folder in tracked_folders
            if not is_tracked and not folders.OTHER_PROJECT_MARKERS.isdisjoint(entries):
                opaque.append(folder)
                continue
            rules = (*_rules(files, folder, ignore_files.get(folder, "")), *level[folder])
            for name, is_folder in entries.items():
                path = paths.join(folder, name)
                if name == ".git" or modes.get(path) == SUBMODULE:
                    continue
                if path not in (tracked_folders if is_folder else modes) and path != stored.FILE:
                    if folders.is_ignored(rules, path, is_folder):
                        continue
                    if is_folder and name in folders.NEVER_WALKED:
                        opaque.append(path)
                        continue
                if is_folder:
                    deeper[path] = rules
                else:
                    found.append(path)
        folders.refuse_too_many("This folder", len(found))
        await page.progress(f"Listing the folder: {len(found):,} files so far")
        level = deeper
    return found, opaque
