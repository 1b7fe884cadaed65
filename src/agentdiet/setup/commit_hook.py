"""The commit hook, in whichever hook manager a repository has.

husky, lefthook and simple-git-hooks install no programs, so there it is a line of shell.
"""

import os
import re
import shlex

from agentdiet.common import paths
from agentdiet.common.errors import UserError
from agentdiet.documents.data import dig, table
from agentdiet.documents.document import Document
from agentdiet.repository.origin import Origin
from agentdiet.setup import json_edit, pre_commit_config, toml_edit, yaml_edit
from agentdiet.setup.edits import lines_at, spliced, values_under
from agentdiet.setup.plan import SetupPlan

_NOTE = "the hook; it checks the commits of everyone who has agentdiet on PATH"
_CALL = re.compile(r"^[^#\n]*\bagentdiet(?:\.exe)?['\"]? +hook\b", re.MULTILINE)

_HUSKY = ".husky"
# The shebang, and the line with which husky 8 and earlier start a script.
_OPENING = re.compile(r"(?:#!.*\n?)?(?:(?:[ \t]*(?:#.*)?\n)*(?:\.|source) .*/husky\.sh.*\n?)?")
_OTHER_LANGUAGE = re.compile(r"#!(?!.*\b(?:ba|da|k|z)?sh\b)")

# In the order in which lefthook looks for them.
_LEFTHOOK_FILES = [
    f"{name}.{suffix}"
    for suffix in ("yml", "yaml", "json", "jsonc", "toml")
    for name in ("lefthook", ".lefthook", ".config/lefthook")
]
# These work in every version of lefthook, and beside `jobs`.
_COMMAND = ("pre-commit", "commands", "agentdiet")
_SCRIPT = ("pre-commit", "scripts", "agentdiet.sh")
_SKIPPED = (
    "it has the hook, but its `exclude` or `files` lets commits past it; "
    "remove the command, and run init again"
)

_SIMPLE = "simple-git-hooks"  # it owns .git/hooks/pre-commit, and would overwrite pre-commit's
_SIMPLE_FILES = [f"{d}{_SIMPLE}.{end}" for d in (".", "") for end in ("json", "js", "cjs", "mjs")]


def add(plan: SetupPlan, source: Origin | None) -> None:
    husky, lefthook = _husky_folder(plan), plan.first_of(_LEFTHOOK_FILES)
    # Where a repository has both, git calls husky only if core.hooksPath says so.
    if husky and (plan.hooks_path or not lefthook):
        _add_to_husky(plan, paths.join(husky, "pre-commit"), source)
    elif lefthook:
        _add_to_lefthook(plan, lefthook, source)
    elif not plan.snapshot.is_file(pre_commit_config.PREK_FILE) and (other := _simple_config(plan)):
        _leave_to_user(plan, other)
    else:
        pre_commit_config.add(plan, source)


def _line(source: Origin | None) -> str:
    """A teammate who lacks agentdiet is told so, and can still commit."""
    notice = "agentdiet is not installed, so it did not check this commit."
    if source and (requirement := source.requirement):
        notice += f" To install it, run pipx install {requirement}"
    check = "agentdiet hook || exit"
    return f"if command -v agentdiet >/dev/null; then {check}; else echo {shlex.quote(notice)}; fi"


def _script_line(source: Origin | None) -> str:
    """For a file. The comment takes the CR of a CRLF, which would make `fi` another word."""
    return f"{_line(source)} # agentdiet\n"


def _add_script(plan: SetupPlan, path: str, source: Origin | None, note: str) -> None:
    plan.add(path, f"#!/bin/sh\n{_script_line(source)}".encode(), note)
    # Before husky 9, git runs the script itself. lefthook would change its mode at a commit.
    plan.programs.append(path)


