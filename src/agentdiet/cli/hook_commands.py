"""The commands that the hook advises, in a form that works for whoever made the commit."""

import contextlib
import os
import shlex
import shutil
import sys

from agentdiet.common.errors import Unreadable
from agentdiet.project import Project
from agentdiet.repository import disk
from agentdiet.repository.git import Git


def program() -> str:
    """`agentdiet` if the user's shell has it, or else the path of the copy that is running."""
    running = os.path.abspath(sys.argv[0])
    folders = os.get_exec_path()
    if _is_under_pre_commit():  # which puts the hook's own environment first
        folders = folders[1:]
    is_script = os.path.splitext(os.path.basename(running))[0] == "agentdiet"
    if not is_script or shutil.which("agentdiet", path=os.pathsep.join(folders)):
        return "agentdiet"
    return shlex.quote(running.replace(os.sep, "/"))


def fix_advice(project: Project, git: Git | None) -> str:
    from agentdiet.setup import pre_commit_config as config

    document = next(filter(None, map(project.store.get, (config.PREK_FILE, *config.FILES))), None)
    has_fix_hook = document and config.FIX_HOOK_ID in config.hook_ids(document)
    if git and document and has_fix_hook and _is_under_pre_commit():
        flag = f" -c {document.path}" if document.path in config.FILES[1:] else ""
        command = f"{_runner(git)} run{flag} {config.FIX_HOOK_ID} --hook-stage manual --all-files"
        return f"`{command}` applies the safe fixes; then `git add` them."
    return f"`{program()} fix` shows what can be fixed; add --write, then `git add`."


def _is_under_pre_commit() -> bool:
    """prek sets the same variable."""
    return os.environ.get("PRE_COMMIT") == "1"


def _runner(git: Git) -> str:
    """The program that git's own hook script calls."""
    script = os.path.join(git.root, git.value("rev-parse", "--git-path", "hooks/pre-commit"))
    with contextlib.suppress(Unreadable):
        if b"prek" in disk.read(script).split():
            return "prek"
    return "pre-commit" if shutil.which("pre-commit") or not shutil.which("prek") else "prek"
