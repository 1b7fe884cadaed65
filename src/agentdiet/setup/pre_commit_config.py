"""The config of pre-commit or prek: adds the hook, and leaves every other byte as it is."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

import yaml

from agentdiet.documents.data import dig, parse_yaml
from agentdiet.documents.document import Document, parsed
from agentdiet.repository.git import Git
from agentdiet.repository.origin import Origin, installed, is_remote
from agentdiet.setup import hook_python, toml_edit
from agentdiet.setup.edits import Splice, lines_at, read_back, refuse_if_malformed, spliced
from agentdiet.setup.plan import SetupPlan
from agentdiet.setup.yaml_edit import fields, flow, tree

FILE = ".pre-commit-config.yaml"
# In the order of prek, which takes the first. pre-commit needs -c for the second.
FILES = (FILE, ".pre-commit-config.yml")
PREK_FILE = "prek.toml"  # which prek reads in their place
HOOK_ID = "agentdiet"
FIX_HOOK_ID = "agentdiet-fix"


def add(plan: SetupPlan, source: Origin | None) -> None:
    is_prek = plan.snapshot.is_file(PREK_FILE)
    path = PREK_FILE if is_prek else next(filter(plan.is_on_disk, FILES), FILE)
    document = plan.existing(path) or parsed("", path)
    if HOOK_ID not in hook_ids(document):
        entry = hook_entry(source, source and hook_python.version(document.settings))
        plan.add(path, with_entry(document, entry), _note(source))
    elif source and source.rev and not is_prek and _may_repoint(document, source, plan.force):
        plan.add(path, repointed(document, *source), _note(source))
    else:
        plan.leave(path, "it has the hook; edit its repo and rev to move it")
    if path in plan.planned():
        plan.next_steps += _next_steps(plan.hooks_path, path, source)


def _may_repoint(document: Document, source: Origin, force: bool) -> bool:
    """A folder on this machine gives way to an address, and never takes the place of one."""
    ours = (repo for repo in _items(document.settings, "repos") if HOOK_ID in _ids(repo))
    now = [str(dig(repo, "repo")) for repo in ours]
    if is_remote(source.address):
        return force or any(map(os.path.isabs, now))
    return force and not any(map(is_remote, now))


def _note(source: Origin | None) -> str:
    if source is None:
        return "the hook, which needs agentdiet on everyone's PATH; --source avoids that"
    if is_remote(source.address):
        return f"the hook, from {source.address}"
    return f"the hook, from {source.address} on this machine; a team needs --source URL"


def hook_ids(document: Document) -> set[str]:
    return {name for repo in _items(document.settings, "repos") for name in _ids(repo)}


def _ids(repo: Any) -> set[str]:
    return {str(dig(hook, "id")) for hook in _items(repo, "hooks")}


def hook_entry(source: Origin | None, python: str | None = None) -> dict[str, Any]:
    """An item for the `repos` of pre-commit's config."""
    version = {"language_version": python} if python else {}
    if source and source.rev:
        ids = [HOOK_ID, FIX_HOOK_ID] if _has_fix_hook(source) else [HOOK_ID]
        hooks = [{"id": each} | version for each in ids]
        return {"repo": source.address, "rev": source.rev, "hooks": hooks}
    check = _local(HOOK_ID, "agentdiet hook", ["pre-commit", "pre-merge-commit", "manual"], source)
    fix = _local(FIX_HOOK_ID, "agentdiet fix --write", ["manual"], source) | {"verbose": True}
    return {"repo": "local", "hooks": [check | version, fix | version]}


def _local(name: str, entry: str, stages: list[str], source: Origin | None) -> dict[str, Any]:
    hook = {
        "id": name,
        "name": name,
        "entry": entry,
        "language": "python" if source else "system",
        "always_run": True,
        "pass_filenames": False,
        "stages": stages,
    }
    if source:
        hook["additional_dependencies"] = [f"agentdiet @ {source.address}"]
    return hook


def _has_fix_hook(source: Origin) -> bool:
    """Whether that is certain, since pre-commit fails every commit over an id that it lacks."""
    if is_remote(source.address):
        own = installed()
        return own is not None and own.rev == source.rev
    manifest = Git(source.address).value("cat-file", "blob", f"{source.rev}:.pre-commit-hooks.yaml")
    return f"id: {FIX_HOOK_ID}" in manifest