def _husky_folder(plan: SetupPlan) -> str | None:
    """Where husky's scripts are. It may be installed from a subfolder, or not yet installed."""
    active = paths.join(plan.hooks_path)
    if active and not os.path.isabs(plan.hooks_path) and not paths.is_outside(active):
        if paths.name(active) == _HUSKY:  # up to husky 8
            return active
        is_husky = active.endswith(f"{_HUSKY}/_") or plan.is_on_disk(f"{active}/husky.sh")
        return paths.parent(active) if is_husky else None
    return _HUSKY if plan.snapshot.is_folder(_HUSKY) else None


def _add_to_husky(plan: SetupPlan, path: str, source: Origin | None) -> None:
    document = plan.existing(path)
    if document is None:
        _add_script(plan, path, source, _NOTE)
    elif _CALL.search(document.content):
        plan.leave(path, "it has the hook")
    elif _OTHER_LANGUAGE.match(document.content):
        plan.leave(path, "it is not a shell script; make it run `agentdiet hook`")
    elif opening := _OPENING.match(document.content):
        # At the top, since the lines that are there may exit or change the folder.
        splice = lines_at(document.content, opening.end(), _script_line(source))
        plan.add(path, spliced(document, [splice]), _NOTE)
    if path in plan.planned() and not plan.hooks_path:
        plan.next_steps.append("husky is not active in this clone; `npm install` activates it.")


def _add_to_lefthook(plan: SetupPlan, path: str, source: Origin | None) -> None:
    document = plan.existing(path)
    assert document is not None
    settings = document.settings
    hook = table(settings, "pre-commit")
    # lefthook skips a command if these leave it no files, and a command cannot undo them.
    has_filter = hook.get("exclude") or hook.get("files")
    has_command = dig(settings, *_COMMAND) or any(map(_CALL.search, values_under(hook, "run")))
    if has_command or dig(settings, *_SCRIPT):
        plan.leave(path, _SKIPPED if has_command and has_filter else "it has the hook")
        return
    if has_filter or settings.get("extends") or settings.get("remotes"):  # which may bring one
        plan.add(path, _with_value(document, _SCRIPT, {"runner": "sh"}), _NOTE)
        _add_lefthook_script(plan, str(settings.get("source_dir") or ".lefthook"), source)
    else:
        plan.add(path, _with_value(document, _COMMAND, {"run": _line(source)}), _NOTE)
    plan.next_steps.append("Run `lefthook install`, so that git calls lefthook before a commit.")


def _add_lefthook_script(plan: SetupPlan, folder: str, source: Origin | None) -> None:
    path = paths.join(folder, "pre-commit", _SCRIPT[-1])
    if os.path.isabs(folder) or paths.is_outside(path):
        raise UserError("lefthook's source_dir is outside the repository; add the hook by hand")
    if plan.existing(path):
        plan.leave(path, "it exists; it must run `agentdiet hook`")
    else:
        _add_script(plan, path, source, "a script, which no file filter skips")


def _with_value(document: Document, keys: tuple[str, ...], value: dict[str, str]) -> bytes:
    if document.path.endswith(".toml"):
        return toml_edit.with_values(document, {keys: value})
    if document.path.endswith((".json", ".jsonc")):
        return json_edit.with_value(document, keys, value)
    return yaml_edit.with_value(document, keys, value)


def _simple_config(plan: SetupPlan) -> str | None:
    manifest = plan.existing("package.json") if plan.snapshot.is_file("package.json") else None
    in_manifest = "package.json" if manifest and _SIMPLE in manifest.settings else None
    return plan.first_of(_SIMPLE_FILES) or in_manifest


def _leave_to_user(plan: SetupPlan, path: str) -> None:
    """The config of simple-git-hooks may be a program."""
    document = plan.existing(path)
    if document and _CALL.search(document.content):
        plan.leave(path, "it has the hook")
    else:
        advice = f"start its pre-commit command with `agentdiet hook &&`, and run `npx {_SIMPLE}`"
        plan.leave(path, f"it sets up {_SIMPLE}, so the hook is not added yet; {advice}")
