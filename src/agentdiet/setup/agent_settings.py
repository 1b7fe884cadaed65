"""Adds the end-of-turn hook to the settings of the agents in use, and renews older entries."""

import contextlib
import re

from agentdiet.common.errors import UserError
from agentdiet.common.text import Text
from agentdiet.common.wording import listed
from agentdiet.documents.data import dig
from agentdiet.documents.document import Document, parsed
from agentdiet.setup import json_edit
from agentdiet.setup.agent_hooks import HOOKS, AgentHook
from agentdiet.setup.edits import values_under
from agentdiet.setup.plan import SetupPlan

_CALL = r"""(?<![\w.-])agentdiet(?:\.exe|@\S+)?['"]? +agent-hook(?![\w.-])"""
# What earlier releases wrote for every agent, with any flags that the user has added since.
_EARLIER_LINE = re.compile(rf"([^;#]*{_CALL}[^;#]*); exit 0")


def renew(plan: SetupPlan) -> None:
    for hook in {hook.file: hook for hook in HOOKS.values()}.values():
        # A file that init may not write, such as a symlink, matters only to --agent-hooks.
        with contextlib.suppress(UserError):
            document = plan.existing(hook.file)
            if document and (lines := _renewed_lines(document, hook)):
                note = "renews the agent hook, so that it gets Cursor's event"
                plan.add(hook.file, json_edit.with_strings_replaced(document, lines), note)


def add(plan: SetupPlan, agents: tuple[str, ...]) -> None:
    hooks = {HOOKS[agent].file: HOOKS[agent] for agent in agents if agent in HOOKS}
    if not hooks:
        raise UserError(
            "--agent-hooks found no agent in use that has an end-of-turn hook. "
            f"Name one in the config or with --agents: {', '.join(HOOKS)}"
        )
    for hook in (hook for hook in hooks.values() if hook.file not in plan.planned()):
        document = plan.existing(hook.file)
        if document and any(re.search(_CALL, line) for line in _lines(document, hook)):
            plan.leave(hook.file, "it has the agent hook")
            continue
        names = listed([agent for agent in agents if HOOKS.get(agent) is hook])
        note = f"tells {names} what a turn broke; it needs agentdiet on PATH"
        plan.add(hook.file, _with_hook(document, hook), note)
        plan.next_steps += filter(None, [hook.next_step])


def _lines(document: Document, hook: AgentHook) -> list[str]:
    entries = dig(document.settings, "hooks", hook.event)
    return list(values_under(entries, "command", "bash", "powershell"))


def _renewed_lines(document: Document, hook: AgentHook) -> dict[str, str]:
    earlier = filter(None, map(_EARLIER_LINE.fullmatch, _lines(document, hook)))
    lines = {found[0]: hook.line.format(found[1]) for found in earlier}
    return {old: new for old, new in lines.items() if old != new}


def _with_hook(document: Document | None, hook: AgentHook) -> bytes:
    if document is None or document.is_empty:
        document = parsed("{}\n", hook.file)
    if hook.version and "version" not in document.settings:
        edited = json_edit.with_value(document, ("version",), hook.version)
        document = Document(hook.file, Text(edited))
    return json_edit.with_value(document, ("hooks", hook.event), [hook.entry])
