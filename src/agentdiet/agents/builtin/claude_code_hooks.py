"""The hooks in Claude Code's settings that it drops, because they have the wrong shape."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from agentdiet.agents.loader import Loader
from agentdiet.agents.model import Cause, ProblemKind
from agentdiet.common.wording import listed, shortened
from agentdiet.findings import Severity

MAX_FAULTS = 100
# These may guard permissions, so Claude Code takes nothing from a file in which one is broken.
_GUARDS = ("PreToolUse", "PermissionRequest")
# New events come often, so this serves only to tell a misspelling.
_EVENTS = (
    *_GUARDS, "PostToolUse", "PostToolUseFailure", "Notification", "UserPromptSubmit",
    "SessionStart", "SessionEnd", "Stop", "SubagentStart", "SubagentStop", "PreCompact",
)  # fmt: skip
_NEEDED_KEYS = {
    "command": ("command",),
    "prompt": ("prompt",),
    "agent": ("prompt",),
    "http": ("url",),
    "mcp_tool": ("server", "tool"),
}
_GROUP = '{"matcher": "Bash", "hooks": [{"type": "command", "command": "..."}]}'
_AS_LIST = f"Give each event a list of entries such as {_GROUP}."

Fault = tuple[str, str]  # the reason and the advice


def in_effect(loader: Loader, name: str) -> dict[str, Any]:
    """What Claude Code takes from a settings file. The hooks that it drops are reported."""
    settings = loader.settings(name, strict=True)
    is_lost = False
    for event, (reason, advice), is_fatal in islice(_faults(settings.get("hooks")), MAX_FAULTS):
        document = loader.store[name]
        span = document.span_of('"hooks"', f'"{event}"') or document.span_of('"hooks"')
        if is_fatal:
            effect = "This whole file, with its hooks and permissions, is ignored"
        else:
            effect = "A hook is never run"
        severity = Severity.ERROR if is_fatal else Severity.WARNING
        loader.note(ProblemKind.SETTINGS, document, effect, Cause(reason, advice, span), severity)
        is_lost |= is_fatal
    return {} if is_lost else settings


def _faults(hooks: Any) -> Iterator[tuple[str, Fault, bool]]:
    """Each with its event, and whether it costs the whole file."""
    if not isinstance(hooks, dict):
        if hooks:
            has_entries = isinstance(hooks, list) and any(map(_has_hooks, hooks))
            yield "", ("`hooks` is not an object with a key for each event", _AS_LIST), has_entries
        return
    for event, groups in hooks.items():
        if fault := _in_name(event):
            holds_guard = isinstance(groups, dict) and any(map(groups.get, _GUARDS))
            if groups and isinstance(groups, list | dict):  # a string is a comment
                yield event, fault, holds_guard
        elif groups or (event in _GUARDS and groups is not None):
            yield from ((event, fault, event in _GUARDS) for fault in _in_event(event, groups))


def _has_hooks(group: Any) -> bool:
    return isinstance(group, dict) and isinstance(group.get("hooks"), list)


def _in_name(event: str) -> Fault | None:
    letters = re.sub("[-_ ]", "", event).lower()
    right = next((known for known in _EVENTS if known.lower() == letters), None)
    if right == event or (not right and re.fullmatch(r"[A-Z][A-Za-z0-9]*", event)):
        return None
    advice = f"Rename it to `{right}`." if right else "Use an event such as `PostToolUse`."
    return f"`{shortened(event)}` is not the name of an event", advice


def _in_event(event: str, groups: Any) -> Iterator[Fault]:
    name = f"`{shortened(event)}`"
    if not isinstance(groups, list):
        yield f"{name} does not hold a list", _AS_LIST
        return
    for group in groups:
        if not _has_hooks(group):
            yield f"an entry of {name} has no list of `hooks`", f"Write the entry as {_GROUP}."
        elif not isinstance(group.get("matcher", ""), str):
            advice = 'Write one string, such as "Edit|Write", or remove the key.'
            yield f"a `matcher` under {name} is not a string", advice
        else:
            faults = filter(None, map(_in_hook, group["hooks"]))
            yield from ((f"a hook under {name} {reason}", advice) for reason, advice in faults)


def _in_hook(hook: Any) -> Fault | None:
    if not isinstance(hook, dict):
        return "is not an object", 'Write it as {"type": "command", "command": "..."}.'
    if (needed := _NEEDED_KEYS.get(str(hook.get("type")))) is None:
        types = listed(_NEEDED_KEYS)
        return "has no `type` that it knows", f'Set "type": "command". The types are {types}.'
    if key := next((key for key in needed if not isinstance(hook.get(key), str)), None):
        return f"has no `{key}` that is a string", f"Give it a `{key}`, as one string."
    timeout = hook.get("timeout", 1)
    if type(timeout) not in (int, float) or timeout <= 0:
        return "has a `timeout` that is not a positive number", "Write seconds, without quotes."
    return None
