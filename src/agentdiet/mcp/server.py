"""The protocol side. The definitions are written by hand, since every client pays for them."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from agentdiet import __version__
from agentdiet.common import wording
from agentdiet.common.errors import UserError
from agentdiet.mcp import memory, replies

_PATH = {"path": {"type": "string"}}
_RULE = {"rule": {"type": "string", "description": "Only this rule id or family"}}
_INFO = {"info": {"type": "boolean", "description": "Include advice"}}
_REF = {"ref": {"type": "string", "description": "Commit; default: HEAD"}}
_REVIEW = {
    "ref": {"type": "string", "description": "Only lines changed since"},
    "part": {"type": "integer"},
    "answers": {"type": "string"},
}
_TYPES = {"string": str, "boolean": bool, "integer": int}
_TOOLS: dict[str, tuple[Callable[..., str], str, dict[str, dict[str, str]]]] = {
    "audit": (
        replies.audit,
        "Tokens that a repository's instruction files (AGENTS.md, CLAUDE.md, rules, skills) "
        "add to every turn, by agent and file.",
        _PATH,
    ),
    "check": (
        replies.check,
        "Problems in instruction files: stale references, contradictions, duplicates, text that "
        "is cut or ignored. Use after editing them.",
        _PATH | _RULE | _INFO,
    ),
    "fix_preview": (
        replies.fix_preview,
        "A diff of the verified fixes for those problems. Changes nothing.",
        _PATH | _RULE,
    ),
    "plan": (
        replies.plan,
        "Gives a plan to fill in, which cuts those tokens. Given one, previews it.",
        _PATH | {"toml": {"type": "string"}},
    ),
    "diff": (
        replies.diff,
        "Instructions that agents lost, or that moved or changed, since a commit. "
        "Use after a rewrite.",
        _PATH | _REF,
    ),
    "review": (
        replies.review,
        "Gives a task: check the instructions against the code. Also checks its answers.",
        _PATH | _REVIEW,
    ),
    "home": (
        replies.home,
        "Sizes of agents' folders such as ~/.claude, and how much of them is context.",
        {},
    ),
}
DEFINITIONS = [
    types.Tool(
        name=name,
        description=description,
        input_schema={"type": "object", "properties": properties},
        annotations=types.ToolAnnotations(read_only_hint=True),
    )
    for name, (_, description, properties) in _TOOLS.items()
]


def serve() -> None:
    anyio.run(_serve)


async def _serve() -> None:
    one_at_a_time = anyio.CapacityLimiter(1)  # the engine's caches are not made for threads

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=DEFINITIONS)

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        call = functools.partial(_call, params.name, params.arguments or {})
        try:
            text, failed = await anyio.to_thread.run_sync(call, limiter=one_at_a_time), False
        except UserError as error:
            text, failed = wording.shortened(str(error), 1000), True
        text = text.encode(errors="backslashreplace").decode()  # a file's name may not be UTF-8
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    server: Server[Any] = Server(
        "agentdiet", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _call(name: str, arguments: Mapping[str, Any]) -> str:
    if name not in _TOOLS:
        raise UserError(wording.unknown("tool", name, _TOOLS))
    reply, _, properties = _TOOLS[name]
    given = {key: value for key, value in arguments.items() if value is not None}
    for key, value in given.items():
        if key not in properties:
            raise UserError(
                f"{name} takes {wording.listed(properties) or 'no arguments'}, not {key}"
            )
        kind = properties[key]["type"]
        if type(value) is not _TYPES[kind]:
            raise UserError(f"{key} must be {'an' if kind == 'integer' else 'a'} {kind}")
    return memory.CACHE.remembering(lambda: reply(**given))
