"""Tell a coding agent what it just broke. The agent runs this at the end of a turn.

It reads the agent's JSON on standard input, compares the work tree with HEAD, and replies with the
new errors and warnings, each once unless it comes back. `agentdiet init --agent-hooks` sets it up.

Example: agentdiet agent-hook claude-code
"""

import argparse
import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from agentdiet.cli import console, flags
from agentdiet.cli.session import open_session
from agentdiet.common.errors import UserError
from agentdiet.documents.data import strings
from agentdiet.engine import grouping, parts
from agentdiet.engine.check import variant
from agentdiet.engine.session import Session
from agentdiet.findings import Finding, Severity
from agentdiet.output.findings import agent_message
from agentdiet.output.terminal import printable
from agentdiet.project import Project
from agentdiet.repository import disk, memory, refs
from agentdiet.repository.conversation import Conversation
from agentdiet.setup.agent_hooks import HOOKS, AgentHook, Reply, caller

_CONVERSATION_KEYS = ("conversation_id", "session_id", "sessionId")


class _Turn(NamedTuple):
    findings: list[Finding]  # the new errors and warnings
    failures: list[str]  # what was not checked
    is_complete: bool = False  # every rule ran, so a finding that is missing was repaired
    written: Mapping[str, tuple[str, int]] = {}  # with --review, the place of each new line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", choices=HOOKS, metavar="AGENT", help=", ".join(HOOKS))
    text = "also ask the agent, once, to check the instruction lines that it wrote"
    parser.add_argument("--review", action="store_true", help=text)
    flags.add_rules(parser)


def run(args: argparse.Namespace) -> int:
    console.write(json.dumps(_reply(args, _event())) + "\n")
    return 0


def _event() -> dict[str, Any] | None:
    """None if the input is not an event, so that the loop guard cannot be read."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    try:
        event = json.loads(sys.stdin.buffer.read())
    except (OSError, ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None


def _reply(args: argparse.Namespace, event: dict[str, Any] | None) -> Reply:
    if event is None:
        console.notice("nothing was checked, because standard input is not a JSON object")
        return {}
    if (root := _repository(event)) is None:
        return {}
    name = next((str(event[key]) for key in _CONVERSATION_KEYS if event.get(key)), "")
    conversation = Conversation(root, name)
    is_repeat = event.get("stop_hook_active") or event.get("loop_count")
    is_silent = is_repeat or event.get("status") in ("aborted", "error")
    # A turn that gets no reply is where an agent repairs things, so that must still be noted.
    if is_silent and conversation.is_empty():
        return {}
    turn, is_new = _check(args, root), conversation.is_first_mention
    if turn.is_complete:
        subjects = _subjects(turn.findings).values()
        conversation.forget_all_but([*subjects, *turn.failures, *turn.written])
    # What it writes in answer to a reply counts as checked, so that corrections are let be.
    unchecked = [turn.written[line] for line in filter(is_new, turn.written)]
    return {} if is_silent else _news(caller(args.agent, event), turn, unchecked, is_new)


def _news(
    hook: AgentHook, turn: _Turn, unchecked: list[tuple[str, int]], is_new: Callable[[str], bool]
) -> Reply:
    subjects = _subjects(turn.findings)
    findings = parts.where(turn.findings, lambda part: is_new(subjects[part.fingerprint]))
    message = agent_message.render(grouping.grouped(findings), unchecked)
    reply = hook.reply(message) if message else {}
    for failure in turn.failures:
        console.notice(failure)
    if hook.warning_key and (new := list(filter(is_new, turn.failures))):
        reply[hook.warning_key] = printable(f"agentdiet: {'; '.join(new)}")
    return reply


def _subjects(findings: list[Finding]) -> dict[str, str]:
    """By fingerprint, a name for each that a like fault in another file cannot take over."""
    seen: Counter[str] = Counter()
    subjects = {}
    for part in parts.of(findings):
        key = f"{part.rule} {part.subject} {part.place.path}"
        seen[key] += 1
        subjects[part.fingerprint] = f"{key} {seen[key]}"
    return subjects


def _repository(event: dict[str, Any]) -> str | None:
    folders = [*strings(event.get("cwd")), os.curdir, *strings(event.get("workspace_roots"))]
    roots = (disk.git_root(os.path.realpath(each)) for each in folders if os.path.isdir(each))
    return next(filter(None, roots), None)


def _check(args: argparse.Namespace, root: str) -> _Turn:
    try:
        session = open_session(args, root, min_severity=Severity.WARNING)
        session.leave_out_review()
        parents = refs.parents_of_next_commit(session.repository.needs_git())
        with session.remembering():
            outcome = session.against(session.project(), "HEAD", parents)
        written = _written(session, outcome.project, parents) if args.review else {}
    except UserError as error:
        return _Turn([], [f"this turn was not checked: {error}"])
    except Exception as error:  # a bug of ours must not hold up the agent
        return _Turn([], [f"this turn was not checked, because of a bug in agentdiet: {error!r}"])
    failures = [*outcome.result.crashes, *(gap.message for gap in outcome.result.gaps)]
    loud = [found for found in grouping.single(outcome.findings) if found.severity > Severity.INFO]
    return _Turn(loud, failures, not outcome.result.crashes, written)


def _written(session: Session, project: Project, parents: list[str]) -> dict[str, tuple[str, int]]:
    """The lines that no parent of the next commit has, by a name that holds wherever they move."""
    from agentdiet.review.parts import changed_lines

    snapshots = [session.repository.at(commit) for commit in parents] or [memory.snapshot({})]
    earlier = [variant(project, snapshot) for snapshot in snapshots]
    changed = [changed_lines(project, before) for before in earlier]
    return {
        f"wrote {document.path} {words}": (document.path, line)
        for document in project.documents
        for line in sorted(set.intersection(*(each[document.path] for each in changed)))
        if (words := document.text.line(line).strip())
    }
