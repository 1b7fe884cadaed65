"""Reads a plan's file, and for `slim --edit` has the user fill it in."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from agentdiet.cli.editing import Editing
from agentdiet.common import limits
from agentdiet.common.errors import Unreadable, UserError
from agentdiet.common.text import Text
from agentdiet.output.edits import plan_summary, plan_text
from agentdiet.output.terminal import printable
from agentdiet.rewrite.plan import applying


def read(name: str) -> str:
    try:
        with open(0 if name == "-" else name, "rb", closefd=name != "-") as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise Unreadable(limits.TOO_LARGE)
        return Text(data).content
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}") from None
    except Unreadable as error:
        raise UserError(f"{name} {error}") from None


def run(edit: Editing, draft: str) -> int:
    """Until the plan is applied or given up. One that was edited and not applied is kept."""
    handle, name = tempfile.mkstemp(prefix="agentdiet-plan-", suffix=".toml")
    with open(handle, "w", encoding="utf-8") as file:
        file.write(draft)
    is_applied = False
    try:
        answer = "e"
        while answer == "e":
            _open_editor(name, edit.repository.root)
            result = _preview(edit, name)
            if result and not result.plan.changes:
                return 0
            answer = _ask(
                "Apply this? [y]es, [e]dit again, [n]o:" if result else "[e]dit again, or [q]uit?"
            )
        if result and answer == "y":
            edit.write(result.plan)
            is_applied = True
            print("The plan was applied.", file=sys.stderr)
        return 0 if result else 2
    finally:
        if is_applied or not os.path.exists(name) or read(name) == draft:
            Path(name).unlink(missing_ok=True)
        else:
            again = f"agentdiet slim --apply {shlex.quote(name)}"
            print(f"Nothing was changed. Your plan is kept for `{again}`.", file=sys.stderr)


def _preview(edit: Editing, name: str) -> applying.AppliedPlan | None:
    try:
        result = applying.applied(edit.project, name, read(name), edit.obstacle)
    except applying.PlanError as error:
        print(plan_text.problems(error), file=sys.stderr)
        return None
    except UserError as error:
        print(printable(str(error)), file=sys.stderr)
        return None
    summary = plan_text.summary(result, is_written=False)
    edit.finish(result.plan, summary.replace(plan_summary.NOT_WRITTEN + "\n", ""))
    return result


def _open_editor(name: str, root: str) -> None:
    """The editor that git would open. Like git, it leaves the command to the shell."""
    found = subprocess.run(["git", "var", "GIT_EDITOR"], cwd=root, capture_output=True, text=True)
    if not (editor := found.stdout.strip()):
        raise UserError("no editor is set; set EDITOR, or use --plan and --apply")
    quoted = f'"{name}"' if os.name == "nt" else shlex.quote(name)
    if subprocess.run(f"{editor} {quoted}", shell=True).returncode:
        raise UserError(f"the editor `{editor}` ended with an error")


def _ask(question: str) -> str:
    """The first letter of the answer; "" if nobody is there to give one."""
    print(f"{question} ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower()[:1] if sys.stdin else ""
