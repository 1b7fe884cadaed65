"""husky's pre-commit script."""

import os
import re

from agentdiet.common import paths
from agentdiet.common.errors import BadFile, Unreadable
from agentdiet.repository.origin import Origin
from agentdiet.setup import shell_hook
from agentdiet.setup.plan import SetupPlan

_FOLDER = ".husky"
# The shebang, and the line with which husky 8 and earlier start a script.
_OPENING = re.compile(r"(?:#!.*\n?)?(?:(?:[ \t]*(?:#.*)?\n)*(?:\.|source) .*/husky\.sh.*\n?)?")
_OTHER_LANGUAGE = re.compile(r"#!(?!.*\b(?:ba|da|k|z)?sh\b)")


def folder(plan: SetupPlan) -> str | None:
    """Where husky's scripts are. It may be installed from a subfolder, or not yet installed."""
    active = paths.join(plan.hooks_path)
    if active and not os.path.isabs(plan.hooks_path) and not paths.is_outside(active):
        if paths.name(active) == _FOLDER:  # up to husky 8
            return active
        is_husky = active.endswith(f"{_FOLDER}/_") or plan.is_on_disk(f"{active}/husky.sh")
        return paths.parent(active) if is_husky else None
    return _FOLDER if plan.snapshot.is_folder(_FOLDER) else None


def add(plan: SetupPlan, folder: str, source: Origin | None) -> None:
    path, line = paths.join(folder, "pre-commit"), shell_hook.script_line(source)
    document = plan.existing(path)
    if document is None:
        plan.add(path, shell_hook.script(source), shell_hook.NOTE)
        plan.programs.append(path)  # before husky 9, git runs the script itself
    elif shell_hook.is_called_in(document.content):
        plan.leave(path, "it has the hook")
    elif _OTHER_LANGUAGE.match(document.content):
        plan.leave(path, "it is not a shell script; make it run `agentdiet hook`")
    else:
        # At the top, since the lines that are there may exit or change the folder.
        opening = _OPENING.match(document.content)
        assert opening is not None
        gap = "\n" if opening[0] and not opening[0].endswith("\n") else ""
        try:
            edited = document.text.edited([(opening.end(), opening.end(), f"{gap}{line}\n")])
        except Unreadable as error:
            raise BadFile(path, 1, f"it {error}") from None
        plan.add(path, edited, shell_hook.NOTE)
    if path in plan.planned() and not plan.hooks_path:
        plan.next_steps.append("husky is not active in this clone; `npm install` activates it.")
