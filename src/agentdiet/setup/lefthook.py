"""lefthook's config, in any of its formats."""

import os

from agentdiet.common import paths
from agentdiet.common.errors import UserError
from agentdiet.documents.data import dig, table
from agentdiet.documents.document import Document
from agentdiet.repository.origin import Origin
from agentdiet.setup import json_edit, shell_hook, toml_edit, yaml_edit
from agentdiet.setup.nested import values_under
from agentdiet.setup.plan import SetupPlan

# In the order in which lefthook looks for them.
_FILES = [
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


def config_file(plan: SetupPlan) -> str | None:
    return next(filter(plan.snapshot.is_file, _FILES), None)


def add(plan: SetupPlan, path: str, source: Origin | None) -> None:
    document = plan.existing(path)
    assert document is not None
    settings = document.settings
    hook = table(settings, "pre-commit")
    # lefthook skips a command if these leave it no files, and a command cannot undo them.
    has_filter = hook.get("exclude") or hook.get("files")
    has_command = dig(settings, *_COMMAND) or any(
        map(shell_hook.is_called_in, values_under(hook, "run"))
    )
    if has_command or dig(settings, *_SCRIPT):
        plan.leave(path, _SKIPPED if has_command and has_filter else "it has the hook")
        return
    if has_filter or settings.get("extends") or settings.get("remotes"):  # which may bring one
        plan.add(path, _with_value(document, _SCRIPT, {"runner": "sh"}), shell_hook.NOTE)
        _add_script(plan, str(settings.get("source_dir") or ".lefthook"), source)
    else:
        command = {"run": shell_hook.line(source)}
        plan.add(path, _with_value(document, _COMMAND, command), shell_hook.NOTE)
    plan.next_steps.append("Run `lefthook install`, so that git calls lefthook before a commit.")


def _add_script(plan: SetupPlan, folder: str, source: Origin | None) -> None:
    path = paths.join(folder, "pre-commit", _SCRIPT[-1])
    if os.path.isabs(folder) or paths.is_outside(path):
        raise UserError("lefthook's source_dir is outside the repository; add the hook by hand")
    if plan.existing(path):
        plan.leave(path, "it exists; it must run `agentdiet hook`")
    else:
        plan.add(path, shell_hook.script(source), "a script, which no file filter skips")
        plan.programs.append(path)  # or lefthook would change its mode at the first commit


def _with_value(document: Document, keys: tuple[str, ...], value: dict[str, str]) -> bytes:
    if document.path.endswith(".toml"):
        return toml_edit.with_values(document, {keys: value})
    if document.path.endswith((".json", ".jsonc")):
        return json_edit.with_value(document, keys, value)
    return yaml_edit.with_value(document, keys, value)