def _next_steps(hooks_path: str, path: str, source: Origin | None) -> Iterator[str]:
    if path == PREK_FILE:
        yield "Run `prek install`, so that git calls the hook."
        return
    flag, other = ("", "") if path == FILE else (f" -c {path}", " or `prek install`")
    if hooks_path:
        yield (
            "`pre-commit install` refuses to run, because core.hooksPath is set. "
            f"Add the line `pre-commit run{flag}` to {hooks_path}/pre-commit instead."
        )
    else:
        yield f"Run `pre-commit install{flag}`{other}, so that git calls the hook."
    if source:
        yield hook_python.advice(HOOK_ID, path)


def with_entry(document: Document, entry: dict[str, Any]) -> bytes:
    """The file with one more item under `repos`."""
    if document.path == PREK_FILE:
        return toml_edit.with_item(document, "repos", entry)
    refuse_if_malformed(document, "YAML")
    wanted = document.settings | {"repos": [*_items(document.settings, "repos"), entry]}
    cause = f"no list of `repos` that can be added to; add {flow(entry)} by hand"
    return read_back(document, _splices(document.content, entry), parse_yaml, wanted, cause)


def repointed(document: Document, address: str, rev: str) -> bytes:
    """The file with the repository that provides this hook, and no other, moved to an address."""
    edits = []
    _, repos = fields(tree(document.content))["repos"]
    for repo, node in zip(_items(document.settings, "repos"), repos.value, strict=True):
        if _ids(repo) - {FIX_HOOK_ID} == {HOOK_ID} and fields(node).keys() >= {"repo", "rev"}:
            for key, value in (("repo", address), ("rev", rev)):
                _, old = fields(node)[key]
                if repo[key] != value:
                    new = json.dumps(value) if node.flow_style else flow(value)
                    edits.append((old.start_mark.index, old.end_mark.index, new))
    return spliced(document, edits)


def _splices(content: str, entry: dict[str, Any]) -> Iterator[Splice]:
    key, repos = fields(tree(content)).get("repos", (None, None))
    if key is None or repos is None:
        yield lines_at(content, len(content), f"repos:\n{_block(entry, '  - ')}")
    elif repos.value in ([], "", "null", "~"):
        end = f"{content}\n".index("\n", repos.end_mark.index)
        rest = content[repos.end_mark.index : end]  # a comment
        yield key.end_mark.index, end, f":{rest}\n{_block(entry, '  - ')}".removesuffix("\n")
    elif isinstance(repos, yaml.SequenceNode) and repos.flow_style:
        end = repos.value[-1].end_mark.index
        yield end, end, f", {flow(entry)}"
    elif isinstance(repos, yaml.SequenceNode):
        opening = re.compile(r"^ *- +", re.MULTILINE).search(content, key.end_mark.index)
        item = _block(entry, opening[0] if opening else "  - ")
        end = repos.end_mark.index
        # Comments above the next key belong to it, unless they lie in a block scalar.
        yield lines_at(content, _before_comments(content, end), item)
        yield lines_at(content, end, item)


def _before_comments(content: str, end: int) -> int:
    lines = content[:end].split("\n")
    while lines and (not lines[-1].strip() or lines[-1].startswith("#")):
        lines.pop()
    return min(end, len("\n".join(lines)) + 1)


def _block(entry: dict[str, Any], opening: str) -> str:
    """`opening` is how the user's own items start, such as "  - " or "-   "."""
    dash = opening.lstrip()
    inner = " " * len(opening) + "  " * opening.startswith(" ") + dash
    lines = []
    for key, value in entry.items():
        if key != "hooks":
            lines.append(f"{' ' * len(opening)}{key}: {flow(value)}\n")
            continue
        lines.append(f"{' ' * len(opening)}hooks:\n")
        lines += [_block(hook, inner) for hook in value]
    return opening + "".join(lines)[len(opening) :]


def _items(table: Any, key: str) -> list[Any]:
    value = dig(table, key)
    return value if isinstance(value, list) else []
